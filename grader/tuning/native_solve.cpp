#include "tuning/native_solve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/bound_arguments.hpp"
#include "system/error.hpp"
#include "tuning/native_card.hpp"

namespace kgrade {
namespace {

/// As many as the oracle can give in a fraction of a second.
std::size_t elements_to_check(const Assignment& assignment, const Sizes& sizes) {
    constexpr std::uint64_t oracle_flops = 8'000'000;
    constexpr std::size_t fewest = 8;
    const Argument& output = *assignment.of_kind(ArgumentKind::output).at(0);
    const auto flops = static_cast<std::uint64_t>(evaluate(assignment.work.flops, sizes));
    const std::uint64_t flops_each = flops / element_count(output.shape_at(sizes)) + 1;
    return std::clamp<std::size_t>(oracle_flops / flops_each, fewest, stored_samples);
}

/// The arguments of one shape, on the card.
class CardArguments {
public:
    CardArguments(NativeCard& card, const Assignment& assignment, const Sizes& sizes)
        : gpu_(card.gpu()), arguments_(assignment, sizes) {
        for (BoundArgument& argument : arguments_) {
            if (!argument.on_device()) continue;
            // Inputs too stay writable: a change of protection adds microseconds to the next kernel's time.
            argument.address = card.allocate({
                .name = argument.name,
                .role = BufferRole::output,
                .bytes = argument.bytes(),
                .type = argument.type,
                .shape = argument.shape,
            });
        }
    }

    /// Also poisons the outputs.
    void load(const Arrays& inputs) {
        for (const BoundArgument& argument : arguments_) {
            if (argument.is_output()) {
                gpu_.poison(argument.address);
            } else if (argument.on_device()) {
                fill(argument.address, inputs.at(argument.name));
            }
        }
        arguments_.load_host_values(inputs);
        pointers_ = arguments_.call_pointers();
    }

    /// It passes whatever was loaded last.
    [[nodiscard]] NativeCall call_of(const NativeCode& code) const {
        const auto entry = code.function<void(void* const*)>("kgrade_call");
        return code.call([this, entry] { entry(pointers_.data()); });
    }

    /// The elements that `output` holds.
    [[nodiscard]] Array fetch(const Expectation& output) const {
        const Address start = arguments_.at(output.name).address;
        const std::size_t size = size_of(output.type);
        const std::size_t count = output.want.size();
        Array got{.type = output.type, .shape = {static_cast<std::int64_t>(count)}};
        got.bytes.resize(count * size);
        for (std::size_t place = 0; place < count; ++place) {
            gpu_.fetch(start + output.index_at(place) * size, std::span(got.bytes).subspan(place * size, size));
        }
        return got;
    }

private:
    void fill(Address buffer, const Array& values) {
        if (values.recipe) {
            gpu_.generate(buffer, *values.recipe);
        } else {
            gpu_.store(buffer, values.bytes);
        }
    }

    Gpu& gpu_;
    BoundArguments arguments_;
    std::vector<void*> pointers_;
};

/// Null if all are right.
const Expectation* first_wrong_output(const Trial& trial, const CardArguments& arguments) {
    for (const Expectation& output : trial.outputs) {
        const Comparison comparison = trial.check(output, arguments.fetch(output));
        if (comparison.wrong + comparison.unwritten > 0) return &output;
    }
    return nullptr;
}

}  // namespace

Timing check_and_time(NativeCard& card, const Problem& problem, const Sizes& sizes,
                      const std::vector<NativeSolve>& solves) {
    const Assignment& assignment = problem.assignment();
    const Case timed_case{.name = "bench", .sizes = sizes, .scale = Scale::timed};
    const Trial trial = problem.seeded_trial(timed_case, public_seed, elements_to_check(assignment, sizes));
    card.release_buffers();
    CardArguments arguments(card, assignment, sizes);

    std::vector<NativeCall> calls;
    for (const NativeSolve& solve : solves) {
        calls.push_back(arguments.call_of(*solve.code));
        arguments.load(trial.inputs);
        card.run(calls.back());
        if (!solve.solves) continue;
        if (const Expectation* wrong = first_wrong_output(trial, arguments)) {
            throw MachineError(
                fmt::format("{} gives a wrong {} at {}", solve.code->file(), wrong->name, assignment.describe(sizes)));
        }
    }

    Arrays inputs;
    const ValueSteps fresh_values{
        .draw = [&] { inputs = problem.fresh_inputs(trial.info); },
        .load = [&] { arguments.load(inputs); },
    };
    Timing timing = card.time(calls, fresh_values);
    timing.flops = trial.flops;
    timing.bytes = trial.bytes;
    return timing;
}

}  // namespace kgrade
