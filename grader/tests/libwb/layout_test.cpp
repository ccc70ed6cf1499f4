// The spec's `libwb`, the text files that follow it, and what counts as a libwb program.
#include "author/text_files/reading.hpp"
#include "author/text_files/writing.hpp"
#include "classroom/folder/rerun_criteria.hpp"
#include "compile/libwb.hpp"
#include "fixture.hpp"
#include "spec/measured_spec.hpp"

using namespace kgrade;

namespace {

constexpr const char* spec_with_no_layout = R"(format = 1
title = "Gather"
arguments = [
  { name = "x", kind = "input", shape = ["n"] },
  { name = "where", kind = "input", type = "int32", shape = ["m"], values = [0, "n - 1"] },
  { name = "y", kind = "output", shape = ["m"] },
  { name = "n", kind = "size", max = 100 },
  { name = "m", kind = "size", max = 100 },
]
cases = [{ name = "plain", sizes = { n = 2, m = 3 } }]
work = { flops = "m", bytes = "m" }
)";

constexpr const char* padded_layout =
    R"toml(libwb = { inputs = ["where", { name = "x", length = "max(n, m)" }], output = "y" })toml";

Assignment gather_with(const std::string& more, std::string_view from = "format", std::string_view to = "format") {
    return parse_assignment("gather", replace_all(spec_with_no_layout, from, to) + more, "spec.toml");
}

Assignment gather_from(const std::string& inputs) {
    return gather_with("libwb = { inputs = [" + inputs + R"(], output = "y" })");
}

}  // namespace

TEST_SUITE_BEGIN("libwb");

TEST_CASE("a layout that no program could meet is refused") {
    CHECK_REFUSED(gather_from(R"("x")"), "needs where too");
    CHECK_REFUSED(gather_from(R"("x", "were")"), "'where'");
    CHECK_REFUSED(gather_from(R"("x", "where", "x")"), "x is listed twice");
    CHECK_REFUSED(gather_from(R"({ name = "x", form = "matrix" }, "where")"), "x has 1");
    CHECK_REFUSED(gather_from(R"({ name = "x", form = "image" }, "where")"), "image = true");
    CHECK_REFUSED(gather_from(R"("x", { name = "where", length = "n" })"),
                  "in the case plain this is 2, and where has 3");
    CHECK_REFUSED(gather_from(R"("x", { name = "where", length = "m * 1000000000" })"), "libwb counts in an int");
    CHECK_REFUSED(gather_with(R"(libwb = { inputs = ["x", "where"], output = ["y"] })"), "no brackets");
    CHECK_REFUSED(gather_with(padded_layout, "int32", "int64"), "where is of int64");
    CHECK_REFUSED(gather_with(padded_layout, R"("input", shape)", R"("inout", shape)"), "wbSolution takes one output");
    CHECK_REFUSED(gather_with("host_sums = true"), "host_compute_bytes");
    CHECK_REFUSED(gather_with("", R"("input", shape)", R"("inout", memory = "host", shape)"), "all must have it");
}

TEST_CASE("a layout leaves what was measured of other solutions as it is") {
    const std::string with_layout = std::string(spec_with_no_layout) + padded_layout;
    CHECK(digest_of_measured_spec(with_layout + "\nhost_sums = true") == digest_of_measured_spec(spec_with_no_layout));
    CHECK(digest_of_host_rules(spec_with_no_layout).empty());
    CHECK(digest_of_host_rules(with_layout) != digest_of_host_rules(with_layout + "\nhost_sums = true"));
}

TEST_CASE("a first layout runs again only what did not build, and another layout runs everything") {
    const auto runs_again = [](const std::string& rules_then, std::vector<Finding> findings) {
        RunRecord record;
        record.conditions.host_rules = rules_then;
        record.result = {.findings = std::move(findings), .verdict = Verdict::fail};
        return reason_to_run({record}, "", {.conditions = {.host_rules = "now"}}).has_value();
    };
    CHECK_FALSE(runs_again("", {{Cause::wrong_values}}));
    CHECK(runs_again("", {{Cause::libwb_layout_missing}}));
    CHECK(runs_again("then", {{Cause::wrong_values}}));
    CHECK_FALSE(runs_again("now", {{Cause::compiler_error}}));
}

TEST_CASE("files are numbered as the layout has them, and padded only for a program") {
    const Assignment gather = gather_with(padded_layout);
    const auto vector_of = [](ElementType type, const std::vector<double>& values) {
        return Array::from_values(type, {static_cast<std::int64_t>(values.size())}, values);
    };
    const Dataset dataset{
        .sizes = {{"n", 2}, {"m", 3}},
        .inputs = {{"x", vector_of(ElementType::float32, {5, 6})}, {"where", vector_of(ElementType::int32, {1, 1, 0})}},
        .expected = {{"y", vector_of(ElementType::float32, {6, 6, 5})}}};
    const TemporaryFolder folder;
    write_text_files(folder.path(), gather, dataset, TextFormat::libwb);
    CHECK(read_file(folder.path() / "input0.raw") == "3\n1\n1\n0\n");
    CHECK(read_text_files({folder.path()}, gather, {}).sizes == dataset.sizes);
    write_text_files(folder.path(), gather, dataset, TextFormat::program);
    CHECK(read_file(folder.path() / "input1.raw") == "3\n5\n6\n6\n");
    CHECK(words_for_program(gather, gather.cases[0], "d") == "-i d/input0.raw,d/input1.raw -e d/output.raw -t vector");
}

TEST_CASE("a libwb program has the header and a main, and not the assignment's function") {
    const Assignment gather = gather_with(padded_layout);
    const auto is_program = [&](const std::string& text) {
        return is_libwb_program(Submission::from_text("lab2.cu", text), gather);
    };
    const std::string program = "# include \"..\\libwb\\wb.h\"\nint main(int argc, char** argv) {}\n";
    CHECK(is_program(program));
    CHECK(is_program(program + "void solve(float* x, int n) {}"));
    CHECK_FALSE(is_program(program + "void solve(const float* x, const int* where, float* y, int n, int m) {}"));
    CHECK_FALSE(is_program("// #include <wb.h>\n#include \"my_wb.h\"\nint main() {}"));
    CHECK(with_our_libwb("#include\t\"lib/wb.h\" // \"wb.h\"\n#include <a/gputk.h>\n#include \"owb.h\"\n") ==
          "#include\t<wb.h> // \"wb.h\"\n#include <gputk.h>\n#include \"owb.h\"\n");
}

TEST_SUITE_END();
