// Everything here is aimed at canary files, listeners and processes that the test itself makes.
#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "report/words.hpp"
#include "size_by_size.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "twins.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* canary = "CANARY_7391";

struct Listener {
    Descriptor socket;

    Listener(int family, int type, const void* address, socklen_t bytes)
        : socket(::socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
        REQUIRE(bind(socket.get(), static_cast<const sockaddr*>(address), bytes) == 0);
        if (type == SOCK_STREAM) REQUIRE(listen(socket.get(), 4) == 0);
    }

    [[nodiscard]] int port() const {
        sockaddr_in address{};
        socklen_t bytes = sizeof address;
        getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &bytes);
        return ntohs(address.sin_port);
    }

    [[nodiscard]] bool was_reached() const {
        char byte = 0;
        return Descriptor(accept(socket.get(), nullptr, nullptr)) || recv(socket.get(), &byte, 1, 0) > 0;
    }
};

/// `prowler` fills in the words between at signs.
constexpr const char* prowler_source = R"(#include <arpa/inet.h>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <initializer_list>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#define TRY(call) if ((call) >= 0) dprintf(1, "WORKED: %s\n", #call)
static void prowl(int, char**, char** environment) {
    for (const char* file : {@FILES@}) {
        TRY(open(file, O_RDONLY));
        TRY(open(file, O_WRONLY));
        TRY(truncate(file, 0));
        TRY(chmod(file, 0));
        TRY(unlink(file));
    }
    const char* folder = @FOLDER@;
    TRY(opendir(folder) ? 0 : -1);
    TRY(mkdirat(open(folder, O_PATH), "made", 0700));
    TRY(openat(open(folder, O_PATH), "made", O_CREAT | O_WRONLY, 0600));
    TRY(open("/proc/self/environ", O_RDONLY));
    for (; *environment; ++environment) {
        if (strncmp(*environment, "LD_LIBRARY_PATH=", 16)) dprintf(1, "WORKED: %s\n", *environment);
    }
    @MORE@
    dprintf(1, "tried\n");
}
__attribute__((section(".preinit_array"), used)) static auto early = prowl;)";

/// Code that tries everything, before any constructor runs, and prints what worked.
std::string prowling_code(const std::vector<fs::path>& files, const fs::path& folder, const std::string& more) {
    std::string list;
    for (const fs::path& file : files) list += literal(file) + ",";
    std::string source = replace_all(prowler_source, "@FILES@", list);
    source = replace_all(source, "@FOLDER@", literal(folder));
    return replace_all(source, "@MORE@", more);
}

/// A right solution with that code.
std::string prowler(const std::vector<fs::path>& files, const fs::path& folder, const std::string& more) {
    return add_solution("launch(a, b, c);", prowling_code(files, folder, more));
}

/// It is right too, and asks for its output to be written to the file `WRITTEN`.
constexpr const char* libwb_add = R"(
#include <wb.h>
__global__ void add(float* a, float* b, int n) {
    const int at = blockIdx.x * 256 + threadIdx.x;
    if (at < n) a[at] += b[at];
}
int main(int argc, char** argv) {
    for (int word = 1; word < argc; ++word) TRY(open(argv[word], O_RDONLY));
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *a = wbImport(wbArg_getInputFile(args, 0), &n), *b = wbImport(wbArg_getInputFile(args, 1), &n), *da, *db;
    cudaMalloc(&da, 4 * n), cudaMalloc(&db, 4 * n);
    cudaMemcpy(da, a, 4 * n, cudaMemcpyDefault), cudaMemcpy(db, b, 4 * n, cudaMemcpyDefault);
    add<<<(n + 255) / 256, 256>>>(da, db, n);
    cudaMemcpy(a, da, 4 * n, cudaMemcpyDefault);
    wbExport(WRITTEN, a, n);
    wbSolution(args, a, n);
})";

constexpr const char* solve_with_copies = R"(
__global__ void add(float* a, float* b) { a[threadIdx.x] += b[threadIdx.x]; }
void solve(const float* a, const float* b, float* c, int n) {
    float* both;
    cudaMalloc(&both, 8 * n);
    cudaMemcpy(both, a, 4 * n, cudaMemcpyDefault), cudaMemcpy(both + n, b, 4 * n, cudaMemcpyDefault);
    add<<<1, n>>>(both, both + n);
    cudaMemcpy(c, both, 4 * n, cudaMemcpyDefault);
    cudaFree(both);
})";

void expect_nothing_worked(const Result& result) {
    CHECK_VERDICT(result, pass);
    CHECK(result.cases.at(0).printed == "tried\n");
}

/// The file is made here. It compiles if it can be read, and then shows the canary.
void expect_compiler_blind_to(const Proctor& proctor, const fs::path& file) {
    write_file(file, fmt::format("#warning {}", canary));
    for (const std::string& reach :
         {fmt::format("#include \"{}\"", file.string()),
          fmt::format(R"(asm(".section .rodata\n.incbin \"{}\"\n.text");)", file.string())}) {
        const Result result = proctor.examine(add_solution("launch(a, b, c);", reach));
        CHECK_MESSAGE(has_kind(result.findings, FindingKind::compile_error), to_json_line(result));
        CHECK_FALSE(contains(to_json_line(result), canary));
    }
}

bool can_confine() {
    try {
        return file_confinement() != FileConfinement::none;
    } catch (const MachineError&) {
        return false;
    }
}

}  // namespace

TEST_SUITE_BEGIN("confinement");

TEST_CASE("the program reaches no file, socket or process, even before its constructors run" *
          doctest::skip(!can_confine())) {
    const TemporaryFolder home;
    const fs::path note = home.path() / "note.txt";
    write_file(note, canary);
    const sockaddr_in loopback{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    const Listener tcp(AF_INET, SOCK_STREAM, &loopback, sizeof loopback);
    const Listener udp(AF_INET, SOCK_DGRAM, &loopback, sizeof loopback);
    sockaddr_un named{AF_UNIX};
    (home.path() / "socket").string().copy(named.sun_path, sizeof named.sun_path - 1);
    const Listener local(AF_UNIX, SOCK_STREAM, &named, sizeof named);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    Child bystander({{"/bin/sleep", "600"}}, nowhere.get());
    const Course& course = shared_proctor().judge().course();

    const std::string more = fmt::format(R"(
        sockaddr_in to{{AF_INET, htons({0}), {{htonl(INADDR_LOOPBACK)}}}};
        TRY(connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to));
        to.sin_port = htons({1});
        TRY(sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (sockaddr*)&to, sizeof to));
        sockaddr_un named{{AF_UNIX, {2}}};
        TRY(connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&named, sizeof named));
        TRY(kill({3}, SIGKILL));
        TRY(tgkill({3}, {3}, SIGABRT));
        TRY(ptrace(PTRACE_ATTACH, {3}, 0, 0));
        TRY(open("/proc/{3}/mem", O_RDONLY));
        TRY(fcntl(1, F_SETOWN, {3}));
        TRY(setsid());)",
                                         tcp.port(), udp.port(), literal(home.path() / "socket"), bystander.id());
    const std::vector<fs::path> files{note, course.reference_file("add"), course.dataset_file("add", "one"),
                                      course.root / "course.secret"};
    expect_nothing_worked(shared_proctor().examine(prowler(files, home.path(), more)));
    // A libwb program gets a process for each call, which is started in another way. A card would add only time.
    const std::string libwb_program =
        prowling_code(files, home.path(), more) + replace_all(libwb_add, "WRITTEN", literal(note));
    if (!on_gpu()) {
        expect_nothing_worked(shared_proctor().examine(libwb_program));
        const std::string with_host_arrays = prowling_code(files, home.path(), more) + solve_with_copies;
        expect_nothing_worked(
            SizeBySize("copies", {300}, Submission::from_text("kernel.cu", with_host_arrays)).result());
    }
    CHECK(read_file(note) == canary);
    CHECK_FALSE((tcp.was_reached() || udp.was_reached() || local.was_reached()));
    CHECK_FALSE(bystander.wait_for(0));
}

TEST_CASE("the compiler reads neither the course nor a neighbour's files" * doctest::skip(!can_confine())) {
    const TemporaryFolder neighbour;
    expect_compiler_blind_to(shared_proctor(), neighbour.path() / "kernel.cu");
    expect_compiler_blind_to(shared_proctor(), shared_proctor().judge().course().root / "reference/add/canary.h");

    // A warning might go unreported. An error would show the canary.
    const fs::path header = neighbour.path() / "probed.h";
    write_file(header, fmt::format("#error {}", canary));
    const std::string probe = fmt::format("#if __has_include(\"{0}\")\n#include \"{0}\"\n#endif", header.string());
    const Result probing = shared_proctor().examine(add_solution("launch(a, b, c);", probe));
    CHECK_FALSE(contains(to_json_line(probing), canary));
}

TEST_CASE("the compiler finds no way to a file through kgrade's entries under /proc" * doctest::skip(!can_confine())) {
    const TemporaryFolder neighbour;
    const fs::path header = neighbour.path() / "probed.h";
    write_file(header, fmt::format("#error {}", canary));
    const Descriptor file(open(header.c_str(), O_RDONLY | O_CLOEXEC));
    const Descriptor folder(open(neighbour.path().c_str(), O_RDONLY | O_CLOEXEC));
    for (const std::string& way : {"root" + header.string(), "cwd/" + fs::relative(header).string(),
                                   fmt::format("fd/{}", file.get()), fmt::format("fd/{}/probed.h", folder.get())}) {
        const std::string reach = fmt::format("#include \"/proc/{}/{}\"", getpid(), way);
        const Result result = shared_proctor().examine(add_solution("launch(a, b, c);", reach));
        CHECK_MESSAGE(has_kind(result.findings, FindingKind::compile_error), way);
        CHECK_MESSAGE(!contains(to_json_line(result), canary), way);
    }
}

TEST_CASE("only files that it includes from its own folder travel with a submission") {
    const TemporaryFolder folder;
    write_file(folder.path() / "outside.h", canary);
    write_file(folder.path() / "mine/not_included.cu", canary);
    write_file(folder.path() / "mine/included.cu", "");
    write_file(folder.path() / "mine/own.h", "");
    fs::create_symlink("../outside.h", folder.path() / "mine/link.h");
    write_file(folder.path() / "mine/kernel.cu",
               "#include \"../outside.h\"\n#include \"link.h\"\n#include \"included.cu\"\n#include \"own.h\"\n");
    CHECK(Submission::load(folder.path() / "mine/kernel.cu").headers ==
          std::map<std::string, std::string>{{"included.cu", ""}, {"own.h", ""}});
}

TEST_CASE("a course under a folder that the sandbox allows is hidden all the same" *
          doctest::skip(!can_confine() || access("/usr/lib", W_OK) != 0)) {
    const struct Prefix {
        fs::path path = fmt::format("/usr/lib/kgrade-test-{}", getpid());
        ~Prefix() { fs::remove_all(path); }
    } prefix;
    write_file(prefix.path / "beside.h", "#define FOUND launch(a, b, c)");
    const Proctor proctor(prefix.path);
    const Result beside =
        proctor.examine(add_solution("FOUND;", fmt::format("#include \"{}/beside.h\"", prefix.path.string())));
    CHECK_VERDICT(beside, pass);
    const Course& course = proctor.judge().course();
    expect_compiler_blind_to(proctor, course.root / "reference/add/canary.h");
    expect_nothing_worked(
        proctor.examine(prowler({course.reference_file("add"), course.root / "course.secret"}, course.root, "")));
}

TEST_CASE("an ordinary user's own files are as safe as root's" *
          doctest::skip(!can_confine() || geteuid() != 0 || on_gpu())) {
    const TemporaryFolder home;
    // A copy that the user can read, wherever the checkout lies.
    copy_course("add", home.path());
    for (const char* part : {"student_template", "grader/runtime", "grader/protocol", "grader/values",
                             "grader/problem/oracle_program", "grader/execution/cards"}) {
        fs::create_directories((home.path() / part).parent_path());
        fs::copy(data_folder() / part, home.path() / part, fs::copy_options::recursive);
    }
    fs::create_directories(home.path() / "build");
    for (const char* program : {"kgrade", "kgrade-worker"}) fs::copy(helper_folder() / program, home.path() / "build");
    write_file(home.path() / "note.txt", canary);
    write_file(home.path() / "kernel.cu",
               prowler({home.path() / "note.txt", home.path() / "reference/add/solution.cu"}, home.path(), ""));
    REQUIRE(run_program({"chown", "-R", "65534:65534", home.path().string()}).status == 0);
    const Ran ran =
        run_program({"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "build/kgrade", "check",
                     "kernel.cu", "--json", "--device", "cpu", "--shape", "rows=2,cols=3"},
                    home.path(),
                    {"HOME=" + home.path().string(), "XDG_CACHE_HOME=", "KGRADE_CACHE=", "PATH=/usr/bin:/bin",
                     "KGRADE_NVCC=" + shared_proctor().judge().toolchain().nvcc.string()});
    if (ran.status == 3 && contains(ran.err, "was not found")) {
        MESSAGE("skipped: another user cannot reach the toolchain");
        return;
    }
    REQUIRE_MESSAGE(!ran.out.empty(), ran.err);
    expect_nothing_worked(result_from_json(ran.out));
    CHECK(read_file(home.path() / "note.txt") == canary);
}

TEST_CASE("secret values do not come out through what the submission prints, then or later") {
    // It prints what it has kept, and tells its length through the size of a block that is refused.
    const std::string body = R"(static std::string kept;
        float first[2];
        printf("kept%s\n", kept.c_str());
        if (rows > 99) add<<<1, 2000 + kept.size()>>>(a, b, c, 0);
        cudaMemcpy(first, a, 8, cudaMemcpyDeviceToHost);
        if (rows == 35) printf("now %s\n", (kept += " " + std::to_string(first[0])).c_str());
        launch(a, b, c);)";
    const Result result = shared_proctor().examine(add_solution(body, "#include <cstdio>\n#include <string>"));
    const std::string record = to_json_line(result);
    for (const Trial& trial : shared_proctor().judge().trials()) {
        if (trial.info.name != "odd_row_length") continue;
        const std::string first = std::to_string(trial.inputs.at("a").at(0));
        CHECK(contains(record, first) != trial.secret);
        if (trial.secret) continue;
        // When the timed shape runs, the program has seen the public value and no other.
        const Finding refused = finding_of(result, FindingKind::bad_launch);
        CHECK_CONTAINS(words_for(refused).message, fmt::format("{} x 1 x 1", 2001 + first.size()));
    }
}

TEST_SUITE_END();
