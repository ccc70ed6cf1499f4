#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <memory>

#include "sandbox/confinement.hpp"
#include "system/descriptor.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Stands for the child's process id, which is known only after the fork.
constexpr std::uint32_t own_pid = 0x7E57'AB1E;

/// The bits of socket()'s second argument that are not flags.
constexpr scmp_datum_t socket_type_bits = 0xF;

scmp_filter_ctx start_filter(std::uint32_t otherwise) {
    // Left to itself, libseccomp asks the kernel whether it can kill a process, a question that gVisor refuses.
    constexpr unsigned level_with_kill_process = 3;
    seccomp_api_set(level_with_kill_process);
    return seccomp_init(otherwise);
}

class Filter {
public:
    explicit Filter(std::uint32_t otherwise) : context_(start_filter(otherwise), seccomp_release) {
        if (!context_) throw MachineError("cannot start a seccomp filter");
    }

    /// `names` is separated by spaces. Calls that this architecture lacks are passed over.
    void add(std::uint32_t action, std::string_view names, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        for (const std::string_view name : split(names, ' ')) {
            const int call = seccomp_syscall_resolve_name(std::string(name).c_str());
            if (call < 0) continue;
            if (seccomp_rule_add_array(context_.get(), action, call, conditions.size(), conditions.begin()) != 0) {
                throw MachineError("cannot add a seccomp rule for " + std::string(name));
            }
        }
    }

    [[nodiscard]] std::vector<sock_filter> program() const {
        const Descriptor file(memfd_create("filter", MFD_CLOEXEC));
        if (!file || seccomp_export_bpf(context_.get(), file.get()) != 0) throw_system_error("cannot build a filter");
        const off_t bytes = lseek(file.get(), 0, SEEK_CUR);
        std::vector<sock_filter> program(static_cast<std::size_t>(bytes) / sizeof(sock_filter));
        if (pread(file.get(), program.data(), bytes, 0) != bytes) throw_system_error("cannot build a filter");
        return program;
    }

private:
    std::unique_ptr<void, void (*)(void*)> context_;
};

// Conditions on a call's arguments, which count from 0.
scmp_arg_cmp equals(unsigned argument, scmp_datum_t value) {
    return {.arg = argument, .op = SCMP_CMP_EQ, .datum_a = value};
}
scmp_arg_cmp masked(unsigned argument, scmp_datum_t mask, scmp_datum_t value) {
    return {.arg = argument, .op = SCMP_CMP_MASKED_EQ, .datum_a = mask, .datum_b = value};
}

/// Every role starts from a list of what is allowed, so a system call that is newer than this file is refused.
void allow_plain_computing(Filter& filter) {
    filter.add(SCMP_ACT_ALLOW,
               "read write readv writev pread64 lseek close fstat newfstatat statx access faccessat faccessat2 "
               "brk mmap munmap mremap mprotect madvise futex set_robust_list set_tid_address rseq arch_prctl "
               "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group execve "
               "getpid gettid getuid geteuid getgid getegid getrandom getrusage times uname sysinfo "
               "clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep pause sched_yield "
               "sched_getaffinity getcpu poll ppoll sendto recvfrom");
    // Reading its own limits, and abort().
    filter.add(SCMP_ACT_ALLOW, "prlimit64", {equals(0, 0), equals(2, 0)});
    filter.add(SCMP_ACT_ALLOW, "tgkill", {equals(0, own_pid), equals(2, SIGABRT)});
    // clone3 keeps its flags in memory, out of a filter's sight; the C library then falls back to clone.
    filter.add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
}

void allow_files(Filter& filter) {
    filter.add(SCMP_ACT_ALLOW,
               "open openat creat stat lstat statfs fstatfs readlink readlinkat getdents getdents64 getcwd chdir "
               "fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fallocate fsync "
               "fdatasync pwrite64 dup dup2 dup3 pipe pipe2 fcntl ioctl umask select pselect6 fadvise64 getrlimit "
               "getppid getpgrp getgroups rt_sigpending rt_sigsuspend");
}

std::vector<sock_filter> submission_filter() {
    Filter filter(SCMP_ACT_ERRNO(EPERM));
    allow_plain_computing(filter);
    // Reading only: older Landlock does not stop truncation.
    filter.add(SCMP_ACT_ALLOW, "openat", {masked(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY)});
    // CLONE_VFORK makes the caller wait in a way that looks like waiting for a disk, which is not charged.
    filter.add(SCMP_ACT_ALLOW, "clone", {masked(0, CLONE_THREAD | CLONE_VFORK, CLONE_THREAD)});
    // Fatal, so that the finding can name it.
    filter.add(SCMP_ACT_KILL_PROCESS, "clone", {masked(0, CLONE_THREAD, 0)});
    filter.add(SCMP_ACT_KILL_PROCESS, "fork vfork");
    return filter.program();
}

std::vector<sock_filter> own_program_filter() {
    Filter filter(SCMP_ACT_ERRNO(EPERM));
    allow_plain_computing(filter);
    filter.add(SCMP_ACT_ALLOW,
               "creat stat lstat statfs fstatfs readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir "
               "mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync pwrite64 dup dup2 "
               "dup3 pipe pipe2 umask select pselect6 msync mlock munlock sendfile");
    // Older Landlock does not stop truncation, so that must come with the right to write.
    filter.add(SCMP_ACT_ALLOW, "openat", {masked(2, O_ACCMODE | O_TRUNC, O_RDONLY)});
    for (const int access : {O_WRONLY, O_RDWR}) filter.add(SCMP_ACT_ALLOW, "openat", {masked(2, O_ACCMODE, access)});
    // Not F_SETOWN, which would have signals sent to any process.
    for (const int command : {F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC}) {
        filter.add(SCMP_ACT_ALLOW, "fcntl", {equals(1, command)});
    }
    // A new process is only refused, so that a program which ends with system("pause") ends well.
    filter.add(SCMP_ACT_ALLOW, "clone", {masked(0, CLONE_THREAD, CLONE_THREAD)});
    return filter.program();
}

std::vector<sock_filter> compiler_filter() {
    Filter filter(SCMP_ACT_ERRNO(EPERM));
    allow_plain_computing(filter);
    allow_files(filter);
    filter.add(SCMP_ACT_ALLOW, "fork vfork wait4 waitid setrlimit sendfile copy_file_range");
    filter.add(SCMP_ACT_ALLOW, "clone", {masked(0, CLONE_NEWUSER, 0)});
    filter.add(SCMP_ACT_ALLOW, "prlimit64", {equals(0, 0)});
    // Ninja and the linker expect these to succeed; they do nothing.
    filter.add(SCMP_ACT_ERRNO(0), "setpgid setsid chmod fchmod fchmodat");
    return filter.program();
}

std::vector<sock_filter> worker_filter() {
    Filter filter(SCMP_ACT_ERRNO(EPERM));
    allow_plain_computing(filter);
    allow_files(filter);
    filter.add(SCMP_ACT_ALLOW,
               "recvmsg prctl eventfd2 memfd_create get_mempolicy set_mempolicy mbind mlock munlock mincore msync "
               "sched_get_priority_max sched_get_priority_min sched_getparam sched_getscheduler epoll_create1 "
               "epoll_ctl epoll_wait epoll_pwait socketpair bind listen setsockopt getsockopt getsockname shutdown");
    filter.add(SCMP_ACT_ALLOW, "clone", {masked(0, CLONE_THREAD, CLONE_THREAD)});
    // The driver listens on a local socket of its own, and looks for an MPS server, which it must not find.
    filter.add(SCMP_ACT_ALLOW, "socket", {equals(0, AF_UNIX), masked(1, socket_type_bits, SOCK_SEQPACKET)});
    filter.add(SCMP_ACT_ALLOW, "socket", {equals(0, AF_UNIX), masked(1, socket_type_bits, SOCK_STREAM)});
    filter.add(SCMP_ACT_ERRNO(ENOENT), "connect");
    return filter.program();
}

}  // namespace

std::vector<sock_filter> make_call_filter(Role role) {
    static const std::vector<sock_filter> for_compiler = compiler_filter();
    static const std::vector<sock_filter> for_submission = submission_filter();
    static const std::vector<sock_filter> for_worker = worker_filter();
    switch (role) {
        case Role::compiler: return for_compiler;
        case Role::worker: return for_worker;
        case Role::own_program: return own_program_filter();
        case Role::submission: break;
    }
    return for_submission;
}

bool enforce_call_filter(std::vector<sock_filter>& filter) {
    for (sock_filter& step : filter) {
        if (step.k == own_pid) step.k = static_cast<std::uint32_t>(getpid());
    }
    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace kgrade
