#include "batch/run/pipeline.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <set>

#include "batch/run/crew.hpp"
#include "batch/run/device_code.hpp"
#include "batch/run/progress.hpp"
#include "judge/examiner.hpp"
#include "judge/plan.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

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

class Pipeline {
public:
    Pipeline(const Examiner& examiner, const ResultFolder& folder, std::vector<Student> students, Record stamp,
             std::size_t jobs)
        : examiner_(examiner),
          folder_(folder),
          students_(std::move(students)),
          stamp_(std::move(stamp)),
          jobs_(jobs),
          ready_(jobs + examiner.hardware().cards.size()),
          progress_(students_.size()) {}

    void run() {
        learn_course_solutions();
        Crew crew([this] {
            stopped_ = true;
            ready_.close();
        });
        builders_left_ = jobs_;
        for (std::size_t job = 0; job < jobs_; ++job) crew.start([this] { build_and_emulate(); });
        for (std::size_t card = 0; card < examiner_.hardware().cards.size(); ++card) {
            crew.start([this, card] {
                for (std::optional<Begun> begun; !stopped_ && (begun = ready_.take());) finish(std::move(*begun), card);
            });
        }
        crew.join();
    }

private:
    struct Begun {
        const Student* student;
        Examination examination;
    };

    void learn_course_solutions() {
        const std::vector<fs::path> files = course_solutions(examiner_.course(), examiner_.assignment().name);
        std::vector<std::string> digests(files.size());
        std::atomic<std::size_t> next = 0;
        Crew crew([&] { next = files.size(); });
        for (std::size_t job = 0; job < std::min(jobs_, files.size()); ++job) {
            crew.start([&] {
                for (std::size_t at = 0; (at = next++) < files.size();)
                    digests[at] = device_code_of(examiner_, files[at]);
            });
        }
        crew.join();
        for (std::size_t at = 0; at < files.size(); ++at) {
            if (!digests[at].empty())
                known_[digests[at]] = files[at].lexically_relative(examiner_.course().root).string();
        }
    }

    void build_and_emulate() {
        for (std::size_t at = 0; !stopped_ && (at = next_++) < students_.size();) {
            throw_if_interrupted();
            Begun begun{&students_[at], examiner_.begin(folder_.source_of(students_[at]))};
            if (examiner_.hardware().cards.empty()) {
                finish(std::move(begun), 0);
            } else {
                ready_.put(std::move(begun));
            }
        }
        if (--builders_left_ == 0) ready_.close();
    }

    void finish(Begun begun, std::size_t card) {
        Record record = stamp_;
        if (begun.examination.program) record.device_code = device_code_digest(begun.examination.program->ptx);
        if (const auto known = known_.find(record.device_code); known != known_.end()) record.same_as = known->second;
        record.result = examiner_.finish(std::move(begun.examination), card);
        record.time = std::time(nullptr);
        // The signal that stops a job also reaches the submission, which must not be charged with a crash.
        throw_if_interrupted();
        folder_.add(begun.student->id, record);
        progress_.advance();
    }

    const Examiner& examiner_;
    const ResultFolder& folder_;
    std::vector<Student> students_;
    Record stamp_;
    std::size_t jobs_;
    std::map<std::string, std::string> known_;
    Handover<Begun> ready_;
    ClassProgress progress_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> builders_left_ = 0;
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
                                  const Standard& standard, const RunSettings& settings) {
    std::vector<Student> chosen;
    std::map<std::string, int> reasons;
    std::size_t unchanged = 0;
    for (const Student& student : students) {
        if (student.source.empty()) continue;
        const std::vector<Record> records = folder.history(student.id).records;
        std::string reason = reason_to_run(records, student.source, standard);
        const bool done = std::any_of(records.begin(), records.end(), [&](const Record& record) {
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
    Examiner examiner(course, folder.assignment(), parse_device_choice(settings.device), students_paths(folder));
    const std::vector<Card>& cards = examiner.hardware().cards;
    Standard standard{course_conditions(course, examiner.assignment())};
    standard.conditions.toolchain = toolchain_condition(examiner.toolchain(), settings.version);
    standard.conditions.runtime = examiner.builder().fingerprint();
    standard.has_gpu = !cards.empty();
    standard.can_time =
        standard.has_gpu && contains(cards[0].name, course.card) && !standard.conditions.reference.empty();
    if (standard.can_time && settings.change_card) folder.forget_card();
    if (standard.can_time) folder.claim_card(cards[0].name);
    standard.card = folder.card();

    std::vector<Student> chosen = still_to_run(students, folder, standard, settings);
    if (chosen.empty()) return;
    examiner.set_trials(graded_trials(course, examiner.assignment(), examiner.oracle(), course.secret()),
                        Purpose::grade);
    // A card's thread needs a core to keep it busy.
    const std::size_t cores = usable_cores() > cards.size() ? usable_cores() - cards.size() : 1;
    const std::size_t jobs = settings.jobs > 0 ? settings.jobs : cores;
    fmt::print(stderr, "Grading with {} on {}.\n", counted(jobs, "job"),
               cards.empty() ? "the emulator alone: " + examiner.hardware().why_no_card
                             : fmt::format("{} x {}", cards.size(), cards[0].name));
    Pipeline(examiner, folder, std::move(chosen), {0, host_name(), settings.run, standard.conditions}, jobs).run();
}

}  // namespace kgrade
