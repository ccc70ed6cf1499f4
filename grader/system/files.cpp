#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <cerrno>
#include <chrono>
#include <mutex>
#include <thread>

#include "system/digest.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// Machines may share TMPDIR, and over NFS one does not see another's lock on a folder. So each has its own names.
std::string temporary_prefix() {
    constexpr std::size_t digits = 6;
    utsname machine{};
    uname(&machine);
    return fmt::format("kgrade-work-{}-", digest_of({machine.nodename}).hex().substr(0, digits));
}

fs::path temporary_root() {
    std::error_code error;
    const fs::path root = fs::temp_directory_path(error);
    if (error) throw MachineError("no folder for temporary files (" + error.message() + "); check TMPDIR");
    return fs::canonical(root);
}

/// Its owner holds a lock on a folder that is in use.
void remove_if_abandoned(const fs::path& path) {
    const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (!folder || fstat(folder.get(), &status) != 0 || status.st_uid != geteuid()) return;
    // A folder is locked just after it is made, so a young one may be in use all the same.
    constexpr time_t seconds_to_take_lock = 10;
    if (time(nullptr) - status.st_mtime < seconds_to_take_lock) return;
    if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0) return;
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

fs::path make_temporary_folder() {
    static std::once_flag swept;
    std::call_once(swept, [] { remove_abandoned_folders(temporary_root()); });
    std::string name = (temporary_root() / temporary_prefix()).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw_system_error("cannot make a folder in " + temporary_root().string());
    return name;
}

void make_parent(const fs::path& path) {
    std::error_code error;
    if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
    if (error) throw MachineError(fmt::format("cannot make {}: {}", path.parent_path().string(), error.message()));
}

/// NFS locks only a file that is open for writing. Another user's cannot be, but a local disk does not mind.
Descriptor open_lock(const fs::path& path) {
    constexpr int flags = O_CLOEXEC | O_NOFOLLOW;
    constexpr mode_t readable_by_all = 0644;
    make_parent(path);
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | flags, readable_by_all));
    if (!file) file = Descriptor(open(path.c_str(), O_RDONLY | flags));
    if (!file) throw_system_error("cannot open the lock " + path.string());
    fchmod(file.get(), readable_by_all);
    return file;
}

/// False if the file cannot be locked at all.
bool await_lock(const Descriptor& file) {
    constexpr std::chrono::milliseconds between_tries(2);
    while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) return false;
        throw_if_interrupted();
        std::this_thread::sleep_for(between_tries);
    }
    return true;
}

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t limit) {
    const auto refuse = [&](std::string_view why) {
        return InputError(fmt::format("cannot read {}: {}", path.string(), why));
    };
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw refuse(std::generic_category().message(errno));
    if (S_ISDIR(status.st_mode)) throw refuse("it is a folder");
    if (!S_ISREG(status.st_mode)) throw refuse("it is not a regular file");
    std::string content;
    char block[64 * kibibyte];
    while (true) {
        const ssize_t got = read(file.get(), block, sizeof block);
        if (got == 0) return content;
        if (got < 0) throw refuse(std::generic_category().message(errno));
        content.append(block, static_cast<std::size_t>(got));
        if (content.size() > limit) throw refuse(fmt::format("it is larger than the limit of {} bytes", limit));
    }
}

std::string read_kernel_file(const fs::path& path) {
    try {
        return read_file(path);
    } catch (const InputError&) {
        return {};
    }
}

void write_file(const fs::path& path, std::string_view content) {
    make_parent(path);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) throw_system_error("cannot write " + path.string());
    while (!content.empty()) {
        const ssize_t written = write(file.get(), content.data(), content.size());
        if (written < 0) throw_system_error("cannot write " + path.string());
        content.remove_prefix(static_cast<std::size_t>(written));
    }
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
    make_parent(path);
    const fs::path draft = path.parent_path() / fmt::format(".{:016x}.part", random_digest().low);
    const ForcedTidying tidying([&] { unlink(draft.c_str()); });
    try {
        write(draft);
        const Descriptor file(open(draft.c_str(), O_RDONLY | O_CLOEXEC));
        if (!file || fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
            throw_system_error("cannot write " + path.string());
        }
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

void replace_file(const fs::path& path, std::string_view content) {
    replace_file(path, [&](const fs::path& draft) { write_file(draft, content); });
}

bool lies_within(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
    return !relative.empty() && *relative.begin() != "..";
}

void remove_abandoned_folders(const fs::path& root) {
    const std::string prefix = temporary_prefix();
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root, ignored)) {
        if (entry.path().filename().string().starts_with(prefix)) remove_if_abandoned(entry.path());
    }
}

TemporaryFolder::TemporaryFolder()
    : path_(make_temporary_folder()), in_use_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    flock(in_use_.get(), LOCK_EX | LOCK_NB);
}

TemporaryFolder::~TemporaryFolder() { remove(); }

void TemporaryFolder::remove() const {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path machine_wide_lock(std::string_view name) {
    // Not under TMPDIR, which differs between users and jobs.
    const char* folder = "/dev/shm";
    if (access(folder, W_OK) != 0) folder = "/tmp";
    return fmt::format("{}/kgrade-{}.lock", folder, name);
}

Descriptor lock_file(const fs::path& path) {
    Descriptor file = open_lock(path);
    if (await_lock(file)) return file;
    // Lustre, and NFS with no lock daemon, may have no locks.
    file = open_lock(machine_wide_lock(digest_of({fs::absolute(path).string()}).hex()));
    if (!await_lock(file)) throw_system_error("cannot lock " + path.string());
    return file;
}

}  // namespace kgrade
