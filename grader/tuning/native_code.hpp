#pragma once

#include <string>
#include <vector>

#include "compile/toolchain.hpp"
#include "spec/assignment.hpp"
#include "system/files.hpp"

namespace kgrade {

/// CUDA code built on the real runtime, into the cache, and loaded into this process for as long as it lasts. It runs
/// unconfined, so it is for the course's code and kgrade's own, never a student's.
///
/// Making one throws a MachineError with the compiler's reason, as where a library in `link` is not installed.
class NativeCode {
public:
    /// It exports the file's own `extern "C"` functions.
    static NativeCode of_file(const Toolchain& toolchain, int architecture, const fs::path& file);

    /// Of a file that has the assignment's `solve`. It exports `void kgrade_call(void* const* arguments)`.
    static NativeCode of_solve(const Toolchain& toolchain, int architecture, const Assignment& assignment,
                               const fs::path& file, const std::vector<std::string>& link = {});

    template <class Signature>
    [[nodiscard]] Signature* function(const char* name) const {
        return reinterpret_cast<Signature*>(address_of(name));
    }

    /// Throws a MachineError if one of its runtime calls or launches has failed.
    void require_no_error() const;

    [[nodiscard]] const std::string& file() const { return file_; }

private:
    /// `wrapper` is source that includes the file.
    NativeCode(const Toolchain& toolchain, int architecture, const fs::path& file, const std::vector<std::string>& link,
               const std::string& wrapper);

    [[nodiscard]] void* address_of(const char* name) const;

    std::string file_;
    void* handle_ = nullptr;
};

}  // namespace kgrade
