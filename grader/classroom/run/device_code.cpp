#include "classroom/run/device_code.hpp"

#include <algorithm>

#include "compile/cache.hpp"
#include "ptx/canonical_form.hpp"
#include "system/digest.hpp"

namespace kgrade {

std::string device_code_digest(std::string_view ptx_text) {
    const std::string form = ptx::canonical_form(ptx_text);
    if (form.empty()) return {};
    return digest_of({form}).hex();
}

std::vector<fs::path> course_solutions(const Course& course, const std::string& assignment) {
    std::vector<fs::path> files;
    const fs::path examples = course.spec_file(assignment).parent_path() / "examples";
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(examples, missing)) {
        if (entry.path().extension() == ".cu") files.push_back(entry.path());
    }
    const fs::path reference = course.reference_file(assignment);
    if (fs::exists(reference)) files.push_back(reference);
    std::sort(files.begin(), files.end());
    return files;
}

std::string device_code_of(const SubmissionJudge& judge, const fs::path& file) {
    const Submission submission = Submission::load(file);
    const std::string key =
        digest_of({judge.builder().fingerprint(), judge.assignment().signature(), submission.digest()}).hex();
    const fs::path folder = cached_folder("device-code", key, [&](const fs::path& place) {
        const Build build = judge.builder().build(judge.assignment(), submission);
        write_file(place / "ptx", build.program ? build.program->ptx : "");
    });
    return device_code_digest(read_file(folder / "ptx"));
}

}  // namespace kgrade
