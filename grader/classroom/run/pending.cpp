#include "classroom/run/pending.hpp"

#include <fmt/core.h>

#include <map>

#include "classroom/words/words.hpp"
#include "execution/card_file.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::optional<RunReason> why_run(const Student& student, const std::string& part, const ResultFolder& folder,
                                 const RerunCriteria& criteria, const RunSettings& settings) {
    const std::string& source = student.work_on(part).source;
    const std::vector<RunRecord> records = folder.preview_history(student.id, part).records;
    const std::optional<RunReason> reason = reason_to_run(records, source, criteria);
    if (reason || !settings.again) return reason;
    for (const RunRecord& record : records) {
        if (record.run == settings.run && record.result.source_digest == source) return std::nullopt;
    }
    return RunReason::on_request;
}

/// One that is damaged keeps nobody else from being run. The reports name it.
bool has_sound_source(const Student& student, const std::string& part, const ResultFolder& folder) {
    try {
        static_cast<void>(folder.source_of(student, part));
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// "2 submissions to run (1 new, 1 source changed); 2 up to date".
std::string pending_summary(const std::vector<RunReason>& reasons, std::size_t up_to_date) {
    std::map<std::string, int> counts;
    for (const RunReason reason : reasons) ++counts[words_for(reason)];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [words, count] : counts) parts.push_back(fmt::format("{} {}", count, words));

    std::string summary = counted(reasons.size(), "submission") + " to run";
    if (!parts.empty()) summary += " (" + join(parts, ", ") + ")";
    if (up_to_date > 0) summary += fmt::format("; {} up to date", up_to_date);
    return summary;
}

}  // namespace

std::string toolchain_condition(const Toolchain& toolchain, const std::string& version) {
    return digest_of({toolchain.fingerprint, version}).hex();
}

std::string card_condition(const Card& card) { return digest_of({reported_card_text(card)}).hex(); }

PartOrder still_to_run(const PartOrder& order, const ResultFolder& folder, const RerunCriteria& criteria,
                       const RunSettings& settings) {
    std::vector<const Student*> handed_in = order.students;
    std::erase_if(handed_in, [&](const Student* student) { return student->work_on(order.part).source.empty(); });
    std::vector<std::optional<RunReason>> reason_of(handed_in.size());
    const auto consider = [&](std::size_t at) {
        reason_of[at] = why_run(*handed_in[at], order.part, folder, criteria, settings);
    };
    run_in_parallel({.count = handed_in.size(), .work = consider});

    PartOrder pending{.part = order.part};
    std::vector<RunReason> reasons;
    std::size_t up_to_date = 0;
    for (std::size_t at = 0; at < handed_in.size(); ++at) {
        const std::optional<RunReason>& reason = reason_of[at];
        if (!reason) {
            ++up_to_date;
        } else if (has_sound_source(*handed_in[at], order.part, folder)) {
            pending.students.push_back(handed_in[at]);
            reasons.push_back(*reason);
        }
    }
    const std::string label = order.part == folder.lab() ? "" : order.part + ": ";
    fmt::print(stderr, "{}{}.\n", label, pending_summary(reasons, up_to_date));
    return pending;
}

}  // namespace kgrade
