// Finds, in the text of a line, the comparison whose values the trace has.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <string_view>

#include "analysis/story/slips.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

struct WrittenComparison {
    std::string_view whole;
    std::string_view left;
    std::string_view relation;
    std::string_view right;
};

/// The place of the bracket that closes the one at `opening`.
std::size_t closing_of(std::string_view text, std::size_t opening) {
    int depth = 0;
    for (std::size_t at = opening; at < text.size(); ++at) {
        if (text[at] == '(' || text[at] == '[') ++depth;
        if ((text[at] == ')' || text[at] == ']') && --depth == 0) return at;
    }
    return nowhere;
}

/// Those of `signs` that stand in no brackets, as parts of `text`.
std::vector<std::string_view> signs_in(std::string_view text, std::initializer_list<std::string_view> signs) {
    std::vector<std::string_view> found;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '(' || text[at] == '[') at = closing_of(text, at);
        if (at == nowhere) return {};
        const std::string_view rest = text.substr(at);
        const auto* sign = std::ranges::find_if(signs, [&](std::string_view one) { return rest.starts_with(one); });
        if (rest.starts_with("<<") || rest.starts_with(">>") || rest.starts_with("->")) {
            ++at;
        } else if (sign != signs.end()) {
            found.push_back(rest.substr(0, sign->size()));
            at += sign->size() - 1;
        }
    }
    return found;
}

std::string_view text_before(std::string_view text, std::string_view part) {
    return trim(text.substr(0, part.data() - text.data()));
}

std::string_view text_after(std::string_view text, std::string_view part) {
    return trim(text.substr(part.data() - text.data() + part.size()));
}

/// False unless the condition is all comparisons, joined by && and ||.
bool add_comparisons(std::vector<WrittenComparison>& all, std::string_view condition) {
    constexpr std::size_t longest_condition = 200;
    if (condition.size() > longest_condition) return false;
    while (condition.starts_with('(') && closing_of(condition, 0) == condition.size() - 1)
        condition = trim(condition.substr(1, condition.size() - 2));
    const std::vector<std::string_view> joins = signs_in(condition, {"&&", "||"});
    if (!joins.empty()) {
        return add_comparisons(all, text_before(condition, joins[0])) &&
               add_comparisons(all, text_after(condition, joins[0]));
    }
    const std::vector<std::string_view> relations = signs_in(condition, {"<=", ">=", "==", "!=", "<", ">"});
    if (relations.size() != 1) return false;
    all.push_back({condition, text_before(condition, relations[0]), relations[0], text_after(condition, relations[0])});
    return true;
}

/// Empty unless the line has one `if`, `while` or `for`, with all of its condition, and nothing else that branches.
std::string_view condition_in(std::string_view line) {
    line = line.substr(0, line.find("//"));
    if (contains(line, "?")) return {};
    std::string_view condition;
    for (std::size_t opening = line.find('('); opening != nowhere; opening = line.find('(', opening + 1)) {
        std::string_view word = trim(line.substr(0, opening));
        word.remove_prefix(std::find_if_not(word.rbegin(), word.rend(), is_identifier_letter).base() - word.begin());
        if (word != "if" && word != "while" && word != "for") continue;
        const std::size_t closing = closing_of(line, opening);
        if (closing == nowhere || !condition.empty()) return {};
        const std::vector<std::string_view> parts = split(line.substr(opening + 1, closing - opening - 1), ';');
        if (parts.empty()) return {};
        condition = trim(parts[parts.size() / 2]);
    }
    return condition;
}

/// Whether the side is a number or the name of a size, and that is not the value.
bool contradicts(std::string_view side, double value, const Sizes& sizes) {
    std::optional<std::int64_t> known = parse_integer(side);
    for (const auto& [name, size] : sizes) {
        if (name == side) known = size;
    }
    return known && static_cast<double>(*known) != value;
}

/// Even without its optimiser, a compiler may turn `i <= N` into `i < N + 1`.
bool may_be_rewritten(const WrittenComparison& one, double right) {
    if ((one.relation != "<=" && one.relation != ">=") || one.right.empty()) return false;
    if (const std::optional<std::int64_t> number = parse_integer(one.right))
        return std::fabs(static_cast<double>(*number) - right) == 1;
    return std::isupper(static_cast<unsigned char>(one.right[0])) != 0;
}

}  // namespace

void quote_test(Slip& slip, const Flow& flow) {
    if (slip.compared.size() != 2 || !flow.is_as_written()) return;
    const std::string line = flow.line_text(slip.deed.where);
    std::vector<WrittenComparison> fitting;
    if (!add_comparisons(fitting, condition_in(line))) return;
    // A lone comparison is the one, even if a name in it is not the size that the assignment calls so.
    const Sizes sizes = fitting.size() > 1 ? flow.trial().info.sizes : Sizes{};
    std::erase_if(fitting, [&](const WrittenComparison& one) {
        if (may_be_rewritten(one, slip.compared[1])) return false;
        return contradicts(one.left, slip.compared[0], sizes) || contradicts(one.right, slip.compared[1], sizes);
    });
    if (fitting.size() != 1 || may_be_rewritten(fitting[0], slip.compared[1])) return;
    slip.test = fitting[0].whole;
    slip.relation = fitting[0].relation;
}

}  // namespace kgrade
