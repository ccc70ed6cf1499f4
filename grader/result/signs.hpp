#pragma once

#include "result/clue.hpp"
#include "system/stored_names.hpp"

namespace kgrade {

enum class Sign : std::uint8_t {
#define SIGN(name) name,
#include "result/signs.def"
#undef SIGN
};

constexpr auto stored_names(Sign) {
    return std::to_array<const char*>({
#define SIGN(name) #name,
#include "result/signs.def"
#undef SIGN
    });
}

}  // namespace kgrade
