// Whose files are whose.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "classroom/intake/lab_clues.hpp"
#include "classroom/intake/roster.hpp"
#include "classroom/intake/upload.hpp"

namespace kgrade {

struct SortedDownload {
    std::vector<StudentUpload> uploads;  ///< One student may have several.
    std::vector<FileFate> strays;
};

/// What helps to tell one student's folder from a class's.
struct LayoutClues {
    std::string download_name;
    const LabClues& lab;
    std::set<std::string> clones;  ///< As Download gives them.
};

SortedDownload sort_into_uploads(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                 const LayoutClues& clues);

}  // namespace kgrade
