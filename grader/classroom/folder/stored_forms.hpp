// The files under store/, which are JSON with a `format`.
//
// Format 2 differs from format 1 in three ways. A class list has stored names where it had display words. A string that
// is not UTF-8, which JSON cannot hold, is {"bytes": [...]}. A source's headers are [path, text] pairs, so that a path
// can be such a string. Each file has its own `format`, so a folder may hold both.
//
// Format 3 is that of a class list whose students have `parts`. Where the lab is an assignment by itself, that part's
// fields are the student's own, and the list stays in format 2.
#pragma once

#include <string>
#include <string_view>

#include "classroom/folder/records.hpp"
#include "compile/submission.hpp"
#include "system/error.hpp"

namespace kgrade {

/// A file that a later kgrade wrote, and that is not damaged.
class LaterFormat : public InputError {
public:
    using InputError::InputError;
};

std::string to_stored(const ClassList& list);
std::string to_stored(const FolderBinding& binding);
std::string to_stored(const ShardPlan& plan);
/// Without its name, because students with the same text share the file.
std::string to_stored(const Submission& submission);
/// The object that `check --json` prints, with one more key.
std::string to_stored(const RunRecord& record);

/// For each of those types. Throws an InputError for what is damaged or of a later format. `value` has
/// what the file does not hold, which is a class list's `lab`.
template <class Stored>
Stored from_stored(std::string_view text, Stored value = {});

}  // namespace kgrade
