#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "device/device.hpp"
#include "emulator/machine/lineage.hpp"
#include "emulator/machine/origin.hpp"

namespace kgrade::emulator {

/// The size of a large region's pages. A small region is one page.
constexpr std::uint64_t small_page_bytes = 4096;

struct Page {
    std::uint64_t serial = 0;  ///< Never reused, so that observers can keep records beside the page.
    std::uint64_t offset = 0;  ///< Within the region.
    std::uint32_t size = 0;
    /// The page's words are those of the address space. So for a shared array of bytes that starts within a word, this
    /// many unused bytes come first.
    std::uint32_t lead = 0;
    std::vector<std::byte> bytes;
    // One for each word. Empty where kernels cannot write.
    std::vector<Origin> marks;
    std::vector<Lineage> lineages;
    /// For each word whose mark is not `is_set`, the bytes that are set even so. Empty until one is.
    std::vector<std::uint8_t> set_bytes;

    /// Of the word that holds this byte of the page.
    Lineage& lineage_at(std::size_t byte) { return lineages[byte / word_bytes]; }

    // Of `count` bytes from `byte` on, as far as they lie in one word.
    /// They count as set if any is, since a word may hold padding, or the last of an array of bytes.
    [[nodiscard]] Origin origin_of(std::size_t byte, unsigned count) const;
    void mark(std::size_t byte, unsigned count, Origin origin);
};

/// The host memory that all regions' pages take together.
struct Footprint {
    std::uint64_t bytes = 0;
    // These two count the pages that have been dropped as well.
    std::uint64_t pages_made = 0;
    std::uint64_t bytes_made = 0;
};

/// One buffer or variable, in any memory. Pages come into being when touched, so size alone costs nothing; one too many
/// throws Unsupported. Offsets must be in range.
class Region {
public:
    enum class Kind : std::uint8_t { buffer, variable, constant, parameters, shared, stack };

    Region(Kind of_kind, Buffer described, Address at, Footprint& footprint);
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    ~Region();

    Page& page_at(std::uint64_t offset) {
        if (recent_ != nullptr && offset - recent_->offset < recent_->size) return *recent_;
        return find_page(offset);
    }
    [[nodiscard]] const std::unordered_map<std::uint64_t, Page>& pages() const { return pages_; }
    /// Of the word at `offset`. It makes no page.
    [[nodiscard]] Origin origin_at(std::uint64_t offset) const;

    [[nodiscard]] bool holds(Address address, std::uint64_t bytes) const {
        // An address before the start wraps round to a huge offset.
        return !freed && bytes <= buffer.bytes && address - start <= buffer.bytes - bytes;
    }
    [[nodiscard]] bool is_global() const { return kind == Kind::buffer || kind == Kind::variable; }
    [[nodiscard]] bool is_input() const { return kind == Kind::buffer && buffer.role == BufferRole::input; }
    /// An in/out array is one too.
    [[nodiscard]] bool is_output() const { return kind == Kind::buffer && buffer.holds_answers(); }
    [[nodiscard]] bool read_only() const { return is_input() || kind == Kind::constant || kind == Kind::parameters; }

    void poison();
    void generate(const Recipe& recipe);
    void fill(std::uint64_t offset, std::uint64_t bytes, std::uint8_t value);
    void write(std::uint64_t offset, std::span<const std::byte> data);
    void read(std::uint64_t offset, std::span<std::byte> data);
    /// Unset bytes stay unset, and whole words keep their lineage.
    void copy(std::uint64_t offset, Region& from, std::uint64_t from_offset, std::uint64_t bytes);
    void drop_pages();

    const Kind kind;
    const Buffer buffer;
    const Address start;
    bool freed = false;
    /// Of an output that has been copied whole from a cudaMalloc buffer: the call that made that. Else 0.
    std::uint64_t site_of_source = 0;

private:
    /// What untouched pages hold.
    enum class Background : std::uint8_t { poison, fill, recipe };

    /// As much of a range as lies on its first page.
    struct Run {
        Page& page;
        std::uint64_t at;  ///< Within the page.
        std::uint64_t bytes;

        [[nodiscard]] std::byte* data() const { return &page.bytes[at]; }
        void mark_set() const;
        /// `source` is at least as long, and both have marks.
        void take_marks_of(const Run& source) const;
    };

    Run first_run(std::uint64_t offset, std::uint64_t bytes);
    Page& find_page(std::uint64_t offset);
    Page& make_page(std::uint64_t offset);
    void paint(Page& page) const;

    Footprint& footprint_;
    std::uint64_t page_bytes_;
    Background background_ = Background::poison;
    std::uint8_t fill_ = 0;
    Recipe recipe_;
    std::unordered_map<std::uint64_t, Page> pages_;  ///< By offset.
    Page* recent_ = nullptr;
};

}  // namespace kgrade::emulator
