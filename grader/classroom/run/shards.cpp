#include "classroom/run/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <set>

#include "classroom/folder/stored_forms.hpp"
#include "classroom/run/launched.hpp"
#include "classroom/run/slurm.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t students_per_shard = 50;

fs::path plan_file(const ResultFolder& folder, const std::string& run) { return folder.jobs() / run / "plan.json"; }
fs::path open_job_file(const ResultFolder& folder) { return folder.jobs() / "open"; }

/// Counts the plan's students off as their records appear.
class Collector {
public:
    Collector(const ResultFolder& folder, const ShardPlan& plan)
        : folder_(folder), plan_(plan), waiting_(plan.ids.begin(), plan.ids.end()), progress_(plan.ids.size()) {}

    void look(const std::string& remark = {}) {
        const auto arrived = [&](const std::string& id) {
            const std::vector<RunRecord> records = folder_.history(id).records;
            return std::any_of(records.begin(), records.end(),
                               [&](const RunRecord& one) { return one.run == plan_.run; });
        };
        progress_.advance(std::erase_if(waiting_, arrived), remark);
    }

private:
    const ResultFolder& folder_;
    const ShardPlan& plan_;
    std::set<std::string> waiting_;
    Progress progress_;
};

void pause_for(double seconds) {
    for (const auto end = deadline_in(seconds); Clock::now() < end; usleep(50'000)) throw_if_interrupted();
}

/// A shard that ran to its end says so in a file. Of the others, this shows the end of the log.
bool all_shards_finished(const ResultFolder& folder, const ShardPlan& plan) {
    bool all = true;
    for (int shard = 0; shard < plan.shards; ++shard) {
        // Listing the folder makes NFS look again.
        const fs::path place = folder.jobs() / plan.run;
        if (std::any_of(fs::directory_iterator(place), fs::directory_iterator(),
                        [&](const auto& entry) { return entry.path().filename() == fmt::format("{}.done", shard); })) {
            continue;
        }
        const fs::path log = place / fmt::format("{}.log", shard);
        const std::string text = fs::exists(log) ? read_file(log) : "it never started";
        fmt::print(stderr, "Shard {} stopped early ({}):\n  {}\n", shard, log.string(),
                   printable(split(trim(text), '\n').back()));
        all = false;
    }
    return all;
}

bool wait_for_job(const ResultFolder& folder, const ShardPlan& plan) {
    fmt::print(stderr, "Waiting for Slurm job {}. Ctrl-C leaves it running, and the same command collects it.\n",
               plan.slurm_job);
    {
        Collector collector(folder, plan);
        // Frequent questions burden a cluster's controller.
        for (double pause = 1; const auto state = job_state(plan.slurm_job); pause = std::min(pause * 1.2, 30.0)) {
            collector.look(*state);
            pause_for(pause);
        }
        collector.look();
    }
    fs::remove(open_job_file(folder));
    return all_shards_finished(folder, plan);
}

bool launch(const ResultFolder& folder, const ShardPlan& plan, const std::string& launcher,
            const std::string& command) {
    {
        std::list<Launched> shards;
        for (int shard = 0; shard < plan.shards; ++shard) {
            shards.emplace_back(fmt::format("{} {} {}", launcher, command, shard),
                                folder.jobs() / plan.run / fmt::format("{}.log", shard));
        }
        Collector collector(folder, plan);
        for (double pause = 0.5; !shards.empty(); pause = std::min(pause * 1.2, 10.0)) {
            pause_for(pause);
            shards.remove_if([](Launched& shard) { return shard.ended(); });
            collector.look();
        }
    }
    return all_shards_finished(folder, plan);
}

/// A login node knows neither the nodes' cards nor, perhaps, their toolchain. Each shard decides again for itself.
RerunCriteria expected_criteria(const ResultFolder& folder, const Course& course, const RunSettings& settings) {
    RerunCriteria criteria{course_conditions(course, course.assignment(folder.assignment())), folder.card()};
    if (find_program("nvcc")) criteria.conditions.toolchain = toolchain_condition(Toolchain::find(), settings.version);
    criteria.has_gpu = settings.device != "cpu";
    criteria.can_time = criteria.has_gpu && !criteria.conditions.reference.empty();
    return criteria;
}

}  // namespace

bool grade_on_cluster(const std::vector<Student>& students, const ResultFolder& folder, const Course& course,
                      const RunSettings& settings, const Cluster& cluster) {
    RunSettings own = settings;
    if (cluster.slurm && fs::exists(open_job_file(folder))) {
        const auto open = read_stored<ShardPlan>(open_job_file(folder));
        wait_for_job(folder, open);
        // What that job was asked to do again, it has done.
        if (open.again) own.run = open.run;
    }
    if (settings.change_card) folder.forget_card();
    const RerunCriteria criteria = expected_criteria(folder, course, settings);
    ShardPlan plan{settings.run};
    for (const Student& student : still_to_run(students, folder, criteria, own)) plan.ids.push_back(student.id);
    if (plan.ids.empty()) return true;
    const std::size_t wanted = cluster.shards > 0 ? cluster.shards : (plan.ids.size() - 1) / students_per_shard + 1;
    plan.shards = static_cast<int>(std::min(wanted, plan.ids.size()));
    plan.conditions = criteria.conditions;
    plan.device = settings.device;
    plan.jobs = settings.jobs;
    plan.again = settings.again;
    plan.unconfined = settings.unconfined;
    replace_file(plan_file(folder, plan.run), to_stored(plan));

    const std::string command = fmt::format("{} shard {} {}", shell_word(fs::canonical("/proc/self/exe").string()),
                                            shell_word(folder.root().string()), plan.run);
    if (!cluster.slurm) return launch(folder, plan, cluster.launcher, command);
    plan.slurm_job = submit_array(cluster, plan, folder.jobs() / plan.run, "kgrade-" + folder.assignment(), command);
    replace_file(open_job_file(folder), to_stored(plan));
    return wait_for_job(folder, plan);
}

void grade_shard(const ResultFolder& folder, const std::string& run, int index, const std::string& version) {
    const auto plan = read_stored<ShardPlan>(plan_file(folder, run));
    const ClassList list = folder.class_list();
    const Course course = Course::open(list.course);
    ResultFolder::open_for(folder.root(), course, folder.assignment());
    if (!course_conditions(course, course.assignment(folder.assignment())).same_cases(plan.conditions))
        throw InputError("the assignment has changed since this job was submitted; run `kgrade grade` again");
    std::vector<Student> students;
    for (std::size_t at = index; at < plan.ids.size(); at += plan.shards) {
        if (const Student* student = list.find(plan.ids[at])) students.push_back(*student);
    }
    grade_here(students, folder, course, {plan.run, version, plan.device, plan.jobs, plan.again, plan.unconfined});
    replace_file(folder.jobs() / run / fmt::format("{}.done", index), "");
}

}  // namespace kgrade
