#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "system/text.hpp"
#include "values/array.hpp"

namespace kgrade {
namespace {

std::string values_of_shape(const Shape& shape) { return describe(shape) + (shape == Shape{1} ? " value" : " values"); }

FindingWords missing_solution(const ProgramEnd& end) {
    if (end.status == 0) {
        return {"the program ends without calling wbSolution",
                "Copy the output back to the host, and pass it to wbSolution with its sizes."};
    }
    return {fmt::format("the program ends with exit status {} before it calls wbSolution", end.status),
            "What it printed may say why. It must take every size that the statement allows."};
}

FindingWords unused_kernels(std::uint64_t launches) {
    if (launches == 0)
        return {"the output is computed on the host: no kernel is launched", "Kernels must do the work."};
    return {"the output is computed on the host: it stays right when the copies from the device bring wrong values",
            "Kernels must do the work, and the output must be what is copied back from them."};
}

}  // namespace

std::optional<FindingWords> host_array_words(const Finding& finding) {
    const std::string output = finding.subject.storage.value_or(Storage{}).name;
    const std::uint64_t amount = evidence_of<Amount>(finding).value;
    const auto& shapes = evidence_of<WrongShape>(finding);
    const auto& limit = evidence_of<Limit>(finding);
    switch (finding.cause) {
        case Cause::libwb_layout_missing:
            return FindingWords{
                "this is a libwb program, and the assignment does not say how one gets its inputs",
                fmt::format("Define {} instead. Staff can admit such programs with `libwb` in the spec.",
                            evidence_of<Quote>(finding).text)};
        case Cause::import_of_unknown_file:
            return FindingWords{
                fmt::format("wbImport is given a path that is no input's; the assignment has {}",
                            counted(amount, "input")),
                "Take each path from wbArg_getInputFile, which counts from 0. No other file can be read."};
        case Cause::solution_missing: return missing_solution(evidence_of<ProgramEnd>(finding));
        case Cause::solution_of_wrong_shape:
            return FindingWords{fmt::format("wbSolution is given {}, but {} goes to it as {}",
                                            values_of_shape(shapes.given), output, describe(shapes.wanted)),
                                "Its sizes count elements, and a matrix takes its rows and then its columns."};
        case Cause::solution_without_extents:
            return FindingWords{fmt::format("what wbSolution is given does not start with the extents of {}, {}",
                                            output, describe(shapes.wanted)),
                                "A volume is handed in as it is imported: its extents, and then its values."};
        case Cause::nothing_read_back:
            return FindingWords{"the output is wrong, and nothing is copied back from the device",
                                "The output is in host memory. After the last launch, copy the result there with "
                                "cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)."};
        case Cause::output_needs_no_kernel: return unused_kernels(amount);
        case Cause::output_not_read_back:
            return FindingWords{
                "the output is finished on the host: most of its values are not among those that are copied back",
                "In this assignment kernels must do all of the work, down to adding up the blocks' results."};
        case Cause::host_adds_too_much:
            return FindingWords{
                fmt::format("host code reads {} bytes back to finish the output, and at these sizes it may read {}",
                            limit.requested, limit.allowed),
                "The host may add up the blocks' results. Let each block reduce its share first, and copy only those."};
        case Cause::leaked_allocation:
            return FindingWords{
                fmt::format("the {} of device memory that this allocates {} never freed", counted(amount, "byte"),
                            amount == 1 ? "is" : "are"),
                fmt::format(
                    "Call cudaFree on each buffer before {} returns, and keep no pointer to it for a later call.",
                    finding.function)};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
