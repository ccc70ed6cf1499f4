#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "report/words/names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// "but a has 8 rows", or "which has 256 elements".
std::string extent_clause(const Storage& storage) {
    if (storage.kind == StorageKind::argument && element_count(storage.shape) == 0) {
        return fmt::format("but {} has no elements", storage.name);
    }
    const std::uint64_t extent = storage.shape.empty() ? 0 : storage.shape[0];
    if (storage.kind != StorageKind::argument) return "which has " + counted(extent, "element");
    const char* noun = "plane";
    if (storage.shape.size() == 1) noun = "element";
    if (storage.shape.size() == 2) noun = "row";
    return fmt::format("but {} has {}", storage.name, counted(extent, noun));
}

const char* bounds_advice(Cause cause, const Storage& storage) {
    if (storage.kind == StorageKind::shared && element_count(storage.shape) == 0) {
        return "An extern __shared__ array gets its size, in bytes, from the launch: <<<grid, block, bytes>>>.";
    }
    if (storage.kind == StorageKind::argument && element_count(storage.shape) == 0) {
        return "An array may be empty, and then has no first element either. Test the size before any access.";
    }
    if (cause == Cause::before_the_start) return "Work out how its index comes to be negative.";
    if (cause == Cause::far_past_the_end) {
        return "An index this large is usually a negative number in unsigned arithmetic, such as threadIdx.x - 1.";
    }
    if (storage.kind != StorageKind::argument) return "Compare the array's size with the largest index that is used.";
    return "Work out the index for that thread, and compare each part of it with the array's extents.";
}

FindingWords overrun(const Finding& finding, const Storage& storage) {
    const auto& access = evidence_of<BadAccess>(finding);
    std::string what = element_name(finding.subject);
    const std::string vector = access.straddles_end ? fmt::format(" as part of {} {}-byte access",
                                                                  access.bytes == 8 ? "an" : "a", access.bytes)
                                                    : "";
    if (finding.cause == Cause::before_the_start) {
        what += ", before its start";
    } else if (storage.kind == StorageKind::argument) {
        what += vector + ", " + extent_clause(storage);
    } else {
        what += ", " + extent_clause(storage) + (access.straddles_end ? "," + vector : "");
    }
    return {what, bounds_advice(finding.cause, storage)};
}

std::string alignment_advice(const Storage& storage, const BadAccess& access) {
    if (access.bytes <= sizeof(float))
        return "A value must start at a multiple of its size. Look for an offset in bytes.";
    const std::string rule = "A vector such as float4 must start at a multiple of its size. ";
    if (storage.kind == StorageKind::shared || storage.kind == StorageKind::local) {
        return rule + fmt::format(
                          "An array itself is only as aligned as its elements, unless it is declared with "
                          "__align__({}). Its rows and the index must be multiples of the vector's length too.",
                          access.bytes);
    }
    if (storage.shape.size() < 2) return rule + "So the index of its first element must be a multiple of its length.";
    return rule +
           "Rows do so only when their length is a multiple of the vector's, so keep a scalar path for the other "
           "sizes.";
}

const char* host_pointer_advice(const Subject& subject) {
    if (subject.actor && subject.actor->action == Action::read) {
        return "A kernel cannot read the host's memory. Give it a buffer from cudaMalloc, and copy the data there "
               "first.";
    }
    return "A kernel cannot write the host's memory. Give it a buffer from cudaMalloc.";
}

/// The message completes "thread 3 of block 0 reads ".
std::optional<FindingWords> what_was_accessed(const Finding& finding) {
    const Subject& subject = finding.subject;
    const Storage storage = subject.storage.value_or(Storage{});
    const auto& access = evidence_of<BadAccess>(finding);
    switch (finding.cause) {
        case Cause::past_the_end:
        case Cause::far_past_the_end:
        case Cause::before_the_start: return overrun(finding, storage);
        case Cause::outside_local_arrays:
            return FindingWords{"outside a local array",
                                "Compare the index with the size of the array that the function declares."};
        case Cause::absent_block_memory: return FindingWords{"shared or local memory that the kernel does not have"};
        case Cause::stray_address:
            return FindingWords{fmt::format("address {:#x}, which is far from every buffer", access.address),
                                "Look for an index that overflows, or a pointer that was never set."};
        case Cause::use_after_free: {
            const bool is_programs_own = storage.kind == StorageKind::allocation || storage.made_at.line != 0;
            const char* gone = is_programs_own ? " after cudaFree" : " of an earlier call, which is gone";
            return FindingWords{storage_name(subject) + gone,
                                "Free a buffer only after the last launch that uses it, and keep no pointer to it."};
        }
        case Cause::writes_read_only: return FindingWords{storage_name(subject) + ", which kernels can only read"};
        case Cause::kernel_null_pointer:
            return FindingWords{
                "through a null pointer",
                "Check that the pointer is set before the launch. A cudaMalloc of 0 bytes leaves it null."};
        case Cause::kernel_host_pointer:
            return FindingWords{"through a pointer that is not to device memory", host_pointer_advice(subject)};
        case Cause::misaligned_access: {
            const std::string place = storage.kind == StorageKind::local ? "a local array" : element_name(subject);
            return FindingWords{
                fmt::format("{0} bytes at {1}, whose address is not a multiple of {0}", access.bytes, place),
                alignment_advice(storage, access)};
        }
        case Cause::misaligned_tile:
            return FindingWords{
                fmt::format("a matrix tile whose rows do not all start at a multiple of {} bytes", access.bytes),
                "Tensor cores need an aligned first element, and a stride that is a multiple of 8 halves or 4 floats. "
                "Stage other shapes through a padded __shared__ array that is declared with __align__(32)."};
        case Cause::kernel_writes_input:
            return FindingWords{
                fmt::format("{}, but {} is an input", element_name(subject), storage.name),
                "Inputs belong to the caller. Keep intermediate values in variables or a buffer of your own."};
        default: return std::nullopt;
    }
}

/// The message completes "thread 3 of block 0 branches on ".
FindingWords unset_source(const UnsetValue& source, const SourceLine& used_on) {
    const char* set_it =
        "A variable in a kernel starts with garbage, not zero. Give it a value on every path, as in "
        "float sum = 0, or for all of a small array float sums[4] = {}.";
    const std::string line = source.where == used_on ? "this line" : line_name(source.where, used_on);
    switch (source.kind) {
        case UnsetKind::variable: return {fmt::format("a variable that has no value yet on {}", line), set_it};
        case UnsetKind::nan_literal:
            return {fmt::format("a variable that has no value yet on {}, or a NaN written there", line), set_it};
        case UnsetKind::local:
            return {fmt::format("an element of a local array that has no value when {} reads it", line),
                    "A local array starts with garbage, not zeros. Declare it with = {}."};
        case UnsetKind::shared:
            return {fmt::format("an element of __shared__ {} that no thread has written when {} reads it", source.name,
                                line),
                    "Shared memory starts with garbage, not zeros. Compare the elements that the block's threads write "
                    "with those that they read."};
        case UnsetKind::scratch:
            return {
                fmt::format(
                    "an element of {} that nothing has written when {} reads it",
                    storage_name({.storage = Storage{.kind = StorageKind::allocation, .made_at = source.made_at}}),
                    line),
                "cudaMalloc does not clear memory. If it is to start at 0, use cudaMemset. If threads are to fill "
                "it, they must cover all that is read, and be done by then: __syncthreads() does not wait for other "
                "blocks, but a new launch does."};
        case UnsetKind::output:
            return {fmt::format("the garbage that {} starts with, which {} reads", source.name, line),
                    "An output does not start at zero. To add into it, clear it with cudaMemset before the launch. A "
                    "thread that makes a whole element alone can add up in a variable and assign with =."};
        case UnsetKind::absent_lane:
            return {fmt::format("a shuffle on {} from a lane that takes no part in it", line),
                    "Only threads that run the shuffle can be read. Keep the whole warp in it, and let the threads "
                    "that have nothing to add bring a 0."};
        case UnsetKind::copy_in_flight: break;
    }
    return {fmt::format("shared memory that the asynchronous copy on {} may not have filled yet", line),
            "Commit the copy and wait for its group, then call __syncthreads() before other threads read it."};
}

std::optional<std::string> unset_use(const Finding& finding) {
    const Subject& subject = finding.subject;
    switch (finding.cause) {
        case Cause::unset_branch: return actor_name(subject) + " branches on";
        case Cause::unset_address: return actor_name(subject) + " computes an address from";
        case Cause::unset_output:
            if (!subject.actor) return element_name(subject) + " is computed from";
            return fmt::format("{} computes {} from", actor_name(subject), element_name(subject));
        default: return std::nullopt;
    }
}

}  // namespace

std::optional<FindingWords> access_words(const Finding& finding) {
    if (finding.cause == Cause::copies_back_unwritten) {
        const MemoryTransfer part = evidence_of<MemoryTransfer>(finding);
        return FindingWords{fmt::format("this copies back {} that nothing has written, starting at byte {} of {}",
                                        counted(part.bytes, "byte"), part.offset, storage_name(finding.subject)),
                            "They hold garbage. That matters if host code uses them."};
    }
    if (const std::optional<std::string> use = unset_use(finding)) {
        FindingWords words = unset_source(evidence_of<UnsetValue>(finding), finding.where);
        words.message = *use + " " + words.message;
        return words;
    }
    std::optional<FindingWords> words = what_was_accessed(finding);
    if (!words) return std::nullopt;
    const bool reads = finding.subject.actor && finding.subject.actor->action == Action::read;
    words->message = fmt::format("{} {} {}", actor_name(finding.subject), reads ? "reads" : "writes", words->message);
    return words;
}

}  // namespace kgrade
