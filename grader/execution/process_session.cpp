#include "execution/process_session.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <csignal>
#include <utility>

#include "compile/instruments.hpp"
#include "execution/card_turn.hpp"
#include "execution/commands.hpp"
#include "execution/device_error.hpp"
#include "execution/open_order.hpp"
#include "execution/printed_output.hpp"
#include "sandbox/lasting_child.hpp"
#include "sandbox/limits.hpp"
#include "system/activity.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/text.hpp"
#include "system/units.hpp"
#include "worker/channel.hpp"
#include "worker/program_socket.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_printed_bytes = 64 * mebibyte;
/// Waking the worker takes longer than most orders do, so several are sent before their answers are read. The socket
/// takes so many bytes even if the worker is stuck.
constexpr std::size_t most_unanswered_bytes = 96 * kibibyte;
/// For an order that runs no student code.
constexpr double most_order_seconds = 300;
/// For listing the cards, or opening one. A driver that must first wake eight cards takes half as long.
constexpr double most_opening_seconds = 60;
/// For a program that has closed its socket.
constexpr double seconds_from_closing_to_end = 1;

[[noreturn]] void throw_worker_ended(Child& worker, const std::string& printed) {
    constexpr double seconds_to_end = 2;
    const Ending ending = worker.wait_for(seconds_to_end).value_or(Ending{});
    if (ending.came_from_outside()) throw DeviceError("kgrade's worker " + why_killed(ending));
    std::string message = "kgrade's worker ended with " + ending.describe();
    if (!printed.empty()) message += fmt::format(": {}", trim(printed));
    throw DeviceError(message);
}

Answer read_answer(const Descriptor& socket, Child& worker, const std::string& printed) {
    std::optional<Answer> answer = receive_answer(socket.get());
    if (!answer) throw_worker_ended(worker, printed);
    if (!answer->error.empty()) throw DeviceError(answer->error);
    return std::move(*answer);
}

/// The worker keeps a call's real limits. This one is for work that none of them counts, such as endless large fills.
double backstop_seconds(double allowed_seconds) {
    constexpr double grace_seconds = 60;
    constexpr double allowances = 4;
    return grace_seconds + allowances * allowed_seconds;
}

Finding explain_stall(double allowed_seconds) {
    require_healthy_machine();
    return {.cause = Cause::host_time_limit, .evidence = TimeLimit{allowed_seconds}};
}

Finding explain_disappearance(Child& program) {
    require_healthy_machine();
    const std::optional<Ending> ending = program.wait_for(seconds_from_closing_to_end);
    if (!ending) return {Cause::connection_closed};
    if (ending->came_from_outside()) throw MachineError("the submission " + why_killed(*ending));
    if (ending->signal == SIGSYS) return {Cause::process_limit};
    return {.cause = Cause::program_ends, .evidence = ProgramEnd{ending->status, ending->signal}};
}

/// No process of a program with a `main` outlives its call.
void take_exit_as_return(CallResult& result, Child& program) {
    if (result.end != CallEnd::vanished) {
        program.stop();
        return;
    }
    const std::optional<Ending> ending = program.wait_for(seconds_from_closing_to_end);
    if (!ending || ending->signal != 0) return;
    result.end = CallEnd::returned;
    result.exit_status = ending->status;
}

/// What the order takes of the socket's buffer, roughly. Empty unless its answer can say only that it failed.
std::optional<std::size_t> bytes_of_mute_order(const Order& order) {
    constexpr std::size_t usual_bytes = 2 * kibibyte;
    if (const auto* store = std::get_if<StoreOrder>(&order)) return usual_bytes + store->data.size();
    if (std::holds_alternative<ArrangeOrder>(order) || std::holds_alternative<GenerateOrder>(order) ||
        std::holds_alternative<PoisonOrder>(order)) {
        return usual_bytes;
    }
    return std::nullopt;
}

class ProcessSession final : public WorkerSession {
public:
    explicit ProcessSession(const SessionSetup& setup)
        : worker_(confined_worker_command(setup, socket_.theirs.get(), looks_.theirs.get()), output_.writing_end()) {
        socket_.theirs = Descriptor();
        looks_.theirs = Descriptor();
    }

    void open(const SessionSetup& setup, const std::vector<const Program*>& programs) override {
        OpenOrder order = open_order(setup, programs);
        if (setup.card && !has_context_) {
            static const Toolchain toolchain = Toolchain::find();  // Which runs the compilers several times.
            order.instruments = instruments_image(toolchain, setup.card->architecture);
        }
        send(order);
        setup_ = setup;
        for (const Program* program : programs) {
            programs_.push_back({.program = program});
            if (!program->has_main) start(programs_.back());
        }
        await_answer(setup.card ? most_opening_seconds : most_order_seconds);
        has_context_ = setup.card.has_value();
    }

    Answer ask(const Order& order) override {
        const std::optional<std::size_t> bytes = bytes_of_mute_order(order);
        if (bytes && unanswered_bytes_ + *bytes > most_unanswered_bytes) await_mute_orders();
        if (bytes && *bytes <= most_unanswered_bytes) {
            send(order);
            ++unanswered_orders_;
            unanswered_bytes_ += *bytes;
            return {};
        }
        await_mute_orders();
        send(order);
        return await_answer(most_order_seconds);
    }

    CallResult call(const CallOrder& order) override {
        Served& served = programs_.at(order.program);
        await_mute_orders();
        send(order);
        if (served.program->has_main) start(served);
        Child& program = *served.process;
        OwnTime program_time(program.id());
        CallResult result{await_report(program_time, order.seconds)};
        take_back_card();  // If a limit of kgrade's own has ended the call.
        result.host_seconds = program_time.processor_seconds();
        if (served.program->has_main) take_exit_as_return(result, program);

        std::optional<Finding> ending;
        if (result.end == CallEnd::stalled) ending = explain_stall(order.seconds);
        if (result.end == CallEnd::vanished) ending = explain_disappearance(program);
        // A program that checks its errors exits after a refused launch. That is the same fault, not a second.
        if (ending && !has_error(result.seen.findings)) result.seen.findings.push_back(std::move(*ending));

        output_.drain();
        result.printed = output_.take();
        return result;
    }

    void close() override {
        for (Served& served : programs_) served.process.reset();
        ask(CloseOrder{});
        programs_.clear();
        output_.forget();
        broken_limit_.reset();
    }

private:
    struct Served {
        const Program* program = nullptr;
        std::unique_ptr<Child> process;
    };

    void start(Served& served) {
        const DescriptorPair link = make_socket_pair();
        const Command command = program_command(*served.program, setup_, link.theirs.get());
        served.process = std::make_unique<Child>(command, output_.writing_end());
        send_descriptor(socket_.ours.get(), link.ours.get());
    }

    void send(const Order& order) {
        if (!send_order(socket_.ours.get(), order)) throw_worker_ended(worker_.get(), output_.start());
    }

    Answer receive() { return read_answer(socket_.ours, worker_.get(), output_.start()); }

    /// Waits a moment for the answer, and meanwhile takes in what is printed.
    bool answer_has_come() {
        constexpr int moment_milliseconds = 10;
        throw_if_interrupted();
        pollfd watched[] = {
            {.fd = socket_.ours.get(), .events = POLLIN},
            {.fd = looks_.ours.get(), .events = POLLIN},
            {.fd = output_.reading_end(), .events = POLLIN},
        };
        poll(watched, std::size(watched), moment_milliseconds);
        output_.drain();
        return watched[0].revents != 0;
    }

    /// Nothing holds the programs to their limits during the wait, so they stand still.
    void take_back_card() {
        if (setup_.turn == nullptr || !setup_.turn->is_lent()) return;
        signal_programs(SIGSTOP);
        setup_.turn->take();
        signal_programs(SIGCONT);
    }

    void signal_programs(int signal) {
        for (const Served& served : programs_) {
            if (served.process && !served.process->has_ended()) kill(served.process->id(), signal);
        }
    }

    /// The submission can start threads between its calls too, so every wait that is long enough counts them.
    void count_threads_when_due() {
        if (Clock::now() < next_thread_count_) return;
        postpone_thread_count();
        Child* submission = programs_.front().process.get();
        if (broken_limit_ || submission == nullptr || thread_count(submission->id()) <= most_host_threads) return;
        broken_limit_ = Finding{.cause = Cause::thread_limit, .evidence = Limit{most_host_threads}};
        submission->stop();
    }

    void postpone_thread_count() {
        constexpr double seconds_between_counts = 0.01;
        next_thread_count_ = deadline_in(seconds_between_counts);
    }

    Answer await_answer(double most_seconds) {
        OwnTime worker_time(worker_.get().id());
        postpone_thread_count();
        while (true) {
            const bool answered = answer_has_come();
            count_threads_when_due();
            if (answered) return receive();
            worker_time.look_when_due();
            if (worker_time.seconds() > most_seconds) throw DeviceStuck();
        }
    }

    void await_mute_orders() {
        for (; unanswered_orders_ > 0; --unanswered_orders_) await_answer(most_order_seconds);
        unanswered_bytes_ = 0;
    }

    CallReport await_report(OwnTime& program_time, double allowed_seconds) {
        const double most_seconds = backstop_seconds(allowed_seconds);
        OwnTime worker_time(worker_.get().id());
        postpone_thread_count();
        while (true) {
            const bool answered = answer_has_come();
            if (output_.total_bytes() > most_printed_bytes) {
                broken_limit_ = Finding{.cause = Cause::print_limit, .evidence = Limit{most_printed_bytes}};
            }
            count_threads_when_due();
            if (broken_limit_) return {.end = CallEnd::stopped, .seen = {.findings = {*broken_limit_}}};
            if (answered) return receive().call;

            if (const std::optional<WorkerQuestion> question = question_of_worker(looks_.ours.get())) {
                if (question == WorkerQuestion::lend_card && setup_.turn != nullptr) setup_.turn->lend();
                if (question == WorkerQuestion::take_back_card) take_back_card();
                send_all(looks_.ours.get(), wire_bytes(program_time.look()));
                worker_time.excuse_sleep();
            }
            worker_time.look_when_due();
            if (worker_time.asleep_seconds() > most_seconds) throw DeviceStuck();
            if (worker_time.processor_seconds() > most_seconds) {
                broken_limit_ = Finding{.cause = Cause::queued_work_limit, .evidence = TimeLimit{most_seconds}};
            }
        }
    }

    DescriptorPair socket_ = make_socket_pair();
    DescriptorPair looks_ = make_socket_pair();
    PrintedOutput output_;
    LastingChild worker_;
    SessionSetup setup_;
    std::vector<Served> programs_;
    bool has_context_ = false;
    std::size_t unanswered_orders_ = 0;
    std::size_t unanswered_bytes_ = 0;
    std::optional<Finding> broken_limit_;  ///< One that kgrade keeps, not the worker. It stops the next call at once.
    Clock::time_point next_thread_count_;
};

}  // namespace

std::unique_ptr<WorkerSession> start_process_session(const SessionSetup& setup) {
    return std::make_unique<ProcessSession>(setup);
}

std::vector<Card> find_cards() {
    DescriptorPair socket = make_socket_pair();
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    Child worker(unconfined_worker_command(socket.theirs.get()), nowhere.get());
    socket.theirs = Descriptor();
    send_order(socket.ours.get(), ListOrder{});
    OwnTime worker_time(worker.id());
    pollfd answer{.fd = socket.ours.get(), .events = POLLIN};
    while (poll(&answer, 1, milliseconds_between_looks) <= 0) {
        throw_if_interrupted();
        worker_time.look();
        if (worker_time.seconds() > most_opening_seconds) throw DeviceStuck();
    }
    return read_answer(socket.ours, worker, "").cards;
}

}  // namespace kgrade
