// What differs between two checks of one solution, for a student who edits and saves.
#pragma once

#include <optional>
#include <string>

#include "result/result.hpp"

namespace kgrade {

/// The lines before and after each check of a watch. An editor's task knows by them when to renew its marks.
constexpr const char* watch_check_begins = "Checking";
constexpr const char* watch_check_ends = "Waiting for a save";

class Changes {
public:
    /// Says how `result` differs from the last one that ran, and remembers it. Empty for the first.
    [[nodiscard]] std::string report(const Result& result, bool colour);

private:
    std::optional<Result> last_run_;  ///< One that does not compile is passed over: it shows nothing of the others.
    bool did_not_compile_ = false;
};

}  // namespace kgrade
