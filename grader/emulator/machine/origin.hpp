// Every lane of every register, and every word of writable memory, is either set or carries the origin of the unset
// value that it was computed from. Copying such values is harmless; the checks speak only where one is used.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "result/finding.hpp"

namespace kgrade::emulator {

using Origin = std::uint16_t;

constexpr Origin is_set = 0;
constexpr Origin never_written = 1;  ///< Becomes a recorded origin when an instruction reads it.
/// The emulator's own ignorance: the result of a refused load or of an instruction that it lacks, or memory that blocks
/// left out of a sample may have written.
constexpr Origin unknowable = 2;
constexpr Origin folded_nan = 3;  ///< Becomes a recorded origin, too.
constexpr Origin first_recorded = 4;

struct UnsetValueOrder {
    bool operator()(const UnsetValue& a, const UnsetValue& b) const {
        return std::tie(a.kind, a.where.line, a.where.file, a.name) <
               std::tie(b.kind, b.where.line, b.where.file, b.name);
    }
};

class Origins {
public:
    Origin record(const UnsetValue& source) {
        if (const auto known = numbers_.find(source); known != numbers_.end()) return known->second;
        if (sources_.size() + first_recorded > 0xFFFF) return 0xFFFF;
        sources_.push_back(source);
        return numbers_[source] = static_cast<Origin>(sources_.size() - 1 + first_recorded);
    }

    [[nodiscard]] const UnsetValue& operator[](Origin origin) const { return sources_.at(origin - first_recorded); }

private:
    std::vector<UnsetValue> sources_;
    std::map<UnsetValue, Origin, UnsetValueOrder> numbers_;
};

}  // namespace kgrade::emulator
