#pragma once

#include <string>

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {

/// Longer strings are cut.
constexpr std::size_t longest_text = 4096;

/// One thread's view of memory, for `printf` and `assert`. Debugging output is never held against a kernel, so nothing
/// is checked or observed: it may show unset values or follow bad pointers.
class ThreadMemory {
public:
    ThreadMemory(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

    /// Zero outside every region.
    Bits number(Address address, unsigned bytes);
    std::string text(Address address);

    /// Zero if the call has too few.
    Bits argument(const CallSite& site, std::size_t index);
    /// Does nothing unless the call takes a result of this size.
    void set_result(const CallSite& site, Word result);

private:
    Bits read(Region* region, Address address, unsigned bytes);

    Warp& warp_;
    unsigned lane_;
};

}  // namespace kgrade::emulator
