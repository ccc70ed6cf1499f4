// The one way from an instruction to memory. Nothing out of bounds gets past it.
#pragma once

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

/// A request for the address `base + offset` in `space`.
Request make_request(Warp& warp, const Instruction& instruction, AccessKind kind, LaneMask lanes, Operand base,
                     std::uint64_t offset, Space space, unsigned bytes);

/// A request for the instruction's own address operand.
inline Request make_request(Warp& warp, const Instruction& instruction, AccessKind kind, LaneMask lanes) {
    return make_request(warp, instruction, kind, lanes, instruction.a, instruction.offset, instruction.space,
                        instruction.bytes);
}

/// Splits a request by page, and tells the observers. Lanes that may not have their way are reported and left out.
class AccessWalk {
public:
    explicit AccessWalk(Request& request, std::span<const RowId> values = {});
    /// Moves `access` on to the next page. False at the end.
    bool next();

    Access access;
    LaneMask refused = 0;

private:
    void translate_local();
    Region* region_near(Address address);
    void refuse(const Region* region, LaneMask lanes);

    Request& request_;
    LaneMask remaining_;
    bool scattered_ = false;  ///< The last page served so few lanes that trying them all on the next is a waste.
};

/// The origin of a word that `lane` reads at `offset` in the access's page.
Origin origin_at(const Access& access, unsigned lane, std::uint32_t offset);

/// Fills one row for each word of the request. Less than a word is zero-extended.
void load(Request& request, std::span<const RowId> rows);
void store(Request& request, std::span<const RowId> rows);

}  // namespace kgrade::emulator
