// From what each case shows of a weakness, to whether the assignment has it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "problem/trial.hpp"

namespace kgrade {

/// With fewer elements than this, one case can look weak by chance.
constexpr std::uint64_t fewest_telling_elements = 16;

/// What one case shows of a weakness.
enum class Indication {
    untestable,  ///< The case cannot tell.
    absent,
    suggestive,  ///< Counts if no case is free of it.
    conclusive,  ///< Counts by itself.
};

struct WeakCases {
    std::vector<std::string> names;  ///< Empty for every case.

    [[nodiscard]] bool is_every_case() const { return names.empty(); }
    /// "in every case", or "in the case NAME".
    [[nodiscard]] std::string text() const;
    bool operator==(const WeakCases&) const = default;
};

/// Empty where the weakness is not established.
std::optional<WeakCases> find_weak_cases(const std::vector<Trial>& trials,
                                         const std::function<Indication(const Trial&)>& sign_in);

}  // namespace kgrade
