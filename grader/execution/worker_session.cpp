#include "execution/worker_session.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <csignal>
#include <set>

#include "system/error.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"
#include "worker/host_fault.hpp"

namespace kgrade {
namespace {

constexpr std::size_t printed_kept = 2000;
/// For an order that runs no student code.
constexpr double order_seconds = 300;

/// The system's library folders, those of the libraries that this process has loaded (the worker, and programs built
/// with conda's compiler, use the same ones), and those on LD_LIBRARY_PATH.
std::vector<fs::path> find_library_folders() {
    std::set<fs::path> folders;
    const std::string maps = read_file("/proc/self/maps");
    for (const std::string_view line : split(maps, '\n')) {
        if (contains(line, ".so.") && contains(line, " /"))
            folders.insert(fs::path(line.substr(line.find('/'))).parent_path());
    }
    const char* path = std::getenv("LD_LIBRARY_PATH");
    for (const std::string_view folder : split(path == nullptr ? "" : path, ':')) {
        // Not the home or course folder that a careless setting may name.
        if (folder.starts_with('/') && contains(folder, "/lib")) folders.emplace(folder);
    }
    for (const fs::path& folder : library_folders()) folders.insert(folder);
    return {folders.begin(), folders.end()};
}

const std::vector<fs::path>& readable_libraries() {
    static const std::vector<fs::path> folders = find_library_folders();
    return folders;
}

Command worker_command(int socket) {
    std::vector<std::string> environment =
        environment_of({"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"});
    // Loading a kernel at its first launch would happen on the clock.
    environment.insert(environment.end(), {"CUDA_MODULE_LOADING=EAGER", "CUDA_CACHE_DISABLE=1"});
    // For a sanitizer build: the sandbox allows neither ptrace nor setrlimit, and a report must not pass for a print.
    environment.insert(environment.end(), {"ASAN_OPTIONS=detect_leaks=0:disable_coredump=0",
                                           "UBSAN_OPTIONS=halt_on_error=1:disable_coredump=0"});
    return {{(helper_folder() / "kgrade-worker").string()}, environment, "/", std::nullopt, {socket}};
}

Confinement worker_confinement(const SessionSetup& setup) {
    Confinement box{Role::worker, readable_libraries(), {}, setup.hidden};
    box.readable.push_back(helper_folder() / "kgrade-worker");
    box.file_bytes = std::uint64_t{1} << 32;  // The driver keeps shared memory in files.
    box.background = !setup.card;
    if (!setup.card) return box;
    box.readable.insert(box.readable.end(),
                        {"/proc", "/sys", "/usr/local/nvidia", "/usr/local/cuda/compat", "/run/opengl-driver"});
    box.writable.emplace_back("/dev/dxg");  // WSL2
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/dev", ignored)) {
        if (entry.path().filename().string().starts_with("nvidia")) box.writable.push_back(entry.path());
    }
    return box;
}

Command program_command(const Program& program, const SessionSetup& setup, int socket) {
    Confinement box{Role::submission, readable_libraries(), {}, setup.hidden, std::uint64_t{host_memory_gb} << 30};
    box.readable.push_back(program.executable);
    return {{program.executable.string()}, environment_of({"LD_LIBRARY_PATH"}), "/", box, {socket}};
}

Answer checked(std::optional<Answer> answer, Child& worker, const std::string& printed) {
    if (!answer) {
        const Ending ending = worker.wait_for(2).value_or(Ending{});
        throw MachineError(fmt::format("kgrade's worker ended with {}{}{}", ending.describe(),
                                       printed.empty() ? "" : ": ", trim(printed)));
    }
    if (!answer->error.empty()) throw MachineError(answer->error);
    return std::move(*answer);
}

}  // namespace

struct WorkerProcess {
    explicit WorkerProcess(const SessionSetup& setup) : card(setup.card ? setup.card->uuid : "") {
        fcntl(output.ours.get(), F_SETFL, O_NONBLOCK);
        Command command = worker_command(orders.theirs.get());
        command.confinement = worker_confinement(setup);
        child.emplace(command, output.theirs.get());
        orders.theirs = Descriptor();
    }

    std::string card;
    DescriptorPair orders = make_socket_pair();
    DescriptorPair output =
        make_pipe();  ///< The programs write to it too, which keeps their prints and kernels' in order.
    std::optional<Child> child;
};

static thread_local std::unique_ptr<WorkerProcess> kept_worker;

void WorkerSession::forget_kept_worker() { kept_worker.reset(); }

WorkerSession::WorkerSession(const SessionSetup& setup, const std::vector<const Program*>& programs)
    : on_gpu_(setup.card.has_value()) {
    second_hand_ = on_gpu_ && kept_worker && kept_worker->card == setup.card->uuid;
    worker_ = second_hand_ ? std::move(kept_worker) : std::make_unique<WorkerProcess>(setup);
    OpenOrder open{on_gpu_ ? setup.card->index : -1, setup.architecture, setup.instruction_limit, {}, setup.rules};
    if (on_gpu_ && !second_hand_) open.instruments = read_file(helper_folder() / "kgrade-instruments.fatbin");
    for (const Program* program : programs)
        open.programs.push_back({program->ptx, on_gpu_ ? program->cubin : "", program->resources});
    send(open);
    for (const Program* program : programs) {
        const DescriptorPair socket = make_socket_pair();
        programs_.push_back(std::make_unique<Child>(program_command(*program, setup, socket.theirs.get()),
                                                    worker_->output.theirs.get()));
        send_descriptor(worker_->orders.ours.get(), socket.ours.get());
    }
    await_answer(order_seconds, nullptr);
    reusable_ = on_gpu_;
}

WorkerSession::~WorkerSession() {
    if (!reusable_ || std::uncaught_exceptions() > 0) return;
    for (const auto& program : programs_) program->stop();
    try {
        ask(CloseOrder{});
        kept_worker = std::move(worker_);
    } catch (...) {  // The worker then ends with the rig, which is always safe.
        return;
    }
}

void WorkerSession::send(const Order& order) {
    if (!send_order(worker_->orders.ours.get(), order)) checked(std::nullopt, *worker_->child, printed_);
}

void WorkerSession::drain_output() {
    char block[1 << 16];
    // Bounded, so that a flood cannot keep the limits from being checked.
    for (int round = 0; round < 64; ++round) {
        const ssize_t got = read(worker_->output.ours.get(), block, sizeof block);
        if (got <= 0) return;
        printed_bytes_ += static_cast<std::size_t>(got);
        printed_.append(block, std::min(static_cast<std::size_t>(got), printed_kept - printed_.size()));
    }
}

std::optional<Answer> WorkerSession::await_answer(double seconds, const Child* program) {
    const Clock::time_point start = Clock::now();
    Clock::time_point next_census = deadline_in(0.01);
    while (true) {
        throw_if_interrupted();
        pollfd ready[2] = {{worker_->orders.ours.get(), POLLIN, 0}, {worker_->output.ours.get(), POLLIN, 0}};
        poll(ready, 2, 10);
        drain_output();
        if (program != nullptr && printed_bytes_ > printed_limit) {
            breach_ = Finding{.cause = Cause::print_limit, .evidence = Limit{printed_limit}};
        }
        if (Clock::now() >= next_census) {
            next_census = deadline_in(0.01);
            if (programs_[0]->usage().threads > thread_limit) {
                breach_ = Finding{.cause = Cause::thread_limit, .evidence = Limit{thread_limit}};
                programs_[0]->stop();
            }
        }
        if (program != nullptr && breach_) return std::nullopt;
        if (ready[0].revents != 0)
            return checked(receive_answer(worker_->orders.ours.get()), *worker_->child, printed_);
        if (seconds_since(start) <= seconds) continue;
        if (program == nullptr || worker_->child->usage().running_seconds < seconds / 2) {
            throw MachineError("kgrade's worker does not answer; the machine may be overloaded");
        }
        breach_ = Finding{.cause = Cause::queued_work_limit, .evidence = TimeLimit{seconds}};
    }
}

Answer WorkerSession::ask(const Order& order) {
    send(order);
    return *await_answer(order_seconds, nullptr);
}

Finding WorkerSession::explain_end(const CallOrder& order, CallEnd end, const Usage& before) {
    Child& program = *programs_.at(order.program);
    require_healthy_machine();
    if (end == CallEnd::stalled) {
        const Usage after = program.usage();
        const bool starved = after.queued_seconds - before.queued_seconds > order.seconds / 2 &&
                             after.running_seconds - before.running_seconds < order.seconds / 20;
        if (starved && after.threads <= 1)
            throw MachineError("the machine is too busy to give the submission its time");
        return {.cause = Cause::host_time_limit, .evidence = TimeLimit{order.seconds}};
    }
    const std::optional<Ending> ending = program.wait_for(1);
    if (!ending) return {Cause::connection_closed};
    // The sandbox lets a program send itself no such signal.
    if (ending->signal == SIGKILL)
        throw MachineError("the submission was killed from outside, perhaps for lack of memory");
    if (ending->signal == SIGSYS) return {Cause::process_limit};
    return {.cause = Cause::program_ends, .evidence = ProgramEnd{ending->status, ending->signal}};
}

CallResult WorkerSession::call(const CallOrder& order) {
    const Usage before = programs_.at(order.program)->usage();
    send(order);
    // The worker keeps the real limits. This one is for work that none of them counts, such as endless large fills.
    std::optional<Answer> answer = await_answer(60 + 4 * order.seconds, programs_[order.program].get());
    CallResult called;
    if (answer) static_cast<CallReport&>(called) = std::move(answer->call);
    std::vector<Finding>& findings = called.seen.findings;
    if (!answer) {
        called.end = CallEnd::stopped;
        findings.push_back(breach_.value());
    } else if (called.end == CallEnd::vanished || called.end == CallEnd::stalled) {
        // A program that checks its errors exits after a refused launch. That is the same fault, not a second.
        Finding finding = explain_end(order, called.end, before);
        if (!has_error(findings)) findings.push_back(std::move(finding));
    }
    reusable_ &= called.end == CallEnd::returned && !has_error(findings);
    drain_output();
    called.printed = std::exchange(printed_, {});
    if (std::exchange(printed_bytes_, 0) > called.printed.size()) called.printed += "\n[...]";
    return called;
}

std::vector<Card> find_cards() {
    DescriptorPair orders = make_socket_pair();
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    // Unconfined: it runs no student code, and the driver may have to make its device files.
    Child worker(worker_command(orders.theirs.get()), nowhere.get());
    orders.theirs = Descriptor();
    send_order(orders.ours.get(), ListOrder{});
    return checked(receive_answer(orders.ours.get()), worker, "").cards;
}

}  // namespace kgrade
