// How the tensor cores' matrices are spread over a warp's registers.
#pragma once

#include <cstdint>

#include "emulator/program/instruction.hpp"

namespace kgrade::emulator {

/// In elements.
constexpr unsigned largest_matrix = 512;

enum class Matrix : std::uint8_t { a, b, accumulator };

/// That of `mma` is in the PTX manual. That of `wmma` is not specified, so the emulator has its own.
enum class FragmentLayout : std::uint8_t { mma, wmma };

/// A is m x k, B is k x n, and the accumulator is m x n.
struct MatrixSizes {
    std::uint8_t m;
    std::uint8_t n;
    std::uint8_t k;
};

/// `mma` deals each row to four neighbouring lanes, so a warp covers eight rows at a time.
constexpr unsigned lanes_per_matrix_row = 4;
constexpr unsigned matrix_rows_per_tile = warp_size / lanes_per_matrix_row;

/// The part of a matrix that each lane holds.
struct Fragment {
    Matrix matrix;
    MatrixSizes sizes;
    FragmentLayout layout;
    Type type;

    [[nodiscard]] unsigned rows() const { return matrix == Matrix::b ? sizes.k : sizes.m; }
    [[nodiscard]] unsigned columns() const { return matrix == Matrix::a ? sizes.k : sizes.n; }
    [[nodiscard]] unsigned per_register() const { return word_bits / type.bits; }

    [[nodiscard]] unsigned registers() const {
        // Whatever their size, so some elements are held several times.
        constexpr unsigned for_wmma_halves = 8;
        if (layout == FragmentLayout::wmma && type == ptx::f16 && matrix != Matrix::accumulator) return for_wmma_halves;
        return rows() * columns() / warp_size / per_register();
    }

    /// The row-major index of the element in one `part` of one of a lane's registers.
    [[nodiscard]] unsigned index(unsigned lane, unsigned number, unsigned part) const {
        if (layout == FragmentLayout::mma) return mma_index(lane, number * per_register() + part);
        return ((number * warp_size + lane) * per_register() + part) % (rows() * columns());
    }

private:
    /// The matrix is cut into tiles of eight rows, in each of which a lane holds one run of elements. The tiles go down
    /// and then across. B is laid out as its transpose.
    [[nodiscard]] unsigned mma_index(unsigned lane, unsigned element) const {
        const unsigned run = matrix == Matrix::accumulator ? 2 : per_register();
        const unsigned tile = element / run;
        const unsigned tile_width = lanes_per_matrix_row * run;
        const unsigned row = lane / lanes_per_matrix_row;
        const unsigned column = lane % lanes_per_matrix_row * run + element % run;
        if (matrix == Matrix::b) return (tile * tile_width + column) * columns() + row;

        constexpr unsigned tiles_down = 2;
        const unsigned first_row = tile % tiles_down * matrix_rows_per_tile;
        const unsigned first_column = tile / tiles_down * tile_width;
        return (first_row + row) * columns() + first_column + column;
    }
};

}  // namespace kgrade::emulator
