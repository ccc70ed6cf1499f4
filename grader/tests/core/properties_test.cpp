// What must hold for any input, tried on many that a fixed seed makes.
#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "fixture.hpp"
#include "problem/trial.hpp"
#include "result/score.hpp"
#include "spec/course.hpp"
#include "system/installation.hpp"

using namespace kgrade;

namespace {

/// Uses the generator's raw output, which is the same in every library.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : bits_(seed) {}

    int below(int count) { return static_cast<int>(bits_() % count); }
    double fraction() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
    double magnitude() { return std::ldexp(1 + fraction(), below(60) - 30); }
    bool coin() { return below(2) == 0; }
    double sign() { return coin() ? 1 : -1; }
    double value() { return coin() ? magnitude() : -magnitude(); }
    ElementType type() { return element_types[below(static_cast<int>(std::size(element_types)))].type; }
    std::uint64_t word() { return bits_(); }

private:
    std::mt19937_64 bits_;
};

Bound any_bound(Dice& dice) {
    const auto part = [&] { return dice.coin() ? 0 : dice.magnitude(); };
    return {.absolute = part(), .relative = part(), .per_scale = part()};
}

Assignment any_scheme(Dice& dice) {
    Assignment assignment;
    assignment.points = {1.0 + dice.below(100), static_cast<double>(dice.below(50))};
    CurvePoint point;
    for (int left = 1 + dice.below(5); left > 0; --left) {
        point.ratio += 0.01 + dice.fraction() / 2;
        point.share = left == 1 ? 1 : std::lerp(point.share, 1.0, dice.fraction());
        assignment.points.curve.push_back(point);
    }
    for (int left = 1 + dice.below(12); left > 0; --left)
        assignment.cases.push_back({.name = std::to_string(left), .weight = 0.1 + 5 * dice.fraction()});
    return assignment;
}

Result any_result(Dice& dice, const Assignment& assignment) {
    Result result;
    const bool all_pass = dice.coin();
    for (const Case& one : assignment.cases) {
        const bool passes = all_pass || dice.below(3) > 0;
        CaseResult made{.name = one.name, .verdict = passes ? Verdict::pass : Verdict::fail};
        if (dice.below(3) == 0) made.timing = Timing{.milliseconds = 1, .ratio = 0.001 + 2 * dice.fraction()};
        result.cases.push_back(made);
    }
    if (dice.below(4) == 0) result.speed_obstacle = {SpeedObstacle::Reason::no_gpu};
    score_result(result, assignment);
    return result;
}

double rescored(Result result, const Assignment& assignment) {
    score_result(result, assignment);
    return result.score.value_or(-1);
}

Array any_bits(Dice& dice, ElementType type, const Shape& shape) {
    Array array{type, shape};
    array.bytes.resize(array.count() * size_of(type));
    for (std::byte& byte : array.bytes) byte = static_cast<std::byte>(dice.word());
    // One bit of the exponent is cleared, which leaves out infinities and NaNs but keeps subnormals.
    for (std::size_t top = size_of(type) - 1; top < array.bytes.size(); top += size_of(type))
        array.bytes[top] &= std::byte{0xFE};
    return array;
}

bool same_arrays(const Arrays& left, const Arrays& right) {
    const auto same = [](const auto& one, const auto& other) {
        const bool same_form = one.second.type == other.second.type && one.second.shape == other.second.shape;
        return one.first == other.first && same_form &&
               one.second.spelled_out().bytes == other.second.spelled_out().bytes;
    };
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), same);
}

/// What an output should hold, and values for it of which a few are spoiled.
struct SpoiledOutput {
    Expectation expected;
    Array got;
    std::vector<std::size_t> wrong;
    std::vector<std::size_t> unwritten;
};

void poison_element(Array& array, std::size_t index) {
    const std::size_t size = size_of(array.type);
    const std::uint32_t poison = poison_word_for(size);
    const auto word = std::as_bytes(std::span(&poison, 1));
    for (std::size_t at = index * size; at < (index + 1) * size; ++at) array.bytes[at] = word[at % word.size()];
}

SpoiledOutput any_spoiled_output(Dice& dice, ElementType type) {
    enum Fate { just_outside, not_a_number, never_written, fates = 40 };  // Any other leaves the element right.
    const ElementTraits& traits = traits_of(type);
    SpoiledOutput output{.expected = {.name = "c", .type = type, .shape = {1 + dice.below(200)}}};
    Expectation& expected = output.expected;
    if (!traits.is_integer) expected.bound.per_scale = 32 * std::max(traits.rounding_unit, 0x1p-24);

    std::vector<double> values;
    for (std::size_t i = 0; i < element_count(expected.shape); ++i) {
        const double drawn = traits.is_integer ? dice.below(201) - 100 : dice.value();
        const auto want = static_cast<double>(rounded_to(type, traits.is_short_float() ? 1 + dice.fraction() : drawn));
        expected.want.push_back(want);
        expected.scale.push_back(std::abs(want) * (1 + dice.below(100)));
        const double allowed = expected.bound.per_scale * expected.scale.back() * dice.sign();
        const int fate = dice.below(fates);
        if (fate == just_outside || fate == not_a_number) {
            const double spoiled = fate == just_outside ? want + 1.1 * allowed : NAN;
            values.push_back(traits.is_integer ? want + 1 : spoiled);
            output.wrong.push_back(i);
        } else {
            values.push_back(want + 0.9 * dice.fraction() * allowed);
            if (fate == never_written) output.unwritten.push_back(i);
        }
    }
    output.got = Array::from_values(type, expected.shape, values);
    for (const std::size_t i : output.unwritten) poison_element(output.got, i);
    return output;
}

Comparison::Count first_of(const std::vector<std::size_t>& places) {
    return places.empty() ? Comparison::none : places.front();
}

}  // namespace

TEST_SUITE_BEGIN("properties");

TEST_CASE("the tolerance is an interval around the answer, and a wider one never fails more") {
    Dice dice(1);
    for (int round = 0; round < 20'000; ++round) {
        const Bound bound = any_bound(dice);
        const double want = dice.value();
        const double scale = dice.magnitude();
        const double got = want + dice.value();
        const double allowed = bound.absolute + bound.relative * std::abs(want) + bound.per_scale * scale;
        const bool passes = within(bound, got, want, scale);
        INFO("round ", round);
        REQUIRE(passes == (std::abs(got - want) <= allowed));
        REQUIRE(within(bound, want, want, scale));
        REQUIRE(within(bound, -got, -want, scale) == passes);
        REQUIRE_FALSE(within(bound, NAN, want, scale));
        REQUIRE_FALSE(within(bound, got, NAN, scale));
        REQUIRE_FALSE(within(bound, HUGE_VAL, want, HUGE_VAL));
        if (!passes) continue;
        REQUIRE(within(bound, std::lerp(want, got, dice.fraction()), want, scale));
        REQUIRE(within({2 * bound.absolute, 2 * bound.relative, 2 * bound.per_scale}, got, want, scale));
    }
}

TEST_CASE("the comparer finds exactly the elements that were spoiled") {
    Dice dice(2);
    for (int round = 0; round < 600; ++round) {
        const SpoiledOutput output = any_spoiled_output(dice, dice.type());
        const Comparison comparison = output.expected.compare(output.got);
        INFO("round ", round);
        REQUIRE(comparison.wrong == output.wrong.size());
        REQUIRE(comparison.unwritten == output.unwritten.size());
        REQUIRE(comparison.first_wrong == first_of(output.wrong));
        REQUIRE(comparison.first_unwritten == first_of(output.unwritten));
    }
}

TEST_CASE("a score is bounded, and never falls for a mended case or a faster kernel") {
    Dice dice(3);
    for (int round = 0; round < 3000; ++round) {
        const Assignment assignment = any_scheme(dice);
        const Result result = any_result(dice, assignment);
        const double score = result.score.value_or(-1);
        INFO("round ", round);
        REQUIRE(score >= 0);
        REQUIRE(score <= result.max_score);
        REQUIRE(result.max_score <= assignment.points.correctness + assignment.points.speed);
        REQUIRE((result.correctness.score == assignment.points.correctness) == (result.verdict == Verdict::pass));
        if (result.verdict != Verdict::pass || result.speed_obstacle) REQUIRE(result.speed.score == 0);
        REQUIRE(rescored(result, assignment) == score);

        Result better = result;
        CaseResult& one = better.cases[dice.below(static_cast<int>(better.cases.size()))];
        one.verdict = Verdict::pass;
        const double mended = rescored(better, assignment);
        REQUIRE(mended >= score);
        if (one.timing) one.timing->ratio *= 1 + dice.fraction();
        REQUIRE(rescored(better, assignment) >= mended);

        Result slow = result;
        slow.cases.push_back({.name = "timed", .too_slow = true});
        REQUIRE(rescored(slow, assignment) == result.correctness.score);
    }
}

TEST_CASE("a dataset reads back bit for bit, and is then written as the same bytes") {
    Dice dice(4);
    const Course course = Course::open(data_folder());
    const std::vector<std::string> names = course.assignment_names();
    const TemporaryFolder folder;
    const fs::path first = folder.path() / "first.h5";
    const fs::path second = folder.path() / "second.h5";
    for (int round = 0; round < 60; ++round) {
        Assignment assignment = course.assignment(names[round % names.size()]);
        Dataset dataset{.provenance = {{"note", "r\xC3\xA9sum\xC3\xA9 " + std::to_string(dice.word())}}};
        for (Argument& argument : assignment.arguments) {
            if (argument.kind == ArgumentKind::size) {
                dataset.sizes[argument.name] = 1 + dice.below(12);
            } else {
                argument.type = dice.type();
            }
        }
        dataset.inputs = input_recipes(assignment, {"case", dataset.sizes}, std::to_string(round));
        for (const Argument& argument : assignment.arguments) {
            if (argument.kind == ArgumentKind::size || dice.below(3) == 0) continue;
            Arrays& arrays = argument.has_values() ? dataset.inputs : dataset.expected;
            arrays[argument.name] = any_bits(dice, argument.type, argument.shape_at(dataset.sizes));
        }
        write_dataset(first, assignment, dataset);
        const Dataset read = read_dataset(first, assignment);
        INFO("round ", round);
        REQUIRE((read.sizes == dataset.sizes));
        REQUIRE(read.provenance.at("note") == dataset.provenance.at("note"));
        REQUIRE(same_arrays(read.inputs, dataset.inputs));
        REQUIRE(same_arrays(read.expected, dataset.expected));
        write_dataset(second, assignment, read);
        REQUIRE((read_file(first) == read_file(second)));
    }
}

TEST_SUITE_END();
