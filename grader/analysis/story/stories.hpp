// Follows the data of a public case through a rerun on the emulator, and holds it against what the oracle needs.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "judge/outcome.hpp"
#include "judge/rerun.hpp"
#include "result/story.hpp"

namespace kgrade {

struct OutputElement {
    std::string output;
    std::uint64_t index = 0;
};

/// The element that "c[3][2]" names in the trial. Throws an InputError if there is none.
OutputElement parse_element(const std::string& text, const Trial& trial);
/// The trial that is easiest to read, of those that can be followed. Null if none can.
const Trial* trial_to_read(const std::vector<Trial>& trials);

/// What is wanted even of a submission that passes.
struct StoryWishes {
    bool whole_case = false;
    const Trial* trial = nullptr;  ///< Of `element`.
    std::optional<OutputElement> element;
};

struct Stories {
    std::vector<std::shared_ptr<const Story>> of_faults;  ///< For each output, at most one of each mark.
    std::optional<TracedCase> whole_case;
    std::shared_ptr<const Story> element;
};

/// Whatever cannot be told is left out. There is no `rerun` of a submission that did not build.
Stories tell_stories(const Problem& problem, const std::vector<Outcome>& outcomes, const Rerun* rerun,
                     const StoryWishes& wishes = {});

}  // namespace kgrade
