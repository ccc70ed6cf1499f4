#include "tuning/native_solve.hpp"

#include <fmt/core.h>

#include <cstring>
#include <optional>
#include <string>

#include "problem/bound_arguments.hpp"
#include "system/error.hpp"
#include "tuning/native_card.hpp"

namespace kgrade {
namespace {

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
            if (!argument.on_device() || argument.count() == 0) continue;
            if (argument.has_values()) {
                fill(argument.address, inputs.at(argument.name));
            } else {
                gpu_.poison(argument.address);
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
        const BoundArgument& argument = arguments_.at(output.name);
        const std::size_t size = size_of(output.type);
        const std::size_t count = output.want.size();
        Array got{.type = output.type, .shape = {static_cast<std::int64_t>(count)}};
        got.bytes.resize(count * size);
        if (output.indices.empty()) got.shape = output.shape;
        if (output.indices.empty() && count > 0) read(argument, 0, got.bytes);
        for (std::size_t place = 0; place < output.indices.size(); ++place) {
            read(argument, output.indices[place] * size, std::span(got.bytes).subspan(place * size, size));
        }
        return got;
    }

private:
    void read(const BoundArgument& argument, std::uint64_t offset, std::span<std::byte> into) const {
        if (argument.on_device()) return gpu_.fetch(argument.address + offset, into);
        std::memcpy(into.data(), &argument.host_bytes[offset], into.size());
    }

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

/// What is wrong with the outputs, if anything, in words that follow "gives".
std::optional<std::string> fault_in_outputs(const Trial& trial, const CardArguments& arguments) {
    Arrays got;
    for (const Expectation& output : trial.outputs) {
        got[output.name] = arguments.fetch(output);
        const Comparison comparison = trial.check(output, got.at(output.name));
        if (comparison.wrong + comparison.unwritten > 0) return "a wrong " + output.name;
    }
    const std::optional<std::string> objection = trial.objection(got);
    if (!objection) return std::nullopt;
    return fmt::format("an answer that the checker refuses ({})", *objection);
}

}  // namespace

Timing check_and_time(NativeCard& card, const Problem& problem, const Trial& trial,
                      const std::vector<NativeSolve>& solves) {
    const Assignment& assignment = problem.assignment();
    const Sizes& sizes = trial.info.sizes;

    card.release_buffers();
    CardArguments arguments(card, assignment, sizes);

    std::vector<NativeCall> calls;
    for (const NativeSolve& solve : solves) {
        calls.push_back(arguments.call_of(*solve.code));
        arguments.load(trial.inputs);
        card.run(calls.back());
        if (!solve.solves) continue;
        if (const std::optional<std::string> fault = fault_in_outputs(trial, arguments)) {
            throw MachineError(
                fmt::format("{} gives {} at {}", solve.code->file(), *fault, assignment.describe(sizes)));
        }
    }

    // This code is trusted, so it gets new values only where they cost nothing.
    Arrays inputs = trial.inputs;
    ValueSteps fresh_values{.load = [&] { arguments.load(inputs); }};
    if (!problem.has_generator()) fresh_values.draw = [&] { inputs = problem.fresh_inputs(trial); };
    Timing timing = card.time(calls, fresh_values);
    timing.flops = trial.flops;
    timing.bytes = trial.bytes;
    return timing;
}

}  // namespace kgrade
