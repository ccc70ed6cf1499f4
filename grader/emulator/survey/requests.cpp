#include "emulator/survey/requests.hpp"

#include <algorithm>
#include <bit>

#include "emulator/machine/warp.hpp"

namespace kgrade::emulator {
namespace {

/// A word from each of the 32 banks.
constexpr unsigned bytes_of_pass = 128;
/// Four lines are looked up at once, unless two meet in the table.
constexpr double passes_to_find_line = 0.36;
/// A load, and a compare-and-swap.
constexpr double passes_per_try = 3.4;
constexpr double instructions_per_try = 5;

enum class Repeats : std::uint8_t { share_a_pass, take_turns };

/// The most units of `bytes` that are wanted from one bank.
unsigned deepest_bank(const Request& request, LaneMask lanes, unsigned bytes, Repeats repeats) {
    const unsigned shift = std::countr_zero(bytes);
    const unsigned banks = bytes_of_pass / bytes;
    std::array<std::array<Word, warp_size>, warp_size> queues;
    std::array<std::uint8_t, warp_size> lengths{};
    unsigned deepest = 0;
    for (const unsigned lane : EachLane{lanes}) {
        const Word unit = request.low[lane] >> shift;
        const unsigned bank = unit & (banks - 1);
        unsigned place = repeats == Repeats::take_turns ? lengths[bank] : 0;
        while (place < lengths[bank] && queues[bank][place] != unit) ++place;
        if (place < lengths[bank]) continue;
        queues[bank][place] = unit;
        deepest = std::max<unsigned>(deepest, ++lengths[bank]);
    }
    return deepest;
}

/// Whether every lane has the address of the one whose number differs in `bit`.
bool lanes_pair_up(const Request& request, unsigned bit) {
    for (const unsigned lane : EachLane{request.lanes}) {
        if (has_lane(request.lanes, lane ^ bit) && request.low[lane] != request.low[lane ^ bit]) return false;
    }
    return true;
}

struct Passes {
    unsigned taken = 0;
    unsigned fewest = 0;  ///< With no two lanes in one bank.
};

/// Wide accesses go half or a quarter of a warp at a time, or twice that where the lanes of a shared load pair up.
Passes passes_of(const Request& request, unsigned bytes, bool may_pair) {
    const unsigned unit = std::clamp(bytes, word_bytes, 4 * word_bytes);
    unsigned group = bytes_of_pass / unit;
    if (may_pair && group < warp_size && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2))) group *= 2;

    Passes passes;
    for (unsigned first = 0; first < warp_size; first += group) {
        const LaneMask lanes = request.lanes & (first_lanes(group) << first);
        if (lanes == 0) continue;
        passes.taken += deepest_bank(request, lanes, unit, Repeats::share_a_pass);
        ++passes.fewest;
    }
    return passes;
}

/// The most lanes of those in `lanes` that have one address.
unsigned most_on_one_address(const Request& request, LaneMask lanes) {
    unsigned most = 0;
    while (lanes != 0) {
        const Word address = request.low[first_lane(lanes)];
        LaneMask same = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) same |= lane_bit_if(request.low[lane] == address, lane);
        most = std::max<unsigned>(most, std::popcount(same & lanes));
        lanes &= ~same;
    }
    return most;
}

unsigned different_addresses(const Request& request) {
    unsigned count = 0;
    for (LaneMask lanes = request.lanes; lanes != 0; ++count) {
        const Word address = request.low[first_lane(lanes)];
        for (unsigned lane = 0; lane < warp_size; ++lane) lanes &= ~lane_bit_if(request.low[lane] == address, lane);
    }
    return count;
}

/// ptxas has a warp add up its own integers first, where it can see that all go to one address.
bool is_combined_in_warp(const Request& request) {
    return !request.instruction.type.is_float() && different_addresses(request) == 1;
}

unsigned atomic_rounds_of(const Request& request) {
    if (is_combined_in_warp(request)) return 1;
    unsigned rounds = 0;
    for (LaneMask lanes = request.lanes; lanes != 0;) {
        const Word sector = request.low[first_lane(lanes)] / sector_bytes;
        LaneMask inside = 0;
        for (const unsigned lane : EachLane{lanes})
            inside |= lane_bit_if(request.low[lane] / sector_bytes == sector, lane);
        rounds += most_on_one_address(request, inside);
        lanes &= ~inside;
    }
    return rounds;
}

}  // namespace

SectorMask RequestLines::Line::sectors() const {
    SectorMask mask = 0;
    for (unsigned sector = 0; sector < sectors_per_line; ++sector) mask |= lane_bit_if(bytes[sector] != 0, sector);
    return mask;
}

RequestLines::RequestLines(const Request& request) {
    const std::uint32_t first_bytes = ~std::uint32_t{0} >> (sector_bytes - request.bytes);
    std::uint64_t highest = 0;
    for (const unsigned lane : EachLane{request.lanes}) {
        const std::uint64_t number = request.address(lane) / cache_line_bytes;
        // Lanes mostly go up through memory, which needs no search.
        std::size_t place = number > highest ? 0 : count_;
        while (place > 0 && lines_[place - 1].number != number) --place;
        if (place == 0) {
            lines_[count_] = {number, {}};
            place = ++count_;
        }
        highest = std::max(highest, number);
        const Word offset = request.low[lane] % cache_line_bytes;
        lines_[place - 1].bytes[offset / sector_bytes] |= first_bytes << (offset % sector_bytes);
    }
}

void count_global(const Request& request, const RequestLines& lines, double weight, Workload& workload) {
    const unsigned lanes = std::popcount(request.lanes);
    if (request.kind == AccessKind::update) {
        workload.atomics += weight;
        workload.atomic_lanes += weight * lanes;
        workload.atomic_rounds += weight * atomic_rounds_of(request);

        return;
    }

    unsigned bytes = 0;
    unsigned sectors = 0;
    unsigned full_sectors = 0;
    for (const RequestLines::Line& line : lines.all()) {
        for (const std::uint32_t used : line.bytes) {
            if (used == 0) continue;
            const bool is_full = used == ~std::uint32_t{0};
            bytes += is_full ? sector_bytes : std::popcount(used);
            ++sectors;
            if (is_full) ++full_sectors;
        }
    }
    const auto line_count = static_cast<double>(lines.all().size());
    const bool is_dense = bytes == lanes * request.bytes && sectors <= bytes / sector_bytes + 2;
    if (request.bytes <= word_bytes && is_dense && lanes > 1) workload.narrow_accesses += weight;
    const double passes =
        std::max<double>(passes_of(request, request.bytes, false).taken, passes_to_find_line * line_count);

    if (request.kind == AccessKind::load) {
        workload.global_loads += weight;
        workload.load_lanes += weight * lanes;
        workload.load_bytes += weight * bytes;
        workload.load_sectors += weight * sectors;
        workload.load_lines += weight * line_count;
        workload.load_passes += weight * passes;
        return;
    }
    workload.global_stores += weight;
    workload.store_lanes += weight * lanes;
    workload.store_bytes += weight * bytes;
    workload.store_sectors += weight * sectors;
    workload.store_lines += weight * line_count;
    workload.store_passes += weight * passes;
    workload.partial_sectors += weight * (sectors - full_sectors);
}

void count_tries(double tries, Workload& workload) {
    workload.shared_atomic_passes += tries * passes_per_try;
    workload.instructions += tries * instructions_per_try;
    workload.retry_instructions += tries * instructions_per_try;
}

unsigned count_shared(const Request& request, unsigned bytes, double weight, Workload& workload) {
    if (request.kind == AccessKind::update) {
        const unsigned turns = deepest_bank(request, request.lanes, word_bytes, Repeats::take_turns);
        if (!request.instruction.type.is_float()) {
            workload.shared_atomic_passes += weight * (is_combined_in_warp(request) ? 1 : turns);
            return 0;
        }
        // Floats are tried again until each lane has had its turn.
        count_tries(weight * turns, workload);
        return turns;
    }

    const Passes passes = passes_of(request, bytes, request.kind == AccessKind::load);
    workload.bank_conflicts += weight * (passes.taken - passes.fewest);
    if (request.kind == AccessKind::load) {
        workload.shared_loads += weight;
        workload.shared_load_lanes += weight * std::popcount(request.lanes);
        workload.shared_load_passes += weight * passes.taken;
    } else {
        workload.shared_stores += weight;
        workload.shared_store_passes += weight * passes.taken;
    }
    return 0;
}

void count_constant(const Request& request, double weight, Workload& workload) {
    workload.constant_reads += weight * different_addresses(request);
}

/// The threads' stacks are interleaved word by word, so each different word of them is one cache line.
void count_local(const Request& request, double weight, Workload& workload) {
    workload.local_accesses += weight;
    workload.local_passes += weight * static_cast<double>(different_addresses(request) * words_in(request.bytes));
}

}  // namespace kgrade::emulator
