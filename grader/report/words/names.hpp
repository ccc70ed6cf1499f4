// Threads, memory and lines, as the student would call them.
#pragma once

#include <string>

#include "result/subject.hpp"

namespace kgrade {

/// "thread (3, 1) of block (0, 2)", with as many coordinates as the launch uses.
std::string actor_name(const Subject& subject);
/// The same, but "thread (3, 1)" alone where both are of one block.
std::string second_actor_name(const Subject& subject);
/// "reads", "writes" or "atomically updates".
std::string action_verb(const std::optional<Actor>& actor);

/// "a", "__shared__ tile", "sums (allocated at kernel.cu:40)".
std::string storage_name(const Subject& subject);
/// "a[37][5]" or "element 17 of __shared__ tile"; the storage's name if there is no element.
std::string element_name(const Subject& subject);

/// "line 9", with the file if it is not that of `from`.
std::string line_name(const SourceLine& line, const SourceLine& from);

}  // namespace kgrade
