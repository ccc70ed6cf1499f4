#include "system/activity.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

fs::path process_folder(std::int64_t process) { return fmt::format("/proc/{}", process); }

/// The `stat` file of a process or a thread.
struct TaskStatus {
    char state = 'X';
    std::int64_t ticks = 0;  ///< On a processor, with those of the children that it has waited for.
    std::int64_t threads = 0;

    [[nodiscard]] bool sleeps_or_has_ended() const { return state == 'S' || state == 'Z' || state == 'X'; }
};

TaskStatus task_status(const fs::path& folder) {
    // Places among the fields that follow the name, which may itself hold spaces and brackets.
    constexpr std::size_t state_field = 0;
    constexpr std::size_t tick_fields[] = {11, 12, 13, 14};
    constexpr std::size_t threads_field = 17;

    const std::string text = read_kernel_file(folder / "stat");
    const std::string_view after_name = std::string_view(text).substr(text.rfind(')') + 1);
    const std::vector<std::string_view> fields = split(trim(after_name), ' ');
    if (fields.size() <= threads_field) return {};
    TaskStatus status{.state = fields[state_field].at(0), .threads = parse_integer(fields[threads_field]).value_or(0)};
    for (const std::size_t field : tick_fields) status.ticks += parse_integer(fields[field]).value_or(0);
    return status;
}

/// A parent is read before its children, so one that it reaps meanwhile is missed, and never counted twice.
void add_activity(std::int64_t process, Activity& activity) {
    const fs::path folder = process_folder(process);
    const auto ticks = static_cast<double>(task_status(folder).ticks);
    activity.processor_seconds += ticks / static_cast<double>(sysconf(_SC_CLK_TCK));

    std::error_code gone;
    for (fs::directory_iterator thread(folder / "task", gone); thread != fs::end(thread); thread.increment(gone)) {
        if (!task_status(thread->path()).sleeps_or_has_ended()) activity.asleep = false;
        const std::string children = read_kernel_file(thread->path() / "children");
        for (const std::string_view child : split(children, ' ')) {
            if (const auto id = parse_integer(child)) add_activity(*id, activity);
        }
    }
}

}  // namespace

Activity activity_of(pid_t process) {
    Activity activity;
    add_activity(process, activity);
    return activity;
}

int thread_count(pid_t process) { return static_cast<int>(task_status(process_folder(process)).threads); }

Activity OwnTime::look() {
    constexpr int most_held_minutes = 10;
    const Activity activity = activity_of(process_);
    const double lap_seconds = clock_.lap();
    if (!processor_seconds_at_first_look_) processor_seconds_at_first_look_ = activity.processor_seconds;
    const double used_seconds = activity.processor_seconds - *processor_seconds_at_first_look_;

    held_seconds_ += lap_seconds;
    if (activity.asleep || used_seconds > processor_seconds_) held_seconds_ = 0;
    if (activity.asleep) asleep_seconds_ += lap_seconds;
    processor_seconds_ = std::max(processor_seconds_, used_seconds);
    if (held_seconds_ > 60 * most_held_minutes) {
        throw MachineError(fmt::format("process {} has not run for {} minutes: it is stopped, or waits for a disk",
                                       process_, most_held_minutes));
    }
    return activity;
}

void OwnTime::look_when_due() {
    if (1e3 * clock_.seconds_into_lap() >= milliseconds_between_looks) look();
}

}  // namespace kgrade
