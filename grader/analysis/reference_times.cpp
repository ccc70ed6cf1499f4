#include "analysis/reference_times.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/estimated_speed.hpp"
#include "analysis/speed_record.hpp"
#include "compile/cache.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::vector<ReferenceOnCard> in_handout(const CardFile& card, const SubmissionJudge& judge) {
    const SpeedRecord record = SpeedRecord::read(judge.course());
    if (record.card.name != card.model) return {};
    return record.references(judge.assignment());
}

std::vector<ReferenceOnCard> in_card_file(const CardFile& card, const SubmissionJudge& judge) {
    const std::string source = reference_source(judge.course(), judge.assignment().name);
    // The students' kgrade comes without the references that its cards have timed.
    const bool is_students_copy = source.empty() && fs::equivalent(judge.course().root, data_folder());
    std::vector<ReferenceOnCard> references = card.references;
    std::erase_if(references, [&](const ReferenceOnCard& one) {
        const bool is_of_this_reference = one.source == source || is_students_copy;
        return one.assignment != judge.assignment().name || !is_of_this_reference;
    });
    return references;
}

std::vector<std::string> timed_sizes(const SubmissionJudge& judge) {
    std::vector<std::string> all;
    for (const Trial& trial : judge.trials()) {
        if (trial.info.scale == Scale::timed && !trial.secret)
            all.push_back(judge.assignment().describe(trial.info.sizes));
    }
    return all;
}

std::vector<ReferenceOnCard> estimate_reference(const CardDescription& card, const SubmissionJudge& judge) {
    const Assignment& assignment = judge.assignment();
    const Examination examination = judge.begin(Submission::load(judge.course().reference_file(assignment.name)));
    // A fault of the machine must not be cached as an answer.
    if (examination.result.not_graded) throw MachineError("the reference could not be run");
    std::vector<ReferenceOnCard> references;
    for (const Outcome& outcome : examination.outcomes) {
        const std::optional<CaseEstimate> estimate = estimate_of(outcome, card);
        if (estimate)
            references.push_back(
                {assignment.name, assignment.describe(outcome.trial->info.sizes), estimate->milliseconds});
    }
    return references;
}

std::vector<ReferenceOnCard> estimated_references(const CardFile& card, const SubmissionJudge& judge) {
    const Course& course = judge.course();
    const std::string& name = judge.assignment().name;
    const std::string source = reference_source(course, name);
    if (source.empty()) return {};
    CardFile kept{.model = card.model, .description = card.description};
    const auto kgrade_built = fs::last_write_time("/proc/self/exe").time_since_epoch().count();
    const std::string tools =
        fmt::format("{} {} {}", kgrade_built, judge.toolchain().fingerprint, judge.hardware().architecture);
    const std::string work = read_file(course.spec_file(name)) + judge.staff_files().completed({}).digest();
    const std::string key = digest_of({kept.text(), tools, source, work, join(timed_sizes(judge), ";")}).hex();
    constexpr const char* file = "card.toml";
    const fs::path folder = cached_folder("estimates", key, [&](const fs::path& place) {
        kept.references = estimate_reference(card.description.value(), judge);
        write_file(place / file, kept.text());
    });
    return CardFile::read(folder / file).references;
}

}  // namespace

std::string reference_source(const Course& course, const std::string& assignment) {
    constexpr std::size_t letters_kept = 12;
    const fs::path file = course.reference_file(assignment);
    if (!fs::exists(file)) return {};
    return Submission::load(file).digest().substr(0, letters_kept);
}

std::vector<ReferenceOnCard> measured_references(const SubmissionJudge& judge, const Result& result) {
    const Assignment& assignment = judge.assignment();
    const std::string source = reference_source(judge.course(), assignment.name);
    std::vector<ReferenceOnCard> references;
    for (const Case& listed : assignment.cases) {
        const std::string sizes = assignment.describe(listed.sizes);
        for (const CaseResult& ran : result.cases) {
            if (ran.name != listed.name || ran.sizes != sizes || !ran.timing) continue;
            references.push_back({assignment.name, sizes, ran.timing->milliseconds, source});
        }
    }
    return references;
}

std::vector<ReferenceOnCard> references_on(const CardFile& card, const SubmissionJudge& judge) {
    const std::vector<std::string> needed = timed_sizes(judge);
    if (needed.empty()) return {};
    for (const auto look_up : {in_handout, in_card_file, estimated_references}) {
        std::vector<ReferenceOnCard> references = look_up(card, judge);
        const auto is_there = [&](const std::string& sizes) {
            return std::ranges::count(references, sizes, &ReferenceOnCard::sizes) > 0;
        };
        if (std::ranges::all_of(needed, is_there)) return references;
    }
    return {};
}

}  // namespace kgrade
