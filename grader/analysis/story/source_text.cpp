// Finds, in the source, the comparison whose values the trace has, and where a bound or an index gets its value.
#include <algorithm>
#include <cmath>

#include "analysis/story/slips.hpp"
#include "clues/scene.hpp"

namespace kgrade {
namespace {

using clues::Code;

struct WrittenComparison {
    Code whole;
    Code left;
    Code right;

    [[nodiscard]] const clues::Token& relation() const { return right.data()[-1]; }
};

/// False unless the condition is all comparisons, joined by && and ||.
bool add_comparisons(std::vector<WrittenComparison>& all, Code condition) {
    while (!condition.empty() && condition.front().is("(") && condition.front().length == condition.size())
        condition = clues::inside(condition.front());
    const std::vector<Code> parts = clues::split_at(condition, {"&&", "||"});
    if (parts.size() > 1) return std::ranges::all_of(parts, [&](Code part) { return add_comparisons(all, part); });
    const std::vector<Code> sides = clues::split_at(condition, {"<=", ">=", "==", "!=", "<", ">"});
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) return false;
    all.push_back({condition, sides[0], sides[1]});
    return true;
}

class Quoter {
public:
    explicit Quoter(const Flow& flow)
        : flow_(flow),
          source_(flow.submission(), flow.entry()),
          host_(source_, &flow.assignment(), flow.trial().info.sizes) {}

    void quote(Slip& slip) const {
        if (slip.kind == Slip::Kind::nothing_done) return quote_early_return(slip);
        const clues::Function* function = source_.function_at(slip.deed.where);
        if (function == nullptr || !slip.deed.actor) return;
        const clues::Scene scene =
            host_.in_thread(*function, source_.launches_of(*function), slip.deed.launch, *slip.deed.actor);
        using Kind = Slip::Kind;
        const auto is = [&](Kind kind) { return slip.kind == kind; };
        if (is(Kind::misread) || is(Kind::misplaced)) blame_layout(slip, *function);
        if (is(Kind::misread)) define_index(slip, *function, scene);
        const bool is_of_test =
            std::ranges::any_of(std::array{Kind::turned_away, Kind::partial_group, Kind::stored_in_loop,
                                           Kind::left_behind, Kind::term_skipped, Kind::odd_one_out},
                                is);
        if (is_of_test && slip.compared.size() == 2 && flow_.is_as_written()) quote_test(slip, *function, scene);
    }

private:
    void quote_early_return(Slip& slip) const {
        if (source_.entry() == nullptr) return;
        for (const clues::Test& test : source_.entry()->tests) {
            if (test.form != clues::Test::Form::early_exit || host_.truth_of(test.condition) != !test.holds) continue;
            const auto may_bar_it = [&](const clues::Test& outer) {
                return outer.form != clues::Test::Form::early_exit &&
                       clues::holds(outer.governed, test.condition.front()) &&
                       host_.truth_of(outer.condition) != outer.holds;
            };
            if (std::ranges::any_of(source_.entry()->tests, may_bar_it)) continue;
            slip.deed.where = test.condition.front().place();
            slip.test = clues::text_of(test.condition);
            return;
        }
    }

    /// In the declaration of the fragment that the line loads. Null unless that spells it out.
    static const clues::Token* layout_loaded_at(int line, const clues::Function& function) {
        const auto is_load = [&](const clues::Call& call) {
            return call.name->is("load_matrix_sync") && call.name->line == line && !call.arguments.empty();
        };
        if (std::ranges::count_if(function.calls, is_load) != 1) return nullptr;
        const Code fragment = std::ranges::find_if(function.calls, is_load)->arguments[0];
        const auto declares_it = [&](const clues::Token& token) {
            return token.is_any({"row_major", "col_major"}) && (&token)[1].is(">") && !fragment.empty() &&
                   (&token)[2].is(fragment[0].text);
        };
        const auto layout = std::ranges::find_if(function.body, declares_it);
        return layout == function.body.end() ? nullptr : &*layout;
    }

    /// Of the function's only store of a fragment, if that goes by columns.
    static const clues::Token* layout_stored_in(const clues::Function& function) {
        const auto layout = std::ranges::find(function.body, "mem_col_major", &clues::Token::text);
        const bool is_only_one = std::ranges::count(function.body, "store_matrix_sync", &clues::Token::text) == 1;
        return is_only_one && layout != function.body.end() ? &*layout : nullptr;
    }

    /// Tensor cores take no index, so it is a layout that makes them exchange row and column.
    static void blame_layout(Slip& slip, const clues::Function& function) {
        using Rule = Displacement::Kind;
        const bool is_read = slip.kind == Slip::Kind::misread;
        const Displacement rule = slip.displacement.value_or(Displacement{});
        bool is_turned = rule.kind == Rule::exchanged || rule.kind == Rule::reordered;
        if (is_read && slip.found && slip.wanted && slip.found->storage.name == slip.wanted->storage.name) {
            const Shape& shape = slip.found->storage.shape;
            Shape position = position_of(slip.found->element, shape);
            std::ranges::reverse(position);
            is_turned = is_turned || position == position_of(slip.wanted->element, shape);
        }
        if (!is_turned || !slip.wanted) return;
        const clues::Token* layout =
            is_read ? layout_loaded_at(slip.deed.where.line, function) : layout_stored_in(function);
        if (layout == nullptr) return;
        slip.kind = Slip::Kind::other_layout;
        slip.definition = {is_read ? std::string(layout[2].text) : "", std::string(layout->text), layout->place()};
        slip.other = slip.deed;
        slip.deed.where = layout->place();
    }

    /// Whether its value in this thread is known, and is another. An unsigned number wraps round.
    static bool contradicts(Code side, double value, const clues::Scene& scene) {
        constexpr double values_of_int = 0x1p32;
        const std::optional<std::int64_t> known = scene.value_of(side);
        return known && std::fmod(static_cast<double>(*known) - value, values_of_int) != 0;
    }

    /// Even without its optimiser, a compiler may turn `i <= N` into `i < N + 1`.
    static bool may_be_rewritten(const WrittenComparison& one, double right, const clues::Scene& scene) {
        if (!one.relation().is_any({"<=", ">="})) return false;
        const std::optional<std::int64_t> known = scene.value_of(one.right);
        if (known) return std::fabs(static_cast<double>(*known) - right) == 1;
        const clues::Variable* variable = scene.source().variable(one.right.front());
        return variable == nullptr || variable->scope.empty() || clues::has_any(variable->type, {"constexpr"});
    }

    void quote_test(Slip& slip, const clues::Function& function, const clues::Scene& scene) const {
        std::vector<WrittenComparison> fitting;
        for (const clues::Test& test : function.tests) {
            const int line = slip.deed.where.line;
            if (test.condition.empty() || line < test.condition.front().line || line > test.condition.back().line)
                continue;
            // Each way out of a test is one of them.
            const auto is_part = [&](const WrittenComparison& one) {
                return clues::holds(test.condition, one.left.front());
            };
            if (std::ranges::none_of(fitting, is_part) && !add_comparisons(fitting, test.condition)) return;
        }
        const auto is_rewritten = [&](const auto& one) { return may_be_rewritten(one, slip.compared[1], scene); };
        std::erase_if(fitting, [&](const WrittenComparison& one) {
            return contradicts(one.left, slip.compared[0], scene) ||
                   (!is_rewritten(one) && contradicts(one.right, slip.compared[1], scene));
        });
        if (fitting.size() != 1 || is_rewritten(fitting[0])) return;
        slip.test = clues::text_of(fitting[0].whole);
        slip.relation = fitting[0].relation().text;
        slip.definition = bound_of(fitting[0].right, function);
        // As in `lane == 0`, it is then the index that decides.
        const clues::Variable* index =
            fitting[0].relation().is_any({"==", "!="}) ? source_.variable(fitting[0].left) : nullptr;
        if (slip.definition || index == nullptr || index->definition().empty()) return;
        slip.definition = definition_of(*index);
    }

    static Definition definition_of(const clues::Variable& variable) {
        return {std::string(variable.name->text), clues::text_of(variable.definition()),
                variable.definition().front().place()};
    }

    /// Only one that is worked out, or that passes under another of the assignment's names, tells anything.
    [[nodiscard]] std::optional<Definition> bound_of(Code name, const clues::Function& function) const {
        const clues::Variable* variable = source_.variable(name);
        if (variable == nullptr) return std::nullopt;
        const std::size_t place = std::ranges::find(function.parameters, variable) - function.parameters.begin();
        const std::vector<const clues::Call*> launches = source_.launches_of(function);
        const bool is_passed = place < function.parameters.size() && launches.size() == 1 && !variable->is_changed &&
                               variable->assigned.empty();
        const Code given = is_passed ? launches[0]->arguments[place] : variable->definition();
        const Code code = source_.resolved(given);
        if (code.empty()) return std::nullopt;
        const bool is_other_size = flow_.trial().info.sizes.contains(clues::text_of(name)) &&
                                   host_.argument_for(source_.variable(code)) != nullptr &&
                                   !clues::same_code(code, name);
        if (code.size() == 1 && !is_other_size) return std::nullopt;
        return Definition{clues::text_of(name), clues::text_of(code), given.front().place(), is_passed};
    }

    /// Where one coordinate is wrong, and just one name in the index has that value.
    void define_index(Slip& slip, const clues::Function& function, const clues::Scene& scene) const {
        if (!slip.found || !slip.wanted || slip.displacement || slip.found->storage.name != slip.wanted->storage.name)
            return;
        const Storage& storage = slip.found->storage;
        const Shape found = position_of(slip.found->element, storage.shape);
        const Shape wanted = position_of(slip.wanted->element, storage.shape);
        std::vector<std::int64_t> wrong;
        for (std::size_t axis = 0; axis < found.size(); ++axis) {
            if (found[axis] != wanted[axis]) wrong.push_back(found[axis]);
        }
        const std::vector<clues::Use> uses = scene.uses_of(storage, function, source_.line(slip.deed.where));
        if (wrong.size() != 1 || uses.size() != 1 || uses[0].subscripts.size() != 1) return;
        std::set<const clues::Variable*> named;
        for (const clues::Token& token : source_.resolved(uses[0].subscripts[0])) {
            const clues::Variable* variable = source_.variable(token);
            if (variable == nullptr || variable->definition().size() < 2) continue;
            if (scene.value_of(variable->definition()) == wrong[0]) named.insert(variable);
        }
        if (named.size() == 1) slip.definition = definition_of(**named.begin());
    }

    const Flow& flow_;
    clues::Outline source_;
    clues::Scene host_;
};

}  // namespace

void quote_from_source(Slip& slip, const Flow& flow) {
    try {
        Quoter(flow).quote(slip);
    } catch (const clues::TooIntricate&) {
        // The slip has its values all the same.
    }
}

}  // namespace kgrade
