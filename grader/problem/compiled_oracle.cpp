#include "problem/compiled_oracle.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "compile/cache.hpp"
#include "problem/crash_guard.hpp"
#include "system/digest.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// One argument as the generated code sees it. `prelude` declares the same struct.
struct Source {
    const void* data;
    const void* (*make_group)(Source* source, long group);
    long count;
    long size;
    bool overrun;
};

constexpr std::string_view prelude = R"(#include <cmath>
struct kgrade_source {
    const void* data;
    const void* (*make_group)(kgrade_source* source, long group);
    long count;
    long size;
    bool overrun;
};
template <class Element>
struct kgrade_input {
    kgrade_source* source;
    Element operator[](long index) const {
        if (index < 0 || index >= source->count) return source->overrun = true, 0;
        if (source->data) return static_cast<const Element*>(source->data)[index];
        constexpr long per_group = 16 / sizeof(Element);
        return static_cast<const Element*>(source->make_group(source, index / per_group))[index % per_group];
    }
};
)";

/// Keeps the last group that was made, since sums mostly walk along a row.
struct LazySource : Source {
    const Recipe* recipe = nullptr;
    long held = -1;
    ValueGroup values{};
};

const void* make_group(Source* source, long group) {
    auto& lazy = *static_cast<LazySource*>(source);
    if (lazy.held != group) lazy.values = value_group(*lazy.recipe, group);
    lazy.held = group;
    return &lazy.values;
}

using Entry = void (*)(int output, bool wide, Source* const* sources, void* result, long first, long last);

std::string entry_code(const Assignment& assignment) {
    const std::vector<const Argument*> outputs = assignment.of_kind(ArgumentKind::output);
    std::string calls;
    for (std::size_t number = 0; number < outputs.size(); ++number) {
        std::vector<std::string> arguments;
        for (std::size_t i = 0; i < assignment.arguments.size(); ++i) {
            const Argument& argument = assignment.arguments[i];
            const std::string input =
                fmt::format("kgrade_input<{}>{{sources[{}]}}", traits_of(argument.type).cpp_name, i);
            if (argument.kind == ArgumentKind::input) arguments.push_back(input);
            if (argument.kind == ArgumentKind::scalar) arguments.push_back(input + "[0]");
            if (argument.kind == ArgumentKind::size) arguments.push_back(fmt::format("int(sources[{}]->size)", i));
            if (&argument == outputs[number]) arguments.emplace_back("result");
        }
        calls += fmt::format("    if (output == {}) oracle{}<Real>({}, first, last);\n", number,
                             outputs.size() == 1 ? "" : "_" + outputs[number]->name, join(arguments, ", "));
    }
    return fmt::format(R"(
#line 1 "the call generated from the spec"
template <class Real>
void kgrade_dispatch(int output, kgrade_source* const* sources, Real* result, long first, long last) {{
{}}}
extern "C" void kgrade_oracle(int output, bool wide, kgrade_source* const* sources, void* result, long first, long last) {{
    if (wide) kgrade_dispatch(output, sources, static_cast<double*>(result), first, last);
    else kgrade_dispatch(output, sources, static_cast<float*>(result), first, last);
}}
)",
                       calls);
}

std::string wanted_signatures(const Assignment& assignment) {
    const std::vector<const Argument*> outputs = assignment.of_kind(ArgumentKind::output);
    std::vector<std::string> lines;
    for (const Argument* output : outputs) {
        std::string parameters;
        for (const Argument& argument : assignment.arguments) {
            if (argument.kind == ArgumentKind::output && &argument != output) continue;
            const std::string type = &argument == output                    ? "Real*"
                                     : argument.kind == ArgumentKind::input ? "auto"
                                                                            : parameter_type(argument);
            parameters += fmt::format("{} {}, ", type, argument.name);
        }
        lines.push_back(fmt::format("  template <class Real> void oracle{}({}long first, long last)",
                                    outputs.size() == 1 ? "" : "_" + output->name, parameters));
    }
    return join(lines, "\n");
}

/// Throws an InputError that says what the oracle did.
template <class Real>
std::vector<double> run(Entry entry, int output, Source* const* sources, std::uint64_t count,
                        std::span<const std::uint64_t> indices, double& seconds) {
    constexpr bool wide = sizeof(Real) == sizeof(double);
    // Storing from element `first` on, not from the start, is the commonest slip. It lands in the fence.
    const FencedMemory room((indices.empty() ? count : 1) * sizeof(Real), count * sizeof(Real));
    auto* const stored = static_cast<Real*>(room.data());
    std::vector<double> values(indices.size());
    std::fill_n(stored, indices.empty() ? count : 1, 0);  // Keeps the page faults off the clock.
    const Clock::time_point start = Clock::now();
    const Crash crash = run_catching_crashes([&] {
        if (indices.empty()) entry(output, wide, sources, stored, 0, static_cast<long>(count));
        for (std::size_t i = 0; i < indices.size(); ++i) {
            *stored = 0;
            entry(output, wide, sources, stored, static_cast<long>(indices[i]), static_cast<long>(indices[i]) + 1);
            values[i] = *stored;
        }
    });
    seconds = seconds_since(start);
    if (crash.signal == SIGFPE)
        throw InputError("it divides a whole number by zero; keep zero out of the divisor's 'values'");
    if (crash.signal != 0 && room.in_fence(crash.address))
        throw InputError("it stores outside its output; element `at` belongs at index `at - first`");
    if (crash.signal != 0) throw InputError("it crashes on a bad address");
    if (indices.empty()) values.assign(stored, stored + count);
    return values;
}

class CompiledOracle : public Oracle {
public:
    CompiledOracle(const Toolchain& toolchain, Assignment assignment, const fs::path& source);
    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override;
    [[nodiscard]] std::string digest() const override { return digest_; }

private:
    Assignment assignment_;
    std::string file_;
    std::string digest_;
    std::shared_ptr<void> library_;
    void* entry_ = nullptr;
};

CompiledOracle::CompiledOracle(const Toolchain& toolchain, Assignment assignment, const fs::path& source)
    : assignment_(std::move(assignment)), file_(source.string()) {
    const std::string text = plain_spaces(decode_text(read_file(source)));
    digest_ = digest_of({text}).hex();
    const std::string entry = entry_code(assignment_);
    const fs::path folder = cached_folder(
        "oracles", digest_of({toolchain.fingerprint, prelude, text, entry}).hex(), [&](const fs::path& place) {
            write_file(place / "oracle.cpp", fmt::format("{}#line 1 \"oracle.cpp\"\n{}{}", prelude, text, entry));
            // No fused multiply-add: the float32 oracle stands for plain sequential arithmetic, alike on every machine.
            const Finished compiled = run_to_end(
                {{toolchain.host_compiler.string(), "-std=c++20", "-O2", "-ffp-contract=off", "-fno-strict-aliasing",
                  "-fno-diagnostics-show-caret", "-shared", "-fPIC", "oracle.cpp", "-o", "oracle.so"},
                 whole_environment(),
                 place},
                compile_seconds);
            if (compiled.ending.succeeded()) return;
            require_healthy_machine();
            throw InputError(fmt::format("{} does not compile:\n{}\nThe spec asks for:\n{}", file_,
                                         trim(compiled.output).substr(0, 3000), wanted_signatures(assignment_)));
        });
    void* library = dlopen((folder / "oracle.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw MachineError(fmt::format("cannot load the compiled oracle: {}", dlerror()));
    library_.reset(library, dlclose);
    entry_ = dlsym(library, "kgrade_oracle");
    if (entry_ == nullptr) throw MachineError(fmt::format("the cache is damaged; delete {}", folder.string()));
}

OracleAnswer CompiledOracle::answer(const OracleQuery& query) const {
    const auto& [output, sizes, inputs, precision, indices] = query;
    double seconds = 0;
    std::vector<LazySource> sources(assignment_.arguments.size());
    std::vector<Source*> pointers;
    std::uint64_t count = 0;
    int number = 0;
    for (const Argument& argument : assignment_.arguments) {
        LazySource& source = sources[pointers.size()];
        pointers.push_back(&source);
        if (argument.kind == ArgumentKind::size) source.size = sizes.at(argument.name);
        if (argument.name == output) count = element_count(argument.shape_at(sizes));
        if (argument.kind == ArgumentKind::output && count == 0) ++number;
        if (!argument.has_values()) continue;
        const Array& array = inputs.at(argument.name);
        source.count = static_cast<long>(array.count());
        source.data = array.bytes.empty() ? nullptr : array.bytes.data();
        source.recipe = array.recipe ? &*array.recipe : nullptr;
        source.make_group = make_group;
    }
    const auto entry = reinterpret_cast<Entry>(entry_);
    std::vector<double> result;
    try {
        result = (precision == Precision::float32 ? run<float> : run<double>)(entry, number, pointers.data(), count,
                                                                              indices, seconds);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{} fails when {}: {}", file_, assignment_.describe(sizes), error.what()));
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (!sources[i].overrun) continue;
        throw InputError(fmt::format("{} reads outside {} when {}", file_, assignment_.arguments[i].name,
                                     assignment_.describe(sizes)));
    }
    return {result, seconds};
}

}  // namespace

std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const fs::path& source) {
    return std::make_shared<CompiledOracle>(toolchain, assignment, source);
}

}  // namespace kgrade
