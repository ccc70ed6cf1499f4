// Whose files are whose.
#pragma once

#include <string>
#include <vector>

#include "classroom/intake/roster.hpp"
#include "classroom/intake/upload.hpp"

namespace kgrade {

struct SortedDownload {
    std::vector<StudentUpload> uploads;  ///< One student may have several.
    std::vector<FileFate> strays;
};

/// `usual_stems` are what the solution is commonly called. A folder that holds one is a student's, not a wrapper.
SortedDownload sort_into_uploads(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                 const std::vector<std::string>& usual_stems);

}  // namespace kgrade
