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

/// Runs each `sh` block, and saves each other block as the file that the text before it ends with.
std::string follow(std::string_view page, const fs::path& folder) {
    std::string printed;
    for (std::size_t start = 0; (start = page.find("\n```")) != std::string_view::npos;) {
        const std::string_view lead = trim(page.substr(0, start));
        const std::size_t body = page.find('\n', start + 1) + 1;
        const std::size_t end = page.find("\n```\n", body);
        const std::string block(page.substr(body, end + 1 - body));
        if (page.substr(start).starts_with("\n```sh\n")) {
            printed += run_script(block, folder).out;
        } else {
            REQUIRE(lead.ends_with("`:"));
            const fs::path file = folder / between(lead.substr(lead.rfind('`', lead.size() - 3)), "`", "`");
            REQUIRE_MESSAGE(fs::exists(file), file.string());
            write_file(file, block);
        }
        page.remove_prefix(end + 4);
    }
    return printed;
}

}  // namespace

TEST_CASE("the guide's two assignments validate, and its handout grades" * doctest::test_suite("authoring guide")) {
    const TemporaryFolder folder;
    const fs::path course = folder.path() / "course";
    fs::create_directory(course);
    const std::string page = shipped("docs/authoring.md");
    const std::string printed = follow(page.substr(0, page.find("## What validate checks")), course);
    CHECK_CONTAINS(printed, "imatmul is sound: 0 errors, 0 warnings");
    CHECK_CONTAINS(printed, "divide is sound: 0 errors, 0 warnings");

    const fs::path handout = folder.path() / "lab1";
    write_file(handout / "assignments/divide/kernel.cu", read_file(course / "reference/divide/solution.cu"));
    write_file(handout / "assignments/imatmul/kernel.cu",
               replace_all(read_file(course / "reference/imatmul/solution.cu"), "= sum;",
                           "= sum + (k == 51 && row + col == 0);"));
    const std::string results = run_kgrade({"check", "--json", "--device", "cpu"}, handout).out;
    const std::vector<std::string_view> lines = split(trim(results), '\n');
    REQUIRE(lines.size() == 2);
    CHECK(result_from_json(lines[0]).score == 100);
    // One element is off by one, in the case that weighs 2 of 4.
    CHECK(result_from_json(lines[1]).score == 40);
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
    const std::string device = on_gpu() ? " --device gpu" : " --device cpu";
    const Ran ran = run_script("kgrade dataset generate" + device + "; kgrade validate" + device + R"(
        kgrade dataset export datasets/window/long.h5 --out texts
        kgrade dataset import -a window --out back.h5 texts
        kgrade handout window --out handout)" +
                                   device + R"(
        cp reference/window/solution.cu handout/assignments/window/kernel.cu
        cd handout; meson setup build; meson compile -C build; meson test -C build)",
                               folder.path());
    for (const char* part :
         {"window is sound: 0 errors, 0 warnings", "output1.raw agrees", "back.h5: window at n=1031", "80 of 80"})
        CHECK_CONTAINS(ran.out, part);

    // The student's own main is dropped, with a GPU or without.
    const Ran native = run_program({folder.path() / "handout/build/native/window", "short"});
    CHECK_CONTAINS(native.out, "short: n=5");
    CHECK_CONTAINS(run_program({folder.path() / "handout/build/native/window-debug", "m=3"}).err,
                   "The cases are short long timed.");
    if (!on_gpu()) return;
    CHECK_CONTAINS(ran.out, "this is the grading card's model");
    REQUIRE(
        run_kgrade({"dataset", "export", "datasets/window/short.h5", "--to", "csv", "--out", "texts"}, folder.path())
            .status == 0);
    CHECK_CONTAINS(native.out,
                   "moved = " + replace_all(trim(read_file(folder.path() / "texts/moved.csv")), "\n", " ") + "\n");
}
