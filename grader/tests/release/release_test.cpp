// What a released kgrade wrote must still open, and give the same grades. See README.md.
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "fixture.hpp"
#include "system/installation.hpp"

namespace kgrade::testing {
namespace {

using Arguments = std::vector<std::string>;
using Files = std::map<std::string, std::string>;
using Keys = std::set<std::string>;

/// A copy of the fixtures, away from the folder in which they were made.
class Format1 {
public:
    Format1() { fs::copy(data_folder() / "grader/tests/release/format1", folder_.path(), fs::copy_options::recursive); }

    [[nodiscard]] fs::path path(const std::string& name) const { return folder_.path() / name; }
    [[nodiscard]] std::string text(const std::string& name) const { return read_file(path(name)); }

    /// The output of a command, run in the folder `within`, that must end with `status`.
    std::string kgrade(const Arguments& arguments, int status = 0, const std::string& within = ".") const {
        const Ran ran = run_kgrade(arguments, path(within));
        const std::string said = join(arguments, " ") + "\n" + ran.out + ran.err;
        REQUIRE_MESSAGE(ran.status == status, said);
        return ran.out;
    }

    std::string export_to(Arguments form) const {
        form.insert(form.begin(), {"export", "results", "--partial", "--to"});
        return kgrade(form);
    }

    void grade(Arguments options = {}) const {
        options.insert(options.begin(), {"grade", "canvas.zip", "-a", "scale", "--course", "course", "--out", "results",
                                         "--device", "cpu"});
        kgrade(options);
    }

    [[nodiscard]] Files files_under(const std::string& name) const {
        Files files;
        for (const auto& entry : fs::recursive_directory_iterator(path(name))) {
            if (!entry.is_regular_file()) continue;
            files[entry.path().lexically_relative(folder_.path()).string()] = read_file(entry.path());
        }
        return files;
    }

private:
    TemporaryFolder folder_;
};

/// A zip's own bytes hold the time at which it was written.
Files unzipped(const std::string& bytes) {
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    archive_read_support_format_zip(reader.get());
    REQUIRE(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK);
    Files files;
    for (archive_entry* entry = nullptr; archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;) {
        std::string& content = files[archive_entry_pathname(entry)];
        char block[4096];
        while (true) {
            const la_ssize_t size = archive_read_data(reader.get(), block, sizeof block);
            if (size <= 0) break;
            content.append(block, size);
        }
    }
    return files;
}

/// What a reader sees of a page, without its blanks.
std::string shown_text(std::string page) {
    for (const std::string tag : {"style", "script"})
        page = replace_all(page, "<" + tag + ">" + std::string(between(page, "<" + tag + ">", "</" + tag + ">")), "");
    std::string shown;
    for (const std::string_view part : split(page, '<')) shown += part.substr(part.find('>') + 1);
    return replace_all(shown, " ", "");
}

/// A page may be drawn anew, and gain more, but says all that it said.
void check_same_page(const std::string& old_page, const std::string& page) {
    const std::string shown = replace_all(shown_text(page), "\n", "");
    const std::string old_shown = shown_text(old_page);
    for (const std::string_view line : split(old_shown, '\n')) {
        const bool is_dropped_heading = line == "Whatwasgraded";
        CHECK_MESSAGE((is_dropped_heading || contains(shown, line)), std::string(line));
    }
}

std::string sorted_words(std::string text) {
    for (const char* mark : {"\n", " at ", ":", "[", "]", "kernel.cu"}) text = replace_all(text, mark, " ");
    std::vector<std::string> words;
    for (const std::string_view word : split(text, ' ')) {
        if (!word.empty()) words.emplace_back(word);
    }
    std::ranges::sort(words);
    return join(words, " ");
}

/// The parts of a finding have moved, so its words are put in the order of the alphabet. All else stays as it is.
std::string words_in(const std::string& report) {
    std::string words;
    for (std::size_t start = 0; start < report.size();) {
        const std::size_t end = std::min(report.find("\n\n", start), report.size());
        const std::string paragraph = report.substr(start, end - start);
        const bool is_finding = contains_any(paragraph, {"error: ", "warning: ", "note: "});
        words += (is_finding ? sorted_words(paragraph) : std::string(trim(paragraph))) + "\n\n";
        start = end + 2;
    }
    return words;
}

/// Objects may gain fields. Lists keep their length, and all else its value, unless it is under a `loose` key.
void check_kept(const nlohmann::json& old, const nlohmann::json& now, const Keys& loose, const std::string& where) {
    if (old.is_object()) {
        for (const auto& field : old.items()) {
            const std::string place = where + "/" + field.key();
            REQUIRE_MESSAGE(now.contains(field.key()), place);
            if (!loose.contains(field.key())) check_kept(field.value(), now.at(field.key()), loose, place);
        }
    } else if (old.is_array() && now.is_array() && old.size() == now.size()) {
        for (std::size_t at = 0; at < old.size(); ++at)
            check_kept(old[at], now[at], loose, where + "/" + std::to_string(at));
    } else {
        INFO(where);
        CHECK(now.dump() == old.dump());
    }
}

void check_same_record(const std::string& old_text, const std::string& text, const Keys& loose = {}) {
    check_kept(nlohmann::json::parse(old_text), nlohmann::json::parse(text), loose, "");
}

/// For a record of a new run. Another nvcc gives other instructions and registers, so other profiles.
void check_same_run(const std::string& old_text, const std::string& text) {
    Keys loose{"speed_obstacle", "advice", "next_step"};
    if (result_from_json(text).toolkit != result_from_json(old_text).toolkit) loose.insert({"toolkit", "profiles"});
    check_same_record(old_text, text, loose);
}

}  // namespace

TEST_SUITE_BEGIN("release");

TEST_CASE_FIXTURE(Format1, "report gives the old folder's grades") {
    Arguments command{"report", "results"};
    SUBCASE("from the spec that the folder keeps") { fs::remove_all(path("course")); }
    SUBCASE("from the course in its new place") { command.insert(command.end(), {"--course", "course"}); }
    const Files feedback = files_under("results/feedback");
    for (const char* derived : {"results/grades.csv", "results/index.html", "results/feedback"})
        fs::remove_all(path(derived));
    kgrade(command);
    CHECK(text("results/grades.csv") == text("expected/grades.csv"));
    CHECK_CONTAINS(text("results/index.html"), "Student Twelve");
    for (const auto& file : feedback) {
        if (file.first.ends_with(".txt")) CHECK(words_in(text(file.first)) == words_in(file.second));
    }
}

TEST_CASE_FIXTURE(Format1, "the old folder exports the same bytes") {
    CHECK(export_to({"canvas", "--template", "templates/canvas.csv"}) == text("expected/canvas.csv"));
    CHECK(export_to({"canvas"}) == text("expected/canvas-bare.csv"));
    CHECK(export_to({"moodle", "--template", "templates/moodle.csv"}) == text("expected/moodle.csv"));
    CHECK(export_to({"junit"}) == text("expected/junit.xml"));
}

// Format 1 left the score unscaled, and showed the hidden cases' verdicts at once.
TEST_CASE_FIXTURE(Format1, "Gradescope gets the same share of the points, the same tests and the same report") {
    std::istringstream old_lines(text("expected/gradescope.jsonl"));
    std::istringstream lines(export_to({"gradescope"}));
    const auto share = [](const nlohmann::json& results) {
        return results.at("score").get<double>() / results.at("extra_data").at("max_score").get<double>();
    };
    for (nlohmann::json old, now; old_lines >> std::ws && !old_lines.eof();) {
        old_lines >> old;
        lines >> now;
        CHECK(share(now) == doctest::Approx(share(old)).epsilon(1e-3));
        nlohmann::json& tests = now.at("tests");
        std::string report = now.at("output");
        if (!old.at("tests").empty()) report = tests.back().at("output");
        const std::string old_report = old.at("output");
        const std::string last_line(split(trim(old_report), '\n').back());
        CHECK(words_in(report.substr(0, report.find(last_line) + last_line.size())) == words_in(old_report));
        tests.get_ref<nlohmann::json::array_t&>().resize(old.at("tests").size());
        check_kept(old, now, {"score", "max_score", "output"}, "");
    }
}

TEST_CASE_FIXTURE(Format1, "the old folder's feedback zips hold the same files") {
    for (const std::string form : {"canvas-feedback", "moodle-feedback"}) {
        const Files old = unzipped(text("expected/" + form + ".zip"));
        Files now = unzipped(export_to({form}));
        REQUIRE_FALSE(old.empty());
        CHECK(now.size() == old.size());
        for (const auto& file : old) {
            if (file.first.ends_with(".html")) {
                check_same_page(file.second, now[file.first]);
            } else {
                CHECK(words_in(now[file.first]) == words_in(file.second));
            }
        }
    }
}

TEST_CASE_FIXTURE(Format1, "show prints the old folder's students as before") {
    for (const std::string id : {"101", "103", "104", "108", "111"})
        CHECK(words_in(kgrade({"show", "results", id})) == words_in(text("expected/show-" + id + ".txt")));
    check_same_record(text("expected/show-104.json"), kgrade({"show", "results", "student4", "--json"}));
}

// Who runs again is not pinned: another toolchain or version of kgrade rightly runs everyone.
TEST_CASE_FIXTURE(Format1, "grade resumes in the old folder, and gives the same grades") {
    Files kept = files_under("results/store/results");
    for (const char* name : {"results/policy.toml", "results/adjustments.csv"}) kept[name] = text(name);
    fs::remove(path("results/grades.csv"));
    grade();
    // One student uses managed memory, which that release could not grade.
    CHECK(text("results/grades.csv") ==
          replace_all(text("expected/grades.csv"),
                      "not_graded,,110,no,not graded,,,,,,,kernel.cu,,was not graded: solve can reach a CUDA call that "
                      "kgrade does not support,",
                      "pass,80,80,no,graded,80,,,,,,kernel.cu,,,"));
    CHECK(export_to({"canvas", "--template", "templates/canvas.csv"}) ==
          replace_all(text("expected/canvas.csv"), "student10,A,4.00,", "student10,A,4.00,50.00"));
    for (const auto& file : kept) CHECK(text(file.first) == file.second);
}

TEST_CASE_FIXTURE(Format1, "the old secret gives the same hidden values") {
    fs::remove_all(path("results/store/results/104"));
    grade({"--only", "104"});
    // The finding quotes a wrong and a right value of the hidden case.
    check_same_run(text("expected/show-104.json"), kgrade({"show", "results", "104", "--json"}));
}

TEST_CASE_FIXTURE(Format1, "the old datasets verify") {
    for (const std::string course : {"course", "handout"}) {
        const std::string said = kgrade({"dataset", "verify"}, 0, course);
        for (const char* file : {"readable.h5", "ragged.h5", "timed.h5", "short.h5", "large.h5"})
            CHECK_CONTAINS(said, file);
    }
}

TEST_CASE_FIXTURE(Format1, "check keeps every field of the old records") {
    const auto check = [&](const std::string& course, const std::string& assignment, const std::string& name,
                           int status) {
        return kgrade({"check", "../checks/" + name, "-a", assignment, "--device", "cpu", "--json"}, status, course);
    };
    SUBCASE("a pass") { check_same_run(text("checks/pass.json"), check("course", "scale", "pass.cu", 0)); }
    SUBCASE("a failure") { check_same_run(text("checks/fail.json"), check("course", "scale", "fail.cu", 1)); }
    SUBCASE("float64 and int32") {
        check_same_run(text("checks/window.json"), check("course", "window", "window.cu", 0));
    }
    SUBCASE("in the handout") { check_same_run(text("checks/handout.json"), check("handout", "scale", "pass.cu", 0)); }
}

TEST_CASE_FIXTURE(Format1, "the old records open, and lose nothing") {
    for (const std::string name : {"pass", "fail", "window", "handout"}) {
        const std::string old = text("checks/" + name + ".json");
        check_same_record(old, to_json_line(result_from_json(old)));
    }
    const Result failure = result_from_json(text("checks/fail.json"));
    CHECK_VERDICT(failure, fail);
    CHECK(finding_of(failure, FindingKind::out_of_bounds).where.line == 3);
}

TEST_SUITE_END();

}  // namespace kgrade::testing
