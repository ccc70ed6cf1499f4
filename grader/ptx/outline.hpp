// What launching a module's kernels takes. Instructions are passed over unread, so this serves for PTX that a GPU runs
// and `parse` does not know, and costs little for a large module.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/syntax.hpp"

namespace kgrade::ptx {

/// The numbers of source files, as `.file` and `.loc` give them.
using FileNumbers = std::set<std::uint64_t>;

struct KernelOutline {
    std::string name;
    std::vector<Variable> parameters;
    std::vector<std::uint64_t> largest_block;  ///< The extents of `.maxntid`, if it has one.
    FileNumbers files;                         ///< Those that its own body has code from.
    bool header_understood = true;             ///< If not, the parameters and the extents say nothing.
};

struct Outline {
    std::vector<KernelOutline> kernels;  ///< Those that have a body.
    FileNumbers files_of_functions;      ///< Those that any other function has code from.
    /// Inline assembly can give a number a second path, which must not hide the first.
    std::multimap<std::uint64_t, std::string> paths;
};

/// Accepts any text.
Outline read_outline(std::string_view text);

}  // namespace kgrade::ptx
