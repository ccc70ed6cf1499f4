#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>

#include "analysis/explain.hpp"
#include "analysis/speed_guide.hpp"
#include "analysis/speed_outlook.hpp"
#include "analysis/speed_record.hpp"
#include "cli/commands.hpp"
#include "cli/files_to_check.hpp"
#include "cli/page_file.hpp"
#include "execution/grading_card.hpp"
#include "judge/submission_judge.hpp"
#include "report/changes.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"
#include "report/words.hpp"
#include "report/words/story.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct CheckRequest {
    FileChoice choice;
    std::string device = "auto";
    std::string card;
    std::string shape;
    std::string dataset;
    std::string element;
    std::string html;
    bool json = false;
    bool explain = false;
    bool watch = false;
};

using Verdicts = std::map<std::string, Verdict>;

void set_requested_trials(SubmissionJudge& judge, const CheckRequest& request) {
    const Problem& problem = judge.problem();
    if (!request.shape.empty()) {
        const Sizes sizes = problem.assignment().parse_sizes(request.shape);
        judge.set_trials({problem.shape_trial(sizes)}, probe_policy);
    } else if (!request.dataset.empty()) {
        judge.set_trials({problem.file_trial(request.dataset)}, probe_policy);
    } else {
        judge.set_trials(problem.public_trials(), check_policy);
    }
}

StoryWishes wishes_of(const CheckRequest& request, const SubmissionJudge& judge) {
    const bool whole_case = !request.html.empty();
    if (request.element.empty()) return {.whole_case = whole_case};
    const Trial* trial = trial_to_read(judge.trials());
    if (trial == nullptr) {
        throw InputError(
            "--element needs a case that has elements and is small enough to emulate; give a smaller --shape");
    }
    return {.whole_case = whole_case, .trial = trial, .element = parse_element(request.element, *trial)};
}

Result check_one(const SubmissionJudge& judge, const Submission& submission, const SpeedRecord& speed_record,
                 const CardFile& estimated_card, const StoryWishes& wishes) {
    const Judgement judgement = judge.examine(submission);
    Result result = explain(judge.problem(), judgement, wishes);
    SpeedOutlook(judge, estimated_card).add_to(result, submission, judgement.outcomes);
    // A handout has no reference to time, and has the instructor's record of it instead.
    if (fs::exists(judge.course().reference_file(result.assignment))) return result;
    std::optional<Card> card;
    if (!judge.hardware().cards.empty()) card = judge.hardware().cards.front();
    add_speed_guide(result, judge.assignment(), speed_record, card);
    return result;
}

void print_result(const Result& result, const CheckRequest& request) {
    if (request.json) {
        fmt::print("{}\n", to_json_line(result));
    } else {
        fmt::print("{}", terminal_report(
                             result,
                             {.colour = stdout_takes_colour(), .explain = request.explain, .brief = !request.explain}));
        if (!request.element.empty()) fmt::print("\n{}\n", element_text(result, request.element));
    }
    std::fflush(stdout);
}

/// The lab that was named, or else those of which every part that has a file was checked. None if the user picked the
/// files.
std::vector<Lab> labs_checked(const Course& course, const FileChoice& choice, const Verdicts& verdicts) {
    std::vector<Lab> labs;
    for (const std::string& name : lab_names(course)) {
        if (!choice.files.empty() || (!choice.assignment.empty() && choice.assignment != name)) continue;
        Lab lab = Lab::open(course, name);
        const auto was_checked = [&](const LabPart& part) { return verdicts.contains(part.name); };
        const auto was_passed_over = [&](const LabPart& part) {
            return !was_checked(part) && fs::exists(file_to_edit(course, part.name));
        };
        const bool is_whole = fs::exists(course.handout_file()) && std::ranges::any_of(lab.parts, was_checked) &&
                              std::ranges::none_of(lab.parts, was_passed_over);
        if (choice.assignment == name || is_whole) labs.push_back(std::move(lab));
    }
    return labs;
}

std::string lab_summary(const Course& course, const Lab& lab, const Verdicts& verdicts) {
    constexpr std::size_t indent = 2;
    Table table({{.align = Align::left}, {.align = Align::left}, {.align = Align::left}});
    int passed = 0;
    for (const LabPart& part : lab.parts) {
        const auto verdict = verdicts.find(part.name);
        const std::string standing =
            verdict == verdicts.end() ? "missing" : replace_all(name_of(verdict->second), "_", " ");
        const bool passes = verdict != verdicts.end() && verdict->second == Verdict::pass;
        if (passes) ++passed;
        const std::string worth =
            fmt::format("worth {:.4g} of {:g}", lab.worth(course.assignment(part.name)), *lab.points);
        table.add_row({part_file_name(part.name), {standing, passes ? Ink::green : Ink::red}, {worth, Ink::dim}});
    }
    Page page(stdout_takes_colour());
    page.line(fmt::format("{}: {} of {} pass", lab.name, passed, counted(lab.parts.size(), "part")), Ink::bold);
    table.put_on(page, indent);
    return page.line("Hand these files in together, under these names.").text();
}

/// Prints each file's report as it comes, and then hands its result to `then`.
void check_files(const Course& course, const CheckRequest& request, const std::vector<FileToCheck>& files,
                 const std::function<void(const FileToCheck&, const Result&)>& then) {
    // Bad input is refused before any file's work begins.
    const DeviceChoice device = parse_device_choice(request.device);
    const CardFile card = card_to_estimate_for(course, request.card);
    // One pool for all, since a card in exclusive mode has room for only one worker.
    const auto workers = std::make_shared<WorkerPool>();
    std::map<std::string, SubmissionJudge> judges;
    std::map<std::string, StoryWishes> wishes;
    for (const FileToCheck& file : files) {
        if (judges.contains(file.assignment)) continue;
        JudgeParts parts = find_judge_parts(course, file.assignment, device);
        parts.workers = workers;
        SubmissionJudge& judge = judges.emplace(file.assignment, std::move(parts)).first->second;
        set_requested_trials(judge, request);
        judge.survey_for(card.description.value());
        wishes[file.assignment] = wishes_of(request, judge);
    }
    const SpeedRecord speed_record = SpeedRecord::read(course);

    for (const FileToCheck& file : files) {
        const SubmissionJudge& judge = judges.at(file.assignment);
        const Result result = check_one(judge, file.submission, speed_record, card, wishes.at(file.assignment));
        const bool follows_another = &file != &files.front();
        if (follows_another && !request.json) fmt::print("\n\n");
        print_result(result, request);
        then(file, result);
    }
}

ExitStatus check_once(const Course& course, const CheckRequest& request) {
    ExitStatus worst = exit_done;
    Verdicts verdicts;
    std::vector<CheckedFile> checked;
    const std::vector<FileToCheck> files = load_files_to_check(course, request.choice);
    check_files(course, request, files, [&](const FileToCheck& file, const Result& result) {
        worst = std::max(worst, exit_status_for(result.verdict));
        verdicts[file.assignment] = result.verdict;
        checked.push_back({result, file.submission});
    });
    if (!request.html.empty()) write_page(request.html, checked);
    for (const Lab& lab : labs_checked(course, request.choice, verdicts)) {
        const auto is_missing = [&](const LabPart& part) { return !verdicts.contains(part.name); };
        if (std::ranges::any_of(lab.parts, is_missing)) worst = std::max(worst, exit_failed);
        if (!request.json) fmt::print("\n\n{}", lab_summary(course, lab, verdicts));
    }
    return worst;
}

/// Holds neither a worker nor the card between saves.
[[noreturn]] void check_on_each_save(const Course& course, const CheckRequest& request) {
    std::FILE* const remarks = request.json ? stderr : stdout;
    const auto remark = [&](const std::string& text) {
        fmt::print(remarks, "{}", text);
        std::fflush(remarks);
    };
    std::map<std::string, Changes> changes;
    std::map<std::string, CheckedFile> latest;
    std::vector<FileToCheck> known = load_files_to_check(course, request.choice);
    for (std::vector<FileToCheck> saved = known;; saved = wait_for_saves(course, request.choice, known)) {
        remark(fmt::format("{}\n", watch_check_begins));
        check_files(course, request, saved, [&](const FileToCheck& file, const Result& result) {
            remark(changes[file.path].report(result, takes_colour(remarks)));
            latest[file.path] = {result, file.submission};
        });
        if (!request.html.empty()) {
            std::vector<CheckedFile> all;
            all.reserve(known.size());
            for (const FileToCheck& file : known) all.push_back(latest.at(file.path));
            write_page(request.html, all);
        }
        remark(fmt::format("\n{}. Ctrl-C ends this.\n\n", watch_check_ends));
    }
}

int check(const CheckRequest& request, const std::string& course_folder) {
    if (!request.shape.empty() && !request.dataset.empty()) {
        throw InputError("--shape and --dataset each name the one case to run; give only one");
    }
    if (!request.html.empty()) require_place_for_page(request.html);
    const Course course = Course::locate(course_folder);
    if (request.watch) check_on_each_save(course, request);
    return check_once(course, request);
}

}  // namespace

ExitStatus exit_status_for(Verdict verdict) {
    if (verdict == Verdict::pass) return exit_done;
    if (verdict == Verdict::fail) return exit_failed;
    return exit_not_graded;
}

void add_check_command(Options& program) {
    const auto request = std::make_shared<CheckRequest>();
    program.command("check", "Build a solution, run the public cases and print the report")
        .list("FILE", request->choice.files, "", "Solutions or notebooks, each by itself. A handout needs none")
        .text("-a,--assignment", request->choice.assignment, "NAME",
              "The assignment or lab, if the file's path does not name it")
        .device(request->device)
        .text("--card", request->card, "h100|h200|FILE",
              "The card to estimate for; by default the course's, else the H100")
        .text("--shape", request->shape, "m=8,n=10,k=4", "Run this one shape instead")
        .text("--dataset", request->dataset, "F.h5", "Run this one dataset instead")
        .encoding(request->choice.encoding, "the sources")
        .text("--element", request->element, "'c[3][2]'",
              "Tell how this element is made, in the readable case or at --shape")
        .text("--html", request->html, "FILE", "Also write the report as a page, which draws what the threads did")
        .flag("--json", request->json, "Print one result per line, as JSON")
        .flag("--explain", request->explain, "Show every finding, all of the advice, and every count behind it")
        .flag("--watch", request->watch, "Check again on each save, and say what changed")
        .action([request, &program] { return check(*request, program.course()); });
}

}  // namespace kgrade
