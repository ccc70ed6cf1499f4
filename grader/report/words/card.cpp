#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "report/words/names.hpp"

namespace kgrade {

std::optional<FindingWords> card_words(const Finding& finding) {
    // A card does not say which of several queued operations was at fault.
    const Subject& subject = finding.subject;
    const std::string culprit =
        subject.launch ? subject.launch->kernel : fmt::format("the work that {} queues", finding.function);
    const std::string& driver_error = evidence_of<Quote>(finding).text;
    switch (finding.cause) {
        case Cause::gpu_illegal_address:
            return FindingWords{
                culprit + " reaches outside its arrays, or writes to an input, on the GPU",
                "If only large shapes fail, look for an index that overflows, or an array of fixed size."};
        case Cause::gpu_writes_past_end:
            return FindingWords{fmt::format("writes past the end of {} on the GPU", storage_name(subject))};
        case Cause::gpu_writes_before_start:
            return FindingWords{fmt::format("writes before the start of {} on the GPU", storage_name(subject))};
        case Cause::gpu_misaligned_address:
            return FindingWords{culprit + " uses a misaligned address on the GPU",
                                "A float4 must lie at a multiple of 16 bytes, and a float2 at a multiple of 8."};
        case Cause::gpu_failed_assert: return FindingWords{culprit + " fails an assert on the GPU"};
        case Cause::gpu_crash: return FindingWords{culprit + " crashes on the GPU: " + driver_error};
        case Cause::gpu_watchdog: return FindingWords{culprit + " is stopped by the display's watchdog"};
        case Cause::gpu_time_limit:
            return FindingWords{fmt::format("{} runs past the limit of {:g} s on the GPU", culprit,
                                            evidence_of<TimeLimit>(finding).seconds)};
        case Cause::gpu_local_memory: return FindingWords{culprit + " needs more local memory than the card has"};
        case Cause::gpu_refuses_launch: return FindingWords{culprit + " is refused by the GPU: " + driver_error};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
