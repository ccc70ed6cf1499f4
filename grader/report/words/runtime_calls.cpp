#include <fmt/core.h>

#include "protocol/limits.hpp"
#include "report/words/groups.hpp"
#include "report/words/names.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// A copy's words name a variable plainly, since the runtime does not tell __device__ from __constant__.
std::string transferred_memory(const Finding& finding) {
    const Storage storage = finding.subject.storage.value_or(Storage{});
    return storage.kind == StorageKind::allocation ? storage_name(finding.subject) : storage.name;
}

/// A negative number has become this, in a size_t.
bool was_negative(std::uint64_t bytes) { return static_cast<std::int64_t>(bytes) < 0; }

constexpr const char* negative_size_advice =
    "A size so large is a negative number in a size_t. Look for an int that overflows, or a difference below 0.";

std::string overrun_advice(const MemoryTransfer& transfer) {
    if (was_negative(transfer.bytes)) return negative_size_advice;
    if (transfer.offset != 0) return "A pointer moves by elements, and a size counts bytes. Check both.";
    for (const std::uint64_t times : {2, 4, 8}) {
        if (transfer.bytes != times * transfer.storage_bytes) continue;
        return fmt::format("That is {} times as much. Each size is the number of elements times the size of one.",
                           times);
    }
    return "Compare this size with the one that the array has.";
}

std::optional<FindingWords> transfer_words(const Finding& finding) {
    const auto& transfer = evidence_of<MemoryTransfer>(finding);
    const std::string call = transfer.kind == TransferKind::fill ? "cudaMemset" : "a copy";
    const char* verb = transfer.kind == TransferKind::copy_from ? "reads" : "writes";
    switch (finding.cause) {
        case Cause::copy_direction_wants_device:
            return FindingWords{
                "a copy is given a host pointer where its direction calls for a device pointer",
                "The order is cudaMemcpy(to, from, bytes, kind), and the kind names the two the other way "
                "round: HostToDevice is for a `to` on the device."};
        case Cause::copy_direction_says_host:
            return FindingWords{
                "a copy's direction says 'host' for a pointer that is on the device",
                "It works here, but CUDA leaves it undefined. Check which arrays are on the device already."};
        case Cause::transfer_given_host_pointer:
            return FindingWords{call + " is given a host pointer as device memory"};
        case Cause::transfer_unallocated:
            return FindingWords{
                fmt::format("{} {} device memory that is not allocated, or is already freed", call, verb)};
        case Cause::transfer_overrun:
            return FindingWords{
                fmt::format("{} {} {} bytes from byte {} of {}, which has {}", call, verb, transfer.bytes,
                            transfer.offset, transferred_memory(finding), transfer.storage_bytes),
                overrun_advice(transfer)};
        case Cause::transfer_writes_input:
            return FindingWords{
                fmt::format("{} writes to the input {}", call, transferred_memory(finding)),
                "Inputs are read-only, and already on the device. The call's first argument is where it writes."};
        default: return std::nullopt;
    }
}

/// As ints, since one that passes an int's range was a negative number.
std::string all_extents(Dim3 size) {
    return fmt::format("{} x {} x {}", static_cast<int>(size.x), static_cast<int>(size.y), static_cast<int>(size.z));
}

bool has_negative_extent(Dim3 size) { return static_cast<int>(size.x | size.y | size.z) < 0; }

constexpr const char* negative_extent_advice =
    "It is negative: look for an int that overflows, or a difference below 0.";

std::string block_advice(Dim3 block) {
    if (has_negative_extent(block)) return negative_extent_advice;
    if (block.volume() == 0) return "A block needs at least 1 thread along each axis.";
    if (block.volume() <= max_block_threads) return fmt::format("A block is at most {} deep.", max_block_z);
    return fmt::format("That is {} threads, and a block holds at most {} in all.", block.volume(), max_block_threads);
}

const char* grid_advice(Dim3 grid) {
    if (has_negative_extent(grid)) return negative_extent_advice;
    return "A grid's y and z go up to 65535, and its x up to 2147483647. Put the long side on x, or give each block "
           "more work.";
}

std::optional<FindingWords> launch_words(const Finding& finding) {
    const KernelLaunch launch = finding.subject.launch.value_or(KernelLaunch{});
    const auto refused = [&](const std::string& launched_with, const std::string& advice) {
        return FindingWords{fmt::format("{} is launched with {}, so it does not run", launch.kernel, launched_with),
                            advice};
    };
    const std::uint64_t threads = launch.block.volume();
    const auto& needs = evidence_of<LaunchNeeds>(finding);
    const auto& shared = evidence_of<Limit>(finding);
    switch (finding.cause) {
        case Cause::kernel_called_plainly:
            return FindingWords{
                "a kernel is called without <<<grid, block>>>",
                finding.function + " must be a host function, not __global__, that launches your kernels."};
        case Cause::unsupported_parameters:
            return FindingWords{"kgrade cannot read the parameters of " + launch.kernel};
        case Cause::kernel_not_compiled:
            return FindingWords{launch.kernel + " was not compiled for the device",
                                "A kernel must exist whether or not __CUDA_ARCH__ is defined."};
        case Cause::bad_block:
            return refused(fmt::format("blocks of {} threads", all_extents(launch.block)), block_advice(launch.block));
        case Cause::grid_too_large:
            return refused(fmt::format("a grid of {} blocks", all_extents(launch.grid)), grid_advice(launch.grid));
        case Cause::empty_grid:
            return refused(fmt::format("a grid of {} blocks", all_extents(launch.grid)),
                           "If it should run, see why that size comes to 0. If there is no work, skip the launch.");
        case Cause::past_launch_bounds:
            return refused(
                fmt::format("{} threads a block, past its __launch_bounds__ of {}", threads, needs.allowed_threads),
                "Make the block smaller, or raise the bound.");
        case Cause::too_many_registers:
            return refused(
                fmt::format("{} threads of {} registers each, more than a block can have", threads, needs.registers),
                fmt::format("Use at most {} threads, or add __launch_bounds__({}).", needs.allowed_threads, threads));
        case Cause::too_much_dynamic_shared:
            return refused(
                fmt::format("{} bytes of dynamic shared memory where {} are allowed", shared.requested, shared.allowed),
                "A block gets 48 KB, or more after cudaFuncSetAttribute with "
                "cudaFuncAttributeMaxDynamicSharedMemorySize. That call fails if it asks for more than the card has.");
        default: return std::nullopt;
    }
}

std::string how_to_fit(const SharedOptIn& opt_in) {
    constexpr std::uint64_t most_on_any_card = 227 * kibibyte;
    if (opt_in.requested <= opt_in.allowed) {
        return "The kernel's own __shared__ variables count too, so ask for that much less.";
    }
    std::string advice = "Use smaller tiles, or size them by cudaDevAttrMaxSharedMemoryPerBlockOptin.";
    if (opt_in.requested > most_on_any_card) return advice;
    return "That needs a newer or larger card, such as an H100 (sm_90). " + advice;
}

std::string work_name(const StreamWork& work) {
    if (work.kind == WorkKind::launch) return "launch of " + work.kernel;
    return work.kind == WorkKind::copy ? "copy" : "cudaMemset";
}

std::string stream_race_message(const Finding& finding) {
    const auto& [earlier, later] = evidence_of<UnorderedWork>(finding);
    const auto verb = [](const StreamWork& work) { return work.writes ? "writes" : "reads"; };
    const std::string memory = finding.subject.storage ? element_name(finding.subject) : "pinned host memory";
    std::string rival = "an earlier " + work_name(earlier);
    if (finding.related.line != 0 && finding.related != finding.where) {
        rival = fmt::format("the {} on {}", work_name(earlier), line_name(finding.related, finding.where));
    }
    return fmt::format("a {} {} {}, and {} {} it from another stream, with nothing to say which comes first",
                       work_name(later), verb(later), memory, rival, verb(earlier));
}

std::string how_to_order(const UnorderedWork& work) {
    std::string advice =
        "Put both in one stream, or call cudaEventRecord after the first and cudaStreamWaitEvent before the second.";
    if (!work.earlier.on_default_stream && !work.later.on_default_stream) return advice;
    return "A stream made with cudaStreamNonBlocking neither waits for the default stream nor holds it up. " + advice;
}

std::optional<FindingWords> stream_race_words(const Finding& finding) {
    const auto with_remark = [&](const std::string& remark) {
        return FindingWords{stream_race_message(finding), remark + how_to_order(evidence_of<UnorderedWork>(finding))};
    };
    switch (finding.cause) {
        case Cause::race_between_streams: return with_remark("");
        case Cause::harmless_race_between_streams:
            return with_remark("That does no harm while the value is the same either way, or nothing reads it. ");
        case Cause::suspected_race_between_streams:
            return with_remark(
                "It may do no harm: the value may be the same either way, or an access is volatile or was moved by the "
                "compiler. ");
        case Cause::race_with_returned_copy:
            return with_remark("From pageable memory, cudaMemcpy may return just before its last bytes arrive. ");
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<FindingWords> runtime_call_words(const Finding& finding) {
    if (auto words = transfer_words(finding)) return words;
    if (auto words = launch_words(finding)) return words;
    if (auto words = stream_race_words(finding)) return words;
    const auto& limit = evidence_of<Limit>(finding);
    const auto& opt_in = evidence_of<SharedOptIn>(finding);
    switch (finding.cause) {
        case Cause::unsupported_call_reached:
            return FindingWords{finding.function + " reaches a call that kgrade's runtime does not have"};
        case Cause::pinned_memory_in_kernel:
            return FindingWords{"a kernel is given pinned host memory, which kgrade does not map to the device",
                                "Copy the data to device memory first."};
        case Cause::event_time_is_hosts:
            return FindingWords{"this time is not the card's: the program's events read the host's clock",
                                "It includes kgrade's own work and, on the emulator, the emulation, so it says nothing "
                                "of a kernel's speed."};
        case Cause::operation_limit:
            return FindingWords{fmt::format("{} passes the limit of {} launches and copies in one call",
                                            finding.function, limit.allowed)};
        case Cause::runtime_call_limit:
            return FindingWords{
                fmt::format("{} passes the limit of {} runtime calls in one call", finding.function, limit.allowed)};
        case Cause::allocation_limit:
            return FindingWords{fmt::format("the program passes the limit of {} device allocations", limit.allowed)};
        case Cause::device_memory_limit:
            return FindingWords{
                fmt::format("cudaMalloc of {} bytes, with {} not yet freed, passes the limit of {} MB of device memory",
                            limit.requested, limit.in_use, limit.allowed / mebibyte),
                was_negative(limit.requested) ? negative_size_advice : ""};
        case Cause::frees_argument:
            return FindingWords{
                fmt::format("{} frees {}, which belongs to its caller", finding.function, transferred_memory(finding)),
                "Free only what you allocated."};
        case Cause::bad_free:
            return FindingWords{"cudaFree is given a pointer that is not from cudaMalloc, or is already freed"};
        case Cause::unknown_symbol:
            return FindingWords{
                "a call is given something other than a __constant__ or __device__ variable as its symbol",
                "The symbol is the variable itself, with no '&' or quotes. It is first in cudaMemcpyToSymbol, and "
                "second in cudaMemcpyFromSymbol. Other device memory takes cudaMemcpy."};
        case Cause::misused_call: return FindingWords{"this call is given the wrong thing"};
        case Cause::shared_opt_in_too_large:
            return FindingWords{
                fmt::format("cudaFuncSetAttribute asks for {} bytes of shared memory, but a block on sm_{} can have {}",
                            opt_in.requested, opt_in.architecture, opt_in.allowed),
                how_to_fit(opt_in)};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
