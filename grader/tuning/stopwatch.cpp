#include "tuning/stopwatch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/timed_runs.hpp"
#include "execution/hardware.hpp"
#include "problem/plan.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "tuning/track.hpp"

namespace kgrade {
namespace {

/// A benchmark can afford more than the stop rule's least.
constexpr std::size_t least_samples = 21;

bool settled(const std::vector<TimedRun>& samples) {
    return has_enough_runs(samples) && (samples.size() >= least_samples || samples[0].milliseconds > 50);
}

/// As many as the oracle can give in a fraction of a second.
std::size_t samples_to_check(const Assignment& assignment, const Sizes& sizes) {
    const auto outputs = element_count(assignment.of_kind(ArgumentKind::output).at(0)->shape_at(sizes));
    const std::uint64_t flops_each = static_cast<std::uint64_t>(evaluate(assignment.work.flops, sizes)) / outputs + 1;
    return std::clamp<std::size_t>(8'000'000 / flops_each, 8, stored_samples);
}

/// The arguments of one shape, on the card.
class Arguments {
public:
    Arguments(Track& track, const Assignment& assignment, const Sizes& sizes)
        : gpu_(track.gpu()), assignment_(assignment) {
        for (const Argument& argument : assignment.arguments) {
            Slot& slot = slots_[argument.name];
            pointers_.push_back(&slot.address);
            if (argument.kind == ArgumentKind::size) {
                slot.size = static_cast<int>(sizes.at(argument.name));
                pointers_.back() = &slot.size;
            } else if (argument.kind != ArgumentKind::scalar && !argument.on_host) {
                const Shape shape = argument.shape_at(sizes);
                // Inputs too stay writable: a change of protection adds microseconds to the next kernel's time.
                slot.address = track.allocate({argument.name, BufferRole::output,
                                               element_count(shape) * size_of(argument.type), argument.type, shape});
                slot.on_card = true;
            }
        }
    }

    void load(const Arrays& inputs) {
        for (std::size_t i = 0; i < assignment_.arguments.size(); ++i) {
            const Argument& argument = assignment_.arguments[i];
            Slot& slot = slots_.at(argument.name);
            if (argument.kind == ArgumentKind::output) gpu_.poison(slot.address);
            if (!argument.has_values()) continue;
            const Array& array = inputs.at(argument.name);
            if (slot.on_card) {
                gpu_.generate(slot.address, array.recipe.value());
                continue;
            }
            slot.host = array.spelled_out().bytes;
            slot.address = reinterpret_cast<Address>(slot.host.data());
            if (argument.kind == ArgumentKind::scalar) pointers_[i] = slot.host.data();
        }
    }

    void call(const NativeCode& code) const { code.function<void(void* const*)>("kgrade_call")(pointers_.data()); }

    [[nodiscard]] bool agree_with(const Expectation& output) const {
        const std::size_t size = size_of(output.type);
        Array got{output.type, {static_cast<std::int64_t>(output.want.size())}};
        got.bytes.resize(size * output.want.size());
        for (std::size_t i = 0; i < output.want.size(); ++i)
            gpu_.fetch(slots_.at(output.name).address + output.index_at(i) * size, {&got.bytes[i * size], size});
        const Comparison comparison = output.compare(got);
        return comparison.wrong + comparison.unwritten == 0;
    }

private:
    struct Slot {
        bool on_card = false;
        Address address = 0;
        int size = 0;
        std::vector<std::byte> host;
    };

    Gpu& gpu_;
    const Assignment& assignment_;
    std::map<std::string, Slot> slots_;
    std::vector<void*> pointers_;
};

}  // namespace

Stopwatch::Stopwatch(const Card& card)
    : card_(card), lock_(lock_card(card)), track_(std::make_unique<Track>(card.index)) {}

Stopwatch::~Stopwatch() = default;

Timing Stopwatch::time(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes,
                       const std::vector<Contender>& contenders) {
    const Trial trial = seeded_trial(assignment, oracle, {"bench", sizes, Scale::timed}, public_seed,
                                     samples_to_check(assignment, sizes));
    track_->clear();
    Arguments arguments(*track_, assignment, sizes);
    for (const Contender& contender : contenders) {
        arguments.load(trial.inputs);
        track_->run(*contender.code, [&] { arguments.call(*contender.code); });
        for (const Expectation& output : trial.outputs) {
            if (!contender.solves || arguments.agree_with(output)) continue;
            throw MachineError(fmt::format("{} gives a wrong {} at {}", contender.code->file(), output.name,
                                           assignment.describe(sizes)));
        }
    }
    track_->require_quiet();
    std::vector<TimedRun> samples;
    while (!settled(samples)) {
        const Arrays inputs = input_recipes(assignment, trial.info, random_digest().hex());
        std::vector<double> times(2);
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            // They take turns to go first, so that neither always meets the warmer card.
            const std::size_t which = (turn + samples.size()) % contenders.size();
            const NativeCode& code = *contenders[which].code;
            arguments.load(inputs);
            times.at(which) = track_->milliseconds(code, [&] { arguments.call(code); });
        }
        samples.push_back({.milliseconds = times[0], .reference_milliseconds = times[1]});
    }
    track_->require_quiet();
    Timing timing = summarise(samples);
    timing.flops = trial.flops;
    timing.bytes = trial.bytes;
    return timing;
}

Ceilings Stopwatch::measure_ceilings(const NativeCode& code) {
    const std::uint64_t bytes = std::min<std::uint64_t>(1 << 30, card_.memory_bytes / 4 >> 20 << 20);
    track_->clear();
    const Address memory = track_->allocate({"memory", BufferRole::scratch, bytes});
    track_->gpu().generate(memory, {});
    const auto per_second = [&](const char* name) {
        double amount = 0;
        const auto work = [&] {
            amount = code.function<double(void*, std::size_t)>(name)(reinterpret_cast<void*>(memory), bytes);
        };
        track_->run(code, work);
        track_->require_quiet();
        std::vector<TimedRun> samples;
        while (!settled(samples)) samples.push_back({track_->milliseconds(code, work)});
        return amount / summarise(samples).milliseconds * 1e3;
    };
    return {per_second("kgrade_read"), per_second("kgrade_copy"), per_second("kgrade_multiply_add")};
}

}  // namespace kgrade
