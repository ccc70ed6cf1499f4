#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compile/builder.hpp"
#include "sandbox/child.hpp"
#include "worker/orders.hpp"

namespace kgrade {

struct SessionSetup {
    std::optional<Card> card;  ///< The emulator if empty.
    int architecture = 0;
    std::uint64_t instruction_limit = 0;
    ProgramRules rules;
    std::vector<fs::path> hidden;
};

struct CallResult : CallReport {
    std::string printed;
};

constexpr std::size_t printed_limit = 64 << 20;
constexpr int thread_limit = 64;

struct WorkerProcess;

/// A confined worker and the confined programs that it serves, as kgrade sees them, on one thread. A fault of the
/// worker is a MachineError. Making a GPU context takes longer than judging a submission, so a GPU worker that has met
/// no trouble is cleared and kept for the thread's next rig.
class WorkerSession {
public:
    WorkerSession(const SessionSetup& setup, const std::vector<const Program*>& programs);
    WorkerSession(const WorkerSession&) = delete;
    WorkerSession& operator=(const WorkerSession&) = delete;
    ~WorkerSession();

    Answer ask(const Order& order);
    /// Any end but `returned` and `cut_short` comes with a finding, and any but `returned` spends the rig.
    CallResult call(const CallOrder& order);

    /// Whether the worker has served another rig before.
    [[nodiscard]] bool second_hand() const { return second_hand_; }
    /// Ends the worker that this thread has kept, if any.
    static void forget_kept_worker();

private:
    void send(const Order& order);
    /// Empty when `program` broke a limit, which `breach_` then names.
    std::optional<Answer> await_answer(double seconds, const Child* program);
    void drain_output();
    Finding explain_end(const CallOrder& order, CallEnd end, const Usage& before);

    bool second_hand_ = false;
    bool reusable_ = false;
    bool on_gpu_;
    std::string printed_;
    std::size_t printed_bytes_ = 0;
    std::optional<Finding> breach_;
    std::unique_ptr<WorkerProcess> worker_;
    std::vector<std::unique_ptr<Child>> programs_;
};

/// Asks a worker of its own, so that kgrade never loads the driver. Throws a MachineError that says why there is none.
std::vector<Card> find_cards();

}  // namespace kgrade
