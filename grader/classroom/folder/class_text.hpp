#pragma once

#include <string>

#include "system/encoding.hpp"
#include "system/files.hpp"

namespace kgrade {

/// One `--encoding` serves all the files of a class, which come from many machines. So it applies only to those that
/// are not UTF-8 as they stand.
TextFile class_text(const std::string& bytes, const std::string& name, const Encoding& stated);
TextFile read_class_text(const fs::path& file, const Encoding& stated);

/// For the end of an error about what the file holds: its notice on a line of its own, if it has one.
std::string encoding_hint(const TextFile& file);

}  // namespace kgrade
