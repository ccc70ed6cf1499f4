// What a dataset records of where it came from.
#pragma once

#include <map>
#include <string>

namespace kgrade::provenance {

// The keys. Users' files hold them, so they never change.
constexpr const char* case_name = "case";
constexpr const char* expected_from = "expected_from";
constexpr const char* imported_from = "imported_from";
constexpr const char* oracle_digest = "oracle_digest";
constexpr const char* reference_digest = "reference_digest";
constexpr const char* toolkit = "toolkit";

/// Whether `Generator` made the dataset. Any other is somebody's own data, which nothing could make again.
inline bool is_generated(const std::map<std::string, std::string>& labels) { return labels.contains(oracle_digest); }

}  // namespace kgrade::provenance
