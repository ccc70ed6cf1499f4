// What one warp's request costs in the unit that serves L1 and shared memory.
#pragma once

#include <array>
#include <span>

#include "emulator/machine/observer.hpp"
#include "emulator/survey/footprint.hpp"

namespace kgrade::emulator {

/// The cache lines of a global request.
class RequestLines {
public:
    struct Line {
        std::uint64_t number;
        std::array<std::uint32_t, sectors_per_line> bytes;  ///< A bit for each that is used.

        [[nodiscard]] SectorMask sectors() const;
    };

    explicit RequestLines(const Request& request);
    [[nodiscard]] std::span<const Line> all() const { return {lines_.data(), count_}; }

private:
    std::array<Line, warp_size> lines_;
    std::size_t count_ = 0;
};

// Each adds the request to `workload`, `weight` times.
void count_global(const Request& request, const RequestLines& lines, double weight, Workload& workload);
/// `bytes` is the width that ptxas gives it. For an atomic on floats, it returns how many tries the warp needs alone.
unsigned count_shared(const Request& request, unsigned bytes, double weight, Workload& workload);
void count_tries(double tries, Workload& workload);
void count_constant(const Request& request, double weight, Workload& workload);
void count_local(const Request& request, double weight, Workload& workload);

}  // namespace kgrade::emulator
