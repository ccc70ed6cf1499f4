// One assignment with all three programs, each compiled once. A size or a pattern chooses a mistake. Their counts
// of calls change no value, since each call finds them new.
#include <cmath>
#include <set>

#include "compile/toolchain.hpp"
#include "problem/compiled_oracle.hpp"
#include "problem/expectations.hpp"
#include "problem/problem.hpp"
#include "problem/problem_files.hpp"
#include "problem/provenance.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "tests/refusal.hpp"
#include "values/number_text.hpp"

using namespace kgrade;

namespace {

constexpr std::string_view gather_spec = R"(format = 1
title = "Gather, and add in place"
arguments = [
  { name = "order", kind = "input", type = "int32", shape = ["n"] },
  { name = "x", kind = "input", type = "float16", shape = ["n"], values = [1, 3] },
  { name = "step", kind = "scalar", type = "uint64" },
  { name = "y", kind = "inout", shape = ["n"] },
  { name = "hash", kind = "output", type = "uint64", shape = [1] },
  { name = "n", kind = "size", max = 1000 },
]
cases = [
  { name = "shuffled", sizes = { n = 8 } },
  { name = "halves", sizes = { n = 8 }, pattern = "halves" },
  { name = "empty", sizes = { n = 0 } },
]
work = { flops = "n", bytes = "n" }
)";

constexpr std::string_view gather_generator = R"(#include <unistd.h>
void generate(kgrade::Random& random, std::string_view pattern, auto order, auto x, auto& step, auto y, int n) {
    kgrade::require(n != 13, "thirteen will not do");
    for (int i = 0; i < n + (n == 14); ++i) order[i] = i;
    random.shuffle(order.begin(), order.end());
    step = ~0ULL - 2;
    if (pattern == "halves") for (float& value : x) value = x.high() + 0.5f;  // std::shuffle is not used.
    if (n == 15) (void)std::string().at(1);
    if (n == 16) y.begin()[n] = 1;
    if (n == 18) y[5] = getpid();
    static int calls = 0;
    step += calls++;
}
)";

constexpr std::string_view gather_oracle = R"(
template <class Real>
void oracle(const int* order, auto x, unsigned long long step, Real* y, auto hash, int n) {
    for (int i = 0; i < n; ++i) y[i] += x[order[i]];
    static int calls = 0;
    *hash = step * (n + 1) + calls++;
}
)";

constexpr std::string_view gather_checker = R"(
std::string check(auto order, auto x, auto step, auto y, auto hash, int n) {
    if (n == 17) return "seventeen is never right";
    if (!hash.is_written(0)) return "no hash";
    if (hash[0] < 100) return kgrade::text("x has ", x[hash[0]]);
    for (int i = 0; i < n; ++i) {
        if (!y.is_close(i)) return kgrade::text("y[", i, "] grew by ", y[i] - y.before[i], ", and not by x");
    }
    return hash[0] == hash.expected[0] ? "" : kgrade::text("the hash is ", hash[0]);
}
)";

struct GatherCourse {
    GatherCourse() {
        fs::create_directories(course.assignment_folder("gather"));
        fs::create_directories(course.reference_file("gather").parent_path());
        write_file(course.spec_file("gather"), gather_spec);
        write_file(course.reference_file("gather").replace_filename("oracle.cpp"), gather_oracle);
        write_file(generator_file(course, "gather"), gather_generator);
        write_file(checker_file(course, "gather"), gather_checker);
    }

    static const Toolchain& toolchain() {
        static const Toolchain found = Toolchain::find();
        return found;
    }

    [[nodiscard]] Problem load() const { return Problem::load(course, course.assignment("gather"), toolchain()); }

    TemporaryFolder folder;
    Course course{.root = folder.path()};
};

Array one_hash(Number value) { return Array::from_values(ElementType::uint64, {1}, std::vector{value}); }

}  // namespace

TEST_SUITE_BEGIN("oracle");

TEST_CASE_FIXTURE(GatherCourse, "a generator's values follow the seed alone, and what it leaves stays a recipe") {
    const Problem problem = load();
    const std::vector<Case>& cases = problem.assignment().cases;
    const Arrays inputs = problem.seeded_inputs(cases[0], public_seed);
    // Stored datasets depend on these.
    CHECK(lines_of_numbers(inputs.at("order"), 8, ' ') == "0 7 1 6 2 5 3 4\n");
    CHECK(problem.seeded_inputs(cases[0], public_seed).at("order").bytes == inputs.at("order").bytes);
    CHECK(problem.seeded_inputs(cases[0], "another").at("order").bytes != inputs.at("order").bytes);
    CHECK(inputs.at("step").at(0) == highest_of(ElementType::uint64) - 2);
    CHECK(inputs.at("x").is_recipe_only());
    CHECK(problem.seeded_inputs(cases[1], public_seed).at("x").values() == std::vector(8, 3.5));
}

TEST_CASE_FIXTURE(GatherCourse, "one pass gives every output: an in/out array from its input, and 64 bits exactly") {
    const Problem problem = load();
    const Trial trial = problem.seeded_trial(problem.assignment().cases[0], "seed");
    const Arrays& inputs = trial.inputs;
    for (std::size_t i = 0; i < 8; ++i) {
        const Number gathered = inputs.at("x").at(static_cast<std::uint64_t>(inputs.at("order").at(i)));
        CHECK(trial.outputs[0].want[i] == static_cast<float>(inputs.at("y").at(i) + gathered));
        CHECK(trial.outputs[0].scale[i] == doctest::Approx(std::fabs(inputs.at("y").at(i)) + gathered));
    }
    CHECK(trial.outputs[1].want == std::vector{highest_of(ElementType::uint64) - 26});
    CHECK(problem.seeded_trial(problem.assignment().cases[2], "seed").outputs[0].want.empty());
}

TEST_CASE_FIXTURE(GatherCourse, "the oracle's passes are known beforehand, and each is told as it starts") {
    const Problem problem = load();
    const Case one{.name = "long", .sizes = {{"n", 900}}, .scale = Scale::large};
    std::set<int> told;
    static_cast<void>(problem.watched([&](int finished, double) { told.insert(finished); }).seeded_trial(one, "seed"));
    CHECK(told == std::set{0, 1, 2, 3});
    CHECK(most_oracle_passes(problem, one) == 4);
}

TEST_CASE_FIXTURE(GatherCourse, "a checker sees what was left, what was there before and the oracle's answer") {
    const Problem problem = load();
    const Trial trial = problem.seeded_trial(problem.assignment().cases[1], "seed");
    const auto objection_with = [&](const char* name, const Array& array) {
        Arrays got = trial.answers();
        got[name] = array;
        return trial.objection(got).value_or("none");
    };
    CHECK(!trial.objection(trial.answers()));
    CHECK(objection_with("y", trial.inputs.at("y")) == "y[0] grew by 0, and not by x");
    CHECK(objection_with("hash", one_hash(highest_of(ElementType::uint64))) == "the hash is 18446744073709551615");
    CHECK(objection_with("hash", one_hash(2)) == "x has 3.5");
    CHECK(objection_with("hash", one_hash(Number{poison_word} * 0x1'0000'0001)) == "no hash");
    Trial poisonous = trial;
    poisonous.outputs[1].want = {Number{poison_word} * 0x1'0000'0001};
    CHECK(!poisonous.objection(poisonous.answers()));
    CHECK_REFUSED(objection_with("hash", one_hash(8)),
                  "checker.cpp:5: the checker reads outside x when n=8: the index is 8");
}

TEST_CASE_FIXTURE(GatherCourse, "a generator's or a checker's mistake gets its file, its line and its cause") {
    const Problem problem = load();
    const auto trial_at = [&](std::int64_t n) { return problem.shape_trial({{"n", n}}); };
    CHECK_REFUSED(trial_at(13), "generator.cpp:3: the generator fails when n=13: thirteen will not do");
    CHECK_REFUSED(trial_at(14), "generator.cpp:4: the generator goes outside order when n=14: the index is 14");
    CHECK_REFUSED(trial_at(15), "generator.cpp:8: the generator fails when n=15: it throws an exception: ");
    CHECK_REFUSED(trial_at(16), "generator.cpp:9: the generator goes outside y when n=16: a pointer runs past its end");
    CHECK_REFUSED(trial_at(17), "checker.cpp:3: the checker rejects the oracle's own answer when n=17");
    CHECK_REFUSED(trial_at(18), "generator.cpp:10: the generator gives another y[5] each time when n=18");
}

TEST_CASE_FIXTURE(GatherCourse, "a source that cannot serve is refused at its line before anything runs") {
    const fs::path generator = generator_file(course, "gather");
    write_file(generator, replace_all(gather_generator, "random.shuffle(", "std::shuffle("));
    CHECK_REFUSED(load(), "generator.cpp:5: shuffle gives other values on other machines");
    write_file(generator, replace_all(gather_generator, "getpid()", "time(nullptr)"));
    CHECK_REFUSED(load(), "generator.cpp:10: time gives other values on other machines");
    write_file(generator, replace_all(gather_generator, "\"halves\"", "\"halfs\""));
    CHECK_REFUSED(load(), "assignment.toml:13: the case halves asks for the pattern \"halves\", but");

    const fs::path oracle = course.oracle_file("gather");
    const auto compile = [&] { return compile_oracle(toolchain(), course.assignment("gather"), oracle); };
    write_file(oracle, replace_all(gather_oracle, "Real* y", "float* y"));
    CHECK_REFUSED(compile(), "oracle.cpp:3: the oracle does not compile: no function fits. The spec asks for:");
    write_file(oracle, replace_all(gather_oracle, "step * ", "stride * "));
    CHECK_REFUSED(compile(), "does not compile:\n" + oracle.string() + ":6:");
}

TEST_CASE_FIXTURE(GatherCourse, "a file of recipes gets the generator's values, and only those that it was made with") {
    const Problem problem = load();
    const Case& one = problem.assignment().cases[0];
    const Arrays made = problem.seeded_inputs(one, public_seed);
    Dataset dataset{.sizes = one.sizes, .inputs = input_recipes(problem.assignment(), one, public_seed)};
    dataset.provenance = {{provenance::case_name, one.name},
                          {provenance::inputs_from, "generator.cpp"},
                          {provenance::inputs_digest, digest_of_generated(made)}};
    CHECK(problem.make_trial(one, dataset).inputs.at("order").bytes == made.at("order").bytes);
    dataset.provenance[provenance::inputs_digest] = digest_of_generated(problem.seeded_inputs(one, "another"));
    CHECK_REFUSED(problem.make_trial(one, dataset), "generator.cpp has changed since it was made");
}

TEST_CASE_FIXTURE(GatherCourse, "the digest that reruns stored results covers each of the three") {
    for (const fs::path& file : problem_files(course, "gather")) {
        const std::string before = digest_of_problem_files(course, "gather");
        write_file(file, read_file(file) + "\n");
        CHECK(digest_of_problem_files(course, "gather") != before);
    }
    CHECK(problem_files(course, "gather").size() == 3);
}

TEST_CASE_FIXTURE(GatherCourse, "an oracle that takes a range has a function for each output, and 64 bits too") {
    const fs::path file = course.oracle_file("gather");
    write_file(file, R"(
template <class Real>
void oracle_y(auto, auto x, auto, auto y, Real* y_out, int, long first, long last) {
    for (long at = first; at < last; ++at) y_out[at - first] = Real(y[at]) + x[at];
}
template <class Real>
void oracle_hash(auto, auto, auto, auto, Real* hash, int n, long, long) { hash[0] = Real(~0ULL) - n; }
)");
    const Assignment assignment = course.assignment("gather");
    const auto oracle = compile_oracle(toolchain(), assignment, file);
    const Sizes& sizes = assignment.cases[0].sizes;
    const Arrays inputs = input_recipes(assignment, assignment.cases[0], "seed");
    const std::uint64_t last[] = {7};
    CHECK(!oracle->is_one_pass());
    CHECK(oracle->evaluate("y", sizes, inputs, Precision::float64, last).at(0) ==
          static_cast<double>(inputs.at("y").at(7) + inputs.at("x").at(7)));
    CHECK(oracle->evaluate("hash", sizes, inputs, Precision::float64).at(0) == highest_of(ElementType::uint64) - 8);
}

TEST_SUITE_END();
