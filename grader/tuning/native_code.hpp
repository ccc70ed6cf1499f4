#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compile/staff_files.hpp"
#include "compile/submission.hpp"
#include "compile/toolchain.hpp"
#include "spec/assignment.hpp"
#include "system/files.hpp"

namespace kgrade {

/// One call into native code.
struct NativeCall {
    std::string file;                        ///< For messages.
    std::function<void()> queue_work;        ///< On the default stream.
    std::function<void()> require_no_error;  ///< Throws a MachineError if a runtime call or a launch has failed.
};

/// CUDA code built on the real runtime, into the cache, and loaded into this process for as long as it lasts. It runs
/// unconfined, so it is for the course's code and kgrade's own, never a student's.
///
/// Making one throws a MachineError with the compiler's reason, as where a library in `link` is not installed.
class NativeCode {
public:
    /// It exports the file's own `extern "C"` functions.
    static NativeCode of_file(const Toolchain& toolchain, int architecture, const fs::path& file);

    /// Of a solution, with the launcher unless it has the assignment's function itself, as a library's call does. It
    /// exports `void kgrade_call(void* const* arguments)`.
    static NativeCode of_solve(const Toolchain& toolchain, int architecture, const Assignment& assignment,
                               const fs::path& file, const std::vector<std::string>& link = {},
                               const StaffFiles& staff = {});

    template <class Signature>
    [[nodiscard]] Signature* function(const char* name) const {
        return reinterpret_cast<Signature*>(address_of(name));
    }

    /// `queue_work` calls one of this code's functions.
    [[nodiscard]] NativeCall call(std::function<void()> queue_work) const;

    [[nodiscard]] const std::string& file() const { return file_; }

private:
    /// `source` is what `file` holds, and `wrapper` is code that includes it.
    NativeCode(const Toolchain& toolchain, int architecture, const fs::path& file, const Submission& source,
               const std::vector<std::string>& link, const std::string& wrapper);

    [[nodiscard]] void* address_of(const char* name) const;
    void require_no_error() const;

    std::string file_;
    void* handle_ = nullptr;
};

}  // namespace kgrade
