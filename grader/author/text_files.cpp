#include "author/text_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "author/csv_array.hpp"
#include "dataset/libwb_text.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

bool has_fixed_shape(const Argument& argument) {
    return std::all_of(argument.shape.begin(), argument.shape.end(),
                       [](const std::string& extent) { return parse_integer(extent).has_value(); });
}

/// libwb's format has two extents at most, so ECE408 writes a volume as a vector that starts with its extents.
bool is_volume(const Argument& argument) { return argument.shape.size() > 2 && !has_fixed_shape(argument); }

std::vector<std::string> file_names(const Assignment& assignment, TextFormat format) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    const std::size_t outputs = assignment.of_kind(ArgumentKind::output).size();
    const std::size_t inputs = arguments.size() - outputs;
    if (format == TextFormat::libwb && inputs == 2 && outputs == 1 && is_volume(*arguments[0]) &&
        has_fixed_shape(*arguments[1]))
        return {"input.dat", "kernel.dat", "output.dat"};
    std::vector<std::string> names;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        names.push_back(format == TextFormat::csv ? arguments[i]->name + ".csv"
                        : i < inputs              ? fmt::format("input{}.raw", i)
                        : outputs == 1            ? "output.raw"
                                                  : fmt::format("output{}.raw", i - inputs));
    }
    return names;
}

Array for_libwb(const Argument& argument, const Array& array, bool flat) {
    if (!flat && array.shape.size() == 2) return array;
    std::vector<double> values = array.values();
    if (is_volume(argument)) values.insert(values.begin(), array.shape.begin(), array.shape.end());
    return Array::from_values(array.type, {static_cast<std::int64_t>(values.size())}, values);
}

std::vector<std::string> files_in(const fs::path& folder, const Assignment& assignment, std::size_t inputs) {
    std::vector<std::string> wanted;
    for (const TextFormat format : {TextFormat::libwb, TextFormat::csv}) {
        std::vector<std::string> found;
        for (const std::string& name : file_names(assignment, format)) {
            // Courses keep libwb's format under either ending.
            const fs::path file = folder / (fs::exists(folder / name) ? name : replace_all(name, ".raw", ".dat"));
            if (!fs::exists(file)) break;
            found.push_back(file.string());
        }
        if (found.size() >= inputs) return found;
        wanted.push_back(join(file_names(assignment, format), ", "));
    }
    throw InputError(
        fmt::format("{} has neither {}; name the files one by one", folder.string(), join(wanted, " nor ")));
}

Array read_array(const std::string& file, const Argument& argument, bool sizes_given,
                 std::vector<std::string>& remarks) {
    const std::string bytes = read_file(file);
    try {
        if (bytes.starts_with("\x89HDF")) throw InputError("it is HDF5 already; run it with check --dataset");
        const std::string ending = fs::path(file).extension().string();
        if (ending != ".csv" && ending != ".CSV" && ending != ".tsv") return parse_libwb_text(bytes);
        CsvArray table = parse_csv_array(bytes);
        if (table.ambiguous && !sizes_given && argument.type != ElementType::int32)
            throw InputError(
                "it could be two columns of whole numbers, or one with decimal commas; add --shape for the first, or "
                "save it with decimal points");
        for (const std::string& remark : table.remarks) remarks.push_back(file + ": " + remark);
        return std::move(table.array);
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot import {} as {}: {}", file, argument.name, error.what()));
    }
}

/// Takes the extents off the front of a vector, if they are there.
bool unwrap_volume(Array& array, std::size_t rank) {
    if (array.shape.size() != 1 || array.count() <= rank) return false;
    Shape shape;
    double count = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const double extent = array.at(axis);
        if (extent < 1 || extent > static_cast<double>(array.count()) || extent != std::floor(extent)) return false;
        shape.push_back(static_cast<std::int64_t>(extent));
        count *= extent;
    }
    if (count != static_cast<double>(array.count() - rank)) return false;
    array.bytes.erase(array.bytes.begin(),
                      array.bytes.begin() + static_cast<std::ptrdiff_t>(rank * size_of(array.type)));
    array.shape = shape;
    return true;
}

void fit_shape(Array& array, const Argument& argument, const Sizes& sizes, const std::string& file) {
    if (!sizes.empty() || has_fixed_shape(argument)) {
        const Shape wanted = argument.shape_at(sizes);
        const bool fits = array.shape.size() == 1 || array.shape[0] == 1 || array.shape[1] == 1 ||
                          (!wanted.empty() && array.shape[1] == wanted.back());
        if (fits && array.count() == element_count(wanted)) {
            array.shape = wanted;
            return;
        }
    }
    if (!is_volume(argument) || unwrap_volume(array, argument.shape.size()) || !sizes.empty()) return;
    throw InputError(
        fmt::format("cannot import {} as {}: it must start with its extents ({}) and hold that many values after them; "
                    "if it has only the values, add --shape",
                    file, argument.name, join(argument.shape, ", ")));
}

Sizes sizes_of(const TextFiles& read, const Assignment& assignment, const Sizes& given) {
    std::map<std::string, Shape> shapes;
    std::map<std::string, Shape> as_vectors;
    std::string listing;
    for (const auto& [name, array] : read.arrays) {
        shapes[name] = array.shape;
        const bool column = array.shape.size() == 2 && array.shape[1] == 1 && read.files.at(name).ends_with(".csv");
        as_vectors[name] = column ? Shape{array.shape[0]} : array.shape;
        listing += fmt::format("\n  {}: {}, from {}", name, describe(array.shape), read.files.at(name));
    }
    std::string objection;
    // CSV cannot tell a vector from a matrix of one column.
    for (const auto* attempt : {&as_vectors, &shapes}) {
        try {
            return infer_sizes(assignment, *attempt, given);
        } catch (const InputError& error) {
            objection = error.what();
        }
    }
    throw InputError(fmt::format("the files do not fit {}: {}{}{}", assignment.name, objection,
                                 contains(objection, "do not tell") ? "; add --shape" : "", listing));
}

}  // namespace

std::vector<const Argument*> arguments_in_file_order(const Assignment& assignment) {
    std::vector<const Argument*> arguments;
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) arguments.push_back(&argument);
    }
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) arguments.push_back(output);
    return arguments;
}

std::vector<fs::path> write_text_files(const fs::path& folder, const Assignment& assignment, const Dataset& dataset,
                                       TextFormat format) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    const std::vector<std::string> names = file_names(assignment, format);
    // A vector that was imported as one row goes back as a vector.
    const bool flat = std::all_of(arguments.begin(), arguments.end(), [&](const Argument* one) {
        return one->shape.empty() || (one->shape == arguments.back()->shape && one->shape_at(dataset.sizes)[0] == 1);
    });
    std::vector<fs::path> files;
    for (const Argument* argument : arguments) {
        const Array& array = (argument->has_values() ? dataset.inputs : dataset.expected).at(argument->name);
        files.push_back(folder / names[files.size()]);
        replace_file(files.back(), format == TextFormat::libwb
                                       ? libwb_text(for_libwb(*argument, array, flat))
                                       : lines_of_numbers(array, array.shape.size() < 2 ? 1 : array.shape.back(), ','));
    }
    return files;
}

TextFiles read_text_files(std::vector<std::string> paths, const Assignment& assignment, const Sizes& sizes) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    const std::size_t inputs = arguments.size() - assignment.of_kind(ArgumentKind::output).size();
    if (paths.size() == 1 && fs::is_directory(paths[0])) paths = files_in(paths[0], assignment, inputs);
    if (paths.size() != inputs && paths.size() != arguments.size()) {
        std::vector<std::string> names;
        names.reserve(arguments.size());
        for (const Argument* argument : arguments)
            names.push_back((names.size() == inputs ? "[" : "") + argument->name);
        throw InputError(fmt::format("{} takes a file for each of {}], in that order, and was given {}",
                                     assignment.name, join(names, " "), paths.size()));
    }
    TextFiles read;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        Array& array = read.arrays[arguments[i]->name] =
            read_array(paths[i], *arguments[i], !sizes.empty(), read.remarks);
        fit_shape(array, *arguments[i], sizes, paths[i]);
        read.files[arguments[i]->name] = paths[i];
    }
    read.sizes = sizes_of(read, assignment, sizes);
    for (std::size_t i = 0; i < paths.size(); ++i)
        read.arrays[arguments[i]->name].shape = arguments[i]->shape_at(read.sizes);
    return read;
}

}  // namespace kgrade
