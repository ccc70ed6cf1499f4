#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>

#include "dataset/dataset.hpp"
#include "dataset/hdf5.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr int dataset_format = 1;
constexpr const char* generator_name = "philox4x32-10";

std::string input_path(const Argument& argument) { return "/inputs/" + argument.name; }
std::string expected_path(const Argument& argument) { return "/expected/" + argument.name; }

/// Those that a file may have for it. An in/out array has two.
std::vector<std::string> array_paths(const Argument& argument) {
    std::vector<std::string> paths;
    if (argument.has_values()) paths.push_back(input_path(argument));
    if (argument.is_output()) paths.push_back(expected_path(argument));
    return paths;
}

std::string recipe_path(const std::string& name) { return "/recipes/" + name; }
std::string sample_path(const std::string& name) { return "/samples/" + name; }

double required_number(const Hdf5File& file, const std::string& object, const std::string& name) {
    const std::optional<double> value = file.number(object, name);
    if (!value || !std::isfinite(*value)) throw InputError(fmt::format("{} lacks the number '{}'", object, name));
    return *value;
}

std::optional<std::uint64_t> parse_hex_digits(std::string_view digits) {
    std::uint64_t value = 0;
    const char* const end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, value, 16).ptr != end) return std::nullopt;
    return value;
}

std::optional<Digest> parse_seed(std::string_view text) {
    constexpr std::size_t half_digits = 16;
    if (text.size() != 2 * half_digits) return std::nullopt;
    const std::optional<std::uint64_t> high = parse_hex_digits(text.substr(0, half_digits));
    const std::optional<std::uint64_t> low = parse_hex_digits(text.substr(half_digits));
    if (!high || !low) return std::nullopt;
    return Digest{.high = *high, .low = *low};
}

int read_rest(const Hdf5File& file, const std::string& group, const std::string& name) {
    const double rest = file.number(group, name).value_or(0);
    if (!can_hold(ElementType::int32, rest)) throw InputError(fmt::format("{}'s '{}' is no whole number", group, name));
    return static_cast<int>(rest);
}

Recipe read_recipe(const Hdf5File& file, const std::string& group, ElementType type) {
    Recipe recipe{
        .type = type,
        .low = required_number(file, group, "low"),
        .high = required_number(file, group, "high"),
        .whole = required_number(file, group, "whole") != 0,
        .low_rest = read_rest(file, group, "low_rest"),
        .high_rest = read_rest(file, group, "high_rest"),
    };
    const std::optional<Digest> seed = parse_seed(file.text(group, "seed").value_or(""));
    if (!seed || file.text(group, "generator") != generator_name) {
        throw InputError(group + " is not a recipe that this kgrade knows");
    }
    recipe.key = seed->high;
    recipe.stream = seed->low;
    return recipe;
}

void write_recipe(Hdf5File& file, const std::string& group, const Recipe& recipe) {
    file.make_group(group);
    file.set_text(group, "generator", generator_name);
    file.set_text(group, "seed", Digest{.high = recipe.key, .low = recipe.stream}.hex());
    file.set_number(group, "low", recipe.low);
    file.set_number(group, "high", recipe.high);
    file.set_integer(group, "whole", static_cast<std::int64_t>(recipe.whole));
    if (recipe.low_rest != 0) file.set_integer(group, "low_rest", recipe.low_rest);
    if (recipe.high_rest != 0) file.set_integer(group, "high_rest", recipe.high_rest);
}

/// Of the column that holds an output's sampled values.
ElementType sample_type(ElementType output) {
    return traits_of(output).exceeds_double() ? output : widest_element_type;
}

OutputSample read_sample(const Hdf5File& file, const std::string& group, ElementType type, std::uint64_t output_count) {
    const auto column = [&](const char* name) { return file.read_array(group + name, widest_element_type).values(); };
    OutputSample sample{
        .values = file.read_array(group + "/value", sample_type(type)).numbers(),
        .scales = column("/scale"),
        .sequential_units = required_number(file, group, "sequential_units"),
    };
    for (const double index : column("/index")) {
        const bool inside = index >= 0 && index < static_cast<double>(output_count);
        if (!inside) throw InputError(group + " samples an element outside the array");
        sample.indices.push_back(static_cast<std::uint64_t>(index));
    }
    const std::size_t length = sample.indices.size();
    if (sample.values.size() != length || sample.scales.size() != length) {
        throw InputError(group + " has columns of different lengths");
    }
    return sample;
}

void write_sample(Hdf5File& file, const std::string& group, ElementType type, const OutputSample& sample) {
    const Shape length{static_cast<std::int64_t>(sample.indices.size())};
    const std::vector<double> indices(sample.indices.begin(), sample.indices.end());
    file.write_array(group + "/index", Array::from_values(widest_element_type, length, indices));
    file.write_array(group + "/value", Array::from_values(sample_type(type), length, sample.values));
    file.write_array(group + "/scale", Array::from_values(widest_element_type, length, sample.scales));
    file.set_number(group, "sequential_units", sample.sequential_units);
}

std::optional<std::int64_t> stated_size(const Hdf5File& file, const std::string& name) {
    if (!file.has("/sizes")) return std::nullopt;
    const std::optional<double> value = file.number("/sizes", name);
    if (!value) return std::nullopt;
    const bool in_range = *value >= 0 && *value <= INT_MAX;
    if (!in_range) throw InputError("its size " + name + " is out of range");
    if (*value != std::floor(*value)) throw InputError("its size " + name + " is not a whole number");
    return static_cast<std::int64_t>(*value);
}

Shape stored_shape(const Hdf5File& file, const Argument& argument, const std::string& path) {
    Shape shape = file.shape_of(path);
    // MATLAB leaves out the extents of 1 at the end, where others leave out those at the start.
    if (file.is_from_matlab(path) && shape.size() < argument.shape.size()) shape.resize(argument.shape.size(), 1);
    return shape;
}

[[noreturn]] void refuse_missing_input(const Hdf5File& file, const Assignment& assignment, const Argument& input) {
    std::string message = fmt::format("it has no {}, which {} needs", input_path(input), assignment.name);
    const std::string at_root = "/" + input.name;
    if (file.has(at_root)) {
        const char* holder = file.is_from_matlab(at_root) ? "struct" : "group";
        message += fmt::format("; it has {}, which belongs in a {} named inputs", at_root, holder);
    }
    throw InputError(message);
}

/// MATLAB's h5write, Julia and Fortran store arrays column by column, and leave no mark that says so.
bool would_fit_reversed(const Assignment& assignment, const std::map<std::string, Shape>& shapes, const Sizes& known) {
    std::map<std::string, Shape> reversed;
    for (const auto& [name, shape] : shapes) reversed[name] = Shape(shape.rbegin(), shape.rend());
    try {
        infer_sizes(assignment, reversed, known);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// Those that the file does not state follow from its arrays.
Sizes read_sizes(const Hdf5File& file, const Assignment& assignment) {
    Sizes known;
    std::map<std::string, Shape> shapes;
    for (const Argument& argument : assignment.arguments) {
        if (argument.kind == ArgumentKind::size) {
            const std::optional<std::int64_t> size = stated_size(file, argument.name);
            if (size) known[argument.name] = *size;
        }
        if (argument.has_values() && !file.has(input_path(argument)) && !file.has(recipe_path(argument.name))) {
            refuse_missing_input(file, assignment, argument);
        }
        for (const std::string& path : array_paths(argument)) {
            if (!file.has(path)) continue;
            const Shape shape = stored_shape(file, argument, path);
            const Shape& first = shapes.try_emplace(argument.name, shape).first->second;
            if (shape == first) continue;
            throw InputError(
                fmt::format("{} is {}, but {} is {}", path, describe(shape), input_path(argument), describe(first)));
        }
    }
    try {
        return infer_sizes(assignment, shapes, known);
    } catch (const InputError& error) {
        if (!would_fit_reversed(assignment, shapes, known)) throw;
        throw InputError(fmt::format(
            "{}. The arrays would fit if transposed: a program that stores them column by column, such as MATLAB's "
            "h5write, Julia or Fortran, must reverse their axes first",
            error.what()));
    }
}

std::map<std::string, std::string> labels_of(const Hdf5File& file) {
    std::map<std::string, std::string> labels;
    for (const std::string& name : file.attribute_names("/")) {
        const std::optional<std::string> value = file.text("/", name);
        if (value) labels[name] = *value;
    }
    return labels;
}

void require_usable_for(const Hdf5File& file, const Assignment& assignment) {
    const std::optional<double> format = file.number("/", "format");
    if (format && *format > dataset_format) {
        throw InputError(
            fmt::format("its format, {}, is newer than this kgrade's, {}; update kgrade", *format, dataset_format));
    }
    const std::optional<std::string> owner = file.text("/", "assignment");
    if (owner && *owner != assignment.name) {
        throw InputError(fmt::format("it belongs to the assignment '{}', not '{}'", *owner, assignment.name));
    }
}

void read_input(Dataset& dataset, const Hdf5File& file, const Argument& argument, Reading reading) {
    Array input{.type = argument.type, .shape = argument.shape_at(dataset.sizes)};
    const bool has_recipe = file.has(recipe_path(argument.name));
    const bool wants_array = !has_recipe || reading == Reading::full;
    if (wants_array && file.has(input_path(argument))) {
        input.bytes = file.read_array(input_path(argument), argument.type).bytes;
    }
    if (has_recipe) input.recipe = read_recipe(file, recipe_path(argument.name), argument.type);
    dataset.inputs[argument.name] = std::move(input);
}

void read_output(Dataset& dataset, const Hdf5File& file, const Argument& argument, Reading reading) {
    const Shape shape = argument.shape_at(dataset.sizes);
    const bool has_sample = file.has(sample_path(argument.name));
    const bool wants_array = !has_sample || reading == Reading::full;
    if (wants_array && file.has(expected_path(argument))) {
        Array expected = file.read_array(expected_path(argument), argument.type);
        expected.shape = shape;
        dataset.expected[argument.name] = std::move(expected);
    }
    if (has_sample)
        dataset.samples[argument.name] =
            read_sample(file, sample_path(argument.name), argument.type, element_count(shape));
}

Dataset read_contents(const Hdf5File& file, const Assignment& assignment, Reading reading) {
    require_usable_for(file, assignment);
    Dataset dataset{.sizes = read_sizes(file, assignment), .provenance = labels_of(file)};
    dataset.provenance.erase("assignment");
    dataset.provenance.erase("format");
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) read_input(dataset, file, argument, reading);
        if (argument.is_output()) read_output(dataset, file, argument, reading);
    }
    return dataset;
}

void write_contents(Hdf5File& file, const Assignment& assignment, const Dataset& dataset) {
    file.set_integer("/", "format", dataset_format);
    file.set_text("/", "assignment", assignment.name);
    for (const auto& [name, value] : dataset.provenance) file.set_text("/", name, value);
    file.make_group("/sizes");
    for (const auto& [name, value] : dataset.sizes) file.set_integer("/sizes", name, value);
    for (const auto& [name, array] : dataset.inputs) {
        if (!array.is_recipe_only()) file.write_array("/inputs/" + name, array);
        if (array.recipe) write_recipe(file, recipe_path(name), *array.recipe);
    }
    for (const auto& [name, array] : dataset.expected) file.write_array("/expected/" + name, array);
    for (const auto& [name, sample] : dataset.samples) {
        write_sample(file, sample_path(name), assignment.argument(name).type, sample);
    }
}

template <class Read>
auto read_from(const fs::path& file, Read read) {
    try {
        std::error_code ignored;
        if (!fs::exists(file, ignored)) throw InputError("there is no such file");
        const bool readable = fs::is_regular_file(file, ignored) && access(file.c_str(), R_OK) == 0;
        if (!readable) throw ForeignFile("it is not a readable file");
        return read(Hdf5File(file, Hdf5File::Mode::read));
    } catch (const ForeignFile& error) {
        throw ForeignDataset(file, error.what());
    } catch (const InputError& error) {
        throw DatasetError(file, error.what());
    }
}

}  // namespace

DatasetError::DatasetError(const fs::path& file, const std::string& reason)
    : InputError(fmt::format("cannot use the dataset {}: {}", file.string(), reason)), reason_(reason) {}

Dataset read_dataset(const fs::path& file, const Assignment& assignment, Reading reading) {
    Dataset dataset = read_from(file, [&](const Hdf5File& hdf5) { return read_contents(hdf5, assignment, reading); });
    dataset.file = file;
    return dataset;
}

std::map<std::string, std::string> read_labels(const fs::path& file) { return read_from(file, labels_of); }

void write_dataset(const fs::path& file, const Assignment& assignment, const Dataset& dataset) {
    replace_file(file, [&](const fs::path& draft) {
        try {
            Hdf5File hdf5(draft, Hdf5File::Mode::create);
            write_contents(hdf5, assignment, dataset);
            hdf5.close();
        } catch (const InputError& error) {
            throw MachineError(fmt::format("cannot write the dataset {}: {}", file.string(), error.what()));
        }
    });
}

}  // namespace kgrade
