#include "emulator/checks/hangs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/checks/wording.hpp"

namespace kgrade::emulator {

void report_endless(const Warp& warp, Endless reason) {
    const Path& path = *std::min_element(warp.paths.begin(), warp.paths.end(), [](const Path& a, const Path& b) {
        return std::pair(a.state, a.pc) < std::pair(b.state, b.pc);
    });
    const auto& code = warp.grid.program.code;
    // The branch that closes the loop carries the line of its `for` or `while`.
    Pc closer = path.pc;
    while (closer < code.size() && (code[closer].flow != Flow::branch || code[closer].target > path.pc)) ++closer;
    const unsigned lane = first_lane(path.lanes);
    Finding finding{.kind = FindingKind::timeout,
                    .message = thread_name(warp, lane),
                    .where = warp.where(code[closer < code.size() ? closer : path.pc], lane)};
    if (reason == Endless::proven || reason == Endless::over_limit) {
        finding.message += reason == Endless::proven ? " is in a loop that never ends"
                                                     : " is still in this loop at the emulator's instruction limit";
        finding.advice =
            "Check that the loop's variable moves towards its bound on every pass, and that its step cannot be zero. "
            "An unsigned variable is always >= 0.";
    } else if (reason == Endless::waiting) {
        finding.message += " waits for a value that no running thread will write";
        finding.advice = "Check that the flag or lock is reset before the launch, and released on every path.";
    } else {
        finding.message += " waits for blocks that cannot start until others finish";
        finding.advice =
            "A card holds only so many blocks at once. To wait for all of them, end the kernel and "
            "launch another.";
    }
    warp.grid.halt(std::move(finding));
}

void report_deadlock(const Block& block) {
    Finding finding{.kind = FindingKind::barrier_divergence};
    const Path* first = nullptr;
    for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths) {
            const unsigned lane = first_lane(path.lanes);
            const SourceLine& line = warp.where(warp.grid.program.code[path.pc], lane);
            if (first == nullptr) {
                first = &path;
                finding.where = line;
                finding.message =
                    fmt::format("deadlock: {} waits at a barrier that too few threads reach", thread_name(warp, lane));
            } else if (path.pc != first->pc && finding.related.line == 0) {
                finding.related = line;
                finding.message += fmt::format(", while {} waits on {}", thread_name(warp.grid, warp.thread(lane)),
                                               line_name(line, finding.where));
            }
        }
    }
    finding.advice = "Every thread that a barrier counts on must reach that same barrier.";
    block.warps.front().grid.halt(std::move(finding));
}

}  // namespace kgrade::emulator
