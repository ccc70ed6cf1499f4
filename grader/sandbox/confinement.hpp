// How a child is confined, with no need for root.
//
// Three mechanisms are put in force between fork and exec, so no code of the child's runs before them. Landlock
// decides which files it can open; where there is none, the child gets a root folder that holds only those. A seccomp
// filter closes what that leaves open: sockets, signals, tracing, file modes, mounts, and leaving the process group, so
// that one kill ends the whole tree. Resource limits bound memory, processor time and file size. Whatever allocates is
// prepared in the parent, because the child of a threaded process may only make system calls.
#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace kgrade {

enum class Role {
    compiler,     ///< Trusted programs on untrusted input; they start others.
    submission,   ///< Untrusted code: only listed system calls.
    own_program,  ///< As a submission, but it may write files too.
    worker,       ///< Our code beside untrusted kernels; the GPU driver needs ioctl and threads.
};

struct Confinement {
    Role role = Role::submission;
    std::vector<std::filesystem::path> readable;  ///< And executable. Missing ones are passed over.
    std::vector<std::filesystem::path> writable;
    std::vector<std::filesystem::path> hidden;  ///< Left out even where they lie under a readable folder.
    std::uint64_t memory_bytes = 0;             ///< Address space of each process; 0 for no limit.
    std::uint64_t cpu_seconds = 0;
    std::uint64_t file_bytes = 0;
    int tasks = 8;            ///< Processes and threads that the machine must have room for. It is not enforced.
    bool background = false;  ///< Gives way to other processes.
};

/// What keeps a child from files. With `none`, it gets the other two mechanisms only.
enum class FileConfinement { none, landlock, namespaces };

/// Landlock if the kernel has it, and else namespaces if the host allows them. KGRADE_CONFINEMENT=namespaces passes
/// over Landlock.
FileConfinement file_confinement();

/// The kernel's Landlock ABI, or 0.
int landlock_version();

/// The folders that a dynamically linked program needs in order to start.
std::vector<std::filesystem::path> library_folders();

std::vector<sock_filter> make_call_filter(Role role);
/// Safe after fork.
bool enforce_call_filter(std::vector<sock_filter>& filter);

}  // namespace kgrade
