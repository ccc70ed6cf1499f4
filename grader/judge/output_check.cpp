#include "judge/output_check.hpp"

#include <algorithm>

#include "judge/output_findings.hpp"
#include "problem/any_order.hpp"

namespace kgrade {
namespace {

bool is_at_fault(const Comparison& comparison) { return comparison.wrong + comparison.unwritten > 0; }

Array elements_of(const Array& whole, const std::vector<std::uint64_t>& indices) {
    const std::size_t size = size_of(whole.type);
    Array some{.type = whole.type, .shape = {static_cast<std::int64_t>(indices.size())}};
    for (const std::uint64_t index : indices) {
        const auto element = std::span(whole.bytes).subspan(index * size, size);
        some.bytes.insert(some.bytes.end(), element.begin(), element.end());
        if (!whole.unwritten.empty()) some.unwritten.push_back(whole.unwritten[index]);
    }
    return some;
}

OutputComparison unwritten_among(const Array& settled) {
    OutputComparison result{.compared = settled.count()};
    for (std::size_t index = 0; index < settled.unwritten.size(); ++index) {
        if (settled.unwritten[index]) result.comparison.add_unwritten(index);
    }
    return result;
}

OutputComparison compare_in_place(const Expectation& output, const Array& got) {
    const auto ignored = static_cast<std::uint64_t>(std::ranges::count(output.ignored, true));
    OutputComparison result{
        .comparison = output.compare(got), .compared = output.want.size() - ignored, .ignored = ignored};
    // The comparison counts places in `got`, which may be a sample of the output.
    Comparison& comparison = result.comparison;
    if (comparison.unwritten > 0) comparison.first_unwritten = output.index_at(comparison.first_unwritten);
    if (comparison.wrong > 0) {
        const std::size_t place = comparison.first_wrong;
        comparison.first_wrong = output.index_at(place);
        result.got = got.at(place);
        result.want = output.want[place];
        result.scale = output.scale_at(place);
    }
    return result;
}

OutputComparison compare_by_rule(const Expectation& output, const Array& got) {
    if (output.by_checker) return {};
    if (!output.any_order) return compare_in_place(output, got);
    if (has_wanted_rows(output, got)) return {};
    return compare_in_place(in_order_of(got, output), got);
}

}  // namespace

void OutputCheck::adopt(const Trial& rules, const ReferenceRun& reference) {
    for (const Expectation& output : rules.outputs) {
        const auto compared = reference.outputs.find(output.name);
        if (compared == reference.outputs.end() || !is_at_fault(compared->second.comparison)) continue;
        faults_[output.name] = {&output, compared->second};
    }
}

void OutputCheck::fetch() {
    for (const Expectation& output : values_.outputs) got_[output.name] = caller_.fetch(output.name, output.indices);
}

void OutputCheck::fetch_for_settling() {
    for (const Expectation& output : values_.outputs) {
        const bool whole = output.is_plain && size_of(output.type) == 1;
        got_[output.name] = whole ? caller_.fetch(output.name) : caller_.fetch(output.name, output.indices);
    }
}

bool OutputCheck::is_in_doubt() const {
    return std::ranges::any_of(values_.outputs, [&](const Expectation& output) {
        if (output.by_checker || values_.inputs.contains(output.name) || !traits_of(output.type).is_integer)
            return false;
        // Past a count, poison is the rule.
        const Array& got = got_.at(output.name);
        for (std::uint64_t place = 0, count = got.count(); place < count; ++place) {
            if (output.matters(place) && got.is_unwritten(place)) return true;
        }
        return false;
    });
}

void OutputCheck::settle_unwritten() {
    for (const Expectation& output : values_.outputs) {
        if (values_.inputs.contains(output.name) || !traits_of(output.type).is_integer) continue;
        const bool whole = is_held_beyond_sample(output);
        const Array again = whole ? caller_.fetch(output.name) : caller_.fetch(output.name, output.indices);
        Array& got = got_.at(output.name);
        // In another order, one place may hold each call's poison by chance. Two right answers leave no gap.
        if (output.any_order && !is_at_fault(values_.check(output, again))) {
            got.unwritten.assign(got.count(), false);
        } else {
            got.settle_unwritten(again);
        }
    }
}

bool OutputCheck::is_held_beyond_sample(const Expectation& output) const {
    return !output.indices.empty() && got_.at(output.name).count() > output.indices.size();
}

void OutputCheck::compare_fetched(const Expectation& output) {
    Array& got = got_.at(output.name);
    if (is_held_beyond_sample(output)) {
        const OutputComparison gaps = unwritten_among(got);
        // This replaces the card's comparison, which has counted them as wrong.
        if (is_at_fault(gaps.comparison)) faults_[output.name] = {&output, gaps};
        got = elements_of(got, output.indices);
    }
    if (got.unwritten.empty() && !caller_.poison_shows_unwritten(output.name)) got.unwritten.assign(got.count(), false);
    // What was found among all elements says more than a sample can.
    if (faults_.contains(output.name) && !output.indices.empty()) return;

    const OutputComparison result = compare_by_rule(output, got);
    if (is_at_fault(result.comparison)) faults_[output.name] = {&output, result};
}

bool OutputCheck::has_wrong_count(const Expectation& output) const { return faults_.contains(output.counted_by); }

void OutputCheck::add_findings(Outcome& outcome) {
    for (const Expectation& output : values_.outputs) compare_fetched(output);
    for (const Expectation& listed : outcome.trial->outputs) {
        const auto fault = faults_.find(listed.name);
        if (fault == faults_.end() || has_wrong_count(listed)) continue;
        add_output_findings(outcome, *fault->second.output, fault->second.result, values_.inputs);
    }
    if (has_error(outcome.findings)) return;
    if (const std::optional<std::string> message = values_.objection(got_)) {
        outcome.findings.push_back(objection_finding(*message));
    }
}

}  // namespace kgrade
