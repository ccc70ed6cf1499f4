#include "emulator/trace/shadow_memory.hpp"

#include <span>

#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

bool continues(const ShadowByte& first, const ShadowByte& later, std::uint64_t distance) {
    if (later.step != first.step || later.via != first.via) return false;
    return first.step == no_step || later.within == first.within + distance;
}

}  // namespace

std::uint32_t ShadowMemory::new_place(const Region& region) {
    const Buffer& buffer = region.buffer;
    const auto next = static_cast<std::uint32_t>(trace_.places.size());
    if (region.kind == Region::Kind::shared) {
        const auto [known, is_new] = shared_places_.try_emplace({buffer.name, buffer.bytes}, next);
        if (!is_new) return known->second;
    }
    Subject subject;
    add_element(subject, region, 0, word_bytes);
    TracedPlace place{.storage = subject.storage.value(), .bytes = buffer.bytes};
    place.storage.shape = buffer.shape;
    place.is_given = region.is_input() || buffer.role == BufferRole::inout;
    trace_.places.push_back(std::move(place));
    return next;
}

ShadowMemory::Shadow& ShadowMemory::shadow_of(const Region& region) {
    const auto [entry, is_new] = shadows_.try_emplace(&region);
    Shadow& shadow = entry->second;
    const bool holds_data = region.kind != Region::Kind::stack && region.kind != Region::Kind::parameters;
    if (is_new && holds_data) {
        shadow.place = new_place(region);
        shadow.found = static_cast<StepId>(trace_.steps.size());
        trace_.steps.push_back({.place = shadow.place, .kind = TraceKind::found});
    }
    return shadow;
}

ShadowByte& ShadowMemory::at(const Region& region, std::uint64_t offset) {
    const std::uint64_t number = offset / chunk_bytes;
    if (&region != recent_region_ || number != recent_number_) {
        Shadow& shadow = shadow_of(region);
        const auto [entry, is_new] = shadow.chunks.try_emplace(number);
        if (is_new) {
            ++chunks_made_;
            auto within = static_cast<std::uint32_t>(number * chunk_bytes);
            for (ShadowByte& byte : entry->second) byte = {.step = shadow.found, .within = within++};
        }
        recent_region_ = &region;
        recent_number_ = number;
        recent_chunk_ = &entry->second;
    }
    return (*recent_chunk_)[offset % chunk_bytes];
}

unsigned ShadowMemory::run_length(const Region& region, std::uint64_t offset, unsigned bytes) {
    const ShadowByte first = at(region, offset);
    unsigned length = 1;
    while (length < bytes && continues(first, at(region, offset + length), length)) ++length;
    return length;
}

void ShadowMemory::copy(const Region& to, std::uint64_t to_offset, const Region& from, std::uint64_t from_offset,
                        std::uint64_t bytes, std::uint32_t via) {
    std::vector<ShadowByte> moved;
    moved.reserve(bytes);
    for (std::uint64_t i = 0; i < bytes; ++i) moved.push_back(at(from, from_offset + i));
    for (ShadowByte byte : moved) {
        byte.via = via;
        at(to, to_offset++) = byte;
    }
}

void ShadowMemory::append_to(Snapshot& snapshot, Region& region, std::uint64_t offset, std::uint64_t bytes) {
    snapshot.place = place_of(region);
    const std::size_t start = snapshot.data.size();
    snapshot.data.resize(start + bytes);
    region.read(offset, std::span(snapshot.data).subspan(start));
    for (std::uint32_t done = 0; done < bytes;) {
        const ShadowByte first = at(region, offset + done);
        const unsigned length = run_length(region, offset + done, bytes - done);
        snapshot.runs.push_back({.offset = static_cast<std::uint32_t>(start + done),
                                 .bytes = length,
                                 .step = first.step,
                                 .within = first.within,
                                 .via = first.via});
        done += length;
    }
}

void ShadowMemory::forget(const Region& region) {
    shadows_.erase(&region);
    recent_region_ = nullptr;
}

}  // namespace kgrade::emulator
