// Everything that PTX text reaches on the emulator: the parser, the decoder and a short run of the first kernels.
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "emulator/emulator.hpp"
#include "ptx/parser.hpp"

namespace kgrade {
namespace {

/// A few of the module's own, and one that it lacks.
std::vector<std::string> kernels_to_launch(const std::string& text) {
    constexpr std::size_t most_kernels = 4;
    std::vector<std::string> kernels{"missing"};
    try {
        for (const ptx::Function& function : ptx::parse(text).functions) {
            if (function.is_kernel && kernels.size() < most_kernels) kernels.push_back(function.name);
        }
    } catch (const ptx::SyntaxError&) {
        kernels.emplace_back("unparsed");
    }
    return kernels;
}

Address allocate_floats(Device& device, const std::string& name, BufferRole role, const Shape& shape) {
    const Buffer buffer{.name = name, .role = role, .bytes = element_count(shape) * sizeof(float), .shape = shape};
    return device.allocate(buffer).value_or(0);
}

/// An input, an output and a size, as most kernels of the seeds take.
Bytes make_parameters(Device& device) {
    const Address input = allocate_floats(device, "in", BufferRole::input, {16, 16});
    const Address output = allocate_floats(device, "out", BufferRole::output, {256});
    const std::uint64_t values[] = {input, output, 64};
    Bytes parameters(sizeof values);
    std::memcpy(parameters.data(), values, sizeof values);
    return parameters;
}

void run_briefly(const DeviceCode& code, const std::string& kernel, CallMode mode) {
    const auto device = make_emulator({.multiprocessors = 1, .instruction_limit = 20'000});
    Launch launch{
        .module = device->load(code),
        .kernel = kernel,
        .grid = {2},
        .block = {40},  // A full warp and a partial one.
        .dynamic_shared = 256,
        .parameters = make_parameters(*device),
    };
    const Operation operation{std::move(launch)};
    device->begin_call(mode);
    device->run({&operation, 1});
    device->end_call();
}

}  // namespace
}  // namespace kgrade

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    const DeviceCode code{.ptx = std::string(data, data + size), .source_root = "/"};
    const CallMode mode = size % 8 == 0 ? CallMode::sampled : CallMode::checked;
    for (const std::string& kernel : kernels_to_launch(code.ptx)) run_briefly(code, kernel, mode);
    return 0;
}
