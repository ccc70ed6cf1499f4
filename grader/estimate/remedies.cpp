#include "estimate/remedies.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/traits.hpp"
#include "protocol/limits.hpp"

namespace kgrade {
namespace {

/// Of its requests. With fewer extra passes, a kernel is not said to scatter them.
constexpr double least_share = 0.1;

/// Of loads in flight, of outputs to a thread, or of floats in a vector.
constexpr double usual_step = 4;
constexpr std::uint32_t usual_block_threads = 256;
constexpr int usual_registers = 32;

/// A request that is off a line's start takes two.
double lines_needed(double requests, double bytes) { return requests + bytes / cache_line_bytes; }

double scattered_load_passes(const Workload& work) {
    return std::max(std::max(work.load_lines, work.load_passes) - lines_needed(work.global_loads, work.load_bytes),
                    0.0);
}

double scattered_store_sectors(const Workload& work) {
    return std::max(work.store_sectors - work.global_stores - work.store_bytes / sector_bytes, 0.0);
}

void scale_overhead(Workload& work, double factor) {
    work.instructions -= (1 - factor) * overhead_in(work);
    work.logic *= factor;
}

/// Each tally that a load or its warp causes.
void scale_loads(Workload& work, double factor) {
    work.instructions -= (1 - factor) * work.global_loads;
    work.global_loads *= factor;
    work.load_bytes *= factor;
    work.load_passes *= factor;
    work.load_batches *= factor;
    work.cold_batches *= factor;
    work.load_lines = std::max(factor * work.load_lines, work.first_lines);
    work.load_sectors = std::max(factor * work.load_sectors, work.first_sectors);
}

void scale_path(LaunchCounts& counts, double factor) {
    counts.path.load_waits *= factor;
    counts.path.cycles *= factor;
}

void drop_reuse(LaunchCounts& counts, BufferUse::Kind kind) {
    for (BufferUse& use : counts.buffers) {
        if (use.kind == kind) use.reuse.clear();
    }
}

/// Blocks then share no sectors of a buffer that they would fill anyway, and use whole lines.
void tidy_buffers(LaunchCounts& counts, BufferUse::Kind kind, double most_bytes) {
    for (BufferUse& use : counts.buffers) {
        if (use.kind != kind) continue;
        if (use.sectors * sector_bytes > most_bytes) use.overlaps.clear();
        use.sectors = std::min(use.sectors, most_bytes / sector_bytes);
        use.lines = use.sectors / sectors_per_line;
        use.runs = 0;
    }
}

void size_grid(LaunchCounts& counts, double blocks) {
    counts.grid = {static_cast<std::uint32_t>(std::min<double>(std::ceil(blocks), max_grid_x))};
}

/// The same work in `factor` times the blocks. A grid that was too large stays so, since that has its own remedy.
void regroup(LaunchCounts& counts, double factor) {
    const double idle = std::max(static_cast<double>(counts.grid.volume()) - counts.busy_blocks, 0.0);
    counts.busy_blocks = std::max(counts.busy_blocks * factor, 1.0);
    size_grid(counts, counts.busy_blocks + idle * std::min(factor, 1.0));
    counts.longest_block = 1;
    for (BufferUse& use : counts.buffers) {
        for (Overlap& overlap : use.overlaps) overlap.distance = std::max(overlap.distance * factor, 1.0);
    }
}

/// The same work in this many blocks.
void spread(LaunchCounts& counts, double blocks) {
    const double factor = blocks / counts.busy_blocks;
    regroup(counts, factor);
    scale_path(counts, 1 / factor);
}

// Each of these is false if the launch does not have its waste.

bool coalesce_loads(LaunchCounts& counts) {
    Workload& work = counts.workload;
    if (scattered_load_passes(work) <= least_share * work.global_loads) return false;
    const double lines = std::max(work.global_loads, work.load_bytes / cache_line_bytes);
    work.load_passes = work.load_lines = lines;
    work.load_sectors = std::min(work.load_sectors, std::max(work.global_loads, work.load_bytes / sector_bytes));
    work.first_sectors = std::min(work.first_sectors, work.load_sectors);
    work.first_lines = std::min(work.first_lines, work.first_sectors * lines / work.load_sectors);
    work.cold_batches = std::min(work.load_batches, work.first_lines);
    drop_reuse(counts, BufferUse::Kind::read);
    tidy_buffers(counts, BufferUse::Kind::read, work.load_bytes);
    return true;
}

bool coalesce_stores(LaunchCounts& counts) {
    Workload& work = counts.workload;
    if (scattered_store_sectors(work) <= least_share * work.global_stores) return false;
    work.store_passes = work.store_lines = std::max(work.global_stores, work.store_bytes / cache_line_bytes);
    work.store_sectors = std::max(work.global_stores, work.store_bytes / sector_bytes);
    work.partial_sectors = 0;
    drop_reuse(counts, BufferUse::Kind::write);
    tidy_buffers(counts, BufferUse::Kind::write, work.store_bytes);
    return true;
}

/// Where a kernel has both, one index is to blame, so mending either mends the other.
bool coalesce(LaunchCounts& counts, double full_wave, bool for_loads) {
    const bool loads = coalesce_loads(counts);
    const bool stores = coalesce_stores(counts);
    // A run that was one thread's is then shared among many.
    if (counts.busy_blocks < full_wave) spread(counts, full_wave);
    return for_loads ? loads : stores;
}

bool pad_shared_arrays(Workload& work) {
    if (work.bank_conflicts == 0) return false;
    const double kept = 1 - work.bank_conflicts / (work.shared_load_passes + work.shared_store_passes);
    work.shared_load_passes *= kept;
    work.shared_store_passes *= kept;
    return true;
}

/// Each first read is stored once, and every load becomes a shared one.
bool stage_in_shared_memory(LaunchCounts& counts) {
    Workload& work = counts.workload;
    const double different_words = work.first_sectors * sector_bytes / sizeof(float);
    const bool warps_share = work.load_bytes > least_excess * work.first_sectors * sector_bytes;
    if (!warps_share || work.load_lanes <= 2 * least_excess * different_words) return false;
    const double staged = different_words / warp_size;
    const double kept = staged / work.global_loads;
    work.shared_load_passes += work.global_loads;
    work.shared_store_passes += staged;
    work.instructions += 2 * staged;
    work.global_loads = work.load_passes = work.load_lines = work.first_lines = staged;
    work.load_sectors = work.first_sectors;
    work.load_waits *= kept;
    counts.path.load_waits *= kept;
    work.cold_batches = work.load_batches = std::min(work.load_batches, staged);
    drop_reuse(counts, BufferUse::Kind::read);
    return true;
}

/// A thread keeps several outputs in registers, and each value that it loads feeds them all.
bool reuse_in_registers(LaunchCounts& counts) {
    constexpr double registers_of_large_tile = 100;
    Workload& work = counts.workload;
    const double uses_of_load = arithmetic_in(work) / (work.global_loads + work.shared_loads);
    if (!sums_share_values(counts) || most_threads_have_no_output(counts) || uses_of_load > 2 * usual_step)
        return false;
    const bool has_tile = uses_of_load > 2 * least_excess;
    if (has_tile && (counts.resources.registers >= registers_of_large_tile || counts.resources.spill_bytes > 0))
        return false;

    // A tile needs four times the outputs to do with half the loads.
    const double kept = uses_of_load > least_excess ? 0.5 : 1 / usual_step;
    const double all_sectors = summed(counts, BufferUse::Kind::read, &BufferUse::buffer_bytes) / sector_bytes;
    work.first_sectors = std::max(kept * work.first_sectors, std::min(work.first_sectors, all_sectors));
    work.first_lines = std::min(work.first_lines, work.first_sectors);
    scale_overhead(work, 0.5);
    scale_loads(work, kept);
    work.instructions -= (1 - kept) * work.shared_loads;
    work.shared_load_passes *= kept;
    work.load_waits *= kept;
    scale_path(counts, kept);
    return true;
}

/// A quarter of the threads each move four floats at a time.
bool widen_accesses(LaunchCounts& counts) {
    Workload& work = counts.workload;
    const double accesses = work.global_loads + work.global_stores;
    if (work.narrow_accesses <= accesses / 2) return false;
    // There the gain is from fewer threads or atomics, which wider loads alone do not bring.
    if (is_short_reduction(counts) || has_uncombined_atomics(counts)) return false;
    const double saved = work.narrow_accesses * (1 - 1 / usual_step);
    work.instructions -= saved;
    // Loads that were in flight together already gain nothing by it.
    if (work.global_loads > usual_step * work.load_waits) return true;
    // Nor does a tile that is awaited at a barrier, however it is loaded.
    if (work.barriers >= 2 * work.load_waits && counts.path.load_waits > 2) return true;
    work.load_waits /= usual_step;
    if (counts.path.load_waits > 2) {
        counts.path.load_waits /= usual_step;
    } else {
        regroup(counts, 1 / usual_step);
    }
    return true;
}

bool load_ahead(LaunchCounts& counts) {
    Workload& work = counts.workload;
    if (counts.path.load_waits < 2 || work.global_loads > usual_step * work.load_waits) return false;
    const double waits = std::max(counts.path.load_waits / usual_step, 1.0);
    work.load_waits *= waits / counts.path.load_waits;
    counts.path.load_waits = waits;
    return true;
}

bool fill_waves(LaunchCounts& counts, double blocks) {
    spread(counts, blocks);
    return true;
}

bool enlarge_blocks(LaunchCounts& counts) {
    const auto threads = static_cast<double>(counts.block.volume());
    if (2 * threads >= usual_block_threads) return false;
    const double filled = std::min(threads / warp_size, 1.0);
    const double factor = threads / usual_block_threads;
    // Fewer warps issue the same threads' instructions and requests.
    Workload& work = counts.workload;
    for (double* tally : {&work.instructions, &work.float32, &work.logic, &work.float64, &work.special,
                          &work.load_passes, &work.store_passes, &work.shared_load_passes, &work.shared_store_passes}) {
        *tally *= filled;
    }
    counts.resources.shared_bytes =
        static_cast<std::uint64_t>(static_cast<double>(counts.resources.shared_bytes) / factor);
    counts.block = {usual_block_threads};
    regroup(counts, factor);
    return true;
}

/// What each block adds to a result that many share is then added a quarter as often.
void merge_updates(LaunchCounts& counts) {
    const double sectors = summed(counts, BufferUse::Kind::update, &BufferUse::sectors);
    const double bytes = summed(counts, BufferUse::Kind::update, &BufferUse::buffer_bytes);
    if (sectors < 2 * usual_step * std::ceil(bytes / sector_bytes)) return;
    counts.workload.atomic_rounds /= usual_step;
    for (BufferUse& use : counts.buffers) {
        if (use.kind != BufferUse::Kind::update) continue;
        use.sectors /= usual_step;
        use.lines /= usual_step;
    }
}

bool lengthen_blocks(LaunchCounts& counts) {
    constexpr double few_instructions = 150;
    Workload& work = counts.workload;
    // Fewer threads make fewer updates only if each warp combines its own.
    if (has_uncombined_atomics(counts) && work.atomic_lanes > all_warps(counts)) return false;
    if (is_short_reduction(counts)) {
        // All but the loads and their sums is paid once by each thread.
        constexpr double instructions_of_term = 4;
        const double terms = std::min(instructions_of_term * work.global_loads / work.instructions, 1.0);
        work.instructions *= terms + (1 - terms) / usual_step;
        for (double* tally : {&work.logic, &work.special, &work.barriers, &work.shuffles, &work.shared_load_passes,
                              &work.shared_store_passes, &work.shared_atomic_passes}) {
            *tally /= usual_step;
        }
        counts.path.load_waits *= 2;
    } else if (work.instructions <= few_instructions * all_warps(counts)) {
        scale_path(counts, usual_step);
    } else {
        return false;
    }
    merge_updates(counts);
    regroup(counts, 1 / usual_step);
    return true;
}

bool drop_idle_blocks(LaunchCounts& counts) {
    const auto blocks = static_cast<double>(counts.grid.volume());
    if (blocks < least_excess * counts.busy_blocks) return false;
    // Each of their warps works out its index, tests it and ends.
    constexpr double instructions_to_leave = 8;
    Workload& work = counts.workload;
    const double idle = (blocks - counts.busy_blocks) * warps_in(counts) * instructions_to_leave;
    const double kept = std::max(1 - idle / work.instructions, counts.busy_blocks / blocks);
    work.instructions *= kept;
    work.logic *= kept;
    size_grid(counts, counts.busy_blocks);
    return true;
}

bool fill_lanes(LaunchCounts& counts) {
    Workload& work = counts.workload;
    const double filled = work.thread_instructions / warp_size / work.instructions;
    if (filled * least_excess > 1) return false;
    for (double* tally : {&work.instructions, &work.float32, &work.logic, &work.float64, &work.special,
                          &work.shared_load_passes, &work.shared_store_passes}) {
        *tally *= filled;
    }
    counts.path.cycles *= filled;
    return true;
}

/// Twice the blocks, where their threads alone would allow that.
bool free_resources(LaunchCounts& counts, const CardDescription& card, const Residency& residency) {
    const int wanted = 2 * residency.most_blocks;
    const bool threads_allow = wanted * warps_in(counts) * warp_size <= card.threads_per_multiprocessor;
    if (!threads_allow || wanted > card.blocks_per_multiprocessor) return false;
    // Registers that hold a tile of outputs are well spent.
    const Workload& work = counts.workload;
    if (work.float32 > least_excess * (work.global_loads + work.shared_loads)) return false;
    int& registers = counts.resources.registers;
    const int fewer = std::min(registers, std::max(registers / 2, usual_registers));
    if (fewer < registers && work.load_waits > 0) {
        // What goes first are the registers of loads in flight, until each load has a wait of its own.
        constexpr double otherwise_busy = 26;
        const double shrinking = (registers - otherwise_busy) / (fewer - otherwise_busy);
        counts.path.load_waits *= std::clamp(work.global_loads / work.load_waits, 1.0, shrinking);
    }
    registers = fewer;
    counts.resources.shared_bytes /= 2;
    return true;
}

bool drop_barriers(LaunchCounts& counts) {
    Workload& work = counts.workload;
    // Barriers round a tile that serves many operations are the price of sharing it.
    constexpr double instructions_between_needless_barriers = 20;
    const double warps = all_warps(counts);
    if (work.barriers < 3 * warps || work.instructions > instructions_between_needless_barriers * work.barriers)
        return false;
    constexpr double instructions_of_step = 5;
    const double kept = std::max(1 - instructions_of_step * work.barriers / work.instructions, 0.5);
    for (double* tally : {&work.instructions, &work.logic, &work.special}) *tally *= kept;
    // One barrier joins the warps' results, and the shuffles that make those are waited for too.
    constexpr double waits_left = 0.75;
    work.barriers = warps;
    counts.path.cycles *= waits_left;
    return true;
}

bool combine_atomics(LaunchCounts& counts) {
    Workload& work = counts.workload;
    // Those in shared memory that need no retries are a block's own counters, which is the remedy already.
    if (!has_uncombined_atomics(counts) && work.retry_instructions == 0) return false;
    work.atomic_rounds = std::min(work.atomic_rounds, summed(counts, BufferUse::Kind::update, &BufferUse::sectors));
    work.shared_atomic_passes = 0;
    counts.path.cycles *= 1 - work.retry_instructions / work.instructions;
    work.instructions -= work.retry_instructions;
    return true;
}

bool use_float32(Workload& work) {
    if (work.float64 == 0) return false;
    // The conversions on either side go too.
    const double conversions = std::min(work.special, 3 * work.float64);
    work.special -= conversions;
    work.instructions -= conversions;
    work.float32 += work.float64;
    work.float64 = 0;
    return true;
}

bool drop_divisions(LaunchCounts& counts) {
    Workload& work = counts.workload;
    if (work.division_instructions == 0) return false;
    const double kept = 1 - work.division_instructions / work.instructions;
    work.instructions *= kept;
    work.logic *= kept;
    work.special *= kept;
    counts.path.cycles *= kept;
    return true;
}

bool unroll_loops(LaunchCounts& counts) {
    // For each load and each operation on its value.
    constexpr double usual_overhead = 3;
    constexpr double instructions_of_long_loop = 300;
    Workload& work = counts.workload;
    const double overhead = overhead_in(work);
    const double needed = usual_overhead * (work.instructions - overhead);
    if (overhead - work.division_instructions < 2 * needed) return false;
    // What a short thread or a tree spends is not a loop's.
    if (work.instructions < instructions_of_long_loop * (all_warps(counts) + work.barriers + work.shuffles))
        return false;
    const double before = work.instructions;
    scale_overhead(work, (needed + work.division_instructions) / overhead);
    counts.path.cycles *= work.instructions / before;
    return true;
}

bool keep_in_registers(LaunchCounts& counts) {
    KernelResources& resources = counts.resources;
    if (resources.local_bytes == 0) return false;
    // An array's loops are unrolled for that.
    if (resources.spill_bytes == 0) scale_overhead(counts.workload, 0.5);
    resources.local_bytes = 0;
    resources.spill_bytes = 0;
    return true;
}

/// No load then has a store before it that might change what it reads, so several are in flight together.
bool store_once(LaunchCounts& counts) {
    Workload& work = counts.workload;
    const double needed = summed(counts, BufferUse::Kind::write, &BufferUse::sectors) * sector_bytes;
    if (work.store_bytes <= usual_step * needed) return false;
    const double kept = needed / work.store_bytes;
    work.instructions -= (1 - kept) * work.global_stores;
    for (double* tally : {&work.global_stores, &work.store_lanes, &work.store_bytes, &work.store_sectors,
                          &work.store_lines, &work.store_passes, &work.partial_sectors}) {
        *tally *= kept;
    }
    drop_reuse(counts, BufferUse::Kind::write);
    load_ahead(counts);
    return true;
}

/// The counts have no number of such requests, so each is taken to feed one operation.
bool read_through_l1(Workload& work) {
    if (work.constant_reads <= least_excess * arithmetic_in(work)) return false;
    work.load_passes += arithmetic_in(work);
    work.constant_reads = 0;
    return true;
}

/// The blocks that share data start one after the other.
bool order_blocks(LaunchCounts& counts, const CardLaunch& launch, const Residency& residency) {
    const LaunchTime time = time_of(launch);
    // No order suits every buffer, so shorter waits alone are not to be promised.
    if (2 * time.by_limit[static_cast<std::size_t>(SpeedLimit::dram)] < time.cycles) return false;
    for (BufferUse& use : counts.buffers) {
        for (Overlap& overlap : use.overlaps) overlap.distance = 1;
    }
    const auto bytes_of = [&](const LaunchCounts& which) {
        const DramTraffic traffic = dram_traffic_of(launch.with(which), residency);
        return traffic.read_bytes + traffic.written_bytes;
    };
    return bytes_of(launch.counts) > least_excess * bytes_of(counts);
}

bool apply_remedy(Waste waste, const CardLaunch& launch, LaunchCounts& counts) {
    const Residency residency = residency_of(launch);
    const double full_wave = residency.most_blocks * launch.card.multiprocessors;
    const double waves = counts.busy_blocks / full_wave;
    switch (waste) {
        case Waste::scattered_loads: return coalesce(counts, full_wave, true);
        case Waste::scattered_stores: return coalesce(counts, full_wave, false);
        case Waste::bank_conflicts: return pad_shared_arrays(counts.workload);
        case Waste::repeated_loads: return stage_in_shared_memory(counts);
        case Waste::operand_loads: return reuse_in_registers(counts);
        case Waste::narrow_accesses: return widen_accesses(counts);
        case Waste::serial_loads: return load_ahead(counts);
        case Waste::few_blocks: return waves < 1 && fill_waves(counts, full_wave);
        case Waste::last_wave: return waves > 1 && fill_waves(counts, std::ceil(waves) * full_wave);
        case Waste::small_blocks: return enlarge_blocks(counts);
        case Waste::short_blocks: return lengthen_blocks(counts);
        case Waste::idle_blocks: return drop_idle_blocks(counts);
        case Waste::idle_lanes: return fill_lanes(counts);
        case Waste::low_occupancy: return free_resources(counts, launch.card, residency);
        case Waste::barriers: return drop_barriers(counts);
        case Waste::atomics: return combine_atomics(counts);
        case Waste::float64: return use_float32(counts.workload);
        case Waste::divisions: return drop_divisions(counts);
        case Waste::local_memory: return keep_in_registers(counts);
        case Waste::repeated_traffic: return order_blocks(counts, launch, residency);
        case Waste::repeated_stores: return store_once(counts);
        case Waste::varied_constants: return read_through_l1(counts.workload);
        case Waste::index_arithmetic: return unroll_loops(counts);
        case Waste::many_launches: break;  // It is no one launch's.
    }
    return false;
}

}  // namespace

std::optional<LaunchCounts> without(Waste waste, const CardLaunch& launch) {
    if (launch.counts.busy_blocks == 0) return std::nullopt;
    LaunchCounts counts = launch.counts;
    if (!apply_remedy(waste, launch, counts) || residency_of(launch.with(counts)).most_blocks == 0) return std::nullopt;
    return counts;
}

double waste_in(Waste waste, const Workload& line) {
    switch (waste) {
        case Waste::scattered_loads: return scattered_load_passes(line);
        case Waste::scattered_stores: return scattered_store_sectors(line);
        case Waste::bank_conflicts: return line.bank_conflicts;
        case Waste::repeated_loads: return line.load_passes;
        case Waste::operand_loads: return line.load_passes + line.shared_load_passes;
        case Waste::narrow_accesses: return line.narrow_accesses;
        case Waste::serial_loads: return line.load_waits;
        case Waste::idle_lanes: return line.instructions - line.thread_instructions / warp_size;
        case Waste::barriers: return line.barriers;
        case Waste::atomics: return line.atomic_rounds + line.shared_atomic_passes;
        case Waste::float64: return line.float64;
        case Waste::divisions: return line.division_instructions;
        case Waste::local_memory: return line.local_passes;
        case Waste::repeated_traffic: return line.first_sectors;
        case Waste::repeated_stores: return line.store_lanes;
        case Waste::varied_constants: return line.constant_reads;
        case Waste::index_arithmetic: return line.instructions - line.float32 - line.global_loads - line.shared_loads;
        default: return 0;
    }
}

}  // namespace kgrade
