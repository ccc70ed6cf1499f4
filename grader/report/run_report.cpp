#include "report/run_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/terminal.hpp"
#include "report/words.hpp"
#include "result/result_json.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* smaller_or_on_card =
    "Give it smaller sizes, which show most faults as well, or run it on a card with --device gpu";

FindingWords too_large_words(const TooLarge& size) {
    std::string message = fmt::format("the run is too large for the emulator at launch {}, of {} with {}", size.launch,
                                      size.kernel, counted(size.blocks, "block"));
    if (size.launch_seconds >= 1) message += ", which would take about " + duration_text(size.launch_seconds);
    const char* repeats = size.launch > 1 ? " A loop that only repeats a launch to time it can go round once." : "";
    return {message,
            fmt::format("{}. To wait for it, add --patience {}.{}", smaller_or_on_card, size.patience, repeats)};
}

/// The usual words, but for those that speak of an assignment or of limits that the user can lift.
FindingWords words_in_run(const Finding& finding, const ProgramResult& result) {
    FindingWords words = words_for(finding);
    if (finding.clue) return words;
    const Feature feature = evidence_of<EmulatorGap>(finding).feature;
    if (feature == Feature::call_length && result.too_large) return too_large_words(*result.too_large);
    if (feature == Feature::memory_touched) {
        return {"the run is too large for the emulator, which has 1 GiB for the data and what it notes of them",
                fmt::format("{}.", smaller_or_on_card)};
    }
    if (finding.cause == Cause::instruction_limit) {
        words.advice += " If it is only long, give it smaller sizes or add --patience 10.";
    }
    if (finding.cause == Cause::failed_assert) words.advice.clear();
    if (finding.cause == Cause::copy_direction_says_host) words.advice = "It works here, but CUDA leaves it undefined.";
    if (finding.cause == Cause::missing_header) words.advice = "If it is in another folder, name that with -I FOLDER.";
    if (finding.cause == Cause::undefined_symbol) words.advice = "Name all of the program's sources, not only main's.";
    return words;
}

std::string tally_of(const std::vector<Finding>& findings) {
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::error, Severity::warning}) {
        const auto count = std::ranges::count(findings, severity, &Finding::severity);
        if (count > 0) parts.push_back(counted(count, name_of(severity)));
    }
    return parts.empty() ? "no errors" : join(parts, ", ");
}

std::string outcome_of(const ProgramResult& result) {
    if (!result.built) return "The program was not built.";
    const std::string device = result.device == DeviceKind::gpu ? result.card : "emulator (" + result.card + ")";
    const std::string launches =
        fmt::format("{} launch{} on the {}", result.launches, result.launches == 1 ? "" : "es", device);
    if (!result.exit_status) return fmt::format("The program was stopped, after {}.", launches);
    return fmt::format("The program ended with status {}, after {}.", *result.exit_status, launches);
}

std::string checks_of(const ProgramResult& result) {
    if (result.launches == 0) return {};
    if (result.device == DeviceKind::gpu) return "A card checks little. The emulator finds races and unset values too.";
    std::vector<std::string> checks;
    checks.reserve(result.checks.size());
    for (const Check check : result.checks) checks.push_back(words_for(check));
    return checks.empty() ? "" : fmt::format("Checked: {}.", join(checks, ", "));
}

}  // namespace

std::string run_report(const ProgramResult& result, bool colour) {
    Page page(colour);
    for (std::size_t place = 0; place < result.findings.size(); ++place) {
        const Finding& finding = result.findings[place];
        const FindingWords words = words_in_run(finding, result);
        put_start_of_finding(page, finding, words, "kgrade");
        if (finding.folded) continue;
        page.paragraph(words.advice, 2);
        if (finding.count > 1) page.paragraph(fmt::format("{} times.", finding.count), 2, Ink::dim);
        page.paragraph(consequences_of(place, result.findings), 2, Ink::dim);
        if (!words.detail.empty()) page.block(words.detail, "    ");
    }
    page.gap();
    for (const Notice& notice : result.notices) page.paragraph(words_for(notice), 0, Ink::yellow);
    const char* mark = result.verdict == Verdict::not_graded ? "not checked to its end; " : "";
    page.whole(fmt::format("kgrade: {}{}. ", mark, tally_of(result.findings)), ink_of(result.verdict));
    page.whole(outcome_of(result)).end_line().paragraph(checks_of(result), 0, Ink::dim);
    return page.text();
}

std::string to_json_line(const ProgramResult& result) {
    ResultWords words;
    for (const Finding& finding : result.findings) {
        const FindingWords said = words_in_run(finding, result);
        words.findings.push_back({said.message, said.advice, said.detail});
    }
    for (const Notice& notice : result.notices) words.notices.push_back(words_for(notice));
    return result_json(result, words);
}

}  // namespace kgrade
