// The worker's own reading of PTX, and of ptxas's report, which follows the first zero byte.
#include "device/kernel_table.hpp"

#include <algorithm>

#include "fuzz/promise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    const std::size_t end = std::min(text.find('\0'), size);
    for (const KernelInfo& kernel : read_kernel_table(text.substr(0, end), text.substr(end))) {
        promise(kernel.declared_threads <= max_block_threads, "no kernel may have more threads than a block");
        promise(kernel.threads_by_registers() > 0, "registers leave room for some threads");
        promise(kernel.dynamic_shared_limit() <= default_shared_per_block, "more shared memory must be asked for");
        for (const wire::Parameter& parameter : kernel.parameters)
            promise(parameter.offset + parameter.bytes <= kernel.parameter_bytes, "parameters lie within their block");
    }
    return 0;
}
