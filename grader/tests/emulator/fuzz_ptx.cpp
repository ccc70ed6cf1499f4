// A libFuzzer target for everything that PTX text reaches: the parser, the decoder and a short run of each kernel.
// docs/emulator.md has the command.
#include <cstring>

#include "emulator/emulator.hpp"
#include "ptx/parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    const DeviceCode code{.ptx = std::string(data, data + size), .source_root = "/"};
    std::vector<std::string> kernels{"missing"};
    try {
        for (const ptx::Function& function : ptx::parse(code.ptx).functions) {
            if (function.is_kernel && kernels.size() < 4) kernels.push_back(function.name);
        }
    } catch (const ptx::SyntaxError&) {
        kernels.emplace_back("unparsed");
    }
    for (const std::string& kernel : kernels) {
        const auto device = make_emulator({.multiprocessors = 1, .instruction_limit = 20'000});
        Launch launch{device->load(code), kernel, {2}, {40}, 256};
        const Address arguments[] = {
            device->allocate({"in", BufferRole::input, 1024, ElementType::float32, {16, 16}}).value_or(0),
            device->allocate({"out", BufferRole::output, 1024, ElementType::float32, {256}}).value_or(0), 64};
        launch.parameters.resize(sizeof arguments);
        std::memcpy(launch.parameters.data(), arguments, sizeof arguments);
        const Operation operation{std::move(launch)};
        device->begin_call(size % 8 == 0 ? CallMode::sampled : CallMode::checked);
        device->run({&operation, 1});
        device->end_call();
    }
    return 0;
}
