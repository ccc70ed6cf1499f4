#pragma once

#include <string>
#include <vector>

#include "classroom/folder/student.hpp"
#include "classroom/intake/download.hpp"

namespace kgrade {

struct UploadedFile {
    std::string name;  ///< Its path as the student knows it.
    const DownloadEntry* entry = nullptr;
    bool shared = false;  ///< A header that lies beside everyone's files.
};

struct StudentUpload {
    Student student;  ///< What the download itself says.
    std::vector<UploadedFile> files;
};

}  // namespace kgrade
