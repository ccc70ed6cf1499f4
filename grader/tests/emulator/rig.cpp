#include "rig.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "report/words.hpp"

namespace kgrade {
namespace {}  // namespace

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    REQUIRE_MESSAGE(file.good(), path);
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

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

Rig::Rig(const DeviceCode& code, CallMode mode, const EmulatorOptions& options)
    : device(make_emulator(options)), module(device->load(code)) {
    device->begin_call(mode);
}

Address Rig::input(const std::string& name, const Shape& shape) {
    std::vector<float> values(element_count(shape));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = input_at(static_cast<int>(i));
    const Address buffer =
        device->allocate({name, BufferRole::input, 4 * values.size(), ElementType::float32, shape}).value_or(0);
    device->store(buffer, std::as_bytes(std::span(values)));
    return buffer;
}

Address Rig::output(const std::string& name, const Shape& shape) {
    return device->allocate({name, BufferRole::output, 4 * element_count(shape), ElementType::float32, shape})
        .value_or(0);
}

Address Rig::scratch(std::uint64_t bytes) { return device->allocate({.bytes = bytes}).value_or(0); }

Address Rig::zeroed(std::uint64_t bytes) {
    const Address buffer = scratch(bytes);
    run({Fill{{buffer}, {bytes}, 0}});
    return buffer;
}

bool Rig::run(Operation operation) { return device->run({&operation, 1}); }

void Rig::append(std::vector<std::byte>& parameters, const void* value, std::size_t size) {
    const std::size_t alignment = std::min<std::size_t>(size, 8);
    const std::size_t at = (parameters.size() + alignment - 1) / alignment * alignment;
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
    for (std::string line; std::getline(lines, line);)
        text += (text.empty() ? "" : "\n") + line.substr(0, line.find(':'));
    return text;
}

std::string Rig::report() {
    observations = device->end_call();
    std::string text;
    for (const Finding& finding : observations.findings) {
        const char* severity = finding.severity == Severity::error     ? "error"
                               : finding.severity == Severity::warning ? "warning"
                                                                       : "note";
        text += fmt::format("{}{} {}", text.empty() ? "" : "\n", severity, name_of(finding.kind));
        for (const SourceLine& line : {finding.where, finding.related}) {
            if (line.line != 0) text += " @" + marker_at(line);
        }
        text += ": " + words_for(finding).message;
    }
    return text;
}

void Rig::check(Address buffer, int count, const std::function<float(int)>& expected) {
    const std::vector<float> values = read(buffer, count);
    int i = 0;
    while (i < count - 1 && values[i] == expected(i)) ++i;
    INFO("element ", i);
    CHECK(values[i] == expected(i));
}

std::string report_on(const std::string& file, const std::string& kernel, Config config, int n,
                      const std::function<float(int)>& expected) {
    INFO("kernel ", kernel);
    Rig rig(compiled(file));
    const Address in = rig.input("in", {n}), out = rig.output("out", {n});
    const bool finished = rig.launch(kernel, config, in, out, n);
    if (expected) {
        CHECK(finished);
        rig.check(out, n, expected);
    }
    return rig.report();
}

}  // namespace kgrade
