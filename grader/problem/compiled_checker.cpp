#include "problem/compiled_checker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/live_code.hpp"
#include "problem/trial.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// What `kgrade_output` takes, and `pass_output` adds.
constexpr std::size_t sources_per_output = 5;

StaffEntry checker_entry(const Assignment& assignment) {
    StaffParameters parameters;
    std::size_t place = 0;
    for (const Argument& argument : assignment.arguments) {
        if (!argument.is_output()) {
            parameters.add_constant(argument, place++);
            continue;
        }
        parameters.add("auto " + argument.name,
                       fmt::format("kgrade_output<{}>(call.sources + {})", staff_element_name(argument.type), place));
        place += sources_per_output;
    }
    return {
        .role = "checker",
        .function = "check",
        .prelude = "checker_prelude.hpp",
        .code = parameters.call_code("kgrade_check", "check",
                                     {"kgrade_object(std::string(::check(arguments...)).c_str())"}) +
                R"(constexpr bool kgrade_fits = decltype(kgrade_check<void>({}))::value;
extern const bool kgrade_is_one_pass = true;
void kgrade_run(const kgrade_call& call) { kgrade_check<void>(call); }
)",
        .wanted_signatures = fmt::format("  std::string check({})", parameters.declarations()),
    };
}

template <class Test>
Array flags_where(const Shape& shape, Test test) {
    Array flags{.type = ElementType::uint8, .shape = shape};
    flags.bytes.resize(flags.count());
    for (std::size_t i = 0; i < flags.bytes.size(); ++i) flags.bytes[i] = std::byte{test(i)};
    return flags;
}

/// One byte in 256 is the poison by chance, and a wider integer is where the answer has that value.
bool poison_may_be_right(const Array& answer) {
    if (size_of(answer.type) == 1) return true;
    for (std::uint64_t i = 0, count = answer.count(); i < count; ++i) {
        if (answer.is_unwritten(i)) return true;
    }
    return false;
}

void pass_output(StaffCall& call, const Trial& trial, const Expectation& output, const Array& got) {
    const std::string& name = output.name;
    const bool is_in_place = trial.inputs.contains(name);
    Array answer = Array::from_values(output.type, output.shape, output.want);
    const bool shows_gaps = !is_in_place && !poison_may_be_right(answer);
    call.lend(name, got);
    call.give(name + ".expected", std::move(answer));
    if (is_in_place) {
        call.lend(name + ".before", trial.inputs.at(name));
    } else {
        call.zeros(name + ".before", output.type, 0);
    }
    const auto is_close = [&](std::size_t i) {
        return within(output.bound, got.at(i), output.want[i], output.scale_at(i));
    };
    const auto is_written = [&](std::size_t i) { return !shows_gaps || !got.is_unwritten(i); };
    call.give(name, flags_where(output.shape, is_close));
    call.give(name, flags_where(output.shape, is_written));
}

/// The one line whose quoted texts make up more of `message` than any other's; else 0.
std::size_t line_with_words_of(std::string_view source, std::string_view message) {
    const std::string code = live_code(source);
    std::size_t best_line = 0;
    std::size_t most_letters = 0;
    std::size_t number = 0;
    for (const std::string_view line : split(code, '\n')) {
        ++number;
        const std::vector<std::string_view> pieces = split(line, '"');
        std::size_t letters = 0;
        for (std::size_t quoted = 1; quoted < pieces.size(); quoted += 2) {
            if (contains(message, pieces[quoted])) letters += pieces[quoted].size();
        }
        if (letters >= most_letters) best_line = letters > most_letters ? number : 0;
        most_letters = std::max(most_letters, letters);
    }
    return best_line;
}

class CompiledChecker : public Checker {
public:
    CompiledChecker(const Toolchain& toolchain, Assignment assignment, const fs::path& source,
                    const StaffLimits& limits)
        : assignment_(std::move(assignment)),
          program_(toolchain, StaffSource::read(source), checker_entry(assignment_), limits) {}

    [[nodiscard]] std::string place_of_message(const std::string& message) const override {
        return program_.source().place(line_with_words_of(program_.source().text, message));
    }

    [[nodiscard]] std::optional<std::string> objection(const Trial& trial, const Arrays& got) const override {
        constexpr std::size_t most_message_bytes = 2000;
        StaffCall call(oracle_program::Task::check, assignment_.describe(trial.info.sizes));
        call.flops = trial.flops;
        auto output = trial.outputs.begin();
        for (const Argument& argument : assignment_.arguments) {
            if (argument.is_output()) {
                pass_output(call, trial, *output++, got.at(argument.name));
            } else {
                call.argument(argument, trial.info.sizes, trial.inputs);
            }
        }
        const std::vector<std::byte> bytes = program_.run(call).parcels.at(0);
        if (bytes.empty()) return std::nullopt;
        const std::string_view message(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        return std::string(trim(message).substr(0, most_message_bytes));
    }

private:
    Assignment assignment_;
    StaffProgram program_;
};

}  // namespace

std::shared_ptr<const Checker> compile_checker(const Toolchain& toolchain, const Assignment& assignment,
                                               const fs::path& source, const StaffLimits& limits) {
    return std::make_shared<CompiledChecker>(toolchain, assignment, source, limits);
}

}  // namespace kgrade
