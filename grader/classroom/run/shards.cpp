#include "classroom/run/shards.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <numeric>
#include <set>

#include "classroom/folder/stored_forms.hpp"
#include "classroom/run/local.hpp"
#include "classroom/run/pending.hpp"
#include "classroom/run/slurm.hpp"
#include "execution/grading_card.hpp"
#include "execution/hardware.hpp"
#include "sandbox/child.hpp"
#include "system/arithmetic.hpp"
#include "system/clock.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

constexpr std::size_t submissions_per_shard = 50;

fs::path job_folder(const ResultFolder& folder, const std::string& run) { return folder.jobs() / run; }

fs::path plan_file(const ResultFolder& folder, const std::string& run) { return job_folder(folder, run) / "plan.json"; }

fs::path log_file(const ResultFolder& folder, const std::string& run, int shard) {
    return job_folder(folder, run) / fmt::format("{}.log", shard);
}

/// Written by a shard that ran to its end.
fs::path done_file(const ResultFolder& folder, const std::string& run, int shard) {
    return job_folder(folder, run) / fmt::format("{}.done", shard);
}

/// The plan of a Slurm job that nobody has yet seen end.
fs::path open_job_file(const ResultFolder& folder) { return folder.jobs() / "open"; }

const std::string& part_at(const ShardPlan& plan, std::size_t place, const ResultFolder& folder) {
    return plan.parts.empty() ? folder.lab() : plan.parts.at(place);
}

/// Counts the plan's submissions off as their records appear.
class ShardProgress {
public:
    ShardProgress(const ResultFolder& folder, const ShardPlan& plan)
        : folder_(folder), plan_(plan), waiting_(plan.ids.size()), progress_(plan.ids.size()) {
        std::iota(waiting_.begin(), waiting_.end(), 0);
    }

    void update(const std::string& remark = {}) {
        const std::size_t arrived = std::erase_if(waiting_, [&](std::size_t place) { return has_record(place); });
        progress_.advance(arrived, remark);
    }

private:
    [[nodiscard]] bool has_record(std::size_t place) const {
        const RunHistory history = folder_.history(plan_.ids[place], part_at(plan_, place, folder_));
        return std::ranges::count(history.records, plan_.run, &RunRecord::run) > 0;
    }

    const ResultFolder& folder_;
    const ShardPlan& plan_;
    std::vector<std::size_t> waiting_;  ///< Places in the plan.
    Progress progress_;
};

/// Pauses that grow, because frequent questions burden a cluster's controller and its file system.
struct GrowingPause {
    double seconds = 0;
    double longest_seconds = 0;

    void wait() {
        constexpr double growth = 1.2;
        constexpr useconds_t interrupt_check_microseconds = 50'000;
        const auto end = deadline_in(seconds);
        while (Clock::now() < end) {
            throw_if_interrupted();
            usleep(interrupt_check_microseconds);
        }
        seconds = std::min(seconds * growth, longest_seconds);
    }
};

void wait_for_slurm_job(const ResultFolder& folder, const ShardPlan& plan) {
    fmt::print(stderr, "Waiting for Slurm job {}. Ctrl-C leaves it running, and the same command collects it.\n",
               plan.slurm_job);
    ShardProgress progress(folder, plan);
    GrowingPause pause{.seconds = 1, .longest_seconds = 30};
    while (const std::optional<std::string> state = job_state(plan.slurm_job)) {
        progress.update(*state);
        pause.wait();
    }
    progress.update();
    fs::remove(open_job_file(folder));
}

void run_with_launcher(const ResultFolder& folder, const ShardPlan& plan, const std::string& command) {
    std::list<Child> shards;
    for (int shard = 0; shard < plan.shards; ++shard) {
        const std::string line = fmt::format("{} {}", command, shard);
        shards.emplace_back(Command::in_shell(line, Stopping::ask), log_file(folder, plan.run, shard));
    }
    ShardProgress progress(folder, plan);
    GrowingPause pause{.seconds = 0.5, .longest_seconds = 10};
    while (!shards.empty()) {
        pause.wait();
        shards.remove_if([](Child& shard) { return shard.has_ended(); });
        progress.update();
    }
}

std::string last_line_of(const fs::path& log) {
    if (!fs::exists(log)) return "it never started";
    const std::string text = read_file(log);
    return printable(split(trim(text), '\n').back());
}

/// Returns how many there are.
int report_unfinished_shards(const ResultFolder& folder, const ShardPlan& plan) {
    // Listing the folder makes NFS look again, which asking for one file does not.
    std::set<fs::path> files;
    for (const auto& entry : fs::directory_iterator(job_folder(folder, plan.run))) files.insert(entry.path());
    int unfinished = 0;
    for (int shard = 0; shard < plan.shards; ++shard) {
        if (files.contains(done_file(folder, plan.run, shard))) continue;
        const fs::path log = log_file(folder, plan.run, shard);
        fmt::print(stderr, "Shard {} stopped early ({}):\n  {}\n", shard, log.string(), last_line_of(log));
        ++unfinished;
    }
    return unfinished;
}

/// A login node knows neither the nodes' cards nor, perhaps, their toolchain. Each shard decides again for itself.
RerunCriteria criteria_on_nodes(const ResultFolder& folder, const Course& course, const std::string& part,
                                const RunSettings& settings) {
    RerunCriteria criteria{.conditions = course_conditions(course, course.assignment(part)), .card = folder.card()};
    criteria.has_gpu = parse_device_choice(settings.device) != DeviceChoice::cpu;
    criteria.can_time = criteria.has_gpu && !criteria.conditions.reference.empty();
    if (!find_program("nvcc")) return criteria;
    const Toolchain toolchain = Toolchain::find();
    criteria.conditions.toolchain = toolchain_condition(toolchain, settings.version);
    if (!criteria.has_gpu) criteria.conditions.emulated_card = card_condition(grading_card(course, toolchain));
    return criteria;
}

/// What a shard holds the course to. For one part they are its own.
Conditions conditions_of_lab(const Course& course, const std::string& lab) {
    std::optional<Conditions> all;
    for (const LabPart& part : Lab::open(course, lab).parts) {
        Conditions one = course_conditions(course, course.assignment(part.name));
        if (all) {
            one.spec = digest_of({all->spec, one.spec}).hex();
            one.datasets = digest_of({all->datasets, one.datasets}).hex();
        }
        all = one;
    }
    return all.value();
}

/// The shard's share of the plan, in which the submissions to each part stand together.
std::vector<PartOrder> orders_of_shard(const ShardPlan& plan, int index, const ClassList& list,
                                       const ResultFolder& folder) {
    const StudentIndex by_id(list);
    std::vector<PartOrder> orders;
    for (std::size_t at = index; at < plan.ids.size(); at += plan.shards) {
        const std::string& part = part_at(plan, at, folder);
        if (orders.empty() || orders.back().part != part) orders.push_back({.part = part});
        if (const Student* student = by_id.find(plan.ids[at])) orders.back().students.push_back(student);
    }
    return orders;
}

int shard_count(const Cluster& cluster, std::size_t submissions) {
    std::size_t wanted = cluster.shards;
    if (wanted == 0) wanted = divide_up(submissions, submissions_per_shard);
    return static_cast<int>(std::min(wanted, submissions));
}

/// It lacks only the shard's index.
std::string shard_command(const ResultFolder& folder, const std::string& run) {
    const std::string program = fs::canonical("/proc/self/exe").string();
    return fmt::format("{} shard {} {}", shell_quoted(program), shell_quoted(folder.root().string()), run);
}

}  // namespace

bool grade_on_cluster(const std::vector<PartOrder>& orders, const ResultFolder& folder, const Course& course,
                      const RunSettings& settings, const Cluster& cluster) {
    RunSettings resumed = settings;
    if (cluster.slurm && fs::exists(open_job_file(folder))) {
        const auto earlier =
            read_stored<ShardPlan>(open_job_file(folder), "Delete it once squeue shows that the job has ended");
        wait_for_slurm_job(folder, earlier);
        report_unfinished_shards(folder, earlier);
        // What that job was asked to do again, it has done.
        if (earlier.again) resumed.run = earlier.run;
    }
    if (settings.change_card) folder.forget_card();

    ShardPlan plan{.run = settings.run,
                   .conditions = conditions_of_lab(course, folder.lab()),
                   .device = settings.device,
                   .jobs = settings.jobs,
                   .again = settings.again,
                   .unconfined = settings.unconfined};
    for (const PartOrder& order : orders) {
        const RerunCriteria criteria = criteria_on_nodes(folder, course, order.part, settings);
        for (const Student* student : still_to_run(order, folder, criteria, resumed).students) {
            plan.ids.push_back(student->id);
            plan.parts.push_back(order.part);
        }
    }
    if (plan.ids.empty()) return true;
    plan.shards = shard_count(cluster, plan.ids.size());
    replace_file(plan_file(folder, plan.run), to_stored(plan));

    const std::string command = shard_command(folder, plan.run);
    if (cluster.slurm) {
        const std::string name = "kgrade-" + folder.lab();
        plan.slurm_job = submit_array(cluster, plan, job_folder(folder, plan.run), name, command);
        replace_file(open_job_file(folder), to_stored(plan));
        wait_for_slurm_job(folder, plan);
    } else {
        run_with_launcher(folder, plan, cluster.launcher + " " + command);
    }
    return report_unfinished_shards(folder, plan) == 0;
}

void grade_shard(const ResultFolder& folder, const std::string& run, int index, const std::string& version) {
    const auto plan = read_stored<ShardPlan>(plan_file(folder, run), "Run `kgrade grade` again");
    const ClassList list = folder.class_list();
    const Course course = Course::open(list.course);
    ResultFolder::require_binding(folder.root(), course, folder.lab());
    if (!conditions_of_lab(course, folder.lab()).same_cases(plan.conditions))
        throw InputError("the assignment has changed since this job was submitted; run `kgrade grade` again");

    const RunSettings settings{.run = plan.run,
                               .version = version,
                               .device = plan.device,
                               .jobs = plan.jobs,
                               .again = plan.again,
                               .unconfined = plan.unconfined};
    grade_here(orders_of_shard(plan, index, list, folder), list, folder, course, settings);
    replace_file(done_file(folder, run, index), "");
}

}  // namespace kgrade
