// The machine instructions for one PTX instruction, taken alone.
#include <algorithm>
#include <initializer_list>

#include "emulator/assembler/assembly.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {
namespace {

// In cycles.
constexpr float plain_latency = 4;
constexpr float float64_latency = 9;
constexpr float special_latency = 20;
constexpr float tensor_latency = 33;
constexpr float shuffle_latency = 24;

constexpr Cost on_any_unit{.instructions = 1};
constexpr Cost on_float32{.instructions = 1, .float32 = 1};
constexpr Cost on_logic{.instructions = 1, .logic = 1};
constexpr Cost on_float64{.instructions = 1, .float64 = 1};
constexpr Cost on_special{.instructions = 1, .special = 1};
/// ptxas shares additions out between the logic unit and the multiplier.
constexpr Cost addition{.instructions = 1, .logic = 0.5};

// The usual paths through the routines that it puts in for what the card has no instruction for.
constexpr Cost word_division{.instructions = 20, .logic = 9, .special = 3, .division_instructions = 20};
constexpr Cost wide_division{.instructions = 80, .logic = 35, .special = 3, .division_instructions = 80};
constexpr Cost float32_routine{.instructions = 10, .float32 = 5, .logic = 1, .special = 1};
constexpr Cost float64_routine{.instructions = 18, .logic = 3, .float64 = 8, .special = 1};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

Cost repeated(const Cost& cost, float times) {
    Cost all;
    all.add(cost, times);
    return all;
}

Cost cost_of_product(const Instruction& in) {
    constexpr float products_per_instruction = 16 * 8 * 16;
    const MatrixSizes sizes = matrix_sizes_of(in);
    auto products = static_cast<float>(sizes.m * sizes.n * sizes.k);
    if (has_modifier(in, "tf32")) products *= 2;
    return {.instructions = std::max(products / products_per_instruction, 1.0F), .tensor_products = products};
}

Cost cost_of_matrix_transfer(const Instruction& in, Purpose purpose) {
    constexpr float tiles_of_ldmatrix = 4;
    if (name_of(in) == "ldmatrix") return on_any_unit;
    const MatrixTiles tiles = tiles_of(in);
    const bool becomes_ldmatrix = purpose == Purpose::matrix_load && in.space == Space::shared && in.bytes < word_bytes;
    return repeated(on_any_unit,
                    static_cast<float>(tiles.down * tiles.across) / (becomes_ldmatrix ? tiles_of_ldmatrix : 1));
}

Cost cost_of_conversion(const Instruction& in) {
    if (has_modifier(in, "f64")) return on_special;
    if (!has_modifier(in, "f32")) return in.d.kind == Operand::wide && has_modifier(in, "u32") ? Cost{} : on_logic;
    const bool narrows_float = has_modifier(in, "f16") || has_modifier(in, "bf16") || has_modifier(in, "tf32");
    return narrows_float ? on_logic : on_special;
}

Cost cost_of_float(const Instruction& in, std::string_view name) {
    const bool is_double = has_modifier(in, "f64");
    if (is_among(name, {"neg", "abs"})) return {};  // A modifier of the operand.
    if (is_among(name, {"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
        if (is_double) return float64_routine;
        return has_modifier(in, "approx") ? Cost{.instructions = 2, .float32 = 1, .special = 1} : float32_routine;
    }
    if (name == "selp") return repeated(on_logic, is_double ? 2 : 1);
    if (is_double) return on_float64;
    return is_among(name, {"add", "sub", "mul", "fma", "mad"}) ? on_float32 : on_logic;
}

Cost cost_of_integer(const Instruction& in, std::string_view name) {
    const bool is_wide = in.a.kind == Operand::wide;
    if (is_among(name, {"div", "rem"})) return is_wide ? wide_division : word_division;
    if (is_among(name, {"mul", "mad", "mul24", "mad24"})) return repeated(on_any_unit, is_wide ? 4 : 1);
    if (is_among(name, {"popc", "clz", "bfind", "brev"})) return on_special;
    return repeated(is_among(name, {"add", "sub", "neg"}) ? addition : on_logic, is_wide ? 2 : 1);
}

bool reads_special_register(const Instruction& move) {
    const std::string& source = move.statement->operands.at(1).text;
    return contains(source, "id") && source.starts_with('%');  // %tid.x, %nctaid.y, %laneid
}

Cost cost_of_arithmetic(const Instruction& in) {
    const std::string_view name = name_of(in);
    if (name == "ld" || (name == "mov" && reads_special_register(in)))
        return on_any_unit;  // The first is of a parameter.
    if (is_among(name, {"", "mov", "cvta", "bar"})) return {};
    if (is_among(name, {"mma", "wmma"})) return cost_of_product(in);
    if (name == "cvt") return cost_of_conversion(in);
    for (const std::string_view type : {"f32", "f64", "f16", "f16x2", "bf16", "bf16x2"}) {
        if (has_modifier(in, type)) return cost_of_float(in, name);
    }
    return cost_of_integer(in, name);
}

/// A rounded quotient or root tests its operands, and branches to a longer routine for the rare ones.
bool has_slow_path(const Instruction& in) {
    return is_among(name_of(in), {"div", "rcp", "sqrt"}) && has_modifier(in, "rn");
}

float latency_of(const Cost& cost) {
    if (cost.tensor_products > 0) return tensor_latency;
    const float others = cost.instructions - cost.special - cost.float64;
    return cost.special * special_latency + cost.float64 * float64_latency + others * plain_latency;
}

}  // namespace

Assembled select_instructions(const Instruction& instruction, Purpose purpose) {
    switch (purpose) {
        case Purpose::arithmetic: {
            const Cost cost = cost_of_arithmetic(instruction);
            return {.cost = cost, .latency = latency_of(cost), .ends_region = has_slow_path(instruction)};
        }
        case Purpose::parameter: return {};
        case Purpose::shuffle: return {.cost = on_any_unit, .latency = shuffle_latency};
        case Purpose::matrix_load:
        case Purpose::matrix_store:
            return {.cost = cost_of_matrix_transfer(instruction, purpose), .bytes = instruction.bytes};
        case Purpose::branch:
        case Purpose::loop_end:
            // The others only keep the emulator's order of blocks.
            return {.cost = instruction.guard ? on_any_unit : Cost{},
                    .ends_region = static_cast<bool>(instruction.guard)};
        case Purpose::call:
        case Purpose::barrier:
        case Purpose::mbarrier: return {.cost = on_any_unit, .ends_region = true, .bytes = instruction.bytes};
        case Purpose::load:
        case Purpose::copy:
            return {.cost = on_any_unit,
                    .reads_only = has_modifier(instruction, "nc"),
                    .passes_l1_by = has_modifier(instruction, "cg") || instruction.ordering != Ordering::plain,
                    .bytes = instruction.bytes};
        default: return {.cost = on_any_unit, .bytes = instruction.bytes};
    }
}

}  // namespace kgrade::emulator
