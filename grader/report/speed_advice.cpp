#include "report/speed_advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr double lanes = 32;

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

double instructions(const LineCounts& line) { return static_cast<double>(line.instructions); }
double requests(const LineCounts& line) { return static_cast<double>(line.global_loads + line.global_stores); }
double sectors(const LineCounts& line) { return static_cast<double>(line.load_sectors + line.store_sectors); }
double wasted_sectors(const LineCounts& line) { return sectors(line) - static_cast<double>(line.ideal_sectors); }
double idle_lanes(const LineCounts& line) {
    return lanes * instructions(line) - static_cast<double>(line.active_lanes);
}
double conflicts(const LineCounts& line) { return static_cast<double>(line.bank_conflicts); }
double shared_requests(const LineCounts& line) { return static_cast<double>(line.shared_requests); }
double active_share(const LineCounts& line) {
    return share(static_cast<double>(line.active_lanes), lanes * instructions(line));
}

using Count = double (*)(const LineCounts&);

double total(const KernelProfile& kernel, Count count) {
    double sum = 0;
    for (const LineCounts& line : kernel.lines) sum += count(line);
    return sum;
}

const LineCounts& worst(const KernelProfile& kernel, Count count) {
    return *std::max_element(
        kernel.lines.begin(), kernel.lines.end(),
        [&](const LineCounts& left, const LineCounts& right) { return count(left) < count(right); });
}

double launched_threads(const KernelProfile& kernel) {
    return static_cast<double>(kernel.grid.volume()) * static_cast<double>(kernel.block.volume() * kernel.launches);
}

double whole_work(const KernelProfile& kernel) {
    return total(kernel, instructions) * share(launched_threads(kernel), static_cast<double>(kernel.threads));
}

std::string shape_of(Dim3 size) {
    return size.z > 1   ? fmt::format("{} x {} x {}", size.x, size.y, size.z)
           : size.y > 1 ? fmt::format("{} x {}", size.x, size.y)
                        : std::to_string(size.x);
}

SpeedAdvice scattered_access(const KernelProfile& kernel) {
    const LineCounts& line = worst(kernel, wasted_sectors);
    if (wasted_sectors(line) < 0.4 * sectors(line)) return {};
    return {line.where,
            fmt::format("each global access of a warp moves {:.1f} sectors of 32 bytes, where {:.1f} would hold what "
                        "it uses. Let neighbouring threads "
                        "(threadIdx.x) touch neighbouring addresses.",
                        share(sectors(line), requests(line)),
                        share(static_cast<double>(line.ideal_sectors), requests(line))),
            share(wasted_sectors(line), total(kernel, sectors))};
}

SpeedAdvice narrow_blocks(const KernelProfile& kernel) {
    const LineCounts& line = worst(kernel, sectors);
    const double cache_lines = share(static_cast<double>(line.cache_lines), requests(line));
    const double needed = share(static_cast<double>(line.ideal_sectors), requests(line)) / 4;
    const bool packed_sectors = wasted_sectors(line) < 0.4 * sectors(line);
    if (kernel.block.x >= lanes || kernel.block.x == kernel.block.volume() || !packed_sectors || needed < 0.75 ||
        cache_lines < 1.8 * needed)
        return {};
    return {line.where,
            fmt::format("blocks are {} wide, so a warp's 32 threads lie in {} rows. Each access touches {:.1f} cache "
                        "lines of 128 bytes and uses only part of "
                        "each, where a block 32 wide would take {:.1f} in one run.",
                        kernel.block.x, (31 + kernel.block.x) / kernel.block.x, cache_lines, needed),
            std::min(0.5, 0.1 * cache_lines / needed) * share(sectors(line), total(kernel, sectors))};
}

SpeedAdvice short_lived_blocks(const KernelProfile& kernel) {
    const double per_block = share(total(kernel, instructions) * static_cast<double>(kernel.block.volume()),
                                   static_cast<double>(kernel.threads));
    if (kernel.block.volume() > 96 || kernel.grid.volume() < 100'000 || per_block > 200) return {};
    return {{},
            fmt::format("{} blocks of {} threads each run only {:.0f} warp instructions, so the card spends its time "
                        "starting blocks. Use 128 threads "
                        "or more, or give each thread more work.",
                        kernel.grid.volume(), kernel.block.volume(), per_block),
            0.5};
}

SpeedAdvice too_few_threads(const KernelProfile& kernel) {
    const double threads = launched_threads(kernel) / static_cast<double>(kernel.launches);
    if (threads >= 20'000) return {};
    return {{},
            fmt::format(
                "the launch has {:.0f} threads in {}, too few to keep a large card busy. Share the work among more.",
                threads, counted(kernel.grid.volume(), "block")),
            threads < 5'000 ? 0.8 : 0.4};
}

/// In a reduction nearly all threads store nothing, and that is as it should be.
SpeedAdvice idle_threads(const KernelProfile& kernel) {
    const double storing = share(static_cast<double>(kernel.storing_threads), static_cast<double>(kernel.threads));
    if (storing < 0.15 || storing > 0.8 || total(kernel, shared_requests) == 0) return {};
    const LineCounts& line = worst(kernel, idle_lanes);
    return {line.where,
            fmt::format("only {:.0f}% of the threads make an output; the rest, such as a halo's, idle once the tile is "
                        "loaded. That is {:.1f} threads for "
                        "each one that computes. On this line {:.0f}% of lanes are active, so it takes {:.1f} times "
                        "the instructions of full warps.",
                        100 * storing, 1 / storing, 100 * active_share(line), share(1, active_share(line))),
            1 - storing};
}

SpeedAdvice divergence(const KernelProfile& kernel) {
    const double idle = share(total(kernel, idle_lanes), lanes * total(kernel, instructions));
    if (idle < 0.25 || idle_threads(kernel).weight > 0) return {};
    const LineCounts& line = worst(kernel, idle_lanes);
    return {line.where,
            fmt::format("only {:.0f}% of a warp's lanes are active here, and {:.0f}% in the kernel as a whole. A warp "
                        "takes as long for one lane as for 32.",
                        100 * active_share(line), 100 * (1 - idle)),
            idle * 0.8};
}

SpeedAdvice bank_conflicts(const KernelProfile& kernel) {
    const LineCounts& line = worst(kernel, conflicts);
    if (conflicts(line) < 0.5 * shared_requests(line)) return {};
    return {line.where,
            fmt::format("each access to shared memory takes about {:.1f} extra passes, because lanes meet in one bank. "
                        "Pad the tile's rows by an element, "
                        "or let threadIdx.x run along them.",
                        share(conflicts(line), shared_requests(line))),
            share(conflicts(line),
                  total(kernel, conflicts) + total(kernel, shared_requests) + total(kernel, instructions) / 4)};
}

SpeedAdvice spills(const KernelProfile& kernel) {
    if (kernel.spill_bytes == 0) return {};
    return {{},
            fmt::format("each thread spills {} bytes of registers to memory. Keep fewer values at once, or loosen "
                        "__launch_bounds__.",
                        kernel.spill_bytes),
            std::min(0.6, static_cast<double>(kernel.spill_bytes) / 400)};
}

/// Many registers mean much independent work in each thread, which hides latency as well as many warps do.
SpeedAdvice low_occupancy(const KernelProfile& kernel) {
    if (kernel.occupancy <= 0 || kernel.occupancy > 0.26 || kernel.registers > 64) return {};
    return {{},
            fmt::format("with {} threads and {} bytes of shared memory a block, a multiprocessor holds only {:.0f}% of "
                        "the warps that it could, too few to hide "
                        "the wait for memory.",
                        kernel.block.volume(), kernel.shared_bytes, 100 * kernel.occupancy),
            0.55 - kernel.occupancy};
}

std::string figure(double part, double whole) { return whole > 0 ? fmt::format("{:.1f}", part / whole) : "-"; }

}  // namespace

std::vector<SpeedAdvice> speed_advice(const Result& result) {
    const auto busiest = std::max_element(
        result.profiles.begin(), result.profiles.end(),
        [](const KernelProfile& left, const KernelProfile& right) { return whole_work(left) < whole_work(right); });
    std::vector<SpeedAdvice> advice;
    if (busiest == result.profiles.end() || busiest->lines.empty()) return advice;
    for (const auto look : {scattered_access, narrow_blocks, short_lived_blocks, too_few_threads, idle_threads,
                            divergence, bank_conflicts, spills, low_occupancy}) {
        if (look == too_few_threads && !result.profiled_large) continue;
        if (SpeedAdvice one = look(*busiest); one.weight >= 0.1) advice.push_back(std::move(one));
    }
    std::stable_sort(advice.begin(), advice.end(),
                     [](const SpeedAdvice& left, const SpeedAdvice& right) { return left.weight > right.weight; });
    return advice;
}

void put_counts(Page& page, const Result& result) {
    for (const KernelProfile& kernel : result.profiles) {
        page.gap().put(readable_symbol(kernel.kernel), Ink::bold).line(fmt::format(" at {}", result.profiled_sizes));
        page.paragraph(fmt::format("grid {}, block {}, {} registers, {} bytes of shared memory, {} bytes spilled, "
                                   "{:.0f}% theoretical occupancy; counted over {} threads",
                                   shape_of(kernel.grid), shape_of(kernel.block), kernel.registers, kernel.shared_bytes,
                                   kernel.spill_bytes, 100 * kernel.occupancy, kernel.threads),
                       2);
        page.tab(26).line(fmt::format("{:>13}{:>8}{:>12}{:>8}{:>14}{:>18}", "share of", "lanes", "sectors a", "",
                                      "cache lines", "bank conflicts a"),
                          Ink::dim);
        page.tab(2)
            .put("line", Ink::dim)
            .tab(26)
            .line(fmt::format("{:>13}{:>8}{:>12}{:>8}{:>14}{:>18}", "instructions", "active", "request", "ideal",
                              "a request", "request (est.)"),
                  Ink::dim);
        const double all = total(kernel, instructions);
        for (const LineCounts& line : kernel.lines) {
            const std::string place =
                line.where.line == 0 ? "(library code)" : fmt::format("{}:{}", line.where.file, line.where.line);
            page.tab(2).put(line.where.file == result.file ? std::to_string(line.where.line) : place).tab(26);
            page.line(fmt::format("{:>12.1f}%{:>7.0f}%{:>12}{:>8}{:>14}{:>18}", 100 * share(instructions(line), all),
                                  100 * active_share(line), figure(sectors(line), requests(line)),
                                  figure(static_cast<double>(line.ideal_sectors), requests(line)),
                                  figure(static_cast<double>(line.cache_lines), requests(line)),
                                  figure(conflicts(line), shared_requests(line))));
        }
    }
}

}  // namespace kgrade
