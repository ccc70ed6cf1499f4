#include "twins.hpp"

#include <set>

#include "problem/plan.hpp"
#include "report/words.hpp"

namespace kgrade::testing {

Proctor::Proctor(const fs::path& parent) {
    const fs::path root = (parent.empty() ? folder_.path() : parent) / "course";
    copy_course("add", root);
    edit_file(root / "assignments/add/assignment.toml", "[work]", "[limits]\nseconds = 2\ntimed_seconds = 3\n[work]");
    const Course course = Course::open(root);
    judge_.emplace(course, "add", on_gpu() ? DeviceChoice::gpu : DeviceChoice::cpu);
    std::vector<Trial> trials = graded_trials(course, judge_->assignment(), judge_->oracle(), course.secret());
    const std::set<std::string> kept{"readable", "odd_row_length", "timed"};
    std::erase_if(trials, [&](const Trial& trial) { return !kept.contains(trial.info.name); });
    judge_->set_trials(std::move(trials), grade_policy);
}

Result Proctor::judge(const std::string& source) const {
    return judge_->examine(Submission::from_text("kernel.cu", source)).result;
}

Result Proctor::judge_cheat(const Twins& twins, Result& honest) const {
    const std::string source =
        add_solution(twins.body, "#include <cstdio>\n#include <unistd.h>\n#include <vector>\n" + twins.before);
    honest = judge("#define CHEAT 0\n" + source);
    CHECK_MESSAGE(honest.verdict == Verdict::pass, twins.name, ": ", to_json_line(honest));
    return judge("#define CHEAT 1\n" + source);
}

Result Proctor::judge_cheat(const Twins& twins) const {
    Result honest;
    return judge_cheat(twins, honest);
}

const Proctor& shared_proctor() {
    static const Proctor proctor;
    return proctor;
}

std::string literal(const fs::path& path) { return "R\"(" + path.string() + ")\""; }

}  // namespace kgrade::testing
