// The outline and the canonical form of PTX, and ptxas's report, which follows the first zero byte.
#include "device/kernel_table.hpp"

#include <algorithm>

#include "fuzz/promise.hpp"
#include "ptx/canonical_form.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    const std::size_t end = std::min(text.find('\0'), size);
    const std::string code(text.substr(0, end));
    promise(ptx::canonical_form("// a\n" + code) == ptx::canonical_form(code), "a comment leaves the canonical form");
    for (const KernelInfo& kernel : read_kernel_table(code, text.substr(end))) {
        promise(kernel.declared_threads <= max_block_threads, "no kernel may have more threads than a block");
        promise(kernel.threads_by_registers() > 0, "registers leave room for some threads");
        promise(kernel.dynamic_shared_limit() <= default_shared_per_block, "more shared memory must be asked for");
        for (const wire::Parameter& parameter : kernel.parameters) {
            promise(parameter.offset + parameter.bytes <= kernel.parameter_bytes, "parameters lie within their block");
        }
    }
    return 0;
}
