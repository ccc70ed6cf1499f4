#include "report/words/story.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/words/names.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr int story_digits = 6;
constexpr std::size_t most_terms_listed = 32;

std::string value_text(double value) { return shown_number(value, story_digits); }

std::string headline_of(const Story& story) {
    const std::string name =
        fmt::format("{} in the case {} ({})", spot_name(story.element), story.case_name, story.sizes);
    const auto [got, want] = shown_apart(story.element.value, story.want);
    switch (story.mark) {
        case Mark::right: return fmt::format("{} is {}, which is right.", name, value_text(story.element.value));
        case Mark::unwritten: return fmt::format("{} is never written.", name);
        case Mark::ignored: return fmt::format("{} is {}. It has no one right value.", name, got);
        default: break;
    }
    if (story.is_in_any_order) return fmt::format("{} is {}, which is one too many.", name, got);
    return fmt::format("{} is {}, but should be {}.", name, got, want);
}

std::string leg_text(const Leg& leg) {
    const std::string spot = leg.spot ? spot_name(*leg.spot) : "";
    const std::string whole = leg.spot ? storage_name({.storage = leg.spot->storage}) : "";
    const std::string more = leg.count > 1 ? fmt::format(" (the first of {})", leg.count) : "";
    const std::string doer = doer_name(leg.deed);
    switch (leg.kind) {
        case Leg::Kind::read: return fmt::format("{} reads {}{}", doer, spot, more);
        case Leg::Kind::stored: return fmt::format("{} stores {}{}", doer, spot, more);
        case Leg::Kind::updated: return fmt::format("{} atomically updates {}{}", doer, spot, more);
        case Leg::Kind::shuffled: return fmt::format("{} takes a value from another lane{}", doer, more);
        case Leg::Kind::converted: return fmt::format("{} converts a value to another type{}", doer, more);
        case Leg::Kind::copied: return "the host copies to " + whole;
        case Leg::Kind::filled: return "the host fills " + whole;
        case Leg::Kind::copied_back: break;
    }
    return "the host copies back from " + whole;
}

bool has_term(const Sum& sum, const Term& wanted) {
    return std::ranges::any_of(sum.terms, [&](const Term& term) { return term_text(term) == term_text(wanted); });
}

/// Each term with its values, marked if `other` is known not to have it.
void add_terms(std::vector<std::string>& lines, const Sum& sum, const std::optional<Sum>& other, const char* mark) {
    std::size_t width = 0;
    const std::span<const Term> listed = std::span(sum.terms).first(std::min(sum.terms.size(), most_terms_listed));
    for (const Term& term : listed) width = std::max(width, term_text(term).size());
    for (const Term& term : listed) {
        const bool is_odd = other && other->length == other->terms.size() && !has_term(*other, term);
        lines.push_back(
            fmt::format("  {:{}}  = {}{}", term_text(term), width, term_text(term, true), is_odd ? mark : ""));
    }
    if (sum.length > listed.size()) lines.push_back(fmt::format("  and {} more", sum.length - listed.size()));
}

}  // namespace

std::string spot_name(const Spot& spot) {
    const bool is_lone = spot.storage.kind != StorageKind::argument && element_count(spot.storage.shape) == 1;
    if (is_lone) return storage_name({.storage = spot.storage});
    return element_name({.storage = spot.storage, .element = spot.element});
}

std::string doer_name(const Deed& deed) {
    return deed.actor ? actor_name({.launch = deed.launch, .actor = deed.actor}) : "the host";
}

std::string term_text(const Term& term, bool as_values) {
    std::vector<std::string> parts;
    for (const Spot& spot : term.elements) {
        parts.push_back(as_values ? value_text(spot.value) : spot_name(spot));
    }
    if (term.is_count)
        return fmt::format("{} for {}{}", value_text(term.factor), as_values ? "a " : "", join(parts, ", "));
    std::string product = join(parts, " * ");
    std::string factor = value_text(term.factor);
    if (parts.empty()) return factor;
    if (factor == "1") return product;
    if (factor == "-1") return "-" + product;
    const std::string divisor = value_text(1 / term.factor);
    if (divisor.size() < factor.size() && term.factor > 0) return fmt::format("{} / {}", product, divisor);
    return fmt::format("{} * {}", factor, product);
}

std::string working_text(const Working& working) {
    if (working.operands.size() != 2) return value_text(working.value);
    const auto is_sum = [](const Working& one) { return one.operation == "+" || one.operation == "-"; };
    const auto operand = [](const Working& one, bool needs_brackets) {
        return needs_brackets ? "(" + working_text(one) + ")" : working_text(one);
    };
    const Working& left = working.operands[0];
    const Working& right = working.operands[1];
    const bool right_binds_loosely = is_sum(right) || (!right.operands.empty() && !is_sum(working));
    return fmt::format("{} {} {}", operand(left, is_sum(left) && !is_sum(working)), working.operation,
                       operand(right, right_binds_loosely));
}

std::string sum_text(const Sum& sum, std::size_t most_terms, bool as_values) {
    if (sum.terms.empty()) return "0";
    std::vector<std::string> parts;
    for (const Term& term : sum.terms) {
        if (parts.size() < most_terms) parts.push_back(term_text(term, as_values));
    }
    if (sum.length > parts.size()) parts.emplace_back("...");
    return replace_all(join(parts, " + "), "+ -", "- ");
}

std::string story_text(const Story& story) {
    std::vector<std::string> lines{headline_of(story)};
    const SourceLine from = story.writer ? story.writer->where : SourceLine{};
    if (story.writer) {
        lines.push_back(fmt::format("It is written at {}:{}, by {} of {}.", from.file, from.line,
                                    doer_name(*story.writer), story.writer->launch.kernel));
    }
    if (!story.route.empty()) lines.emplace_back("Its way:");
    for (const Leg& leg : story.route)
        lines.push_back(fmt::format("  {}: {}", line_name(leg.deed.where, from), leg_text(leg)));

    if (story.made && story.made->length > 0) {
        lines.push_back(story.made->length == 1 ? "It is made of one term:"
                                                : fmt::format("It is the sum of {} terms:", story.made->length));
        add_terms(lines, *story.made, story.needed, "  (not in the formula)");
    } else if (story.read.length > 0) {
        lines.push_back(fmt::format("It comes of {}:", counted(story.read.length, "input element")));
        add_terms(lines, story.read, std::nullopt, "");
    }
    const bool are_same = story.made && story.needed && story.made->length == story.needed->length &&
                          story.mark == Mark::right &&
                          sum_text(*story.made, SIZE_MAX) == sum_text(*story.needed, SIZE_MAX);
    if (are_same && story.needed->length > 0) {
        lines.emplace_back("The formula has the same.");
    } else if (story.needed) {
        lines.push_back(fmt::format("The formula has {}{}", counted(story.needed->length, "term"),
                                    story.needed->length > 0 ? ":" : "."));
        add_terms(lines, *story.needed, story.mark == Mark::unwritten ? std::nullopt : story.made, "  (missing)");
    } else if (story.depends_on && story.depends_on->length > 0) {
        lines.push_back(fmt::format("The formula's answer changes with each of {}:",
                                    counted(story.depends_on->length, "input element")));
        add_terms(lines, *story.depends_on, std::nullopt, "");
    }
    return join(lines, "\n");
}

std::string element_text(const Result& result, const std::string& asked) {
    if (!result.element) {
        return fmt::format(
            "There is no story of {}: the case does not run to its end, or takes too many steps to follow.", asked);
    }
    const Story& story = *result.element;
    if (!story.slip) return story_text(story);
    const SourceLine& where = story.slip->deed.where;
    const std::string place = where.line == 0 ? "" : fmt::format(", at {}:{}", where.file, where.line);
    return fmt::format("{}\nThe cause{}: {}.", story_text(story), place, slip_words(story).message);
}

}  // namespace kgrade
