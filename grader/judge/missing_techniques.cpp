#include "judge/missing_techniques.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>

namespace kgrade {
namespace {

/// Those of the spec's cases that are not far below its largest small one. In a tiny case, or at a shape of the user's
/// choosing, even a parallel kernel may have work for just one thread, and a token launch outweighs a serial one.
bool calls_for_parallel_work(const Trial& trial, const Assignment& assignment) {
    constexpr double least_share_of_largest = 0.1;
    bool is_listed = false;
    for (const Case& one : assignment.cases) {
        if (one.name == trial.info.name && one.sizes == trial.info.sizes) is_listed = true;
        const auto flops = static_cast<double>(evaluate(assignment.work.flops, one.sizes));
        if (one.scale == Scale::small && !one.hidden && trial.flops < least_share_of_largest * flops) return false;
    }
    return is_listed;
}

bool shows(const Outcome& outcome, Technique technique) {
    return std::find(outcome.techniques.begin(), outcome.techniques.end(), technique) != outcome.techniques.end();
}

bool launched_only_single_threads(const Outcome& outcome) {
    const auto is_single = [](const KernelProfile& one) { return one.grid.volume() == 1 && one.block.volume() == 1; };
    return !outcome.profiles.empty() && std::all_of(outcome.profiles.begin(), outcome.profiles.end(), is_single);
}

/// An instruction for tensor cores that the emulator lacks is a use of them all the same, once a thread reaches it.
bool reached_tensor_cores(const Finding& finding) {
    const auto& gap = evidence_of<EmulatorGap>(finding);
    const auto starts_name = [&](std::string_view opcode) { return gap.name.starts_with(opcode); };
    return gap.feature == Feature::instruction &&
           std::ranges::any_of(std::array{"mma.", "wmma.", "wgmma.", "tcgen05."}, starts_name);
}

enum class TechniqueUse {
    accepted,
    missing,
    unseen,  ///< The emulator could not run far enough.
};

/// Every shipped assignment asks for it, so a launch that only a card can run gets the benefit of the doubt.
TechniqueUse parallelism_in(const std::vector<Outcome>& outcomes, const Assignment& assignment) {
    std::map<Status, int> statuses;
    for (const Outcome& outcome : outcomes) {
        if (!calls_for_parallel_work(*outcome.trial, assignment)) continue;
        if (shows(outcome, Technique::parallel_threads)) return TechniqueUse::accepted;
        if (!outcome.trial->is_small()) continue;
        const bool is_unsupported = outcome.status == Status::unsupported;
        if (is_unsupported && !launched_only_single_threads(outcome)) return TechniqueUse::accepted;
        // Serial work is apt to run out of time, and that must not excuse it.
        if (!has_kind(outcome.findings, FindingKind::timeout)) ++statuses[outcome.status];
    }
    // It may be just the parallel launches that fail.
    const int passed = statuses[Status::passed];
    if (passed == 0 || passed < statuses[Status::failed]) return TechniqueUse::accepted;
    return statuses[Status::unsupported] > 0 ? TechniqueUse::unseen : TechniqueUse::missing;
}

TechniqueUse use_of(Technique technique, const std::vector<Outcome>& outcomes, const Assignment& assignment) {
    if (technique == Technique::parallel_threads) return parallelism_in(outcomes, assignment);
    std::set<Status> statuses;
    for (const Outcome& outcome : outcomes) {
        if (shows(outcome, technique)) return TechniqueUse::accepted;
        if (technique == Technique::tensor_cores && std::ranges::any_of(outcome.findings, reached_tensor_cores)) {
            return TechniqueUse::accepted;
        }
        statuses.insert(outcome.status);
    }
    if (!statuses.contains(Status::passed)) return TechniqueUse::accepted;
    return statuses.contains(Status::unsupported) ? TechniqueUse::unseen : TechniqueUse::missing;
}

}  // namespace

void add_missing_techniques(Result& result, const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    for (const Technique technique : assignment.required_techniques) {
        const TechniqueUse use = use_of(technique, outcomes, assignment);
        if (use == TechniqueUse::missing) {
            result.findings.push_back({.cause = Cause::missing_technique, .evidence = technique});
        } else if (use == TechniqueUse::unseen) {
            result.not_graded = {.reason = NotGraded::Reason::technique_unseen, .technique = technique};
        }
    }
}

}  // namespace kgrade
