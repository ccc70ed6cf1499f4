#include "dataset/dataset.hpp"

#include "compile/toolchain.hpp"
#include "fixture.hpp"
#include "problem/problem.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_SUITE_BEGIN("units");

TEST_CASE("the generator is Philox 4x32-10, by its published vector for a zero key and counter") {
    const Recipe recipe{.type = ElementType::float64, .key = 0, .stream = 0, .low = 0, .high = 0x1p53};
    const Array words{.type = recipe.type, .shape = {2}, .recipe = recipe};
    CHECK(words.at(0) == static_cast<double>((0x6627e8d5ULL << 21) | (0xe169c58dULL >> 11)));
}

TEST_CASE("a recipe of each type makes the bits that stored datasets hold") {
    using Words = std::vector<std::uint32_t>;
    const auto fourth_group = [](ElementType type) {
        const ValueGroup group = value_group({.type = type, .key = 1, .stream = 2, .low = -1000, .high = 1000}, 3);
        return Words(std::begin(group.words), std::end(group.words));
    };
    CHECK(fourth_group(ElementType::float32) == Words{0x4437a916, 0xc34933d5, 0x4265b549, 0x43f18b88});
    CHECK(fourth_group(ElementType::float64) == Words{0xb59df660, 0x4086f522, 0x15b58b73, 0x404cb6a9});
    CHECK(fourth_group(ElementType::int32) == Words{0x000002df, 0xffffff37, 0x00000039, 0x000001e3});
}

TEST_CASE("the committed inputs are the ones that this machine makes, and they keep to their budgets") {
    const Course course = Course::open(data_folder());
    std::uintmax_t bytes = 0;
    for (const std::string& name : course.assignment_names()) {
        const Assignment assignment = course.assignment(name);
        std::int64_t flops = 0;
        for (const Case& one : assignment.cases) {
            if (one.scale == Scale::small) flops += evaluate(assignment.work.flops, one.sizes);
            if (one.hidden) continue;
            bytes += fs::file_size(course.dataset_file(name, one.name));
            const Dataset stored = read_dataset(course.dataset_file(name, one.name), assignment);
            for (const auto& input : input_recipes(assignment, one, public_seed)) {
                const Array& made = input.second;
                const Array& kept = stored.inputs.at(input.first);
                if (one.scale == Scale::small) {
                    CHECK(made.spelled_out().bytes == kept.spelled_out().bytes);
                } else {
                    CHECK(made.at(made.count() - 1) == kept.at(made.count() - 1));
                }
            }
        }
        CHECK(flops / 2 <= 10'000'000);
    }
    CHECK(bytes < 3'000'000);
}

TEST_CASE("grading runs the repeated shape straight after its twin, on new values both public and secret") {
    const Course course = Course::open(data_folder());
    const std::vector<Trial> trials =
        Problem::load(course, course.assignment("gemv"), Toolchain::find()).graded_trials("a secret");
    std::vector<bool> secrecy;
    for (std::size_t i = 1; i < trials.size(); ++i) {
        const Trial& first = trials[i - 1];
        const Trial& second = trials[i];
        if (first.info.sizes != second.info.sizes) continue;
        CHECK(first.secret == second.secret);  // Otherwise the process could restart between them.
        for (const char* input : {"a", "x"}) CHECK(first.inputs.at(input).bytes != second.inputs.at(input).bytes);
        secrecy.push_back(second.secret);
    }
    CHECK(secrecy == std::vector{false, true});
}

TEST_CASE("a changed byte anywhere in a dataset is refused or harmless") {
    const Course course = Course::open(data_folder());
    const Assignment matmul = course.assignment("matmul");
    const Dataset sound = read_dataset(course.dataset_file("matmul", "readable"), matmul);
    const std::string bytes = read_file(course.dataset_file("matmul", "readable"));
    const TemporaryFolder folder;
    int refused = 0;
    for (std::size_t at = 0; at < bytes.size(); at += 7) {
        std::string damaged = bytes;
        damaged[at] ^= 0x10;
        const fs::path file = folder.path() / (std::to_string(at) + ".h5");
        write_file(file, damaged);
        try {
            const Dataset read = read_dataset(file, matmul);
            for (const char* input : {"a", "b"}) CHECK(read.inputs.at(input).bytes == sound.inputs.at(input).bytes);
            CHECK(read.expected.at("c").bytes == sound.expected.at("c").bytes);
        } catch (const InputError&) {
            ++refused;
        }
    }
    CHECK(refused > 100);
}

TEST_CASE("sizes are worked out from the arrays' shapes") {
    const Course course = Course::open(data_folder());
    CHECK(infer_sizes(course.assignment("matmul"), {{"a", {8, 4}}, {"b", {4, 10}}}) ==
          Sizes{{"m", 8}, {"n", 10}, {"k", 4}});
    CHECK(infer_sizes(course.assignment("add"), {{"a", {9}}, {"b", {9}}}) == Sizes{{"rows", 1}, {"cols", 9}});
    CHECK_THROWS_WITH_AS(infer_sizes(course.assignment("matmul"), {{"a", {8, 4}}, {"b", {5, 10}}}),
                         "b is 5 x 10, but with m=8 n=10 k=4 it must be 4 x 10", InputError);
}

TEST_CASE("the oracle agrees with a product worked by hand, and a wrong expected value is refused") {
    const Course course = Course::open(data_folder());
    const Problem matmul = Problem::load(course, course.assignment("matmul"), Toolchain::find());
    const auto array = [](Shape shape, const std::vector<double>& values) {
        return Array::from_values(ElementType::float32, std::move(shape), values);
    };
    Dataset dataset{
        .sizes = {{"m", 1}, {"n", 2}, {"k", 2}},
        .inputs = {{"a", array({1, 2}, {1, -2})}, {"b", array({2, 2}, {3, 4, 5, 6})}},
    };
    const Trial trial = matmul.make_trial({.sizes = dataset.sizes}, dataset);
    CHECK(trial.outputs[0].want == std::vector<Number>{-7, -8});
    CHECK(trial.outputs[0].scale == std::vector<double>{13, 16});
    CHECK(trial.outputs[0].bound.per_scale == 32 * 0x1p-24);
    dataset.expected["c"] = array({1, 2}, {-7, -8.01});
    CHECK_THROWS_AS(static_cast<void>(matmul.make_trial({.sizes = dataset.sizes}, dataset)), InputError);
}

TEST_CASE("a long sum of positive terms widens the bound to fit sequential float32") {
    const Course course = Course::open(data_folder());
    Assignment gemv = course.assignment("gemv");
    gemv.arguments[0].low = gemv.arguments[1].low = 0;
    const Problem problem = Problem::load(course, gemv, Toolchain::find());
    const Expectation y = problem.seeded_trial({.sizes = {{"rows", 4}, {"cols", 200000}}}, "seed").outputs[0];
    CHECK(y.sequential_units > 32);
    CHECK(y.bound.per_scale == 4 * y.sequential_units * 0x1p-24);
}

TEST_CASE("a wrong whole number is shown in full, and two values that differ never look the same") {
    const auto message_for = [](double got, double want) {
        const Subject subject{.storage = Storage{StorageKind::argument, "y", {3}}, .element = 0};
        const WrongOutput wrong{.elements = 1, .compared = 3, .got = got, .want = want};
        return words_for(Finding{Cause::wrong_values, subject, wrong}).message;
    };
    CHECK(message_for(2000000001, -2147483648.0).ends_with("is 2000000001, but should be -2147483648"));
    CHECK(message_for(0x1p100, 1.0 / 3).ends_with("is 1.2676506e+30, but should be 0.333333333"));
    CHECK(message_for(0.5, 0.500000000001).ends_with("is 0.5, but should be 0.500000000001"));
}

TEST_SUITE_END();
