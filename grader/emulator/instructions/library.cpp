#include "emulator/instructions/library.hpp"

#include <cstdio>

#include "emulator/instructions/call.hpp"
#include "emulator/instructions/printf_format.hpp"
#include "emulator/instructions/thread_memory.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

/// As much as the driver's buffer holds.
constexpr std::uint64_t most_printed_bytes = mebibyte;
constexpr std::uint64_t work_per_printf = 64;
constexpr std::size_t longest_condition = 200;

/// Gives what `printf` returns.
Word print_for_thread(Machine& machine, ThreadMemory& memory, const CallSite& site) {
    if (machine.sampled || machine.printed_bytes >= most_printed_bytes) return 0;
    const Address format = memory.argument(site, 0);
    const Address arguments = memory.argument(site, 1);
    const Printout printout = expand_printf(memory, format, arguments);
    std::fwrite(printout.text.data(), 1, printout.text.size(), stdout);
    machine.printed_bytes += printout.text.size();
    machine.work += work_per_printf;
    return printout.arguments_used;
}

void run_printf(Warp& warp, const Instruction& in, LaneMask lanes) {
    const CallSite& site = site_of(warp, in);
    for (const unsigned lane : EachLane{lanes}) {
        ThreadMemory memory(warp, lane);
        memory.set_result(site, print_for_thread(warp.grid.machine, memory, site));
    }
}

void run_failed_assertion(Warp& warp, const Instruction& in, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    ThreadMemory memory(warp, lane);
    std::string condition = memory.text(memory.argument(site_of(warp, in), 0)).substr(0, longest_condition);
    for (char& c : condition) {
        const bool printable = c >= ' ' && c <= '~';
        if (!printable) c = '?';
    }
    halt_at(Cause::failed_assert, warp, in, lane, Quote{condition});
}

}  // namespace

Handler library_function(const std::string& name) {
    if (name == "vprintf") return run_printf;
    if (name == "__assertfail") return run_failed_assertion;
    throw Unsupported{Feature::function, name};
}

}  // namespace kgrade::emulator
