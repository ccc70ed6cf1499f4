#include "execution/commands.hpp"

#include "sandbox/libraries.hpp"
#include "system/installation.hpp"
#include "system/units.hpp"
#include "worker/host_fault.hpp"

namespace kgrade {
namespace {

fs::path worker_executable() { return helper_folder() / "kgrade-worker"; }

std::vector<std::string> worker_environment() {
    std::vector<std::string> variables =
        environment_of({"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"});
    // Loading a kernel at its first launch would happen on the clock.
    variables.emplace_back("CUDA_MODULE_LOADING=EAGER");
    variables.emplace_back("CUDA_CACHE_DISABLE=1");
    // For a sanitizer build: the sandbox allows neither ptrace nor setrlimit, and a report must not pass for a print.
    variables.emplace_back("ASAN_OPTIONS=detect_leaks=0:disable_coredump=0");
    variables.emplace_back("UBSAN_OPTIONS=halt_on_error=1:disable_coredump=0");
    return variables;
}

void allow_gpu_driver(Confinement& confinement) {
    for (const char* folder : {"/proc", "/sys", "/usr/local/nvidia", "/usr/local/cuda/compat", "/run/opengl-driver"}) {
        confinement.readable.emplace_back(folder);
    }
    confinement.writable.emplace_back("/dev/dxg");  // WSL2
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator("/dev", ignored)) {
        if (entry.path().filename().string().starts_with("nvidia")) confinement.writable.push_back(entry.path());
    }
}

}  // namespace

Command unconfined_worker_command(int socket) {
    return {
        .arguments = {worker_executable().string()},
        .environment = worker_environment(),
        .descriptors = {socket},
    };
}

Command confined_worker_command(const SessionSetup& setup, int socket, int looks) {
    // The driver keeps shared memory in files.
    constexpr std::uint64_t largest_file_bytes = 4 * gibibyte;
    Confinement confinement{
        .role = Role::worker,
        .readable = readable_libraries(),
        .hidden = setup.unreadable,
        .file_bytes = largest_file_bytes,
        .background = !setup.card,
    };
    confinement.readable.push_back(worker_executable());
    if (setup.card) allow_gpu_driver(confinement);

    Command command = unconfined_worker_command(socket);
    command.descriptors.push_back(looks);
    command.confinement = std::move(confinement);
    return command;
}

Confinement program_limits() {
    return {.role = Role::submission, .memory_bytes = host_memory_gb * gibibyte, .tasks = most_host_threads};
}

Command program_command(const Program& program, const SessionSetup& setup, int socket) {
    Confinement confinement = program_limits();
    confinement.readable = readable_libraries();
    confinement.hidden = setup.unreadable;
    confinement.readable.push_back(program.executable);
    confinement.readable.insert(confinement.readable.end(), setup.readable.begin(), setup.readable.end());
    std::vector<std::string> arguments{program.executable.string()};
    arguments.insert(arguments.end(), setup.arguments.begin(), setup.arguments.end());
    return {
        .arguments = std::move(arguments),
        .environment = environment_of({"LD_LIBRARY_PATH"}),
        .folder = setup.folder,
        .confinement = std::move(confinement),
        .descriptors = {socket},
    };
}

}  // namespace kgrade
