#include "compile/misfits.hpp"

#include <fmt/core.h>

#include "system/text.hpp"

namespace kgrade {
namespace {

/// ptxas gives names as they are mangled, after their length.
bool names_function(std::string_view message, const std::string& name) {
    return has_word(message, name) || contains(message, fmt::format("_Z{}{}", name.size(), name));
}

/// An error in a supplied file comes with its line, on which anything else may be wrong too.
bool disputes_call(std::string_view quote, const std::string& name) {
    const std::string_view message = quote.substr(0, quote.find('\n'));
    if (names_function(message.substr(message.find(": ") + 1), name)) return true;
    return has_word(quote, name) &&
           contains_any(message, {"arguments in function call", "incompatible with parameter", "cannot be configured"});
}

bool disputes_declaration(std::string_view message) {
    return contains_any(message, {"cannot overload", "void return type", "linkage specification", "memory qualifiers",
                                  "redeclared", "declaration is incompatible"});
}

}  // namespace

std::optional<Finding> misfit_behind(const Finding& error, const Submission& built, const StaffFiles& staff,
                                     const std::string& function) {
    const std::string& message = evidence_of<Quote>(error).text;
    if (staff.supplies_function() && contains(message, fmt::format("\"{}\" has already been defined", function))) {
        const SourceLine own = built.line_that_defines(function);
        if (own.line != 0) return Finding{.cause = Cause::function_is_supplied, .where = own};
    }
    for (const FunctionText& wanted : staff.wanted()) {
        const SourceLine own = built.line_that_defines(wanted.name);
        const bool at_its_use = error.where.line == 0 && disputes_call(message, wanted.name);
        const bool at_its_definition = own.line != 0 && error.where == own && disputes_declaration(message);
        if (!at_its_use && !at_its_definition) continue;
        return Finding{.cause = own.line == 0 ? Cause::kernel_missing : Cause::kernel_signature,
                       .evidence = Quote{wanted.head},
                       .where = own};
    }
    return std::nullopt;
}

}  // namespace kgrade
