#pragma once

#include <optional>
#include <string>

#include "judge/submission_judge.hpp"

namespace kgrade {

/// An assignment's solution.cu, built, as the source of a dataset's expected values.
class ReferenceSolution {
public:
    /// Throws an InputError if it is missing or does not compile.
    explicit ReferenceSolution(const SubmissionJudge& judge);

    /// Small cases run on the emulator on every machine, which also holds the reference to its checks. The others need
    /// a card.
    [[nodiscard]] static bool can_run(const SubmissionJudge& judge, Scale scale);

    /// Throws an InputError if it fails, or disagrees with the oracle.
    [[nodiscard]] TrustedRun run(const Trial& trial, Scale scale, WantedOutputs wanted) const;

    /// "the reference on the emulator", for a dataset's provenance.
    [[nodiscard]] std::string description(Scale scale) const;
    [[nodiscard]] const std::string& digest() const { return digest_; }

private:
    [[nodiscard]] std::optional<Card> card_for(Scale scale) const;

    const SubmissionJudge& judge_;
    fs::path file_;
    std::string digest_;
    Program program_;
};

}  // namespace kgrade
