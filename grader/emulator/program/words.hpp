// The emulator's unit is the 32-bit word, whatever the type of the data. A register is one word or two, and unset
// values and races are recorded for each word of memory, with a mask of the bytes that the record is about.
#pragma once

#include <cstdint>

#include "system/arithmetic.hpp"

namespace kgrade::emulator {

using Word = std::uint32_t;
/// A value of any of PTX's types, in its low bits.
using Bits = std::uint64_t;

constexpr unsigned byte_bits = 8;
constexpr unsigned word_bytes = sizeof(Word);
constexpr unsigned word_bits = word_bytes * byte_bits;
constexpr unsigned half_word_bits = word_bits / 2;
/// Of a value that takes two words.
constexpr unsigned wide_bits = 2 * word_bits;

constexpr Word low_word(Bits value) { return static_cast<Word>(value); }
constexpr Word high_word(Bits value) { return static_cast<Word>(value >> word_bits); }
constexpr Bits join_words(Word low, Word high) { return low | (Bits{high} << word_bits); }

/// A bit for each byte of an access, the first lowest.
using ByteMask = std::uint32_t;
constexpr ByteMask all_bytes_of_word = 0b1111;

/// The four bits of the access's `word`.
constexpr ByteMask bytes_of_word(ByteMask bytes, unsigned word) {
    return (bytes >> (word * word_bytes)) & all_bytes_of_word;
}

/// How many words it takes to hold `bytes`.
constexpr std::uint64_t words_in(std::uint64_t bytes) { return divide_up(bytes, word_bytes); }

}  // namespace kgrade::emulator
