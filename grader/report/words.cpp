#include "report/words.hpp"

#include <fmt/core.h>

#include <utility>

#include "report/speed_view.hpp"
#include "report/words/clues.hpp"
#include "report/words/groups.hpp"
#include "report/words/speed_guide.hpp"
#include "result/result_json.hpp"
#include "result/staff_code_error.hpp"
#include "system/encoding.hpp"

namespace kgrade {
namespace {

FindingWords words_for_cause(const Finding& finding) {
    if (finding.cause == Cause::withheld) {
        return {"this showed only on a hidden case or on secret values, so its details are withheld",
                "Try other shapes with `kgrade check --shape`."};
    }
    for (const auto group : {building_words, host_words, host_array_words, runtime_call_words, access_words,
                             ordering_words, stopped_kernel_words, card_words, output_words}) {
        if (std::optional<FindingWords> words = group(finding)) return std::move(*words);
    }
    const auto& stored = evidence_of<StoredWords>(finding);
    return {stored.message, stored.advice, stored.detail};
}

/// The clue comes first. What a compiler said then only bears it out.
FindingWords with_clue(FindingWords words, const Finding& finding, const Clue& clue) {
    std::optional<ClueWords> said = compiler_clue_words(clue);
    if (said && !said->statement.empty()) words.detail = "nvcc: " + std::exchange(words.message, "");
    if (!said) said = memory_clue_words(finding, clue);
    if (!said) said = ordering_clue_words(finding, clue);
    if (!said) said = host_clue_words(clue);
    if (!said) said = code_clue_words(clue);
    if (!said) return words;
    if (finding.cause == Cause::misleading_code || finding.cause == Cause::misused_call) words.message.clear();
    if (!said->statement.empty()) words.message = said->statement + (words.message.empty() ? "" : ": ") + words.message;
    const bool is_of_output = finding.evidence.find<WrongOutput>() != nullptr;
    words.advice = is_of_output ? words.advice + " " + said->remedy : said->remedy;
    return words;
}

}  // namespace

FindingWords words_for(const Finding& finding) {
    FindingWords words = words_for_cause(finding);
    if (finding.clue) words = with_clue(std::move(words), finding, *finding.clue);
    if (finding.costs_speed_only) words.advice = "On a timed case this costs the speed points, and nothing else.";
    return words;
}

std::string words_for(const SpeedObstacle& obstacle) {
    using Reason = SpeedObstacle::Reason;
    switch (obstacle.reason) {
        case Reason::no_gpu: return "it needs a GPU";
        case Reason::no_reference: return "it is graded against the reference solution, which is not here";
        case Reason::not_a_listed_shape: return "only the assignment's own shapes earn speed points";
        case Reason::not_the_course_card: return "it is graded on the " + obstacle.card;
        case Reason::not_the_class_card:
            return fmt::format("it was timed on the {}, which is not this class's card", obstacle.card);
        case Reason::card_busy: return "another program is using the card";
        case Reason::below_floor: return "the time is below what the card can do";
        case Reason::stored_words: break;
    }
    return obstacle.stored_words;
}

std::string words_for(const NotGraded& not_graded) {
    using Reason = NotGraded::Reason;
    switch (not_graded.reason) {
        case Reason::unsupported_call: return "the solution can reach a CUDA call that kgrade does not support";
        case Reason::emulator_gap: return "it uses something that the emulator lacks";
        case Reason::grader_gap: return "it uses something that kgrade lacks";
        case Reason::too_large_for_emulator: return "this shape is too large for the emulator; it needs a GPU";
        case Reason::technique_unseen:
            return fmt::format("the emulator could not run far enough to see {} in use",
                               words_for(not_graded.technique.value_or(Technique{})));
        case Reason::withheld_unsupported:
            return "it uses something that the grader does not support, so staff will look at it";
        case Reason::withheld_fault: return "the grader failed, through no fault of yours, so staff will look at it";
        case Reason::grader_fault: break;
    }
    if (!not_graded.finding) return not_graded.error;
    return not_graded.error + ": " + words_for(*not_graded.finding).message;
}

std::string words_for(const Notice& notice) {
    using Reason = Notice::Reason;
    switch (notice.reason) {
        case Reason::card_passed_over: return fmt::format("This ran on the emulator: {}.", notice.text);
        case Reason::no_landlock:
            return "This machine has no Landlock and refuses user namespaces, so the submission and its compiler could "
                   "read your files.";
        case Reason::smaller_shape:
            return fmt::format("This card is too small for {}, so {} ran at {}. A larger card runs it in full.",
                               notice.listed_sizes, notice.name, notice.ran_sizes);
        case Reason::source_not_utf8: return not_utf8_notice(notice.name);
        case Reason::stored_words: break;
    }
    return notice.text;
}

std::string words_for(Check check) {
    switch (check) {
        case Check::bounds: return "bounds";
        case Check::alignment: return "alignment";
        case Check::races: return "races";
        case Check::unset_values: return "unset values";
        case Check::barriers: break;
    }
    return "barriers";
}

std::string words_for(Technique technique) {
    switch (technique) {
        case Technique::shared_memory: return "shared memory";
        case Technique::constant_memory: return "constant memory";
        case Technique::warp_shuffle: return "warp shuffle";
        case Technique::atomics: return "atomics";
        case Technique::vector_loads: return "vector loads";
        case Technique::parallel_threads: return "parallel threads";
        case Technique::tensor_cores: return "tensor cores";
        case Technique::streams: return "streams";
        case Technique::barriers: break;
    }
    return "barriers";
}

std::string words_for(Rate rate) { return rate == Rate::bytes ? "GB/s" : "GFLOP/s"; }

std::vector<std::string> notices_of(const Result& result) {
    std::vector<std::string> notices;
    notices.reserve(result.notices.size());
    for (const Notice& notice : result.notices) notices.push_back(words_for(notice));
    if (result.speed_guide) {
        for (std::string& notice : guide_notices(*result.speed_guide)) notices.push_back(std::move(notice));
    }
    return notices;
}

std::string why_not_graded(const Result& result) { return result.not_graded ? words_for(*result.not_graded) : ""; }

std::string why_not_timed(const Result& result) {
    return result.speed_obstacle ? words_for(*result.speed_obstacle) : "";
}

std::string error_text(const std::exception& error) {
    const auto* fault = dynamic_cast<const StaffCodeFault*>(&error);
    if (fault == nullptr) return error.what();
    return fmt::format("{}: {}", error.what(), words_for(fault->finding).message);
}

std::string to_json_line(const Result& result) {
    ResultWords words{.speed_obstacle = why_not_timed(result), .not_graded_reason = why_not_graded(result)};
    for (const Finding& finding : result.findings) {
        const FindingWords said = words_for(finding);
        words.findings.push_back({said.message, said.advice, said.detail});
    }
    words.notices = notices_of(result);
    const SpeedView speed(result);
    words.next_step = speed.next_step();
    for (const AdviceView& one : speed.advice) words.speed_advice.push_back({one.waste, one.gain, one.where, one.text});
    return result_json(result, words);
}

}  // namespace kgrade
