#include "judge/rerun.hpp"

#include <set>
#include <utility>

namespace kgrade {
namespace {

constexpr double rerun_host_seconds = 2;

bool may_run(const Trial& trial) { return !trial.secret && trial.is_small(); }

/// Everything that a step names comes before it, so that no walk along the steps can go round.
bool is_in_order(const Trace& trace) {
    for (StepId id = 1; id < trace.steps.size(); ++id) {
        const TraceStep& step = trace.steps[id];
        if (step.a >= id || step.b >= id || step.c >= id || step.because >= id) return false;
    }
    return !trace.steps.empty();
}

std::vector<Storage> storage_written_in(const Trace& trace) {
    std::set<std::uint32_t> places;
    for (const TraceStep& step : trace.steps) {
        if (step.kind == TraceKind::store) places.insert(step.place);
    }
    for (const TracedTransfer& transfer : trace.transfers) {
        if (transfer.bytes > 0 && transfer.kind != Carriage::download) places.insert(transfer.place);
    }
    std::vector<Storage> written;
    written.reserve(places.size());
    for (const std::uint32_t place : places) written.push_back(trace.places.at(place).storage);
    return written;
}

}  // namespace

Rerun::Rerun(const DeviceRun& run, const ProgramBuilder& builder, Submission submission, Program program,
             std::optional<Program> as_written)
    : assignment_(run.problem.assignment()),
      workers_(run.workers),
      setup_(run.setup),
      builder_(builder),
      submission_(std::move(submission)),
      program_(std::move(program)),
      as_written_(std::move(as_written)) {}

std::optional<TracedRun> Rerun::trace(const Trial& trial, Code code, const Trial* earlier) const {
    if (!has(code) || !may_run(trial) || (earlier != nullptr && !may_run(*earlier))) return std::nullopt;

    SolveCaller caller(workers_, setup_, assignment_,
                       {.submission = code == Code::as_written ? &as_written_.value() : &program_});
    const auto call = [&](const Trial& one) {
        caller.arrange(one, BufferSet::submission_only);
        CallResult result = caller.call_submission(one.inputs, CallMode::traced, rerun_host_seconds);
        return result.end == CallEnd::returned ? std::move(result.seen.trace) : nullptr;
    };
    std::vector<Storage> written_before;
    if (earlier != nullptr) {
        const std::shared_ptr<const Trace> first = call(*earlier);
        if (!first) return std::nullopt;
        written_before = storage_written_in(*first);
    }
    std::shared_ptr<const Trace> trace = call(trial);
    if (!trace || !is_in_order(*trace)) return std::nullopt;
    return TracedRun{
        .trace = std::move(trace), .got = caller.fetch_outputs(), .written_before = std::move(written_before)};
}

std::optional<Arrays> Rerun::outputs(const Trial& trial) const {
    if (!may_run(trial)) return std::nullopt;
    SolveCaller caller(workers_, setup_, assignment_, {.submission = &program_});
    caller.arrange(trial, BufferSet::submission_only);
    const CallResult result = caller.call_submission(trial.inputs, CallMode::checked, rerun_host_seconds);
    return result.end == CallEnd::returned ? std::optional(caller.fetch_outputs()) : std::nullopt;
}

SourceLine Rerun::line_at(std::uint64_t host_site) const {
    Finding call{.host_site = host_site};
    builder_.locate(program_, {&call});
    return call.where;
}

}  // namespace kgrade
