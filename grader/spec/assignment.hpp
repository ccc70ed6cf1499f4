// An assignment.toml, read and checked. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/expression.hpp"
#include "spec/ladder.hpp"
#include "spec/libwb_layout.hpp"
#include "spec/rate.hpp"
#include "spec/technique.hpp"
#include "system/stored_names.hpp"
#include "values/element.hpp"
#include "values/number.hpp"

namespace kgrade {

enum class Rule { rounding, exact, absolute_relative };

constexpr auto stored_names(Rule) { return std::array{"rounding", "exact", "absolute_relative"}; }

struct Tolerance {
    Rule rule = Rule::rounding;
    // Under `Rule::rounding`.
    std::optional<double> units;           ///< Of rounding error. With none, as many as suit the precision.
    std::optional<ElementType> precision;  ///< That a kernel may compute in. With none, the output's own type.
    // Under `Rule::absolute_relative`.
    double absolute = 0;
    double relative = 0;
};

enum class ArgumentKind {
    input,
    output,
    size,
    scalar,
    inout,  ///< An array that holds an input before the call, and an output after it.
};

constexpr auto stored_names(ArgumentKind) { return std::array{"input", "output", "size", "scalar", "inout"}; }

/// Whether a dataset gives values for it.
constexpr bool has_values(ArgumentKind kind) {
    return kind == ArgumentKind::input || kind == ArgumentKind::inout || kind == ArgumentKind::scalar;
}

/// Whether it is judged after the call.
constexpr bool is_output(ArgumentKind kind) { return kind == ArgumentKind::output || kind == ArgumentKind::inout; }

/// Both ends are included.
struct ValueRange {
    Number low = 0;
    Number high = 0;
};

/// The indices from `first` to `last - 1` along one axis, as expressions of the sizes.
struct Stretch {
    std::string first;
    std::string last;
};

struct Case;

struct Argument {
    std::string name;
    ArgumentKind kind = ArgumentKind::input;
    ElementType type = ElementType::float32;
    std::vector<std::string> shape;  ///< Expressions of the sizes.
    bool on_host = false;            ///< An array that `solve` gets as a host pointer.
    Number low = -1;                 ///< With `high`, the range of made values at the largest sizes. See `range_in`.
    Number high = 1;
    std::string low_expression;  ///< Of an end that follows the sizes; else empty.
    std::string high_expression;
    std::int64_t max = 0;          ///< Of a size.
    std::int64_t multiple_of = 1;  ///< What divides every value of a size.
    bool image = false;            ///< Its shape is height, width and perhaps channels.

    // Of an output. Its rows are the steps along its first axis.
    std::optional<Tolerance> tolerance;  ///< In place of the assignment's. See `Assignment::tolerance_for`.
    std::string counted_by;              ///< The output whose one element says how many rows matter; or empty.
    bool any_order = false;              ///< Of the rows that matter.
    std::vector<Stretch> region;         ///< For each axis, the part that matters. Empty if all does.

    [[nodiscard]] bool has_values() const { return kgrade::has_values(kind); }
    [[nodiscard]] bool is_output() const { return kgrade::is_output(kind); }
    [[nodiscard]] bool is_array() const { return kind == ArgumentKind::input || is_output(); }
    /// Whether the spec gives every element of this output one right value. A checker may still say otherwise.
    [[nodiscard]] bool is_fixed_array() const { return counted_by.empty() && !any_order && region.empty(); }
    /// Whether its extents are plain numbers, the same in every case.
    [[nodiscard]] bool has_fixed_shape() const;
    /// Throws an InputError for a negative extent, one of 0 where no size is 0, or an array too large for any card.
    [[nodiscard]] Shape shape_at(const Sizes& sizes) const;
    /// The case's own range if it has one, and else the argument's at the case's sizes.
    [[nodiscard]] ValueRange range_in(const Case& one) const;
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
    std::map<std::string, ValueRange> values;  ///< By argument, in place of its range.
    std::string pattern;                       ///< What it asks of the generator; or empty.
    std::size_t pattern_line = 0;              ///< In the spec.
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
    /// Where host code gets the output, it may finish it from the blocks' partial results.
    bool host_sums = false;
    std::optional<LibwbLayout> libwb;  ///< With none, a libwb program is no solution.
    std::string function = "solve";    ///< The host function that kgrade calls.
    // Paths from the spec's folder.
    std::string launcher;               ///< Staff's file that defines `function`; or empty.
    std::vector<std::string> supplied;  ///< Staff's headers, beyond those that the stub or the launcher includes.
    std::vector<std::string> editable;  ///< Files that the stub includes, and that students fill in.

    /// Exactly that kind, so an in/out array is neither an input nor an output here.
    [[nodiscard]] std::vector<const Argument*> of_kind(ArgumentKind kind) const;
    /// Inputs and in/out arrays.
    [[nodiscard]] std::vector<const Argument*> input_arrays() const;
    /// Outputs and in/out arrays, in the order of a trial's.
    [[nodiscard]] std::vector<const Argument*> outputs() const;
    [[nodiscard]] bool has_host_output() const;
    /// Throws std::out_of_range if there is none.
    [[nodiscard]] const Argument& argument(std::string_view argument_name) const;
    /// The output's own, or else the assignment's. A count is always exact.
    [[nodiscard]] Tolerance tolerance_for(const Argument& output) const;
    /// "void solve(const float* a, ...)".
    [[nodiscard]] std::string signature() const;
    /// "m=8 n=10 k=4", in the signature's order.
    [[nodiscard]] std::string describe(const Sizes& sizes) const;
    /// Reads "m=8,n=10,k=4".
    [[nodiscard]] Sizes parse_sizes(std::string_view text) const;
};

/// "const float*", "int".
std::string parameter_type(const Argument& argument);

/// As ECE408 has such an array.
LibwbForm usual_libwb_form(const Argument& argument);

/// Errors are InputErrors that give file, line and a suggestion.
Assignment parse_assignment(const std::string& name, std::string_view text, const std::filesystem::path& file);

}  // namespace kgrade
