#include "execution/solve_caller.hpp"

#include <algorithm>
#include <cmath>

#include "compile/libwb.hpp"
#include "device/timed_runs.hpp"
#include "protocol/wire.hpp"
#include "result/staff_code_error.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

// Places in the list of programs that a session is opened with.
constexpr std::size_t submission_program = 0;
constexpr std::size_t reference_program = 1;

constexpr std::uint64_t most_sent_bytes_kept = 256 * mebibyte;
/// Enough for any flags and counts that steer the host code.
constexpr std::uint64_t most_bytes_kept_of_large_call = mebibyte;

/// Large arrays cross the socket in pieces that stay in the cache.
constexpr std::uint64_t bytes_per_order = mebibyte;

BufferRole role_of(const BoundArgument& argument) {
    if (!argument.is_output()) return BufferRole::input;
    return argument.has_values() ? BufferRole::inout : BufferRole::output;
}

/// An array in host memory has one too, and so has a scalar that a libwb program would import.
bool has_buffer(const BoundArgument& argument, const Assignment& assignment) {
    return argument.passing != Passing::value || (argument.has_values() && assignment.libwb);
}

std::vector<Buffer> buffers_for(const Assignment& assignment, const BoundArguments& arguments, BufferSet set) {
    std::vector<Buffer> buffers;
    for (const BoundArgument& argument : arguments) {
        if (!has_buffer(argument, assignment)) continue;
        const Buffer buffer{
            .name = argument.name,
            .role = role_of(argument),
            .bytes = argument.bytes(),
            .type = argument.type,
            .shape = argument.shape,
        };
        buffers.push_back(buffer);
        if (argument.is_output() && set == BufferSet::with_reference) {
            buffers.push_back(buffer);  // Slot::want
            buffers.push_back(buffer);  // Slot::scale
        }
    }
    return buffers;
}

bool may_stay_unwritten(const Argument& argument, const Trial& trial) {
    return argument.is_output() && (trial.has_checker() || !argument.counted_by.empty() || !argument.region.empty());
}

std::uint64_t host_array_bytes(const BoundArguments& arguments) {
    std::uint64_t bytes = 0;
    for (const BoundArgument& argument : arguments) {
        if (argument.passing == Passing::host_array) bytes += argument.bytes();
    }
    return bytes;
}

/// The words that ECE408 runs a lab with. No such files exist.
std::vector<std::string> libwb_command_line(const Assignment& assignment) {
    const LibwbLayout& layout = assignment.libwb.value();
    std::vector<std::string> inputs;
    for (std::size_t input = 0; input < layout.inputs.size(); ++input) {
        inputs.push_back(wire::input_file_prefix + std::to_string(input));
    }
    return {"-i", join(inputs, ","), "-e", "expected", "-t", libwb_output_type(assignment)};
}

/// A program that gives up after a refused launch has made that one mistake, not two.
void require_solution(CallResult& result) {
    if (result.end != CallEnd::returned || result.handed_in) return;
    result.end = CallEnd::stopped;
    std::vector<Finding>& findings = result.seen.findings;
    if (has_error(findings) || has_kind(findings, FindingKind::unsupported)) return;
    findings.push_back({.cause = Cause::solution_missing, .evidence = ProgramEnd{.status = result.exit_status}});
}

bool needs_scales(const Expectation& output) { return output.is_plain && output.bound.per_scale > 0; }

bool has_no_rounding(const Expectation& output) {
    return output.bound.is_exact() && std::ranges::all_of(output.scale, [](double scale) { return scale == 0; });
}

bool is_among(const Array& array, const std::string& name, const Arrays& present) {
    const auto found = present.find(name);
    if (found == present.end()) return false;
    // Recipes are not worth comparing: each is made again in no time.
    return &found->second == &array || (!array.recipe && found->second.bytes == array.bytes);
}

void count_unwritten_as_wrong(Comparison& comparison) {
    comparison.wrong += comparison.unwritten;
    comparison.gross += comparison.unwritten;
    comparison.first_wrong = std::min(comparison.first_wrong, comparison.first_unwritten);
    comparison.unwritten = 0;
    comparison.first_unwritten = Comparison::none;
}

}  // namespace

std::uint64_t input_bytes(const Trial& trial) {
    std::uint64_t bytes = 0;
    for (const auto& [name, input] : trial.inputs) bytes += input.count() * size_of(input.type);
    return bytes;
}

std::uint64_t memory_needed(const Assignment& assignment, const Sizes& sizes) {
    const BoundArguments arguments(assignment, sizes);
    std::uint64_t bytes = host_array_bytes(arguments);  // The program's own copies of them.
    for (const Buffer& buffer : buffers_for(assignment, arguments, BufferSet::with_reference)) bytes += buffer.bytes;
    return bytes;
}

SolveCaller::SolveCaller(WorkerPool& workers, SessionSetup setup, const Assignment& assignment, SolvePrograms programs)
    : workers_(workers), setup_(std::move(setup)), assignment_(assignment), programs_(programs) {
    if (assignment.libwb) setup_.arguments = libwb_command_line(assignment);
}

WorkerLease& SolveCaller::lease() {
    if (lease_) return *lease_;
    std::vector<const Program*> programs{programs_.submission};
    if (has_reference()) programs.push_back(programs_.reference);
    lease_.emplace(workers_, setup_, programs);
    if (!began_on_used_worker_.has_value()) began_on_used_worker_ = lease_->worker_was_used();
    return *lease_;
}

double SolveCaller::contention() {
    rested_run_.reset();  // It may be of a series that is thrown away.
    return lease().ask(ContentionOrder{}).contention;
}

void SolveCaller::sleep(std::chrono::milliseconds duration) { workers_.machine().sleep(duration); }

void SolveCaller::arrange(const Trial& trial, BufferSet buffers) {
    // A program could keep secret values, and print them during a public case.
    if (holds_secret_values_ && !trial.secret) restart();
    holds_secret_values_ = trial.secret;

    rested_run_.reset();
    sizes_ = trial.info.sizes;
    arguments_ = BoundArguments(assignment_, sizes_);
    buffers_ = buffers_for(assignment_, arguments_, buffers);
    for (Buffer& buffer : buffers_) {
        buffer.may_stay_unwritten = may_stay_unwritten(assignment_.argument(buffer.name), trial);
    }
    const auto allowed_bytes = static_cast<std::uint64_t>(assignment_.limits.host_compute_bytes);
    const std::uint64_t within_reach = has_host_output() ? input_bytes(trial) : host_array_bytes(arguments_);
    keeps_what_is_sent_ = trial.is_small() && within_reach > allowed_bytes;
    if (has_host_output() && !card() && !traced_ && trial.is_small() && !trial.size_of_zero()) trace_allocations(trial);
    lease().ask(ArrangeOrder{buffers_});
}

/// A fault in a kernel ends a call before the output's way to the host can be seen. So that is learnt from a dry one.
void SolveCaller::trace_allocations(const Trial& trial) {
    constexpr double most_seconds = 1;
    lease().ask(ArrangeOrder{buffers_});
    const CallVariation dry{.read_back = ReadBack::replayed, .is_dry = true};
    traced_ = call_submission(trial.inputs, CallMode::checked, most_seconds, dry).traced;
    // It may believe that it has set things up on the device.
    if (!is_libwb_program()) restart();
}

std::size_t SolveCaller::buffer_of(const std::string& name, Slot slot) const {
    const auto has_name = [&](const Buffer& buffer) { return buffer.name == name; };
    const auto first = std::find_if(buffers_.begin(), buffers_.end(), has_name);
    return static_cast<std::size_t>(first - buffers_.begin()) + static_cast<std::size_t>(slot);
}

void SolveCaller::fill(std::size_t buffer, const Array& values) {
    if (values.count() == 0) return;
    if (values.recipe) {
        lease().ask(GenerateOrder{.buffer = buffer, .recipe = *values.recipe});
        return;
    }
    for (std::span<const std::byte> rest = values.bytes; !rest.empty();) {
        const auto piece = rest.first(std::min<std::size_t>(rest.size(), bytes_per_order));
        lease().ask(StoreOrder{.buffer = buffer, .data = {piece.begin(), piece.end()}});
        rest = rest.subspan(piece.size());
    }
}

void SolveCaller::load(const Arrays& inputs, Slot outputs, const Arrays& present) {
    arguments_.load_scalars(inputs);
    for (const BoundArgument& argument : arguments_) {
        if (!argument.has_values() || !has_buffer(argument, assignment_)) continue;
        const Array& values = inputs.at(argument.name);
        if (argument.is_output()) {
            fill(buffer_of(argument.name, outputs), values);
        } else if (!is_among(values, argument.name, present)) {
            fill(buffer_of(argument.name), values);
        }
    }
}

void SolveCaller::poison_outputs(Slot slot, Poison poison) {
    for (const BoundArgument& argument : arguments_) {
        if (role_of(argument) != BufferRole::output) continue;
        const std::size_t buffer = buffer_of(argument.name, slot);
        if (poison == Poison::second && traits_of(argument.type).is_integer) {
            fill(buffer, {.type = argument.type, .shape = argument.shape, .recipe = second_poison(argument.type)});
        } else {
            lease().ask(PoisonOrder{buffer});
        }
    }
}

bool SolveCaller::poison_shows_unwritten(const std::string& output) const {
    const BoundArgument& argument = arguments_.at(output);
    return !argument.has_values() && size_of(argument.type) > 1;
}

CallArgument SolveCaller::libwb_argument(const LibwbFile& file, Slot slot) const {
    LibwbView view{.form = file.form};
    if (!file.length.empty()) view.padded_length = std::max<std::int64_t>(evaluate(file.length, sizes_), 0);
    if (!arguments_.at(file.argument).is_output()) slot = Slot::got;
    return {.buffer = buffer_of(file.argument, slot), .host_array = true, .libwb = view};
}

std::vector<CallArgument> SolveCaller::call_arguments(const Program& program, Slot outputs) const {
    std::vector<CallArgument> passed;
    if (program.has_main) {
        const LibwbLayout& layout = assignment_.libwb.value();
        for (const LibwbFile& file : layout.inputs) passed.push_back(libwb_argument(file, outputs));
        passed.push_back(libwb_argument(layout.output, outputs));
        passed.back().is_handed_in = true;
        return passed;
    }
    for (const BoundArgument& argument : arguments_) {
        if (argument.passing == Passing::value) {
            passed.push_back({.bytes = argument.host_bytes});
            continue;
        }
        passed.push_back({.buffer = buffer_of(argument.name, argument.is_output() ? outputs : Slot::got),
                          .host_array = !argument.on_device(),
                          .is_handed_in = !argument.on_device() && argument.is_output()});
    }
    return passed;
}

std::uint64_t SolveCaller::bytes_to_keep(CallMode mode) const {
    if (mode != CallMode::checked) return 0;
    if (keeps_what_is_sent_) return most_sent_bytes_kept;
    return has_host_output() ? most_bytes_kept_of_large_call : 0;
}

CallResult SolveCaller::call(const CallOrder& order) {
    CallResult result = lease().call(order);
    if (order.mode == CallMode::timed) clock_ghz_ = result.seen.clock_ghz;
    best_clock_ghz_ = std::max(best_clock_ghz_, clock_ghz_);
    if (result.end != CallEnd::returned) restart();
    if (order.has_host_output()) require_solution(result);
    return result;
}

CallResult SolveCaller::call_submission(const Arrays& inputs, CallMode mode, double seconds, CallVariation variation) {
    load(inputs, Slot::got);
    poison_outputs(Slot::got, variation.poison);
    return call({
        .program = submission_program,
        .arguments = call_arguments(*programs_.submission, Slot::got),
        .mode = mode,
        .seconds = seconds,
        .read_back = variation.read_back,
        .sent_bytes_to_keep = bytes_to_keep(mode),
        .replayed = {variation.replayed.begin(), variation.replayed.end()},
        .is_dry = variation.is_dry,
        .traced = traced_.value_or(std::vector<TracedAllocation>()),
    });
}

Observations SolveCaller::call_reference(const Trial& trial, Slot outputs, CallMode mode) {
    constexpr double reference_seconds = 60;
    CallResult result = call({
        .program = reference_program,
        .arguments = call_arguments(*programs_.reference, outputs),
        .mode = mode,
        .seconds = reference_seconds,
    });
    for (const Finding& finding : result.seen.findings) {
        if (finding.severity == Severity::warning) continue;
        const std::string sizes = assignment_.describe(trial.info.sizes);
        throw StaffCodeError<MachineError>("the reference solution fails at " + sizes, finding);
    }
    return std::move(result.seen);
}

Array SolveCaller::fetch_elements(std::size_t buffer, std::span<const std::uint64_t> indices) {
    const FetchOrder order{.buffer = buffer, .indices = {indices.begin(), indices.end()}};
    return {
        .type = buffers_.at(buffer).type,
        .shape = {static_cast<std::int64_t>(indices.size())},
        .bytes = lease().ask(order).data,
    };
}

Array SolveCaller::fetch_all(std::size_t buffer) {
    const Buffer& source = buffers_.at(buffer);
    const std::uint64_t elements_per_order = bytes_per_order / size_of(source.type);
    Array array{.type = source.type, .shape = source.shape};
    array.bytes.reserve(source.bytes);
    for (std::uint64_t first = 0; first < array.count(); first += elements_per_order) {
        const std::uint64_t count = std::min(elements_per_order, array.count() - first);
        const Bytes data = lease().ask(FetchOrder{.buffer = buffer, .first = first, .count = count}).data;
        array.bytes.insert(array.bytes.end(), data.begin(), data.end());
    }
    return array;
}

Array SolveCaller::fetch(const std::string& output, std::span<const std::uint64_t> indices) {
    if (indices.empty()) return fetch_all(buffer_of(output));
    return fetch_elements(buffer_of(output), indices);
}

Arrays SolveCaller::fetch_outputs() {
    Arrays outputs;
    for (const BoundArgument& argument : arguments_) {
        if (argument.is_output()) outputs[argument.name] = fetch(argument.name);
    }
    return outputs;
}

OutputComparison SolveCaller::compare_on_card(const Trial& trial, const Expectation& output) {
    const CompareOrder order{
        .got = buffer_of(output.name, Slot::got),
        .want = buffer_of(output.name, Slot::want),
        .scale = buffer_of(output.name, needs_scales(output) ? Slot::scale : Slot::want),
        .bound = output.bound,
    };
    OutputComparison result{.comparison = lease().ask(order).comparison, .compared = element_count(output.shape)};
    if (!poison_shows_unwritten(output.name)) count_unwritten_as_wrong(result.comparison);
    if (result.comparison.wrong == 0) return result;
    // Two sorted keys that are swapped may be close, and yet rounding has no part in it.
    if (has_no_rounding(output)) result.comparison.gross = result.comparison.wrong;

    const std::uint64_t first_wrong[] = {result.comparison.first_wrong};
    result.got = fetch_elements(order.got, first_wrong).at(0);
    result.want = fetch_elements(order.want, first_wrong).at(0);
    result.scale = fetch_elements(order.scale, first_wrong).at(0);
    if (std::isnan(result.want)) {
        throw MachineError("the reference solution gives NaN at " + assignment_.describe(trial.info.sizes));
    }
    return result;
}

ReferenceRun SolveCaller::get_answers(const Trial& trial, const Arrays& inputs, CallMode mode) {
    if (mode == CallMode::timed) {
        // The same steps as before the submission's call, so that both meet the same state of the card.
        load(inputs, Slot::want);
    } else {
        load(inputs, Slot::want, inputs);
    }
    poison_outputs(Slot::want);
    const Observations seen = call_reference(trial, Slot::want, mode);
    return {.milliseconds = seen.milliseconds.value_or(0), .clock_ghz = seen.clock_ghz};
}

bool SolveCaller::is_card_throttled() const { return is_throttled(clock_ghz_, best_clock_ghz_); }

/// A hungry submission may throttle the card only as its call ends, or just after. The reference's run before that call
/// met the card as the call did, and taking its time spares a rest. Another whole run would throttle the card again.
ReferenceRun SolveCaller::time_answers(const Trial& trial, const Arrays& inputs) {
    const std::optional<ReferenceRun> before = std::exchange(rested_run_, std::nullopt);
    if (before && is_card_throttled()) {
        get_answers(trial, inputs, CallMode::checked);
        return *before;
    }
    ReferenceRun run = get_answers(trial, inputs, CallMode::timed);
    if (is_card_throttled()) run = before ? *before : get_answers(trial, inputs, CallMode::timed);
    if (!is_card_throttled()) rested_run_ = run;
    return run;
}

ReferenceRun SolveCaller::compare_with_reference(const Problem& problem, const Trial& trial, const Arrays& inputs,
                                                 CallMode mode) {
    ReferenceRun run = mode == CallMode::timed ? time_answers(trial, inputs) : get_answers(trial, inputs, mode);
    const bool with_scales = std::ranges::any_of(trial.outputs, needs_scales);
    if (with_scales) {
        load(problem.magnitudes_of(inputs), Slot::scale, inputs);
        call_reference(trial, Slot::scale, CallMode::checked);
    }

    for (const Expectation& output : trial.outputs) {
        if (output.is_plain) run.outputs[output.name] = compare_on_card(trial, output);
        lease().ask(PoisonOrder{buffer_of(output.name, Slot::want)});
        if (with_scales) lease().ask(PoisonOrder{buffer_of(output.name, Slot::scale)});
    }
    return run;
}

}  // namespace kgrade
