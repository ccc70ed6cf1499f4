#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "problem/compiled_oracle.hpp"
#include "system/files.hpp"
#include "tests/scoped_variables.hpp"

using namespace kgrade;

namespace {

/// One source has every behaviour, so that it is compiled once. The size `mode` chooses.
constexpr std::string_view moody_source = R"(#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>
volatile long zero = 0;
long descend(long depth) { volatile char frame[256] = {}; return zero ? 0 : descend(depth + 1) + frame[depth % 256]; }
int main() { return 1; }
const bool started = [] { while (std::getenv("MOODY_ORACLE_NEVER_STARTS") && !zero) {} return true; }();

template <class Real>
void oracle(auto x, Real* y, int n, int mode, long first, long last) {
    std::vector<std::vector<char>> hoard;
    for (long at = first; at < last; ++at) {
        Real& out = y[at - first];
        out = 2 * Real(x[at]);
        if (mode == 2) out = x[n];
        if (mode == 3) y[last - first] = 1;
        if (mode == 4) out = n / zero;
        if (mode == 5) out = *reinterpret_cast<volatile int*>(zero + 8);
        if (mode == 6) out = descend(0);
        if (mode == 7) std::exit(0);
        if (mode == 8) std::abort();
        while (mode == 9) static_cast<volatile Real&>(out) = out + 1;
        while (mode == 10) hoard.emplace_back(1 << 20, 1);
        if (mode == 11) out = getpid();
        if (mode == 12) for (const auto start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 20;) {}
        if (mode == 13) usleep(500'000);
        if (mode == 14) std::printf("(an oracle's chatter)\n");
        if (mode == 15) out = access("table.txt", R_OK) == 0;
        if (mode == 16 && at == first) usleep(20'000);
        if (mode == 16) out = 1000 * (last - first) + at;
        if (mode == 17) pause();
        void interrupt_soon();
        if (mode == 18) interrupt_soon();
    }
}
#include <csignal>
void interrupt_soon() {
    struct sigaction action {};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    ualarm(20'000, 0);
}
)";

enum Mode {
    doubles = 1,
    reads_outside,
    stores_outside,
    divides_by_zero,
    bad_address,
    overflows_stack,
    exits,
    aborts,
    loops,
    hoards,
    gives_process_id,
    is_slow,
    sleeps,
    prints,
    finds_table,
    starts_slowly,
    waits_for_ever,
    is_interrupted_soon,
};

struct MoodyOracle {
    MoodyOracle() {
        assignment.arguments = {
            {.name = "x", .shape = {"n"}, .low = 1, .high = 2},
            {.name = "y", .kind = ArgumentKind::output, .shape = {"n"}},
            {.name = "n", .kind = ArgumentKind::size, .type = size_element_type},
            {.name = "mode", .kind = ArgumentKind::size, .type = size_element_type},
        };
        write_file(file, moody_source);
        hold_to({.stalled_seconds = 0.2, .memory_bytes = 32 * mebibyte});
    }

    void hold_to(const StaffLimits& limits) {
        static const Toolchain toolchain = Toolchain::find();
        oracle = compile_oracle(toolchain, assignment, file, limits);
    }

    [[nodiscard]] Arrays inputs(std::int64_t count) const {
        return input_recipes(assignment, {.sizes = {{"n", count}}}, "seed");
    }

    std::vector<Number> run(Mode mode, std::int64_t count = 2, const std::vector<std::uint64_t>& indices = {}) const {
        return oracle->evaluate("y", {{"n", count}, {"mode", mode}}, inputs(count), Precision::float64, indices);
    }

    /// The message of the OracleError, if there is one.
    [[nodiscard]] std::string failure_of(Mode mode) const {
        try {
            run(mode);
        } catch (const OracleError& error) {
            return error.what();
        }
        return {};
    }

    TemporaryFolder folder;
    fs::path file = folder.path() / "oracle.cpp";
    Assignment assignment;
    std::shared_ptr<const Oracle> oracle;
};

}  // namespace

TEST_SUITE_BEGIN("oracle");

TEST_CASE_FIXTURE(MoodyOracle, "each way of failing names the file, the line and the cause, and the next call works") {
    struct Failure {
        Mode mode;
        int line;
        const char* cause;
    };
    const Failure failures[] = {
        {reads_outside, 17, "reads outside x when n=2 mode=2: the index is 2, and x has 2 elements"},
        {stores_outside, 18, "it stores outside its output"},
        {divides_by_zero, 19, "it divides a whole number by zero"},
        {bad_address, 20, "it crashes on a bad address"},
        {overflows_stack, 7, "it crashes on a bad address"},
        {exits, 22, "it ends the program, with exit status 0"},
        {aborts, 23, "it aborts"},
        {loops, 24, "look for a loop that never ends"},
        {hoards, 25, "it runs out of memory, of which it may have 32 MB"},
    };
    for (const Failure& failure : failures) {
        const std::string message = failure_of(failure.mode);
        INFO(message);
        CHECK(message.starts_with(file.string() + ":" + std::to_string(failure.line) + ": the oracle "));
        CHECK(message.find(failure.cause) != std::string::npos);
        CHECK(run(doubles)[1] == 2 * inputs(2).at("x").at(1));
    }
}

TEST_CASE_FIXTURE(MoodyOracle, "an oracle gets no more memory than the machine can spare") {
    hold_to({.memory_bytes = 256 * mebibyte, .most_memory_bytes = 24 * mebibyte});
    CHECK(failure_of(hoards).ends_with("it runs out of memory, of which it may have 24 MB"));
}

TEST_CASE_FIXTURE(MoodyOracle, "an endless loop in the making of a global is a message too") {
    testing::ScopedVariables variables;
    variables.set("MOODY_ORACLE_NEVER_STARTS", "1");
    const std::string message = failure_of(doubles);
    CHECK_MESSAGE(message.ends_with("look for a loop that never ends"), message);
}

TEST_CASE_FIXTURE(MoodyOracle, "an oracle that waits for ever is told the line where it does") {
    hold_to({.asleep_seconds = 0.2});
    const std::string message = failure_of(waits_for_ever);
    CHECK_MESSAGE(message.starts_with(file.string() + ":33: the oracle fails when n=2 mode=17: it sleeps"), message);
}

TEST_CASE_FIXTURE(MoodyOracle, "a signal that interrupts the wait for a request does not end the oracle") {
    run(is_interrupted_soon);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    CHECK(failure_of(doubles).empty());
}

TEST_CASE_FIXTURE(MoodyOracle, "a slow oracle tells how much it has done, of all elements or of chosen ones") {
    hold_to({.seconds_between_reports = 0.01});
    for (const std::vector<std::uint64_t>& indices : {std::vector<std::uint64_t>{}, {0, 1, 2, 3, 5}}) {
        std::vector<double> shares;
        const OracleAnswer answer = oracle->answer({.output = "y",
                                                    .sizes = {{"n", 6}, {"mode", is_slow}},
                                                    .inputs = inputs(6),
                                                    .indices = indices,
                                                    .show_share = [&](double share) { shares.push_back(share); }});
        CHECK(answer.values.back() == 2 * inputs(6).at("x").at(5));
        REQUIRE(shares.size() > 1);
        CHECK(std::ranges::is_sorted(shares));
        CHECK(shares.front() < shares.back());
        CHECK(shares.back() <= 1);
    }
}

TEST_CASE_FIXTURE(MoodyOracle, "an oracle reads files from kgrade's working directory") {
    write_file(folder.path() / "table.txt", "");
    const fs::path earlier_folder = fs::current_path();
    fs::current_path(folder.path());
    CHECK(run(finds_table)[0] == 1);
    fs::current_path(earlier_folder);
}

TEST_CASE_FIXTURE(MoodyOracle,
                  "the limit does not stop an oracle that is slow but gets on, nor one that gets no core") {
    CHECK(run(is_slow, 10).size() == 10);
    CHECK(run(is_slow, 10, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}).size() == 10);
    CHECK(run(sleeps, 1).size() == 1);
}

TEST_CASE_FIXTURE(MoodyOracle, "samples come from one call where one element costs as much as all") {
    std::vector<std::uint64_t> indices(100);
    std::iota(indices.begin(), indices.end(), 400);
    CHECK(run(starts_slowly, 999, indices).at(7) == 999'407);
}

TEST_CASE_FIXTURE(MoodyOracle, "only the elements that are read are made") {
    constexpr std::int64_t count = 2'000'000'000;
    CHECK(run(doubles, count, {count - 1}) == std::vector<Number>{2 * inputs(count).at("x").at(count - 1)});
}

TEST_CASE_FIXTURE(MoodyOracle, "a process serves later calls, also when the thread that started it has ended") {
    double first = 0;
    std::thread([&] { first = run(gives_process_id)[0]; }).join();
    CHECK(first != getpid());
    CHECK(run(gives_process_id)[0] == first);
}

TEST_CASE_FIXTURE(MoodyOracle, "threads that share an oracle get their own answers") {
    std::vector<std::vector<Number>> answers(4);
    {
        std::vector<std::jthread> threads;
        for (std::size_t i = 0; i < answers.size(); ++i) {
            threads.emplace_back([&, i] {
                for (int call = 0; call < 50; ++call) answers[i] = run(doubles, 1000, {i});
            });
        }
    }
    for (std::size_t i = 0; i < answers.size(); ++i) CHECK(answers[i].at(0) == 2 * inputs(1000).at("x").at(i));
}

TEST_CASE_FIXTURE(MoodyOracle, "what an oracle prints goes to standard error") {
    const Descriptor real_error(dup(STDERR_FILENO));
    const DescriptorPair pipe = make_pipe();
    dup2(pipe.theirs.get(), STDERR_FILENO);
    run(prints, 1);
    dup2(real_error.get(), STDERR_FILENO);
    REQUIRE(write(pipe.theirs.get(), ".", 1) == 1);
    char text[64] = {};
    REQUIRE(read(pipe.ours.get(), text, sizeof text - 1) > 0);
    CHECK(std::string(text) == "(an oracle's chatter)\n.");
}

TEST_SUITE_END();
