// Every lane of every register, and every byte of writable memory, is either set or carries the origin of the unset
// value that it was computed from. Copying such values is harmless; there is a finding only where one is used.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "emulator/program/lanes.hpp"
#include "result/finding.hpp"

namespace kgrade::emulator {

using Origin = std::uint16_t;
using OriginRow = std::array<Origin, warp_size>;

constexpr Origin is_set = 0;
/// Becomes a recorded origin when an instruction reads it.
constexpr Origin never_written = 1;
/// The emulator's own ignorance: the result of a refused load or of an instruction that it lacks, or memory that blocks
/// left out of a sample may have written.
constexpr Origin unknowable = 2;
/// The NaN that the compiler folds arithmetic on an unset float into. Becomes a recorded origin, too.
constexpr Origin folded_nan = 3;
constexpr Origin first_recorded = 4;
constexpr Origin last_origin = 0xFFFF;

/// What the recorded origins stand for.
class Origins {
public:
    /// Equal sources get the same origin. Once all are taken, every new source gets the last.
    Origin record(const UnsetValue& source);
    [[nodiscard]] const UnsetValue& operator[](Origin origin) const { return sources_.at(origin - first_recorded); }
    /// Makes a recorded origin the finding's evidence, and its line the related one.
    void explain(Finding& finding, Origin origin) const;

private:
    struct Order {
        bool operator()(const UnsetValue& a, const UnsetValue& b) const;
    };

    std::vector<UnsetValue> sources_;
    std::map<UnsetValue, Origin, Order> origins_;
};

}  // namespace kgrade::emulator
