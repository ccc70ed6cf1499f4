// The source files in a Jupyter notebook: the cells that start with %%writefile, and those that start with %%cuda.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "classroom/intake/upload.hpp"
#include "system/units.hpp"

namespace kgrade {

constexpr std::uintmax_t most_notebook_bytes = 16 * mebibyte;

struct NotebookFile {
    /// Relative, and no other file's. Where several cells write one file, the last has its path, and the others have
    /// that under "cell_N/".
    std::string path;
    std::string text;          ///< What the cell would write.
    bool is_replaced = false;  ///< By a later cell.
};

struct Notebook {
    std::vector<NotebookFile> files;
    bool has_other_cuda = false;  ///< In a cell that writes no source file.

    /// Throws an InputError that says why, if it is no notebook.
    static Notebook read(const std::filesystem::path& file);
};

/// With each notebook's source files, as in a folder of the notebook's name. A notebook itself stays only if it has
/// none, or may hold work elsewhere.
StudentUpload with_notebook_cells(StudentUpload upload);

}  // namespace kgrade
