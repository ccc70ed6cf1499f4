#include "tuning/macro_use.hpp"

#include <fmt/core.h>

#include <map>

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "tuning/preprocessor.hpp"

namespace kgrade {
namespace {

/// Where `name` stands in `text`, and not as a part of a longer name.
std::vector<std::size_t> places_of(std::string_view name, std::string_view text) {
    std::vector<std::size_t> places;
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::size_t end = at + name.size();
        const bool joined_before = at > 0 && is_identifier_letter(text[at - 1]);
        const bool joined_after = end < text.size() && is_identifier_letter(text[end]);
        if (!joined_before && !joined_after) places.push_back(at);
    }
    return places;
}

std::string code_digest(const std::vector<ExpandedLine>& lines) {
    std::string code;
    for (const ExpandedLine& line : lines) {
        const bool only_macro = line.text.starts_with("#define") || line.text.starts_with("#undef");
        if (!only_macro) code += line.text + "\n";
    }
    return digest_of({code}).hex();
}

bool defines_macro(std::string_view line, const std::string& name) {
    constexpr std::string_view directive = "#define ";
    if (!line.starts_with(directive)) return false;
    const std::vector<std::size_t> places = places_of(name, line);
    return !places.empty() && places.front() == directive.size();
}

/// As in "constexpr int BX = 16", which the macro would turn into "constexpr int 8 = 16".
bool declares_name(std::string_view line, const std::string& name) {
    for (const std::size_t at : places_of(name, line)) {
        const std::string_view before = trim(line.substr(0, at));
        const std::string_view after = trim(line.substr(at + name.size()));
        if (before.empty() || before.starts_with('#')) continue;
        const bool follows_type = is_identifier_letter(before.back()) || before.back() == ',';
        const bool gets_value = after.starts_with('=') && !after.starts_with("==");
        if (follows_type && gets_value) return true;
    }
    return false;
}

/// As in "#if MODE == 2".
bool tests_value(std::string_view source, const std::string& name) {
    for (const std::string_view line : split(source, '\n')) {
        const std::string_view directive = directive_in(line);
        const bool is_condition = directive.starts_with("if ") || directive.starts_with("elif ");
        if (is_condition && !contains(directive, "defined") && !places_of(name, directive).empty()) return true;
    }
    return false;
}

[[noreturn]] void refuse_override(const ExpandedLine& line, const std::string& name, const char* verb) {
    throw InputError(
        fmt::format("{0}:{1} {2} {3} itself, so -D {3} cannot set it. Give it a default instead:\n"
                    "  #ifndef {3}\n  #define {3} ...\n  #endif",
                    line.where.file, line.where.line, verb, name));
}

[[noreturn]] void refuse_unused(const Submission& submission, const Axis& axis) {
    const std::string when = axis.values.size() == 1 ? "without it" : "for " + join(axis.values, ", ");
    std::string advice = "Check the name, or leave out -D " + axis.name;
    if (contains(submission.text, "unroll " + axis.name)) {
        advice = fmt::format(
            "Macros are not expanded in a #pragma: write `constexpr int times = {};` and `#pragma unroll times`",
            axis.name);
    }
    throw InputError(fmt::format("{} never uses the value of {}: its code is the same {}. {}", submission.name,
                                 axis.name, when, advice));
}

/// The checks, in their order. A macro is known by the number of its axis, which is also its place in a combination.
class MacroCheck {
public:
    MacroCheck(const Toolchain& toolchain, int architecture, const Submission& submission,
               const std::vector<Axis>& axes)
        : submission_(submission),
          axes_(axes),
          combinations_(combinations(axes)),
          preprocessor_(toolchain, architecture, submission) {}

    void expand_and_refuse_definitions() {
        for (const Combination& macros : combinations_) {
            const std::vector<ExpandedLine> lines = preprocessor_.run(macros);
            for (const Axis& axis : axes_) {
                for (const ExpandedLine& line : lines) {
                    if (defines_macro(line.text, axis.name)) refuse_override(line, axis.name, "defines");
                }
            }
            digests_.push_back(code_digest(lines));
        }
    }

    void refuse_if_unused(std::size_t axis) {
        const bool used = axes_[axis].values.size() == 1 ? lone_value_matters(axis) : values_differ(axis);
        if (!used && !preprocessor_.has_failed()) refuse_unused(submission_, axes_[axis]);
    }

    void refuse_if_declared(std::size_t axis) {
        const std::string& name = axes_[axis].name;
        Combination macros = combinations_.front();
        macros[axis].value = name;  // So that the name stays in the output.
        for (const ExpandedLine& line : preprocessor_.run(macros)) {
            if (declares_name(line.text, name)) refuse_override(line, name, "declares");
        }
    }

private:
    /// With one value there is nothing to compare it with, so it is compared with another, and with none.
    bool lone_value_matters(std::size_t axis) {
        const std::string& name = axes_[axis].name;
        if (tests_value(submission_.text, name)) return true;
        for (const auto& [path, text] : submission_.headers) {
            if (tests_value(text, name)) return true;
        }
        for (std::size_t i = 0; i < combinations_.size(); ++i) {
            Combination macros = combinations_[i];
            macros[axis].value = "kgrade_other_value";
            if (code_digest(preprocessor_.run(macros)) != digests_[i]) return true;
            macros.erase(macros.begin() + static_cast<std::ptrdiff_t>(axis));
            if (code_digest(preprocessor_.run(macros)) != digests_[i]) return true;
        }
        return false;
    }

    /// Whether two combinations that differ in this macro alone give different code.
    [[nodiscard]] bool values_differ(std::size_t axis) const {
        std::map<std::string, std::string> first_digests;  // By the other macros' values.
        for (std::size_t i = 0; i < combinations_.size(); ++i) {
            Combination others = combinations_[i];
            others[axis].value.clear();
            const std::string& first_digest = first_digests.try_emplace(describe(others), digests_[i]).first->second;
            if (first_digest != digests_[i]) return true;
        }
        return false;
    }

    const Submission& submission_;
    const std::vector<Axis>& axes_;
    std::vector<Combination> combinations_;
    Preprocessor preprocessor_;
    std::vector<std::string> digests_;  ///< Of each combination's code.
};

}  // namespace

void require_macros_in_use(const Toolchain& toolchain, int architecture, const Submission& submission,
                           const std::vector<Axis>& axes) {
    if (axes.empty() || submission.oversized) return;
    MacroCheck check(toolchain, architecture, submission, axes);
    check.expand_and_refuse_definitions();
    for (std::size_t axis = 0; axis < axes.size(); ++axis) check.refuse_if_unused(axis);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) check.refuse_if_declared(axis);
}

}  // namespace kgrade
