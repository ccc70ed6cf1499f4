#include "emulator/machine/region.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/program/program.hpp"
#include "system/arithmetic.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

/// Below this size a region is one page, so a warp's request is served in one piece.
constexpr std::uint64_t single_page_limit = mebibyte;
constexpr std::uint64_t footprint_limit = gibibyte;

std::uint64_t painted_bytes(const Page& page) { return page.bytes.size() + page.marks.size() * sizeof(Origin); }
std::uint64_t host_bytes(const Page& page) { return painted_bytes(page) + page.lineages.size() * sizeof(Lineage); }

void paint_poison(Page& page, std::uint32_t word) {
    const ValueGroup group{{word, word, word, word}};
    for (std::size_t at = 0; at < page.bytes.size(); at += sizeof group) {
        std::memcpy(&page.bytes[at], &group, sizeof group);
    }
}

void paint_values(Page& page, const Recipe& recipe) {
    for (std::size_t at = 0; at < page.bytes.size(); at += sizeof(ValueGroup)) {
        const ValueGroup group = value_group(recipe, (page.offset + at) / sizeof(ValueGroup));
        std::memcpy(&page.bytes[at], &group, sizeof group);
    }
}

}  // namespace

Region::Region(Kind of_kind, Buffer described, Address at, Footprint& footprint)
    : kind(of_kind),
      buffer(std::move(described)),
      start(at),
      footprint_(footprint),
      page_bytes_(buffer.bytes < single_page_limit ? single_page_limit : small_page_bytes) {}

Region::~Region() { drop_pages(); }

Page& Region::find_page(std::uint64_t offset) {
    const std::uint64_t first = offset & ~(page_bytes_ - 1);
    const auto found = pages_.find(first);
    if (found != pages_.end()) {
        recent_ = &found->second;
    } else {
        recent_ = &make_page(first);
    }
    return *recent_;
}

Page& Region::make_page(std::uint64_t offset) {
    if (footprint_.bytes > footprint_limit) throw Unsupported{Feature::memory_touched};
    Page& page = pages_[offset];
    ++footprint_.pages_made;
    page.serial = footprint_.pages_made;
    page.offset = offset;
    page.size = std::min(page_bytes_, buffer.bytes - offset);
    page.lead = start % word_bytes;
    page.bytes.resize(round_up(page.lead + page.size, sizeof(ValueGroup)));
    if (!read_only()) page.marks.resize(words_in(page.bytes.size()));
    page.lineages.resize(page.marks.size(), unknown_lineage);
    footprint_.bytes += host_bytes(page);
    footprint_.bytes_made += painted_bytes(page);
    paint(page);
    return page;
}

void Region::paint(Page& page) const {
    const Origin mark = background_ == Background::poison ? never_written : is_set;
    std::fill(page.marks.begin(), page.marks.end(), mark);
    switch (background_) {
        case Background::poison: paint_poison(page, poison_word_for(size_of(buffer.type))); break;
        case Background::fill: std::fill(page.bytes.begin(), page.bytes.end(), std::byte{fill_}); break;
        case Background::recipe: paint_values(page, recipe_); break;
    }
}

void Region::drop_pages() {
    for (const auto& entry : pages_) footprint_.bytes -= host_bytes(entry.second);
    pages_.clear();
    recent_ = nullptr;
}

void Region::poison() {
    background_ = Background::poison;
    // Shared memory is poisoned for every block, so a lone page is worth keeping.
    if (pages_.size() > 1) drop_pages();
    for (auto& entry : pages_) paint(entry.second);
}

void Region::generate(const Recipe& recipe) {
    background_ = Background::recipe;
    recipe_ = recipe;
    drop_pages();
}

Region::Run Region::first_run(std::uint64_t offset, std::uint64_t bytes) {
    Page& page = page_at(offset);
    const std::uint64_t at = offset - page.offset;
    return {page, page.lead + at, std::min(bytes, page.size - at)};
}

void Region::Run::mark_set() const {
    if (page.marks.empty()) return;
    const std::uint64_t words = words_in(at + bytes) - at / word_bytes;
    std::fill_n(&page.mark_at(at), words, is_set);
    std::fill_n(&page.lineage_at(at), words, unknown_lineage);
}

void Region::fill(std::uint64_t offset, std::uint64_t bytes, std::uint8_t value) {
    if (bytes == buffer.bytes) {
        background_ = Background::fill;
        fill_ = value;
        drop_pages();
        return;
    }
    for (std::uint64_t done = 0; done < bytes;) {
        const Run run = first_run(offset + done, bytes - done);
        std::memset(run.data(), value, run.bytes);
        run.mark_set();
        done += run.bytes;
    }
}

void Region::write(std::uint64_t offset, std::span<const std::byte> data) {
    for (std::uint64_t done = 0; done < data.size();) {
        const Run run = first_run(offset + done, data.size() - done);
        std::memcpy(run.data(), &data[done], run.bytes);
        run.mark_set();
        done += run.bytes;
    }
}

void Region::read(std::uint64_t offset, std::span<std::byte> data) {
    for (std::uint64_t done = 0; done < data.size();) {
        const Run run = first_run(offset + done, data.size() - done);
        std::memcpy(&data[done], run.data(), run.bytes);
        done += run.bytes;
    }
}

void Region::copy(std::uint64_t offset, Region& from, std::uint64_t from_offset, std::uint64_t bytes) {
    for (std::uint64_t done = 0; done < bytes;) {
        const Run source = from.first_run(from_offset + done, bytes - done);
        const Run target = first_run(offset + done, source.bytes);
        std::memmove(target.data(), source.data(), target.bytes);

        const bool both_marked = !source.page.marks.empty() && !target.page.marks.empty();
        const bool words_line_up = source.at % word_bytes == 0 && target.at % word_bytes == 0;
        if (both_marked && words_line_up) {
            const std::uint64_t words = words_in(target.bytes);
            std::memmove(&target.page.mark_at(target.at), &source.page.mark_at(source.at), words * sizeof(Origin));
            std::memmove(&target.page.lineage_at(target.at), &source.page.lineage_at(source.at),
                         words * sizeof(Lineage));
        } else {
            target.mark_set();
        }
        done += target.bytes;
    }
}

}  // namespace kgrade::emulator
