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
constexpr const char* generator_digest = "generator_digest";
constexpr const char* pattern = "pattern";
/// With this key, the file's recipes are only what the generator starts from. `inputs_digest` is of what it then makes.
constexpr const char* inputs_from = "inputs_from";
constexpr const char* inputs_digest = "inputs_digest";
/// The sampled outputs, between commas, whose scales are no sums of magnitudes, since their rule had no use for those.
constexpr const char* unscaled = "unscaled";

/// Empty if there is none.
inline std::string label(const std::map<std::string, std::string>& labels, const char* key) {
    const auto found = labels.find(key);
    return found == labels.end() ? std::string() : found->second;
}

/// Whether `dataset generate` made the dataset. Any other is somebody's own data, which nothing could make again.
inline bool is_generated(const std::map<std::string, std::string>& labels) { return labels.contains(oracle_digest); }

}  // namespace kgrade::provenance
