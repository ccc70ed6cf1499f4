#include "twins.hpp"

#include <set>

namespace kgrade::testing {

std::vector<Trial> three_cases(std::vector<Trial> graded) {
    const std::set<std::string> kept{"readable", "odd_row_length", "timed"};
    std::erase_if(graded, [&](const Trial& trial) { return !kept.contains(trial.info.name); });
    return graded;
}

Proctor::Proctor(const fs::path& parent, const TrialChoice& choose) {
    const fs::path root = (parent.empty() ? folder_.path() : parent) / "course";
    copy_course("add", root);
    edit_file(root / "assignments/add/assignment.toml", "[work]", "[limits]\nseconds = 2\ntimed_seconds = 3\n[work]");
    const Course course = Course::open(root);
    judge_.emplace(course, "add", on_gpu() ? DeviceChoice::gpu : DeviceChoice::cpu);
    judge_->set_trials(choose(judge_->problem().graded_trials(course.secret())), grade_policy);
}

Result Proctor::examine(const std::string& source) const {
    return judge_->examine(Submission::from_text("kernel.cu", source)).result;
}

TwinResults Proctor::examine_twins(const Twins& twins) const {
    const std::string includes = "#include <cstdio>\n#include <unistd.h>\n#include <vector>\n";
    const std::string source = add_solution(twins.body, includes + twins.before);
    Result honest = examine("#define CHEAT 0\n" + source);
    CHECK_MESSAGE(honest.verdict == Verdict::pass, twins.name, ": ", to_json_line(honest));
    return {.honest = std::move(honest), .cheat = examine("#define CHEAT 1\n" + source)};
}

const Proctor& shared_proctor() {
    static const Proctor proctor;
    return proctor;
}

std::string literal(const fs::path& path) { return "R\"(" + path.string() + ")\""; }

}  // namespace kgrade::testing
