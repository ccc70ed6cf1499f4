#include "emulator/machine/subjects.hpp"

#include <algorithm>
#include <numeric>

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

std::int64_t element_size(const Region& region, unsigned access_bytes, unsigned widest) {
    if (storage_kind(region) == StorageKind::argument) return static_cast<std::int64_t>(size_of(region.buffer.type));
    // Its type is unknown, so a wide access is taken for a vector of the widest elements, or of less if they do not
    // fill it.
    return std::gcd(region.buffer.bytes, std::min(access_bytes, widest));
}

/// Rounds towards minus infinity, so that the bytes just before an array are element -1.
std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
    const std::int64_t towards_zero = value / divisor;
    return value % divisor < 0 ? towards_zero - 1 : towards_zero;
}

}  // namespace

KernelLaunch launch_of(const Grid& grid) {
    return {.kernel = readable_symbol(grid.launch.kernel), .grid = grid.launch.grid, .block = grid.launch.block};
}

Actor actor_of(const Warp& warp, unsigned lane) {
    return {.thread = warp.grid.thread_index(warp.thread(lane)), .block = warp.block.index};
}

Action action_of(AccessKind kind) {
    if (kind == AccessKind::load) return Action::read;
    return kind == AccessKind::update ? Action::update : Action::write;
}

Finding finding_at(Cause cause, const Warp& warp, const Instruction& instruction, unsigned lane) {
    Finding finding{cause};
    finding.subject.launch = launch_of(warp.grid);
    finding.subject.actor = actor_of(warp, lane);
    finding.where = warp.where(instruction, lane);
    return finding;
}

void halt_at(Cause cause, const Warp& warp, const Instruction& instruction, unsigned lane, Evidence evidence) {
    Finding finding = finding_at(cause, warp, instruction, lane);
    finding.evidence = std::move(evidence);
    warp.grid.machine.halt(std::move(finding));
}

unsigned widest_element(const Request& request) {
    const Instruction& instruction = request.instruction;
    if (instruction.type.bits != ptx::b64.bits || instruction.type.kind == Type::untyped) return word_bytes;
    // The compiler joins neighbouring words into one long integer where it knows their alignment.
    const bool may_be_joined = !instruction.type.is_float() && instruction.space != Space::global;
    return may_be_joined ? word_bytes : sizeof(double);
}

void add_element(Subject& subject, const Region& region, std::int64_t offset, unsigned bytes, unsigned widest) {
    const Buffer& buffer = region.buffer;
    subject.storage = Storage{
        .kind = storage_kind(region), .name = buffer.name, .shape = buffer.shape, .host_site = buffer.host_site};
    // A place in a warp's stacks is no element of any array in the source.
    if (region.kind == Region::Kind::stack) return;

    const std::int64_t size = element_size(region, bytes, widest);
    if (buffer.shape.empty()) subject.storage->shape = {static_cast<std::int64_t>(buffer.bytes) / size};
    const std::int64_t element = divide_down(offset, size);
    const bool is_scalar_variable = element == 0 && buffer.bytes == bytes && region.kind != Region::Kind::buffer;
    if (!is_scalar_variable) subject.element = element;
}

}  // namespace kgrade::emulator
