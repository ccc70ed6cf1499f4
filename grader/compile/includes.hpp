// Finds the files that a source includes in quotes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

/// Both paths are from the main file's folder, and stay within it. They differ after a name with Windows' backslashes.
struct Include {
    std::filesystem::path built;  ///< Where the compiler will look.
    std::filesystem::path saved;  ///< Where the student has it.

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer
    friend auto operator<=>(const Include&, const Include&) = default;
};

/// The includes of one submission's files that are yet to be followed.
class Includes {
public:
    /// `file` is the one whose text this is, or blank for the main file.
    void read(std::string_view text, const Include& file);
    /// As for an `#include "name"` in `includer`.
    void add(const std::string& name, const Include& includer);
    std::optional<Include> next();

private:
    /// For `#define NAME "file"` and `#include NAME`, which may be read in either order.
    struct NamingMacro {
        std::set<std::string> names;
        std::set<Include> includers;
    };

    std::vector<Include> waiting_;
    std::map<std::string, NamingMacro> macros_;
};

}  // namespace kgrade
