#include "classroom/folder/rerun_criteria.hpp"

#include <tuple>

#include "classroom/folder/start_of_file.hpp"
#include "compile/staff_files.hpp"
#include "compile/submission.hpp"
#include "problem/problem_files.hpp"
#include "spec/measured_spec.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// A large case may have been written out in full. Its start holds its provenance.
constexpr std::uintmax_t digested_dataset_bytes = 16 * mebibyte;

std::string datasets_digest(const Course& course, const Assignment& assignment) {
    std::string digest = digest_of_problem_files(course, assignment.name);
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        const fs::path file = course.dataset_file(assignment.name, one.name);
        digest = digest_of({digest, start_of_file(file, digested_dataset_bytes)}).hex();
    }
    return digest;
}

bool ran_on_gpu(const RunRecord& record) { return record.result.device == DeviceKind::gpu; }

bool was_timed_on(const RunRecord& record, const std::string& card) {
    return ran_on_gpu(record) && !record.result.speed_obstacle && record.result.card == card;
}

/// A first layout changes nothing for what has been built, but a libwb program was not.
bool meets_other_host_rules(const RunRecord& record, const Conditions& now) {
    const std::string& then = record.conditions.host_rules;
    return then != now.host_rules && (!then.empty() || has_kind(record.result.findings, FindingKind::compile_error));
}

bool is_known_to_differ(const std::string& then, const std::string& now) { return !now.empty() && then != now; }

}  // namespace

bool machine_cut_short(const Result& result) {
    if (!result.not_graded) return false;
    switch (result.not_graded->reason) {
        case NotGraded::Reason::unsupported_call:
        case NotGraded::Reason::emulator_gap:
        case NotGraded::Reason::grader_gap:
        case NotGraded::Reason::too_large_for_emulator:
        case NotGraded::Reason::technique_unseen: return false;
        default: return true;
    }
}

Conditions course_conditions(const Course& course, const Assignment& assignment) {
    const std::string toml = read_file(course.spec_file(assignment.name));
    Conditions conditions{.host_rules = digest_of_host_rules(toml)};
    conditions.spec = digest_of({digest_of_measured_spec(toml), std::to_string(course.architecture)}).hex();
    if (assignment.has_host_output() && assignment.host_sums) {
        conditions.spec = digest_of({conditions.spec, "host_sums"}).hex();
    }
    const StaffFiles staff = StaffFiles::load(course, assignment);
    if (!staff.empty()) conditions.spec = digest_of({conditions.spec, staff.digest()}).hex();
    conditions.datasets = datasets_digest(course, assignment);
    const fs::path reference = course.reference_file(assignment.name);
    if (fs::exists(reference)) conditions.reference = Submission::load(reference).digest();
    return conditions;
}

const RunRecord* counting_record(const std::vector<RunRecord>& records, const std::string& source,
                                 const RerunCriteria& criteria) {
    const auto rank = [&](const RunRecord& record) {
        const bool graded = record.result.verdict != Verdict::not_graded;
        const bool current = record.conditions.same_cases(criteria.conditions);
        const bool whole = !machine_cut_short(record.result);
        return std::tuple(graded, current, whole, was_timed_on(record, criteria.card), ran_on_gpu(record));
    };
    const RunRecord* best = nullptr;
    for (const RunRecord& record : records) {
        if (record.result.source_digest != source) continue;
        if (best == nullptr || rank(record) >= rank(*best)) best = &record;
    }
    return best;
}

std::optional<RunReason> reason_to_run(const std::vector<RunRecord>& records, const std::string& source,
                                       const RerunCriteria& criteria) {
    if (records.empty()) return RunReason::never_run;
    const RunRecord* record = counting_record(records, source, criteria);
    if (record == nullptr) return RunReason::source_changed;
    if (record->result.verdict == Verdict::not_graded || machine_cut_short(record->result))
        return RunReason::not_graded_before;

    const Conditions& then = record->conditions;
    const Conditions& now = criteria.conditions;
    if (then.spec != now.spec || meets_other_host_rules(*record, now)) return RunReason::spec_changed;
    if (then.datasets != now.datasets) return RunReason::datasets_changed;

    const bool on_gpu = ran_on_gpu(*record);
    const bool timed = was_timed_on(*record, criteria.card);
    if (criteria.has_gpu && !on_gpu) return RunReason::not_run_on_gpu;
    if (criteria.can_time && !timed) return RunReason::not_timed_on_card;
    if (criteria.can_time && then.reference != now.reference) return RunReason::reference_changed;

    // A machine that can measure less than the record holds has nothing to add, whatever its toolchain.
    if (on_gpu && !criteria.has_gpu) return std::nullopt;
    if (timed && !criteria.can_time) return std::nullopt;
    const Result& last = records.back().result;
    if (last.source_digest == source && machine_cut_short(last)) return RunReason::not_graded_before;
    if (!then.emulated_card.empty() && is_known_to_differ(then.emulated_card, now.emulated_card))
        return RunReason::emulated_card_changed;
    if (is_known_to_differ(then.toolchain, now.toolchain) || is_known_to_differ(then.runtime, now.runtime))
        return RunReason::toolchain_changed;
    return std::nullopt;
}

}  // namespace kgrade
