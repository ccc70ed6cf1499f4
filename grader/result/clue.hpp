// What the source shows of why a finding came about. None of it bears on a verdict.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "result/place.hpp"

namespace kgrade {

/// Listed in result/signs.hpp, which few files need.
enum class Sign : std::uint8_t;

/// result/signs.def says what the fields hold for each sign.
struct Clue {
    Sign sign{};
    SourceLine where;
    std::string name;
    std::string code;
    std::string other;
    std::int64_t value = 0;
    std::int64_t bound = 0;
    std::vector<SourceLine> unexplained;  ///< Of a root that the source alone shows: faults that it has no bearing on.
};

}  // namespace kgrade
