#include "emulator/machine/memory.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/program/program.hpp"

namespace kgrade::emulator {
namespace {

/// Below this size a region is one page, so a warp's request is served in one piece.
constexpr std::uint64_t whole_page_limit = 1 << 20;
constexpr std::uint64_t small_page = 4096;
constexpr std::uint64_t footprint_limit = std::uint64_t{1} << 30;

constexpr std::uint64_t card_bytes = std::uint64_t{40} << 30;
constexpr std::uint64_t most_regions = 1 << 17;
/// Twice the reach of any 32-bit index into floats. Past a few dozen regions there is room only for the narrow gap.
constexpr std::uint64_t wide_gap = std::uint64_t{33} << 30;
constexpr std::uint64_t narrow_gap = 1 << 22;

void mark(Page& page, std::uint64_t offset, std::uint64_t bytes) {
    if (page.marks.empty()) return;
    std::fill_n(&page.marks[offset / 4], (offset + bytes + 3) / 4 - offset / 4, is_set);
}

std::uint64_t bytes_of(const Page& page) { return page.bytes.size() + page.marks.size() * sizeof(Origin); }

}  // namespace

Region::Region(Kind of_kind, Buffer described, Address at, Footprint& footprint)
    : kind(of_kind),
      buffer(std::move(described)),
      start(at),
      footprint_(footprint),
      page_bytes_(buffer.bytes < whole_page_limit ? whole_page_limit : small_page) {}

Page& Region::find_page(std::uint64_t offset) {
    const std::uint64_t first = offset & ~(page_bytes_ - 1);
    if (const auto found = pages_.find(first); found != pages_.end()) return *(recent_ = &found->second);
    if (footprint_.bytes > footprint_limit) throw Unsupported{Feature::memory_touched};
    Page& page = pages_[first];
    page.serial = ++footprint_.pages_made;
    page.offset = first;
    page.size = std::min(page_bytes_, buffer.bytes - first);
    page.bytes.resize((page.size + 15) / 16 * 16);
    if (!read_only()) page.marks.resize(page.bytes.size() / 4);
    footprint_.bytes += bytes_of(page);
    footprint_.bytes_made += bytes_of(page);
    paint(page);
    return *(recent_ = &page);
}

void Region::paint(Page& page) const {
    const bool poisoned = std::holds_alternative<Poison>(background_);
    std::fill(page.marks.begin(), page.marks.end(), poisoned ? never_written : is_set);
    if (const auto* value = std::get_if<std::uint8_t>(&background_)) {
        std::fill(page.bytes.begin(), page.bytes.end(), std::byte{*value});
        return;
    }
    const Recipe* recipe = std::get_if<Recipe>(&background_);
    ValueGroup group{{poison_word, poison_word, poison_word, poison_word}};
    for (std::size_t at = 0; at < page.bytes.size(); at += sizeof group) {
        if (recipe != nullptr) group = value_group(*recipe, (page.offset + at) / sizeof group);
        std::memcpy(&page.bytes[at], &group, sizeof group);
    }
}

void Region::drop_pages() {
    for (const auto& entry : pages_) footprint_.bytes -= bytes_of(entry.second);
    pages_.clear();
    recent_ = nullptr;
}

void Region::poison() {
    background_ = Poison{};
    if (pages_.size() > 1) drop_pages();
    for (auto& entry : pages_) paint(entry.second);
}

void Region::generate(const Recipe& recipe) {
    background_ = recipe;
    drop_pages();
}

/// Calls `visit(page, offset in the page, bytes, bytes done)` for each page of the range.
template <class Visit>
void Region::for_each_run(std::uint64_t offset, std::uint64_t bytes, Visit visit) {
    for (std::uint64_t done = 0; done < bytes;) {
        Page& page = page_at(offset + done);
        const std::uint64_t at = offset + done - page.offset;
        const std::uint64_t run = std::min(bytes - done, page.size - at);
        visit(page, at, run, done);
        done += run;
    }
}

void Region::fill(std::uint64_t offset, std::uint64_t bytes, std::uint8_t value) {
    if (bytes == buffer.bytes) {
        background_ = value;
        return drop_pages();
    }
    for_each_run(offset, bytes, [&](Page& page, std::uint64_t at, std::uint64_t run, std::uint64_t) {
        std::memset(&page.bytes[at], value, run);
        mark(page, at, run);
    });
}

void Region::write(std::uint64_t offset, std::span<const std::byte> data) {
    for_each_run(offset, data.size(), [&](Page& page, std::uint64_t at, std::uint64_t run, std::uint64_t done) {
        std::memcpy(&page.bytes[at], &data[done], run);
        mark(page, at, run);
    });
}

void Region::read(std::uint64_t offset, std::span<std::byte> data) {
    for_each_run(offset, data.size(), [&](Page& page, std::uint64_t at, std::uint64_t run, std::uint64_t done) {
        std::memcpy(&data[done], &page.bytes[at], run);
    });
}

void Region::copy(std::uint64_t offset, Region& from, std::uint64_t from_offset, std::uint64_t bytes) {
    from.for_each_run(
        from_offset, bytes, [&](Page& source, std::uint64_t begin, std::uint64_t all, std::uint64_t past) {
            for_each_run(offset + past, all, [&](Page& page, std::uint64_t at, std::uint64_t run, std::uint64_t done) {
                std::memmove(&page.bytes[at], &source.bytes[begin + done], run);
                if (page.marks.empty() || source.marks.empty() || (at | (begin + done)) % 4 != 0) {
                    return mark(page, at, run);
                }
                std::memmove(&page.marks[at / 4], &source.marks[(begin + done) / 4], (run + 3) / 4 * sizeof(Origin));
            });
        });
}

Region* Memory::allocate(Region::Kind kind, Buffer buffer) {
    if (buffer.bytes > card_bytes - live_bytes_ || live_regions_ == most_regions) return nullptr;
    const bool roomy = live_regions_ < (kind == Region::Kind::buffer ? 96 : 32);
    std::uint64_t gap = roomy ? wide_gap : narrow_gap;
    const std::uint64_t extent = (buffer.bytes / small_page + 1) * small_page;
    for (int laps = 0; laps < 3;) {
        const Address end = cursor_ + gap + extent + gap;
        if (!in_device_range(end)) {
            cursor_ = device_range_start;
            if (++laps == 2) gap = narrow_gap;
            continue;
        }
        auto other = regions_.lower_bound(cursor_);
        while (other != regions_.end() && other->first < end && other->second->freed) other = regions_.erase(other);
        if (other != regions_.end() && other->first < end) {
            cursor_ = other->first + (other->second->buffer.bytes / small_page + 1) * small_page;
            continue;
        }
        const Address start = cursor_ + gap;
        cursor_ = start + extent;
        ++live_regions_;
        live_bytes_ += buffer.bytes;
        return (regions_[start] = std::make_unique<Region>(kind, std::move(buffer), start, footprint)).get();
    }
    return nullptr;
}

void Memory::release(Address start) {
    const auto found = regions_.find(start);
    if (found == regions_.end() || found->second->freed) return;
    Region& region = *found->second;
    region.freed = true;
    region.drop_pages();
    --live_regions_;
    live_bytes_ -= region.buffer.bytes;
}

Region* Memory::nearest(Address address) {
    const auto above = regions_.upper_bound(address);
    Region* best = nullptr;
    std::uint64_t distance = wide_gap;
    if (above != regions_.begin()) {
        Region* below = std::prev(above)->second.get();
        if (address - below->start <= below->buffer.bytes) return below;
        if (const std::uint64_t past = address - below->start - below->buffer.bytes; past < distance) {
            best = below;
            distance = past;
        }
    }
    return above != regions_.end() && above->first - address < distance ? above->second.get() : best;
}

}  // namespace kgrade::emulator
