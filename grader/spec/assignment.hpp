// An assignment.toml, read and checked. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "spec/expression.hpp"
#include "spec/rate.hpp"
#include "spec/technique.hpp"
#include "system/stored_names.hpp"
#include "values/element.hpp"

namespace kgrade {

enum class ArgumentKind { input, output, size, scalar };

constexpr auto stored_names(ArgumentKind) { return std::array{"input", "output", "size", "scalar"}; }

struct Argument {
    std::string name;
    ArgumentKind kind = ArgumentKind::input;
    ElementType type = ElementType::float32;
    std::vector<std::string> shape;  ///< Expressions of the sizes.
    bool on_host = false;            ///< An input that `solve` gets as a host pointer.
    double low = -1;                 ///< With `high`, the range of generated values.
    double high = 1;
    std::int64_t max = 0;  ///< Of a size.

    /// Inputs and scalars: what a dataset gives values for.
    [[nodiscard]] bool has_values() const { return kind == ArgumentKind::input || kind == ArgumentKind::scalar; }
    [[nodiscard]] bool is_array() const { return kind == ArgumentKind::input || kind == ArgumentKind::output; }
    /// Throws an InputError for an extent below 1, or an array too large for any card.
    [[nodiscard]] Shape shape_at(const Sizes& sizes) const;
};

enum class Scale {
    small,  ///< Stored element by element; runs on both devices.
    large,  ///< Stored as a recipe; needs a GPU.
    timed,  ///< Large, and counts for speed.
};

constexpr auto stored_names(Scale) { return std::array{"small", "large", "timed"}; }

struct Case {
    std::string name;
    Sizes sizes;
    Scale scale = Scale::small;
    bool whole = false;   ///< Small whole numbers, for reading.
    bool hidden = false;  ///< Only for grading; its values come from the course's secret.
    double weight = 1;
};

enum class Rule { rounding, exact, absolute_relative };

constexpr auto stored_names(Rule) { return std::array{"rounding", "exact", "absolute_relative"}; }

struct Tolerance {
    Rule rule = Rule::rounding;
    double units = 32;  ///< Of rounding error, under `Rule::rounding`.
    double absolute = 0;
    double relative = 0;
};

struct CurvePoint {
    double ratio = 0;  ///< The reference's time over the submission's.
    double share = 0;  ///< Of the speed points.
};

struct Points {
    double correctness = 100;
    double speed = 0;
    std::vector<CurvePoint> curve;
};

/// One step towards a fast kernel, with the ratio that its example reaches.
struct Rung {
    std::string example;
    double ratio = 0;
    std::string idea;
};

/// What one call must do, as expressions of the sizes.
struct Work {
    std::string flops = "0";
    std::string bytes = "0";
    Rate rate = Rate::bytes;
};

struct RunLimits {
    double seconds = 5;         ///< For one call of `solve` on a small case.
    double timed_seconds = 10;  ///< On a large or timed one.
    std::int64_t device_memory_mb = 8192;
    std::int64_t host_compute_bytes = 256;
};

struct Assignment {
    std::string name;
    std::string title;
    std::vector<Argument> arguments;
    std::vector<Case> cases;
    Tolerance tolerance;
    Points points;
    std::vector<Rung> ladder;
    Work work;
    RunLimits limits;
    std::vector<std::string> allowed_libraries;  ///< "thrust", "cub".
    std::vector<Technique> required_techniques;

    [[nodiscard]] std::vector<const Argument*> of_kind(ArgumentKind kind) const;
    /// "void solve(const float* a, ...)".
    [[nodiscard]] std::string signature() const;
    /// "m=8 n=10 k=4", in the signature's order.
    [[nodiscard]] std::string describe(const Sizes& sizes) const;
    /// Reads "m=8,n=10,k=4".
    [[nodiscard]] Sizes parse_sizes(std::string_view text) const;
};

/// "const float*", "int".
std::string parameter_type(const Argument& argument);

/// Errors are InputErrors that give file, line and a suggestion.
Assignment parse_assignment(const std::string& name, std::string_view text, const std::filesystem::path& file);

}  // namespace kgrade
