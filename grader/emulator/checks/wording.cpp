#include "emulator/checks/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

std::string coordinates(Dim3 index, Dim3 extents) {
    if (extents.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
    return extents.y > 1 ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

std::string source_name(const std::string& mangled) {
    constexpr std::size_t longest = 80;
    if (mangled.starts_with("_Z") && mangled.size() < 1024) {
        // A variable's own name comes last, after its length. Reading it off spares the demangler hostile input.
        const std::size_t end = mangled.ends_with('E') ? mangled.size() - 1 : mangled.size();
        for (const std::size_t last : {mangled.size(), end, mangled.rfind('_')}) {
            for (std::size_t length = 1; length + 2 < last; ++length) {
                const std::string_view before = std::string_view(mangled).substr(0, last - length);
                const char first = mangled[last - length];
                if (before.ends_with(std::to_string(length)) && (first < '0' || first > '9')) {
                    return mangled.substr(last - length, std::min(length, longest));
                }
            }
        }
    }
    return mangled.substr(0, longest);
}

std::string thread_name(const Grid& grid, unsigned thread) {
    return "thread " + coordinates(grid.thread_index(thread), grid.launch.block);
}

std::string block_name(const Grid& grid, Dim3 index) { return "block " + coordinates(index, grid.launch.grid); }

std::string thread_name(const Warp& warp, unsigned lane) {
    return thread_name(warp.grid, warp.thread(lane)) + " of " + block_name(warp.grid, warp.block.index);
}

std::string region_name(const Region& region) {
    const std::string& name = region.buffer.name;
    switch (region.kind) {
        case Region::Kind::buffer: return name.empty() ? "a cudaMalloc buffer" : name;
        case Region::Kind::variable: return "__device__ " + name;
        case Region::Kind::constant: return "__constant__ " + name;
        case Region::Kind::shared: return "__shared__ " + name;
        case Region::Kind::parameters: return "the kernel's parameters";
        case Region::Kind::stack: break;
    }
    return "its local arrays";
}

unsigned element_bytes(const Region& region, unsigned access_bytes) {
    const unsigned argument = size_of(region.buffer.type);
    return region.buffer.shape.empty() ? std::min(access_bytes, 4U) : argument;
}

std::string element_name(const Region& region, std::int64_t offset, unsigned bytes) {
    const Shape& shape = region.buffer.shape;
    std::int64_t index = divide_down(offset, element_bytes(region, bytes));
    if (shape.empty()) {
        if (index == 0 && region.buffer.bytes == bytes && region.kind != Region::Kind::buffer) {
            return region_name(region);
        }
        return fmt::format("element {} of {}", index, region_name(region));
    }
    std::string subscripts;
    for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
        const std::int64_t extent = std::max<std::int64_t>(shape[axis], 1);
        // Just before the array, a[0][-1] is what the student computed, and a[-1][63] would be a riddle.
        const std::int64_t outer = index < 0 ? index / extent : divide_down(index, extent);
        subscripts.insert(0, fmt::format("[{}]", index - outer * extent));
        index = outer;
    }
    return fmt::format("{}[{}]{}", region.buffer.name, index, subscripts);
}

std::string line_name(const SourceLine& line, const SourceLine& from) {
    if (line.line == 0) return "a line of a library";
    return line.file == from.file ? fmt::format("line {}", line.line) : fmt::format("{}:{}", line.file, line.line);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace kgrade::emulator
