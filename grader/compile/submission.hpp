#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "result/finding.hpp"

namespace kgrade {

struct Macro {
    std::string name;
    std::string value;
};

/// A student's source as clean UTF-8, with the line numbers that they see.
struct Submission {
    std::string name;  ///< The main file's own name, for reports.
    std::string text;
    std::map<std::string, std::string> headers;  ///< By path relative to the main file.
    std::vector<Macro> macros;                   ///< Defined before the source, as by -D.
    bool oversized = false;                      ///< Past `source_limit`; the text is then left out.

    /// The file, and the headers in and under its folder that it includes. Throws an InputError if it cannot be read.
    static Submission load(const std::filesystem::path& file);
    static Submission from_text(std::string name, std::string_view bytes);

    /// Of everything that reaches the compiler, and so not of `name`.
    [[nodiscard]] std::string digest() const;
    [[nodiscard]] std::string line_text(const SourceLine& where) const;
};

constexpr std::size_t source_limit = 1 << 20;

/// What the main file is called while it is built, whatever the student called it.
constexpr const char* built_name = "kernel.cu";

}  // namespace kgrade
