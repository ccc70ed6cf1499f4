#include "emulator/checks/traffic.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "system/arithmetic.hpp"

namespace kgrade::emulator {
namespace {

constexpr unsigned sector_bytes = 32;
constexpr unsigned sectors_per_cache_line = 4;
/// A word from each of the 32 banks.
constexpr unsigned bytes_per_pass = 128;

/// The sectors that a request touches. Lanes mostly go up through memory, which is the case that needs no search.
class SectorSet {
public:
    /// `bytes` has a bit for each that is used.
    void add(Address sector, std::uint32_t bytes) {
        if (sector <= highest_) {
            for (unsigned i = count_; i > 0; --i) {
                if (sectors_[i - 1] != sector) continue;
                used_[i - 1] |= bytes;
                return;
            }
        }
        if (!has_line_of(sector)) ++cache_lines_;
        highest_ = std::max(highest_, sector);
        sectors_[count_] = sector;
        used_[count_] = bytes;
        ++count_;
    }

    [[nodiscard]] GlobalTraffic traffic() const {
        unsigned bytes = 0;
        for (unsigned i = 0; i < count_; ++i) bytes += std::popcount(used_[i]);
        const auto ideal = static_cast<unsigned>(divide_up(bytes, sector_bytes));
        return {.sectors = count_, .cache_lines = cache_lines_, .ideal_sectors = ideal};
    }

private:
    [[nodiscard]] bool has_line_of(Address sector) const {
        const Address line = sector / sectors_per_cache_line;
        if (sector > highest_) return count_ > 0 && highest_ / sectors_per_cache_line == line;
        for (unsigned i = 0; i < count_; ++i) {
            if (sectors_[i] / sectors_per_cache_line == line) return true;
        }
        return false;
    }

    std::array<Address, warp_size> sectors_;
    std::array<std::uint32_t, warp_size> used_;
    unsigned count_ = 0;
    unsigned cache_lines_ = 0;
    Address highest_ = 0;
};

/// Then no two words share a bank. Most requests are like that.
bool fit_in_one_pass(const Request& request, LaneMask lanes) {
    const Word base = request.low[first_lane(lanes)];
    LaneMask beyond = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        beyond |= lane_bit_if(request.low[lane] - base >= bytes_per_pass, lane);
    }
    return (beyond & lanes) == 0;
}

/// The most different units that are wanted from one bank. A unit is `1 << unit_shift` bytes, and as many neighbouring
/// banks count as one.
unsigned passes_for(const Request& request, LaneMask lanes, unsigned unit_shift) {
    const unsigned banks = bytes_per_pass >> unit_shift;
    std::array<std::array<Word, warp_size>, warp_size> queues;
    std::array<std::uint8_t, warp_size> lengths{};
    for (const unsigned lane : EachLane{lanes}) {
        const Word unit = request.low[lane] >> unit_shift;
        const unsigned bank = unit & (banks - 1);
        unsigned place = 0;
        while (place < lengths[bank] && queues[bank][place] != unit) ++place;
        if (place < lengths[bank]) continue;
        queues[bank][place] = unit;
        ++lengths[bank];
    }
    return *std::max_element(lengths.begin(), lengths.end());
}

}  // namespace

GlobalTraffic global_traffic(const Request& request) {
    const std::uint32_t first_bytes = ~std::uint32_t{0} >> (sector_bytes - request.bytes);
    SectorSet sectors;
    for (const unsigned lane : EachLane{request.lanes}) {
        sectors.add(request.address(lane) / sector_bytes, first_bytes << (request.low[lane] % sector_bytes));
    }
    return sectors.traffic();
}

unsigned fewest_passes(const Request& request) {
    if (request.bytes <= word_bytes) return 1;
    const unsigned lanes_per_pass = bytes_per_pass / request.bytes;
    unsigned passes = 0;
    for (unsigned first = 0; first < warp_size; first += lanes_per_pass) {
        if ((request.lanes & (first_lanes(lanes_per_pass) << first)) != 0) ++passes;
    }
    return passes;
}

unsigned bank_conflicts(const Request& request) {
    const unsigned unit_shift = std::countr_zero(std::max(request.bytes, word_bytes));
    const unsigned lanes_per_pass = bytes_per_pass >> unit_shift;
    unsigned conflicts = 0;
    for (unsigned first = 0; first < warp_size; first += lanes_per_pass) {
        const LaneMask lanes = request.lanes & (first_lanes(lanes_per_pass) << first);
        if (lanes == 0 || fit_in_one_pass(request, lanes)) continue;
        conflicts += passes_for(request, lanes, unit_shift) - 1;
    }
    return conflicts;
}

}  // namespace kgrade::emulator
