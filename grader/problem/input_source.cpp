#include "problem/input_source.hpp"

#include <algorithm>
#include <functional>

#include "problem/provenance.hpp"

namespace kgrade {
namespace {

bool may_have_structure(const Array& array, const ValueRange& range) {
    const std::vector<Number> values = array.numbers();
    if (values.empty()) return false;
    if (values.size() > 1 && (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater()))) {
        return true;
    }
    if (!traits_of(array.type).is_integer) return false;
    // A range that serves as indices at other sizes need not at these, unless the data reach its ends.
    const auto [least, most] = std::ranges::minmax(values);
    return least > range.low || most < range.high;
}

}  // namespace

Dataset RecipeInputs::data_for(const Assignment& assignment, const Case& one, std::string_view seed) const {
    return {.sizes = one.sizes, .inputs = input_recipes(assignment, one, seed)};
}

Dataset StoredInputs::data_for(const Assignment& assignment, const Case& one, std::string_view /*seed*/) const {
    return read_dataset(course_.dataset_file(assignment.name, one.name), assignment);
}

bool is_imported(const Course& course, const Assignment& assignment, const Case& one) {
    if (one.hidden) return false;
    try {
        return !provenance::is_generated(read_labels(course.dataset_file(assignment.name, one.name)));
    } catch (const DatasetError&) {
        return false;  // It is yet to be generated, or whoever needs it will say what is wrong.
    }
}

Digest digest_of_bytes(const Array& array) {
    return digest_of({{reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()}});
}

std::string digest_of_generated(const Arrays& inputs) {
    Digest digest;
    for (const auto& [name, array] : inputs) {
        if (!array.recipe) digest = digest_of({digest.hex(), name, digest_of_bytes(array).hex()});
    }
    return digest.hex();
}

std::vector<std::string> inputs_with_structure(const Assignment& assignment, const Case& one, const Arrays& inputs,
                                               bool ranges_are_proven) {
    std::vector<std::string> names;
    for (const auto& [name, array] : inputs) {
        if (array.recipe) continue;
        if (!ranges_are_proven || may_have_structure(array, assignment.argument(name).range_in(one))) {
            names.push_back(name);
        }
    }
    return names;
}

}  // namespace kgrade
