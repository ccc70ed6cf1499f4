#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "compile/toolchain.hpp"
#include "problem/problem.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct InputsRequest {
    std::string assignment;
    std::string case_or_shape;
};

Arrays requested_inputs(const Problem& problem, const std::string& wanted) {
    const Assignment& assignment = problem.assignment();
    if (contains(wanted, "=")) return problem.shape_inputs(assignment.parse_sizes(wanted));
    const auto is_wanted = [&](const Case& one) { return !one.hidden && one.name == wanted; };
    const auto found = std::ranges::find_if(assignment.cases, is_wanted);
    if (found == assignment.cases.end()) {
        throw InputError(fmt::format("{} has no public case '{}'", assignment.name, wanted));
    }
    return problem.public_inputs(*found);
}

int write_inputs(const InputsRequest& request, const std::string& course_folder) {
    if (isatty(STDOUT_FILENO) != 0) throw InputError("the inputs are raw bytes; send them to a file or a pipe");
    const Course course = Course::locate(course_folder);
    const std::string name = course.choose_assignment(request.assignment, {});
    const Problem problem = Problem::load(course, course.assignment(name), Toolchain::find());
    const Arrays inputs = requested_inputs(problem, request.case_or_shape);
    for (const Argument& argument : problem.assignment().arguments) {
        if (!argument.has_values()) continue;
        const Array array = inputs.at(argument.name).spelled_out();
        if (!array.bytes.empty()) std::fwrite(array.bytes.data(), 1, array.bytes.size(), stdout);
    }
    return exit_done;
}

}  // namespace

void add_inputs_command(Options& program) {
    const auto request = std::make_shared<InputsRequest>();
    program.command("inputs", "Write a case's inputs as raw bytes, in the signature's order, for the native program")
        .text("CASE", request->case_or_shape, "", "A public case, or a shape such as m=8,n=10", Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, if the course has several")
        .action([request, &program] { return write_inputs(*request, program.course()); });
}

}  // namespace kgrade
