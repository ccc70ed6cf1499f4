#include "emulated_call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "report/words.hpp"
#include "system/arithmetic.hpp"
#include "system/files.hpp"

namespace kgrade {

DeviceCode compiled(const std::string& name) {
    return {.ptx = read_file(BUILD_FOLDER "/" + name + ".ptx"), .source_root = SOURCE_FOLDER "/kernels/"};
}

DeviceCode handwritten(const std::string& body, const std::string& declarations) {
    return {.ptx = ".version 8.0\n.target sm_80\n.address_size 64\n" + declarations +
                   "\n.visible .entry k(.param .u64 out) {\n.reg .b32 %r<9>; .reg .b64 %out, %d<9>; .reg .pred %p<9>;\n"
                   "ld.param.u64 %out, [out];\n" +
                   body + "\nret;\n}\n"};
}

float input_sum(int first, int count, int step) {
    float sum = 0;
    for (int i = 0; i < count; ++i) sum += input_at(first + i * step);
    return sum;
}

EmulatedCall::EmulatedCall(const DeviceCode& code, CallMode mode, const EmulatorOptions& options)
    : device(make_emulator(options)), module(device->load(code)) {
    device->begin_call(mode);
}

Address EmulatedCall::float_array(const std::string& name, BufferRole role, const Shape& shape) {
    const std::uint64_t bytes = sizeof(float) * element_count(shape);
    return device->allocate({.name = name, .role = role, .bytes = bytes, .shape = shape}).value_or(0);
}

Address EmulatedCall::input(const std::string& name, const Shape& shape) {
    std::vector<float> values(element_count(shape));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = input_at(static_cast<int>(i));
    const Address buffer = float_array(name, BufferRole::input, shape);
    device->store(buffer, std::as_bytes(std::span(values)));
    return buffer;
}

Address EmulatedCall::output(const std::string& name, const Shape& shape) {
    return float_array(name, BufferRole::output, shape);
}

Address EmulatedCall::scratch(std::uint64_t bytes) { return device->allocate({.bytes = bytes}).value_or(0); }

Address EmulatedCall::zeroed(std::uint64_t bytes) {
    const Address buffer = scratch(bytes);
    run({Fill{{buffer}, {bytes}, 0}});
    return buffer;
}

bool EmulatedCall::run(Operation operation) { return device->run({&operation, 1}); }

void EmulatedCall::append(std::vector<std::byte>& parameters, const void* value, std::size_t size) {
    const std::size_t alignment = std::min<std::size_t>(size, 8);
    const std::size_t at = round_up(parameters.size(), alignment);
    parameters.resize(at + size);
    std::memcpy(&parameters[at], value, size);
}

std::string marker_at(const SourceLine& where) {
    if (where.line == 0) return "";
    std::istringstream source(read_file(SOURCE_FOLDER "/kernels/" + where.file));
    std::string line;
    for (int i = 0; i < where.line; ++i) std::getline(source, line);
    const std::size_t comment = line.rfind("// ");
    return comment == std::string::npos ? std::to_string(where.line) : line.substr(comment + 3);
}

std::string headlines(const std::string& report) {
    std::istringstream lines(report);
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        if (!text.empty()) text += '\n';
        text += line.substr(0, line.find(':'));
    }
    return text;
}

std::string EmulatedCall::report() {
    observations = device->end_call();
    std::string text;
    for (const Finding& finding : observations.findings) {
        if (!text.empty()) text += '\n';
        text += fmt::format("{} {}", name_of(finding.severity), name_of(finding.kind));
        for (const SourceLine& line : {finding.where, finding.related}) {
            if (line.line != 0) text += " @" + marker_at(line);
        }
        text += ": " + words_for(finding).message;
    }
    return text;
}

void EmulatedCall::check(Address buffer, int count, const std::function<float(int)>& expected) {
    const std::vector<float> values = read(buffer, count);
    int i = 0;
    while (i < count - 1 && values[i] == expected(i)) ++i;
    INFO("element ", i);
    CHECK(values[i] == expected(i));
}

std::string report_on(const std::string& file, const std::string& kernel, Config config, int n,
                      const std::function<float(int)>& expected) {
    INFO("kernel ", kernel);
    EmulatedCall call(compiled(file));
    const Address in = call.input("in", {n}), out = call.output("out", {n});
    const bool finished = call.launch(kernel, config, in, out, n);
    if (expected) {
        CHECK(finished);
        call.check(out, n, expected);
    }
    return call.report();
}

}  // namespace kgrade
