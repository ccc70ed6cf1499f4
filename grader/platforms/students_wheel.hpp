#pragma once

#include <filesystem>
#include <string>

namespace kgrade {

/// A wheel of kgrade that has been seen to hold no solution and no secret.
struct StudentsWheel {
    std::string name;  ///< pip reads the version and the platform from it.
    std::string bytes;

    /// Throws an InputError if the file is no wheel of kgrade, or one for staff.
    static StudentsWheel read(const std::filesystem::path& file);
    /// Of the running kgrade. From a checkout that takes minutes.
    static StudentsWheel of_this_kgrade();
    /// Whether `of_this_kgrade` needs no build.
    static bool is_at_hand();
};

}  // namespace kgrade
