// A machine with no GPU, no compiler and no waiting, to stand behind the real judge. Its workers keep real buffers and
// add two arrays. A test scripts what each call writes, how long it takes, and how it fails.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "execution/machine.hpp"
#include "values/number.hpp"

namespace kgrade::testing {

/// One call of `solve`, as a worker got it.
struct FakeCall {
    bool on_card = false;
    bool on_used_worker = false;
    bool unoptimised = false;
    int rows = 0;  ///< The first size.
    CallMode mode = CallMode::checked;
    ReadBack read_back = ReadBack::faithful;
    bool is_replay = false;
    double seconds = 0;
    std::uint64_t instruction_limit = 0;
    int session = 0;                      ///< Calls with one number were served by one process.
    std::size_t earlier_timed_calls = 0;  ///< Of this program, on this machine.
    bool answers_in_memory = false;       ///< Whether any output buffer, the reference's included, held a value.
    bool card_reserved = false;
    bool keeps_what_is_sent = false;
    std::set<std::string> may_stay_unwritten;

    [[nodiscard]] bool timed() const { return mode == CallMode::timed; }
};

/// A call's device arrays, by name.
using LabArrays = std::map<std::string, std::vector<Number>>;
using LabSolve = std::function<void(LabArrays& arrays)>;

/// What the call does. As a script gets it, it is right, and takes a millisecond.
struct FakeReply {
    std::vector<float> output;  ///< Elements past its end are left unwritten.
    LabArrays before;           ///< With `arrays`, in place of `output` where the machine has a `lab_solve`.
    LabArrays arrays;
    double milliseconds = 1;
    double clock_ghz = 1.9;
    CallResult result;

    void leave_alone(const std::string& name, std::size_t index) {
        arrays.at(name).at(index) = before.at(name).at(index);
    }
    void stop_with(Cause cause);
    /// As the host's uploads.
    void send(const std::vector<float>& values);
};

/// It may throw a MachineError, as a worker that died would.
using Script = std::function<void(const FakeCall& call, FakeReply& reply)>;

class FakeMachine final : public Machine {
public:
    std::unique_ptr<WorkerSession> start_worker(const SessionSetup& setup) override;
    Descriptor reserve(const Card& card) override;
    void sleep(std::chrono::milliseconds duration) override { slept += duration; }

    [[nodiscard]] bool card_reserved() const;

    // What it does.
    LabSolve lab_solve;  ///< In place of adding.
    Script submission = [](const FakeCall&, FakeReply&) {};
    Script reference = [](const FakeCall&, FakeReply&) {};
    /// It may throw, as a card that will not open does.
    std::function<void(const Card&)> open_card = [](const Card&) {};
    std::deque<double> contention;  ///< One for each look at the card.
    double later_contention = 0;    ///< When those have run out.

    // What it has seen.
    std::vector<FakeCall> submission_calls;
    std::vector<FakeCall> reference_calls;
    std::vector<std::string> card_orders;
    std::vector<std::string> reserved_cards;
    std::chrono::milliseconds slept{0};
    int sessions = 0;
    int card_workers_started = 0;
    int card_workers_alive = 0;

private:
    Descriptor reservation_;  ///< It hangs up when the holder lets go.
};

/// Builds nothing. A source that holds "#error" fails, at its first line.
class FakeBuilder final : public ProgramBuilder {
public:
    [[nodiscard]] Build build(const Assignment& assignment, const Submission& submission) const override;
    [[nodiscard]] Program build_trusted(const Assignment& assignment, const fs::path& file) const override;
    /// There is one only for a source that holds "debuggable".
    [[nodiscard]] std::optional<Program> unoptimised(const Program& built) const override;
    [[nodiscard]] std::optional<std::string> resources_for(const Program&, int) const override { return std::nullopt; }
    /// A host site is its line.
    void locate(const Program& program, const std::vector<Finding*>& findings) const override;
    [[nodiscard]] const std::string& fingerprint() const override { return fingerprint_; }

private:
    std::string fingerprint_ = "fake";
};

}  // namespace kgrade::testing
