#pragma once

#include <string>

namespace kgrade {

/// What one `grade` command asks for.
struct RunSettings {
    std::string run;  ///< Names this command in its records.
    std::string version;
    std::string device = "auto";  ///< As `--device` spells it.
    int jobs = 0;                 ///< 0 for every core.
    bool again = false;
    bool unconfined = false;
    bool change_card = false;
};

}  // namespace kgrade
