// Whether a dataset file is whole, right, and still what the spec and the reference would make.
#pragma once

#include <optional>

#include "problem/trial.hpp"
#include "spec/course.hpp"

namespace kgrade {

enum class Condition {
    sound,
    older_reference,  ///< Stale, but fit to grade with: its values agree with the oracle.
    stale,
    damaged,
    missing,
};

struct Audit {
    Condition condition = Condition::sound;
    std::string reason;
    bool generated = true;       ///< False for somebody's own data, which `generate` would not replace.
    std::optional<Trial> trial;  ///< If the file can be run at all.
};

/// `listed` is the spec's case, or null for a file that is no case of it.
Audit audit_dataset(const Course& course, const Assignment& assignment, const Oracle& oracle,
                    const std::filesystem::path& file, const Case* listed, Reading reading);

}  // namespace kgrade
