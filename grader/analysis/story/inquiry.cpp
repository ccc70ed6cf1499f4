#include "analysis/story/inquiry.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/story/telling.hpp"

namespace kgrade {
namespace {

/// An output with no more is looked at whole.
constexpr std::size_t few_elements = 128;
constexpr std::size_t elements_in_a_spread = 12;
/// Looking into one element takes a few passes over the trace.
constexpr std::size_t most_steps_passed = 1'000'000;

Elements elements_that_are(Cell kind, const OutputDiff& diff) {
    Elements elements;
    for (std::uint64_t i = 0; i < diff.cells.size(); ++i) {
        if (diff.cells[i] == kind) elements.push_back(i);
    }
    return elements;
}

Elements spread_of(const Elements& elements, std::size_t count) {
    Elements spread;
    const std::size_t taken = std::min(count, elements.size());
    for (std::size_t i = 0; i < taken; ++i) spread.push_back(elements[i * elements.size() / taken]);
    return spread;
}

/// With those whose right value one of them holds, and which it may so have been taken for.
Elements with_likely_owners(const Elements& elements, const OutputDiff& diff) {
    constexpr std::size_t most_owners = 2;
    const Expectation& output = *diff.output;
    std::set<std::uint64_t> all(elements.begin(), elements.end());
    for (const std::uint64_t element : elements) {
        const Number got = diff.got->at(element);
        std::size_t owners = 0;
        for (std::uint64_t i = 0; diff.cells[element] == Cell::wrong && i < output.want.size() && owners < most_owners;
             ++i) {
            if (!within(output.bound, got, output.want[i], output.scale_at(i))) continue;
            all.insert(i);
            ++owners;
        }
    }
    return {all.begin(), all.end()};
}

/// `suspects`, and enough others to see a rule in.
Elements with_context(const Elements& suspects, const OutputDiff& diff) {
    std::set<std::uint64_t> all(suspects.begin(), suspects.end());
    const std::size_t count = diff.cells.size() <= few_elements ? few_elements : elements_in_a_spread;
    for (const Cell kind : {Cell::wrong, Cell::right}) {
        for (const std::uint64_t element : spread_of(elements_that_are(kind, diff), count)) all.insert(element);
    }
    return {all.begin(), all.end()};
}

const Account& account_of(const Inquiry& inquiry, std::uint64_t element) {
    return *std::ranges::find(inquiry.accounts, element, &Account::element);
}

std::optional<Slip> find_slip(const Inquiry& inquiry, const Account& account, const std::optional<Misindexing>& rule) {
    if (!account.root) return slip_of_gap(inquiry, account);
    if (is_untouched(inquiry, account)) {
        if (std::optional<Slip> slip = slip_of_gap(inquiry, account)) return slip;
        if (inquiry.diff.cells[account.element] == Cell::unwritten) return std::nullopt;
    }
    if (std::optional<Slip> slip = slip_of_memory(inquiry, account)) return slip;
    if (std::optional<Slip> slip = right_values_elsewhere(inquiry, *account.root, true)) return slip;
    if (std::optional<Slip> slip = cell_left_behind(inquiry, account)) return slip;
    if (std::optional<Slip> slip = slip_of_value(inquiry, account, rule)) return slip;
    return right_values_elsewhere(inquiry, *account.root, false);
}

/// Of the first element whose slip is of the commonest kind.
Story commonest_story(const Inquiry& inquiry, const Elements& suspects) {
    const std::optional<Misindexing> rule = find_misindexing(inquiry);
    std::vector<std::pair<const Account*, Slip>> slips;
    std::map<Slip::Kind, int> counts;
    for (const std::uint64_t element : suspects) {
        const Account& account = account_of(inquiry, element);
        std::optional<Slip> slip = find_slip(inquiry, account, rule);
        if (!slip) continue;
        // An index that has wrapped round spoils the element that it misses too, and nothing there shows why.
        if (slip->kind == Slip::Kind::narrowed) return story_of(inquiry, account, slip);
        ++counts[slip->kind];
        slips.emplace_back(&account, std::move(*slip));
    }
    if (slips.empty()) return story_of(inquiry, account_of(inquiry, suspects[0]), slip_of_members(inquiry));
    // Where a wrong cell is read for the right one, all that some elements show is a term too few or too many.
    for (const Slip::Kind kind : {Slip::Kind::wrong_partial, Slip::Kind::index_stuck, Slip::Kind::misread}) {
        if (counts.contains(kind)) counts[kind] += counts[Slip::Kind::term_stranded];
    }
    if (counts.contains(Slip::Kind::wrong_partial)) counts[Slip::Kind::wrong_partial] += counts[Slip::Kind::term_extra];
    const auto& [account, slip] =
        *std::ranges::max_element(slips, {}, [&](const auto& one) { return counts[one.second.kind]; });
    if (slip.kind == Slip::Kind::index_collides)
        return story_of(inquiry, *account, ties_collide(inquiry).value_or(slip));
    return story_of(inquiry, *account, slip);
}

}  // namespace

Elements elements_at_fault(Cell fault, const OutputDiff& diff) {
    if (fault == Cell::unwritten || !diff.output->is_judged_whole()) return elements_that_are(fault, diff);
    return diff.output->by_checker ? Elements{} : surplus_elements(diff);
}

Inquiry inquire(const Problem& problem, const Flow& flow, const OutputDiff& diff, const Elements& elements) {
    Inquiry inquiry{.problem = problem,
                    .flow = flow,
                    .diff = diff,
                    .needs = find_needs(problem, flow.trial(), *diff.output, with_likely_owners(elements, diff))};
    for (const std::uint64_t element : elements) {
        Account account{.element = element, .root = flow.root_of(diff.output->name, element)};
        const auto need = inquiry.needs.of_element.find(element);
        if (need != inquiry.needs.of_element.end()) account.need = &need->second;
        account.is_count =
            account.needed() != nullptr && traits_of(diff.output->type).is_integer &&
            std::ranges::all_of(*account.needed(), [](const auto& term) { return term.second.is_count; });
        if (account.root) account.made = expand(flow, *account.root, inquiry.form(), account.is_count);
        inquiry.accounts.push_back(std::move(account));
    }
    return inquiry;
}

Story story_of_fault(const Problem& problem, const Flow& flow, const OutputDiff& diff, const Elements& at_fault) {
    const std::size_t affordable = most_steps_passed / flow.trace().steps.size();
    const Elements suspects = spread_of(at_fault, std::clamp<std::size_t>(affordable, 1, elements_in_a_spread));
    return commonest_story(inquire(problem, flow, diff, with_context(suspects, diff)), suspects);
}

}  // namespace kgrade
