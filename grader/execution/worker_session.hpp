#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compile/builder.hpp"
#include "worker/answers.hpp"
#include "worker/orders.hpp"

namespace kgrade {

class CardTurn;

struct SessionSetup {
    std::optional<Card> card;  ///< The emulator if empty.
    Card model;                ///< The card that the programs were built for.
    std::uint64_t instruction_limit = 0;
    ProgramRules rules;
    std::vector<fs::path> unreadable;    ///< To the worker and the programs.
    std::vector<std::string> arguments;  ///< For a program's `main`, after its name.
    fs::path folder = "/";               ///< Where the programs start.
    std::vector<fs::path> readable;      ///< To the programs, beside their libraries.
    CardTurn* turn = nullptr;            ///< If a call may lend the card. It has it back when it returns.
};

struct CallResult : CallReport {
    std::string printed;
    double host_seconds = 0;  ///< Of processor time, roughly. A short call has none.
    int exit_status = 0;      ///< Of a program with a `main`, which has `returned` if it exited with any.
};

/// One worker and the programs that it serves, as kgrade sees them. A fault of the worker is a MachineError.
class WorkerSession {
public:
    virtual ~WorkerSession() = default;

    /// Starts the programs, which a CallOrder names by their place in this list. They die with the calling thread.
    /// One that has a `main` is instead started afresh by each call.
    virtual void open(const SessionSetup& setup, const std::vector<const Program*>& programs) = 0;
    /// For the orders that run none of the programs' code. If one has nothing to answer, its failure may be thrown by a
    /// later `ask` or `call`, before that is carried out.
    virtual Answer ask(const Order& order) = 0;
    /// Any end but `returned` and `cut_short` comes with a finding. After any but `returned`, the session is of no use.
    virtual CallResult call(const CallOrder& order) = 0;
    /// Ends the programs and clears the card, so that `open` may come again, from any thread. Not for the emulator.
    virtual void close() = 0;
};

}  // namespace kgrade
