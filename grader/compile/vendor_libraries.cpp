#include "compile/vendor_libraries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// What each library's names start with, and its headers' too.
constexpr std::string_view library_prefixes[] = {"cublas",   "cudnn",   "cufft", "cusparse", "cusolver", "curand",
                                                 "cutensor", "cutlass", "nccl",  "nvrtc",    "npp"};

/// A stand-in for one of these declares nothing.
constexpr const char* headers_left_empty[] = {
    "cublas.h",      "cublasLt.h", "cublasXt.h",      "cublas_api.h", "cudnn.h",      "cufft.h",
    "cufftXt.h",     "curand.h",   "curand_kernel.h", "cusolverDn.h", "cusolverSp.h", "cusparse.h",
    "cusparse_v2.h", "nccl.h",     "npp.h",           "nvrtc.h",
};

bool has_header(const fs::path& folder, const std::string& name) {
    std::error_code unreachable;
    return fs::exists(folder / name, unreachable);
}

bool has_stand_in_for(std::string_view included, std::string_view library) {
    return contains_any(included,
                        {fmt::format("stand_ins/early/{}", library), fmt::format("stand_ins/late/{}", library)});
}

}  // namespace

bool names_vendor_library(std::string_view name) {
    return std::any_of(std::begin(library_prefixes), std::end(library_prefixes),
                       [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::map<std::string, std::string> stand_in_headers(const fs::path& toolkit_headers, const fs::path& denied_headers) {
    std::map<std::string, std::string> headers;
    const auto add = [&](const std::string& name, const std::string& text) {
        // The compiler does not search on past a header that it may not open.
        const bool meets_denied_one = has_header(denied_headers, name) && !has_header(toolkit_headers, name);
        headers[(meets_denied_one ? "early/" : "late/") + name] = text;
    };
    for (const char* name : headers_left_empty) add(name, "");
    for (const auto& entry : fs::directory_iterator(student_template() / "graded/stand_ins")) {
        add(entry.path().filename().string(), read_file(entry.path()));
    }
    // Early, since an installed libwb could neither be linked nor reach the judge.
    for (const auto& entry : fs::directory_iterator(student_template() / "libwb")) {
        headers["early/" + entry.path().filename().string()] = read_file(entry.path());
    }
    return headers;
}

void require_real_headers(const std::vector<Finding>& findings, std::string_view included) {
    if (findings.empty() || findings.front().cause != Cause::compiler_error) return;
    const std::string_view name = between(evidence_of<Quote>(findings.front()).text, "identifier \"", "\"");
    std::string lowered(name);
    for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    for (const std::string_view library : library_prefixes) {
        if (!lowered.starts_with(library) || !has_stand_in_for(included, library)) continue;
        throw MachineError(
            fmt::format("{} is from {}, whose headers this toolkit lacks; remove its use, or install the whole CUDA "
                        "Toolkit",
                        name, library));
    }
}

}  // namespace kgrade
