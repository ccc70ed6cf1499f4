#include "sandbox/confinement.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/private_root.hpp"
#include "sandbox/process_start.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// A setting, a security module or a container's filter may refuse any one of the steps, so only trying them tells.
bool host_allows_namespaces() {
    const PrivateRoot root({.confinement = Confinement{.role = Role::compiler, .readable = library_folders()}});
    // A compiler has /proc. gVisor would let it leave its root through a folder that another process has open.
    const Descriptor outside(open("/", O_RDONLY | O_CLOEXEC));
    const std::string way_out = fmt::format("/proc/{}/fd/{}/.", getpid(), outside.get());
    signal(SIGCHLD, SIG_DFL);
    const pid_t process = fork();
    if (process < 0) throw_system_error("cannot try the sandbox");
    if (process == 0) _exit(root.enter() && access(way_out.c_str(), F_OK) != 0 ? 0 : 1);
    return reap(process).succeeded();
}

FileConfinement find_file_confinement() {
    const std::string chosen = environment_variable("KGRADE_CONFINEMENT");
    if (!chosen.empty() && chosen != "namespaces") {
        throw InputError(fmt::format("KGRADE_CONFINEMENT is '{}'; it can only be 'namespaces', or unset", chosen));
    }
    if (chosen.empty() && landlock_version() > 0) return FileConfinement::landlock;
    if (host_allows_namespaces()) return FileConfinement::namespaces;
    if (!chosen.empty()) throw MachineError("KGRADE_CONFINEMENT asks for user namespaces, which this host refuses");
    return FileConfinement::none;
}

}  // namespace

FileConfinement file_confinement() {
    static const FileConfinement found = find_file_confinement();
    return found;
}

std::vector<std::filesystem::path> library_folders() {
    return {"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"};
}

}  // namespace kgrade
