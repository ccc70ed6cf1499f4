// A branch round a few instructions becomes a predicate on each. They are then issued whether or not any lane runs
// them, and loads among them can be in flight together with their neighbours.
#include <algorithm>
#include <optional>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

constexpr float most_predicated_instructions = 8;
/// ptxas goes much further to start a global load early, unless there are further tests on the way.
constexpr float most_predicated_for_load = 21;
/// Where a branch stays, and may part a warp's lanes.
constexpr float instructions_to_rejoin = 1.5;
/// Bounds the search where many instructions cost nothing.
constexpr Pc longest_predicated_span = 64;

bool can_be_predicated(Purpose purpose) {
    return purpose != Purpose::barrier && purpose != Purpose::mbarrier && purpose != Purpose::call &&
           purpose != Purpose::loop_end && purpose != Purpose::shuffle;
}

/// Where all ways from the branch meet again, if that is soon.
std::optional<Pc> end_of_short_choice(const Dataflow& flow, const Assembly& assembly, Pc branch) {
    Pc end = flow.at(branch).target;
    float instructions = 0;
    bool loads = false;
    bool tests_again = false;
    for (Pc pc = branch + 1; pc < end; ++pc) {
        if (!can_be_predicated(flow.purpose(pc)) || pc - branch > longest_predicated_span) return std::nullopt;
        if (flow.purpose(pc) == Purpose::load && flow.at(pc).space == Space::global) loads = true;
        if (flow.purpose(pc) == Purpose::branch) {
            end = std::max(end, flow.at(pc).target);
            if (flow.at(pc).guard) tests_again = true;
        } else {
            instructions += assembly[pc].cost.instructions;
        }
    }
    const float most = loads && !tests_again ? most_predicated_for_load : most_predicated_instructions;
    if (instructions > most) return std::nullopt;
    return end;
}

/// A kernel's last test is a predicated exit.
bool leaves_loop_or_kernel(const Dataflow& flow, Pc branch) {
    const Pc target = flow.at(branch).target;
    return flow.purpose(target - 1) == Purpose::loop_end || flow.at(target).flow == Flow::leave;
}

}  // namespace

void predicate_short_branches(const Dataflow& flow, Assembly& assembly) {
    for (Pc branch = 0; branch < flow.size(); ++branch) {
        if (flow.purpose(branch) != Purpose::branch || !flow.at(branch).guard) continue;
        const std::optional<Pc> end = end_of_short_choice(flow, assembly, branch);
        if (leaves_loop_or_kernel(flow, branch)) continue;
        if (!end) {
            assembly[branch].cost.instructions += instructions_to_rejoin;
            continue;
        }

        // The branch, which every warp reaches, takes over their issue.
        Cost issued;
        for (Pc pc = branch + 1; pc < *end; ++pc) {
            if (flow.purpose(pc) != Purpose::branch) issued.add(assembly[pc].cost);
            assembly[pc].cost = {};
            assembly[pc].ends_region = false;
            assembly[pc].predicated = true;
        }
        assembly[branch] = {.cost = issued};
        branch = *end - 1;
    }
}

}  // namespace kgrade::emulator
