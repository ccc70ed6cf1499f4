#include "system/parallel.hpp"

#include <fcntl.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "fixture.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

std::string stderr_of(const std::function<void()>& work) {
    const TemporaryFolder folder;
    const Descriptor log(open((folder.path() / "log").c_str(), O_WRONLY | O_CREAT, 0600));
    const Descriptor own_stderr(dup(STDERR_FILENO));
    dup2(log.get(), STDERR_FILENO);
    work();
    dup2(own_stderr.get(), STDERR_FILENO);
    return read_file(folder.path() / "log");
}

}  // namespace

TEST_CASE("items are collected in order, on the caller's thread, though the first ends last") {
    constexpr std::size_t count = 20;
    std::atomic<std::size_t> others_finished = 0;
    const auto work = [&](std::size_t item) {
        while (item == 0 && others_finished < count - 1) std::this_thread::yield();
        ++others_finished;
    };
    std::vector<std::size_t> collected;
    const std::thread::id caller = std::this_thread::get_id();
    const auto collect = [&](std::size_t item) {
        if (std::this_thread::get_id() == caller) collected.push_back(item);
    };
    run_in_parallel({.count = count, .work = work, .then = collect, .threads = 3});
    std::vector<std::size_t> in_order(count);
    std::iota(in_order.begin(), in_order.end(), 0);
    CHECK(collected == in_order);
}

TEST_CASE("work stays within its lead, and stops when collecting fails") {
    std::atomic<std::size_t> started = 0;
    const auto work = [&](std::size_t) { ++started; };
    const auto dawdle_and_fail = [&](std::size_t) {
        while (started < 3) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        throw InputError("enough");
    };
    const ParallelWork job{.count = 100, .work = work, .then = dawdle_and_fail, .threads = 4, .most_ahead = 2};
    CHECK(input_error_of([&] { run_in_parallel(job); }) == "enough");
    CHECK(started == 3);  // The one being collected, and two ahead of it.
}

TEST_CASE("a failure of the work, an interrupt too, stops the rest and comes out") {
    std::size_t started = 0;
    const auto work = [&](std::size_t item) {
        ++started;
        if (item == 2) throw Interrupted{};
    };
    CHECK_THROWS_AS(run_in_parallel({.count = 100, .work = work, .threads = 1}), Interrupted);
    CHECK(started == 3);
}

TEST_CASE("a log gets whole lines of progress, and few of them") {
    const std::string counts = stderr_of([] {
        Progress progress(3);
        progress.advance();
        progress.advance(0, "waiting");
        progress.advance(2);
    });
    CHECK(counts.starts_with("1 of 3 done, about "));
    CHECK_CONTAINS(counts, " left; waiting\n3 of 3 done in ");

    CHECK(stderr_of([] { Progress(2).finish_item("a\x1B"); }) == "[1/2] a\\x1b\n");

    const std::string shares = stderr_of([] {
        Progress progress;
        for (const double share : {0.01, 0.05, 0.25, 0.29}) progress.show_share("c", share);
    });
    CHECK(shares == "c: 0%\nc: 20%\n");
}
