// What kgrade and an oracle's process send each other.
//
//   kgrade:      a Request; for each argument a Source and its bytes; the indices
//   the oracle:  a Reply; the values, as doubles, if it is `answered`
#pragma once

#include <cstdint>

#include "values/recipe.hpp"

namespace kgrade::oracle_program {

constexpr int socket_descriptor = 3;

struct Request {
    int arguments = 0;
    int output = 0;  ///< Its place among the arguments.
    bool in_float64 = false;
    std::uint64_t output_count = 0;
    std::uint64_t index_count = 0;  ///< 0 for every element.
    double stalled_seconds = 0;     ///< The processor time that may pass with no new element.
    std::uint64_t memory_bytes = 0;
};

struct Source {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;  ///< With none, the recipe makes the values.
    Recipe recipe;
};

/// After any but the first two, the process ends.
enum class Outcome { answered, read_outside, stored_outside, stalled, out_of_memory };

struct Reply {
    Outcome outcome = Outcome::answered;
    int argument = 0;  ///< That was read outside.
    double seconds = 0;
};

}  // namespace kgrade::oracle_program
