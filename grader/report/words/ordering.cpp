#include <fmt/core.h>

#include <bit>

#include "report/words/groups.hpp"
#include "report/words/names.hpp"
#include "result/order.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool is_reader(const std::optional<Actor>& actor) { return actor && actor->action == Action::read; }
bool has_reader(const Subject& subject) { return is_reader(subject.actor) || is_reader(subject.second_actor); }

/// Null for what is no race.
const char* race_advice(const Finding& finding) {
    const bool shared = finding.subject.storage && finding.subject.storage->kind == StorageKind::shared;
    switch (finding.cause) {
        case Cause::race_of_equal_values:
            if (has_reader(finding.subject)) {
                return "That does no harm while the write changes nothing. Write the value once, or put "
                       "__syncthreads() between the two.";
            }
            return "That does no harm while the values are equal, as when threads raise one flag. If it is not meant, "
                   "two threads have been given one index.";
        case Cause::race_of_unread_writes:
            return "Nothing was seen to read it afterwards, so that does no harm if it is a spare element. Otherwise "
                   "give each thread an element of its own.";
        case Cause::race_with_moved_read:
            return "If the reading thread uses that value, put __syncthreads() between the two. If a test keeps it "
                   "from doing so, the compiler moved the read and nothing is wrong.";
        case Cause::race_with_peek:
            return "The read may see an old value. That does no harm if it only spares a needless atomicMin or "
                   "atomicMax. For anything else, use the value that the atomic returns.";
        case Cause::race_in_lockstep:
            return "Older textbooks count on a warp's threads running in lockstep, which cards since Volta (2017) no "
                   "longer promise. Put __syncwarp() both before and after each write, or use __shfl_down_sync.";
        case Cause::race_through_volatile:
            return "volatile makes each access reach memory, but does not make one thread wait for another. Use "
                   "__syncthreads() within a block, and atomics with __threadfence() between blocks.";
        case Cause::race_between_blocks:
            if (is_one_store_twice(finding)) {
                return "Two blocks have been given one element. If each is to have its own, check all that the "
                       "index is made from. If their values are to be added up, use atomicAdd after a cudaMemset.";
            }
            return "Blocks run in any order, and __syncthreads() does not reach across them. Give each element to one "
                   "thread, combine results with atomicAdd after a cudaMemset, or split the work into two launches.";
        case Cause::race_between_writes:
            return "Which value stays is a matter of timing. Give each thread an element of its own, or combine their "
                   "values with a reduction or atomicAdd.";
        case Cause::race_within_warp:
            return "Even the threads of one warp need __syncthreads() or __syncwarp() between a write and another "
                   "thread's access. If they all add to one element, use atomicAdd or a reduction.";
        case Cause::race_within_block:
            if (!shared)
                return "Put a __syncthreads() that every thread reaches between the two, or combine the threads' "
                       "values with atomicAdd.";
            return "A __syncthreads() that every thread reaches must come between the two, each time round.";
        default: return nullptr;
    }
}

std::string race_message(const Finding& finding) {
    const Subject& subject = finding.subject;
    const std::string line =
        finding.related == finding.where ? "the same line" : line_name(finding.related, finding.where);
    if (finding.cause == Cause::race_of_equal_values && is_reader(subject.second_actor)) {
        return fmt::format("{} writes {} again with the same value, while {} may be reading it on {}",
                           actor_name(subject), element_name(subject), second_actor_name(subject), line);
    }
    if (finding.cause == Cause::race_of_equal_values) {
        return fmt::format("{} {} {}, and {} writes the same value there on {}", actor_name(subject),
                           action_verb(subject.actor), element_name(subject), second_actor_name(subject), line);
    }
    return fmt::format("{} {} {}, and {} {} it on {}, with nothing to say which comes first", actor_name(subject),
                       action_verb(subject.actor), element_name(subject), second_actor_name(subject),
                       action_verb(subject.second_actor), line);
}

FindingWords host_race_words(const Finding& finding) {
    const auto& [device, host] = evidence_of<UnorderedWork>(finding);
    std::string rival = "the launch of " + device.kernel;
    if (device.kind != WorkKind::launch) rival = device.kind == WorkKind::copy ? "the copy" : "the cudaMemsetAsync";
    if (finding.related.line != 0) rival += " on " + line_name(finding.related, finding.where);
    // A page fault does not say whether the first use of a page is a read.
    return {fmt::format("host code {} {} while {} may still be {} it", host.writes ? "writes" : "uses",
                        element_name(finding.subject), rival, device.writes ? "writing" : "reading"),
            "The host does not wait for the device by itself. Call cudaDeviceSynchronize() first, or wait for that "
            "stream or an event in it."};
}

FindingWords cooperative_grid_words(const Finding& finding) {
    const auto& blocks = evidence_of<Limit>(finding);
    return {fmt::format("{} is launched cooperatively with {} blocks, but the card holds only {} of them at once, so "
                        "it does not run",
                        finding.subject.launch.value_or(KernelLaunch{}).kernel, blocks.requested, blocks.allowed),
            "Launch at most cudaOccupancyMaxActiveBlocksPerMultiprocessor times multiProcessorCount blocks, and let "
            "each stride over the data."};
}

FindingWords own_mask_words(const Finding& finding) {
    const std::uint64_t mask = evidence_of<Amount>(finding).value;
    return {fmt::format("the mask {:#x} names only {}, and leaves out {}, which runs this call too", mask,
                        counted(std::popcount(mask), "lane"), actor_name(finding.subject)),
            "CUDA leaves that undefined, though a card may get it right. The mask has a bit for each lane that takes "
            "part: 0xffffffff for all 32."};
}

std::string deadlock_message(const Finding& finding) {
    const Subject& subject = finding.subject;
    std::string message =
        fmt::format("deadlock: {} waits at a barrier that too few threads reach", actor_name(subject));
    if (subject.second_actor) {
        message += fmt::format(", while {} waits on {}", second_actor_name(subject),
                               line_name(finding.related, finding.where));
    }
    return message;
}

}  // namespace

std::optional<FindingWords> ordering_words(const Finding& finding) {
    if (const char* advice = race_advice(finding)) return FindingWords{race_message(finding), advice};
    const Subject& subject = finding.subject;
    switch (finding.cause) {
        case Cause::race_with_host: return host_race_words(finding);
        case Cause::cooperative_grid_too_large: return cooperative_grid_words(finding);
        case Cause::grid_sync_in_plain_launch:
            return FindingWords{actor_name(subject) + " waits for the whole grid, but the launch is not cooperative",
                                "grid.sync() stops a kernel that <<<...>>> has launched. Use "
                                "cudaLaunchCooperativeKernel, or end the kernel and launch another."};
        case Cause::race_check_limit:
            return FindingWords{
                "the check for races stopped early, at its limit on the memory and the signals that it follows"};
        case Cause::different_barriers:
            return FindingWords{
                fmt::format("{} waits at this barrier while {} waits at the one on {}", actor_name(subject),
                            second_actor_name(subject), line_name(finding.related, finding.where)),
                "Every thread of a block must reach the same __syncthreads(). Move it out of any "
                "branch or loop that depends on the thread, and guard the loads and stores instead."};
        case Cause::left_before_barrier:
            return FindingWords{
                actor_name(subject) + " has left the kernel while the rest of its block waits at this barrier",
                "Cards do not wait for it, but it also loads nothing for the others. Keep every thread "
                "until the last __syncthreads(), and guard the loads and stores instead."};
        case Cause::absent_lane_in_mask:
            return FindingWords{
                fmt::format("the mask of {} names lane {}, which does not come to this line", actor_name(subject),
                            evidence_of<Amount>(finding).value),
                "A card may wait for it for ever. Let the whole warp run the call, or take the mask from "
                "__ballot_sync before the branch."};
        case Cause::lane_outside_own_mask: return own_mask_words(finding);
        case Cause::deadlock:
            return FindingWords{deadlock_message(finding),
                                "Every thread that a barrier counts on must reach that same barrier."};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
