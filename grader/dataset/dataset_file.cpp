#include <fmt/core.h>

#include <charconv>
#include <climits>

#include "dataset/dataset.hpp"
#include "dataset/hdf5.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int dataset_format = 1;
constexpr const char* generator_name = "philox4x32-10";

double required_number(const Hdf5File& file, const std::string& object, const std::string& name) {
    const auto value = file.number(object, name);
    if (!value || !std::isfinite(*value)) throw InputError(fmt::format("{} lacks the number '{}'", object, name));
    return *value;
}

Recipe read_recipe(const Hdf5File& file, const std::string& group, ElementType type) {
    const std::string seed = file.text(group, "seed").value_or("");
    Recipe recipe{type,
                  0,
                  0,
                  required_number(file, group, "low"),
                  required_number(file, group, "high"),
                  required_number(file, group, "whole") != 0};
    const auto half = [&](std::size_t at, std::uint64_t& value) {
        return std::from_chars(&seed[at], &seed[at] + 16, value, 16).ptr == &seed[at] + 16;
    };
    if (file.text(group, "generator") != generator_name || seed.size() != 32 || !half(0, recipe.key) ||
        !half(16, recipe.stream)) {
        throw InputError(group + " is not a recipe that this kgrade knows");
    }
    return recipe;
}

OutputSample read_samples(const Hdf5File& file, const std::string& group, std::uint64_t count) {
    const auto column = [&](const char* name) { return file.read_array(group + name, ElementType::float64).values(); };
    OutputSample samples{{}, column("/value"), column("/scale"), required_number(file, group, "sequential_units")};
    for (const double index : column("/index")) {
        if (!(index >= 0 && index < static_cast<double>(count)))
            throw InputError(group + " samples an element outside the array");
        samples.indices.push_back(static_cast<std::uint64_t>(index));
    }
    if (samples.values.size() != samples.indices.size() || samples.scales.size() != samples.indices.size()) {
        throw InputError(group + " has columns of different lengths");
    }
    return samples;
}

std::string array_path(const Argument& argument) {
    return (argument.has_values() ? "/inputs/" : "/expected/") + argument.name;
}

Sizes read_sizes(const Hdf5File& file, const Assignment& assignment) {
    Sizes known;
    std::map<std::string, Shape> shapes;
    for (const Argument& argument : assignment.arguments) {
        if (argument.kind == ArgumentKind::size) {
            const auto value = file.has("/sizes") ? file.number("/sizes", argument.name) : std::nullopt;
            if (value && !(*value >= 1 && *value <= INT_MAX))
                throw InputError("its size " + argument.name + " is out of range");
            if (value) known[argument.name] = static_cast<std::int64_t>(*value);
        } else if (file.has(array_path(argument))) {
            shapes[argument.name] = file.shape_of(array_path(argument));
        } else if (argument.has_values() && !file.has("/recipes/" + argument.name)) {
            throw InputError(fmt::format("it has no {}, which {} needs", array_path(argument), assignment.name));
        }
    }
    return infer_sizes(assignment, shapes, known);
}

std::map<std::string, std::string> labels_of(const Hdf5File& file) {
    std::map<std::string, std::string> labels;
    for (const std::string& name : file.attribute_names("/")) {
        if (const auto value = file.text("/", name)) labels[name] = *value;
    }
    return labels;
}

Dataset read_contents(const Hdf5File& file, const Assignment& assignment, Reading reading) {
    if (const auto format = file.number("/", "format"); format && *format > dataset_format) {
        throw InputError(
            fmt::format("its format, {}, is newer than this kgrade's, {}; update kgrade", *format, dataset_format));
    }
    if (const auto owner = file.text("/", "assignment"); owner && *owner != assignment.name) {
        throw InputError(fmt::format("it belongs to the assignment '{}', not '{}'", *owner, assignment.name));
    }
    Dataset dataset{.sizes = read_sizes(file, assignment), .provenance = labels_of(file)};
    dataset.provenance.erase("assignment");
    dataset.provenance.erase("format");
    for (const Argument& argument : assignment.arguments) {
        if (argument.kind == ArgumentKind::size) continue;
        const std::string summary = (argument.has_values() ? "/recipes/" : "/samples/") + argument.name;
        const bool summarised = file.has(summary);
        Array array{argument.type};
        if (file.has(array_path(argument)) && (!summarised || reading == Reading::full))
            array = file.read_array(array_path(argument), argument.type);
        array.shape = argument.shape_at(dataset.sizes);
        if (argument.has_values()) {
            if (summarised) array.recipe = read_recipe(file, summary, argument.type);
            dataset.inputs[argument.name] = std::move(array);
            continue;
        }
        if (summarised) dataset.samples[argument.name] = read_samples(file, summary, array.count());
        if (!array.bytes.empty()) dataset.expected[argument.name] = std::move(array);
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
        if (!array.bytes.empty()) file.write_array("/inputs/" + name, array);
        if (!array.recipe) continue;
        const std::string group = "/recipes/" + name;
        file.make_group(group);
        file.set_text(group, "generator", generator_name);
        file.set_text(group, "seed", Digest{array.recipe->key, array.recipe->stream}.hex());
        file.set_number(group, "low", array.recipe->low);
        file.set_number(group, "high", array.recipe->high);
        file.set_integer(group, "whole", array.recipe->whole ? 1 : 0);
    }
    for (const auto& [name, array] : dataset.expected) file.write_array("/expected/" + name, array);
    for (const auto& [name, samples] : dataset.samples) {
        const std::string group = "/samples/" + name;
        const Shape length{static_cast<std::int64_t>(samples.indices.size())};
        const std::vector<double> indices(samples.indices.begin(), samples.indices.end());
        file.write_array(group + "/index", Array::from_values(ElementType::float64, length, indices));
        file.write_array(group + "/value", Array::from_values(ElementType::float64, length, samples.values));
        file.write_array(group + "/scale", Array::from_values(ElementType::float64, length, samples.scales));
        file.set_number(group, "sequential_units", samples.sequential_units);
    }
}

template <class Read>
auto read_from(const fs::path& file, Read read) {
    try {
        std::error_code ignored;
        if (!fs::exists(file, ignored)) throw InputError("there is no such file");
        if (!fs::is_regular_file(file, ignored) || access(file.c_str(), R_OK) != 0)
            throw InputError("it is not a readable file");
        return read(Hdf5File(file, Hdf5File::Mode::read));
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
