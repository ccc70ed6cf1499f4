// Calls the solution once on the real CUDA runtime, for cuda-gdb, compute-sanitizer and ncu. The inputs are those that
// `kgrade check` uses. It judges nothing, and launches no kernel of its own.
#include <cuda_runtime.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <type_traits>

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
        if (*end != '\0' || end == &part[sign + 1] || value < 0 || value > INT_MAX) refuse(program);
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
    one.is_listed = false;
    one.sizes = parse_sizes(argv[1], argv[0]);
    return one;
}

std::size_t bytes_of(const Argument& argument) { return element_count(argument.shape) * size_of(argument.type); }

/// Starts `kgrade inputs`, which writes the values that no recipe makes.
FILE* ask_for_inputs(const Case& one) {
    // Through the environment, no path needs quoting.
    setenv("NATIVE_KGRADE", KGRADE_PROGRAM, 1);
    setenv("NATIVE_COURSE", KGRADE_COURSE, 1);
    setenv("NATIVE_ASSIGNMENT", assignment_name, 1);
    setenv("NATIVE_CASE", one.is_listed ? one.name.c_str() : describe_sizes(one, ",").c_str(), 1);
    return popen(R"("$NATIVE_KGRADE" inputs --course "$NATIVE_COURSE" -a "$NATIVE_ASSIGNMENT" "$NATIVE_CASE")", "r");
}

void read_inputs(std::vector<BoundArgument>& arguments, const Case& one) {
    FILE* const pipe = ask_for_inputs(one);
    bool complete = pipe != nullptr;
    for (BoundArgument& bound : arguments) {
        const std::size_t bytes = bytes_of(bound.argument);
        if (!complete || !bound.argument.has_values || bytes == 0) continue;
        complete = std::fread(bound.on_host.data(), 1, bytes, pipe) == bytes;
    }
    if (pipe != nullptr && pclose(pipe) == 0 && complete) return;
    std::fprintf(stderr, "These inputs come from `%s inputs`, which failed.\n", KGRADE_PROGRAM);
    std::exit(1);
}

/// With their values in host memory.
std::vector<BoundArgument> arguments_of(const Case& one) {
    std::vector<BoundArgument> arguments;
    bool lacks_recipe = false;
    for (const Argument& argument : arguments_at(one.sizes)) {
        Values values;
        if (argument.has_values || argument.passing != Passing::device_buffer) {
            values.resize((bytes_of(argument) + sizeof(ValueGroup) - 1) / sizeof(ValueGroup));
        }
        if (is_size(argument, one)) {
            const int size = static_cast<int>(one.sizes.at(argument.name));
            std::memcpy(values.data(), &size, sizeof size);
        } else if (one.recipes.count(argument.name) > 0) {
            const Recipe& recipe = one.recipes.at(argument.name);
            for (std::size_t group = 0; group < values.size(); ++group) values[group] = value_group(recipe, group);
        } else if (argument.has_values) {
            lacks_recipe = true;
        }
        arguments.push_back({argument, std::move(values)});
    }
    if (lacks_recipe) read_inputs(arguments, one);
    return arguments;
}

void place(BoundArgument& bound) {
    const Argument& argument = bound.argument;
    if (argument.passing != Passing::device_buffer) {
        bound.address = bound.on_host.data();
        return;
    }
    // Of the exact size, and an output left unset, so that compute-sanitizer sees every stray access.
    const std::size_t bytes = bytes_of(argument);
    if (bytes == 0) return;
    require(cudaMalloc(&bound.address, bytes), "allocating the arrays");
    if (!argument.has_values) return;
    require(cudaMemcpy(bound.address, bound.on_host.data(), bytes, cudaMemcpyHostToDevice), "copying an input");
    bound.on_host = Values();
}

/// What `kgrade_call` takes for one argument.
void* pointer_to(BoundArgument& bound) {
    if (bound.argument.passing == Passing::value) return bound.address;
    return &bound.address;
}

template <class Element>
void print_start(const Argument& output, const void* start) {
    constexpr std::size_t most_shown = 8;
    const std::size_t count = element_count(output.shape);
    std::vector<Element> values(std::min(count, most_shown));
    if (count > 0) {
        require(cudaMemcpy(values.data(), start, values.size() * sizeof(Element), cudaMemcpyDefault),
                "reading an output");
    }
    std::printf("%s =", output.name.c_str());
    for (const Element value : values) {
        if constexpr (std::is_integral_v<Element>) {
            std::printf(" %s", std::to_string(value).c_str());
        } else {
            std::printf(" %g", static_cast<double>(value));
        }
    }
    if (count > most_shown) std::printf(" ...");
    std::printf("\n");
}

void run(const Case& one) {
    std::printf("%s: %s\n", one.name.c_str(), describe_sizes(one, " ").c_str());
    std::fflush(stdout);
    std::vector<BoundArgument> arguments = arguments_of(one);
    require(cudaFree(nullptr), "starting (this program needs a GPU; kgrade check does not)");

    std::vector<void*> pointers;
    for (BoundArgument& bound : arguments) {
        place(bound);
        pointers.push_back(pointer_to(bound));
    }

    kgrade_call(pointers.data());
    require(cudaGetLastError(), "the kernels were being launched");
    require(cudaDeviceSynchronize(), "the kernels were running");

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
