#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/submission.hpp"
#include "compile/toolchain.hpp"
#include "system/files.hpp"

namespace kgrade {

struct ExpandedLine {
    SourceLine where;
    std::string text;
};

/// Runs the host compiler's preprocessor, confined, on a submission. It reads the student's files alone, since CUDA's
/// headers would take most of a second each time.
class Preprocessor {
public:
    Preprocessor(const Toolchain& toolchain, int architecture, const Submission& submission);

    /// The lines that the host's compiler sees, then the device's. `#define` lines stay.
    std::vector<ExpandedLine> run(const std::vector<Macro>& macros);

    /// Whether some run has failed. The build will say why; what came out proves nothing.
    [[nodiscard]] bool has_failed() const { return has_failed_; }

private:
    void write_source(const fs::path& path, std::string_view text);
    [[nodiscard]] bool includes_foreign_header(const fs::path& path, std::string_view line) const;
    std::string expand(const std::vector<Macro>& macros);
    [[nodiscard]] std::vector<ExpandedLine> placed_lines(std::string_view output) const;

    const Toolchain& toolchain_;
    int architecture_;
    const Submission& submission_;
    TemporaryFolder folder_;
    bool mentions_device_ = false;
    bool has_failed_ = false;
};

/// "include <cstdio>" of "  # include <cstdio>"; empty for a line of code.
std::string_view directive_in(std::string_view line);

}  // namespace kgrade
