// Whose files are whose, by the way each course system names them.
#pragma once

#include "classroom/folder/records.hpp"
#include "classroom/intake/download.hpp"
#include "classroom/intake/roster.hpp"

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

struct SortedDownload {
    std::vector<StudentUpload> uploads;  ///< One student may have several.
    std::vector<FileFate> strays;
};

/// `usual_stems` are what the solution is commonly called. A folder that holds one is a student's, not a wrapper.
SortedDownload sort_into_uploads(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                 const std::vector<std::string>& usual_stems);

/// The submitters of each folder in a Gradescope export. Throws an InputError if the metadata cannot be read.
std::multimap<std::string, Student> gradescope_submitters(const fs::path& metadata);

}  // namespace kgrade
