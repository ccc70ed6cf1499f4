// Which assignment a file is named after.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

/// Those of `names` that the path bears: "Scan.cu", "scan-1.cu", "lab3_scan_v2.cu" and "scan/kernel.cu" all bear
/// "scan". A file that is called just that bears no other. There are several where it is not plain which is meant.
std::set<std::string> names_borne_by(std::string_view path, const std::vector<std::string>& names);

/// "ana" of "ana_scan" or "scan-ana". Empty if it neither starts nor ends with one of the parts.
std::string owner_beside_part(const std::string& stem, const std::vector<std::string>& parts);

}  // namespace kgrade
