#include "classroom/run/pipeline.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <set>

#include "analysis/explain.hpp"
#include "classroom/run/device_code.hpp"
#include "judge/submission_judge.hpp"
#include "problem/plan.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

namespace kgrade {
namespace {

std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string host_name() {
    char name[256] = {};
    gethostname(name, sizeof name - 1);
    return name;
}

std::vector<fs::path> students_paths(const ResultFolder& folder) {
    std::set<fs::path> paths{folder.root()};
    for (const Student& student : folder.class_list().students) {
        if (!student.origin.empty()) paths.insert(student.origin);
    }
    return {paths.begin(), paths.end()};
}

/// The course's own files, by their device code.
using KnownCode = std::map<std::string, std::string>;

/// Sets the judge's trials while the other cores build the course's solutions.
KnownCode prepare(SubmissionJudge& judge, std::size_t jobs) {
    const Course& course = judge.course();
    const std::vector<fs::path> files = course_solutions(course, judge.assignment().name);
    std::vector<std::string> digests(files.size());
    std::atomic<std::size_t> next = 0;
    ThreadGroup crew([&] { next = files.size(); });
    for (std::size_t job = 0; job < std::min(jobs, files.size() + 1); ++job) {
        crew.start([&, job] {
            if (job == 0)
                judge.set_trials(graded_trials(course, judge.assignment(), judge.oracle(), course.secret()),
                                 grade_policy);
            for (std::size_t at = 0; (at = next++) < files.size();) digests[at] = device_code_of(judge, files[at]);
        });
    }
    crew.join();
    KnownCode known;
    for (std::size_t at = 0; at < files.size(); ++at) {
        if (!digests[at].empty()) known[digests[at]] = files[at].lexically_relative(course.root).string();
    }
    return known;
}

/// Builders hand over to the cards, and the cards to one clerk, so that no card waits for the disk.
class Pipeline {
public:
    Pipeline(const SubmissionJudge& judge, const ResultFolder& folder, std::vector<Student> students, RunRecord stamp,
             KnownCode known, std::size_t jobs)
        : judge_(judge),
          folder_(folder),
          students_(std::move(students)),
          stamp_(std::move(stamp)),
          known_(std::move(known)),
          jobs_(jobs),
          cards_(judge.hardware().cards.size()),
          for_cards_(jobs + cards_),
          for_clerk_(jobs + cards_),
          progress_(students_.size()),
          builders_left_(jobs),
          judges_left_(jobs + cards_) {}

    void run() {
        ThreadGroup crew([this] {
            stopped_ = true;
            for_cards_.close();
            for_clerk_.close();
        });
        for (std::size_t job = 0; job < jobs_; ++job) crew.start([this] { build_and_emulate(); });
        for (std::size_t card = 0; card < cards_; ++card) crew.start([this, card] { time_on(card); });
        crew.start([this] { store(); });
        crew.join();
    }

private:
    struct Work {
        const Student* student;
        RunRecord record;
        Examination examination;
        std::shared_ptr<TemporaryFolder> build_folder;  ///< Held so that the clerk is the one to remove it.
    };

    void build_and_emulate() {
        for (std::size_t at = 0; !stopped_ && (at = next_++) < students_.size();) {
            throw_if_interrupted();
            Work work{&students_[at], stamp_, judge_.begin(folder_.source_of(students_[at]))};
            if (const auto& program = work.examination.program) {
                work.record.device_code = device_code_digest(program->ptx);
                work.build_folder = program->folder;
            }
            if (known_.contains(work.record.device_code)) work.record.same_as = known_.at(work.record.device_code);
            if (cards_ == 0) {
                finish(std::move(work), 0);
            } else {
                for_cards_.put(std::move(work));
            }
        }
        if (--builders_left_ == 0) for_cards_.close();
        if (--judges_left_ == 0) for_clerk_.close();
    }

    void time_on(std::size_t card) {
        for (std::optional<Work> work; !stopped_ && (work = for_cards_.take());) finish(std::move(*work), card);
        if (--judges_left_ == 0) for_clerk_.close();
    }

    void finish(Work work, std::size_t card) {
        work.record.result = explain(judge_, judge_.finish(std::exchange(work.examination, {}), card));
        work.record.time = std::time(nullptr);
        // The signal that stops a job also reaches the submission, which must not be charged with a crash.
        throw_if_interrupted();
        for_clerk_.put(std::move(work));
    }

    void store() {
        while (const std::optional<Work> work = for_clerk_.take()) {
            folder_.add(work->student->id, work->record);
            progress_.advance();
        }
    }

    const SubmissionJudge& judge_;
    const ResultFolder& folder_;
    std::vector<Student> students_;
    RunRecord stamp_;
    KnownCode known_;
    std::size_t jobs_;
    std::size_t cards_;
    BoundedQueue<Work> for_cards_;
    BoundedQueue<Work> for_clerk_;
    Progress progress_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> builders_left_;
    std::atomic<std::size_t> judges_left_;  ///< Builders and cards.
    std::atomic<bool> stopped_ = false;
};

}  // namespace

void require_confinement(bool unconfined, int landlock) {
    if (landlock > 0 || unconfined) return;
    throw MachineError(
        "this machine has no Landlock, so students' code could read the reference, the hidden cases and your files. "
        "Grade on Linux 5.13 or later with Landlock on, or add --unconfined if you accept that");
}

std::string toolchain_condition(const Toolchain& toolchain, const std::string& version) {
    return digest_of({toolchain.fingerprint, version}).hex();
}

std::vector<Student> still_to_run(const std::vector<Student>& students, const ResultFolder& folder,
                                  const RerunCriteria& criteria, const RunSettings& settings) {
    std::vector<Student> chosen;
    std::map<std::string, int> reasons;
    std::size_t unchanged = 0;
    for (const Student& student : students) {
        if (student.source.empty()) continue;
        const std::vector<RunRecord> records = folder.history(student.id).records;
        std::string reason = reason_to_run(records, student.source, criteria);
        const bool done = std::any_of(records.begin(), records.end(), [&](const RunRecord& record) {
            return record.run == settings.run && record.result.source_digest == student.source;
        });
        if (reason.empty() && settings.again && !done) reason = "on request";
        if (reason.empty()) {
            ++unchanged;
            continue;
        }
        ++reasons[reason];
        chosen.push_back(student);
    }
    std::vector<std::string> parts;
    parts.reserve(reasons.size());
    for (const auto& [reason, count] : reasons) parts.push_back(fmt::format("{} {}", count, reason));
    fmt::print(stderr, "{} to run{}{}.\n", counted(chosen.size(), "submission"),
               parts.empty() ? "" : " (" + join(parts, ", ") + ")",
               unchanged == 0 ? "" : fmt::format("; {} up to date", unchanged));
    return chosen;
}

void grade_here(const std::vector<Student>& students, const ResultFolder& folder, const Course& course,
                const RunSettings& settings) {
    require_confinement(settings.unconfined, landlock_version());
    SubmissionJudge judge(course, folder.assignment(), parse_device_choice(settings.device), students_paths(folder));
    const std::vector<Card>& cards = judge.hardware().cards;
    RerunCriteria criteria{course_conditions(course, judge.assignment())};
    criteria.conditions.toolchain = toolchain_condition(judge.toolchain(), settings.version);
    criteria.conditions.runtime = judge.builder().fingerprint();
    criteria.has_gpu = !cards.empty();
    criteria.can_time =
        criteria.has_gpu && contains(cards[0].name, course.card) && !criteria.conditions.reference.empty();
    if (criteria.can_time && settings.change_card) folder.forget_card();
    if (criteria.can_time) folder.claim_card(cards[0].name);
    criteria.card = folder.card();

    std::vector<Student> chosen = still_to_run(students, folder, criteria, settings);
    if (chosen.empty()) return;
    // A card's thread needs a core to keep it busy.
    const std::size_t cores = usable_cores() > cards.size() ? usable_cores() - cards.size() : 1;
    const std::size_t jobs = settings.jobs > 0 ? settings.jobs : cores;
    fmt::print(stderr, "Grading with {} on {}.\n", counted(jobs, "job"),
               cards.empty() ? "the emulator alone: " + judge.hardware().why_no_card
                             : fmt::format("{} x {}", cards.size(), cards[0].name));
    KnownCode known = prepare(judge, jobs);
    const RunRecord stamp{0, host_name(), settings.run, criteria.conditions};
    Pipeline(judge, folder, std::move(chosen), stamp, std::move(known), jobs).run();
}

}  // namespace kgrade
