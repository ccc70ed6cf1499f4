// A program of several sources. Each is compiled on its own, and the first of those with device code as the entry
// point. Where more have device code, it is made relocatable, and their PTX is merged into the one module that a device
// loads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compile/submission.hpp"
#include "sandbox/child.hpp"
#include "system/files.hpp"

namespace kgrade {

class Units {
public:
    /// Runs one target of student_template/graded/meson.build.
    using Ninja = std::function<Finished(const char* target)>;

    /// `folder` is the build's, with src/ and build/.
    Units(const Submission& submission, fs::path folder);

    /// The one that the entry point includes, by its path in the submission.
    [[nodiscard]] std::string in_entry_point() const;
    /// Writes the options for nvcc and the linker, which every build reads.
    void lay_out() const;
    /// All the others, up to the first that fails. The output is that of them all.
    [[nodiscard]] Finished compile(const Ninja& ninja) const;

    [[nodiscard]] bool share_device_code() const { return cuda_.size() > 1; }
    /// Once all are compiled. It writes variant.ptx, and assembles that.
    [[nodiscard]] Finished link_device_code(int architecture, const Ninja& ninja) const;

    /// Whether this is a function that nvcc's device linker would have written.
    static bool is_registration(const std::string& symbol);

private:
    /// Where each of the others is included, from src/graded.
    [[nodiscard]] std::vector<fs::path> wrappers() const;

    const Submission& submission_;
    fs::path folder_;
    std::vector<std::string> cuda_;
    std::vector<std::string> others_;  ///< All but the one in the entry point.
};

}  // namespace kgrade
