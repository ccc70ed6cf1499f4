#pragma once

#include <functional>

#include "judge/submission_judge.hpp"

namespace kgrade {

/// Told what is being made, and the share of it that is done.
using Progress = std::function<void(const std::string& step, double share)>;

/// Makes datasets from an assignment's reference solution.
class Generator {
public:
    explicit Generator(const SubmissionJudge& judge);

    /// The expected values are the reference's, and agree with the oracle. With no GPU, a large case's samples are the
    /// oracle's own, and its provenance says so. Throws an InputError if the reference fails or disagrees.
    [[nodiscard]] Dataset generate(const Case& one) const;
    /// The same, and a large case has its arrays whole beside its recipes and samples.
    [[nodiscard]] Dataset generate_full(const Case& one, const Progress& progress) const;

    /// The elements that the trial expects, as the reference makes them on the card, or else on the emulator. `whole`
    /// receives all of them. Throws an InputError if the reference fails or disagrees.
    Arrays run_reference(const Trial& trial, const std::optional<Card>& card, Arrays* whole = nullptr) const;

private:
    Dataset make(const Case& one, bool full) const;

    const SubmissionJudge& judge_;
    Program reference_;
    std::string reference_digest_;
};

/// Whether `Generator` made the dataset. Any other is somebody's own data, which nothing could make again.
bool is_generated(const std::map<std::string, std::string>& provenance);

/// For a dataset's provenance.
std::string reference_on(const std::optional<Card>& card);

}  // namespace kgrade
