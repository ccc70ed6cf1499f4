// Tensor-core instructions: `mma`, `ldmatrix` and the `wmma` family, for half, bfloat16 and TF32 operands.
#include "emulator/instructions/matrix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/fragment.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/access.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

constexpr unsigned products_per_work = 2;
/// Each row of a tile in memory must start at a multiple of this.
constexpr unsigned tile_row_alignment = 16;

struct MatrixProduct {
    MatrixSizes sizes;
    FragmentLayout layout;
    Type addend;  ///< Of C.
};

/// Of `wmma.load` and `wmma.store`.
struct MatrixTransfer {
    MatrixSizes sizes;
    Matrix matrix;
    bool column_major;
};

struct Cell {
    double value = 0;
    Origin origin = is_set;
};

using Cells = std::array<Cell, largest_matrix>;

void meet_as_full_warp(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (lanes != all_lanes) throw Unsupported{Feature::partial_matrix_instruction};
    warp.grid.notify(&Observer::lanes_met, warp, in, lanes, LaneMask{0});
}

/// Reads a matrix from the first of `rows`, and gives the rest.
std::span<const RowId> gather(Warp& warp, const Instruction& in, const Fragment& fragment, std::span<const RowId> rows,
                              Cells& cells) {
    const unsigned registers = fragment.registers();
    for (unsigned number = 0; number < registers; ++number) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            Word word = warp.rows[rows[number]][lane];
            if (fragment.type.kind == Type::tf32) word &= tf32_mask;
            const Origin origin = warp.origin(word_in(rows[number]), lane, in);
            for (unsigned part = 0; part < fragment.per_register(); ++part) {
                const double value = to_double(word >> (half_word_bits * part), fragment.type);
                cells[fragment.index(lane, number, part)] = {value, origin};
            }
        }
    }
    return rows.subspan(registers);
}

/// As a value of `format` has it, so that subnormals have the least.
int exponent_in(FloatFormat format, double value) {
    const Bits biased = std::bit_cast<Bits>(std::fabs(value)) >> double_format.fraction_bits;
    return std::max(static_cast<int>(biased) - double_format.bias, format.least_exponent());
}

/// `c`, plus a row of A times a column of B. As Hopper's tensor cores add: exact products, cut off 25 bits below the
/// largest exponent among the terms.
Cell multiply_and_add(const Cell* row, const Cell* column, Cell c, MatrixSizes sizes, FloatFormat format) {
    constexpr int kept_bits = 25;
    constexpr int below_any_term = -300;
    double plain_sum = c.value;
    Origin origin = c.origin;
    int top = below_any_term;
    if (c.value != 0) top = exponent_in(float_format, c.value);
    for (unsigned i = 0; i < sizes.k; ++i) {
        const Cell& a = row[i];
        const Cell& b = column[i * sizes.n];
        plain_sum += a.value * b.value;
        if (a.value * b.value != 0) top = std::max(top, exponent_in(format, a.value) + exponent_in(format, b.value));
        if (origin == is_set) origin = a.origin;
        if (origin == is_set) origin = b.origin;
    }
    if (!std::isfinite(plain_sum)) return {plain_sum, origin};

    const double scale = std::ldexp(1.0, kept_bits - top);
    auto sum = static_cast<std::int64_t>(c.value * scale);
    for (unsigned i = 0; i < sizes.k; ++i) {
        sum += static_cast<std::int64_t>(row[i].value * column[i * sizes.n].value * scale);
    }
    return {static_cast<double>(sum) / scale, origin};
}

Fragment product_fragment(const Instruction& in, Matrix matrix) {
    const auto form = in.detail.as<MatrixProduct>();
    const Type type = matrix == Matrix::accumulator ? in.type : in.from;
    return {.matrix = matrix, .sizes = form.sizes, .layout = form.layout, .type = type};
}

Fragment addend_fragment(const Instruction& in) {
    Fragment fragment = product_fragment(in, Matrix::accumulator);
    fragment.type = in.detail.as<MatrixProduct>().addend;
    return fragment;
}

/// `rows` holds A, B, C and D in turn. `from` is the operands' type and `type` that of D.
void run_multiply(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet_as_full_warp(warp, in, lanes);
    const Fragment result = product_fragment(in, Matrix::accumulator);
    Cells a;
    Cells b;
    Cells c;
    std::span<const RowId> rows = in.rows;
    rows = gather(warp, in, product_fragment(in, Matrix::a), rows, a);
    rows = gather(warp, in, product_fragment(in, Matrix::b), rows, b);
    rows = gather(warp, in, addend_fragment(in), rows, c);

    const MatrixSizes sizes = result.sizes;
    const FloatFormat format = format_of(in.from);
    const Rounding rounding = in.type == ptx::f32 ? Rounding::zero : Rounding::nearest;
    for (unsigned number = 0; number < rows.size(); ++number) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            Bits word = 0;
            Origin origin = is_set;
            for (unsigned part = 0; part < result.per_register(); ++part) {
                const unsigned at = result.index(lane, number, part);
                const Cell cell = multiply_and_add(&a[at / sizes.n * sizes.k], &b[at % sizes.n], c[at], sizes, format);
                word |= from_double(cell.value, in.type, rounding) << (half_word_bits * part);
                // A word that is partly set counts as set.
                if (part == 0 || cell.origin == is_set) origin = cell.origin;
            }
            warp.write(word_in(rows[number]), lane, word, origin);
        }
    }
    warp.grid.work += sizes.m * sizes.n * sizes.k / products_per_work;
}

/// Part 0 loads all of `row`. Part 1 then loads 16 bits into its high half; the word counts as set if either half is.
void load_part(Request& request, RowId row, unsigned part) {
    Warp& warp = request.warp;
    const Row low_halves = warp.rows[row];
    const LaneMask low_unset = warp.states[row].unset;
    load(request, {&row, 1});
    if (part == 0) return;
    Row& words = warp.rows[row];
    for (unsigned lane = 0; lane < warp_size; ++lane) words[lane] = low_halves[lane] | (words[lane] << half_word_bits);
    warp.states[row].unset &= low_unset;
}

Fragment transfer_fragment(const Instruction& in) {
    const auto transfer = in.detail.as<MatrixTransfer>();
    return {.matrix = transfer.matrix, .sizes = transfer.sizes, .layout = FragmentLayout::wmma, .type = in.type};
}

/// For one part of one register in every lane. `b` is the stride in elements.
Request element_request(Warp& warp, const Instruction& in, AccessKind kind, unsigned number, unsigned part) {
    const Fragment fragment = transfer_fragment(in);
    Request request = make_request(warp, in, kind, all_lanes);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const unsigned index = fragment.index(lane, number, part);
        std::uint64_t major = index / fragment.columns();
        std::uint64_t minor = index % fragment.columns();
        if (in.detail.as<MatrixTransfer>().column_major) std::swap(major, minor);
        const std::uint64_t element = major * warp.read(in.b, lane) + minor;
        request.set_address(lane, request.address(lane) + element * in.bytes);
    }
    return request;
}

void report_misaligned_tile(Warp& warp, const Instruction& in, unsigned lane, Action action, Severity severity) {
    Finding finding = finding_at(Cause::misaligned_tile, warp, in, lane);
    finding.subject.actor->action = action;
    finding.evidence = BadAccess{.bytes = tile_row_alignment};
    finding.severity = severity;
    warp.grid.machine.log.add(std::move(finding));
}

/// A card moves fragments by words at the least. Whether it needs the rest of the alignment is up to the compiler.
void check_fragment_alignment(Warp& warp, const Instruction& in, Action action) {
    warp.require_set(in, in.b, all_lanes, Use::address);
    const Address start = make_request(warp, in, AccessKind::load, all_lanes).address(0);
    const std::uint64_t start_or_stride = start | (warp.read(in.b, 0) * in.bytes);
    if (start_or_stride % tile_row_alignment == 0) return;
    report_misaligned_tile(warp, in, 0, action,
                           start_or_stride % word_bytes == 0 ? Severity::warning : Severity::error);
}

void run_load_fragment(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet_as_full_warp(warp, in, lanes);
    check_fragment_alignment(warp, in, Action::read);
    const unsigned parts = transfer_fragment(in).per_register();
    for (unsigned number = 0; number < in.rows.size(); ++number) {
        for (unsigned part = 0; part < parts; ++part) {
            Request request = element_request(warp, in, AccessKind::load, number, part);
            load_part(request, in.rows[number], part);
        }
    }
    meet_as_full_warp(warp, in, lanes);
}

/// `d` is a spare row.
void run_store_fragment(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet_as_full_warp(warp, in, lanes);
    check_fragment_alignment(warp, in, Action::write);
    const unsigned parts = transfer_fragment(in).per_register();
    for (unsigned number = 0; number < in.rows.size(); ++number) {
        const Operand word = word_in(in.rows[number]);
        for (unsigned part = 0; part < parts; ++part) {
            Request request = element_request(warp, in, AccessKind::store, number, part);
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                warp.write(in.d, lane, warp.read(word, lane) >> (half_word_bits * part), warp.origin(word, lane, in));
            }
            store(request, {&in.d.row, 1});
        }
    }
    meet_as_full_warp(warp, in, lanes);
}

// `ldmatrix` loads an 8 x 8 tile of 16-bit values into each of `rows`. Each eight lanes give the addresses of one
// tile's rows.
constexpr unsigned tile_element_bytes = 2;
constexpr unsigned tile_elements_per_lane = word_bytes / tile_element_bytes;

Request tile_rows(Warp& warp, const Instruction& in) {
    Request rows = make_request(warp, in, AccessKind::load, first_lanes(matrix_rows_per_tile * in.rows.size()));
    for (const unsigned lane : EachLane{rows.lanes}) {
        if (rows.address(lane) % tile_row_alignment == 0) continue;
        report_misaligned_tile(warp, in, lane, Action::read, Severity::error);
        break;
    }
    return rows;
}

Address tile_address(const Request& given, unsigned tile, unsigned row, unsigned column) {
    return given.address(tile * matrix_rows_per_tile + row) + column * tile_element_bytes;
}

void run_load_tiles(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet_as_full_warp(warp, in, lanes);
    const Request given = tile_rows(warp, in);
    for (unsigned tile = 0; tile < in.rows.size(); ++tile) {
        Request request{.warp = warp, .instruction = in, .kind = AccessKind::load, .bytes = word_bytes, .lanes = lanes};
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const unsigned column = lane % lanes_per_matrix_row * tile_elements_per_lane;
            request.set_address(lane, tile_address(given, tile, lane / lanes_per_matrix_row, column));
        }
        load(request, {&in.rows[tile], 1});
    }
    meet_as_full_warp(warp, in, lanes);
}

void run_load_transposed_tiles(Warp& warp, const Instruction& in, LaneMask lanes) {
    meet_as_full_warp(warp, in, lanes);
    const Request given = tile_rows(warp, in);
    for (unsigned tile = 0; tile < in.rows.size(); ++tile) {
        for (unsigned part = 0; part < tile_elements_per_lane; ++part) {
            Request request{
                .warp = warp, .instruction = in, .kind = AccessKind::load, .bytes = tile_element_bytes, .lanes = lanes};
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                const unsigned row = lane % lanes_per_matrix_row * tile_elements_per_lane + part;
                request.set_address(lane, tile_address(given, tile, row, lane / lanes_per_matrix_row));
            }
            load_part(request, in.rows[tile], part);
        }
    }
    meet_as_full_warp(warp, in, lanes);
}

MatrixSizes take_sizes(Decoder& decoder, FragmentLayout layout) {
    if (layout == FragmentLayout::mma) {
        return decoder.require_choice<MatrixSizes>(
            {{"m16n8k4", {16, 8, 4}}, {"m16n8k8", {16, 8, 8}}, {"m16n8k16", {16, 8, 16}}});
    }
    return decoder.require_choice<MatrixSizes>(
        {{"m16n16k16", {16, 16, 16}}, {"m32n8k16", {32, 8, 16}}, {"m8n32k16", {8, 32, 16}}, {"m16n16k8", {16, 16, 8}}});
}

std::span<const ptx::Operand> fragment_items(const Decoder& decoder, std::size_t operand, const Fragment& fragment) {
    const Type type = fragment.type;
    Decoder::require(type.is_float() && !type.pair && type.bits <= word_bits);
    Decoder::require(fragment.registers() > 0 && decoder.items(operand).size() == fragment.registers());
    return decoder.items(operand);
}

void add_source_rows(Decoder& decoder, Instruction& in, std::span<const ptx::Operand> items) {
    for (const ptx::Operand& item : items) in.rows.push_back(decoder.source(item, ptx::b32).row);
}

void add_destination_rows(Decoder& decoder, Instruction& in, std::span<const ptx::Operand> items) {
    for (const ptx::Operand& item : items) in.rows.push_back(decoder.destination(item, ptx::b32).row);
}

/// The types are written in the order D, A, B, C.
void decode_multiply(Decoder& decoder, FragmentLayout layout) {
    Instruction in{.run = run_multiply, .type = decoder.take_type(), .from = decoder.take_type()};
    MatrixProduct product{.sizes = take_sizes(decoder, layout), .layout = layout, .addend = in.from};
    if (layout == FragmentLayout::wmma && !decoder.has_float_type()) {
        // `wmma` on halves names only those of D and C.
        in.from = ptx::f16;
    } else {
        Decoder::require(decoder.take_type() == in.from);
        product.addend = decoder.take_type();
    }
    in.detail = product;
    Decoder::require(in.type.kind == Type::ieee && product.addend.kind == Type::ieee);
    Decoder::require(in.from.bits == half_word_bits || in.from.kind == Type::tf32);

    if (layout == FragmentLayout::mma) {
        Decoder::require(decoder.take("row") && decoder.take("col"));
    } else {
        // Those of A and B matter when they are loaded, not here.
        decoder.drop({"row", "row", "col", "col"});
    }
    add_source_rows(decoder, in, fragment_items(decoder, 1, product_fragment(in, Matrix::a)));
    add_source_rows(decoder, in, fragment_items(decoder, 2, product_fragment(in, Matrix::b)));
    add_source_rows(decoder, in, fragment_items(decoder, 3, addend_fragment(in)));
    add_destination_rows(decoder, in, fragment_items(decoder, 0, product_fragment(in, Matrix::accumulator)));
    decoder.emit(in);
}

void decode_transfer(Decoder& decoder) {
    const MatrixTransfer transfer{
        .sizes = take_sizes(decoder, FragmentLayout::wmma),
        .matrix = decoder.require_choice<Matrix>(
            {{"a", Matrix::a}, {"b", Matrix::b}, {"c", Matrix::accumulator}, {"d", Matrix::accumulator}}),
        .column_major = decoder.require_choice<bool>({{"row", false}, {"col", true}})};
    // A load leaves `d` unused, but its rows count as work, as a store's do.
    Instruction in{
        .d = decoder.temporary(), .type = decoder.take_type(), .space = decoder.take_space(), .detail = transfer};
    in.bytes = in.type.bits / byte_bits;
    const Fragment fragment = transfer_fragment(in);
    if (decoder.take("store")) {
        in.run = run_store_fragment;
        add_source_rows(decoder, in, fragment_items(decoder, 1, fragment));
        decoder.address(0, in);
    } else {
        Decoder::require(decoder.take("load"));
        in.run = run_load_fragment;
        add_destination_rows(decoder, in, fragment_items(decoder, 0, fragment));
        decoder.address(1, in);
    }

    if (decoder.count() > 2) {
        in.b = decoder.source(2, ptx::b32);
    } else {
        in.b = decoder.constant(transfer.column_major ? fragment.rows() : fragment.columns());
    }
    decoder.emit(in);
}

void decode_load_tiles(Decoder& decoder) {
    Decoder::require(decoder.take("m8n8") && decoder.take("b16"));
    const auto tiles = decoder.require_choice<unsigned>({{"x1", 1}, {"x2", 2}, {"x4", 4}});
    Decoder::require(decoder.items(0).size() == tiles);
    Instruction in{.run = decoder.take("trans") ? run_load_transposed_tiles : run_load_tiles,
                   .space = decoder.take_space(),
                   .bytes = lanes_per_matrix_row * word_bytes};
    add_destination_rows(decoder, in, decoder.items(0));
    decoder.address(1, in);
    decoder.emit(in);
}

}  // namespace

bool is_matrix_product(const Instruction& in) { return in.run == run_multiply; }

ProductFragments fragments_of_product(const Instruction& in) {
    return {product_fragment(in, Matrix::a), product_fragment(in, Matrix::b), addend_fragment(in),
            product_fragment(in, Matrix::accumulator)};
}

bool decode_matrix(Decoder& decoder) {
    if (!decoder.is_one_of({"mma", "wmma", "ldmatrix"})) return false;
    decoder.drop({"sync", "aligned"});
    if (decoder.name() == "ldmatrix") {
        decode_load_tiles(decoder);
    } else if (decoder.name() == "mma") {
        decode_multiply(decoder, FragmentLayout::mma);
    } else if (decoder.take("mma")) {
        decode_multiply(decoder, FragmentLayout::wmma);
    } else {
        decode_transfer(decoder);
    }
    return true;
}

}  // namespace kgrade::emulator
