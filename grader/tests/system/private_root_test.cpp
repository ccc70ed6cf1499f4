#include "sandbox/private_root.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>

#include "fixture.hpp"
#include "in_own_process.hpp"
#include "sandbox/libraries.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

bool opens(const fs::path& path, int flags = O_RDONLY) { return bool(Descriptor(open(path.c_str(), flags, 0600))); }

bool has_private_roots() {
    return in_own_process([] { return PrivateRoot({.confinement = Confinement{}}).enter(); }).succeeded();
}

/// A home folder behind a link, with a virtual environment in which kgrade's own course lies.
struct Home : TemporaryFolder {
    Home() {
        for (const char* file : {"notes", "venv/lib/libz.so.1", "venv/lib/key", "venv/lib/kgrade/reference",
                                 "venv/lib/kgrade/worker", "work/source"}) {
            write_file(path() / "disk" / file, "");
        }
        fs::create_directory_symlink("disk", home);
    }

    [[nodiscard]] bool inside(const std::function<bool()>& look) const {
        const Confinement confinement{
            .readable = {lib, lib / "kgrade/worker", home / "missing"},
            .writable = {home / "work"},
            .hidden = {lib / "kgrade", lib / "key"},
        };
        return in_own_process([&] { return PrivateRoot({.confinement = confinement}).enter() && look(); }).succeeded();
    }

    fs::path home = path() / "home";
    fs::path lib = home / "venv/lib";
};

}  // namespace

TEST_CASE_FIXTURE(Home, "a private root holds what is allowed, by its own name, and nothing else" *
                            doctest::skip(!has_private_roots())) {
    CHECK(inside([&] { return opens(lib / "libz.so.1") && opens(lib / "kgrade/worker"); }));
    CHECK(inside([&] { return !opens(home / "notes") && !opens(lib / "kgrade/reference"); }));
    CHECK(inside([&] { return !opens(lib / "../../notes") && !opens("/../etc/passwd") && !opens("/proc/self"); }));
    CHECK(inside([&] { return fs::status(lib / "key").permissions() == fs::perms::none; }));

    CHECK(inside([&] { return !opens(lib / "libz.so.1", O_WRONLY) && !opens(lib / "new", O_WRONLY | O_CREAT); }));
    CHECK(inside([&] { return opens(home / "work/object", O_WRONLY | O_CREAT); }));
    CHECK(fs::exists(home / "work/object"));
}

TEST_CASE_FIXTURE(Home, "what is mounted under a readable folder is read-only too" *
                            doctest::skip(!has_private_roots() || geteuid() != 0)) {
    const fs::path inner = lib / "inner disk";
    fs::create_directory(inner);
    const auto with_mount = [&] {
        if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) return true;
        if (mount("tmpfs", inner.c_str(), "tmpfs", MS_NOEXEC | MS_NOATIME, nullptr) != 0) return false;
        write_file(inner / "file", "");
        return inside([&] { return opens(inner / "file") && !opens(inner / "file", O_WRONLY); });
    };
    CHECK(in_own_process(with_mount).succeeded());
}

TEST_CASE("of a folder on LD_LIBRARY_PATH that may hold anything, only the libraries are readable") {
    const TemporaryFolder top;
    const fs::path home = top.path() / "libby";
    const fs::path view = top.path() / "view/lib";
    const fs::path package = top.path() / "gcc-13/lib64";
    write_file(home / "libmine.so", "");
    write_file(home / "notes.txt", "");
    write_file(package / "libstdc++.so.6", "");
    fs::create_directories(view);
    fs::create_symlink(package / "libstdc++.so.6", view / "libstdc++.so.6");
    CHECK(libraries_on(home.string() + "::.:" + view.string()) == std::vector{package, home / "libmine.so", view});
}
