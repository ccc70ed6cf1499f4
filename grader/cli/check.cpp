#include <fmt/core.h>

#include <cstdio>
#include <map>

#include "analysis/explain.hpp"
#include "analysis/speed_guide.hpp"
#include "analysis/speed_record.hpp"
#include "cli/commands.hpp"
#include "cli/solution_files.hpp"
#include "judge/submission_judge.hpp"
#include "problem/plan.hpp"
#include "report/terminal.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct CheckRequest {
    std::vector<std::string> files;
    std::string assignment;
    std::string device = "auto";
    std::string shape;
    std::string dataset;
    Encoding encoding;
    bool json = false;
    bool explain = false;
};

void plan(SubmissionJudge& judge, const CheckRequest& request) {
    const Assignment& assignment = judge.assignment();
    if (request.shape.empty() && request.dataset.empty()) {
        return judge.set_trials(public_trials(judge.course(), assignment, judge.oracle()), check_policy);
    }
    judge.set_trials(
        {request.shape.empty() ? file_trial(assignment, judge.oracle(), request.dataset)
                               : shape_trial(assignment, judge.oracle(), assignment.parse_sizes(request.shape))},
        probe_policy);
}

Result examine(const SubmissionJudge& judge, const Submission& submission, const SpeedRecord& record) {
    Result result = explain(judge, judge.examine(submission));
    if (fs::exists(judge.course().reference_file(result.assignment))) return result;
    const std::vector<Card>& cards = judge.hardware().cards;
    add_speed_guide(result, judge.assignment(), record, cards.empty() ? std::nullopt : std::optional(cards.front()));
    return result;
}

int check(const CheckRequest& request, const std::string& course_folder) {
    if (!request.shape.empty() && !request.dataset.empty())
        throw InputError("--shape and --dataset each name the one case to run; give only one");
    const DeviceChoice device = parse_device_choice(request.device);
    const Course course = Course::locate(course_folder);
    // Bad input is refused before any file's work begins.
    std::vector<std::pair<Submission, std::string>> work;
    for (const std::string& file : solution_files(course, request.files, request.assignment)) {
        Submission submission = Submission::load(file, request.encoding);
        work.emplace_back(std::move(submission), course.choose_assignment(request.assignment, {file}));
    }
    std::map<std::string, SubmissionJudge> judges;
    for (const auto& [submission, name] : work) {
        if (const auto [place, added] = judges.try_emplace(name, course, name, device); added)
            plan(place->second, request);
    }
    const SpeedRecord record = SpeedRecord::read(course);
    int status = exit_done;
    for (const auto& [submission, name] : work) {
        const Result result = examine(judges.at(name), submission, record);
        if (request.json) {
            fmt::print("{}\n", to_json_line(result));
        } else {
            fmt::print("{}{}", &submission == &work[0].first ? "" : "\n\n",
                       terminal_report(result, {stdout_takes_colour(), request.explain}));
        }
        std::fflush(stdout);
        status = std::max<int>(status, result.verdict == Verdict::pass   ? exit_done
                                       : result.verdict == Verdict::fail ? exit_failed
                                                                         : exit_not_graded);
    }
    return status;
}

}  // namespace

void add_check_command(Options& program) {
    const auto request = std::make_shared<CheckRequest>();
    program.command("check", "Build a solution, run the public cases and print the report")
        .list("FILE", request->files, "", "Solutions; each is checked by itself. A handout needs none")
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the file's path does not name it")
        .text("--device", request->device, "auto|gpu|cpu", "Where to run; cpu is the emulator")
        .text("--shape", request->shape, "m=8,n=10,k=4", "Run this one shape instead")
        .text("--dataset", request->dataset, "F.h5", "Run this one dataset instead")
        .encoding(request->encoding, "the sources")
        .flag("--json", request->json, "Print one result per line, as JSON")
        .flag("--explain", request->explain, "Show every finding, and every count behind the speed")
        .action([request, &program] { return check(*request, program.course()); });
}

}  // namespace kgrade
