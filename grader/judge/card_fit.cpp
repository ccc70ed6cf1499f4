#include "judge/card_fit.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "execution/solve_caller.hpp"
#include "system/error.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// Halves the largest size that can then still keep its `multiple_of`. False if none can.
bool halve_largest(Sizes& sizes, const Assignment& assignment) {
    const Argument* largest = nullptr;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        if (sizes.at(size->name) < 2 * size->multiple_of) continue;
        if (largest == nullptr || sizes.at(size->name) > sizes.at(largest->name)) largest = size;
    }
    if (largest == nullptr) return false;
    std::int64_t& value = sizes.at(largest->name);
    value = value / 2 / largest->multiple_of * largest->multiple_of;
    return true;
}

/// Empty if no shape fits, or the assignment has no such case.
std::optional<Trial> shrunk_to_fit(const Trial& trial, const JudgeParts& parts, const Card& card) {
    if (!trial.kept_inputs.empty()) return std::nullopt;  // Their structure exists at one shape only.
    const std::string seed = trial.secret ? parts.course.secret() : std::string(public_seed);
    Case smaller = trial.info;
    try {
        while (!fits_card(parts.problem.assignment(), smaller.sizes, card)) {
            if (!halve_largest(smaller.sizes, parts.problem.assignment())) return std::nullopt;
        }
        Trial shrunk = parts.problem.seeded_trial(smaller, seed);
        shrunk.secret = trial.secret;
        return shrunk;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// A hidden case's shape is not told.
std::string lack_of_memory(const Assignment& assignment, const Case& one, const Card& card) {
    if (one.hidden) return fmt::format("the {} has too little memory for a hidden case", card.name);
    return fmt::format("the {} has too little memory for {}, which takes {} MB", card.name,
                       assignment.describe(one.sizes), memory_needed(assignment, one.sizes) / mebibyte);
}

void do_without_card(JudgeParts& parts, const std::string& reason) {
    parts.hardware.cards.clear();
    parts.hardware.card_passed_over = true;
    parts.hardware.why_no_card = reason;
    parts.notices.push_back({.reason = Notice::Reason::card_passed_over, .text = reason});
}

}  // namespace

bool fits_card(const Assignment& assignment, const Sizes& sizes, const Card& card) {
    // The last quarter is for the context, the display and the student's scratch.
    const std::uint64_t room = card.memory_bytes / 4 * 3;
    return memory_needed(assignment, sizes) <= room;
}

void fit_to_card(std::vector<Trial>& trials, JudgeParts& parts, const RunPolicy& policy) {
    if (parts.hardware.cards.empty()) return;
    const Card card = parts.hardware.cards.front();
    const Assignment& assignment = parts.problem.assignment();

    std::map<std::size_t, Trial> replacements;
    for (std::size_t place = 0; place < trials.size(); ++place) {
        const Case& one = trials[place].info;
        if (fits_card(assignment, one.sizes, card)) continue;
        if (!policy.shrinks_to_fit) throw MachineError(lack_of_memory(assignment, one, card));
        std::optional<Trial> shrunk = shrunk_to_fit(trials[place], parts, card);
        if (!shrunk && parts.hardware.card_demanded) throw MachineError(lack_of_memory(assignment, one, card));
        if (!shrunk) {
            do_without_card(parts, lack_of_memory(assignment, one, card));
            return;
        }
        replacements.emplace(place, std::move(*shrunk));
    }

    for (auto& [place, shrunk] : replacements) {
        Trial& trial = trials[place];
        if (!trial.secret) {
            parts.notices.push_back({
                .reason = Notice::Reason::smaller_shape,
                .name = trial.info.name,
                .listed_sizes = assignment.describe(trial.info.sizes),
                .ran_sizes = assignment.describe(shrunk.info.sizes),
            });
        }
        trial = std::move(shrunk);
    }
}

}  // namespace kgrade
