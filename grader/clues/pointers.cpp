// Which pointer is on the wrong side of the bus, or is null.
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
    if (variable->stars != 1 || !variable->assigned.empty()) return Side::unknown;

    const auto is_given_it = [&](const Call& call) {
        return std::ranges::any_of(call.arguments, [&](Code argument) {
            return has_any(argument, {"&"}) && scene.source().variable(argument.back()) == variable;
        });
    };
    const auto setter = std::ranges::find_if(function.calls, is_given_it);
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

}  // namespace

std::optional<Clue> clue_to_pointer(const Finding& finding, const Scene& scene) {
    const Function* function = scene.source().function_at(finding.where);
    if (function == nullptr) return std::nullopt;
    if (finding.cause == Cause::copy_direction_wants_device) return clue_to_copy(finding, *function, scene);
    if (finding.cause != Cause::kernel_null_pointer && finding.cause != Cause::kernel_host_pointer) return std::nullopt;
    return clue_to_argument(finding, *function, scene);
}

}  // namespace kgrade::clues
