#include "emulator/machine/subjects.hpp"

#include <algorithm>

#include "emulator/machine/grid.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {
namespace {

StorageKind storage_kind(const Region& region) {
    switch (region.kind) {
        case Region::Kind::buffer: return region.buffer.name.empty() ? StorageKind::allocation : StorageKind::argument;
        case Region::Kind::variable: return StorageKind::device_variable;
        case Region::Kind::constant: return StorageKind::constant;
        case Region::Kind::shared: return StorageKind::shared;
        case Region::Kind::parameters: return StorageKind::parameters;
        case Region::Kind::stack: break;
    }
    return StorageKind::local;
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

Subject subject_of(const Grid& grid) {
    return {.launch = KernelLaunch{readable_symbol(grid.launch.kernel), grid.launch.grid, grid.launch.block}};
}

Subject subject_of(const Warp& warp, unsigned lane, std::optional<Action> action) {
    Subject subject = subject_of(warp.grid);
    subject.actor = actor_of(warp, lane, action);
    return subject;
}

Actor actor_of(const Warp& warp, unsigned lane, std::optional<Action> action) {
    return {warp.grid.thread_index(warp.thread(lane)), warp.block.index, action};
}

void add_element(Subject& subject, const Region& region, std::int64_t offset, unsigned bytes) {
    const Buffer& buffer = region.buffer;
    Storage storage{storage_kind(region), buffer.name, buffer.shape};
    auto element_bytes = static_cast<std::int64_t>(size_of(buffer.type));
    if (buffer.shape.empty()) {
        // Its type is unknown, so a wide access is taken for a vector of 32-bit elements.
        element_bytes = std::min(bytes, 4U);
        storage.shape = {static_cast<std::int64_t>(buffer.bytes) / element_bytes};
    }
    subject.storage = std::move(storage);
    const std::int64_t element = divide_down(offset, element_bytes);
    const bool is_whole_variable = element == 0 && buffer.bytes == bytes && region.kind != Region::Kind::buffer;
    if (!is_whole_variable) subject.element = element;
}

}  // namespace kgrade::emulator
