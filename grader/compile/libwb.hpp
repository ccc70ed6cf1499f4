// Programs that are written for libwb, and built with kgrade's own wb.h.
#pragma once

#include <string>
#include <string_view>

#include "compile/submission.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

/// Whether the file's name is that of libwb's header, or libgputk's.
bool is_libwb_header(std::string_view path);

/// Whether the text includes such a header, and defines `main`.
bool is_libwb_source(std::string_view text);

/// Whether the submission is such a program, and not a solution that has kept a libwb `main` beside its function.
bool is_libwb_program(const Submission& submission, const Assignment& assignment);

/// What follows `-t` on its command line. The assignment has a layout.
std::string libwb_output_type(const Assignment& assignment);

/// With each #include of such a header, wherever it says that lies, turned to kgrade's own. A copy of libwb needs its
/// library, and would compare the output by itself.
std::string with_our_libwb(std::string_view text);

}  // namespace kgrade
