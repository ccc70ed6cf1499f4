// The submission_metadata.json that Gradescope gives an autograder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace kgrade {

/// Each field is empty where the file lacks it. Times are in seconds since 1970.
struct GradescopeMetadata {
    std::optional<double> total_points;
    std::optional<std::int64_t> submitted;
    /// With their extension. A group has the latest of its members'.
    std::optional<std::int64_t> due;

    /// Throws an InputError that names the file and the field.
    static GradescopeMetadata read(const std::filesystem::path& file);
};

}  // namespace kgrade
