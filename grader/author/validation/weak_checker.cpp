#include <fmt/core.h>

#include <array>
#include <cmath>

#include "author/validation/guesses.hpp"
#include "author/validation/weak_data.hpp"
#include "author/validation/weakness.hpp"

namespace kgrade {
namespace {

/// What a faulty kernel may leave in every element of an output.
struct Garbage {
    const char* name;
    Number (*value)(ElementType type);
};

Number nan_or_poison(ElementType type) { return traits_of(type).is_integer ? highest_of(type) / 2 : NAN; }

const std::array garbage_kinds{
    Garbage{"is never written", nan_or_poison},
    Garbage{"holds its type's lowest value", lowest_of},
    Garbage{"holds its type's highest value", highest_of},
};

std::optional<Remark> remark_on_garbage(const std::vector<Trial>& trials, std::size_t number, const Garbage& garbage) {
    const std::string& name = trials.front().outputs[number].name;
    const auto passes_in = [&](const Trial& trial) {
        const Expectation& output = trial.outputs[number];
        const GuessResult result = try_guess(trial, output, [&](std::size_t) { return garbage.value(output.type); });
        if (result == GuessResult::fails) return Indication::absent;
        return result == GuessResult::passes ? Indication::suggestive : Indication::untestable;
    };
    try {
        if (!find_weak_cases(trials, passes_in)) return std::nullopt;
    } catch (const OracleError& error) {
        return Remark::error("checker", fmt::format("it fails where {} {}, so such a solution would get no grade: {}",
                                                    name, garbage.name, error.what()));
    }
    std::string message = fmt::format("it passes every case where {} {}.", name, garbage.name);
    if (std::isnan(garbage.value(trials.front().outputs[number].type))) {
        message += " That is a NaN, for which `error > limit` is false; write `!(error <= limit)`.";
    }
    // One of several outputs may be mere working space.
    if (trials.front().outputs.size() > 1) return Remark::warning("checker", std::move(message));
    return Remark::error("checker", std::move(message));
}

}  // namespace

std::vector<Remark> weak_checker(const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    for (std::size_t number = 0; number < trials.front().outputs.size(); ++number) {
        for (const Garbage& garbage : garbage_kinds) {
            std::optional<Remark> remark = remark_on_garbage(trials, number, garbage);
            if (!remark) continue;
            remarks.push_back(std::move(*remark));
            break;
        }
    }
    return remarks;
}

}  // namespace kgrade
