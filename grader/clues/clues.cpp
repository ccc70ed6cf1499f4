#include "clues/clues.hpp"

#include <algorithm>
#include <set>

#include "clues/searches.hpp"
#include "result/order.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// More would not be read.
constexpr std::size_t most_findings_studied = 20;
constexpr std::size_t most_slips_told = 5;

Scene scene_of(const Finding& finding, const Outline& source, const ClueSetting& setting) {
    Sizes sizes;
    if (setting.assignment != nullptr && !finding.cases.empty()) {
        const auto first = std::ranges::find(setting.cases, finding.cases.front(), &CaseResult::name);
        for (const std::string_view size :
             split(first == setting.cases.end() ? "" : std::string_view(first->sizes), ' ')) {
            const std::vector<std::string_view> sides = split(size, '=');
            if (sides.size() == 2) sizes[std::string(sides[0])] = parse_integer(sides[1]).value_or(0);
        }
    }
    return {source, setting.assignment, std::move(sizes)};
}

bool is_in_use(const SourceLine& where, const Outline& source) {
    return std::ranges::count(source.used_functions(), source.function_at(where)) > 0;
}

/// The sandbox stops the program within the C library, where no line is known.
std::optional<Clue> clue_to_process(const Finding& finding, const Scene& scene) {
    if (finding.cause != Cause::process_limit) return std::nullopt;
    for (const Function* function : scene.source().used_functions()) {
        for (const Call& call : function->calls) {
            if (!call.name->is_any({"system", "popen", "fork"})) continue;
            return Clue{Sign::starts_process, call.name->place(), std::string(call.name->text)};
        }
    }
    return std::nullopt;
}

void add_clue(Finding& finding, const Scene& scene) {
    for (const auto search :
         {clue_to_wide_access, clue_to_part_of_warp, clue_to_access, clue_to_collision, clue_to_race, clue_to_warp_call,
          clue_to_barrier, clue_to_unset_value, clue_to_pointer, clue_to_launch, clue_to_loop, clue_to_process}) {
        if (!finding.clue) finding.clue = search(finding, scene);
    }
    if (!finding.clue) return;
    if (finding.where.line == 0 || finding.kind == FindingKind::timeout) finding.where = finding.clue->where;
    // These account for faults in other arrays and cases too.
    const std::set<Sign> reaching_far{Sign::grid_rounds_down,       Sign::lacks_shared,   Sign::read_beside_atomic,
                                      Sign::step_shorter_than_grid, Sign::tile_over_edge, Sign::wrong_divisor,
                                      Sign::blocks_overlap,         Sign::bytes_in_index};
    if (reaching_far.contains(finding.clue->sign) && finding.severity == Severity::error) finding.is_root = true;
}

/// Of the submission's behaviour, as against its build or a rule of the course.
bool is_failure_in_run(const Finding& finding) {
    const std::set<FindingKind> others{FindingKind::compile_error, FindingKind::forbidden_call,
                                       FindingKind::host_compute, FindingKind::missing_technique, FindingKind::limit};
    return finding.severity == Severity::error && !others.contains(finding.kind) &&
           finding.cause != Cause::no_kernel_launched;
}

/// An unsigned number that has passed below 0 is an index far outside its array, or keeps a loop from ending.
bool could_follow_from_wrapping(const Finding& finding) {
    if (finding.hidden) return false;
    if (finding.kind == FindingKind::out_of_bounds) return finding.cause != Cause::past_the_end;
    return finding.kind == FindingKind::timeout || finding.kind == FindingKind::crash ||
           finding.kind == FindingKind::host_pointer;
}

/// Gives the finding the slip's clue, with the faults that are no work of the slip's. False if that is all of them.
bool weigh_against_faults(Finding& finding, const Slip& slip, const std::vector<Finding>& findings,
                          const Outline& source) {
    Clue clue = slip.clue;
    bool has_own_fault = false;
    std::size_t weighed = 0;
    for (const Finding& fault : findings) {
        if (fault.hidden || fault.kind == FindingKind::compile_warning || is_about_output(fault)) continue;
        if (++weighed > most_findings_studied) break;
        if (&fault == &finding || could_bring_on(slip, fault, source)) {
            has_own_fault = has_own_fault || is_failure_in_run(fault);
        } else {
            clue.unexplained.push_back(fault.where);
        }
    }
    const auto is_unexplained = [&](const Finding& fault) {
        return is_failure_in_run(fault) && !fault.hidden && !is_about_output(fault) &&
               std::ranges::count(clue.unexplained, fault.where) > 0;
    };
    const bool could_be_cause = has_own_fault || std::ranges::none_of(findings, is_unexplained);
    finding.clue = std::move(clue);
    return could_be_cause;
}

void add_slips(std::vector<Finding>& findings, const Scene& scene, bool has_failed) {
    std::vector<Finding> shown = findings;
    std::erase_if(shown, [](const Finding& finding) { return finding.hidden; });
    std::vector<Slip> slips = slips_in_host_calls(shown, scene);
    const auto add = [&](const std::vector<Slip>& more) { slips.insert(slips.end(), more.begin(), more.end()); };
    if (has_failed) {
        add(slips_in_pointers(scene));
        add(slips_in_launches(scene));
    }
    const std::size_t host_slips = slips.size();
    if (has_failed) {
        for (const auto search : {slips_in_statements, slips_in_arguments, slips_in_private_values,
                                  slips_in_expressions, slips_in_loops, slips_in_tiles})
            add(search(scene));
    }

    std::set<Sign> told;
    std::set<SourceLine> lines;
    for (std::size_t place = 0; place < slips.size() && lines.size() < most_slips_told; ++place) {
        const Clue& clue = slips[place].clue;
        const auto has_said_it = [&](const Finding& one) {
            return one.clue && one.clue->sign == Sign::grid_rounds_down && one.clue->where == clue.where;
        };
        if ((!has_failed && !slips[place].is_always_wrong) || std::ranges::any_of(shown, has_said_it) ||
            !lines.insert(clue.where).second)
            continue;
        const bool is_of_call = place < host_slips;
        const bool is_first = told.insert(clue.sign).second;
        if (!is_first && !is_of_call) continue;
        auto finding = std::ranges::find_if(findings, [&](const Finding& one) {
            return is_of_call && is_failure_in_run(one) && !one.hidden && !one.subject.actor && !is_about_output(one) &&
                   one.where == clue.where;
        });
        if (finding == findings.end()) {
            finding = findings.insert(
                finding, {.cause = is_of_call ? Cause::misused_call : Cause::misleading_code, .where = clue.where});
        }
        const bool could_be_cause = weigh_against_faults(*finding, slips[place], findings, scene.source());
        finding->is_root = has_failed && is_first && could_be_cause;
        for (Finding& other : findings) {
            // What the run has made of the slip's effects is not the root after all.
            const bool is_on_its_line = other.cause == Cause::compiler_warning && other.where == clue.where;
            const bool is_effect = finding->is_root && other.subject.actor && !other.hidden &&
                                   (slips[place].reach == Reach::flow || slips[place].reach == Reach::all) &&
                                   std::ranges::count(finding->clue->unexplained, other.where) == 0;
            if (is_on_its_line || is_effect) other.is_root = false;
        }
    }
}

void study_run(std::vector<Finding>& findings, const Outline& source, const ClueSetting& setting) {
    const auto is_told = [](const Finding& finding) { return is_failure_in_run(finding) && !finding.hidden; };
    const auto failure = std::ranges::find_if(findings, is_told);
    const bool has_failed = setting.has_failed || failure != findings.end();
    const Scene first_failure = scene_of(failure == findings.end() ? Finding{} : *failure, source, setting);

    const bool could_have_wrapped = setting.has_failed || std::ranges::any_of(findings, could_follow_from_wrapping);

    const auto study_findings = [&](bool hidden) {
        std::size_t studied = 0;
        for (Finding& finding : findings) {
            if (finding.hidden != hidden || ++studied > most_findings_studied) continue;
            add_clue(finding, scene_of(finding, source, setting));
            if (std::optional<Clue> clue = clue_to_warning(finding, source)) {
                const bool fits = clue->sign != Sign::unsigned_never_negative || could_have_wrapped;
                const bool is_only_unused = clue->sign == Sign::value_never_used;
                if (is_only_unused && !(has_failed && is_in_use(finding.where, source))) continue;
                const bool could_be_cause = weigh_against_faults(finding, {*clue, Reach::onwards}, findings, source);
                finding.is_root =
                    has_failed && fits && could_be_cause && !is_only_unused && is_in_use(finding.where, source);
            }
        }
    };
    study_findings(false);
    study_pairs(findings);
    add_slips(findings, first_failure, has_failed);
    // Last, so that not even the work that they take bears on what a student is told.
    study_findings(true);
}

}  // namespace
}  // namespace kgrade::clues

namespace kgrade {

void add_clues(std::vector<Finding>& findings, const ClueSetting& setting) {
    try {
        const clues::Outline source(setting.submission, setting.entry);
        if (has_kind(findings, FindingKind::compile_error)) {
            clues::study_compiler_errors(findings, source);
        } else {
            clues::study_run(findings, source, setting);
        }
    } catch (const std::exception&) {
        // The findings stand without the rest of their clues.
        throw_if_interrupted();
    }
    for (Finding& finding : findings) {
        if (!finding.clue) continue;
        if (finding.related.line == 0 && finding.clue->where != finding.where) finding.related = finding.clue->where;
        finding.source = setting.submission.line_text(finding.where);
        finding.related_source = setting.submission.line_text(finding.related);
    }
    put_causes_first(findings);
}

}  // namespace kgrade
