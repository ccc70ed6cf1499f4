#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"
#include "spec/course.hpp"
#include "system/digest.hpp"

namespace kgrade {

/// The seed of the committed datasets.
constexpr std::string_view public_seed = "public";

/// Where a case's inputs come from. Many threads may use one.
class InputSource {
public:
    virtual ~InputSource() = default;

    /// The inputs, with whatever the source knows of the outputs. Equal seeds give equal values on every machine.
    [[nodiscard]] virtual Dataset data_for(const Assignment& assignment, const Case& one,
                                           std::string_view seed) const = 0;
};

/// Recipes for values in the ranges that the spec gives.
class RecipeInputs : public InputSource {
public:
    [[nodiscard]] Dataset data_for(const Assignment& assignment, const Case& one, std::string_view seed) const override;
};

/// A course's dataset files, which no seed changes. Throws a DatasetError.
class StoredInputs : public InputSource {
public:
    explicit StoredInputs(Course course) : course_(std::move(course)) {}

    [[nodiscard]] Dataset data_for(const Assignment& assignment, const Case& one, std::string_view seed) const override;

private:
    Course course_;
};

/// Whether the case's file holds somebody's own data.
bool is_imported(const Course& course, const Assignment& assignment, const Case& one);

/// Of an array that has its bytes.
Digest digest_of_bytes(const Array& array);
/// Of those among seeded inputs that a generator has changed.
std::string digest_of_generated(const Arrays& inputs);

/// Those inputs of somebody's own data that new values from the spec's ranges could break: the sorted arrays, and
/// integers that may be indices. If no case shows that such values are valid at all, it is every input.
std::vector<std::string> inputs_with_structure(const Assignment& assignment, const Case& one, const Arrays& inputs,
                                               bool ranges_are_proven);

}  // namespace kgrade
