// What a confined child's own root folder holds, as the steps that build it in an empty folder.
#pragma once

#include <filesystem>
#include <vector>

#include "sandbox/child.hpp"

namespace kgrade {

struct RootStep {
    enum class Action {
        make_folder,  ///< One that can be passed through, but not listed.
        make_file,
        make_link,
        show,  ///< Mounts the real file or folder, with all that is mounted under it.
        make_read_only,
        make_inner_read_only,  ///< A mount under one that is shown. It may be out of reach, or lie under another.
        cover_folder,
        cover_file,
    };

    Action action = Action::make_folder;
    std::filesystem::path path;  ///< The same outside and inside.
    std::filesystem::path link_target;
};

/// The command must have a confinement. Each of its paths then leads to the same file, through the same links.
std::vector<RootStep> plan_root(const Command& command);

}  // namespace kgrade
