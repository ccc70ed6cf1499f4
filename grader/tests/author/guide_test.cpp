// Assignments as an instructor writes them: the two of docs/authoring.md, and one with every other kind of argument.
#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Ran run_script(const std::string& script, const fs::path& folder) {
    const char* path = std::getenv("PATH");
    Ran ran = run_program({"sh", "-ec", script}, folder,
                          {"PATH=" + helper_folder().string() + ":" + (path == nullptr ? "" : path)});
    REQUIRE_MESSAGE(ran.status == 0, (script + ran.out + ran.err));
    return ran;
}

struct CodeBlock {
    std::string_view lead;  ///< The prose before it.
    std::string_view language;
    std::string code;
};

/// Takes the next fenced block off the front of `page`.
std::optional<CodeBlock> take_code_block(std::string_view& page) {
    constexpr std::string_view fence = "\n```";
    const std::size_t opening = page.find(fence);
    if (opening == std::string_view::npos) return std::nullopt;
    const std::size_t body = page.find('\n', opening + 1) + 1;
    const std::size_t closing = page.find(fence, body);
    REQUIRE(closing != std::string_view::npos);

    CodeBlock block{
        .lead = trim(page.substr(0, opening)),
        .language = between(page.substr(opening), fence, "\n"),
        .code = std::string(page.substr(body, closing - body)) + "\n",
    };
    page.remove_prefix(closing + fence.size());
    return block;
}

/// From prose that ends with "`FILE`:".
std::string_view file_named_by(std::string_view lead) {
    constexpr std::string_view ending = "`:";
    REQUIRE(lead.ends_with(ending));
    lead.remove_suffix(ending.size());
    return lead.substr(lead.rfind('`') + 1);
}

/// Runs each `sh` block, and saves each other block as the file that its lead names. Returns what was printed.
std::string follow_guide(std::string_view page, const fs::path& folder) {
    std::string printed;
    while (const std::optional<CodeBlock> block = take_code_block(page)) {
        if (block->language == "sh") {
            printed += run_script(block->code, folder).out;
            continue;
        }
        const fs::path file = folder / file_named_by(block->lead);
        REQUIRE_MESSAGE(fs::exists(file.parent_path()), file.string());
        write_file(file, block->code);
    }
    return printed;
}

}  // namespace

TEST_CASE("the guide's two assignments validate, and its handout grades" * doctest::test_suite("authoring guide")) {
    const TemporaryFolder folder;
    const fs::path course = folder.path() / "course";
    fs::create_directory(course);
    const std::string page = shipped("docs/authoring.md");
    const std::string printed = follow_guide(page.substr(0, page.find("## Other kinds of lab")), course);
    CHECK_CONTAINS(printed, "imatmul is sound: 0 errors, 0 warnings");
    CHECK_CONTAINS(printed, "partition is sound: 0 errors, 0 warnings");

    const fs::path handout = folder.path() / "lab1";
    write_file(handout / "assignments/partition/kernel.cu", read_file(course / "reference/partition/solution.cu"));
    write_file(handout / "assignments/imatmul/kernel.cu",
               replace_all(read_file(course / "reference/imatmul/solution.cu"), "= sum;",
                           "= sum + (k == 51 && row + col == 0);"));
    const std::string results = run_kgrade({"check", "--json", "--device", "cpu"}, handout).out;
    const std::vector<std::string_view> lines = split(trim(results), '\n');
    REQUIRE(lines.size() == 2);
    // One element is off by one, in two cases that weigh 3 of 8.
    CHECK(result_from_json(lines[0]).score == 50);
    CHECK(result_from_json(lines[1]).score == 100);
}

TEST_CASE("float64, int32, scalars, a host input and two outputs work together" *
          doctest::test_suite("argument types")) {
    const TemporaryFolder folder;
    const fs::path lab = folder.path() / "assignments/window";
    fs::copy(data_folder() / "grader/tests/author/mixed_course", folder.path(), fs::copy_options::recursive);
    const std::string solution = read_file(folder.path() / "reference/window/solution.cu");
    const std::string signature = "void solve" + std::string(between(solution, "void solve", " {"));
    write_file(lab / "README.md", signature);
    write_file(lab / "kernel.cu", signature + " {}");
    write_file(lab / "examples/wrong/single.cu", "// Fails with precision: float32 is too coarse.\n" +
                                                     replace_all(solution, "* x[i] ", "* float(x[i]) "));
    write_file(lab / "examples/wrong/rounded.cu", "// Fails with mismatch: float32 drops the low bits.\n" +
                                                      replace_all(solution, "keys[2 * i]", "float(keys[2 * i])"));
    const std::string script = R"(
        kgrade dataset generate --device DEVICE
        kgrade validate --device DEVICE
        kgrade dataset export datasets/window/long.h5 --out texts
        kgrade dataset import -a window --out back.h5 texts
        kgrade handout window --out handout --device DEVICE
        cp reference/window/solution.cu handout/assignments/window/kernel.cu
        cd handout; meson setup build; meson compile -C build; meson test -C build)";
    const Ran ran = run_script(replace_all(script, "DEVICE", on_gpu() ? "gpu" : "cpu"), folder.path());
    for (const char* part :
         {"window is sound: 0 errors, 0 warnings", "output1.raw agrees", "back.h5: window at n=1031", "80 of 80"})
        CHECK_CONTAINS(ran.out, part);

    // The student's own main is dropped, with a GPU or without.
    const Ran native = run_program({folder.path() / "handout/build/native/window", "short"});
    CHECK_CONTAINS(native.out, "short: n=5");
    CHECK_CONTAINS(run_program({folder.path() / "handout/build/native/window-debug", "m=3"}).err,
                   "The cases are short long long_again timed.");
    if (!on_gpu()) return;
    CHECK_CONTAINS(ran.out, "this is the grading card's model");
    REQUIRE(
        run_kgrade({"dataset", "export", "datasets/window/short.h5", "--to", "csv", "--out", "texts"}, folder.path())
            .status == 0);
    CHECK_CONTAINS(native.out,
                   "moved = " + replace_all(trim(read_file(folder.path() / "texts/moved.csv")), "\n", " ") + "\n");
}
