#include "report/speed_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/speed_advice.hpp"
#include "report/table.hpp"
#include "report/view.hpp"
#include "report/words/speed_advice.hpp"
#include "result/signs.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string to_digits(double value, int digits) {
    const double rounded = std::stod(fmt::format("{:.{}g}", value, digits));
    return rounded >= 100 ? figure(rounded) : fmt::format("{:g}", rounded);
}

/// An estimate is not worth more.
std::string two_digits(double value) { return to_digits(value, 2); }

/// The model takes all work for needed, so it would advise on doing the repeated work faster.
bool shows_repeated_work(const Finding& finding) {
    return !finding.hidden && finding.clue && finding.clue->sign == Sign::step_shorter_than_grid;
}

std::vector<std::string> estimate_sentences(const Result& result) {
    const Estimate& estimate = *result.estimate;
    std::vector<std::string> times;
    times.reserve(estimate.cases.size());
    for (const CaseEstimate& one : estimate.cases)
        times.push_back(fmt::format("{} ms in {}", two_digits(one.milliseconds), one.name));
    std::string first = "About " + join(times, " and ");
    if (estimate.ratio) first += fmt::format(", which is {} times the reference's speed", two_digits(*estimate.ratio));
    std::vector<std::string> sentences{first + "."};
    if (estimate.speed_points) {
        sentences.push_back(fmt::format("A right answer that fast would earn about {} of the {:g} speed points.",
                                        two_digits(*estimate.speed_points), result.speed.max_score));
    }
    return sentences;
}

std::string limit_sentence(const Bottleneck& bottleneck, bool names_case) {
    std::string sentence = fmt::format("{} would alone take {}% of the time", words_for(bottleneck.limit),
                                       rough_percent(bottleneck.share));
    if (bottleneck.line && bottleneck.line->where.line != 0) {
        constexpr double nearly_all = 0.95;
        const LineShare& line = *bottleneck.line;
        const std::string part =
            line.share >= nearly_all ? "nearly all" : fmt::format("{}%", rough_percent(line.share));
        sentence += fmt::format(", {} of it for {}", part, place_text(line.where));
    }
    if (names_case) return fmt::format("In {}, {}.", bottleneck.case_name, sentence);
    sentence[0] = static_cast<char>(std::toupper(sentence[0]));
    return sentence + ".";
}

AdviceView view_advice(const SpeedAdvice& advice) {
    std::string place = advice.where.line == 0 ? "The launch" : place_text(advice.where);
    if (advice.where.line == 0 && !advice.launch.kernel.empty())
        place += " of " + readable_symbol(advice.launch.kernel);
    AdviceView view{.waste = advice.waste, .gain = advice.gain, .where = advice.where, .text = words_for(advice)};
    view.heading = fmt::format("{}, to save about {}% of the time", place, rough_percent(advice.gain));
    if (!advice.case_name.empty()) view.heading += fmt::format(" (all from {})", advice.case_name);
    if (advice.rung) {
        view.idea = fmt::format("One way, which reaches {} times the reference's speed: {}",
                                two_digits(advice.rung->ratio), advice.rung->idea);
    }
    return view;
}

std::string count_cell(double count) {
    constexpr double least_shown = 0.005;
    return count < least_shown ? "0" : to_digits(count, 3);
}

std::vector<std::string> work_cells(const std::string& name, const RungWork& work, const std::string& ratio) {
    return {name, count_cell(work.global_loads), count_cell(work.shared_loads), count_cell(work.instructions), ratio};
}

std::vector<WorkRow> work_rows(const Result& result, const std::optional<Rung>& advised) {
    const Estimate& estimate = *result.estimate;
    const std::optional<double> ratio = best_known_ratio(result);
    std::vector<WorkRow> rows;
    std::size_t own_place = 0;
    for (const Rung& rung : estimate.ladder) {
        if (!rung.per_output) continue;
        const std::string name = replace_all(replace_all(rung.example, ".cu", ""), "_", " ");
        const bool is_near = !ratio || (advised && advised->example == rung.example);
        rows.push_back({.cells = work_cells(name, *rung.per_output, two_digits(rung.ratio)), .is_near = is_near});
        if (ratio && !is_above(rung, *ratio)) own_place = rows.size();
    }
    if (own_place > 0) rows[own_place - 1].is_near = true;
    if (own_place < rows.size()) rows[own_place].is_near = true;

    const WorkPerOutput& own = estimate.cases.front().per_output;
    const RungWork work{
        .instructions = own.instructions, .global_loads = own.global_loads, .shared_loads = own.shared_loads};
    const WorkRow row{
        .cells = work_cells("yours", work, ratio ? two_digits(*ratio) : "-"), .is_own = true, .is_near = true};
    rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(own_place), row);
    return rows;
}

}  // namespace

int rough_percent(double share) {
    constexpr int step = 5;
    constexpr int nearly_all = 99;
    if (100 * share >= 100 - step) return std::min(nearly_all, static_cast<int>(100 * share));
    return step * static_cast<int>(std::lround(100 * share / step));
}

SpeedView::SpeedView(const Result& result) {
    const bool is_scored = result.ratio && !result.speed_obstacle;
    const bool has_full_marks = is_scored && result.speed.max_score > 0 && result.speed.score == result.speed.max_score;
    wants_advice = result.verdict != Verdict::fail && !has_full_marks;
    if (!result.estimate || result.estimate->cases.empty()) {
        stored_next_step = result.next_step;
        if (result.estimate_withheld) {
            why_no_advice =
                "There is no estimate, and so no advice on speed. kgrade's model cannot follow every program: for "
                "one, work that depends on what a kernel has computed. --explain gives the counts for each line.";
        }
        return;
    }

    const std::vector<CaseEstimate>& cases = result.estimate->cases;
    card = card_title(result.estimate->card);
    const bool was_timed =
        std::ranges::any_of(result.cases, [](const CaseResult& one) { return one.timing.has_value(); });
    if (!was_timed || !contains(result.card, card)) {
        estimate = estimate_sentences(result);
        caveat = usual_error_sentence();
    }
    for (const Bottleneck& one : bottlenecks(*result.estimate)) limits.push_back(limit_sentence(one, cases.size() > 1));
    const bool repeats_work = std::ranges::any_of(result.findings, shows_repeated_work);
    const std::vector<SpeedAdvice> ranked = repeats_work ? std::vector<SpeedAdvice>{} : speed_advice(result);
    for (const SpeedAdvice& one : ranked) advice.push_back(view_advice(one));
    constexpr double nearly_all_points = 0.97;
    const bool would_earn_all = result.estimate->speed_points >= nearly_all_points * result.speed.max_score;
    if (repeats_work) {
        why_no_advice =
            "Blocks repeat each other's work. Mend the step of that loop first, and check again for advice.";
    } else if (limits.empty()) {
        why_no_advice = "The measured time is far from what kgrade's model expects, so it offers no advice.";
    } else if (advice.empty() && (is_scored || !would_earn_all)) {
        why_no_advice = "None of the changes that kgrade's model knows would save more than a few percent.";
    }

    const std::string of_case = cases.size() > 1 ? " of " + cases.front().name : "";
    work_headings = {"For each output" + of_case, "global loads", "shared loads", "instructions", "ratio"};
    work = work_rows(result, ranked.empty() ? std::nullopt : ranked.front().rung);
    for (const Rung& rung : result.estimate->ladder)
        ideas.push_back(fmt::format("{}: {}", two_digits(rung.ratio), rung.idea));
}

std::string SpeedView::next_step() const {
    if (!wants_advice) return {};
    if (advice.empty()) return stored_next_step;
    const AdviceView& first = advice.front();
    return std::string(trim(fmt::format("{}: {} {}", first.heading, first.text, first.idea)));
}

}  // namespace kgrade
