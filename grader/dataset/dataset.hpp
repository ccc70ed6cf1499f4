// One case's data, and its HDF5 file. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "spec/assignment.hpp"
#include "system/error.hpp"
#include "values/array.hpp"

namespace kgrade {

/// Arrays by argument name. Scalars are arrays with no extents.
using Arrays = std::map<std::string, Array>;

/// Some elements of a large output, with what it takes to judge them without running the oracle again.
struct OutputSample {
    std::vector<std::uint64_t> indices;
    std::vector<Number> values;
    std::vector<double> scales;   ///< The sum of the magnitudes of each one's terms.
    double sequential_units = 0;  ///< The worst error of the oracle in float32.
};

struct Dataset {
    Sizes sizes;
    Arrays inputs;
    /// Outputs with every element. An output may be here, in `samples`, or in neither: then the oracle judges.
    Arrays expected;
    std::map<std::string, OutputSample> samples;
    std::map<std::string, std::string> provenance;
    std::filesystem::path file;  ///< That it was read from, if any.
};

/// A dataset's file is unreadable, or does not fit its assignment.
class DatasetError : public InputError {
public:
    DatasetError(const std::filesystem::path& file, const std::string& reason);

    /// What is wrong, without the file's name.
    [[nodiscard]] const std::string& reason() const { return reason_; }

private:
    std::string reason_;
};

/// The file may be sound although this kgrade cannot read it, so nothing may replace it.
class ForeignDataset : public DatasetError {
public:
    using DatasetError::DatasetError;
};

/// What to read of a file that has both a recipe and the gigabytes that it makes.
enum class Reading {
    brief,  ///< The recipes and samples alone.
    full,   ///< The arrays too: an input then has both its bytes and its recipe.
};

/// Arrays of any numeric type, any byte order and MATLAB's column order are converted to the spec's.
/// Throws a DatasetError.
Dataset read_dataset(const std::filesystem::path& file, const Assignment& assignment, Reading reading = Reading::brief);
/// The root's text attributes, `assignment` among them. It needs no spec. Throws a DatasetError.
std::map<std::string, std::string> read_labels(const std::filesystem::path& file);
/// Atomic. The same dataset gives the same bytes.
void write_dataset(const std::filesystem::path& file, const Assignment& assignment, const Dataset& dataset);

/// The shapes fit, but more than one value of some size would give them.
class UndeterminedSize : public InputError {
public:
    using InputError::InputError;
};

/// The sizes at which the arguments have these shapes; `known` may hold some already. An array with too few extents
/// gets leading ones, so a vector is a matrix of one row. Throws an InputError when there are no such sizes.
Sizes infer_sizes(const Assignment& assignment, const std::map<std::string, Shape>& shapes, Sizes known = {});

/// Recipes for a case's inputs. Equal seeds give equal values on every machine.
Arrays input_recipes(const Assignment& assignment, const Case& one, std::string_view seed);

}  // namespace kgrade
