#include "compile/instruments.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <set>

#include "compile/cache.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string instruments_key(const Toolchain& toolchain, int architecture, const fs::path& sources) {
    std::string key = digest_of({toolchain.fingerprint, std::to_string(architecture)}).hex();
    for (const char* folder : {"gpu", "values"}) {
        for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(sources / folder), {})) {
            if (fs::is_regular_file(file)) key = digest_of({key, read_file(file)}).hex();
        }
    }
    return key;
}

}  // namespace

std::string instruments_image(const Toolchain& toolchain, int architecture) {
    constexpr const char* image_file = "instruments.cubin";
    const fs::path sources = data_folder() / "grader";
    const auto compile_into = [&](const fs::path& place) {
        const std::string notice = fmt::format("Preparing to run on an sm_{} card; this happens once.\n", architecture);
        std::fputs(notice.c_str(), stderr);
        std::vector<std::string> arguments = toolchain.nvcc_command();
        arguments.insert(arguments.end(),
                         {"-std=c++17", "-O3", "-cubin", fmt::format("-arch=sm_{}", architecture),
                          "-I" + sources.string(), (sources / "gpu/instruments.cu").string(), "-o", image_file});
        const Finished nvcc = run_tool({arguments, toolchain.environment(), place}, compile_seconds);
        if (nvcc.ending.succeeded()) return;
        require_healthy_machine();
        throw MachineError(fmt::format("CUDA {} cannot compile kgrade's own kernels for sm_{}:\n{}",
                                       toolchain.cuda_version, architecture, trim(nvcc.output)));
    };
    const std::string key = instruments_key(toolchain, architecture, sources);
    return read_file(cached_folder("instruments", key, compile_into) / image_file);
}

}  // namespace kgrade
