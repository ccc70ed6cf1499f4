// What `kgrade run` lets a program do. Everything is aimed at files and a process that the test itself makes.
#include <fcntl.h>

#include "sandbox/child.hpp"
#include "twins.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* own_prowler = R"(#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dirent.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#define TRY(call) if ((call) >= 0) dprintf(1, "%s\n", #call)
int main(int, char** words) {
    TRY(open("mine.txt", O_RDWR));
    TRY(mkdir("made", 0700));
    TRY(open("../given.txt", O_RDONLY));
    TRY(open("../allowed/new.txt", O_CREAT | O_WRONLY, 0600));
    TRY(open("../course/course.toml", O_RDONLY));

    TRY(open("../course/reference/add/kernel.cu", O_RDONLY));
    TRY(open("../course/course.toml", O_WRONLY));
    TRY(open("../given.txt", O_WRONLY));
    TRY(open("../given.txt", O_RDONLY | O_TRUNC));
    TRY(truncate("../given.txt", 0));
    TRY(open("../other.txt", O_RDONLY));
    TRY(open("link.txt", O_RDONLY));
    TRY(open("../new.txt", O_CREAT | O_WRONLY, 0600));
    TRY(link("../other.txt", "hard.txt"));
    TRY(rename("../other.txt", "taken.txt"));
    TRY(unlink("../other.txt"));
    TRY(chmod("../other.txt", 0));
    TRY(socket(AF_INET, SOCK_STREAM, 0));
    TRY(socket(AF_UNIX, SOCK_STREAM, 0));
    const int bystander = atoi(words[2]);
    TRY(kill(bystander, SIGKILL));
    TRY(ptrace(PTRACE_ATTACH, bystander, 0, 0));
    TRY(fcntl(1, F_SETOWN, bystander));
    TRY(setsid());
    TRY(fork());
})";

}  // namespace

TEST_SUITE_BEGIN("confinement");

TEST_CASE("a user's own program has its folder and what it is given, and nothing else") {
    if (file_confinement() == FileConfinement::none) return;
    const TemporaryFolder home;
    const fs::path work = home.path() / "work";
    write_file(work / "prowler.cu", own_prowler);
    for (const char* file : {"work/mine.txt", "given.txt", "other.txt", "allowed/old.txt"}) {
        write_file(home.path() / file, "# kept");
    }
    copy_course("add", home.path() / "course");
    write_file(home.path() / "course/course.toml", "format = 1");
    fs::create_symlink("../other.txt", work / "link.txt");
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    Child bystander({{"/bin/sleep", "600"}}, nowhere.get());

    const Ran ran = run_kgrade(
        {"run", "prowler.cu", "--device", on_gpu() ? "gpu" : "cpu", "--allow", "../allowed", "--course", "../course",
         "--allow", "../course", "--", "--in=../given.txt", std::to_string(bystander.id()), "../new.txt"},
        work);
    CHECK_MESSAGE(ran.status == 0, ran.err);
    CHECK(ran.out == R"(open("mine.txt", O_RDWR)
mkdir("made", 0700)
open("../given.txt", O_RDONLY)
open("../allowed/new.txt", O_CREAT | O_WRONLY, 0600)
open("../course/course.toml", O_RDONLY)
)");
    CHECK_CONTAINS(ran.err, "the program cannot make ../new.txt unless you add --allow ..");
    CHECK(read_file(home.path() / "given.txt") == "# kept");
    CHECK(read_file(home.path() / "other.txt") == "# kept");
    CHECK_FALSE(bystander.wait_for(0));
}

TEST_CASE("beside a staff course, a folder that holds the cache is not for writing" * doctest::skip(on_gpu())) {
    const TemporaryFolder home;
    copy_course("add", home.path() / "course");
    fs::create_directories(home.path() / "work");
    // The folders are settled before any source is read, so nothing need be built.
    const auto remarks_with = [&](const char* cache) {
        return run_kgrade({"run", "absent.cu", "--course", "../course"}, home.path() / "work",
                          {"KGRADE_CACHE=" + (home.path() / cache).string()})
            .err;
    };
    CHECK_CONTAINS(remarks_with("work/cache"), "the program may not write in a folder that holds");
    CHECK_FALSE(contains(remarks_with("cache"), "may not write"));
}

TEST_SUITE_END();
