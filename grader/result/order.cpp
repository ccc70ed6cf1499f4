#include "result/order.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <tuple>

#include "result/signs.hpp"
#include "result/story.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// A fault can bring on only those of a later stage.
enum class Stage {
    root,
    root_in_output,
    host_call,
    unset_address,
    access,
    barrier,
    traced_race,  ///< It has a clue.
    race,
    unset_value,
    stopped,
    traced_output,  ///< It is known how the element went wrong.
    output,
    repeated_store,  ///< Threads store one value to one element, which does no harm by itself.
    apart,
};

Stage stage_of(const Finding& finding) {
    if (finding.is_root) return is_about_output(finding) ? Stage::root_in_output : Stage::root;
    if (is_about_output(finding)) return has_slip(finding) ? Stage::traced_output : Stage::output;
    if (finding.cause == Cause::race_of_equal_values) return Stage::repeated_store;
    switch (finding.kind) {
        case FindingKind::bad_launch:
        case FindingKind::bad_call: return Stage::host_call;
        case FindingKind::out_of_bounds:
        case FindingKind::misaligned:
        case FindingKind::input_modified:
        case FindingKind::host_pointer: return Stage::access;
        case FindingKind::barrier_divergence: return Stage::barrier;
        case FindingKind::race: return finding.clue ? Stage::traced_race : Stage::race;
        case FindingKind::uninitialized:
            return finding.cause == Cause::unset_address ? Stage::unset_address : Stage::unset_value;
        case FindingKind::crash:
        case FindingKind::timeout: return Stage::stopped;
        default: return Stage::apart;
    }
}

/// A finding with no cases holds for all. A root need not be seen in the very case that its symptom speaks of.
bool show_together(const Finding& cause, const Finding& symptom) {
    if (cause.cases.empty() || symptom.cases.empty()) return true;
    // Only the first case of each is sure to be a public one.
    const auto shows_in_first_case = [](const Finding& one, const Finding& other) {
        return std::ranges::count(one.cases, other.cases.front()) > 0;
    };
    return shows_in_first_case(cause, symptom) || (cause.is_root && shows_in_first_case(symptom, cause));
}

bool have_same_storage(const Finding& left, const Finding& right) {
    const std::optional<Storage>& one = left.subject.storage;
    const std::optional<Storage>& other = right.subject.storage;
    return one && other && one->name == other->name && one->made_at == other->made_at;
}

bool reads_unset(const Finding& finding, UnsetKind kind) {
    return finding.kind == FindingKind::uninitialized && evidence_of<UnsetValue>(finding).kind == kind;
}

bool reads_unset_part_of(const Finding& finding, const Finding& cause) {
    if (finding.kind != FindingKind::uninitialized || !cause.subject.storage) return false;
    const auto& unset = evidence_of<UnsetValue>(finding);
    if (unset.kind == UnsetKind::scratch) return unset.made_at == cause.subject.storage->made_at;
    return unset.name == cause.subject.storage->name;
}

/// The warning is that a variable is never used, and the root's code has that variable.
bool drops_value_of(const Finding& root, const Finding& warning) {
    if (!root.clue || !warning.clue || warning.clue->sign != Sign::value_never_used) return false;
    std::string names = " " + root.clue->code + " ";
    std::ranges::replace_if(names, std::not_fn(is_identifier_letter), ' ');
    return contains(names, " " + warning.clue->name + " ");
}

bool root_explains(const Finding& root, const Finding& symptom) {
    const bool is_unexplained = root.clue && std::ranges::count(root.clue->unexplained, symptom.where) > 0;
    if (is_unexplained && !is_about_output(symptom)) return false;
    if (root.kind == FindingKind::compile_error) return symptom.kind == FindingKind::compile_error;
    if (symptom.kind == FindingKind::compile_warning)
        return symptom.where == root.where || drops_value_of(root, symptom);
    return stage_of(symptom) != Stage::apart;
}

/// Some mistakes show in one way at some sizes, and in another at others.
bool explains_in_any_case(const Finding& cause, const Finding& symptom) {
    if (symptom.cause == Cause::output_out_of_reach) {
        // A kernel that does not end writes nothing in the large cases either.
        if (cause.kind == FindingKind::timeout) return evidence_of<Amount>(symptom).value == 0;
        if (cause.cause == Cause::unwritten_elements) return have_same_storage(cause, symptom);
    }
    // A race does no harm at a size where its threads happen to bring equal values.
    if (cause.kind == FindingKind::race && cause.severity == Severity::error && symptom.kind == FindingKind::race &&
        symptom.severity != Severity::error && cause.where == symptom.where && have_same_storage(cause, symptom))
        return true;
    // Keys that get one place leave another empty.
    if (has_slip(cause))
        return slip_of(cause)->kind == Slip::Kind::ties_collide && reads_unset(symptom, UnsetKind::scratch);
    // One size in place of another goes outside where it is the larger, and falls short where it is the smaller.
    const std::optional<Clue>& clue = cause.clue;
    if (!clue || (clue->sign != Sign::wrong_row_length && clue->sign != Sign::test_of_other_parameter)) return false;
    if (symptom.kind == FindingKind::unwritten_output) return true;
    // A wrong value that is traced to another line is a mistake of its own.
    if (symptom.kind == FindingKind::mismatch)
        return !has_slip(symptom) || symptom.where == cause.where || symptom.where == clue->where;
    return symptom.clue && symptom.clue->code == clue->code;
}

bool explains(const Finding& cause, const Finding& symptom) {
    // A student is told nothing of a hidden finding, not even what it has to do with another.
    if (cause.hidden || symptom.hidden) return false;
    if (stage_of(cause) >= stage_of(symptom)) return false;
    if (explains_in_any_case(cause, symptom)) return true;
    if (!show_together(cause, symptom)) return false;
    if (cause.is_root) return root_explains(cause, symptom);

    const bool is_error = cause.severity == Severity::error;
    const Stage stage = stage_of(symptom);
    const bool is_race = symptom.kind == FindingKind::race;
    // Threads that pass a barrier by may go on to spoil what the others have yet to read.
    const bool is_out_of_step = cause.clue && cause.clue->sign == Sign::barrier_under_test;
    if (is_about_output(symptom)) return is_error || is_out_of_step;
    const bool is_of_index = stage_of(cause) == Stage::access || stage_of(cause) == Stage::traced_output;
    if (stage == Stage::repeated_store && is_of_index && cause.where == symptom.where) return true;
    switch (stage_of(cause)) {
        case Stage::host_call: return is_error && reads_unset(symptom, UnsetKind::scratch);
        case Stage::unset_address: return stage == Stage::access;
        case Stage::access:
            return (is_race && have_same_storage(cause, symptom)) || reads_unset_part_of(symptom, cause);
        case Stage::barrier:
            if (reads_unset(symptom, UnsetKind::absent_lane)) return true;
            if (cause.cause == Cause::absent_lane_in_mask || cause.cause == Cause::lane_outside_own_mask) return false;
            return reads_unset(symptom, UnsetKind::shared) || (is_error && is_race);
        case Stage::traced_race:
            if (is_race) return symptom.severity != Severity::error && have_same_storage(cause, symptom);
            return reads_unset_part_of(symptom, cause);
        case Stage::race: return is_error && reads_unset_part_of(symptom, cause);
        default: return false;
    }
}

/// Whether it tells no more than what happened to a thread, or where an index came to lie.
bool is_bare_symptom(const Finding& finding) {
    const Stage stage = stage_of(finding);
    if (stage < Stage::unset_address || stage > Stage::stopped) return false;
    if (!finding.clue) return true;
    const Sign sign = finding.clue->sign;
    if (sign == Sign::test_of_other_size) return finding.clue->other.empty();
    return sign == Sign::negative_index || sign == Sign::index_beyond_tests || sign == Sign::index_from_data;
}

/// Whether it is an index that has gone astray, or a race, of which nothing more is known.
bool is_untraced(const Finding& finding) {
    if (finding.is_root || (finding.clue && finding.clue->sign != Sign::index_from_data)) return false;
    return finding.cause == Cause::past_the_end || finding.cause == Cause::before_the_start ||
           finding.cause == Cause::far_past_the_end || finding.cause == Cause::race_between_writes;
}

/// A wrong output comes after the faults of the run, except that one with a known cause goes before the bare symptoms
/// of other cases.
void sort_for_reading(std::vector<Finding>& findings) {
    const auto is_traced = [](const Finding& one) { return !one.hidden && stage_of(one) == Stage::traced_output; };
    const auto first_traced = std::ranges::find_if(findings, is_traced);
    const std::optional<Finding> traced = first_traced == findings.end() ? std::nullopt : std::optional(*first_traced);
    const auto rank = [&](const Finding& one) {
        const bool leads = one.is_root && !one.hidden;
        const bool gives_way = traced && is_bare_symptom(one) && !show_together(one, *traced);
        return std::tuple(!leads, leads ? Severity::error : one.severity, stage_of(one) == Stage::output, gives_way,
                          is_about_output(one));
    };
    std::stable_sort(findings.begin(), findings.end(),
                     [&](const Finding& left, const Finding& right) { return rank(left) < rank(right); });

    // A fault that the source explains is a better lead than one that it does not.
    const auto first = std::ranges::find(findings, false, &Finding::hidden);
    const auto explained = std::find_if(first, findings.end(), [](const Finding& one) {
        return !one.hidden && one.severity == Severity::error && one.clue && !is_about_output(one) &&
               !is_bare_symptom(one);
    });
    if (explained != findings.end() && is_untraced(*first)) std::rotate(first, explained, explained + 1);

    // Where nothing else is known of a wrong output, a value that is worked out and never used is the best lead.
    const auto unused = std::find_if(
        first, findings.end(), [](const Finding& one) { return one.clue && one.clue->sign == Sign::value_never_used; });
    if (unused != findings.end() && stage_of(*first) == Stage::output && first->evidence.find<WrongOutput>() != nullptr)
        std::rotate(first, unused, unused + 1);
}

bool repeats_compilers_error(const Finding& later, const Finding& earlier) {
    if (evidence_of<Quote>(later).text != evidence_of<Quote>(earlier).text) return false;
    if (!later.clue || !earlier.clue) return !later.clue && !earlier.clue;
    return later.clue->sign == earlier.clue->sign && later.clue->name == earlier.clue->name;
}

/// Whether the later finding would only say again what the earlier has said.
bool repeats(const Finding& later, const Finding& earlier) {
    if (later.hidden || earlier.hidden || later.kind != earlier.kind) return false;
    if (later.cause == Cause::compiler_error) return repeats_compilers_error(later, earlier);
    if (later.cause == Cause::output_out_of_reach) return later.where == earlier.where;
    if (!later.clue || !earlier.clue || later.clue->sign != earlier.clue->sign) return false;
    if (later.clue->sign == Sign::barrier_of_one_block) return later.clue->where == earlier.clue->where;
    if (!later.clue->code.empty()) return later.clue->code == earlier.clue->code;
    return later.kind == FindingKind::race && later.clue->bound != 0 && later.clue->bound == earlier.clue->bound;
}

/// The place of the finding that this one goes back to, which is its own if nothing explains it.
std::size_t first_cause_of(std::size_t place, const std::vector<Finding>& findings) {
    // Each step leads to an earlier stage, or to an earlier place in the same one.
    for (std::size_t other = 0; other < findings.size(); ++other) {
        const bool could_repeat = other < place && stage_of(findings[other]) <= stage_of(findings[place]);
        if (explains(findings[other], findings[place]) || (could_repeat && repeats(findings[place], findings[other]))) {
            return first_cause_of(other, findings);
        }
    }
    return place;
}

}  // namespace

bool is_about_output(const Finding& finding) {
    return finding.kind == FindingKind::mismatch || finding.kind == FindingKind::precision ||
           finding.kind == FindingKind::unwritten_output;
}

bool is_one_store_twice(const Finding& race) {
    const auto stores = [](const std::optional<Actor>& actor) { return actor && actor->action == Action::write; };
    return race.where == race.related && stores(race.subject.actor) && stores(race.subject.second_actor);
}

void put_causes_first(std::vector<Finding>& findings) {
    sort_for_reading(findings);
    std::vector<std::size_t> causes;
    causes.reserve(findings.size());
    for (std::size_t place = 0; place < findings.size(); ++place) causes.push_back(first_cause_of(place, findings));

    // A cause stands where the gravest of it and its symptoms stood.
    std::vector<Finding> ordered;
    std::vector<bool> is_placed(findings.size());
    for (const std::size_t cause : causes) {
        if (is_placed[cause]) continue;
        is_placed[cause] = true;
        ordered.emplace_back(std::move(findings[cause])).folded = false;
        for (std::size_t place = 0; place < findings.size(); ++place) {
            if (place != cause && causes[place] == cause)
                ordered.emplace_back(std::move(findings[place])).folded = true;
        }
    }
    findings = std::move(ordered);
}

}  // namespace kgrade
