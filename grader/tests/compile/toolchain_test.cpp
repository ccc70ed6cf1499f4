#include "compile/toolchain.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "compile/host_compiler.hpp"
#include "compile/instruments.hpp"
#include "fixture.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "tests/scoped_variables.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// A folder for made-up tools. The variables that a test sets go back to what they were.
struct MadeUpMachine : ScopedVariables {
    [[nodiscard]] fs::path at(const std::string& name) const { return fs::canonical(folder.path()) / name; }

    void add_script(const std::string& name, const std::string& text) const {
        write_file(at(name), "#!/bin/sh\n" + text + "\n");
        fs::permissions(at(name), fs::perms::owner_all);
    }

    void add_gcc(const std::string& name, int version, int glibc = 17) const {
        add_script(name, fmt::format("echo '#define __GNUC__ {}\n#define __GLIBC_MINOR__ {}'", version, glibc));
    }

    /// The choice for a toolkit that accepts g++ 12, or else the complaint.
    std::string choice() {
        set("PATH", at("bin"));
        write_file(at("cuda/include/crt/host_config.h"), "#if __GNUC__ > 12\n#error\n#endif\n");
        try {
            return choose_host_compiler({at("cuda/bin/nvcc"), at("cuda/include"), "12.0.1"});
        } catch (const MachineError& error) {
            return error.what();
        }
    }

    TemporaryFolder folder;
};

/// kgrade would find these whatever PATH is.
bool has_compilers_off_the_path() { return fs::exists(fetched_programs_folder() / "g++") || fs::exists("/opt/rh"); }

}  // namespace

TEST_CASE_FIXTURE(MadeUpMachine, "an unsuitable g++ is named with the fix, and the fix is found" *
                                     doctest::skip(has_compilers_off_the_path())) {
    set("NVCC_CCBIN", "");
    CHECK_CONTAINS(choice(), "g++ was not found");
    add_gcc("bin/g++", 8);
    CHECK_CONTAINS(choice(), "bin/g++ is g++ 8, which is too old");
    add_gcc("bin/g++", 13);
    CHECK_CONTAINS(choice(), "bin/g++ is g++ 13, which is too new for CUDA 12.0.1");
    CHECK_CONTAINS(choice(), "apt install g++-12");
    add_gcc("bin/g++", 12, 99);
    CHECK_CONTAINS(choice(), "builds for glibc 2.99, and this machine has 2.");
    add_script("bin/g++", "echo 'libmpfr.so.6: cannot open'; exit 127");
    CHECK_CONTAINS(choice(), "does not run (libmpfr.so.6: cannot open)");

    for (const int version : {10, 12, 13}) add_gcc(fmt::format("bin/g++-{}", version), version);
    CHECK(choice() == at("bin/g++-12"));
    add_gcc("bin/g++", 10);
    CHECK(choice() == at("bin/g++"));
    add_gcc("cuda/bin/g++", 11);
    CHECK(choice() == at("cuda/bin/g++"));
}

TEST_CASE_FIXTURE(MadeUpMachine, "NVCC_CCBIN names the compiler in any of nvcc's ways") {
    for (const char* name : {"cuda/bin/g++", "bin/g++-11", "module/g++", "module/target-c++"}) add_gcc(name, 11);
    const std::map<std::string, std::string> chosen_for{
        {at("module"), "module/g++"},     {at("module/g++"), "module/g++"},
        {at("module/gcc"), "module/g++"}, {at("module/target-cc"), "module/target-c++"},
        {"gcc-11", "bin/g++-11"},
    };
    for (const auto& [named, chosen] : chosen_for) {
        set("NVCC_CCBIN", named);
        CHECK(choice() == at(chosen));
    }
}

TEST_CASE_FIXTURE(MadeUpMachine,
                  "a module's assembler runs confined with its libraries, and reads nothing beside them") {
    const std::string compiler = Toolchain::find().host_compiler;
    const std::string assembler = CompilerParts::of(compiler).binutils.at(0);
    write_file(at("part.cpp"), "int PART() { return 0; }");
    write_file(at("as.cpp"),
               "#include <unistd.h>\nint by_path(); int by_rpath();\n"
               "int main(int, char** words) { return by_path() + by_rpath() + execv(\"" +
                   assembler + "\", words); }");
    const std::string build = R"(mkdir -p home/lib zlib/lib binutils/bin &&
        "$0" -shared -fPIC -DPART=by_path part.cpp -o home/lib/libone.so &&
        "$0" -shared -fPIC -DPART=by_rpath part.cpp -o zlib/lib/libtwo.so &&
        "$0" as.cpp -Lhome/lib -lone -Lzlib/lib -ltwo -Wl,-rpath,"$PWD/zlib/lib" -o binutils/bin/as)";
    REQUIRE(run_program({"sh", "-c", build, compiler}, folder.path()).status == 0);
    add_script("gcc/bin/g++", fmt::format("exec '{}' -B'{}/' \"$@\"", compiler, at("binutils/bin").string()));
    write_file(at("home/lib/answers.h"), "int answer;");
    set("NVCC_CCBIN", at("gcc/bin"));
    set("LD_LIBRARY_PATH", at("home/lib"));

    const Toolchain tools = Toolchain::find();
    REQUIRE(tools.host_compiler == at("gcc/bin/g++"));
    const auto compile = [&](const std::string& source) {
        write_file(at("work/one.cpp"), source);
        return run_to_end(tools.confined({tools.host_compiler, "-c", "one.cpp"}, at("work"), {}), compile_seconds);
    };
    const Finished plain = compile("int one;");
    CHECK_MESSAGE(plain.ending.succeeded(), plain.output);
    CHECK_FALSE(compile(fmt::format("#include \"{}\"", at("home/lib/answers.h").string())).ending.succeeded());
}

TEST_CASE_FIXTURE(MadeUpMachine, "a wrapper for g++ in a home folder does not open that folder") {
    add_script("home/g++", fmt::format("exec '{}' \"$@\"", Toolchain::find().host_compiler.string()));
    write_file(at("home/answers.h"), "int answer;");
    write_file(at("bin/answers.h"), "int answer;");
    set("NVCC_CCBIN", at("home/g++"));

    const Toolchain tools = Toolchain::find();
    REQUIRE(tools.host_compiler == at("home/g++"));
    const auto compile = [&](const std::string& source) {
        write_file(at("work/one.cu"), source);
        std::vector<std::string> command = tools.nvcc_command();
        command.insert(command.end(), {"-E", "one.cu", "-o", "one.ii"});
        return run_to_end(tools.confined(command, at("work"), {}), compile_seconds);
    };
    const Finished plain = compile("int one;");
    CHECK_MESSAGE(plain.ending.succeeded(), plain.output);
    CHECK_FALSE(compile(fmt::format("#include \"{}\"", at("home/answers.h").string())).ending.succeeded());
    CHECK_FALSE(compile(fmt::format("#include \"{}\"", at("bin/answers.h").string())).ending.succeeded());
}

TEST_CASE("kgrade's own kernels are compiled for the oldest card that the toolkit knows") {
    const Toolchain tools = Toolchain::find();
    constexpr int oldest_promised = 61;
    const int oldest = std::max(oldest_promised, tools.architectures.front());
    const std::string image = instruments_image(tools, oldest);
    CHECK(image.starts_with("\177ELF"));
    // The architecture is one of the first two bytes of the ELF header's flags.
    CHECK(contains(image.substr(offsetof(Elf64_Ehdr, e_flags), 2), std::string(1, static_cast<char>(oldest))));
    CHECK(contains(image, "count_written"));
    CHECK_THROWS_WITH_AS(instruments_image(tools, 35), doctest::Contains("own kernels for sm_35"), MachineError);
}

TEST_CASE_FIXTURE(MadeUpMachine, "run fetches a g++ only for a toolkit that refuses the system's") {
    fs::copy(data_folder() / "run", at("run"));
    write_file(at("build/build.ninja"), "");
    add_script("build/kgrade", "");
    add_script("bin/ninja", "echo no work to do");
    add_script("bin/micromamba", "echo \"$@\"");
    const auto run = [&] {
        const Ran ran = run_program({"sh", "-c", "PATH=$PWD/bin:$PATH ./run"}, folder.path(),
                                    {"KGRADE_BUILD=", "KGRADE_NVCC=", "NVCC_CCBIN="});
        REQUIRE_MESSAGE(ran.status == 0, ran.err);
        return ran.err;
    };
    add_script("bin/nvcc", "echo V13.0");
    CHECK(run().empty());
    add_script("bin/nvcc", "echo V12.9; test $1 = --version");
    CHECK_CONTAINS(run(), ".toolkit --override-channels -c conda-forge gxx=12 sysroot_linux-64=2.28");
}
