#include "problem/input_source.hpp"

namespace kgrade {

Dataset RecipeInputs::data_for(const Assignment& assignment, const Case& one, std::string_view seed) const {
    return {.sizes = one.sizes, .inputs = input_recipes(assignment, one, seed)};
}

Dataset StoredInputs::data_for(const Assignment& assignment, const Case& one, std::string_view /*seed*/) const {
    return read_dataset(course_.dataset_file(assignment.name, one.name), assignment);
}

}  // namespace kgrade
