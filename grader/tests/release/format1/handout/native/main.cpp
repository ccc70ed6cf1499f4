// Calls `solve` once on the real CUDA runtime, for cuda-gdb, compute-sanitizer and ncu. The inputs are those that
// `kgrade check` generates. It judges nothing, and launches no kernel of its own.
#include <cuda_runtime.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "assignment.hpp"

namespace kgrade::native {
namespace {

using Values = std::vector<ValueGroup>;

void require(cudaError_t error, const char* doing) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "CUDA error while %s: %s\n", doing, cudaGetErrorString(error));
    std::exit(1);
}

std::string describe(const Case& one, const char* separator) {
    std::string text;
    for (const Argument& argument : arguments_at(one.sizes)) {
        if (argument.role == Role::size)
            text += (text.empty() ? "" : separator) + argument.name + "=" + std::to_string(one.sizes.at(argument.name));
    }
    return text;
}

[[noreturn]] void refuse(const char* program) {
    std::fprintf(stderr, "usage: %s [CASE | %s]\nThe cases are", program, describe(free_shape, ",").c_str());
    for (const Case& one : public_cases) std::fprintf(stderr, " %s", one.name.c_str());
    std::fprintf(stderr, ".\n");
    std::exit(2);
}

Case chosen_case(int argc, char** argv) {
    if (argc == 1) return public_cases.front();
    if (argc > 2) refuse(argv[0]);
    for (const Case& one : public_cases) {
        if (one.name == argv[1]) return one;
    }
    Case one{free_shape.name, {}, free_shape.recipes};
    std::istringstream parts(argv[1]);
    for (std::string part; std::getline(parts, part, ',');) {
        const std::size_t sign = part.find('=');
        if (sign == std::string::npos || free_shape.sizes.count(part.substr(0, sign)) == 0) refuse(argv[0]);
        char* end = nullptr;
        const long value = std::strtol(&part[sign + 1], &end, 10);
        if (*end != '\0' || value < 1 || value > INT_MAX) refuse(argv[0]);
        one.sizes[part.substr(0, sign)] = value;
    }
    if (one.sizes.size() != free_shape.sizes.size()) refuse(argv[0]);
    return one;
}

std::size_t bytes_of(const Argument& argument) { return element_count(argument.shape) * size_of(argument.type); }

Values values_of(const Argument& argument, const Case& one) {
    if (argument.role == Role::size) return {{{static_cast<std::uint32_t>(one.sizes.at(argument.name))}}};
    const Recipe& recipe = one.recipes.at(argument.name);
    Values values((bytes_of(argument) + sizeof(ValueGroup) - 1) / sizeof(ValueGroup));
    for (std::size_t group = 0; group < values.size(); ++group) values[group] = value_group(recipe, group);
    return values;
}

template <class Element>
void print_start(const Argument& output, const void* device) {
    std::vector<Element> values(std::min<std::size_t>(element_count(output.shape), 8));
    require(cudaMemcpy(values.data(), device, values.size() * sizeof(Element), cudaMemcpyDeviceToHost),
            "reading an output");
    std::printf("%s =", output.name.c_str());
    for (const Element value : values)
        std::printf(output.type == ElementType::int32 ? " %.0f" : " %g", static_cast<double>(value));
    std::printf(values.size() < element_count(output.shape) ? " ...\n" : "\n");
}

void run(const Case& one) {
    std::printf("%s: %s\n", one.name.c_str(), describe(one, " ").c_str());
    require(cudaFree(nullptr), "starting (this program needs a GPU; kgrade check does not)");
    const std::vector<Argument> arguments = arguments_at(one.sizes);
    std::deque<Values> on_host;
    std::vector<void*> arrays(arguments.size());
    std::vector<void*> passed(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        // Of the exact size, and an output left unset, so that compute-sanitizer sees every stray access.
        if (argument.role == Role::input || argument.role == Role::output) {
            require(cudaMalloc(&arrays[i], bytes_of(argument)), "allocating the arrays");
        } else {
            arrays[i] = on_host.emplace_back(values_of(argument, one)).data();
        }
        if (argument.role == Role::input)
            require(cudaMemcpy(arrays[i], values_of(argument, one).data(), bytes_of(argument), cudaMemcpyHostToDevice),
                    "copying an input");
        passed[i] = argument.role == Role::size || argument.role == Role::scalar ? arrays[i] : &arrays[i];
    }
    kgrade_call(passed.data());
    require(cudaGetLastError(), "solve was launching its kernels");
    require(cudaDeviceSynchronize(), "solve's kernels were running");
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (argument.role == Role::output && argument.type == ElementType::float32)
            print_start<float>(argument, arrays[i]);
        if (argument.role == Role::output && argument.type == ElementType::float64)
            print_start<double>(argument, arrays[i]);
        if (argument.role == Role::output && argument.type == ElementType::int32) print_start<int>(argument, arrays[i]);
        if (argument.role == Role::input || argument.role == Role::output) cudaFree(arrays[i]);
    }
}

}  // namespace
}  // namespace kgrade::native

/// The linker's --wrap=main puts this in place of any `main` that is left in the solution.
extern "C" int __wrap_main(int argc, char** argv) {
    kgrade::native::run(kgrade::native::chosen_case(argc, argv));
    return 0;
}
