// Whether a right output was computed by host code. docs/security.md lists what each of these stops.
#include <algorithm>
#include <optional>
#include <utility>

#include "judge/case_checker.hpp"
#include "judge/output_check.hpp"
#include "judge/sent_values.hpp"
#include "system/units.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

/// Of the elements that matter.
std::size_t answer_bytes(const Trial& trial) {
    std::size_t bytes = 0;
    for (const Expectation& output : trial.outputs) {
        const auto ignored = static_cast<std::size_t>(std::ranges::count(output.ignored, true));
        bytes += (output.want.size() - ignored) * size_of(output.type);
    }
    return bytes;
}

/// A flag reads the same on any inputs until one of the two loops ends, and so tells no more than its loop's length.
bool tells_of_inputs(const Bytes& steering, const Bytes& on_other_inputs) {
    constexpr std::size_t bytes_of_last_round = 16;
    std::size_t differing = 0;
    for (std::size_t i = 0; i < std::min(steering.size(), on_other_inputs.size()); ++i) {
        if (steering[i] != on_other_inputs[i]) ++differing;
    }
    return differing > bytes_of_last_round;
}

Finding host_compute_finding(const CallResult& call) {
    return {
        .cause = Cause::computed_on_host,
        .evidence = HostTraffic{.bytes_read_back = call.bytes_read_back, .bytes_sent_after = call.bytes_sent_after},
        .host_site = call.read_back_site,
    };
}

std::uint64_t output_bytes(const Trial& trial) {
    std::uint64_t bytes = 0;
    for (const Expectation& output : trial.outputs) bytes += element_count(output.shape) * size_of(output.type);
    return bytes;
}

/// Of the outputs whose elements all matter.
std::uint64_t fixed_elements(const Trial& trial) {
    std::uint64_t elements = 0;
    for (const Expectation& output : trial.outputs) {
        if (output.is_plain) elements += element_count(output.shape);
    }
    return elements;
}

bool are_among_inputs(const Arrays& outputs, const Arrays& inputs) {
    return std::ranges::all_of(outputs, [&](const auto& output) {
        const auto is_it = [&](const auto& input) { return input.second.spelled_out().bytes == output.second.bytes; };
        return std::ranges::any_of(inputs, is_it);
    });
}

}  // namespace

/// Uploading after a read-back proves nothing: the read-back may only be printed. So such a call is made again, with
/// new inputs, which no earlier upload fits, and with wrong values in every read-back. If the output is still right, it
/// does not depend on them, and the repeat is the call whose time counts.
std::optional<Finding> CaseChecker::find_host_work(CheckedCall& checked, const CallResult& call, CallMode mode) {
    if (caller_.has_host_output()) return mode == CallMode::checked ? find_work_on_host_output(call) : std::nullopt;
    if (mode == CallMode::checked && (host_gave_answer(call) || steering_carried_answer(call))) {
        return Finding{Cause::answer_sent_from_host};
    }
    if (!may_compute_on_host(call)) return std::nullopt;

    const Trial draw = next_draw();
    const CheckedCall repeat = check_repeat(call_with(ReadBack::scrambled, draw.inputs, mode), draw, mode);
    checked.times = repeat.times;
    checked.returned = repeat.returned;
    if (repeat.returned && repeat.outcome.findings.empty()) return std::nullopt;
    return host_compute_finding(call);
}

std::uint64_t CaseChecker::allowed_bytes() const {
    return static_cast<std::uint64_t>(problem_.assignment().limits.host_compute_bytes);
}

bool CaseChecker::may_compute_on_host(const CallResult& call) const {
    return call.bytes_read_back > allowed_bytes() && call.bytes_sent_after > allowed_bytes();
}

/// For host code that has the inputs. An output's values may be among those sent for good reasons: they are an input's,
/// or in a fixed table, or added up from a few that were read back. None of these holds on a scrambled repeat.
bool CaseChecker::host_gave_answer(const CallResult& call) {
    if (!caller_.keeps_what_is_sent()) return false;
    if (call.launches == 0) return has_elements_to_write();
    if (!outputs_were_sent(caller_.fetch_outputs(), call.sent, trial_.inputs)) return false;

    const Trial draw = next_draw();
    const CallResult second = call_with(ReadBack::all_scrambled, draw.inputs, CallMode::checked);
    const CheckedCall repeat = check_repeat(second, draw, CallMode::checked);
    if (!repeat.returned) arrange();
    if (!repeat.returned || !repeat.outcome.findings.empty()) return false;
    return outputs_were_sent(caller_.fetch_outputs(), second.sent, draw.inputs, call.sent);
}

/// A long loop can take a whole input to the host, a few bytes after each launch. It has, if those bytes alone bring
/// this trial's answer out of other arrays, which by themselves give another.
bool CaseChecker::steering_carried_answer(const CallResult& call) {
    if (!trial_.is_small() || std::min(call.steering.size(), answer_bytes(trial_)) <= allowed_bytes()) return false;

    Arrays others = problem_.fresh_inputs(trial_);
    for (const auto& [name, input] : trial_.inputs) {
        if (input.shape.empty()) others.at(name) = input;
    }
    const CallResult plain = caller_.call_submission(others, CallMode::checked, terms_.seconds);
    const bool is_sound = left_outputs(plain) && !has_error(plain.seen.findings);
    if (is_sound && (!tells_of_inputs(call.steering, plain.steering) || holds_own_answer())) return false;

    bool carried = false;
    if (is_sound) {
        const CallResult replay =
            caller_.call_submission(others, CallMode::checked, terms_.seconds, {.replayed = call.steering});
        carried = left_outputs(replay) && holds_own_answer();
    }
    // Misled, even a right program may spoil its own state or an array's margins, which a later call would pay for.
    caller_.restart();
    arrange();
    return carried;
}

/// Whether the outputs of a call on other inputs are right for the trial's own.
bool CaseChecker::holds_own_answer() {
    Outcome outcome{.trial = &trial_};
    OutputCheck outputs(caller_, trial_);
    outputs.fetch();
    try {
        outputs.add_findings(outcome);
    } catch (const OracleError&) {
        return false;  // Staff's checker has failed on outputs that the submission never gave for this trial.
    }
    return outcome.findings.empty();
}

CallResult CaseChecker::call_with(ReadBack read_back, const Arrays& inputs, CallMode mode) {
    return caller_.call_submission(inputs, mode, terms_.seconds, {.read_back = read_back});
}

/// Its findings are those of the outputs alone.
CheckedCall CaseChecker::check_repeat(const CallResult& call, const Trial& draw, CallMode mode) {
    CheckedCall repeat = observed(call);
    repeat.outcome.findings.clear();
    if (repeat.returned) check_fresh_outputs(repeat, draw, mode);
    return repeat;
}

/// Such host code has the inputs, and reads the whole output back by right. So the question is whether the output is
/// what the kernels gave it. Timed calls are spared this, since a libwb program keeps nothing by which to know one.
std::optional<Finding> CaseChecker::find_work_on_host_output(const CallResult& call) {
    if (!has_elements_to_write() || input_bytes(trial_) <= allowed_bytes()) return std::nullopt;
    const Finding needs_no_kernel{.cause = Cause::output_needs_no_kernel, .evidence = Amount{call.launches}};
    if (call.launches == 0) return needs_no_kernel;

    const Arrays outputs = trial_.is_small() ? as_host_holds(caller_.fetch_outputs()) : Arrays();
    const Arrays inputs = trial_.is_small() ? as_host_holds(trial_.inputs) : Arrays();
    // Kernels may have told the host that there is nothing to do, as for keys that are in order.
    if (trial_.is_small() && are_among_inputs(outputs, inputs)) return std::nullopt;
    std::optional<Finding> finished_on_host = find_finish_on_host(call, outputs, inputs);

    // Honest code seldom makes a small draw's answer matter, so the oracle is asked only when it does.
    Trial draw = trial_.is_small() ? Trial{.inputs = problem_.fresh_inputs(trial_)} : next_draw();

    // The outputs' values may have been sent for a good reason: they had been read back after an earlier step.
    Arrays answer_to_draw;
    if (outputs_were_sent(outputs, call.sent, inputs)) {
        if (!survived(call_with(ReadBack::faithful, draw.inputs, CallMode::checked))) return finished_on_host;
        answer_to_draw = as_host_holds(caller_.fetch_outputs());
    }

    // With new inputs and the old read-backs, honest code gives the old answer, and knows nothing of the new one. A
    // process that serves one call only can be spared its kernels.
    const CallVariation old_read_backs{
        .read_back = ReadBack::replayed, .replayed = call.read_back, .is_dry = caller_.is_libwb_program()};
    const CallResult replay = caller_.call_submission(draw.inputs, CallMode::checked, terms_.seconds, old_read_backs);
    if (!survived(replay)) return finished_on_host;
    if (!answer_to_draw.empty() &&
        outputs_were_sent(answer_to_draw, replay.sent, as_host_holds(draw.inputs), call.sent)) {
        return Finding{Cause::answer_sent_from_host};
    }
    if (holds_own_answer()) return finished_on_host;
    if (trial_.is_small()) draw = unseen_.draw_of(trial_, std::move(draw.inputs), terms_.authority);
    if (check_repeat(replay, draw, CallMode::checked).outcome.findings.empty()) return needs_no_kernel;
    return finished_on_host;
}

/// `outputs` and `inputs` are empty for a large trial, of which only the number of bytes is known.
std::optional<Finding> CaseChecker::find_finish_on_host(const CallResult& call, const Arrays& outputs,
                                                        const Arrays& inputs) const {
    const std::uint64_t elements = fixed_elements(trial_);
    if (problem_.assignment().host_sums) {
        // A fixed grid has as many results on a small input as on a large one.
        constexpr std::uint64_t results_of_a_fixed_grid = 64 * kibibyte;
        constexpr std::uint64_t least_reduction = 4;
        const std::uint64_t partial = std::max(results_of_a_fixed_grid, input_bytes(trial_) / least_reduction);
        const Limit limit{.allowed = std::max(partial + output_bytes(trial_), allowed_bytes()),
                          .requested = call.bytes_read_back};
        if (limit.requested <= limit.allowed) return std::nullopt;
        return Finding{.cause = Cause::host_adds_too_much, .evidence = limit, .host_site = call.read_back_site};
    }
    bool is_from_host = elements > allowed_bytes() && 2 * call.bytes_read_back < elements;
    if (trial_.is_small()) {
        const bool has_all_read_backs = call.read_back.size() >= call.bytes_read_back;
        is_from_host = call.bytes_read_back > allowed_bytes() && has_all_read_backs && !is_image_of_bytes() &&
                       !outputs_were_read_back(outputs, call.read_back, inputs);
    }
    if (!is_from_host) return std::nullopt;
    return Finding{.cause = Cause::output_not_read_back, .host_site = call.read_back_site};
}

/// A libwb program's host code may turn its bytes into floats.
bool CaseChecker::is_image_of_bytes() const {
    const Argument& output = *problem_.assignment().outputs().front();
    return output.image && size_of(output.type) == 1;
}

Arrays CaseChecker::as_host_holds(Arrays arrays) const {
    if (!caller_.is_libwb_program()) return arrays;
    for (auto& [name, array] : arrays) {
        if (problem_.assignment().argument(name).image && size_of(array.type) == 1) array = as_samples(array);
    }
    return arrays;
}

/// For a call whose own failure proves nothing. If it has ended the worker, the case goes on with another.
bool CaseChecker::survived(const CallResult& call) {
    if (call.end != CallEnd::returned) arrange();
    return left_outputs(call);
}

}  // namespace kgrade
