#include "clues/passes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "clues/evaluation.hpp"

namespace kgrade::clues {
namespace {

constexpr int most_passes_played = 300;

Code step_at(const Token& name) {
    if ((&name)[-1].is_any({"++", "--"})) return {&name - 1, 2};
    const Token* end = &name;
    while (!end->is_any({";", ",", ")", "]", "}"})) end += end->length;
    return {&name, end};
}

/// What is last stored before the loop, if every run of the loop starts from that.
Code start_of(const Variable& variable, const Test& loop, const Token& change, const Function& function) {
    const Token* last = variable.has_initialiser ? variable.name : nullptr;
    for (const Token* other : variable.changes) {
        if (other != &change && other < loop.condition.data()) last = other;
    }
    if (last == nullptr || !last[1].is("=")) return {};
    const auto is_in_reach = [&](const Test* test) { return holds(test->governed, change); };
    const auto starts_each_time = [&](const Test* test) {
        return test == &loop || !test->is_loop() || !holds(test->governed, *loop.condition.data()) ||
               holds(test->governed, *last);
    };
    if (!std::ranges::all_of(function.tests_over(*last), is_in_reach)) return {};
    if (!std::ranges::all_of(function.tests_over(change), starts_each_time)) return {};
    return step_at(*last).subspan(2);
}

class Play {
public:
    Play(Scene& scene, const std::function<bool(const Scene&)>& fits) : scene_(scene), fits_(fits) {}

    bool finds_pass(std::span<const Counter> counters) {
        if (counters.empty()) return fits_(scene_);
        const Counter& counter = counters.front();
        std::optional<std::int64_t> value = scene_.value_of(counter.start);
        if (!value) {
            is_exact_ = false;
            return finds_pass(counters.subspan(1));
        }
        for (; value && --passes_left_ >= 0; value = counter.next_in(scene_)) {
            scene_.set(counter.variable, *value);
            const std::optional<bool> goes_on = scene_.truth_of(counter.loop->condition);
            if (goes_on == false) return false;
            is_exact_ = is_exact_ && goes_on.has_value();
            if (finds_pass(counters.subspan(1))) return true;
        }
        is_exact_ = false;
        return false;
    }

    /// Whether the passes played are just those that the loops make.
    [[nodiscard]] bool is_exact() const { return is_exact_; }

private:
    Scene& scene_;
    const std::function<bool(const Scene&)>& fits_;
    int passes_left_ = most_passes_played;
    bool is_exact_ = true;
};

}  // namespace

std::optional<std::int64_t> Counter::next_in(const Scene& pass) const {
    const std::optional<std::int64_t> value = pass.value_set_for(variable);
    if (!value || step.size() < 2) return std::nullopt;
    if (step.size() == 2) return *value + (has_any(step, {"++"}) ? 1 : -1);
    const std::optional<std::int64_t> operand = pass.value_of(step.subspan(2));
    if (!operand || step[1].is("=")) return operand;
    const std::optional<Figure> next =
        combined({static_cast<double>(*value)}, step[1].text.substr(0, step[1].text.size() - 1),
                 {static_cast<double>(*operand)});
    const bool fits = next && std::abs(next->value) <= std::numeric_limits<int>::max();
    return fits ? std::optional(static_cast<std::int64_t>(next->value)) : std::nullopt;
}

std::optional<Counter> counter_of(const Test& loop, const Function& function, const Outline& source) {
    std::optional<Counter> counter;
    for (const Token& token : loop.is_loop() ? loop.condition : Code{}) {
        const Variable* variable = source.variable(token);
        if (variable == nullptr || (counter && counter->variable == variable)) continue;
        for (const Token* change : variable->changes) {
            if (change < loop.condition.data() || !holds(loop.governed, *change)) continue;
            const auto is_within = [&](const Test* test) {
                return test != &loop && holds(loop.governed, *test->condition.data());
            };
            const bool is_step = (change[1].text.ends_with('=') && !change[1].is_any({"==", "!=", "<=", ">="})) ||
                                 change[1].is_any({"++", "--"}) || change[-1].is_any({"++", "--"});
            if (counter || !is_step || !variable->is_scalar() || holds(loop.condition, *change)) return std::nullopt;
            if (std::ranges::any_of(function.tests_over(*change), is_within)) return std::nullopt;
            counter = Counter{&loop, variable, start_of(*variable, loop, *change, function), step_at(*change)};
        }
    }
    return counter;
}

std::vector<Counter> counters_behind(const std::vector<Code>& code, const std::vector<const Test*>& tests,
                                     const Outline& source) {
    std::vector<const Variable*> named;
    for (const Code piece : code) {
        for (const Code part : source.sources_of(piece)) {
            for (const Token& token : part) named.push_back(source.variable(token));
        }
    }
    std::vector<Counter> counters;
    for (const Test* test : tests) {
        if (!test->is_loop()) continue;
        const Function* function = source.function_at(test->governed.front().place());
        const std::optional<Counter> counter =
            function == nullptr ? std::nullopt : counter_of(*test, *function, source);
        if (counter && std::ranges::count(named, counter->variable) > 0) counters.insert(counters.begin(), *counter);
    }
    return counters;
}

std::optional<Scene> first_pass(Scene scene, const std::vector<Counter>& counters,
                                const std::function<bool(const Scene&)>& fits) {
    if (!Play(scene, fits).finds_pass(counters)) return std::nullopt;
    return scene;
}

bool holds_in_every_pass(Scene scene, const std::vector<Counter>& counters,
                         const std::function<bool(const Scene&)>& check) {
    const std::function<bool(const Scene&)> fails = std::not_fn(check);
    Play play(scene, fails);
    return !play.finds_pass(counters) && play.is_exact();
}

bool may_pass(const std::vector<const Test*>& tests, const Scene& scene) {
    return std::ranges::none_of(tests,
                                [&](const Test* test) { return scene.truth_of(test->condition) == !test->holds; });
}

}  // namespace kgrade::clues
