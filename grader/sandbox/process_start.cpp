#include "sandbox/process_start.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <system_error>
#include <vector>

#include "sandbox/file_rules.hpp"
#include "sandbox/kernel_interface.hpp"
#include "sandbox/limits.hpp"
#include "sandbox/private_root.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& one : strings) pointers.push_back(const_cast<char*>(one.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// In a class, the card waits whenever its worker and program wait for a core.
void give_way() {
    constexpr int added_niceness = 5;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + added_niceness);
}

/// When a job runs out of memory, the kernel then kills a child, which kgrade can report, and not kgrade itself.
void be_first_to_go() { write_setting("/proc/self/oom_score_adj", "1000"); }

/// With no_new_privs, root does not get them back at exec.
bool drop_capabilities(std::uint32_t all_but) {
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
    if (syscall(SYS_capget, &header, sets) != 0) return false;
    const std::uint32_t kept = sets[0].permitted & all_but;
    sets[0] = {.effective = kept, .permitted = kept};
    sets[1] = {};
    return syscall(SYS_capset, &header, sets) == 0;
}

/// A handler of kgrade's must not run here, where it would change kgrade's memory.
void reset_signals() {
    for (int number = 1; number < NSIG; ++number) {
        struct sigaction action {};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) signal(number, SIG_DFL);
    }
    for (const int limit_signal : {SIGPIPE, SIGXCPU, SIGXFSZ}) signal(limit_signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

void close_at_exec_from(int first) {
    if (syscall(system_call::close_range, first, UINT_MAX, close_range_at_exec) == 0) return;
    constexpr int beyond_usual_descriptors = 4096;
    for (int other = first; other < beyond_usual_descriptors; ++other) fcntl(other, F_SETFD, FD_CLOEXEC);
}

/// A child starts in kgrade's memory and takes over its peak, so only a clearly higher one is the child's own.
std::uint64_t own_peak_bytes(const rusage& child) {
    constexpr std::uint64_t counting_error = 16 * mebibyte;
    // getrusage would also count the peak that kgrade took over from whatever started it.
    const std::string status = read_kernel_file("/proc/self/status");
    const std::uint64_t taken_over = parse_integer(between(status, "VmHWM:", "kB")).value_or(0) * kibibyte;
    const std::uint64_t peak = child.ru_maxrss * kibibyte;
    return peak > taken_over + counting_error ? peak : 0;
}

Spent spent_by(const rusage& usage) {
    constexpr std::uint64_t block_bytes = 512;
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    };
    return {
        .processor_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime),
        .peak_memory_bytes = own_peak_bytes(usage),
        .written_bytes = usage.ru_oublock * block_bytes,
    };
}

/// What the child sends back if it cannot become the program.
struct StartFailure {
    const char* step = nullptr;  ///< A literal, so the address holds in the parent too.
    int error = 0;
};

/// Everything that the child needs before its exec. Until then it runs in kgrade's memory, so it may not allocate, and
/// changes nothing but this.
class PreparedStart {
public:
    PreparedStart(const Command& command, int output, int report, std::vector<Descriptor>& held)
        : command_(command),
          arguments_(pointers_to(command.arguments)),
          environment_(pointers_to(command.environment)),
          descriptors_{command.input.value_or(no_input_.get()), output, command.errors.value_or(output)},
          report_(report) {
        if (!no_input_) throw_system_error("cannot open /dev/null");
        if (!command.called.empty()) arguments_[0] = const_cast<char*>(command.called.c_str());
        descriptors_.insert(descriptors_.end(), command.descriptors.begin(), command.descriptors.end());
        if (!command.confinement) return;
        if (file_confinement() == FileConfinement::landlock) file_rules_ = make_file_rules(*command.confinement, held);
        if (file_confinement() == FileConfinement::namespaces) root_.emplace(command);
        call_filter_ = make_call_filter(command.confinement->role);
    }

    /// As posix_spawn does it. A fork would copy kgrade's page tables and hold up all of its threads meanwhile, a dozen
    /// times for each submission. Gives -1 and sets errno if there is no child.
    pid_t start_child() {
        // This thread stands still until the child has no more need of it. On the thread's own stack, the frames that
        // the child never leaves would stay marked for AddressSanitizer.
        std::vector<std::byte> stack(64 * kibibyte);
        const auto run = [](void* start) { return static_cast<PreparedStart*>(start)->run_in_child(); };
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        const pid_t process = clone(run, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, this);
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        return process;
    }

private:
    /// Returns only on failure, with an exit status.
    int run_in_child() {
        constexpr int cannot_run = 127;  // As a shell has it.
        StartFailure failure;
        failure.step = become_program();
        failure.error = errno;
        [[maybe_unused]] const ssize_t written = write(report_, &failure, sizeof failure);
        return cannot_run;
    }

    /// Returns only on failure, with the step that failed.
    const char* become_program() {
        const std::optional<Confinement>& confinement = command_.confinement;
        if (command_.stopping == Stopping::kill && !lead_own_group()) return "detach";
        reset_signals();
        if (confinement) be_first_to_go();
        if (root_ && !root_->enter()) return "make a root folder for";
        if (chdir(command_.folder.c_str()) != 0) return "enter the folder of";
        if (confinement && !restrict_files(confinement->role)) return "apply Landlock to";
        if (!pass_descriptors()) return "pass files to";
        if (confinement) {
            if (confinement->background) give_way();
            if (!enforce_limits(*confinement) || !drop_capabilities(kept_capabilities())) return "set the limits of";
            if (!enforce_call_filter(call_filter_)) return "apply seccomp to";
        }
        execve(command_.arguments[0].c_str(), arguments_.data(), environment_.data());
        return "run";
    }

    [[nodiscard]] bool lead_own_group() const {
        if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return false;
        // The parent may have died before that was asked for.
        return getppid() == parent_;
    }

    [[nodiscard]] bool restrict_files(Role role) const {
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;
        return !file_rules_ || enforce_file_rules(file_rules_.get(), role);
    }

    /// Root's toolkit or checkout may lie in someone's home folder, so it keeps the right to read other users' files,
    /// which Landlock bounds. Without Landlock nothing would bound it.
    [[nodiscard]] std::uint32_t kept_capabilities() const { return file_rules_ ? 1U << CAP_DAC_READ_SEARCH : 0; }

    bool pass_descriptors() {
        // All are first moved out of the way, since one may have the number that another is to get.
        const int count = static_cast<int>(descriptors_.size());
        const auto move_away = [count](int& descriptor) {
            const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, count);
            if (moved >= 0) descriptor = moved;
            return moved >= 0;
        };
        if (!move_away(report_) || !std::all_of(descriptors_.begin(), descriptors_.end(), move_away)) return false;
        for (int number = 0; number < count; ++number) {
            if (dup2(descriptors_[number], number) < 0) return false;
        }
        close_at_exec_from(count);
        return true;
    }

    const Command& command_;
    std::vector<char*> arguments_;
    std::vector<char*> environment_;
    Descriptor no_input_{open("/dev/null", O_RDONLY | O_CLOEXEC)};
    std::vector<int> descriptors_;  ///< The child's 0, 1 and so on.
    int report_;
    Descriptor file_rules_;
    std::optional<PrivateRoot> root_;
    std::vector<sock_filter> call_filter_;
    pid_t parent_ = getpid();
};

}  // namespace

pid_t start_process(const Command& command, int output, std::vector<Descriptor>& held) {
    DescriptorPair report = make_pipe();
    PreparedStart start(command, output, report.theirs.get(), held);
    // Where kgrade was started with it ignored, the kernel would keep no child's status.
    signal(SIGCHLD, SIG_DFL);
    const pid_t process = start.start_child();
    if (process < 0) throw_thread_refused(std::generic_category().message(errno));

    // A successful exec closes the pipe with nothing written.
    report.theirs = Descriptor();
    StartFailure failure;
    if (read(report.ours.get(), &failure, sizeof failure) != sizeof failure) return process;
    reap(process);
    errno = failure.error;
    throw_system_error(fmt::format("cannot {} {}", failure.step, command.arguments[0]));
}

Ending reap(pid_t process) {
    int status = 0;
    rusage usage{};
    while (wait4(process, &status, 0, &usage) < 0 && errno == EINTR) continue;
    Ending ending{.spent = spent_by(usage)};
    if (WIFSIGNALED(status)) {
        ending.signal = WTERMSIG(status);
    } else {
        ending.status = WEXITSTATUS(status);
    }
    return ending;
}

}  // namespace kgrade
