#include "execution/solve_caller.hpp"

#include <algorithm>

#include "result/staff_code_error.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

bool on_device(const Argument& argument) {
    return argument.kind == ArgumentKind::output || (argument.kind == ArgumentKind::input && !argument.on_host);
}

std::vector<Buffer> buffers_for(const Assignment& assignment, const Sizes& sizes, bool for_reference) {
    std::vector<Buffer> buffers;
    for (const Argument& argument : assignment.arguments) {
        if (!on_device(argument)) continue;
        const bool output = argument.kind == ArgumentKind::output;
        const Shape shape = argument.shape_at(sizes);
        const Buffer buffer{argument.name, output ? BufferRole::output : BufferRole::input,
                            element_count(shape) * size_of(argument.type), argument.type, shape};
        buffers.insert(buffers.end(), output && for_reference ? 3 : 1, buffer);
    }
    return buffers;
}

}  // namespace

std::uint64_t memory_needed(const Assignment& assignment, const Sizes& sizes) {
    std::uint64_t bytes = 0;
    for (const Buffer& buffer : buffers_for(assignment, sizes, true)) bytes += buffer.bytes;
    return bytes;
}

SolveCaller::SolveCaller(SessionSetup setup, const Assignment& assignment, const Program& submission,
                         const Program* reference)
    : setup_(std::move(setup)), assignment_(assignment), submission_(submission), reference_(reference) {}

WorkerSession& SolveCaller::rig() {
    if (!session_) {
        std::vector<const Program*> programs{&submission_};
        if (reference_ != nullptr) programs.push_back(reference_);
        session_.emplace(setup_, programs);
        if (!std::exchange(started_, true)) second_hand_ = session_->second_hand();
    }
    return *session_;
}

double SolveCaller::contention() { return rig().ask(ContentionOrder{}).contention; }

void SolveCaller::arrange(const Sizes& sizes, bool for_reference) {
    sizes_ = sizes;
    buffers_ = buffers_for(assignment_, sizes, for_reference);
    rig().ask(ArrangeOrder{buffers_});
}

std::size_t SolveCaller::buffer_of(const std::string& name, Slot slot) const {
    const auto first =
        std::find_if(buffers_.begin(), buffers_.end(), [&](const Buffer& one) { return one.name == name; });
    return static_cast<std::size_t>(first - buffers_.begin()) + static_cast<std::size_t>(slot);
}

void SolveCaller::load(const Arrays& inputs) {
    for (const Argument& argument : assignment_.arguments) {
        if (!argument.has_values()) continue;
        const Array& array = inputs.at(argument.name);
        if (!on_device(argument)) {
            host_values_[argument.name] = array.spelled_out();
        } else if (array.recipe) {
            session_->ask(GenerateOrder{buffer_of(argument.name), *array.recipe});
        } else {
            session_->ask(StoreOrder{buffer_of(argument.name), array.bytes});
        }
    }
}

CallResult SolveCaller::call(std::size_t program, Slot slot, CallMode mode, double seconds, bool scramble) {
    CallOrder order{program, {}, mode, seconds, scramble};
    for (const Argument& argument : assignment_.arguments) {
        if (on_device(argument)) {
            order.arguments.push_back(
                {static_cast<int>(buffer_of(argument.name, argument.kind == ArgumentKind::output ? slot : Slot::got))});
        } else if (argument.kind == ArgumentKind::size) {
            const auto size = static_cast<double>(sizes_.at(argument.name));
            order.arguments.push_back({-1, Array::from_values(ElementType::int32, {}, std::span(&size, 1)).bytes});
        } else {
            order.arguments.push_back({-1, host_values_.at(argument.name).bytes, argument.kind == ArgumentKind::input});
        }
    }
    CallResult called = session_->call(order);
    if (called.end != CallEnd::returned) restart();
    return called;
}

CallResult SolveCaller::call_submission(CallMode mode, double seconds, bool scramble) {
    for (const Argument* output : assignment_.of_kind(ArgumentKind::output))
        session_->ask(PoisonOrder{buffer_of(output->name)});
    return call(0, Slot::got, mode, seconds, scramble);
}

CallResult SolveCaller::call_reference(Slot slot, CallMode mode) {
    constexpr double reference_seconds = 60;
    CallResult called = call(1, slot, mode, reference_seconds, false);
    for (const Finding& finding : called.seen.findings) {
        if (finding.severity == Severity::warning) continue;
        throw StaffCodeError<MachineError>("the reference solution fails at " + assignment_.describe(sizes_), finding);
    }
    return called;
}

Array SolveCaller::fetch_from(std::size_t buffer, std::span<const std::uint64_t> indices) {
    const Buffer& source = buffers_.at(buffer);
    if (!indices.empty()) {
        return {source.type,
                {static_cast<std::int64_t>(indices.size())},
                session_->ask(FetchOrder{buffer, {indices.begin(), indices.end()}}).data};
    }
    constexpr std::uint64_t piece = 4 << 20;
    Array array{source.type, source.shape};
    array.bytes.reserve(source.bytes);
    for (std::uint64_t first = 0; first < array.count(); first += piece) {
        const Bytes data = session_->ask(FetchOrder{buffer, {}, first, std::min(piece, array.count() - first)}).data;
        array.bytes.insert(array.bytes.end(), data.begin(), data.end());
    }
    return array;
}

Array SolveCaller::fetch(const std::string& output, std::span<const std::uint64_t> indices) {
    return fetch_from(buffer_of(output), indices);
}

SolveCaller::Judgement SolveCaller::judge_by_reference(const Trial& trial, const Arrays& inputs, CallMode mode) {
    Judgement judgement;
    // The same steps as before the submission's call, so that both meet the same state of the card.
    if (mode == CallMode::timed) load(inputs);
    for (const Expectation& output : trial.outputs) session_->ask(PoisonOrder{buffer_of(output.name, Slot::want)});
    const Observations seen = call_reference(Slot::want, mode).seen;
    judgement.reference_milliseconds = seen.milliseconds.value_or(0);
    judgement.clock_ghz = seen.clock_ghz;
    Arrays magnitudes;
    for (const auto& [name, array] : inputs) magnitudes[name] = array.absolute();
    load(magnitudes);
    call_reference(Slot::scale, CallMode::checked);
    for (const Expectation& output : trial.outputs) {
        const CompareOrder order{buffer_of(output.name), buffer_of(output.name, Slot::want),
                                 buffer_of(output.name, Slot::scale), output.bound};
        OutputComparison contest{session_->ask(order).comparison};
        if (contest.comparison.wrong > 0) {
            const std::uint64_t index = contest.comparison.first_wrong;
            const auto value_in = [&](std::size_t buffer) { return fetch_from(buffer, std::span(&index, 1)).at(0); };
            contest = {contest.comparison, value_in(order.got), value_in(order.want), value_in(order.scale)};
            if (std::isnan(contest.want))
                throw MachineError("the reference solution gives NaN at " + assignment_.describe(sizes_));
        }
        session_->ask(PoisonOrder{order.want});
        session_->ask(PoisonOrder{order.scale});
        judgement.outputs.push_back(contest);
    }
    return judgement;
}

}  // namespace kgrade
