#include "classroom/run/device_code.hpp"

#include <algorithm>
#include <map>

#include "compile/cache.hpp"
#include "system/digest.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool in_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("_$%.", std::string_view(&letter, 1));
}

/// Opcodes and directives have dots, registers start with '%', and numbers with a digit.
bool is_name(std::string_view word) {
    return !contains(word, ".") && word[0] != '%' && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
}

}  // namespace

std::string device_code_digest(std::string_view ptx) {
    if (!contains(ptx, ".entry")) return {};
    std::string code;
    std::map<std::string_view, std::size_t> names;
    for (std::string_view line : split(ptx.substr(0, ptx.find("\t.section")), '\n')) {
        line = trim(line.substr(0, line.find("//")));
        const std::string_view first = line.substr(0, line.find_first_of(" \t"));
        if (first == ".loc" || first == ".file" || first == ".version" || first == ".target") continue;
        while (!line.empty()) {
            const std::string_view word =
                line.substr(0, std::find_if_not(line.begin(), line.end(), in_word) - line.begin());
            if (word.empty()) {
                if (line[0] != ' ' && line[0] != '\t') code += line[0];
            } else if (is_name(word)) {
                code += " #" + std::to_string(names.try_emplace(word, names.size()).first->second);
            } else {
                (code += ' ') += word;
            }
            line.remove_prefix(std::max<std::size_t>(word.size(), 1));
        }
    }
    return digest_of({code}).hex();
}

std::vector<fs::path> course_solutions(const Course& course, const std::string& assignment) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(course.spec_file(assignment).parent_path() / "examples", missing)) {
        if (entry.path().extension() == ".cu") files.push_back(entry.path());
    }
    if (fs::exists(course.reference_file(assignment))) files.push_back(course.reference_file(assignment));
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
