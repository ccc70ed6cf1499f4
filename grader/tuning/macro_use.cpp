#include "tuning/macro_use.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// "include <cstdio>" of "  # include <cstdio>"; empty for a line of code.
std::string_view directive_in(std::string_view line) {
    line = trim(line);
    return line.starts_with('#') ? trim(line.substr(1)) : std::string_view();
}

/// Where `name` stands in `text` as a whole word.
std::vector<std::size_t> places_of(std::string_view name, std::string_view text) {
    std::vector<std::size_t> places;
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::size_t end = at + name.size();
        if ((at == 0 || !is_name_letter(text[at - 1])) && (end == text.size() || !is_name_letter(text[end])))
            places.push_back(at);
    }
    return places;
}

struct Line {
    SourceLine where;
    std::string text;
};

/// The student's files alone, since CUDA's headers would take most of a second for each combination.
class Preprocessor {
public:
    Preprocessor(const Toolchain& toolchain, int architecture, const Submission& submission)
        : toolchain_(toolchain), architecture_(architecture), submission_(submission) {
        put(built_name, submission.text);
        for (const auto& [path, text] : submission.headers) put(path, text);
    }

    /// The lines that the host's compiler sees, then the device's. `#define` lines stay.
    [[nodiscard]] std::vector<Line> run(const std::vector<Macro>& macros) const {
        std::vector<Line> lines;
        for (const bool device : {false, true}) {
            if (device && !mentions_device_) break;
            const std::vector<std::string_view> version = split(toolchain_.cuda_version, '.');
            std::vector<std::string> arguments{toolchain_.host_compiler.string(),
                                               "-E",
                                               "-dD",
                                               "-w",
                                               "-nostdinc",
                                               "-xc++",
                                               "-D__CUDACC__",
                                               fmt::format("-DCUDART_VERSION={}0{}0", version.at(0), version.at(1))};
            if (device) arguments.push_back(fmt::format("-D__CUDA_ARCH__={}0", architecture_));
            for (const Macro& macro : macros) arguments.push_back(fmt::format("-D{}={}", macro.name, macro.value));
            arguments.emplace_back(built_name);
            const Finished run = run_to_end(toolchain_.confined(arguments, folder_.path(), {}), compile_seconds);
            broken_ |= !run.ending.succeeded();
            add_lines(lines, run.output);
        }
        return lines;
    }

    /// Whether some run has failed. The build will say why; what came out proves nothing.
    [[nodiscard]] bool broken() const { return broken_; }

private:
    void put(const fs::path& path, std::string_view text) {
        std::string kept;
        for (const std::string_view line : split(text, '\n')) {
            const fs::path header = (path.parent_path() / between(line, "\"", "\"")).lexically_normal();
            const bool foreign = directive_in(line).starts_with("include") && !submission_.headers.contains(header);
            // A comment that opens on the line may go on below it.
            kept.append(foreign ? line.substr(std::min(line.find("/*"), line.size())) : line).append("\n");
        }
        mentions_device_ |= contains(text, "__CUDA_ARCH__");
        write_file(folder_.path() / path, kept);
    }

    void add_lines(std::vector<Line>& lines, std::string_view output) const {
        SourceLine where;
        for (const std::string_view line : split(output, '\n')) {
            if (const auto number = parse_integer(between(line, "# ", " \"")); number && line.starts_with("# ")) {
                const std::string file(between(line, "\"", "\""));
                where = {file == built_name ? submission_.name : file, static_cast<int>(*number)};
                continue;
            }
            if (!where.file.starts_with('<') && !trim(line).empty()) lines.push_back({where, std::string(line)});
            ++where.line;
        }
    }

    const Toolchain& toolchain_;
    int architecture_;
    const Submission& submission_;
    TemporaryFolder folder_;
    bool mentions_device_ = false;
    mutable bool broken_ = false;
};

std::string code_digest(const std::vector<Line>& lines) {
    std::string code;
    for (const Line& line : lines) {
        if (!line.text.starts_with("#define") && !line.text.starts_with("#undef")) code += line.text + "\n";
    }
    return digest_of({code}).hex();
}

[[noreturn]] void refuse_override(const Line& line, const std::string& name, const char* verb) {
    throw InputError(
        fmt::format("{0}:{1} {2} {3} itself, so -D {3} cannot set it. Give it a default instead:\n"
                    "  #ifndef {3}\n  #define {3} ...\n  #endif",
                    line.where.file, line.where.line, verb, name));
}

void refuse_definition(const std::vector<Line>& lines, const std::string& name) {
    for (const Line& line : lines) {
        const std::vector<std::size_t> places = places_of(name, line.text);
        const std::string_view directive = "#define ";
        if (line.text.starts_with(directive) && !places.empty() && places[0] == directive.size())
            refuse_override(line, name, "defines");
    }
}

/// "constexpr int BX = 16" would become "constexpr int 8 = 16". In `lines` the macro stands for its own name.
void refuse_declaration(const std::vector<Line>& lines, const std::string& name) {
    for (const Line& line : lines) {
        for (const std::size_t at : places_of(name, line.text)) {
            const std::string_view before = trim(std::string_view(line.text).substr(0, at));
            const std::string_view after = trim(std::string_view(line.text).substr(at + name.size()));
            const bool typed = !before.empty() && (is_name_letter(before.back()) || before.back() == ',');
            if (typed && !before.starts_with('#') && after.starts_with('=') && !after.starts_with("=="))
                refuse_override(line, name, "declares");
        }
    }
}

[[noreturn]] void refuse_unused(const Submission& submission, const Axis& axis) {
    const std::string advice =
        contains(submission.text, "unroll " + axis.name)
            ? fmt::format(
                  "Macros are not expanded in a #pragma: write `constexpr int times = {};` and `#pragma unroll times`",
                  axis.name)
            : "Check the name, or leave out -D " + axis.name;
    throw InputError(fmt::format("{} never uses the value of {}: its code is the same {}. {}", submission.name,
                                 axis.name, axis.values.size() == 1 ? "without it" : "for " + join(axis.values, ", "),
                                 advice));
}

bool tests_value(std::string_view text, const std::string& name) {
    const std::vector<std::string_view> lines = split(text, '\n');
    return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) {
        const std::string_view directive = directive_in(line);
        return (directive.starts_with("if ") || directive.starts_with("elif ")) && !contains(directive, "defined") &&
               !places_of(name, directive).empty();
    });
}

/// With one value there is nothing to compare it with, so it is compared with none, and with another.
bool lone_value_counts(const Preprocessor& preprocessor, const Submission& submission,
                       const std::vector<std::vector<Macro>>& all, std::size_t axis) {
    const std::string& name = all[0][axis].name;
    if (tests_value(submission.text, name)) return true;
    for (const auto& header : submission.headers) {
        if (tests_value(header.second, name)) return true;
    }
    for (std::vector<Macro> macros : all) {
        const std::string given = code_digest(preprocessor.run(macros));
        macros[axis].value = "kgrade_other_value";
        if (code_digest(preprocessor.run(macros)) != given) return true;
        macros.erase(macros.begin() + static_cast<std::ptrdiff_t>(axis));
        if (code_digest(preprocessor.run(macros)) != given) return true;
    }
    return false;
}

/// Whether two combinations that differ in this macro alone give different code.
bool values_count(const std::vector<std::vector<Macro>>& all, const std::vector<std::string>& digests,
                  std::size_t axis) {
    std::map<std::string, std::string> by_others;
    for (std::size_t i = 0; i < all.size(); ++i) {
        std::vector<Macro> others = all[i];
        others[axis].value.clear();
        if (by_others.try_emplace(describe(others), digests[i]).first->second != digests[i]) return true;
    }
    return false;
}

}  // namespace

void require_macros_in_use(const Toolchain& toolchain, int architecture, const Submission& submission,
                           const std::vector<Axis>& axes) {
    if (axes.empty() || submission.oversized) return;
    const Preprocessor preprocessor(toolchain, architecture, submission);
    const std::vector<std::vector<Macro>> all = combinations(axes, 1);
    std::vector<std::string> digests;
    for (const std::vector<Macro>& macros : all) {
        const std::vector<Line> lines = preprocessor.run(macros);
        for (const Axis& axis : axes) refuse_definition(lines, axis.name);
        digests.push_back(code_digest(lines));
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const bool lone = axes[axis].values.size() == 1;
        const bool counts =
            lone ? lone_value_counts(preprocessor, submission, all, axis) : values_count(all, digests, axis);
        if (!counts && !preprocessor.broken()) refuse_unused(submission, axes[axis]);
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        std::vector<Macro> macros = all[0];
        macros[axis].value = axes[axis].name;
        refuse_declaration(preprocessor.run(macros), axes[axis].name);
    }
}

}  // namespace kgrade
