// Calls `solve` once on the real CUDA runtime, for cuda-gdb, compute-sanitizer and ncu. The inputs are those that
// `kgrade check` generates. It judges nothing, and launches no kernel of its own.
#include <cuda_runtime.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "assignment.hpp"

namespace kgrade::native {
namespace {

using Values = std::vector<ValueGroup>;

/// An argument with its memory.
struct BoundArgument {
    Argument argument;
    Values on_host;
    void* address = nullptr;
};

void require(cudaError_t error, const char* doing) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "CUDA error while %s: %s\n", doing, cudaGetErrorString(error));
    std::exit(1);
}

bool is_size(const Argument& argument, const Case& one) { return one.sizes.count(argument.name) > 0; }

std::string describe_sizes(const Case& one, const char* separator) {
    std::string text;
    for (const Argument& argument : arguments_at(one.sizes)) {
        if (!is_size(argument, one)) continue;
        if (!text.empty()) text += separator;
        text += argument.name + "=" + std::to_string(one.sizes.at(argument.name));
    }
    return text;
}

[[noreturn]] void refuse(const char* program) {
    std::fprintf(stderr, "usage: %s [CASE | %s]\nThe cases are", program, describe_sizes(free_shape, ",").c_str());
    for (const Case& one : public_cases) std::fprintf(stderr, " %s", one.name.c_str());
    std::fprintf(stderr, ".\n");
    std::exit(2);
}

/// Reads "m=8,n=10,k=4", which must give every size.
Sizes parse_sizes(const char* text, const char* program) {
    Sizes sizes;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, ',');) {
        const std::size_t sign = part.find('=');
        const std::string name = part.substr(0, sign);
        if (sign == std::string::npos || free_shape.sizes.count(name) == 0) refuse(program);
        char* end = nullptr;
        const long value = std::strtol(&part[sign + 1], &end, 10);
        if (*end != '\0' || value < 1 || value > INT_MAX) refuse(program);
        sizes[name] = value;
    }
    if (sizes.size() != free_shape.sizes.size()) refuse(program);
    return sizes;
}

Case chosen_case(int argc, char** argv) {
    if (argc == 1) return public_cases.front();
    if (argc > 2) refuse(argv[0]);
    for (const Case& one : public_cases) {
        if (one.name == argv[1]) return one;
    }
    Case one = free_shape;
    one.sizes = parse_sizes(argv[1], argv[0]);
    return one;
}

std::size_t bytes_of(const Argument& argument) { return element_count(argument.shape) * size_of(argument.type); }

Values values_of(const Argument& argument, const Case& one) {
    Values values((bytes_of(argument) + sizeof(ValueGroup) - 1) / sizeof(ValueGroup));
    if (is_size(argument, one)) {
        const int size = static_cast<int>(one.sizes.at(argument.name));
        std::memcpy(values.data(), &size, sizeof size);
        return values;
    }
    const Recipe& recipe = one.recipes.at(argument.name);
    for (std::size_t group = 0; group < values.size(); ++group) values[group] = value_group(recipe, group);
    return values;
}

void allocate_and_fill(BoundArgument& bound, const Case& one) {
    const Argument& argument = bound.argument;
    if (argument.passing != Passing::device_buffer) {
        bound.on_host = values_of(argument, one);
        bound.address = bound.on_host.data();
        return;
    }
    // Of the exact size, and an output left unset, so that compute-sanitizer sees every stray access.
    require(cudaMalloc(&bound.address, bytes_of(argument)), "allocating the arrays");
    if (argument.is_output) return;
    const Values values = values_of(argument, one);
    require(cudaMemcpy(bound.address, values.data(), bytes_of(argument), cudaMemcpyHostToDevice), "copying an input");
}

/// What `kgrade_call` takes for one argument.
void* pointer_to(BoundArgument& bound) {
    if (bound.argument.passing == Passing::value) return bound.address;
    return &bound.address;
}

template <class Element>
void print_start(const Argument& output, const void* device) {
    constexpr std::size_t most_shown = 8;
    const std::size_t count = element_count(output.shape);
    std::vector<Element> values(std::min(count, most_shown));
    require(cudaMemcpy(values.data(), device, values.size() * sizeof(Element), cudaMemcpyDeviceToHost),
            "reading an output");
    const char* const format = traits_of(output.type).is_integer ? " %.0f" : " %g";
    std::printf("%s =", output.name.c_str());
    for (const Element value : values) std::printf(format, static_cast<double>(value));
    if (count > most_shown) std::printf(" ...");
    std::printf("\n");
}

void run(const Case& one) {
    std::printf("%s: %s\n", one.name.c_str(), describe_sizes(one, " ").c_str());
    require(cudaFree(nullptr), "starting (this program needs a GPU; kgrade check does not)");

    std::vector<BoundArgument> arguments;
    for (const Argument& argument : arguments_at(one.sizes)) arguments.push_back({argument, Values()});
    std::vector<void*> pointers;
    for (BoundArgument& bound : arguments) {
        allocate_and_fill(bound, one);
        pointers.push_back(pointer_to(bound));
    }

    kgrade_call(pointers.data());
    require(cudaGetLastError(), "solve was launching its kernels");
    require(cudaDeviceSynchronize(), "solve's kernels were running");

    for (const BoundArgument& bound : arguments) {
        const Argument& argument = bound.argument;
        if (argument.is_output) {
            visit_element_type(argument.type, [&](auto zero) { print_start<decltype(zero)>(argument, bound.address); });
        }
        if (argument.passing == Passing::device_buffer) cudaFree(bound.address);
    }
}

}  // namespace
}  // namespace kgrade::native

/// The linker's --wrap=main puts this in place of any `main` that is left in the solution.
extern "C" int __wrap_main(int argc, char** argv) {
    kgrade::native::run(kgrade::native::chosen_case(argc, argv));
    return 0;
}
