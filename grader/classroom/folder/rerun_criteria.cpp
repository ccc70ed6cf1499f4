#include "classroom/folder/rerun_criteria.hpp"

#include <tuple>

#include "compile/submission.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

std::string content_of(const fs::path& file) { return fs::exists(file) ? read_file(file) : std::string(); }

bool on_card(const RunRecord& record) { return record.result.device == DeviceKind::gpu; }

bool timed(const RunRecord& record, const RerunCriteria& criteria) {
    return on_card(record) && !record.result.speed_obstacle && record.result.card == criteria.card;
}

}  // namespace

Conditions course_conditions(const Course& course, const Assignment& assignment) {
    const std::string& name = assignment.name;
    Conditions conditions;
    conditions.spec =
        digest_of({measured_spec_digest(read_file(course.spec_file(name))), std::to_string(course.architecture)}).hex();
    conditions.datasets = digest_of({content_of(course.oracle_file(name))}).hex();
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        // A large case may have been written out whole. Its start holds its provenance.
        const fs::path file = course.dataset_file(name, one.name);
        std::string start(fs::exists(file) ? std::min<std::uintmax_t>(fs::file_size(file), 16 << 20) : 0, '\0');
        if (std::FILE* stream = std::fopen(file.c_str(), "rbe")) {
            start.resize(std::fread(start.data(), 1, start.size(), stream));
            std::fclose(stream);
        }
        conditions.datasets = digest_of({conditions.datasets, start}).hex();
    }
    if (fs::exists(course.reference_file(name)))
        conditions.reference = Submission::load(course.reference_file(name)).digest();
    return conditions;
}

const RunRecord* counting_record(const std::vector<RunRecord>& records, const std::string& source,
                                 const RerunCriteria& criteria) {
    const auto rank = [&](const RunRecord& record) {
        return std::tuple(record.result.verdict != Verdict::not_graded,
                          record.conditions.same_cases(criteria.conditions), timed(record, criteria), on_card(record));
    };
    const RunRecord* best = nullptr;
    for (const RunRecord& record : records) {
        if (record.result.source_digest == source && (best == nullptr || rank(record) >= rank(*best))) best = &record;
    }
    return best;
}

std::string reason_to_run(const std::vector<RunRecord>& records, const std::string& source,
                          const RerunCriteria& criteria) {
    const RunRecord* record = counting_record(records, source, criteria);
    if (record == nullptr) return records.empty() ? "new" : "source changed";
    const Conditions& then = record->conditions;
    const Conditions& now = criteria.conditions;
    if (record->result.verdict == Verdict::not_graded) return "not graded before";
    if (then.spec != now.spec) return "spec changed";
    if (then.datasets != now.datasets) return "datasets changed";
    if (criteria.has_gpu && !on_card(*record)) return "not yet run on a GPU";
    if (criteria.can_time && !timed(*record, criteria)) return "not yet timed on this card";
    if (criteria.can_time && then.reference != now.reference) return "reference changed";
    // A machine that can measure less than the record holds has nothing to add, whatever its toolchain.
    if ((on_card(*record) && !criteria.has_gpu) || (timed(*record, criteria) && !criteria.can_time)) return {};
    const auto differs = [](const std::string& old, const std::string& known) {
        return !known.empty() && old != known;
    };
    return differs(then.toolchain, now.toolchain) || differs(then.runtime, now.runtime) ? "toolchain changed" : "";
}

}  // namespace kgrade
