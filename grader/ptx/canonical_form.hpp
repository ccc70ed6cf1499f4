#pragma once

#include <string>
#include <string_view>

namespace kgrade::ptx {

/// A text that is equal for modules which differ only in names, files, lines, spacing and `//` comments. It is empty
/// for a module with no kernel. Result folders store digests of it, so every byte of it must stay as it is.
std::string canonical_form(std::string_view text);

}  // namespace kgrade::ptx
