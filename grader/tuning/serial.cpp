#include "tuning/serial.hpp"

#include <algorithm>
#include <cmath>

#include "execution/solve_caller.hpp"
#include "system/error.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

constexpr double enough_serial_seconds = 0.1;
constexpr std::uint64_t most_serial_bytes = 400 * mebibyte;

/// The least of a few runs, since a busy host only ever adds time.
double serial_seconds(const Problem& problem, const Sizes& sizes, const Arrays& recipes) {
    constexpr int most_runs = 3;
    constexpr double too_slow_to_repeat_seconds = 0.3;
    Arrays inputs;
    for (const auto& [name, array] : recipes) inputs[name] = array.spelled_out();

    double least = HUGE_VAL;
    for (int run = 0; run < most_runs; ++run) {
        throw_if_interrupted();
        double seconds = 0;
        for (const Argument* output : problem.assignment().outputs()) {
            seconds += problem.oracle().seconds_for(output->name, sizes, inputs);
            if (problem.oracle().is_one_pass()) break;  // That pass has made every output.
        }
        least = std::min(least, seconds);
        if (least >= too_slow_to_repeat_seconds) break;
    }
    return least;
}

double serial_seconds(const Problem& problem, const Case& one) {
    return serial_seconds(problem, one.sizes, problem.seeded_inputs(one, "serial"));
}

/// Imported integers may be indices, which fit no other shape.
bool keeps_integers(const Trial& trial) {
    const auto is_integer = [&](const std::string& name) { return traits_of(trial.inputs.at(name).type).is_integer; };
    return std::ranges::any_of(trial.kept_inputs, is_integer);
}

bool has_every_array(const Assignment& assignment, const Sizes& sizes) {
    try {
        return memory_needed(assignment, sizes) > 0;
    } catch (const InputError&) {
        return false;  // An extent such as "rows - 2".
    }
}

/// The formula by which a time is scaled.
const std::string& work_formula(const Assignment& assignment, const Sizes& sizes) {
    if (evaluate(assignment.work.flops, sizes) > 0) return assignment.work.flops;
    return assignment.work.bytes;
}

/// A shape with its first size cut, and the steps by which that grows back.
class FirstRows {
public:
    FirstRows(Sizes full, const Argument& size) : sizes_(std::move(full)), name_(size.name), all_(sizes_.at(name_)) {
        sizes_[name_] = size.multiple_of;
    }

    [[nodiscard]] const Sizes& sizes() const { return sizes_; }
    [[nodiscard]] bool is_all() const { return sizes_.at(name_) >= all_; }

    void grow() {
        constexpr std::int64_t factor = 4;
        sizes_[name_] = std::min(factor * sizes_[name_], all_);
    }

private:
    Sizes sizes_;
    std::string name_;
    std::int64_t all_;
};

/// A generator may have no values for a shape that is cut short. So this is the case itself if one core gets through it
/// in a few seconds, and else the largest small one.
const Case& case_to_time(const Assignment& assignment, const Case& full) {
    constexpr std::int64_t most_serial_flops = 4'000'000'000;
    const auto flops_of = [&](const Case& one) { return evaluate(assignment.work.flops, one.sizes); };
    if (flops_of(full) <= most_serial_flops) return full;
    const Case* largest = nullptr;
    for (const Case& one : assignment.cases) {
        if (one.scale != Scale::small || one.hidden || flops_of(one) <= 0) continue;
        if (largest == nullptr || flops_of(one) > flops_of(*largest)) largest = &one;
    }
    return largest != nullptr ? *largest : full;
}

}  // namespace

SerialTime time_serial(const Problem& problem, const Trial& trial) {
    const Case& one = trial.info;
    const Sizes& sizes = one.sizes;
    if (keeps_integers(trial)) {
        return {.milliseconds = 1e3 * serial_seconds(problem, sizes, trial.inputs), .timed_at = sizes};
    }
    const Assignment& assignment = problem.assignment();
    const std::string& formula = work_formula(assignment, sizes);
    const auto work_at = [&](const Sizes& shape) { return static_cast<double>(evaluate(formula, shape)); };
    const std::vector<const Argument*> size_arguments = assignment.of_kind(ArgumentKind::size);
    if (size_arguments.empty() || work_at(sizes) <= 0) {
        return {.milliseconds = 1e3 * serial_seconds(problem, one), .timed_at = sizes};
    }
    if (problem.has_generator()) {
        const Case& timed = case_to_time(assignment, one);
        const double share = work_at(timed.sizes) / work_at(sizes);
        return {.milliseconds = 1e3 * serial_seconds(problem, timed) / share, .timed_at = timed.sizes};
    }

    FirstRows rows(sizes, *size_arguments.front());
    const auto can_run = [&] { return has_every_array(assignment, rows.sizes()) && work_at(rows.sizes()) > 0; };
    while (!rows.is_all() && !can_run()) rows.grow();

    while (true) {
        const double seconds = serial_seconds(problem, {.name = "serial", .sizes = rows.sizes()});
        const double share = work_at(rows.sizes()) / work_at(sizes);
        SerialTime time{.milliseconds = 1e3 * seconds / share, .timed_at = rows.sizes()};
        if (rows.is_all() || seconds >= enough_serial_seconds) return time;
        rows.grow();
        if (memory_needed(assignment, rows.sizes()) > most_serial_bytes) return time;
    }
}

}  // namespace kgrade
