#include "emulator/checks/bounds.hpp"

#include <fmt/core.h>

#include "emulator/checks/wording.hpp"
#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

constexpr Address null_page_end = 1 << 24;

std::string extent_of(const Region& region, unsigned bytes) {
    const Shape& shape = region.buffer.shape;
    if (shape.empty()) {
        return "which has " + counted(region.buffer.bytes / element_bytes(region, bytes), "element");
    }
    const char* noun = shape.size() == 1 ? "element" : shape.size() == 2 ? "row" : "plane";
    return fmt::format("but {} has {}", region.buffer.name, counted(shape[0], noun));
}

const char* bounds_advice(const Region& region, std::int64_t offset) {
    if (region.kind == Region::Kind::shared) {
        return region.buffer.bytes == 0
                   ? "An extern __shared__ array gets its size, in bytes, from the launch: <<<grid, block, bytes>>>."
                   : "Compare the array's size with the largest index that a thread can compute. Shared arrays are "
                     "indexed within the block, and the size of a dynamic one is given in bytes.";
    }
    if (offset < 0) return "Test that the index is not negative before the access.";
    if (static_cast<std::uint64_t>(offset) > region.buffer.bytes + (std::uint64_t{1} << 32)) {
        return "An index this large is usually a negative number in unsigned arithmetic, such as threadIdx.x - 1.";
    }
    if (region.buffer.shape.empty()) return "Compare the largest index with the size, which is allocated in bytes.";
    return "The grid usually has more threads than the array has elements. Test each index against its own "
           "dimension before every access, loads included.";
}

void describe_stray(Finding& finding, const Request& request, Address address) {
    if (address >> 32 == shared_window >> 32 || address >> 32 == local_window >> 32) {
        finding.message += "shared or local memory that the kernel does not have";
    } else if (in_device_range(address)) {
        finding.message += fmt::format("address {:#x}, which is far from every buffer", address);
        finding.advice = "Look for an index that overflows, or a pointer that was never set.";
    } else if (address < null_page_end) {
        finding.kind = FindingKind::host_pointer;
        finding.message += "through a null pointer";
        finding.advice = "Check that the pointer is set, by cudaMalloc(&pointer, bytes) for one, before the launch.";
    } else {
        // The address itself changes from run to run.
        finding.kind = FindingKind::host_pointer;
        finding.message += "through a pointer that is not to device memory";
        finding.advice =
            request.kind == AccessKind::load
                ? "A kernel cannot read the host's memory. Copy the data to the device first, with cudaMemcpy or "
                  "cudaMemcpyToSymbol. The name of a __device__ or __constant__ array is a host address in host code: "
                  "use it inside the kernel instead of passing it."
                : "A kernel cannot write the host's memory. Give it a buffer from cudaMalloc.";
    }
}

void describe_overrun(Finding& finding, const Request& request, const Region& region, std::int64_t offset) {
    if (region.kind == Region::Kind::stack) {
        finding.message += "outside its local arrays";
        finding.advice = "Compare the index with the size of the array that the function declares.";
        return;
    }
    // Of a vector that straddles the end, name the first element outside.
    const auto size = static_cast<std::int64_t>(region.buffer.bytes);
    const bool straddles = offset >= 0 && offset < size;
    finding.message += element_name(region, straddles ? size : offset, request.bytes);
    if (straddles) finding.message += fmt::format(" as part of a {}-byte access", request.bytes);
    finding.message += offset < 0 ? ", before its start" : ", " + extent_of(region, request.bytes);
    finding.advice = bounds_advice(region, offset);
}

}  // namespace

void report_refusal(const Request& request, const Region* region, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    const Address address = request.address(lane);
    Grid& grid = request.warp.grid;
    const SourceLine& where = request.warp.where(request.instruction, lane);
    const bool reads = request.kind == AccessKind::load;
    const bool misaligned = address % request.bytes != 0;
    const bool inside = region != nullptr && region->holds(address, request.bytes);
    const bool goes_on = region != nullptr && !region->freed && !misaligned;
    const FindingKind kind = inside && region->is_input() ? FindingKind::input_modified : FindingKind::out_of_bounds;
    const std::string subject = region == nullptr ? "" : (reads ? "r" : "w") + region->buffer.name;
    if (goes_on && grid.machine.log.repeat(kind, Severity::error, where, {}, subject, 1)) return;

    Finding finding{.kind = kind, .where = where};
    finding.message = fmt::format("{} {} ", thread_name(request.warp, lane), reads ? "reads" : "writes");
    if (region == nullptr) {
        describe_stray(finding, request, address);
        grid.halt(std::move(finding));
    }
    const auto offset = static_cast<std::int64_t>(address - region->start);
    if (region->freed) {
        finding.message += region->buffer.name.empty() ? "a cudaMalloc buffer after cudaFree"
                                                       : region->buffer.name + " of an earlier call, which is gone";
        finding.advice = "Free a buffer only after the last launch that uses it, and keep no pointer to it.";
    } else if (misaligned) {
        finding.kind = FindingKind::misaligned;
        const bool local = region->kind == Region::Kind::stack;
        finding.message += fmt::format("{0} bytes at {1}, whose address is not a multiple of {0}", request.bytes,
                                       local ? "a local array" : element_name(*region, offset, request.bytes));
        finding.advice =
            "A vector such as float4 must start at a multiple of its size. Rows do so only when their length is a "
            "multiple of the vector's, so keep a scalar path for the other sizes.";
    } else if (!inside) {
        describe_overrun(finding, request, *region, offset);
    } else if (region->is_input()) {
        finding.message +=
            fmt::format("{}, but {} is an input", element_name(*region, offset, request.bytes), region->buffer.name);
        finding.advice = "Inputs belong to the caller. Keep intermediate values in variables or a buffer of your own.";
    } else {
        finding.message += region_name(*region) + ", which kernels can only read";
    }
    grid.machine.log.add(std::move(finding), subject);
    // With its store dropped, a kernel that works in its input would compute nonsense that is not its own.
    if (!goes_on || inside) throw Halt{};
}

}  // namespace kgrade::emulator
