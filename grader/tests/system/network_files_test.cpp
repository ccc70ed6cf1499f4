// Locks and temporary folders on file systems that machines share.
#include <fcntl.h>
#include <sys/file.h>

#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("a lock is open for writing, as NFS needs, and shuts others out") {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "cache/one.lock";
    const Descriptor lock = lock_file(file);
    CHECK((fcntl(lock.get(), F_GETFL) & O_ACCMODE) == O_RDWR);
    const Descriptor other(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    CHECK(flock(other.get(), LOCK_EX | LOCK_NB) != 0);
}

TEST_CASE("a temporary folder that seems abandoned is removed only by its own machine") {
    const TemporaryFolder shared;
    const fs::path ours = shared.path() / shared.path().filename();
    const fs::path theirs = shared.path() / "kgrade-work-node02-abcdef";
    for (const fs::path& folder : {ours, theirs}) {
        fs::create_directory(folder);
        fs::last_write_time(folder, fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    remove_abandoned_folders(shared.path());
    CHECK_FALSE(fs::exists(ours));
    CHECK(fs::exists(theirs));
}
