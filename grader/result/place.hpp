// Places in a source file and in a launch.
#pragma once

#include <cstdint>
#include <string>

namespace kgrade {

/// A line in the student's own files. `file` is relative to the submission. Line 0 means that the place is unknown.
struct SourceLine {
    std::string file;
    int line = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer
    friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};

struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    [[nodiscard]] std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    friend bool operator==(const Dim3&, const Dim3&) = default;
};

}  // namespace kgrade
