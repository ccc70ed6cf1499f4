// Many small programs in one build: each line of a `solve` is a scene of its own.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "fixture.hpp"

namespace kgrade::testing {

using Scenes = std::vector<std::string>;

/// `stage` defines `void scene()`, which runs before each. Then `solve` adds as it should.
inline Result check_scenes(const std::string& stage, const Scenes& scenes, const std::string& shape = "rows=5,cols=70",
                           std::vector<std::string> options = {}) {
    std::string body;
    for (const std::string& scene : scenes) body += "scene(); { " + scene + "; }\n";
    options.insert(options.end(), {"--shape", shape});
    return check_source("add", add_solution(body + "scene(); launch(a, b, c);", stage), options);
}

/// The scenes that have a finding of this cause. Both of its lines must be the scene's.
inline std::set<std::string> scenes_with(Cause cause, const Result& result, const Scenes& scenes) {
    constexpr int first_scene_line = 3;
    std::set<std::string> found;
    for (const Finding& finding : result.findings) {
        if (finding.cause != cause) continue;
        CHECK(finding.related == finding.where);
        found.insert(scenes.at(finding.where.line - first_scene_line));
    }
    return found;
}

}  // namespace kgrade::testing
