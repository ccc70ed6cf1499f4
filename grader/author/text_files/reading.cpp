#include "author/text_files/reading.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "author/text_files/csv_array.hpp"
#include "author/text_files/layout.hpp"
#include "author/text_files/netpbm.hpp"
#include "dataset/libwb_text.hpp"
#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

using Shapes = std::map<std::string, Shape>;

// Finding the files.

/// Courses keep libwb's format under either of two endings, and may leave the number off a lone input.
std::optional<fs::path> file_named(const fs::path& folder, const fs::path& name, bool is_only_input) {
    std::vector<std::string> stems{name.stem().string()};
    if (is_only_input && name.stem() == "input0") stems.emplace_back("input");
    std::vector<std::string> endings{name.extension().string(), ".ppm", ".pgm"};
    if (name.extension() == ".raw") endings.emplace_back(".dat");
    for (const std::string& stem : stems) {
        for (const std::string& ending : endings) {
            if (fs::exists(folder / (stem + ending))) return folder / (stem + ending);
        }
    }
    return std::nullopt;
}

/// Those of `names` that are in the folder, up to the first that is not.
std::vector<std::string> leading_files(const fs::path& folder, const std::vector<std::string>& names,
                                       std::size_t inputs) {
    std::vector<std::string> found;
    for (const std::string& name : names) {
        const std::optional<fs::path> file = file_named(folder, name, inputs == 1);
        if (!file) break;
        found.push_back(file->string());
    }
    return found;
}

std::vector<std::string> files_in_folder(const fs::path& folder, const Assignment& assignment) {
    std::vector<std::string> wanted;
    for (const TextFormat format : {TextFormat::libwb, TextFormat::csv}) {
        const std::vector<std::string> names = text_file_names(assignment, format);
        std::vector<std::string> found = leading_files(folder, names, count_input_files(assignment));
        if (found.size() >= count_input_files(assignment)) return found;
        wanted.push_back(join(names, ", "));
    }
    throw InputError(
        fmt::format("{} has neither {}; name the files one by one", folder.string(), join(wanted, " nor ")));
}

void require_file_count(const Assignment& assignment, std::size_t given) {
    const std::vector<FileRole> roles = roles_in_file_order(assignment);
    if (given == count_input_files(assignment) || given == roles.size()) return;

    std::string inputs;
    std::vector<std::string> outputs;
    for (const auto [argument, is_expected] : roles) {
        if (!is_expected) {
            inputs += argument->name + " ";
        } else {
            outputs.push_back(argument->name);
        }
    }
    throw InputError(fmt::format("{} takes a file for each of {}[{}], in that order, and was given {}", assignment.name,
                                 inputs, join(outputs, " "), given));
}

// Giving an array its argument's shape.

/// Whether the values can be read in order as `wanted`. A transposed matrix has the right count too.
bool can_take_shape(const Array& array, const Shape& wanted) {
    if (array.count() != element_count(wanted)) return false;
    const bool is_vector = array.shape.size() == 1 || array.shape[0] == 1 || array.shape[1] == 1;
    if (is_vector) return true;
    return !wanted.empty() && array.shape[1] == wanted.back();
}

/// The volume in a vector that starts with its extents. Empty if the vector does not.
std::optional<Array> volume_in(const Array& vector, std::size_t rank) {
    if (vector.shape.size() != 1 || vector.count() <= rank) return std::nullopt;

    const std::vector<Number> values = vector.numbers();
    const auto available = static_cast<double>(values.size() - rank);
    Shape shape;
    double promised = 1;  // As an integer it could overflow.
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const auto extent = static_cast<double>(values[axis]);
        if (extent < 1 || extent > available || extent != std::floor(extent)) return std::nullopt;
        shape.push_back(static_cast<std::int64_t>(extent));
        promised *= extent;
    }
    if (promised != available) return std::nullopt;
    return Array::from_values(vector.type, shape, std::span(values).subspan(rank));
}

/// A shape that does not fit is left for `infer_sizes` to explain.
Array shaped_for(const Argument& argument, Array array, const Sizes& given_sizes) {
    if (!given_sizes.empty() || argument.has_fixed_shape()) {
        const Shape wanted = argument.shape_at(given_sizes);
        if (can_take_shape(array, wanted)) {
            array.shape = wanted;
            return array;
        }
    }
    if (!is_volume(argument)) return array;

    if (std::optional<Array> volume = volume_in(array, argument.shape.size())) return std::move(*volume);
    if (!given_sizes.empty()) return array;
    const std::string extents = join(argument.shape, ", ");
    if (array.shape.size() > 1)
        throw InputError(fmt::format("a table does not tell its extents ({}); add --shape", extents));
    throw InputError(
        fmt::format("it must start with its extents ({}) and hold that many values after them; if it has only the "
                    "values, add --shape",
                    extents));
}

// Reading one file.

TextFormat format_of(const std::string& path) {
    const std::string ending = plain_key(fs::path(path).extension().string());
    if (ending == "csv" || ending == "tsv") return TextFormat::csv;
    return TextFormat::libwb;
}

/// For the files that are most often given in a text file's place.
void refuse_binary_formats(std::string_view bytes) {
    if (bytes.starts_with(hdf5_signature)) throw InputError("it is HDF5 already; run it with check --dataset");
    if (bytes.starts_with("MATLAB 7.3")) throw InputError("it is a MAT-file, which check --dataset runs as it is");
    if (bytes.starts_with("MATLAB 5.0")) throw InputError("it is a MAT-file; save each array as CSV, with writematrix");
    if (bytes.starts_with("\x93NUMPY")) throw InputError("it is a NumPy file; save it as CSV, with numpy.savetxt");
    if (is_workbook(bytes)) throw InputError("it is a workbook; save it as CSV");
    if (bytes.starts_with("\x89PNG")) throw InputError("it is a PNG image; convert it to PPM or PGM");
    if (bytes.starts_with("\xFF\xD8\xFF")) throw InputError("it is a JPEG image; convert it to PPM or PGM");
}

/// The same pixels, in as many axes as the argument has. An array that is no image may take them as one row.
Shape image_shape_for(const Argument& argument, Shape shape) {
    if (argument.shape.size() == 1) return {static_cast<std::int64_t>(element_count(shape))};
    const bool is_colour = shape.size() > 2;
    const std::optional<std::int64_t> channels = argument.shape.size() > 2 ? parse_integer(argument.shape.back()) : 1;
    if (is_colour && channels == 1) throw InputError("it is in colour, but a grey image is needed; convert it to PGM");
    if (!is_colour && channels == std::int64_t{colour_channels}) {
        throw InputError("it is grey, but an image in colour is needed; convert it to PPM");
    }
    if (!is_colour && argument.shape.size() > 2) shape.push_back(1);
    return shape;
}

/// White becomes 1 for a floating-point type, and 255 for bytes. Wider integers take the samples as they are.
ArrayFile read_image(const std::string& path, std::string_view bytes, const Argument& argument,
                     std::vector<std::string>& remarks) {
    const auto [samples, white] = parse_netpbm(bytes);
    std::vector<double> values = samples.values();
    double step = 0;
    if (!traits_of(argument.type).is_integer) {
        step = 1.0 / white;
        for (double& value : values) value /= white;
    } else if (size_of(argument.type) == 1 && white != brightest) {
        for (double& value : values) value = std::round(value * brightest / white);
        remarks.push_back(fmt::format("{}: its values from 0 to {} are scaled to 0 to {}", path, white, brightest));
    }
    const Shape shape = image_shape_for(argument, samples.shape);
    return {.path = path, .array = Array::from_values(samples.type, shape, values), .step = step};
}

ArrayFile parse_array(const TextFile& file, const Argument& argument, const Sizes& given_sizes,
                      std::vector<std::string>& remarks) {
    // DOS's end mark is no longer last once an editor has added a line ending.
    const std::string text = replace_all(plain_line_endings(file.text()), "\x1a", " ");
    if (format_of(file.name()) == TextFormat::libwb) {
        ArrayFile parsed{.path = file.name()};
        parsed.array = parse_libwb(text, parsed.digits);
        return parsed;
    }

    // A table cannot give its shape if it has no cells.
    const bool is_meant_empty = !given_sizes.empty() && element_count(argument.shape_at(given_sizes)) == 0;
    if (trim(text).empty()) {
        if (is_meant_empty || !argument.counted_by.empty()) return {.path = file.name(), .array = {.shape = {0}}};
        throw InputError("it holds no numbers; if a size is meant to be 0, say so with --shape");
    }

    CsvArray table = parse_csv_array(text);
    if (table.ambiguous && given_sizes.empty() && !traits_of(argument.type).is_integer) {
        throw InputError(
            "it could be two columns, or one with decimal commas; add --shape for the first, or "
            "save it with decimal points");
    }
    for (const std::string& remark : table.remarks) remarks.push_back(file.name() + ": " + remark);
    const std::optional<std::string> encoding_notice = file.notice();
    if (encoding_notice && !table.remarks.empty()) remarks.push_back(*encoding_notice);
    return {.path = file.name(), .array = std::move(table.array), .digits = table.digits};
}

ArrayFile read_array(const std::string& path, const Argument& argument, const ReadingHints& hints,
                     std::vector<std::string>& remarks) {
    std::string bytes = read_file(path);
    std::optional<std::string> encoding_notice;
    try {
        refuse_binary_formats(bytes);
        if (format_of(path) != TextFormat::csv && is_netpbm(bytes)) return read_image(path, bytes, argument, remarks);
        const TextFile file(std::move(bytes), path, hints.encoding);
        encoding_notice = file.notice();
        ArrayFile parsed = parse_array(file, argument, hints.sizes, remarks);
        parsed.array = shaped_for(argument, std::move(parsed.array), hints.sizes);
        return parsed;
    } catch (const InputError& error) {
        std::string message = fmt::format("cannot import {} as {}: {}", path, argument.name, error.what());
        if (encoding_notice) message += "\n" + *encoding_notice;
        throw InputError(message);
    }
}

// Finding the sizes.

/// CSV cannot tell a vector from a matrix of one column.
enum class Columns { as_vectors, as_matrices };

/// Of the files that tell the sizes. That of a counted output may hold only the rows that matter.
Shapes shapes_of(const ArrayFiles& files, const Assignment& assignment, Columns columns) {
    Shapes shapes;
    const auto add = [&](const std::string& name, const ArrayFile& file) {
        Shape shape = file.array.shape;
        const bool is_column = shape.size() == 2 && shape[1] == 1 && format_of(file.path) == TextFormat::csv;
        if (is_column && columns == Columns::as_vectors) shape.pop_back();
        shapes.try_emplace(name, shape);
    };
    for (const auto& [name, file] : files.inputs) add(name, file);
    for (const auto& [name, file] : files.outputs) {
        if (assignment.argument(name).counted_by.empty()) add(name, file);
    }
    return shapes;
}

InputError files_do_not_fit(const ArrayFiles& files, const Assignment& assignment, const std::string& why) {
    std::string message = fmt::format("the files do not fit {}: {}", assignment.name, why);
    for (const auto* side : {&files.inputs, &files.outputs}) {
        for (const auto& [name, file] : *side) {
            message += fmt::format("\n  {}: {}, from {}", name, describe(file.array.shape), file.path);
        }
    }
    // A row that was taken for a heading may be the cause.
    for (const std::string& remark : files.remarks) message += "\n" + remark;
    return InputError(message);
}

Sizes sizes_of(const ArrayFiles& files, const Assignment& assignment, const Sizes& given_sizes) {
    try {
        return infer_sizes(assignment, shapes_of(files, assignment, Columns::as_vectors), given_sizes);
    } catch (const InputError&) {
        // The other reading gets its turn.
    }
    try {
        return infer_sizes(assignment, shapes_of(files, assignment, Columns::as_matrices), given_sizes);
    } catch (const UndeterminedSize& error) {
        throw files_do_not_fit(files, assignment, fmt::format("{}; add --shape", error.what()));
    } catch (const InputError& error) {
        throw files_do_not_fit(files, assignment, error.what());
    }
}

/// Zeros stand for the rows that the file of a counted output leaves out.
void give_output_its_shape(ArrayFiles& files, const Assignment& assignment, const Argument& output) {
    Array& array = files.outputs.at(output.name).array;
    const Shape shape = output.shape_at(files.sizes);
    const bool is_cut_short = !output.counted_by.empty() && array.count() < element_count(shape);
    const bool told_the_sizes = !output.has_values() && output.counted_by.empty();
    if (!told_the_sizes && !is_cut_short && array.shape != shape && !can_take_shape(array, shape)) {
        throw files_do_not_fit(files, assignment,
                               fmt::format("the expected {} must be {}", output.name, describe(shape)));
    }
    array.shape = shape;
    array.bytes.resize(array.count() * size_of(array.type));
}

}  // namespace

ArrayFiles read_text_files(std::vector<std::string> paths, const Assignment& assignment, const ReadingHints& hints) {
    if (paths.size() == 1 && fs::is_directory(paths[0])) paths = files_in_folder(paths[0], assignment);
    require_file_count(assignment, paths.size());
    const std::vector<FileRole> roles = roles_in_file_order(assignment);

    ArrayFiles files;
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const Argument& argument = *roles[i].argument;
        auto& side = roles[i].is_expected ? files.outputs : files.inputs;
        side[argument.name] = read_array(paths[i], argument, hints, files.remarks);
    }
    files.sizes = sizes_of(files, assignment, hints.sizes);
    for (const auto& entry : files.outputs) give_output_its_shape(files, assignment, assignment.argument(entry.first));
    for (auto& [name, file] : files.inputs) file.array.shape = assignment.argument(name).shape_at(files.sizes);
    return files;
}

}  // namespace kgrade
