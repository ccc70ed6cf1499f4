#include "tuning/ceilings.hpp"

#include <algorithm>
#include <array>

#include "device/card_limits.hpp"
#include "system/installation.hpp"
#include "system/units.hpp"
#include "tuning/native_card.hpp"

namespace kgrade {
namespace {

/// Far more than any L2 holds, unless that is much of the card's memory.
std::uint64_t bytes_to_move(const Card& card) {
    const std::uint64_t quarter_in_mebibytes = card.memory_bytes / 4 / mebibyte;
    return std::min(gibibyte, quarter_in_mebibytes * mebibyte);
}

/// Runs the functions of ceilings.cu, by their names.
class Probes {
public:
    Probes(NativeCard& card, const NativeCode& code) : card_(card), code_(code) {
        card.release_buffers();
        memory_.bytes = bytes_to_move(card.card());
        memory_.start = card.allocate({.name = "memory", .role = BufferRole::scratch, .bytes = memory_.bytes});
        card.gpu().generate(memory_.start, Recipe{});
    }

    /// Of the bytes or the things that the function reports.
    double per_second(const char* name) {
        const NativeCall call = call_of(name);
        card_.run(call);
        const double seconds = card_.time({call}, ValueSteps{}).milliseconds / 1e3;
        return returned_ / seconds;
    }

    /// The median of a few, for a function that times itself.
    double reading(const char* name) {
        std::array<double, 5> readings{};
        for (double& one : readings) {
            card_.run(call_of(name));
            one = returned_;
        }
        std::ranges::sort(readings);
        return readings[readings.size() / 2];
    }

private:
    NativeCall call_of(const char* name) {
        const auto function = code_.function<double(void*, std::size_t)>(name);
        return code_.call([=, this] { returned_ = function(reinterpret_cast<void*>(memory_.start), memory_.bytes); });
    }

    NativeCard& card_;
    const NativeCode& code_;
    Range memory_;
    double returned_ = 0;
};

CardDescription reported_description(const Card& card) {
    const DeviceLimits limits = limits_of(card);
    return {
        .name = card.name,
        .architecture = limits.architecture,
        .multiprocessors = limits.multiprocessors,
        .threads_per_multiprocessor = limits.threads_per_multiprocessor,
        .blocks_per_multiprocessor = limits.blocks_per_multiprocessor,
        .shared_per_multiprocessor = limits.shared_per_multiprocessor,
        .shared_reserved_per_block = limits.shared_reserved_per_block,
        .l2_bytes = limits.l2_bytes,
    };
}

}  // namespace

NativeCode build_ceilings(const Toolchain& toolchain, int architecture) {
    return NativeCode::of_file(toolchain, architecture, data_folder() / "grader/tuning/ceilings.cu");
}

Ceilings measure_ceilings(NativeCard& card, const NativeCode& code) {
    constexpr double flops_per_multiply_add = 2;
    Probes probes(card, code);
    return {
        .read_bytes = probes.per_second("kgrade_read"),
        .copy_bytes = probes.per_second("kgrade_copy"),
        .flops = flops_per_multiply_add * probes.per_second("kgrade_float_multiply_adds"),
    };
}

CardDescription calibrate(const Toolchain& toolchain, const Card& card) {
    constexpr double giga = 1e9;
    constexpr double microseconds_in_a_second = 1e6;
    const NativeCode code = build_ceilings(toolchain, card.architecture);
    NativeCard native(card);
    Probes probes(native, code);

    CardDescription found = reported_description(card);
    // The first timed work also waits until no other program is using the card.
    found.dram_read_gbs = probes.per_second("kgrade_read") / giga;
    found.dram_copy_gbs = probes.per_second("kgrade_copy") / giga;
    found.l2_read_gbs = probes.per_second("kgrade_read_l2") / giga;
    found.dram_write_gbs = probes.per_second("kgrade_write") / giga;

    found.clock_ghz = probes.reading("kgrade_clock_ghz");
    const double cycles_per_second = giga * found.clock_ghz * found.multiprocessors;
    found.float32_lanes = probes.per_second("kgrade_float_multiply_adds") / cycles_per_second;
    found.float64_lanes = probes.per_second("kgrade_double_multiply_adds") / cycles_per_second;
    found.half_tensor_lanes = probes.per_second("kgrade_tensor_multiply_adds") / cycles_per_second;
    found.shared_bytes_per_cycle = probes.per_second("kgrade_read_shared") / cycles_per_second;

    found.shared_latency_cycles = probes.reading("kgrade_shared_latency");
    found.l1_latency_cycles = probes.reading("kgrade_l1_latency");
    found.l2_latency_cycles = probes.reading("kgrade_l2_latency");
    found.dram_latency_cycles = probes.reading("kgrade_dram_latency");

    found.block_start_cycles = cycles_per_second / probes.per_second("kgrade_start_blocks");
    found.launch_microseconds = microseconds_in_a_second / probes.per_second("kgrade_launch");
    found.same_address_atomic_ns = giga / probes.per_second("kgrade_add_atomically");
    return found;
}

}  // namespace kgrade
