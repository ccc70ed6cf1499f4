#include "emulator/checks/hangs.hpp"

#include <algorithm>

#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {

void report_endless(const Warp& warp, Cause cause) {
    const Path& path = *std::min_element(warp.paths.begin(), warp.paths.end(), [](const Path& a, const Path& b) {
        return std::pair(a.state, a.pc) < std::pair(b.state, b.pc);
    });
    const auto& code = warp.grid.program.code;
    // The branch that closes the loop carries the line of its `for` or `while`.
    Pc closer = path.pc;
    while (closer < code.size() && (code[closer].flow != Flow::branch || code[closer].target > path.pc)) ++closer;
    const unsigned lane = first_lane(path.lanes);
    const SourceLine& where = warp.where(code[closer < code.size() ? closer : path.pc], lane);
    warp.grid.halt({.cause = cause, .subject = subject_of(warp, lane), .where = where});
}

void report_deadlock(const Block& block) {
    Finding finding{Cause::deadlock};
    const Path* first = nullptr;
    for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths) {
            const unsigned lane = first_lane(path.lanes);
            const SourceLine& line = warp.where(warp.grid.program.code[path.pc], lane);
            if (first == nullptr) {
                first = &path;
                finding.where = line;
                finding.subject = subject_of(warp, lane);
            } else if (path.pc != first->pc && finding.related.line == 0) {
                finding.related = line;
                finding.subject.second_actor = actor_of(warp, lane);
            }
        }
    }

    block.warps.front().grid.halt(std::move(finding));
}

}  // namespace kgrade::emulator
