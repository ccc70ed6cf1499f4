#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "report/words/groups.hpp"
#include "result/runtime_parts.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

FindingWords forbidden_use(const std::string& what) {
    return {fmt::format("uses {}, which this assignment does not allow", what),
            "The assignment is to write the kernel yourself, so a library may not do the work."};
}

FindingWords missing_from_runtime(const std::string& what) {
    return {fmt::format("uses {}, which kgrade's runtime does not have", what),
            "The student guide lists the calls that it has."};
}

FindingWords missing_call(const std::string& call) {
    const std::optional<RuntimePart> part = part_of_runtime(call);
    if (!part) return missing_from_runtime(call);
    if (part == RuntimePart::graphs) {
        return {fmt::format("uses graphs ({}), which kgrade does not support", call),
                "Make the launches and copies directly, in a stream."};
    }
    return {fmt::format("uses textures ({}), which kgrade does not support", call),
            "Read device memory through a const __restrict__ pointer, which goes through the same cache."};
}

FindingWords wanted_signature(const std::string& fault, const std::string& signature) {
    return {fmt::format("{}; it must be:\n{}", fault, signature),
            "Declare it exactly so, as a host function outside any namespace or class. The names are yours to choose."};
}

FindingWords whole_program(const Finding& finding, const std::string& signature) {
    return {fmt::format("this is a whole program, with its own main. To run it as it is, under the same checks:\n"
                        "kgrade run {}",
                        shell_quoted(finding.where.file)),
            fmt::format("To have it graded, keep the kernels and move their launches from main into {0}. Leave out "
                        "what makes, copies, prints and frees the arrays: {0} is given them. main may stay, and is "
                        "not run.",
                        finding.function),
            signature + " {\n    // The grid's size and the launches, with these arguments in place of main's.\n}"};
}

FindingWords wanted_kernel(const char* fault, const std::string& declaration) {
    return {fmt::format("{}; it must be:\n{}", fault, declaration),
            "Define it exactly so, and in no namespace of your own. The parameters' names are yours to choose."};
}

/// "sm_90 (such as an H100)".
std::string described_architecture(const std::string& name) {
    constexpr std::pair<std::string_view, const char*> examples[] = {
        {"sm_70", "a V100"},      {"sm_75", "a T4"},    {"sm_80", "an A100"}, {"sm_86", "an RTX 3090"},
        {"sm_89", "an RTX 4090"}, {"sm_90", "an H100"}, {"sm_100", "a B200"}, {"sm_120", "an RTX 5090"},
    };
    for (const auto& [architecture, card] : examples) {
        if (name.starts_with(architecture)) return fmt::format("{} (such as {})", name, card);
    }
    return name;
}

/// As sm_90a is to sm_90: the same card, with instructions that later cards lack.
bool is_same_card(const NeededCard& cards) { return cards.needed == cards.built_for + "a"; }

FindingWords does_not_build_for_card(const NeededCard& cards) {
    if (is_same_card(cards)) {
        return {fmt::format("uses instructions that only a build for {} has, and kgrade builds for {}", cards.needed,
                            cards.built_for),
                fmt::format("Keep to what plain {} has.", cards.built_for)};
    }
    return {fmt::format("needs a newer card: it builds for {}, but not for {}", described_architecture(cards.needed),
                        described_architecture(cards.built_for)),
            fmt::format("kgrade builds for the card at hand or, with none, for the course's. Keep to what {} has, or "
                        "put the rest under #if __CUDA_ARCH__ with an #else that does the same work.",
                        cards.built_for)};
}

FindingWords does_not_build_for_course(const NeededCard& cards) {
    return {fmt::format("needs a newer card than the course's: it builds here for {}, but not for the course's {}",
                        described_architecture(cards.needed), described_architecture(cards.built_for)),
            "Wherever it is graded for the course's card, that is a compile error. Check it with --device cpu."};
}

FindingWords left_out_for_card(const NeededCard& cards) {
    return {fmt::format("this code is for {}, and is left out of the build for {}",
                        described_architecture(cards.needed), described_architecture(cards.built_for)),
            "It was neither run nor checked, so the rest must do all the work."};
}

}  // namespace

std::optional<FindingWords> building_words(const Finding& finding) {
    const std::string& quote = evidence_of<Quote>(finding).text;
    const std::uint64_t bytes = evidence_of<Limit>(finding).allowed;
    switch (finding.cause) {
        case Cause::compiler_error:
        case Cause::compiler_warning: return FindingWords{quote};
        case Cause::misleading_code: return FindingWords{"this line does not do what it seems to"};
        case Cause::unfinished_source:
            return FindingWords{quote, "The file ends in the middle of something: look for a missing '}' or ';'."};
        case Cause::missing_header:
            return FindingWords{quote,
                                "A submission can include standard and CUDA headers and, with #include \"...\", its "
                                "own files from in or under its folder."};
        case Cause::solve_missing: return wanted_signature("there is no function named " + finding.function, quote);
        case Cause::solve_signature: return wanted_signature(finding.function + " has the wrong signature", quote);
        case Cause::main_without_solve: return whole_program(finding, quote);
        case Cause::main_missing:
            return FindingWords{"there is no main",
                                "Name all of the program's sources. For a solution to an "
                                "assignment, which needs no main, use `kgrade check`."};
        case Cause::kernel_missing: return wanted_kernel("a function that the course's code calls is missing", quote);
        case Cause::kernel_signature: return wanted_kernel("this is not declared as the course's code calls it", quote);
        case Cause::function_is_supplied:
            return FindingWords{fmt::format("the course's own code defines {}", finding.function),
                                "Remove yours, and keep the kernel: it is launched for you."};
        case Cause::supplied_file_error:
            return FindingWords{"a file that the course supplies does not compile with yours",
                                "Look for a name that both define, or for something of the stub's that you removed.",
                                quote};
        case Cause::supplied_file_changed:
            return FindingWords{fmt::format("your copy of {} differs from the course's, which is used instead", quote),
                                "Changes to it count neither here nor in grading. Move them into a file of your own."};
        case Cause::editable_file_missing:
            return FindingWords{fmt::format("{} is not among your files, so the handout's version is used", quote),
                                "If you have worked on it, hand it in too."};
        case Cause::undefined_symbol: return FindingWords{quote + " is declared but never defined"};
        case Cause::build_failed: return FindingWords{.message = "the build failed", .detail = quote};
        case Cause::needs_newer_card: return does_not_build_for_card(evidence_of<NeededCard>(finding));
        case Cause::too_new_for_course: return does_not_build_for_course(evidence_of<NeededCard>(finding));
        case Cause::code_for_newer_card: return left_out_for_card(evidence_of<NeededCard>(finding));
        case Cause::forbidden_library: return forbidden_use(quote);
        case Cause::forbidden_thrust: return forbidden_use("Thrust");
        case Cause::forbidden_thrust_or_cub: return forbidden_use("Thrust or CUB");
        case Cause::library_not_linked:
            return FindingWords{fmt::format("uses {}, from a library that kgrade cannot run", quote),
                                "Only kernels that are built from source can be checked. Thrust and CUB are."};
        case Cause::missing_runtime_call: return missing_call(quote);
        case Cause::managed_variable: return missing_from_runtime("a __managed__ variable");
        case Cause::source_size_limit:
            return FindingWords{fmt::format("the source is larger than the limit of {} KB", bytes / kibibyte)};
        case Cause::compile_time_limit:
            return FindingWords{fmt::format("compiling takes longer than the limit of {:g} s",
                                            evidence_of<TimeLimit>(finding).seconds)};
        case Cause::compile_log_limit:
            return FindingWords{fmt::format("the compiler's messages pass the limit of {} MB", bytes / mebibyte)};
        case Cause::compile_output_limit:
            return FindingWords{fmt::format("the compiler's output passes the limit of {} MB", bytes / mebibyte)};
        case Cause::compile_memory_limit:
            return FindingWords{
                fmt::format("compiling needs more than the limit of {} GB of memory", bytes / gibibyte)};
        case Cause::device_variables_limit:
            return FindingWords{fmt::format("__device__ variables pass the limit of {} MB", bytes / mebibyte)};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
