#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"
#include "system/encoding.hpp"
#include "values/number_text.hpp"

namespace kgrade {

/// What an HDF5 file starts with.
constexpr std::string_view hdf5_signature = "\x89HDF";

/// One argument's values.
struct ArrayFile {
    std::string path;
    Array array;  ///< In a type that holds each value exactly, and in the argument's shape.
    WrittenDigits digits;
    double step = 0;  ///< From one value to the next, where an image file was read as floating-point numbers.
};

struct ArrayFiles {
    Sizes sizes;
    // By argument. An in/out array may be in both.
    std::map<std::string, ArrayFile> inputs;
    std::map<std::string, ArrayFile> outputs;
    std::vector<std::string> remarks;
};

/// What the user says of the files, where they cannot tell it themselves. Either may be empty.
struct ReadingHints {
    Sizes sizes;
    Encoding encoding;
};

/// `paths` are the inputs, and perhaps the outputs after them; or one folder, in which they have the names that
/// `text_file_names` gives. Throws an InputError that names the file.
ArrayFiles read_text_files(std::vector<std::string> paths, const Assignment& assignment, const ReadingHints& hints);

}  // namespace kgrade
