#include "author/datasets/reference_solution.hpp"

#include <fmt/core.h>

#include "result/staff_code_error.hpp"
#include "system/error.hpp"

namespace kgrade {

ReferenceSolution::ReferenceSolution(const SubmissionJudge& judge)
    : judge_(judge), file_(judge.course().reference_file(judge.assignment().name)) {
    if (!fs::exists(file_))
        throw InputError(fmt::format("datasets come from the reference solution, but {} is missing", file_.string()));
    digest_ = judge.staff_files().completed(Submission::load(file_)).digest();
    program_ = judge.builder().build_trusted(judge.assignment(), file_);
}

bool ReferenceSolution::can_run(const SubmissionJudge& judge, Scale scale) {
    return scale == Scale::small || !judge.hardware().cards.empty();
}

TrustedRun ReferenceSolution::run(const Trial& trial, Scale scale, WantedOutputs wanted) const {
    TrustedRun outputs = judge_.run_trusted(program_, trial, card_for(scale), wanted);
    for (const Finding& finding : outputs.findings) {
        if (finding.severity == Severity::warning) continue;
        std::string place = file_.string();
        if (finding.where.line != 0) place += fmt::format(":{}", finding.where.line);
        throw StaffCodeError<InputError>(
            fmt::format("{}: on the case {}, the reference fails or disagrees with the oracle", place, trial.info.name),
            finding);
    }
    return outputs;
}

std::string ReferenceSolution::description(Scale scale) const {
    if (const std::optional<Card> card = card_for(scale)) return "the reference on the " + card->name;
    return "the reference on the emulator";
}

std::optional<Card> ReferenceSolution::card_for(Scale scale) const {
    if (scale == Scale::small) return std::nullopt;
    return judge_.hardware().cards.at(0);
}

}  // namespace kgrade
