// Whether a dataset file is undamaged, right, and still what the spec and the reference would make.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "problem/problem.hpp"
#include "spec/course.hpp"

namespace kgrade {

struct Audit {
    enum class Condition {
        sound,
        older_reference,  ///< Stale, but fit to grade with: its values agree with the oracle.
        stale,
        damaged,
        missing,
    };

    Condition condition = Condition::sound;
    std::string reason;
    bool generated = true;       ///< False for somebody's own data, which `generate` would not replace.
    std::optional<Trial> trial;  ///< If the file can be run at all.
};

/// `listed` is the spec's case, or null for a file that is no case of it. Throws an OracleError if staff's code fails.
Audit audit_dataset(const Course& course, const Problem& problem, const std::filesystem::path& file, const Case* listed,
                    Reading reading);

}  // namespace kgrade
