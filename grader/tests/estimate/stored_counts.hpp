// The counts of the timed kernels, as a table with a row for each surveyed launch. It leaves out what no time depends
// on: source lines, and the names of the kernels within a file.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "device/counts.hpp"

namespace kgrade {

struct KernelCase {
    std::string kernel;  ///< assignment.family.variant
    std::string case_name;

    [[nodiscard]] std::string family() const { return kernel.substr(0, kernel.rfind('.')); }
    [[nodiscard]] std::string assignment() const { return kernel.substr(0, kernel.find('.')); }
    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer
    friend auto operator<=>(const KernelCase&, const KernelCase&) = default;
};

using StoredCounts = std::map<KernelCase, CallCounts>;

std::string counts_heading();
std::string counts_rows(const KernelCase& name, const CallCounts& counts);
/// Throws if the heading is not `counts_heading()`.
StoredCounts parse_counts(std::string_view table);

}  // namespace kgrade
