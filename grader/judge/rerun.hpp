#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compile/submission.hpp"
#include "device/trace.hpp"
#include "judge/device_runs.hpp"

namespace kgrade {

struct TracedRun {
    std::shared_ptr<const Trace> trace;
    Arrays got;
    std::vector<Storage> written_before;  ///< By the earlier call, if there was one.
};

/// Runs a judged submission again on the emulator, to follow its data. The judge must outlive it.
class Rerun {
public:
    enum class Code {
        as_written,  ///< Each access and test is on its own line. Only some failures have such a build.
        as_judged,
    };

    Rerun(const DeviceRun& run, const ProgramBuilder& builder, Submission submission, Program program,
          std::optional<Program> as_written);

    [[nodiscard]] bool has(Code code) const { return code == Code::as_judged || as_written_; }
    [[nodiscard]] bool has_main() const { return program_.has_main; }
    /// In a new process, which is given the inputs alone. It is first called for `earlier`, if there is one. Empty for
    /// a secret or a large trial, and if the call does not come to its end or is too long to follow.
    [[nodiscard]] std::optional<TracedRun> trace(const Trial& trial, Code code, const Trial* earlier = nullptr) const;

    /// The same with no trace, of the code as it was judged.
    [[nodiscard]] std::optional<Arrays> outputs(const Trial& trial) const;

    /// Of a call in host code.
    [[nodiscard]] SourceLine line_at(std::uint64_t host_site) const;
    [[nodiscard]] const Submission& submission() const { return submission_; }

private:
    const Assignment& assignment_;
    WorkerPool& workers_;
    SessionSetup setup_;
    const ProgramBuilder& builder_;
    Submission submission_;
    Program program_;
    std::optional<Program> as_written_;
};

}  // namespace kgrade
