// From an oracle.cpp, a generator.cpp or a checker.cpp to a program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "compile/toolchain.hpp"
#include "problem/staff_entry.hpp"

namespace kgrade {

struct StaffSource {
    std::string file;  ///< As messages name it.
    std::string text;

    static StaffSource read(const std::filesystem::path& path);
    [[nodiscard]] std::string digest() const;
    /// "FILE:LINE", or the file alone for line 0.
    [[nodiscard]] std::string place(std::size_t line) const;
};

/// From the cache, if it is there. Throws an InputError that names the file if it does not compile.
std::filesystem::path build_staff_program(const Toolchain& toolchain, const StaffSource& source,
                                          const StaffEntry& entry);

/// The line in staff's file of the first of the `addresses` that has one; 0 if that cannot be told.
std::size_t staff_line_at(const std::filesystem::path& program, const std::string& role,
                          std::span<const std::uint64_t> addresses);

}  // namespace kgrade
