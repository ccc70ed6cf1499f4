#include "execution/own_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdio>

#include "compile/instruments.hpp"
#include "execution/commands.hpp"
#include "execution/device_error.hpp"
#include "execution/open_order.hpp"
#include "execution/passed_streams.hpp"
#include "sandbox/limits.hpp"
#include "system/activity.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "worker/channel.hpp"
#include "worker/program_socket.hpp"

namespace kgrade {
namespace {

/// What a launch has done and may yet take, on standard error, once the run has proved long.
class LaunchMeter {
public:
    void hear(const LaunchProgress& progress) {
        if (progress.launch != latest_.launch) {
            earlier_seconds_ += latest_.seconds;
            // Host code's own time makes no launch a long one.
            due_ = std::max(due_, deadline_in(quiet_seconds - earlier_seconds_));
        }
        latest_ = progress;
    }

    [[nodiscard]] const LaunchProgress& latest() const { return latest_; }

    /// A terminal's line is erased, and stays away while the program prints.
    void give_way() {
        line_.reset();
        if (on_terminal_) due_ = std::max(due_, deadline_in(quiet_seconds));
    }

    void show_when_due() {
        constexpr double seconds_between_redraws = 0.2;
        constexpr double seconds_between_log_lines = 10;
        if (Clock::now() < due_ || !latest_.is_running()) return;
        due_ = deadline_in(on_terminal_ ? seconds_between_redraws : seconds_between_log_lines);
        advise_once();
        if (!line_) line_.emplace();
        line_->show_share(step(), latest_.share());
    }

private:
    static constexpr double quiet_seconds = 2;

    /// Of the launch at hand. 0 until its pace is known.
    [[nodiscard]] double seconds_left() const {
        if (latest_.seconds < 1 || latest_.finished_blocks == 0) return 0;
        return latest_.seconds / latest_.share() - latest_.seconds;
    }

    [[nodiscard]] std::string step() const {
        std::string text = fmt::format("kgrade: emulating {}, launch {}", latest_.kernel, latest_.launch);
        if (seconds_left() > 0) text += fmt::format(", about {} left", duration_text(seconds_left()));
        return text;
    }

    /// How many launches are yet to come cannot be known, so this does not wait for the limit.
    void advise_once() {
        constexpr double long_seconds = 15;
        if (has_advised_ || earlier_seconds_ + latest_.seconds + seconds_left() < long_seconds) return;
        has_advised_ = true;
        line_.reset();
        std::fputs(
            "kgrade: this is much work for the emulator. Smaller sizes and fewer repeats show most faults too.\n",
            stderr);
    }

    bool has_advised_ = false;
    double earlier_seconds_ = 0;  ///< Of the launches before the one at hand.
    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    LaunchProgress latest_;
    std::optional<Progress> line_;
    Clock::time_point due_;
};

Command own_program_command(const Program& program, const OwnRunSetup& setup, const PassedStreams& streams,
                            int socket) {
    Command command = program_command(program, setup.session, socket);
    command.environment = whole_environment();
    command.input = streams.input();
    command.errors = streams.errors();
    command.called = setup.name;

    Confinement& confinement = command.confinement.value();
    confinement.role = Role::own_program;
    confinement.file_bytes = RLIM_INFINITY;
    confinement.readable.insert(confinement.readable.end(), {"/dev/urandom", "/dev/random", "/etc/localtime"});
    confinement.writable = setup.writable;
    confinement.writable.emplace_back("/dev/null");
    return command;
}

class OwnSession {
public:
    explicit OwnSession(const OwnRunSetup& setup) : setup_(setup) {
        Command command = confined_worker_command(setup.session, socket_.theirs.get(), looks_.theirs.get());
        command.descriptors.push_back(progress_.theirs.get());
        command.errors = streams_.errors();
        worker_.emplace(command, streams_.output());
        socket_.theirs = Descriptor();
        fcntl(progress_.ours.get(), F_SETFL, O_NONBLOCK);
    }

    OwnRun run(const Program& program) {
        OpenOrder opening = open_order(setup_.session, {&program});
        const std::optional<Card>& card = setup_.session.card;
        if (card) opening.instruments = instruments_image(Toolchain::find(), card->architecture);
        send_order(socket_.ours.get(), opening);
        await_answer();

        send_order(socket_.ours.get(), CallOrder{.seconds = setup_.gpu_seconds});
        DescriptorPair link = make_socket_pair();
        Child process(own_program_command(program, setup_, streams_, link.theirs.get()), streams_.output());
        send_descriptor(socket_.ours.get(), link.ours.get());
        link = {};
        CallReport report = await_answer().call;

        OwnRun run{.seen = std::move(report.seen), .launches = report.launches, .last_launch = meter_.latest()};
        if (report.end == CallEnd::vanished) take_ending(run, process);
        process.stop();
        while (streams_.pass_on()) continue;
        meter_.give_way();
        if (streams_.is_in_mid_line()) std::fputs("\n", stderr);
        return run;
    }

private:
    /// A program that has closed its socket itself runs on to its end.
    void take_ending(OwnRun& run, Child& process) {
        while (!process.has_ended()) attend();
        const Ending ending = process.stop();
        if (ending.came_from_outside()) throw MachineError("the program " + why_killed(ending));
        if (ending.signal == 0) {
            run.exit_status = ending.status;
        } else {
            run.seen.findings.push_back({.cause = Cause::program_ends, .evidence = ProgramEnd{0, ending.signal}});
        }
    }

    Answer await_answer() {
        while (!attend()) continue;
        std::optional<Answer> answer = receive_answer(socket_.ours.get());
        if (!answer) {
            while (streams_.pass_on()) continue;
            const Ending ending = worker_->wait_for(1).value_or(Ending{});
            throw DeviceError("kgrade's worker " +
                              (ending.came_from_outside() ? why_killed(ending) : "ended with " + ending.describe()));
        }
        if (!answer->error.empty()) throw DeviceError(answer->error);
        return std::move(*answer);
    }

    /// Waits a moment for any of the children, and serves them. True once the worker has an answer.
    bool attend() {
        constexpr int moment_milliseconds = 20;
        throw_if_interrupted();
        std::vector<pollfd> watched = streams_.watched();
        for (const DescriptorPair* pair : {&progress_, &looks_, &socket_}) {
            watched.push_back({.fd = pair->ours.get(), .events = POLLIN});
        }
        poll(watched.data(), watched.size(), moment_milliseconds);
        streams_.pass_on();
        excuse_host_code();

        LaunchProgress progress;
        while (read(progress_.ours.get(), &progress, sizeof progress) == sizeof progress) meter_.hear(progress);
        if (setup_.shows_progress && !streams_.is_in_mid_line()) meter_.show_when_due();
        return watched.back().revents != 0;
    }

    /// The worker charges the program with what a look shows it to have spent or slept, so each shows neither. The
    /// card is never lent.
    void excuse_host_code() {
        if (!question_of_worker(looks_.ours.get())) return;
        send_all(looks_.ours.get(), wire_bytes(Activity{.processor_seconds = 0, .asleep = false}));
    }

    const OwnRunSetup& setup_;
    LaunchMeter meter_;
    PassedStreams streams_{[this] { meter_.give_way(); }};
    DescriptorPair socket_ = make_socket_pair();
    DescriptorPair looks_ = make_socket_pair();
    DescriptorPair progress_ = make_pipe();
    std::optional<Child> worker_;
};

}  // namespace

OwnRun run_own_program(const Program& program, const OwnRunSetup& setup) { return OwnSession(setup).run(program); }

}  // namespace kgrade
