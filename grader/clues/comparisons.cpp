#include "clues/comparisons.hpp"

namespace kgrade::clues {
namespace {

void add_comparisons(std::vector<Comparison>& found, Code code, bool holds, Comparison context, int depth,
                     const Outline& source) {
    code = source.resolved(code);
    if (code.empty() || depth == 0) return;
    for (const std::string_view joint : {"||", "&&"}) {
        const std::vector<Code> parts = split_at(code, {joint});
        if (parts.size() == 1) continue;
        if (holds == (joint == "||")) context = {.is_certain = false, .condition = code};
        for (const Code part : parts) add_comparisons(found, part, holds, context, depth - 1, source);
        return;
    }
    if (code.front().is("!")) return add_comparisons(found, code.subspan(1), !holds, context, depth - 1, source);
    const std::vector<Code> sides = split_at(code, {"<", "<=", ">", ">="});
    if (sides.size() != 2 || sides[1].empty()) return;
    const Token& relation = sides[1].data()[-1];
    const bool rises = relation.is_any({"<", "<="}) == holds;
    context.low = sides[rises ? 0 : 1];
    context.high = sides[rises ? 1 : 0];
    context.is_strict = relation.is_any({"<", ">"}) == holds;
    context.written = code;
    found.push_back(context);
}

}  // namespace

std::vector<Comparison> comparisons_in(const std::vector<const Test*>& tests, const Outline& source) {
    constexpr int deepest = 6;
    std::vector<Comparison> found;
    for (const Test* test : tests) {
        add_comparisons(found, test->condition, test->holds, {.condition = test->condition}, deepest, source);
    }
    return found;
}

std::multiset<std::string> terms_of(Code code, const Outline& source) {
    std::multiset<std::string> terms;
    for (const Code term : split_at(source.resolved(code), {"+"})) {
        std::string text;
        for (const Token& token : bare(term)) text += token.text;
        terms.insert(text);
    }
    return terms;
}

}  // namespace kgrade::clues
