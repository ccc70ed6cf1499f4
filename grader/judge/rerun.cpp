#include "judge/rerun.hpp"

#include <utility>

namespace kgrade {
namespace {

/// Everything that a step names comes before it, so that no walk along the steps can go round.
bool is_in_order(const Trace& trace) {
    for (StepId id = 1; id < trace.steps.size(); ++id) {
        const TraceStep& step = trace.steps[id];
        if (step.a >= id || step.b >= id || step.c >= id || step.because >= id) return false;
    }
    return !trace.steps.empty();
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
    constexpr double host_seconds = 2;
    const auto may_run = [](const Trial& one) { return !one.secret && one.is_small(); };
    if (!has(code) || !may_run(trial) || (earlier != nullptr && !may_run(*earlier))) return std::nullopt;

    SolveCaller caller(workers_, setup_, assignment_,
                       {.submission = code == Code::as_written ? &as_written_.value() : &program_});
    const auto call = [&](const Trial& one) {
        caller.arrange(one, BufferSet::submission_only);
        CallResult result = caller.call_submission(one.inputs, CallMode::traced, host_seconds);
        return result.end == CallEnd::returned ? std::move(result.seen.trace) : nullptr;
    };
    if (earlier != nullptr && !call(*earlier)) return std::nullopt;
    std::shared_ptr<const Trace> trace = call(trial);
    if (!trace || !is_in_order(*trace)) return std::nullopt;
    return TracedRun{.trace = std::move(trace), .got = caller.fetch_outputs()};
}

SourceLine Rerun::line_at(std::uint64_t host_site) const {
    Finding call{.host_site = host_site};
    builder_.locate(program_, {&call});
    return call.where;
}

}  // namespace kgrade
