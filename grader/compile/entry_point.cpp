#include "compile/entry_point.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spec/course.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// int64_t and size_t are kinds of `long`, while CUDA's atomics take `long long`. The two are passed alike.
constexpr const char* either_long = R"(template <class T> struct kgrade_spelt { using type = T; };
template <> struct kgrade_spelt<long> { using type = long long; };
template <> struct kgrade_spelt<unsigned long> { using type = unsigned long long; };
template <class T> struct kgrade_spelt<T*> { using type = typename kgrade_spelt<T>::type*; };
template <class T> struct kgrade_spelt<const T> { using type = const typename kgrade_spelt<T>::type; };
inline kgrade_solve_type* kgrade_with_either_long(kgrade_solve_type* function) { return function; }
template <class... T, class = decltype(kgrade_solve = static_cast<void (*)(typename kgrade_spelt<T>::type...)>(nullptr))>
kgrade_solve_type* kgrade_with_either_long(void (*function)(T...)) {
    return reinterpret_cast<kgrade_solve_type*>(function);
}
)";

/// A template cannot pick one of several functions with the same name, so this spelling has an overload of its own.
std::string all_as_long(const std::string& types) {
    return fmt::format(R"(inline kgrade_solve_type* kgrade_with_either_long(void (*function)({})) {{
    return reinterpret_cast<kgrade_solve_type*>(function);
}}
)",
                       replace_all(types, "long long", "long"));
}

/// As a template it gives way to a student's own.
constexpr const char* textbook_calls = R"(#if CUDART_VERSION >= 13000
// Textbooks use this call, which CUDA 13 dropped.
template <class = void>
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
#endif
)";

/// Textbooks print these properties, which CUDA 13 left only as attributes.
constexpr const char* textbook_properties = R"(#ifdef __cplusplus
#include <cuda_runtime.h>
#if CUDART_VERSION >= 13000
struct kgrade_device_properties : cudaDeviceProp {
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
};
inline cudaError_t cudaGetDeviceProperties(kgrade_device_properties* all, int device) {
    const cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(all), device);
    if (error != cudaSuccess) return error;
    cudaDeviceGetAttribute(&all->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&all->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&all->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&all->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    return cudaDeviceGetAttribute(&all->computeMode, cudaDevAttrComputeMode, device);
}
#define cudaDeviceProp kgrade_device_properties
#endif
#endif
)";

/// Textbooks use the shuffles and votes that take no mask, which cards from sm_70 on lack. The toolkit's votes have
/// been declared under other names: see `own_program_options`.
constexpr const char* textbook_warp_calls = R"(#undef __any
#undef __all
#undef __ballot
#ifdef __CUDACC__
#define KGRADE_WITHOUT_MASK(call) \
    template <class T, class... Rest> \
    [[deprecated("kgrade supplies this, but nvcc needs " #call "_sync and a mask")]] \
    __device__ __forceinline__ auto call(T value, Rest... rest) { return call##_sync(__activemask(), value, rest...); }
KGRADE_WITHOUT_MASK(__any)
KGRADE_WITHOUT_MASK(__all)
KGRADE_WITHOUT_MASK(__ballot)
#endif
#if __CUDA_ARCH__ >= 700
KGRADE_WITHOUT_MASK(__shfl)
KGRADE_WITHOUT_MASK(__shfl_up)
KGRADE_WITHOUT_MASK(__shfl_down)
KGRADE_WITHOUT_MASK(__shfl_xor)
#endif
)";

bool reads_dropped_property(const std::string& text) {
    const std::string members = replace_all(text, "->", ".");
    return contains_any(
        members, {".clockRate", ".memoryClockRate", ".deviceOverlap", ".kernelExecTimeoutEnabled", ".computeMode"});
}

/// If one file does, all must have the same type.
bool needs_textbook_properties(const Submission& program) {
    const auto reads_one = [](const auto& file) { return reads_dropped_property(file.second); };
    return reads_dropped_property(program.text) || std::ranges::any_of(program.headers, reads_one);
}

/// The linker's --wrap=main gives the student's `main` this name. A unit with relocatable device code has its kernels
/// registered by a function that nvcc's device linker would write; the build puts the second one in its place.
constexpr const char* call_of_main = R"(extern "C" int __real_main(int, char**, char**);
extern "C" int kgrade_main(int count, char** words, char** environment) {
    return __real_main(count, words, environment);
}
extern "C" void kgrade_register_unit(void (*register_all)(void**)) {
    static void* handle;
    register_all(&handle);
}
)";

std::string definitions_of(const std::vector<Macro>& macros) {
    std::string text;
    for (const Macro& macro : macros) text += fmt::format("#define {} {}\n", macro.name, macro.value);
    return text;
}

std::string include_line(const std::filesystem::path& file) { return fmt::format("#include \"{}\"\n", file.string()); }

}  // namespace

std::string own_program_options() {
    // The renaming holds only in what nvcc includes by itself. Later headers have an __all of their own.
    return "--extended-lambda\n--expt-relaxed-constexpr\n"
           "-D__any=kgrade_dropped_any\n-D__all=kgrade_dropped_all\n-D__ballot=kgrade_dropped_ballot\n";
}

std::string unit_source(const std::filesystem::path& file, const Submission& program) {
    const std::string properties = needs_textbook_properties(program) ? textbook_properties : "";
    // What is graded must also build with the handout's own flags, for the course's card.
    const std::string warp_calls = program.units.empty() ? "" : textbook_warp_calls;
    return textbook_calls + properties + warp_calls + definitions_of(program.macros) + include_line(file);
}

EntryPoint::EntryPoint(const Assignment& assignment)
    : function_(assignment.function), signature_(assignment.signature()) {
    for (const Argument& argument : assignment.arguments) {
        parameter_types_.push_back(parameter_type(argument));
        const std::string_view header = traits_of(argument.type).cuda_header;
        if (!header.empty() && !contains(includes_, header)) includes_ += fmt::format("#include <{}>\n", header);
    }
}

Submission EntryPoint::empty_solution() const {
    return Submission::from_text(stub_name, includes_ + signature_ + " {}");
}

std::string EntryPoint::source(const std::filesystem::path& main_file, const Submission& submission) const {
    if (submission.has_main) return call_of_main + unit_source(main_file, submission);
    std::vector<std::string> values;
    values.reserve(parameter_types_.size());
    for (const std::string& type : parameter_types_) {
        values.push_back(fmt::format("*static_cast<{}*>(arguments[{}])", type, values.size()));
    }
    const std::string types = join(parameter_types_, ", ");
    const bool has_long = contains(types, "long");

    // All but the last line come first, out of reach of the student's macros.
    std::string text = fmt::format(R"(// Generated from the assignment's spec.
{}{}using kgrade_solve_type = void({});
extern kgrade_solve_type* kgrade_solve;
extern "C" void kgrade_call(void* const* arguments) {{
    kgrade_solve({});
}}
)",
                                   includes_, textbook_calls, types, join(values, ", "));
    if (has_long) text += either_long + all_as_long(types);
    text += definitions_of(submission.macros);

    const std::string address = has_long ? fmt::format("kgrade_with_either_long(::{})", function_) : function_;
    const std::string binding = fmt::format("#line {}\nkgrade_solve_type* kgrade_solve = {};\n", binding_line, address);
    if (submission.launcher.empty()) return text + include_line(main_file) + binding;
    return text + include_line(main_file.parent_path() / submission.launcher) + binding + include_line(main_file);
}

}  // namespace kgrade
