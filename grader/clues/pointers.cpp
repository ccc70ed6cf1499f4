// Which pointer is on the wrong side of the bus, is null or is freed.
#include <algorithm>

#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

enum class Side { unknown, host, device, nowhere };

Side side_of(Code code, const Function& function, const Scene& scene) {
    code = bare(code);
    const bool takes_address = code.size() == 2 && code.front().is("&");
    const Variable* variable = scene.source().variable(takes_address ? code.subspan(1) : code);
    if (variable == nullptr || variable->scope.empty()) return Side::unknown;
    if (takes_address || !variable->extents.empty()) return Side::host;
    if (variable->stars != 1 || variable->assigned.size() > 1) return Side::unknown;

    const auto is_given_it = [&](const Call& call) {
        return std::ranges::any_of(call.arguments, [&](Code argument) {
            return has_any(argument, {"&"}) && scene.source().variable(argument.back()) == variable;
        });
    };
    const auto setter = std::ranges::find_if(function.calls, is_given_it);
    if (!variable->assigned.empty()) {
        const bool is_from_heap = has_any(variable->assigned[0], {"malloc", "calloc", "new"});
        return is_from_heap && setter == function.calls.end() ? Side::host : Side::unknown;
    }
    if (setter != function.calls.end()) return setter->name->is("cudaMalloc") ? Side::device : Side::unknown;
    if (const Argument* argument = scene.argument_for(variable)) return argument->on_host ? Side::host : Side::device;
    if (has_any(variable->initial, {"malloc", "calloc", "new"})) return Side::host;
    const bool is_null = variable->initial.size() == 1 && has_any(variable->initial, {"nullptr", "NULL", "0"});
    return is_null && !variable->is_parameter ? Side::nowhere : Side::unknown;
}

std::optional<Clue> clue_to_copy(const Finding& finding, const Function& function, const Scene& scene) {
    for (const Call& call : function.calls) {
        if (!call.name->is_any({"cudaMemcpy", "cudaMemcpyAsync"}) || call.name->line != finding.where.line) continue;
        if (call.arguments.size() < 4) continue;
        const Side to = side_of(call.arguments[0], function, scene);
        const Side from = side_of(call.arguments[1], function, scene);
        const Code kind = call.arguments[3];
        const bool goes_down = to == Side::host && from == Side::device && has_any(kind, {"cudaMemcpyHostToDevice"});
        const bool goes_up = to == Side::device && from == Side::host && has_any(kind, {"cudaMemcpyDeviceToHost"});
        if (!goes_down && !goes_up) continue;
        return Clue{.sign = goes_up ? Sign::upload_called_download : Sign::download_called_upload,
                    .where = finding.where,
                    .name = text_of(call.arguments[0]),
                    .other = text_of(call.arguments[1])};
    }
    return std::nullopt;
}

/// The kind calls for device memory on a side where there is the host's.
std::optional<Clue> clue_to_kind(const Finding& finding, const Function& function, const Scene& scene) {
    for (const Call& call : function.calls) {
        const bool is_copy = call.name->is_any({"cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpyToSymbol"});
        if (!is_copy || call.name->line != finding.where.line || call.arguments.size() < 4) continue;
        const std::size_t place_of_kind = call.name->is("cudaMemcpyToSymbol") ? 4 : 3;
        const std::string kind = place_of_kind < call.arguments.size() ? text_of(call.arguments[place_of_kind]) : "";
        const bool says_device[] = {kind.ends_with("ToDevice"), kind.starts_with("cudaMemcpyDevice")};
        for (std::size_t place = 0; place < 2; ++place) {
            if (!says_device[place] || side_of(call.arguments[place], function, scene) != Side::host) continue;
            return Clue{Sign::kind_says_device, finding.where, text_of(call.arguments[place]), kind};
        }
    }
    return std::nullopt;
}

/// The one device pointer on the line that host code follows, or gives to a function of the C library.
std::optional<Clue> clue_to_host_use(const Finding& finding, const Function& function, const Scene& scene) {
    const Code line = scene.source().line(finding.where);
    const auto is_of_library = [](const Token& token) { return token.is_any({"free", "delete", "memset", "memcpy"}); };
    const auto call = std::ranges::find_if(line, is_of_library);
    for (const Token& token : line) {
        if (!holds(function.body, token) || (call != line.end() && &token < &*call)) continue;
        const bool is_followed = (&token)[1].is("[") || (&token)[-1].is("*");
        if ((call == line.end() && !is_followed) || side_of({&token, 1}, function, scene) != Side::device) continue;
        Clue clue{Sign::device_pointer_on_host, finding.where, std::string(token.text)};
        if (call != line.end()) clue.other = call->text;
        clue.value = use_at(token, function, scene.source()).is_assigned ? 1 : 0;
        return clue;
    }
    return std::nullopt;
}

/// A buffer is freed, and the next call that is given it is the one at fault.
std::optional<Clue> clue_to_freed(const Finding& finding, const Outline& source) {
    const std::optional<KernelLaunch>& launch = finding.subject.launch;
    for (const Function* host : source.used_functions()) {
        for (const Call& call : host->calls) {
            const bool is_free = call.name->is("cudaFree") && call.arguments.size() == 1;
            const Variable* buffer = is_free ? source.variable(bare(call.arguments[0])) : nullptr;
            if (buffer == nullptr || !buffer->assigned.empty()) continue;
            const std::string name(buffer->name->text);
            const auto next = std::ranges::find_if(host->calls, [&](const Call& later) {
                return later.name > call.name &&
                       std::ranges::any_of(later.arguments, [&](Code one) { return has_any(one, {name}); });
            });
            if (next == host->calls.end()) continue;
            // One under a test of its own, as on a path for errors, may never have run.
            const auto governs_use = [&](const Test* test) { return holds(test->governed, *next->name); };
            if (!std::ranges::all_of(host->tests_over(*call.name), governs_use)) continue;
            const SourceLine made_at = finding.subject.storage.value_or(Storage{}).made_at;
            const bool is_its_launch =
                launch && launch->kernel.starts_with(next->name->text) && has_any(source.line(made_at), {name});
            if (!is_its_launch && (launch || next->name->place() != finding.where)) continue;
            return Clue{
                .sign = Sign::freed_too_early, .where = call.name->place(), .name = name, .value = next->name->line};
        }
    }
    return std::nullopt;
}

/// Among the arguments whose parameters the kernel's line uses.
std::optional<Clue> clue_to_argument(const Finding& finding, const Function& kernel, const Scene& scene) {
    const Outline& source = scene.source();
    const bool is_null = finding.cause == Cause::kernel_null_pointer;
    for (const Call* launch : source.launches_of(kernel)) {
        const Function* caller = source.function_at(launch->name->place());
        for (std::size_t place = 0; caller != nullptr && place < kernel.parameters.size(); ++place) {
            const Variable* parameter = kernel.parameters[place];
            if (parameter == nullptr || !has_any(source.line(finding.where), {parameter->name->text})) continue;
            if (side_of(launch->arguments[place], *caller, scene) != (is_null ? Side::nowhere : Side::host)) continue;
            return Clue{is_null ? Sign::null_as_argument : Sign::host_memory_as_argument, launch->name->place(),
                        text_of(launch->arguments[place])};
        }
    }
    return std::nullopt;
}

/// Whether that statement is the second or the third of `spare = one; one = other; other = spare`.
bool is_part_of_swap(const std::vector<Code>& statements, std::size_t place) {
    const auto refills = [](Code earlier, Code later) {
        return earlier.size() == 3 && later.size() == 3 && earlier[1].is("=") && later[1].is("=") &&
               later.front().is(earlier.back().text);
    };
    return (place > 0 && refills(statements[place - 1], statements[place])) ||
           (place + 1 < statements.size() && refills(statements[place], statements[place + 1]));
}

/// `device = host` over a new buffer, or `result = device` as the last use of an argument.
std::optional<Clue> assigned_for_copied(Code statement, const Function& host, const Scene& scene) {
    const Outline& source = scene.source();
    if (statement.size() < 3 || !statement[1].is("=")) return std::nullopt;
    const Variable* to = source.variable(statement[0]);
    const Variable* from = source.variable(bare(statement.subspan(2)));
    if (to == nullptr || from == nullptr || to->stars != 1 || from->stars != 1 || to->assigned.size() != 1)
        return std::nullopt;
    const auto is_used_later = [&](const Token& token) {
        return &token > &statement.back() && source.variable(token) == to;
    };
    const auto allocates_it = [&](const Call& call) {
        return call.name < statement.data() && call.name->is("cudaMalloc") &&
               has_any(inside(call.name[1]), {to->name->text});
    };
    const Argument* given = scene.argument_for(from);
    const bool drops_buffer = given != nullptr && given->on_host && std::ranges::any_of(host.calls, allocates_it);
    const Argument* result = scene.argument_for(to);
    const bool drops_result = result != nullptr && result->is_output() &&
                              std::ranges::none_of(host.body, is_used_later) &&
                              std::ranges::none_of(host.tests_over(statement[0]), &Test::is_loop);
    if (!drops_buffer && !drops_result) return std::nullopt;
    return Clue{Sign::pointer_assigned, statement[0].place(), std::string(to->name->text), text_of(statement),
                std::string(from->name->text)};
}

}  // namespace

std::vector<Slip> slips_in_pointers(const Scene& scene) {
    std::vector<Slip> slips;
    const Function* host = scene.source().entry();
    if (host == nullptr) return slips;
    for (std::size_t place = 0; place < host->statements.size(); ++place) {
        if (is_part_of_swap(host->statements, place)) continue;
        if (std::optional<Clue> clue = assigned_for_copied(host->statements[place], *host, scene))
            slips.push_back({*clue, Reach::memory});
    }
    return slips;
}

std::optional<Clue> clue_to_pointer(const Finding& finding, const Scene& scene) {
    const Function* function = scene.source().function_at(finding.where);
    if (function == nullptr) return std::nullopt;
    if (finding.cause == Cause::copy_direction_wants_device) {
        const std::optional<Clue> reversed = clue_to_copy(finding, *function, scene);
        return reversed ? reversed : clue_to_kind(finding, *function, scene);
    }
    if (finding.cause == Cause::host_uses_device_pointer) return clue_to_host_use(finding, *function, scene);
    if (finding.cause == Cause::use_after_free || finding.cause == Cause::transfer_unallocated)
        return clue_to_freed(finding, scene.source());
    if (finding.cause != Cause::kernel_null_pointer && finding.cause != Cause::kernel_host_pointer) return std::nullopt;
    return clue_to_argument(finding, *function, scene);
}

}  // namespace kgrade::clues
