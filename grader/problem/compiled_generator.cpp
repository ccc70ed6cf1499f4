#include "problem/compiled_generator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/live_code.hpp"
#include "problem/oracle.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Source N is the Nth argument that is no plain output.
StaffEntry generator_entry(const Assignment& assignment) {
    StaffParameters parameters;
    std::size_t place = 0;
    for (const Argument& argument : assignment.arguments) {
        if (argument.kind == ArgumentKind::output) continue;
        const std::string element = staff_element_name(argument.type);
        const std::string array = fmt::format("kgrade_array<{}>(call.sources[{}])", element, place);
        if (argument.kind == ArgumentKind::size) parameters.add_constant(argument, place);
        if (argument.kind == ArgumentKind::scalar) parameters.add(element + "& " + argument.name, "*" + array);
        if (argument.is_array()) parameters.add("auto " + argument.name, array);
        ++place;
    }
    const std::vector<std::string> calls{"::generate(kgrade_random, kgrade_pattern, arguments...)",
                                         "::generate(kgrade_random, arguments...)"};
    return {
        .role = "generator",
        .function = "generate",
        .prelude = "generator_prelude.hpp",
        .code = "static kgrade::Random kgrade_random;\nstatic std::string kgrade_pattern;\n" +
                parameters.call_code("kgrade_generate", "generate", calls) +
                R"(constexpr bool kgrade_fits = decltype(kgrade_generate<void>({}))::value;
extern const bool kgrade_is_one_pass = true;
void kgrade_run(const kgrade_call& call) {
    kgrade_pattern = call.pattern;
    kgrade_generate<void>(call);
}
)",
        .wanted_signatures = fmt::format("  void generate(kgrade::Random& random, std::string_view pattern, {})",
                                         parameters.declarations()),
    };
}

/// Whether `word`, between these two parts of its line, is a source of values that no standard pins down.
bool is_unportable_draw(std::string_view before, std::string_view word, std::string_view after) {
    if (word == "time_since_epoch") return true;
    if (before.ends_with('.') || before.ends_with("->")) return false;
    const auto is_among = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::find(words, word) != words.end();
    };
    const bool is_standard = before.ends_with("std::") || before.ends_with("ranges::");
    if (word.ends_with("_distribution")) return is_standard || after.starts_with('<');
    if (is_among({"shuffle", "sample"})) return is_standard;
    if (is_among({"rand", "drand48", "lrand48"})) return after.starts_with("()");
    if (word == "time")
        return after.starts_with("(0)") || after.starts_with("(NULL)") || after.starts_with("(nullptr)");
    return is_among({"random_device", "default_random_engine", "random_shuffle"});
}

void require_portable_draws(const StaffSource& source) {
    const std::string code = live_code(source.text);
    std::size_t number = 0;
    for (const std::string_view line : split(code, '\n')) {
        ++number;
        for (std::size_t at = 0; at < line.size(); ++at) {
            const std::string_view word = leading_word(line.substr(at));
            if (is_unportable_draw(line.substr(0, at), word, line.substr(at + word.size()))) {
                throw InputError(fmt::format(
                    "{}: {} gives other values on other machines, so students could not make the same inputs; use "
                    "random.integer, random.real, random.normal, random.chance or random.shuffle",
                    source.place(number), word));
            }
            at += word.size();
        }
    }
}

/// The line that assigns to elements of `array`, if only one does; else 0.
std::size_t line_that_stores(const StaffSource& source, const std::string& array) {
    const std::string code = live_code(source.text);
    std::vector<std::size_t> found;
    std::size_t number = 0;
    for (const std::string_view line : split(code, '\n')) {
        ++number;
        const std::size_t at = line.find(" " + array + "[");
        if (at != std::string_view::npos && contains(line.substr(at), "] = ")) found.push_back(number);
    }
    return found.size() == 1 ? found.front() : 0;
}

/// From staff's type to the argument's.
Array as_argument(const Array& recipe, std::vector<std::byte> bytes) {
    Array held{.type = staff_element_type(recipe.type), .shape = recipe.shape, .bytes = std::move(bytes)};
    if (held.type == recipe.type) return held;
    return Array::from_values(recipe.type, recipe.shape, held.values());
}

class CompiledGenerator : public InputSource {
public:
    CompiledGenerator(const Toolchain& toolchain, const Assignment& assignment, StaffSource source,
                      const StaffLimits& limits)
        : program_(toolchain, std::move(source), generator_entry(assignment), limits) {}

    [[nodiscard]] Dataset data_for(const Assignment& assignment, const Case& one,
                                   std::string_view seed) const override {
        std::string when = assignment.describe(one.sizes);
        if (!one.pattern.empty()) when += fmt::format(" and the pattern is \"{}\"", one.pattern);
        Dataset dataset = run(assignment, one, seed, when);
        // Students make the public values again. A small case shows cheaply whether they can.
        if (seed == public_seed && one.scale == Scale::small) {
            require_same_values(dataset.inputs, run(assignment, one, seed, when).inputs, when);
        }
        return dataset;
    }

private:
    void require_same_values(const Arrays& first, const Arrays& second, const std::string& when) const {
        for (const auto& [name, array] : first) {
            const Array& again = second.at(name);
            if (array.bytes == again.bytes) continue;
            const std::vector<std::byte> bytes = array.spelled_out().bytes;
            const std::vector<std::byte> other_bytes = again.spelled_out().bytes;
            const auto place = std::ranges::mismatch(bytes, other_bytes).in1;
            const std::int64_t index = (place - bytes.begin()) / static_cast<std::int64_t>(size_of(array.type));
            throw OracleError(fmt::format(
                "{}: the generator gives another {} each time when {}, but may depend only on `random`; look for a "
                "variable that is never set, an address, the clock or threads",
                program_.source().place(line_that_stores(program_.source(), name)),
                element_name(name, array.shape, index), when));
        }
    }

    [[nodiscard]] Dataset run(const Assignment& assignment, const Case& one, std::string_view seed,
                              const std::string& when) const {
        Dataset dataset = RecipeInputs().data_for(assignment, one, seed);
        StaffCall call(oracle_program::Task::generate, when);
        for (const Argument& argument : assignment.arguments) {
            if (argument.kind == ArgumentKind::output) continue;
            call.argument(argument, one.sizes, dataset.inputs).is_writable = true;
        }
        // No argument has this name, so no recipe has this seed.
        const Digest key = digest_of({seed, assignment.name, one.name, "the generator"});
        call.request.random_key = key.high;
        call.request.random_stream = key.low;
        call.pattern = one.pattern;
        call.flops = static_cast<double>(evaluate(assignment.work.flops, one.sizes));

        StaffReply reply = program_.run(call);
        for (std::size_t place = 0; place < reply.parcels.size(); ++place) {
            const auto input = dataset.inputs.find(call.arrays()[place].name);
            if (input == dataset.inputs.end() || reply.parcels[place].empty()) continue;
            input->second = as_argument(input->second, std::move(reply.parcels[place]));
        }
        return dataset;
    }

    StaffProgram program_;
};

}  // namespace

std::shared_ptr<const InputSource> compile_generator(const Toolchain& toolchain, const Assignment& assignment,
                                                     const fs::path& source, const StaffLimits& limits) {
    StaffSource read = StaffSource::read(source);
    require_portable_draws(read);
    return std::make_shared<CompiledGenerator>(toolchain, assignment, std::move(read), limits);
}

void require_known_patterns(const Assignment& assignment, const fs::path& spec_file, const fs::path& generator) {
    const bool exists = fs::exists(generator);
    const std::string code = exists ? live_code(StaffSource::read(generator).text) : std::string();
    for (const Case& one : assignment.cases) {
        const std::string quoted = fmt::format("\"{}\"", one.pattern);
        if (one.pattern.empty() || contains(code, quoted)) continue;
        throw InputError(fmt::format("{}:{}: the case {} asks for the pattern {}, but {} {}", spec_file.string(),
                                     one.pattern_line, one.name, quoted, generator.string(),
                                     exists ? "never mentions it" : "does not exist"));
    }
}

}  // namespace kgrade
