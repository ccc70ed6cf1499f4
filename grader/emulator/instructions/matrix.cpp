// Tensor-core instructions: `mma`, `ldmatrix` and the `wmma` family, for half, bfloat16 and TF32 operands.
#include <algorithm>
#include <cmath>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

enum Matrix : std::uint8_t { matrix_a, matrix_b, accumulator };
/// Flags beside the matrix in `mode`. A `wmma` fragment's layout is not specified, so the emulator has its own.
enum Flag : std::uint8_t { which_matrix = 3, opaque = 4, transposed = 8 };

constexpr unsigned largest_matrix = 512;

/// Packed into an instruction's `target`.
struct Dimensions {
    std::uint8_t m, n, k, unused;

    [[nodiscard]] unsigned rows(Matrix matrix) const { return matrix == matrix_b ? k : m; }
    [[nodiscard]] unsigned columns(Matrix matrix) const { return matrix == matrix_a ? k : n; }
};

/// A matrix spread over a warp's registers.
struct Fragment {
    Matrix matrix;
    Dimensions size;
    Type type;
    bool is_opaque;

    [[nodiscard]] unsigned per_register() const { return 32 / type.bits; }
    [[nodiscard]] unsigned elements() const { return size.rows(matrix) * size.columns(matrix); }
    [[nodiscard]] unsigned registers() const {
        return is_opaque && type == ptx::f16 && matrix != accumulator ? 8 : elements() / warp_size / per_register();
    }
    /// The row-major index of a lane's element `e`.
    [[nodiscard]] unsigned index(unsigned lane, unsigned e) const {
        if (is_opaque)
            return (e / per_register() * warp_size * per_register() + lane * per_register() + e % per_register()) %
                   elements();
        const unsigned run = matrix == accumulator ? 2 : per_register();
        const unsigned group = lane / 4, along = lane % 4 * run + e % run, step = e / run;
        if (matrix == matrix_b) return (along + step * 4 * run) * size.n + group;
        return (group + step % 2 * 8) * size.columns(matrix) + along + step / 2 * 4 * run;
    }
};

struct Cell {
    double value = 0;
    Origin origin = is_set;
};

using Cells = std::array<Cell, largest_matrix>;

void gather(Warp& warp, const Instruction& in, const Fragment& fragment, const RowId*& row, Cells& cells) {
    for (unsigned i = 0; i < fragment.registers(); ++i, ++row) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t word =
                warp.rows[*row][lane] & (fragment.type.kind == Type::tf32 ? 0xFFFF'E000 : all_lanes);
            for (unsigned part = 0; part < fragment.per_register(); ++part) {
                cells[fragment.index(lane, i * fragment.per_register() + part)] = {
                    decode(word >> (16 * part), fragment.type), warp.origin({*row, Operand::word}, lane, in)};
            }
        }
    }
}

/// As Hopper's tensor cores add: exact products, cut off 25 bits below the largest exponent among the terms.
Cell dot(const Cell* a, const Cell* b, Cell c, Dimensions size, Type type) {
    const int least = type == ptx::f16 ? -14 : -126;
    const auto exponent = [](double value, int floor) {
        return std::max(static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF) - 1023, floor);
    };
    double plain = c.value;
    int top = c.value != 0 ? exponent(c.value, -126) : -300;
    for (unsigned i = 0; i < size.k; ++i) {
        const Cell &x = a[i], &y = b[i * size.n];
        plain += x.value * y.value;
        if (x.value * y.value != 0) top = std::max(top, exponent(x.value, least) + exponent(y.value, least));
        if (c.origin == is_set) c.origin = x.origin != is_set ? x.origin : y.origin;
    }
    if (!std::isfinite(plain)) return {plain, c.origin};
    const double scale = std::ldexp(1.0, 25 - top);
    auto sum = static_cast<std::int64_t>(c.value * scale);
    for (unsigned i = 0; i < size.k; ++i) sum += static_cast<std::int64_t>(a[i].value * b[i * size.n].value * scale);
    return {static_cast<double>(sum) / scale, c.origin};
}

void meet(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (lanes != all_lanes) throw Unsupported{Feature::partial_matrix_instruction};
    warp.grid.notify(&Observer::lanes_met, warp, in, lanes, LaneMask{0});
}

/// `rows` holds A, B, C and D in turn. `from` is the operands' type and `type` the accumulator's.
void run_multiply(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet(warp, in, lanes);
    const auto size = std::bit_cast<Dimensions>(in.target);
    const bool is_opaque = (in.mode & opaque) != 0;
    const Fragment result{accumulator, size, in.type, is_opaque};
    Cells a, b, c;
    const RowId* row = in.rows.data();
    gather(warp, in, {matrix_a, size, in.from, is_opaque}, row, a);
    gather(warp, in, {matrix_b, size, in.from, is_opaque}, row, b);
    gather(warp, in, result, row, c);
    for (unsigned i = 0; i < result.registers(); ++i, ++row) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            std::uint64_t word = 0;
            Origin origin = is_set;
            for (unsigned part = 0; part < result.per_register(); ++part) {
                const unsigned at = result.index(lane, i * result.per_register() + part);
                const Cell cell = dot(&a[at / size.n * size.k], &b[at % size.n], c[at], size, in.from);
                word |= encode(cell.value, in.type, in.type == ptx::f32 ? Rounding::zero : Rounding::nearest)
                        << (16 * part);
                if (part == 0 || cell.origin == is_set) origin = cell.origin;
            }
            warp.write({*row, Operand::word}, lane, word, origin);
        }
    }
    warp.grid.work += size.m * size.n * size.k / 2;
}

void set_address(Request& request, unsigned lane, Address address) {
    request.low[lane] = static_cast<std::uint32_t>(address);
    request.high[lane] = address >> 32;
}

/// Loads 16 bits for each lane into one half of `row`. The word counts as set if either half is.
void load_half(Request& request, RowId row, unsigned part) {
    Warp& warp = request.warp;
    const Row earlier = warp.rows[row];
    const LaneMask earlier_unset = warp.states[row].unset;
    load(request, {&row, 1});
    if (part == 0) return;
    for (unsigned lane = 0; lane < warp_size; ++lane) warp.rows[row][lane] = earlier[lane] | warp.rows[row][lane] << 16;
    warp.states[row].unset &= earlier_unset;
}

/// `wmma.load` and `wmma.store`. `b` is the stride in elements, and `d` a spare row.
template <AccessKind Kind>
void run_transfer(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet(warp, in, lanes);
    const Fragment fragment{static_cast<Matrix>(in.mode & which_matrix), std::bit_cast<Dimensions>(in.target), in.type,
                            true};
    const unsigned columns = fragment.size.columns(fragment.matrix);
    for (unsigned e = 0; e < fragment.registers() * fragment.per_register(); ++e) {
        Request request = make_request(warp, in, Kind, lanes);
        const RowId row = in.rows[e / fragment.per_register()];
        const unsigned part = e % fragment.per_register();
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            std::uint64_t major = fragment.index(lane, e) / columns, minor = fragment.index(lane, e) % columns;
            if ((in.mode & transposed) != 0) std::swap(major, minor);
            set_address(request, lane, request.address(lane) + (major * warp.read(in.b, lane) + minor) * in.bytes);
            if (Kind == AccessKind::store) {
                warp.write(in.d, lane, warp.rows[row][lane] >> (16 * part),
                           warp.origin({row, Operand::word}, lane, in));
            }
        }
        if (Kind == AccessKind::store) {
            store(request, {&in.d.row, 1});
        } else {
            load_half(request, row, part);
        }
    }
    meet(warp, in, lanes);
}

/// Each group of eight lanes gives the rows of one 8 x 8 matrix of 16-bit values.
void run_load_matrix(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet(warp, in, lanes);
    const LaneMask givers = all_lanes >> (warp_size - 8 * in.rows.size());
    const Request given = make_request(warp, in, AccessKind::load, givers);
    const bool across = (in.mode & transposed) != 0;
    for (unsigned i = 0; i < in.rows.size(); ++i) {
        for (unsigned part = 0; part < (across ? 2 : 1); ++part) {
            Request request{warp, in, AccessKind::load, across ? 2U : 4U, lanes};
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                set_address(request, lane,
                            across ? given.address(8 * i + lane % 4 * 2 + part) + lane / 4 * 2
                                   : given.address(8 * i + lane / 4) + lane % 4 * 4);
            }
            load_half(request, in.rows[i], part);
        }
    }
    meet(warp, in, lanes);
}

Dimensions take_dimensions(Decoder& decoder, bool is_opaque) {
    constexpr std::array<Dimensions, 4> wmma{{{16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}}};
    constexpr std::array<Dimensions, 3> mma{{{16, 8, 4}, {16, 8, 8}, {16, 8, 16}}};
    return is_opaque ? wmma.at(decoder.require_one_of({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8"}))
                     : mma.at(decoder.require_one_of({"m16n8k4", "m16n8k8", "m16n8k16"}));
}

void append_rows(Decoder& decoder, Instruction& in, std::size_t operand, const Fragment& fragment, bool written) {
    const Type type = fragment.type;
    Decoder::require(type.is_float() && !type.pair && type.bits <= 32 && fragment.registers() > 0);
    Decoder::require(decoder.items(operand).size() == fragment.registers());
    for (const ptx::Operand& item : decoder.items(operand)) {
        in.rows.push_back((written ? decoder.destination(item, ptx::b32) : decoder.source(item, ptx::b32)).row);
    }
}

void decode_multiply(Decoder& decoder, bool is_opaque) {
    const Dimensions size = take_dimensions(decoder, is_opaque);
    Instruction in{.run = run_multiply, .type = decoder.take_type(), .from = decoder.take_type()};
    in.mode = is_opaque ? opaque : 0;
    in.target = std::bit_cast<std::uint32_t>(size);
    // `wmma` on halves names only the accumulators' types. Its layouts matter when loading, not here.
    if (is_opaque && !decoder.has_float_type()) {
        Decoder::require(in.from == in.type);
        in.from = ptx::f16;
    } else {
        Decoder::require(decoder.take_type() == in.from && decoder.take_type() == in.type);
    }
    Decoder::require(is_opaque || (decoder.take("row") && decoder.take("col")));
    Decoder::require(in.type.kind == Type::ieee && (in.from.bits == 16 || in.from.kind == Type::tf32));
    decoder.drop({"row", "row", "col", "col"});
    append_rows(decoder, in, 1, {matrix_a, size, in.from, is_opaque}, false);
    append_rows(decoder, in, 2, {matrix_b, size, in.from, is_opaque}, false);
    append_rows(decoder, in, 3, {accumulator, size, in.type, is_opaque}, false);
    append_rows(decoder, in, 0, {accumulator, size, in.type, is_opaque}, true);
    decoder.emit(in);
}

void decode_transfer(Decoder& decoder) {
    const bool stores = decoder.require_one_of({"load", "store"}) == 1;
    const auto matrix = static_cast<Matrix>(std::min(decoder.require_one_of({"a", "b", "c", "d"}), 2U));
    const Dimensions size = take_dimensions(decoder, true);
    const bool by_column = decoder.require_one_of({"row", "col"}) == 1;
    Instruction in{.d = decoder.temporary(), .type = decoder.take_type(), .space = decoder.take_space()};
    in.run = stores ? run_transfer<AccessKind::store> : run_transfer<AccessKind::load>;
    in.mode = static_cast<unsigned>(matrix) | (by_column ? transposed : 0);
    in.bytes = in.type.bits / 8;
    in.target = std::bit_cast<std::uint32_t>(size);
    append_rows(decoder, in, stores ? 1 : 0, {matrix, size, in.type, true}, !stores);
    decoder.address(stores ? 0 : 1, in);
    in.b = decoder.count() > 2 ? decoder.source(2, ptx::b32)
                               : decoder.constant(by_column ? size.rows(matrix) : size.columns(matrix));
    decoder.emit(in);
}

void decode_load_matrix(Decoder& decoder) {
    Decoder::require(decoder.take("m8n8") && decoder.take("b16"));
    Instruction in{.run = run_load_matrix, .space = decoder.take_space(), .bytes = 16};
    in.mode = decoder.take("trans") ? transposed : 0;
    Decoder::require(decoder.items(0).size() == 1U << decoder.require_one_of({"x1", "x2", "x4"}));
    for (const ptx::Operand& item : decoder.items(0)) in.rows.push_back(decoder.destination(item, ptx::b32).row);
    decoder.address(1, in);
    decoder.emit(in);
}

}  // namespace

bool decode_matrix(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name != "mma" && name != "wmma" && name != "ldmatrix") return false;
    decoder.drop({"sync", "aligned"});
    if (name == "ldmatrix") {
        decode_load_matrix(decoder);
    } else if (name == "mma" || decoder.take("mma")) {
        decode_multiply(decoder, name == "wmma");
    } else {
        decode_transfer(decoder);
    }
    return true;
}

}  // namespace kgrade::emulator
