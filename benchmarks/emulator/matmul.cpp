// Runs matmul.cu's PTX, from standard input, on matrices of ones with every check on.
#include <algorithm>
#include <cstring>
#include <iostream>
#include <iterator>

#include "emulator/emulator.hpp"

int main() {
    using namespace kgrade;
    constexpr int n = 256;
    constexpr int tile = 16;
    const auto device = make_emulator({});
    const ModuleId module = device->load({.ptx = {std::istreambuf_iterator<char>(std::cin), {}}, .source_root = "/"});
    const auto matrix = [&](const char* name, BufferRole role) {
        return device->allocate({.name = name, .role = role, .bytes = sizeof(float) * n * n, .shape = {n, n}})
            .value_or(0);
    };
    const Address arguments[] = {matrix("a", BufferRole::input), matrix("b", BufferRole::input),
                                 matrix("c", BufferRole::output), n};
    for (const Address input : {arguments[0], arguments[1]}) device->generate(input, {.low = 1, .high = 1});
    Launch launch{.module = module, .kernel = "matmul", .grid = {n / tile, n / tile}, .block = {tile, tile}};
    launch.parameters.resize(sizeof arguments);
    std::memcpy(launch.parameters.data(), arguments, sizeof arguments);
    const Operation operation{launch};

    device->begin_call(CallMode::checked);
    device->run({&operation, 1});
    const Observations seen = device->end_call();
    std::vector<float> product(std::size_t{n} * n);
    device->fetch(arguments[2], std::as_writable_bytes(std::span(product)));
    std::cerr << "checked:";
    for (const Check check : seen.checks) std::cerr << ' ' << name_of(check) << ';';
    std::cerr << '\n';
    return seen.findings.empty() && std::count(product.begin(), product.end(), n) == std::ssize(product) ? 0 : 1;
}
