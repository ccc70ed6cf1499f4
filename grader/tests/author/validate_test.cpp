#include <cmath>

#include "author/validation/rung_work.hpp"
#include "author/validation/weak_data.hpp"
#include "fixture.hpp"
#include "function_oracle.hpp"
#include "problem/compiled_oracle.hpp"
#include "problem/problem.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

std::string text_of(const std::vector<Remark>& remarks, Remark::Level level = Remark::Level::error) {
    std::string text;
    for (const Remark& remark : remarks) {
        if (remark.level == level) text += remark.message + "\n";
    }
    return text;
}

// Masks of 3 x 3 x 3, each with one symmetry.
int same_when_reversed(int z, int y, int x) { return std::abs(9 * z + 3 * y + x - 13); }
int same_when_flipped_along_x(int z, int y, int x) { return 2 * (3 * z + y) + x % 2; }
int same_when_y_and_z_swap(int z, int y, int x) { return 3 * (z + y) + x; }

/// A shipped assignment's small cases, to be weakened.
struct Draft {
    explicit Draft(const std::string& name) : assignment(Course::open(data_folder()).assignment(name)) {
        write_file(oracle_file, shipped("reference/" + name + "/oracle.cpp"));
        std::erase_if(assignment.cases,
                      [](const Case& one) { return one.scale != Scale::small || one.name == "several_tiles"; });
    }

    [[nodiscard]] Problem problem() const {
        return Problem(assignment, {.oracle = compile_oracle(Toolchain::find(), assignment, oracle_file)});
    }

    [[nodiscard]] std::vector<Trial> trials() const {
        const Problem drafted = problem();
        std::vector<Trial> made;
        made.reserve(assignment.cases.size());
        for (const Case& one : assignment.cases) made.push_back(drafted.seeded_trial(one, public_seed));
        return made;
    }

    [[nodiscard]] std::vector<Remark> output_remarks() const { return weak_outputs(problem(), trials()); }

    Assignment assignment;
    TemporaryFolder folder;
    fs::path oracle_file = folder.path() / "oracle.cpp";
};

}  // namespace

TEST_SUITE_BEGIN("validating");

TEST_CASE("shapes that are all square, all aligned or slow are found") {
    Assignment add = Draft("add").assignment;
    CHECK(weak_shapes(add).empty());
    const auto with_sizes = [&](const std::vector<std::pair<int, int>>& sizes) {
        add.cases.clear();
        for (const auto& [rows, cols] : sizes)
            add.cases.push_back({.name = "case", .sizes = {{"rows", rows}, {"cols", cols}}});
        return weak_shapes(add);
    };
    CHECK_CONTAINS(text_of(with_sizes({{37, 37}, {1, 1}})), "every small case is square");
    CHECK_CONTAINS(text_of(with_sizes({{37, 64}, {5, 1}})), "cols is tile-aligned");
    CHECK_CONTAINS(text_of(with_sizes({{37, 64}, {5, 7}}), Remark::Level::warning), "partial tile of cols");
    CHECK_CONTAINS(text_of(with_sizes({{2001, 3001}}), Remark::Level::warning), "slow to emulate");
}

TEST_CASE("the lines that validate offers for a missing max or repeat are those that end its warnings") {
    const auto spec_with = [](const std::string& sizes, const std::string& extent, const std::string& cases) {
        return parse_assignment("lab",
                                R"(format = 1
            title = "Lab"
            work = { flops = "n", bytes = "n" }
            arguments = [{ name = "x", kind = "input", shape = ["n", "r"] },
                         { name = "y", kind = "output", shape = [")" +
                                    extent + R"("] }, )" + sizes + R"(]
            cases = [{ name = "largest_n", sizes = { n = 3, r = 1 } }, { name = "ragged", sizes = { n = 37, r = 5 } },
            )" + cases + "]",
                                "spec");
    };
    const auto offered = [&](int most_n, const std::string& extent) {
        const std::string sizes = R"({ name = "r", kind = "size", max = 7 }, { name = "n", kind = "size", max = )" +
                                  std::to_string(most_n) + " }";
        std::string lines;
        for (const Remark& remark : weak_shapes(spec_with(sizes, extent, ""))) {
            CHECK(remark.level == Remark::Level::warning);
            lines += remark.line_to_add + "\n";
        }
        CHECK(weak_shapes(spec_with(sizes, extent, lines)).empty());
        return lines;
    };
    CHECK(offered(4096, "n") == R"({ name = "ragged_again", sizes = { r = 5, n = 37 } },
{ name = "largest_r", sizes = { r = 7, n = 2 } },
{ name = "largest_n_2", sizes = { r = 2, n = 4096 } },
)");
    CHECK_CONTAINS(offered(1'000'000, "n"), R"(sizes = { r = 2, n = 1000000 }, scale = "large" })");
    CHECK_CONTAINS(offered(4096, "n - r + 1"), R"("largest_r", sizes = { r = 7, n = 37 })");
}

TEST_CASE("a timed case at a max, and a pair that is hidden or apart, do not stand for the cheap cases") {
    const Assignment gemv = Course::open(data_folder()).assignment("gemv");
    const auto warnings_if = [&](const std::string& name, const std::function<void(Case&)>& change) {
        Assignment changed = gemv;
        for (Case& one : changed.cases) {
            if (one.name == name) change(one);
        }
        return text_of(weak_shapes(changed), Remark::Level::warning);
    };
    CHECK_CONTAINS(warnings_if("largest_rows", [](Case& one) { --one.sizes["rows"]; }), "rows at its max of 524288");
    CHECK_CONTAINS(warnings_if("largest_cols", [](Case& one) { one.scale = Scale::large; }), "cols at its max");
    CHECK_CONTAINS(warnings_if("same_shape_again", [](Case& one) { one.hidden = true; }), "no shape runs twice");
    const auto repeat_an_earlier_case = [&](Case& one) { one.sizes = gemv.cases.front().sizes; };
    CHECK_CONTAINS(warnings_if("same_shape_again", repeat_an_earlier_case), "no shape runs twice");
}

TEST_CASE("inputs that are constant, symmetric or alike are found") {
    Draft add("add");
    std::vector<Trial> trials = add.trials();
    CHECK(weak_inputs(add.problem(), trials).empty());
    const auto warnings_of = [&](const Draft& draft) {
        return text_of(weak_inputs(draft.problem(), trials), Remark::Level::warning);
    };
    trials[1].inputs["a"] = Array::from_values(ElementType::float32, {1, 1}, std::vector<double>{NAN});
    CHECK_CONTAINS(warnings_of(add), "a holds a NaN in the case " + trials[1].info.name);
    trials[3].inputs["b"] = trials[3].inputs.at("a");
    CHECK_CONTAINS(warnings_of(add), "b equals a in the case " + trials[3].info.name);
    std::vector<std::byte>& bytes = trials[3].inputs.at("a").bytes;
    bytes.assign(bytes.size(), std::byte{0});
    CHECK_CONTAINS(warnings_of(add), "a is all zeros in the case " + trials[3].info.name);
    add.assignment.arguments[1].low = add.assignment.arguments[1].high = 2;
    CHECK_CONTAINS(text_of(weak_inputs(add.problem(), add.trials())), "b is constant");

    const Draft conv3d("conv3d");
    trials = conv3d.trials();
    CHECK(weak_inputs(conv3d.problem(), trials).empty());
    for (const auto value_at : {same_when_reversed, same_when_flipped_along_x, same_when_y_and_z_swap}) {
        std::vector<double> mask(27);
        for (int i = 0; i < 27; ++i) mask[i] = value_at(i / 9, i / 3 % 3, i % 3);
        trials[3].inputs["mask"] = Array::from_values(ElementType::float32, {3, 3, 3}, mask);
        CHECK_CONTAINS(warnings_of(conv3d), "mask is symmetric in the case " + trials[3].info.name);
    }
}

TEST_CASE("a tolerance that lets zeros or a copy pass is found") {
    Draft add("add");
    CHECK(add.output_remarks().empty());
    add.assignment.tolerance = {.rule = Rule::absolute_relative, .absolute = 0.2};
    add.assignment.arguments[1].low = 0;
    add.assignment.arguments[1].high = 0.1;
    const std::string copy = text_of(add.output_remarks());
    CHECK_CONTAINS(copy, "a copy of a passes for c");
    CHECK_FALSE(contains(copy, "zeros"));
    add.assignment.tolerance.absolute = 2;
    CHECK_CONTAINS(text_of(add.output_remarks()), "zeros pass for c");
}

TEST_CASE("answers that the type or the rule cannot serve are found") {
    Draft add("add");
    edit_file(add.oracle_file, "+ Real(b", "- Real(b");
    CHECK_CONTAINS(text_of(add.output_remarks(), Remark::Level::warning), "absolute_relative");
    edit_file(add.oracle_file, "- Real(b", "/ Real(b");
    CHECK_CONTAINS(text_of(add.output_remarks()), "c is not finite in the case readable");
}

TEST_CASE("a whole answer at an end of its type's range is sound, and one beyond it is found") {
    Assignment add = Draft("add").assignment;
    add.arguments[2].type = ElementType::int32;
    const auto faults_if_first_is = [&](double answer) {
        const auto formula = [=](const OracleQuery&, std::uint64_t index) { return index == 0 ? answer : 100.0; };
        const Problem problem(add, {.oracle = std::make_shared<FunctionOracle>(add, formula)});
        return text_of(weak_outputs(problem, {problem.seeded_trial(add.cases.front(), public_seed)}));
    };
    const ElementTraits& int32 = traits_of(ElementType::int32);
    CHECK(faults_if_first_is(highest_of(int32.type)) == "");
    CHECK(faults_if_first_is(lowest_of(int32.type)) == "");
    CHECK_CONTAINS(faults_if_first_is(highest_of(int32.type) + 1), "c overflows int32");
    CHECK_CONTAINS(faults_if_first_is(lowest_of(int32.type) - 1), "c overflows int32");
}

TEST_CASE("a slip in an oracle gets a message, not a crash") {
    Draft add("add");
    add.assignment.cases = {
        {.name = "large", .sizes = {{"rows", 300}, {"cols", 300}}, .scale = Scale::large, .whole = true}};
    edit_file(add.oracle_file, "c[at - first]", "c[at]");
    CHECK_THROWS_WITH_AS(static_cast<void>(add.trials()), doctest::Contains("belongs at index `at - first`"),
                         InputError);
    edit_file(add.oracle_file, "c[at] = Real(a[at]) + Real(b[at])", "c[at - first] = int(a[at]) / int(b[at])");
    CHECK_THROWS_WITH_AS(static_cast<void>(add.trials()), doctest::Contains("divides a whole number by zero"),
                         InputError);
    edit_file(add.oracle_file, "Real* c", "Real* c, int extra");
    CHECK_THROWS_WITH_AS(
        static_cast<void>(add.trials()),
        doctest::Contains("oracle(auto a, auto b, Real* c, int rows, int cols, long first, long last)"), InputError);
}

TEST_CASE("an oracle that crashes ends validate and generate with its name, and no dataset is blamed or replaced") {
    const TemporaryFolder course;
    copy_course("add", course.path());
    edit_file(course.path() / "reference/add/oracle.cpp", "c[at - first] =", "*static_cast<volatile Real*>(nullptr) =");
    const fs::path dataset = course.path() / "datasets/add/readable.h5";
    const std::string before = read_file(dataset);

    const Ran validated = run_kgrade({"validate", "--device", "cpu"}, course.path());
    const Ran generated = run_kgrade({"dataset", "generate", "--device", "cpu"}, course.path());
    for (const Ran& ran : {validated, generated}) {
        CHECK(ran.status == 2);
        CHECK_CONTAINS(ran.err, "reference/add/oracle.cpp");
        CHECK_CONTAINS(ran.err, "crashes on a bad address");
        CHECK_FALSE(contains(ran.out + ran.err, ".h5"));
    }
    CHECK(read_file(dataset) == before);
}

TEST_CASE("a new assignment is sound, and each way of spoiling it is named") {
    const TemporaryFolder folder;
    const fs::path lab = folder.path() / "assignments/lab-1";
    REQUIRE(run_kgrade({"new", "lab-1"}, folder.path()).status == 0);
    CHECK_CONTAINS(run_kgrade({"new", "lab-1"}, lab).err, "exists already");
    CHECK(run_kgrade({"new", "../escape"}, folder.path()).status == 2);
    const Ran sound = run_kgrade({"validate", "--device", "cpu"}, lab);
    CHECK(sound.status == 0);
    CHECK_CONTAINS(sound.out, "lab-1 is sound: 0 errors, 0 warnings");

    const std::string right = read_file(lab / "examples/blocks_2d.cu");
    const std::string wrong = read_file(lab / "examples/wrong/no_guard.cu");
    write_file(lab / "kernel.cu", right);
    write_file(lab / "examples/blocks_2d.cu", wrong);
    write_file(lab / "examples/wrong/no_guard.cu",
               replace_all(replace_all(wrong, "// <- here", ""), "threadIdx.x;", "threadIdx.x;  // <- here"));
    write_file(lab / "examples/wrong/other_kind.cu", replace_all(wrong, "with out_of_bounds", "with race"));
    write_file(lab / "examples/wrong/passes.cu", "// Fails with mismatch: or so it says.\n" + right);
    write_file(lab / "examples/wrong/silent.cu", right);
    write_file(lab / "examples/wrong/misspelt.cu", "// Fails with missmatch: a slip of the pen.\n" + right);
    edit_file(folder.path() / "reference/lab-1/solution.cu", "+ b[at]", "- b[at]");
    fs::remove(folder.path() / "datasets/lab-1/tall.h5");
    const Ran spoilt = run_kgrade({"validate", "lab-1", "--device", "cpu"}, lab);
    CHECK(spoilt.status == 1);
    for (const char* part : {"tall.h5: there is no such file", "the reference fails with mismatch", "the stub passes",
                             "should pass, but fails with out_of_bounds", "should fail at line 5",
                             "should fail with race", "passes, but should fail", "first line must give the reason",
                             "did you mean 'mismatch'?", "NOT SOUND: 9 errors"}) {
        CHECK_CONTAINS(spoilt.out, part);
    }
}

TEST_CASE("a rung with no counts, or wrong ones, is offered the line that ends the warning") {
    const auto rung_with = [](const std::string& counts) {
        const std::string listed = ", per_output = { global_loads = 2, shared_loads = 0, instructions = 25 }";
        return parse_assignment("add", replace_all(shipped("assignments/add/assignment.toml"), listed, counts), "spec")
            .ladder.at(0);
    };
    const WorkPerOutput counted{.instructions = 12345.6, .global_loads = 0.0625};
    const Remark passed = Remark::ok("a.cu", "passes, at 0.210 times the reference's speed");
    const Remark missing = rung_work_fault(passed, rung_with(""), counted).value();
    CHECK_CONTAINS(missing.message, "0.210 times the reference's speed, but its rung has no counts");
    CHECK(missing.line_to_add == "per_output = { global_loads = 0.0625, shared_loads = 0, instructions = 12300 }");
    const Rung mended = rung_with(", " + missing.line_to_add);
    CHECK_FALSE(rung_work_fault(passed, mended, counted).has_value());
    CHECK_CONTAINS(rung_work_fault(passed, mended, {.instructions = 12345.6, .global_loads = 1}).value().message,
                   "has the wrong counts");
}

TEST_CASE("a required technique is read, and a misspelt one gets its line and a suggestion") {
    const std::string spec = shipped("assignments/add/assignment.toml");
    CHECK(parse_assignment("add", spec, "spec").required_techniques == std::vector{Technique::parallel_threads});
    CHECK_THROWS_WITH_AS(
        parse_assignment("add", replace_all(spec, "parallel_threads", "shared-memory"), "spec"),
        doctest::Contains("spec:3: an entry of 'require' cannot be 'shared-memory'; did you mean 'shared_memory'?"),
        InputError);
}

TEST_SUITE_END();

TEST_CASE("each shipped assignment is sound, with at least eight wrong examples" * doctest::test_suite("shipped")) {
    for (const std::string& name : Course::open(data_folder()).assignment_names()) {
        const Ran ran = run_kgrade({"validate", name, "--device", "cpu"});
        CHECK_MESSAGE(ran.status == 0, (ran.out + ran.err));
        CHECK_CONTAINS(ran.out, "0 errors, 0 warnings");
        int wrong = 0;
        for (const std::string_view line : split(ran.out, '\n')) {
            if (line.starts_with("  ok    examples/wrong/")) ++wrong;
        }
        CHECK(wrong >= 8);
    }
}
