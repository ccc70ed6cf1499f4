#include "tuning/serial.hpp"

#include <algorithm>

#include "execution/solve_caller.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr double enough_seconds = 0.1;
constexpr std::uint64_t most_bytes = 400 << 20;

/// The least of up to three runs, since a busy host only ever adds time.
double seconds_at(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes) {
    Arrays inputs = input_recipes(assignment, {"serial", sizes}, "serial");
    for (auto& input : inputs) input.second = input.second.spelled_out();
    double least = HUGE_VAL;
    for (int run = 0; run < 3 && (run == 0 || least < 3 * enough_seconds); ++run) {
        throw_if_interrupted();
        double seconds = 0;
        for (const Argument* output : assignment.of_kind(ArgumentKind::output))
            seconds += oracle.seconds_for(output->name, sizes, inputs);
        least = std::min(least, seconds);
    }
    return least;
}

bool has_every_array(const Assignment& assignment, const Sizes& sizes) {
    try {
        return memory_needed(assignment, sizes) > 0;
    } catch (const InputError&) {
        return false;  // An extent such as "rows - 2".
    }
}

}  // namespace

SerialTime time_serial(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes) {
    const std::vector<const Argument*> names = assignment.of_kind(ArgumentKind::size);
    const std::string& work =
        evaluate(assignment.work.flops, sizes) > 0 ? assignment.work.flops : assignment.work.bytes;
    Sizes part = sizes;
    if (names.empty() || evaluate(work, sizes) <= 0) return {1e3 * seconds_at(assignment, oracle, sizes), sizes};
    const std::int64_t all_rows = sizes.at(names[0]->name);
    std::int64_t& rows = part[names[0]->name];
    const auto grow = [&] { rows = std::min(4 * rows, all_rows); };
    for (rows = 1; rows < all_rows && !(has_every_array(assignment, part) && evaluate(work, part) > 0);) grow();
    SerialTime time;
    while (true) {
        const double seconds = seconds_at(assignment, oracle, part);
        const double share = static_cast<double>(evaluate(work, part)) / static_cast<double>(evaluate(work, sizes));
        time = {1e3 * seconds / share, part};
        if (rows == all_rows || seconds >= enough_seconds) return time;
        grow();
        if (memory_needed(assignment, part) > most_bytes) return time;
    }
}

}  // namespace kgrade
