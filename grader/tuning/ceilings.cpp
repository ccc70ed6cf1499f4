#include "tuning/ceilings.hpp"

#include <algorithm>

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

/// Of the bytes or the operations that the named function of ceilings.cu reports.
double amount_per_second(NativeCard& card, const NativeCode& code, const char* name, Range memory) {
    const auto function = code.function<double(void*, std::size_t)>(name);
    double amount = 0;
    const NativeCall call = code.call([&] { amount = function(reinterpret_cast<void*>(memory.start), memory.bytes); });
    card.run(call);
    const double seconds = card.time({call}, ValueSteps{}).milliseconds / 1e3;
    return amount / seconds;
}

}  // namespace

NativeCode build_ceilings(const Toolchain& toolchain, int architecture) {
    return NativeCode::of_file(toolchain, architecture, data_folder() / "grader/tuning/ceilings.cu");
}

Ceilings measure_ceilings(NativeCard& card, const NativeCode& code) {
    card.release_buffers();
    const std::uint64_t bytes = bytes_to_move(card.card());
    const Address start = card.allocate({.name = "memory", .role = BufferRole::scratch, .bytes = bytes});
    card.gpu().generate(start, Recipe{});
    const Range memory{start, bytes};
    return {
        .read_bytes = amount_per_second(card, code, "kgrade_read", memory),
        .copy_bytes = amount_per_second(card, code, "kgrade_copy", memory),
        .flops = amount_per_second(card, code, "kgrade_multiply_add", memory),
    };
}

}  // namespace kgrade
