#include "compile/blame.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/build_log.hpp"
#include "sandbox/limits.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

bool machine_could_cause(const Finding& finding) {
    if (finding.severity != Severity::error) return false;
    switch (finding.cause) {
        case Cause::main_missing:
        case Cause::solve_missing:
        case Cause::solve_signature:
        case Cause::kernel_missing:
        case Cause::kernel_signature:
        case Cause::supplied_file_error:
        case Cause::forbidden_library:
        case Cause::forbidden_thrust_or_cub:
        case Cause::device_variables_limit: return false;
        case Cause::build_failed: return true;
        default: return finding.where.line == 0;
    }
}

bool is_in_doubt(const BuildAttempt& attempt) {
    const std::vector<Finding>& findings = attempt.build.findings;
    return std::any_of(findings.begin(), findings.end(), machine_could_cause);
}

Cause first_cause(const BuildAttempt& attempt) { return attempt.build.findings.front().cause; }

void require_undisturbed(const BuildAttempt& attempt) {
    const Finished& ninja = attempt.ninja;
    // The limits on time end a process with the same signals.
    if (first_cause(attempt) == Cause::compile_time_limit || ninja.flooded) return;
    if (ninja.ending.came_from_outside()) throw MachineError("the build " + why_killed(ninja.ending));
    if (const std::optional<std::string> trouble = machine_trouble_in(ninja.output)) {
        throw MachineError(fmt::format(
            "the machine stopped the build ({}); look at its memory, its disks and its limit on processes", *trouble));
    }
}

/// A header that none of the student's lines asks for is one that a header of the toolchain includes.
void require_whole_toolchain(const Finding& error) {
    if (error.cause != Cause::missing_header || error.where.line != 0) return;
    throw MachineError(fmt::format("a header of the toolchain includes one that this machine lacks ({}); install it",
                                   evidence_of<Quote>(error).text));
}

}  // namespace

BuildAttempt settled_attempt(const std::function<BuildAttempt()>& attempt,
                             const std::function<void(const Finished&)>& require_sound_machine) {
    BuildAttempt first = attempt();
    if (!is_in_doubt(first)) return first;
    BuildAttempt second = attempt();
    if (!is_in_doubt(second)) return second;

    require_sound_machine(second.ninja);
    require_undisturbed(second);
    require_undisturbed(first);
    if (first_cause(first) != first_cause(second)) {
        throw MachineError("the build failed twice, but not in the same way, so the machine may be at fault");
    }
    require_whole_toolchain(second.build.findings.front());
    return second;
}

}  // namespace kgrade
