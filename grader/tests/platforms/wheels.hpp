#pragma once

#include "classroom/export/zip.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade::testing {

constexpr const char* stand_in_wheel_name = "kgrade-0.1.0-py3-none-any.whl";

/// pip installs it with no network, and its `kgrade` starts the one that is being tested.
inline std::string stand_in_wheel(ZipEntries files = {}) {
    const std::string script = "kgrade-0.1.0.data/scripts/kgrade";
    const std::string program = shell_quoted((helper_folder() / "kgrade").string());
    files.insert(files.end(), {{script, "#!/bin/sh\nexec " + program + " \"$@\"\n"},
                               {"kgrade/bin/kgrade", ""},
                               {"kgrade-0.1.0.dist-info/METADATA",
                                "Metadata-Version: 2.1\nName: kgrade\nVersion: 0.1.0\nProvides-Extra: cuda\n"},
                               {"kgrade-0.1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n"},
                               {"kgrade-0.1.0.dist-info/RECORD", ""}});
    return zip_of(files, {script});
}

}  // namespace kgrade::testing
