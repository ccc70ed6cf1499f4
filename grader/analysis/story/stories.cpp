#include "analysis/story/stories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "analysis/story/inquiry.hpp"
#include "analysis/story/smaller.hpp"
#include "analysis/story/telling.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int most_reruns_for_stories = 4;
/// One for each build. So small a case costs next to nothing.
constexpr int most_reruns_of_easiest_case = 2;
/// No rerun begins once so many steps have been traced. One that was too long to follow counts for half of this.
constexpr std::size_t most_steps_traced = 600'000;
/// Unoptimised code takes several times the steps.
constexpr double most_bytes_as_written = 100e3;
constexpr std::size_t most_cases_for_a_fault = 2;
constexpr std::size_t most_elements_drawn = 512;

bool can_be_followed(const Trial& trial) { return !trial.secret && trial.is_small() && !trial.size_of_zero(); }

/// Null if none can be followed. `trial_of` gives each item's trial.
template <class Items, class TrialOf>
const Trial* easiest_to_follow(const Items& items, TrialOf trial_of) {
    const auto rank = [](const Trial* trial) {
        return std::tuple(trial->info.name != "readable", !trial->info.whole, trial->bytes);
    };
    const Trial* easiest = nullptr;
    for (const auto& item : items) {
        const Trial* trial = trial_of(item);
        if (can_be_followed(*trial) && (easiest == nullptr || rank(trial) < rank(easiest))) easiest = trial;
    }
    return easiest;
}

bool has_no_size_above(const Trial& trial, std::int64_t most) {
    return std::ranges::all_of(trial.info.sizes, [&](const auto& size) { return size.second <= most; });
}

/// Where a size is 0 or every size is 1, most mistakes look alike.
bool is_trivial(const Trial& trial) { return trial.size_of_zero() || has_no_size_above(trial, 1); }

const Expectation& output_named(const Trial& trial, const std::string& name) {
    return *std::ranges::find(trial.outputs, name, &Expectation::name);
}

/// How many elements can be spelt out in a moment. In one pass, each may have every input for a term.
std::size_t affordable_elements(const Problem& problem, const OutputDiff& diff) {
    constexpr double most_terms = 100e3;
    const double sharers = problem.oracle().is_one_pass() ? 1 : static_cast<double>(diff.cells.size());
    return static_cast<std::size_t>(most_terms /
                                    (std::min(diff.trial->flops / sharers, diff.trial->bytes / sizeof(float)) + 1)) +
           1;
}

bool is_right(const Trial& trial, const Arrays& got) {
    return std::ranges::all_of(trial.outputs, [&](const Expectation& output) {
        const OutputDiff diff(trial, output, got.at(output.name));
        return elements_at_fault(Cell::wrong, diff).empty() && diff.count(Cell::unwritten) == 0;
    });
}

/// A small case may be too small to show the rule that a wrong index follows.
bool leaves_more_to_learn(const Story& story) {
    if (!story.slip) return true;
    const Slip::Kind kind = story.slip->kind;
    if (kind == Slip::Kind::term_unread) return !story.slip->misstep && story.slip->deed.launch.grid.volume() == 1;
    return !story.slip->displacement && (kind == Slip::Kind::misread || kind == Slip::Kind::misplaced);
}

struct RerunBudget {
    int reruns_left = 0;
    std::size_t steps_traced = 0;

    [[nodiscard]] bool is_spent() const { return reruns_left == 0 || steps_traced >= most_steps_traced; }
    void charge(const std::optional<TracedRun>& run) {
        --reruns_left;
        steps_traced += run ? run->trace->steps.size() : most_steps_traced / 2;
    }
};

class Teller {
public:
    Teller(const Problem& problem, const std::vector<Outcome>& outcomes, const Rerun& rerun)
        : problem_(problem), outcomes_(outcomes), rerun_(rerun) {
        for (const Outcome& outcome : outcomes) {
            const Trial& trial = *outcome.trial;
            if (!trial.secret && trial.is_small() && !outcome.got.empty()) failures_.push_back(&outcome);
        }
        std::ranges::stable_sort(failures_,
                                 [](auto* left, auto* right) { return makes_better_example(*left, *right); });
        std::stable_partition(failures_.begin(), failures_.end(),
                              [](const Outcome* outcome) { return !is_trivial(*outcome->trial); });
    }

    std::optional<Story> of_fault(const Argument& output, Cell fault) {
        std::optional<Story> best;
        std::size_t cases = 0;
        for (const Outcome* outcome : failures_) {
            const Expectation& expected = output_named(*outcome->trial, output.name);
            const OutputDiff judged(*outcome->trial, expected, outcome->got.at(output.name));
            if (elements_at_fault(fault, judged).empty()) continue;
            const Flow* flow = flow_of(*outcome->trial, budget_);
            std::optional<Story> story = flow != nullptr ? story_in(*flow, judged, fault) : std::nullopt;
            const bool was_too_long = flow == nullptr || !flow->trace().has_every_detour;
            if (was_too_long && !(story && story->slip)) {
                if (std::optional<Story> smaller = in_smaller_case(*outcome->trial, output.name, fault))
                    story = std::move(smaller);
            }
            // Two elements are out of order in only one way, whatever the cause.
            const bool is_whole = story && !leaves_more_to_learn(*story) && !has_no_size_above(*outcome->trial, 2);
            if (story && (!best || is_whole || (story->slip && !best->slip))) best = std::move(story);
            if (is_whole || ++cases == most_cases_for_a_fault) break;
        }
        return best;
    }

    std::optional<Story> of_element(const Trial& trial, const OutputElement& wanted) {
        const Flow* flow = flow_of(trial, budget_);
        if (flow == nullptr) return std::nullopt;
        const OutputDiff diff(trial, output_named(trial, wanted.output), flow->got(wanted.output));
        const Cell cell = diff.cells.at(wanted.index);
        const bool is_at_fault =
            cell == Cell::unwritten || std::ranges::binary_search(elements_at_fault(Cell::wrong, diff), wanted.index);
        if (is_at_fault) return story_of_fault(problem_, *flow, diff, {wanted.index});
        const Inquiry inquiry = inquire(problem_, *flow, diff, {wanted.index});
        return story_of(inquiry, inquiry.accounts[0], std::nullopt);
    }

    std::optional<TracedCase> whole_case() {
        const bool has_failure = !failures_.empty() && can_be_followed(*failures_[0]->trial);
        const Flow* flow = !has_failure ? nullptr : flow_of(*failures_[0]->trial, budget_);
        const Trial* easiest = easiest_to_follow(outcomes_, [](const Outcome& outcome) { return outcome.trial; });
        if (flow == nullptr && easiest != nullptr) {
            RerunBudget own_budget{most_reruns_of_easiest_case};
            flow = flow_of(*easiest, own_budget);
        }
        if (flow == nullptr) return std::nullopt;
        TracedCase traced = begin_case(*flow);
        for (const Expectation& output : flow->trial().outputs) {
            const OutputDiff diff(flow->trial(), output, flow->got(output.name));
            add_outputs(traced, inquire(problem_, *flow, diff, part_to_draw(diff)));
        }
        return traced;
    }

private:
    [[nodiscard]] Elements part_to_draw(const OutputDiff& diff) const {
        const auto is_fault = [](Cell cell) { return cell == Cell::wrong || cell == Cell::unwritten; };
        const std::size_t fault = std::ranges::find_if(diff.cells, is_fault) - diff.cells.begin();
        const std::size_t count =
            std::min({diff.cells.size(), most_elements_drawn, affordable_elements(problem_, diff)});
        const std::size_t first =
            fault == diff.cells.size() ? 0 : std::min(fault - std::min(fault, count / 2), diff.cells.size() - count);
        Elements elements(count);
        std::iota(elements.begin(), elements.end(), first);
        return elements;
    }

    std::optional<Story> story_in(const Flow& flow, const OutputDiff& judged, Cell fault) const {
        const OutputDiff diff(flow.trial(), *judged.output, flow.got(judged.output->name));
        Elements suspects = elements_at_fault(fault, diff);
        const auto is_only_here = [&](std::uint64_t element) { return judged.cells[element] != diff.cells[element]; };
        if (!std::ranges::all_of(suspects, is_only_here)) std::erase_if(suspects, is_only_here);
        if (suspects.empty()) return std::nullopt;
        return story_of_fault(problem_, flow, diff, suspects);
    }

    /// For a case that is too long to follow. It is tried once for a submission.
    std::optional<Story> in_smaller_case(const Trial& trial, const std::string& output, Cell fault) {
        const auto diff_in = [&](const Trial& one, const Arrays& got) {
            return OutputDiff(one, output_named(one, output), got.at(output));
        };
        if (!std::exchange(has_tried_smaller_, true)) {
            // A call that does not end uses up a whole limit, so no other follows it.
            bool do_calls_end = true;
            smaller_ = smaller_trial(problem_, trial, [&](const Trial& one) {
                const std::optional<Arrays> got = do_calls_end ? rerun_.outputs(one) : std::nullopt;
                do_calls_end = got.has_value();
                return got && !elements_at_fault(fault, diff_in(one, *got)).empty();
            });
        }
        RerunBudget own_budget{1};
        const Flow* flow = smaller_ ? flow_of(*smaller_, own_budget) : nullptr;
        if (flow == nullptr) return std::nullopt;
        const OutputDiff diff(*smaller_, output_named(*smaller_, output), flow->got(output));
        return story_in(*flow, diff, fault);
    }

    /// Whether the rerun goes wrong just where the judged run did, or nearly so, as under a race.
    [[nodiscard]] bool repeats(const Trial& trial, const Arrays& got) const {
        const auto is_its = [&](const Outcome* outcome) { return outcome->trial == &trial; };
        const auto failure = std::ranges::find_if(failures_, is_its);
        if (failure == failures_.end()) return true;
        std::size_t faults = 0;
        std::size_t repeated = 0;
        for (const Expectation& output : trial.outputs) {
            const OutputDiff judged(trial, output, (*failure)->got.at(output.name));
            const OutputDiff again(trial, output, got.at(output.name));
            for (std::size_t i = 0; i < judged.cells.size(); ++i) {
                if (judged.cells[i] != Cell::wrong && judged.cells[i] != Cell::unwritten) continue;
                ++faults;
                if (again.cells[i] == judged.cells[i]) ++repeated;
            }
        }
        return 2 * repeated >= faults;
    }

    /// The last public one that ran before it, and that may have left something behind.
    [[nodiscard]] const Trial* trial_before(const Trial& trial) const {
        const Trial* earlier = nullptr;
        for (const Outcome& outcome : outcomes_) {
            if (outcome.trial == &trial) break;
            if (can_be_followed(*outcome.trial)) earlier = outcome.trial;
        }
        return earlier;
    }

    /// What goes right in a first call and wrong in a second has the judged run's fault, wherever it shows.
    [[nodiscard]] std::optional<TracedRun> after_earlier_call(const Trial& trial, Rerun::Code code,
                                                              bool is_right_at_first) const {
        for (const Trial* earlier : {trial_before(trial), is_right_at_first ? &trial : nullptr}) {
            std::optional<TracedRun> run = earlier != nullptr ? rerun_.trace(trial, code, earlier) : std::nullopt;
            if (run && (repeats(trial, run->got) || (is_right_at_first && !is_right(trial, run->got)))) return run;
        }
        return std::nullopt;
    }

    /// Null if no rerun shows what the judged run did, or the budget allows none.
    const Flow* flow_of(const Trial& trial, RerunBudget& budget) {
        if (!flows_.contains(&trial) && budget.is_spent()) return nullptr;
        const auto [entry, is_new] = flows_.try_emplace(&trial);
        std::optional<Flow>& flow = entry->second;
        for (const Rerun::Code code : {Rerun::Code::as_written, Rerun::Code::as_judged}) {
            const bool is_too_slow = code == Rerun::Code::as_written && trial.bytes > most_bytes_as_written;
            if (!is_new || flow || is_too_slow || !rerun_.has(code) || budget.is_spent()) continue;
            std::optional<TracedRun> run = rerun_.trace(trial, code);
            budget.charge(run);
            if (run && !repeats(trial, run->got)) run = after_earlier_call(trial, code, is_right(trial, run->got));
            if (run) flow.emplace(problem_.assignment(), trial, std::move(*run), rerun_, code);
        }
        return flow ? &*flow : nullptr;
    }

    const Problem& problem_;
    const std::vector<Outcome>& outcomes_;
    const Rerun& rerun_;
    std::vector<const Outcome*> failures_;  ///< The easiest to read first.
    bool has_tried_smaller_ = false;
    std::optional<Trial> smaller_;
    std::map<const Trial*, std::optional<Flow>> flows_;
    RerunBudget budget_{most_reruns_for_stories};
};

/// Values in the wrong places leave gaps, and what leaves gaps may spoil the elements beside them.
void keep_one_cause(std::optional<Slip>& of_wrong, std::optional<Slip>& of_unwritten) {
    if (!of_wrong || !of_unwritten) return;
    const bool is_one_slip = of_wrong->kind == of_unwritten->kind || of_unwritten->kind == Slip::Kind::index_collides;
    if (of_wrong->kind == Slip::Kind::misplaced && of_wrong->displacement) {
        of_unwritten.reset();
    } else if (is_one_slip) {
        of_wrong.reset();
    }
}

template <class Work>
void unless_it_fails(Work work) {
    try {
        work();
    } catch (const std::exception&) {
        // The result stands without it.
        throw_if_interrupted();
    }
}

}  // namespace

OutputElement parse_element(const std::string& text, const Trial& trial) {
    const std::string plain = replace_all(replace_all(text, " ", ""), ",", "][");
    const std::string name = plain.substr(0, plain.find('['));
    std::vector<std::string> examples;
    for (const Expectation& output : trial.outputs) examples.push_back(element_name(output.name, output.shape, 0));
    const auto output = std::ranges::find(trial.outputs, name, &Expectation::name);
    const InputError no_element(fmt::format("--element takes an element of an output, such as '{}', and not '{}'",
                                            join(examples, "' or '"), text));
    if (output == trial.outputs.end()) throw InputError(no_element);

    Shape position;
    for (std::string_view rest = std::string_view(plain).substr(name.size()); !rest.empty();) {
        const std::size_t end = rest.find(']');
        const auto index =
            rest[0] == '[' && end != std::string_view::npos ? parse_integer(rest.substr(1, end - 1)) : std::nullopt;
        if (!index) throw InputError(no_element);
        position.push_back(*index);
        rest.remove_prefix(end + 1);
    }
    // One index counts through all elements, as a kernel's does.
    Shape shape = output->shape;
    if (position.empty() && element_count(shape) == 1) position = {0};
    if (position.size() == 1) shape = {static_cast<std::int64_t>(element_count(shape))};
    if (position.size() != shape.size()) throw InputError(no_element);
    OutputElement element{.output = name};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (position[axis] < 0 || position[axis] >= shape[axis]) {
            throw InputError(fmt::format("there is no {}: in the case {}, the shape of {} is {}. --shape runs another",
                                         text, trial.info.name, name, describe(output->shape)));
        }
        element.index = element.index * shape[axis] + position[axis];
    }
    return element;
}

const Trial* trial_to_read(const std::vector<Trial>& trials) {
    return easiest_to_follow(trials, [](const Trial& trial) { return &trial; });
}

Stories tell_stories(const Problem& problem, const std::vector<Outcome>& outcomes, const Rerun* rerun,
                     const StoryWishes& wishes) {
    Stories stories;
    if (rerun == nullptr) return stories;
    Teller teller(problem, outcomes, *rerun);
    const auto kept = [](std::optional<Story> story) {
        return story ? std::make_shared<const Story>(std::move(*story)) : nullptr;
    };
    if (wishes.element)
        unless_it_fails([&] { stories.element = kept(teller.of_element(*wishes.trial, *wishes.element)); });
    for (const Argument* output : problem.assignment().outputs()) {
        std::optional<Story> wrong;
        std::optional<Story> unwritten;
        unless_it_fails([&] { wrong = teller.of_fault(*output, Cell::wrong); });
        unless_it_fails([&] { unwritten = teller.of_fault(*output, Cell::unwritten); });
        if (wrong && unwritten) keep_one_cause(wrong->slip, unwritten->slip);
        if (wrong) stories.of_faults.push_back(kept(std::move(wrong)));
        if (unwritten) stories.of_faults.push_back(kept(std::move(unwritten)));
    }
    if (wishes.whole_case) unless_it_fails([&] { stories.whole_case = teller.whole_case(); });
    return stories;
}

}  // namespace kgrade
