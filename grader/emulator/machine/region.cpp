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

ByteMask bytes_in_word(std::size_t byte, unsigned count) {
    return (all_bytes_of_word >> (word_bytes - std::min(count, word_bytes)) << (byte % word_bytes)) & all_bytes_of_word;
}

}  // namespace

Origin Page::origin_of(std::size_t byte, unsigned count) const {
    const std::size_t word = byte / word_bytes;
    if (marks[word] == is_set || set_bytes.empty()) return marks[word];
    const ByteMask wanted = bytes_in_word(byte, count);
    const ByteMask set = set_bytes[word] & wanted;
    const bool counts_as_set = marks[word] == unknowable ? set == wanted : set != 0;
    return counts_as_set ? is_set : marks[word];
}

void Page::mark(std::size_t byte, unsigned count, Origin origin) {
    const std::size_t word = byte / word_bytes;
    ByteMask set = set_bytes.empty() ? 0 : set_bytes[word];
    if (marks[word] == is_set) set = all_bytes_of_word;
    if (origin == is_set) {
        set |= bytes_in_word(byte, count);
        if (set == all_bytes_of_word) marks[word] = is_set;
    } else {
        set &= ~bytes_in_word(byte, count);
        marks[word] = origin;
    }
    if (marks[word] == is_set) return;
    if (set != 0) set_bytes.resize(marks.size());
    if (!set_bytes.empty()) set_bytes[word] = set;
}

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

Origin Region::origin_at(std::uint64_t offset) const {
    const auto found = pages_.find(offset & ~(page_bytes_ - 1));
    if (found == pages_.end()) return background_ == Background::poison ? never_written : is_set;
    const Page& page = found->second;
    return page.marks.empty() ? is_set : page.origin_of(offset - page.offset, word_bytes);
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
    page.set_bytes.clear();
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
    site_of_source = 0;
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
    for (std::uint64_t byte = at; byte < at + bytes; byte += word_bytes - byte % word_bytes) {
        page.mark(byte, at + bytes - byte, is_set);
        page.lineage_at(byte) = unknown_lineage;
    }
}

void Region::Run::take_marks_of(const Run& source) const {
    const bool words_line_up = at % word_bytes == 0 && source.at % word_bytes == 0;
    const std::uint64_t words = words_line_up ? bytes / word_bytes : 0;
    const auto move_words = [&](auto& to, const auto& from) {
        std::memmove(&to[at / word_bytes], &from[source.at / word_bytes], words * sizeof to[0]);
    };
    if (!page.set_bytes.empty() || !source.page.set_bytes.empty()) {
        page.set_bytes.resize(page.marks.size());
        source.page.set_bytes.resize(source.page.marks.size());
        move_words(page.set_bytes, source.page.set_bytes);
    }
    move_words(page.marks, source.page.marks);
    move_words(page.lineages, source.page.lineages);
    for (std::uint64_t byte = words * word_bytes; byte < bytes; ++byte) {
        page.mark(at + byte, 1, source.page.origin_of(source.at + byte, 1));
        page.lineage_at(at + byte) = unknown_lineage;
    }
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
    if (is_output() && bytes == buffer.bytes) site_of_source = from.buffer.host_site;
    for (std::uint64_t done = 0; done < bytes;) {
        const Run source = from.first_run(from_offset + done, bytes - done);
        const Run target = first_run(offset + done, source.bytes);
        std::memmove(target.data(), source.data(), target.bytes);

        const bool both_marked = !source.page.marks.empty() && !target.page.marks.empty();
        if (both_marked) {
            target.take_marks_of(source);
        } else {
            target.mark_set();
        }
        done += target.bytes;
    }
}

}  // namespace kgrade::emulator
