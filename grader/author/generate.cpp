#include "author/generate.hpp"

#include <fmt/core.h>

#include "judge/output_findings.hpp"
#include "judge/plan.hpp"
#include "judge/stage.hpp"
#include "system/error.hpp"

namespace kgrade {

Generator::Generator(const Examiner& examiner) : examiner_(examiner) {
    const fs::path file = examiner.course().reference_file(examiner.assignment().name);
    reference_digest_ = Submission::load(file).digest();
    reference_ = examiner.builder().build_trusted(examiner.assignment(), file);
}

Arrays Generator::run_reference(const Trial& trial) const {
    const std::vector<Card>& cards = examiner_.hardware().cards;
    // Small cases come from the emulator on every machine, which also holds the reference to its checks.
    const std::optional<Card> card = trial.whole() ? std::nullopt : std::optional(cards.front());
    const Descriptor lock = card ? lock_card(*card) : Descriptor();
    Stage stage(examiner_.rig_setup(card), examiner_.assignment(), reference_, nullptr);
    stage.arrange(trial.info.sizes, false);
    stage.load(trial.inputs);
    const Called called = stage.call_submission(CallMode::checked, examiner_.assignment().limits.timed_seconds);
    Outcome outcome{&trial, Status::passed, called.seen.findings};
    Arrays got;
    for (const Expectation& output : trial.outputs) {
        if (called.end == CallEnd::returned)
            add_output_findings(outcome, output, got[output.name] = stage.fetch(output.name, output.indices));
    }
    for (const Finding& finding : outcome.findings) {
        if (finding.severity == Severity::warning) continue;
        throw InputError(fmt::format("{}{}: on the case {}, the reference fails or disagrees with the oracle: {}",
                                     examiner_.course().reference_file(examiner_.assignment().name).string(),
                                     finding.where.line == 0 ? "" : fmt::format(":{}", finding.where.line),
                                     trial.info.name, finding.message));
    }
    return got;
}

Dataset Generator::generate(const Case& one) const {
    const Trial trial = seeded_trial(examiner_.assignment(), examiner_.oracle(), one, public_seed, stored_samples);
    const std::vector<Card>& cards = examiner_.hardware().cards;
    const bool runnable = trial.whole() || !cards.empty();
    const Arrays got = runnable ? run_reference(trial) : Arrays{};
    Dataset dataset{one.sizes, trial.inputs};
    if (trial.whole()) dataset.expected = got;
    for (const Expectation& output : trial.outputs) {
        if (trial.whole()) break;
        dataset.samples[output.name] = {output.indices, runnable ? got.at(output.name).values() : output.want,
                                        output.scale, output.sequential_units};
    }
    dataset.provenance = {
        {"case", one.name},
        {"expected_from",
         !runnable ? "the oracle" : "the reference on the " + (trial.whole() ? "emulator" : cards.front().name)},
        {"oracle_digest", examiner_.oracle().digest()},
        {"reference_digest", reference_digest_},
        {"toolkit", examiner_.toolchain().cuda_version},
    };
    return dataset;
}

}  // namespace kgrade
