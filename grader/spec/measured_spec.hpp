#pragma once

#include <string>
#include <string_view>

namespace kgrade {

/// Of all in an assignment.toml that bears on what is measured: not its comments or layout, nor the keys from which
/// grades are only derived. Stored results depend on this staying as it is.
std::string digest_of_measured_spec(std::string_view toml);

/// Of `libwb` and `host_sums`, which the other digest leaves out, since they bear on no solution whose output stays on
/// the device. Empty for a spec with neither.
std::string digest_of_host_rules(std::string_view toml);

}  // namespace kgrade
