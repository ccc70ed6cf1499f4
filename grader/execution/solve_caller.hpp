#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/timed_runs.hpp"
#include "execution/worker_pool.hpp"
#include "problem/bound_arguments.hpp"
#include "problem/problem.hpp"

namespace kgrade {

struct SolvePrograms {
    const Program* submission = nullptr;
    const Program* reference = nullptr;  ///< There may be none.
};

enum class BufferSet {
    submission_only,
    with_reference,  ///< Each output has two more buffers, for the reference's answers.
};

/// What outputs hold before a call.
enum class Poison {
    usual,
    second,  ///< Those of integers hold `second_poison`.
};

/// How the submission is called, if not in the usual way.
struct CallVariation {
    ReadBack read_back = ReadBack::faithful;
    Poison poison = Poison::usual;
    // As in `CallOrder`.
    std::span<const std::byte> replayed;
    bool is_dry = false;
};

/// How an output differs from what is wanted. Its indices are the output's own.
struct OutputComparison {
    Comparison comparison;
    std::uint64_t compared = 0;  ///< How many elements were looked at.
    std::uint64_t ignored = 0;   ///< How many were passed over, since they do not matter.

    // At the first wrong element.
    Number got = 0;
    Number want = 0;
    double scale = 0;
};

struct ReferenceRun {
    std::map<std::string, OutputComparison> outputs;  ///< The plain ones, by name.
    double milliseconds = 0;
    double clock_ghz = 0;
};

/// A worker in an assignment's terms: buffers by argument name, and calls of `solve`. It takes a worker when it first
/// needs one, and another after a call that did not return.
class SolveCaller final : public CardWatch {
public:
    /// The pool, the assignment and the programs must outlive it.
    SolveCaller(WorkerPool& workers, SessionSetup setup, const Assignment& assignment, SolvePrograms programs);

    [[nodiscard]] const std::optional<Card>& card() const { return setup_.card; }
    [[nodiscard]] bool has_reference() const { return programs_.reference != nullptr; }
    [[nodiscard]] bool is_libwb_program() const { return programs_.submission->has_main; }
    /// Whether the submission's host code has the outputs, and hands them in.
    [[nodiscard]] bool has_host_output() const { return is_libwb_program() || assignment_.has_host_output(); }
    /// Whether its first worker had served another submission. Any later one is new, or is that one again.
    [[nodiscard]] bool began_on_used_worker() const { return began_on_used_worker_.value_or(false); }

    /// Ends the programs, so that the next case starts them afresh.
    void restart() { lease_.reset(); }
    /// The present worker is about to hold values that other submissions get too, so it may serve none of them.
    void retire_worker() { lease().retire(); }
    /// For the workers to come.
    void divide_instruction_limit(std::uint64_t divisor) { setup_.instruction_limit /= divisor; }

    double contention() override;
    void sleep(std::chrono::milliseconds duration) override;

    /// Makes the buffers for the trial's sizes. It comes first in every case.
    void arrange(const Trial& trial, BufferSet buffers);
    /// Whether a checked call's result has its `sent` bytes, and any `read_back`: the trial is small, and the inputs
    /// that host code could make the output from are more than it may compute on.
    [[nodiscard]] bool keeps_what_is_sent() const { return keeps_what_is_sent_; }
    /// Loads the inputs and poisons the outputs first.
    CallResult call_submission(const Arrays& inputs, CallMode mode, double seconds, CallVariation variation = {});
    /// The given elements of an output, or all.
    Array fetch(const std::string& output, std::span<const std::uint64_t> indices = {});
    Arrays fetch_outputs();
    /// Whether a wrong element that equals the poison is surely unwritten. One byte in 256 does so by chance, and an
    /// in/out array was never poisoned.
    [[nodiscard]] bool poison_shows_unwritten(const std::string& output) const;

    /// Runs the reference on the inputs that the submission has just had, and compares the plain outputs on the
    /// device. Where a bound needs scales, it runs on their magnitudes too. Its answers are wiped before this returns,
    /// so none is ever mapped while a student's kernel runs.
    ReferenceRun compare_with_reference(const Problem& problem, const Trial& trial, const Arrays& inputs,
                                        CallMode mode);

private:
    /// An output's buffers, which lie one after another.
    enum class Slot { got, want, scale };

    WorkerLease& lease();
    [[nodiscard]] std::size_t buffer_of(const std::string& name, Slot slot = Slot::got) const;
    void fill(std::size_t buffer, const Array& values);
    /// In/out arrays go to the slot. The inputs in `present` are on the device already.
    void load(const Arrays& inputs, Slot outputs, const Arrays& present = {});
    void poison_outputs(Slot slot, Poison poison = Poison::usual);
    [[nodiscard]] std::vector<CallArgument> call_arguments(const Program& program, Slot outputs) const;
    [[nodiscard]] CallArgument libwb_argument(const LibwbFile& file, Slot slot) const;
    [[nodiscard]] std::uint64_t bytes_to_keep(CallMode mode) const;
    void trace_allocations(const Trial& trial);
    CallResult call(const CallOrder& order);
    Observations call_reference(const Trial& trial, Slot outputs, CallMode mode);
    ReferenceRun get_answers(const Trial& trial, const Arrays& inputs, CallMode mode);
    ReferenceRun time_answers(const Trial& trial, const Arrays& inputs);
    [[nodiscard]] bool is_card_throttled() const;
    OutputComparison compare_on_card(const Trial& trial, const Expectation& output);
    Array fetch_elements(std::size_t buffer, std::span<const std::uint64_t> indices);
    Array fetch_all(std::size_t buffer);

    WorkerPool& workers_;
    SessionSetup setup_;
    const Assignment& assignment_;
    SolvePrograms programs_;
    std::optional<WorkerLease> lease_;
    std::optional<bool> began_on_used_worker_;
    double clock_ghz_ = 0;                    ///< After the last timed call.
    double best_clock_ghz_ = 0;               ///< After any.
    std::optional<ReferenceRun> rested_run_;  ///< The reference's, of the last sample, unless it was throttled.
    bool holds_secret_values_ = false;
    bool keeps_what_is_sent_ = false;
    std::optional<std::vector<TracedAllocation>> traced_;
    Sizes sizes_;
    BoundArguments arguments_;
    std::vector<Buffer> buffers_;
};

std::uint64_t input_bytes(const Trial& trial);

/// Device memory that a case of these sizes takes, with the reference's answers.
std::uint64_t memory_needed(const Assignment& assignment, const Sizes& sizes);

}  // namespace kgrade
