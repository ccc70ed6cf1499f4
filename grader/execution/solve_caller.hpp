#pragma once

#include <optional>

#include "execution/worker_session.hpp"
#include "problem/trial.hpp"

namespace kgrade {

/// A rig in an assignment's terms: buffers by argument name, and calls of `solve`. It starts the rig when it is first
/// needed, and again after a call has spent it.
class SolveCaller {
public:
    /// `reference` may be null. All three must outlive the stage.
    SolveCaller(SessionSetup setup, const Assignment& assignment, const Program& submission, const Program* reference);

    [[nodiscard]] bool on_gpu() const { return setup_.card.has_value(); }
    [[nodiscard]] const std::optional<Card>& card() const { return setup_.card; }
    [[nodiscard]] bool has_reference() const { return reference_ != nullptr; }
    void restart() { session_.reset(); }
    /// Whether any of its rigs had a worker that an earlier submission had used.
    [[nodiscard]] bool second_hand() const { return second_hand_; }
    /// For the rigs to come.
    void set_instruction_limit(std::uint64_t limit) { setup_.instruction_limit = limit; }
    [[nodiscard]] std::uint64_t instruction_limit() const { return setup_.instruction_limit; }
    /// The share of the card's time that other processes take just now.
    double contention();

    /// Makes the buffers for these sizes; with `for_reference`, also those for the reference's answers.
    void arrange(const Sizes& sizes, bool for_reference);
    void load(const Arrays& inputs);

    /// Poisons the outputs first.
    CallResult call_submission(CallMode mode, double seconds, bool scramble = false);
    /// The given elements of an output, or all.
    Array fetch(const std::string& output, std::span<const std::uint64_t> indices = {});

    struct OutputComparison {
        Comparison comparison;
        double got = 0;  ///< The values at the first wrong element.
        double want = 0;
        double scale = 0;
    };
    struct Judgement {
        std::vector<OutputComparison> outputs;
        double reference_milliseconds = 0;
        double clock_ghz = 0;
    };
    /// Runs the reference on the inputs that the submission has just had, then on their magnitudes, and compares on the
    /// device. Its answers are wiped before this returns, so none is ever mapped while a student's kernel runs.
    Judgement judge_by_reference(const Trial& trial, const Arrays& inputs, CallMode mode);

private:
    /// Each output has up to three buffers, one after another.
    enum class Slot { got, want, scale };

    WorkerSession& rig();
    [[nodiscard]] std::size_t buffer_of(const std::string& name, Slot slot = Slot::got) const;
    CallResult call(std::size_t program, Slot slot, CallMode mode, double seconds, bool scramble);
    CallResult call_reference(Slot slot, CallMode mode);
    Array fetch_from(std::size_t buffer, std::span<const std::uint64_t> indices);

    SessionSetup setup_;
    const Assignment& assignment_;
    const Program& submission_;
    const Program* reference_;
    std::optional<WorkerSession> session_;
    bool second_hand_ = false;
    bool started_ = false;
    Sizes sizes_;
    std::vector<Buffer> buffers_;
    Arrays host_values_;
};

/// Device memory that a case of these sizes takes, with the reference's answers.
std::uint64_t memory_needed(const Assignment& assignment, const Sizes& sizes);

}  // namespace kgrade
