#pragma once

#include <string>
#include <string_view>

namespace kgrade {

/// Of all in an assignment.toml that bears on what is measured: not its comments or layout, nor the keys from which
/// grades are only derived. Stored results depend on this staying as it is.
std::string digest_of_measured_spec(std::string_view toml);

}  // namespace kgrade
