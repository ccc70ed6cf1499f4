#include "judge/gather.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "judge/merged_findings.hpp"
#include "judge/missing_techniques.hpp"

namespace kgrade {
namespace {

/// A case may have two trials, on public and on secret values, and each may run on two devices.
using CaseOutcomes = std::vector<const Outcome*>;

/// In the order in which the cases first ran.
std::vector<CaseOutcomes> grouped_by_case(const std::vector<Outcome>& outcomes) {
    std::vector<CaseOutcomes> groups;
    std::map<std::string, std::size_t> places;
    for (const Outcome& outcome : outcomes) {
        const auto [entry, is_new] = places.try_emplace(outcome.trial->info.name, groups.size());
        if (is_new) groups.emplace_back();
        groups[entry->second].push_back(&outcome);
    }
    return groups;
}

/// Each trial takes its strongest status over the devices. The case fails if any trial does, and otherwise is only as
/// strong as its weakest.
Status case_status(const CaseOutcomes& outcomes) {
    std::map<const Trial*, Status> strongest;
    for (const Outcome* outcome : outcomes) {
        if (outcome->status == Status::failed) return Status::failed;
        Status& status = strongest.try_emplace(outcome->trial, outcome->status).first->second;
        status = std::max(status, outcome->status);
    }
    Status weakest = Status::passed;
    for (const auto& [trial, status] : strongest) weakest = std::min(weakest, status);
    return weakest;
}

Verdict verdict_for(Status status) {
    if (status == Status::passed) return Verdict::pass;
    if (status == Status::failed) return Verdict::fail;
    return Verdict::not_graded;
}

void gather_case(Result& result, const Assignment& assignment, const CaseOutcomes& outcomes) {
    const Case& info = outcomes.front()->trial->info;
    const Status status = case_status(outcomes);
    CaseResult gathered{
        .name = info.name,
        .verdict = verdict_for(status),
        .sizes = assignment.describe(info.sizes),
        .hidden = info.hidden,
        .too_slow = status == Status::too_slow,
    };
    for (const Outcome* outcome : outcomes) {
        if (gathered.printed.empty()) gathered.printed = outcome->printed;
        if (outcome->timing) gathered.timing = outcome->timing;
        if (outcome->speed_obstacle) result.speed_obstacle = outcome->speed_obstacle;
    }
    if (status != Status::launches_only) {
        result.cases.push_back(std::move(gathered));
    } else if (!info.hidden && result.device != DeviceKind::gpu) {
        result.needs_gpu.push_back(info.name);
    }
}

/// Those that ran on every case that the emulator took to its end.
std::vector<Check> common_checks(const std::vector<Outcome>& outcomes) {
    std::optional<std::vector<Check>> common;
    for (const Outcome& outcome : outcomes) {
        const std::vector<Check>& ran = outcome.checks;
        if (!outcome.trial->is_small() || ran.empty()) continue;
        if (!common) common = ran;
        std::erase_if(*common, [&](Check check) { return std::find(ran.begin(), ran.end(), check) == ran.end(); });
    }
    return common.value_or(std::vector<Check>());
}

/// On a small ragged shape the edges, not the kernel's design, would set the counts.
bool has_round_sizes(const Case& one) {
    constexpr int usual_tile = 16;
    const auto is_round = [](const Sizes::value_type& size) {
        return size.second > 0 && size.second % usual_tile == 0;
    };
    return std::all_of(one.sizes.begin(), one.sizes.end(), is_round);
}

/// A greater one says more about the kernel's speed.
auto profile_rank(const Trial& trial) {
    return std::tuple(trial.info.scale == Scale::timed, has_round_sizes(trial.info), trial.flops);
}

void gather_profile(Result& result, const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    const Outcome* best = nullptr;
    for (const Outcome& outcome : outcomes) {
        if (outcome.profiles.empty() || outcome.trial->secret) continue;
        if (best == nullptr || profile_rank(*best->trial) < profile_rank(*outcome.trial)) best = &outcome;
    }
    if (best == nullptr) return;
    result.profiles = best->profiles;
    result.profiled_large = !best->trial->is_small();
    result.profiled_sizes = assignment.describe(best->trial->info.sizes);
}

/// Each line's come from the public case that says most about speed, of those in which the line ran.
void gather_warp_requests(Result& result, const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    std::vector<const Outcome*> ranked;
    for (const Outcome& outcome : outcomes) {
        if (!outcome.trial->secret) ranked.push_back(&outcome);
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const Outcome* one) { return profile_rank(*one->trial); });
    std::map<SourceLine, const Outcome*> sources;
    for (const Outcome* outcome : ranked) {
        for (const WarpRequest& request : outcome->warp_requests) {
            if (sources.try_emplace(request.where, outcome).first->second != outcome) continue;
            if (result.warp_requests.size() == most_warp_requests) return;
            result.warp_requests.push_back(request);
            result.warp_requests.back().sizes = assignment.describe(outcome->trial->info.sizes);
        }
    }
}

}  // namespace

void gather_outcomes(Result& result, const Assignment& assignment, std::vector<Outcome> outcomes) {
    unify_untouched_stub(outcomes);
    result.checks = common_checks(outcomes);
    add_missing_techniques(result, assignment, outcomes);
    gather_profile(result, assignment, outcomes);
    gather_warp_requests(result, assignment, outcomes);
    for (const CaseOutcomes& group : grouped_by_case(outcomes)) gather_case(result, assignment, group);
    add_merged_findings(result.findings, std::move(outcomes));
}

}  // namespace kgrade
