// The one way from an instruction to memory. Nothing out of bounds, misaligned or read-only gets past it.
#pragma once

#include <bit>
#include <span>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// Each lane's address is `base + offset` in `space`.
struct Place {
    Operand base;
    std::uint64_t offset = 0;
    Space space = Space::generic;
    unsigned bytes = 0;
};

Request make_request(Warp& warp, const Instruction& instruction, AccessKind kind, LaneMask lanes, Place place);

/// A request for the instruction's own address operand.
inline Request make_request(Warp& warp, const Instruction& in, AccessKind kind, LaneMask lanes) {
    return make_request(warp, in, kind, lanes,
                        {.base = in.a, .offset = in.offset, .space = in.space, .bytes = in.bytes});
}

/// Those bytes of each lane's access that the source asks for: all, unless the compiler widened a load.
inline ByteMask bytes_in_source(const Request& request) {
    const auto every_byte = static_cast<ByteMask>((Bits{1} << request.bytes) - 1);
    return every_byte & ~request.instruction.added_bytes;
}

/// How far from each lane's address they reach.
inline unsigned reach_in_source(const Request& request) { return std::bit_width(bytes_in_source(request)); }

/// Splits a request by page, and tells the observers. Lanes that may not have their way are reported and left out.
class AccessWalk {
public:
    /// `values` are the words of a store.
    explicit AccessWalk(Request& request, std::span<const RowId> values = {});
    /// Moves `access` on to the next page. False at the end.
    bool next();

    Access access;
    LaneMask refused = 0;

private:
    void translate_local();
    Region* region_near(Address address);
    [[nodiscard]] bool allows(const Region& region, Address address) const;
    void refuse(const Region* region, unsigned lane);
    // Both give lanes that fall on the page at `base`, at an aligned offset up to `last`, and set their offsets.
    LaneMask match_leading_lanes(Address base, std::uint32_t last);
    LaneMask match_all_lanes(Address base, std::uint32_t last);

    Request& request_;
    LaneMask remaining_;
    const unsigned reach_;    ///< Only so many bytes need be in bounds.
    bool scattered_ = false;  ///< The last page served so few lanes that trying them all on the next is a waste.
};

/// The origin of the word, or less, that `lane` reads at `offset` in the access's page.
Origin origin_at(const Access& access, unsigned lane, std::uint32_t offset);

/// Fills one row for each word of the request. Less than a word is zero-extended.
void load(Request& request, std::span<const RowId> rows);
void store(Request& request, std::span<const RowId> rows);

}  // namespace kgrade::emulator
