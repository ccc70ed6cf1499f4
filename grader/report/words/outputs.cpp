#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/error_picture.hpp"
#include "report/words/groups.hpp"
#include "report/words/names.hpp"
#include "report/words/story.hpp"
#include "system/text.hpp"
#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// "[x][y][z]" for the order 2, 1, 0.
std::string subscripts_read(const std::vector<std::size_t>& axis_order) {
    constexpr std::string_view axis_letters = "zyx";
    std::string subscripts;
    for (const std::size_t axis : axis_order) subscripts += fmt::format("[{}]", axis_letters.at(axis));
    return subscripts;
}

/// "a[m][k], b[k][n], c[m][n]".
std::string declarations(const std::vector<DeclaredArray>& arrays) {
    std::vector<std::string> all;
    all.reserve(arrays.size());
    for (const DeclaredArray& array : arrays)
        all.push_back(fmt::format("{}[{}]", array.name, join(array.extents, "][")));
    return join(all, ", ");
}

std::string flipped_words(const std::string& input, const char* axes) {
    return fmt::format(
        "The result is what you get with {} flipped along {}. Check the direction of each index against the "
        "statement's formula.",
        input, axes);
}

std::string diagnosis_words(const Diagnosis& diagnosis, const std::string& output) {
    switch (diagnosis.pattern) {
        case Pattern::only_border:
            return fmt::format(
                "Only the border of {} is wrong; its inside is right. Look at what happens where a neighbour or a "
                "thread falls outside.",
                output);
        case Pattern::only_uneven_shapes:
            return "Only non-square shapes fail, so somewhere one size stands in for another: in a row length, a guard "
                   "or the grid.";
        case Pattern::result_transposed:
            return fmt::format(
                "The result is transposed: the values are right, but {} is stored with its first index running "
                "fastest. Row-major order is row * columns + column.",
                output);
        case Pattern::input_transposed:
            return fmt::format(
                "The result is what you get with {0} transposed: {0} is read column by column, but it is stored row by "
                "row.",
                diagnosis.input);
        case Pattern::inputs_transposed:
            return "The result is what you get with every matrix transposed: they are read column by column, but "
                   "stored row by row.";
        case Pattern::axes_swapped:
            return fmt::format(
                "The result is what you get with the axes of {0} swapped: where {0}[z][y][x] is meant, {0}{1} is read.",
                diagnosis.input, subscripts_read(diagnosis.axis_order));
        case Pattern::flipped_fully: return flipped_words(diagnosis.input, "every axis");
        case Pattern::flipped_partly: return flipped_words(diagnosis.input, "some of its axes");
        case Pattern::last_terms_missing:
            return fmt::format(
                "The last terms of each sum are missing: with {0}={1}, the result is the sum of just the first {2}. "
                "Does the loop over {0} reach a last, partial tile?",
                diagnosis.size, diagnosis.terms, diagnosis.terms_summed);
        case Pattern::first_term_missing:
            return fmt::format("The first term of each sum is missing. Does the loop over {} start at 0?",
                               diagnosis.size);
        case Pattern::sizes_swapped:
            return fmt::format(
                "The result is what you get with {} and {} swapped. Books differ in which size has which letter; "
                "here it is {}.",
                diagnosis.size, diagnosis.other_size, declarations(diagnosis.arrays));
        case Pattern::first_block_only:
            return fmt::format(
                "Only the first block's share is written: never more than the first {} elements of {}, whatever its "
                "size. Does the grid grow with the size, and does the index use blockIdx?",
                describe(diagnosis.written), output);
        case Pattern::partial_tile_unwritten:
            return fmt::format(
                "The last partial tile is unwritten: {} is covered only in whole tiles. Round the grid up, as in "
                "(size + tile - 1) / tile, and guard the threads that fall outside.",
                output);
        case Pattern::grid_too_small: break;
    }
    return fmt::format(
        "The written part of {} always starts at its first element and stops short, so the grid is too small along "
        "some axis. Check which size each of the grid's x, y and z comes from, and how much one block covers.",
        output);
}

/// "3 of the 80 elements of c are".
std::string elements_at_fault(const Storage& output, const WrongOutput& wrong) {
    const char* sampled = wrong.compared + wrong.ignored < element_count(output.shape) ? "sampled " : "";
    return fmt::format("{} of the {} {}elements of {}{} {}", wrong.elements, wrong.compared, sampled, output.name,
                       wrong.ignored > 0 ? " that matter" : "", wrong.elements == 1 ? "is" : "are");
}

std::string wrong_output_message(const Finding& finding, const Storage& output, const WrongOutput& wrong) {
    const std::string which = elements_at_fault(output, wrong);
    const std::string first = element_name(finding.subject);
    const bool is_lone = element_count(output.shape) == 1;
    if (finding.cause == Cause::unwritten_elements && is_lone) return first + " is never written";
    if (finding.cause == Cause::unwritten_elements)
        return fmt::format("{} never written; the first is {}", which, first);
    const auto [got, want] = shown_apart(wrong.got, wrong.want);
    if (finding.cause == Cause::wrong_members && std::isnan(wrong.want)) {
        return fmt::format("{} wrong in any order; the row with {} = {} is one too many, or no row of the answer",
                           which, first, got);
    }
    if (finding.cause == Cause::wrong_members) {
        return fmt::format("{} wrong in any order; {} is {}, which is one too many, and a {} is missing", which, first,
                           got, want);
    }
    std::string message = is_lone ? "" : which + " wrong; ";
    message += fmt::format("{} is {}{}, but should be {}", first, wrong.unchanged ? "still " : "", got, want);
    const double allowed_error = wrong.allowed_error.value_or(0);
    if (allowed_error > 0) message += fmt::format(" within {:.2g}", allowed_error);
    return message;
}

/// The finding's own figures are of its first case, and would be taken for those of the story's.
std::string symptom_in_own_case(const Story& story) {
    if (story.mark != Mark::wrong || story.is_in_any_order) return "";
    const auto [got, want] = shown_apart(story.element.value, story.want);
    return fmt::format("So {} is {} there, but should be {}. ", spot_name(story.element), got, want);
}

/// The count of wrong elements leaves out the unwritten ones, whose finding may be folded under this one.
std::string as_consequence(const std::string& symptom, const Finding& finding) {
    const std::optional<ErrorMap>& map = evidence_of<WrongOutput>(finding).map;
    const auto has_gap = [](const std::vector<Mark>& row) { return std::ranges::count(row, Mark::unwritten) > 0; };
    const bool has_gaps = finding.cause != Cause::unwritten_elements && map && std::ranges::any_of(map->marks, has_gap);
    return fmt::format("So {}. {}", symptom, has_gaps ? "Others are never written. " : "");
}

/// What is wrong with the output then opens the advice.
FindingWords with_cause_first(const Finding& finding, const Story& story, const FindingWords& symptom) {
    FindingWords words = slip_words(story);
    const bool is_of_other_case = !finding.cases.empty() && finding.cases[0] != story.case_name;
    if (is_of_other_case) words.message += fmt::format(" (for example with {})", story.sizes);
    const std::string opening =
        is_of_other_case ? symptom_in_own_case(story) : as_consequence(symptom.message, finding);
    words.advice = trim(fmt::format("{}{} {}", opening, words.advice, symptom.advice));
    return words;
}

/// For a finding that points at the line which made a wrong value, with no cause known.
std::string last_working_words(const Story& story) {
    return fmt::format(
        "With {}, this line makes {} from {}, where the answer is {}. Hold each of those numbers against the "
        "statement's formula.",
        story.sizes, spot_name(story.element), working_text(story.working.value()),
        shown_apart(story.element.value, story.want).second);
}

FindingWords wrong_output_words(const Finding& finding) {
    const Storage output = finding.subject.storage.value_or(Storage{});
    const auto& wrong = evidence_of<WrongOutput>(finding);
    std::vector<std::string> advice;
    const bool has_other_cause = has_slip(finding) && slip_of(finding)->kind != Slip::Kind::rounded;
    if (finding.cause == Cause::coarse_values && !has_other_cause) {
        advice.emplace_back(
            "The values are close, but coarser than the assignment allows. Half, bfloat16 and TF32 are not "
            "enough for the sums and other steps on the way.");
    }
    for (const Diagnosis& diagnosis : wrong.diagnoses) advice.push_back(diagnosis_words(diagnosis, output.name));
    if (finding.cause == Cause::unwritten_elements && !has_slip(finding) && wrong.diagnoses.empty())
        advice.emplace_back("A copy from memory that nothing has written counts as no write.");
    if (wrong.story && !wrong.story->slip && wrong.story->working) advice.push_back(last_working_words(*wrong.story));
    FindingWords words{wrong_output_message(finding, output, wrong), join(advice, " ")};
    if (has_slip(finding)) words = with_cause_first(finding, *wrong.story, words);
    if (finding.is_root && !wrong.diagnoses.empty()) {
        const Diagnosis& swap = wrong.diagnoses[0];
        words = {fmt::format("the result is what you get with {} and {} swapped", swap.size, swap.other_size),
                 fmt::format("{}Books differ in which size has which letter; here it is {}.",
                             as_consequence(words.message, finding), declarations(swap.arrays))};
    }
    if (wrong.story) words.more = story_text(*wrong.story);
    if (wrong.map) words.detail = error_picture(*wrong.map, output);
    return words;
}

FindingWords out_of_reach_words(const Finding& finding) {
    const Storage output = finding.subject.storage.value_or(Storage{});
    std::string message = fmt::format("at most {} of the {} elements of {} can be written",
                                      evidence_of<Amount>(finding).value, element_count(output.shape), output.name);
    if (const std::optional<KernelLaunch>& launch = finding.subject.launch) {
        message += fmt::format(": {} has {} of {}", launch->kernel, counted(launch->grid.volume(), "block"),
                               counted(launch->block.volume(), "thread"));
    }
    return {
        message,
        "Check that the grid covers all elements at this size, and that the kernel indexes them by the same sizes."};
}

FindingWords idle_block_words(const Finding& finding) {
    const KernelLaunch launch = finding.subject.launch.value_or(KernelLaunch{});
    return {fmt::format("the grid of {} is far too large: of its {} blocks, at most {} write anything", launch.kernel,
                        launch.grid.volume(), evidence_of<Amount>(finding).value),
            "The others only cost time. A grid counts blocks, not threads: along each axis it needs "
            "(size + block - 1) / block."};
}

FindingWords empty_launch_words(const Finding& finding) {
    const KernelLaunch launch = finding.subject.launch.value_or(KernelLaunch{});
    const std::string& size = evidence_of<Quote>(finding).text;
    return {
        fmt::format("with {}=0, {} is launched with no blocks, which CUDA refuses as an error", size, launch.kernel),
        fmt::format("Skip the launch when {} is 0. Any output that has elements must still be written.", size)};
}

FindingWords missing_technique_words(Technique technique) {
    if (technique == Technique::parallel_threads) {
        return {"this assignment requires parallel threads, but the work is done one step after another",
                "Launch many threads, and let each pick its own part of the work by threadIdx and blockIdx."};
    }
    if (technique == Technique::streams) {
        return {"this assignment requires streams, but each piece of work waits for all that came before it",
                "Create two or more, give each a part of the work, and wait only after the last part. A launch takes "
                "its stream as "
                "<<<grid, block, 0, stream>>>."};
    }
    return {fmt::format("this assignment requires {}, which no kernel uses", words_for(technique))};
}

}  // namespace

std::optional<FindingWords> output_words(const Finding& finding) {
    const auto& time = evidence_of<TooFast>(finding);
    switch (finding.cause) {
        case Cause::wrong_values:
        case Cause::coarse_values:
        case Cause::wrong_members:
        case Cause::unwritten_elements: return wrong_output_words(finding);
        case Cause::checker_objects: return FindingWords{evidence_of<Quote>(finding).text};
        case Cause::launch_for_no_elements: return empty_launch_words(finding);
        case Cause::no_work_queued: return FindingWords{finding.function + " queues no work at all for this shape"};
        case Cause::no_kernel_launched:
            return FindingWords{
                fmt::format("not written yet: {} launches no kernel", finding.function),
                fmt::format("Write a kernel, and launch it from {} with <<<grid, block>>>.", finding.function)};
        case Cause::output_out_of_reach: return out_of_reach_words(finding);
        case Cause::answer_sent_from_host:
            return FindingWords{"the host works out the answer, and the device only receives it",
                                "Copy the inputs to the device, and do the arithmetic in a kernel."};
        case Cause::idle_blocks: return idle_block_words(finding);
        case Cause::missing_technique: return missing_technique_words(evidence_of<Technique>(finding));
        case Cause::too_fast:
            return FindingWords{fmt::format("{:.4f} ms is less than the {:.4f} ms that this card needs for the work",
                                            time.milliseconds, time.floor_milliseconds),
                                "Staff should look at the submission, and at the spec's [work]."};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
