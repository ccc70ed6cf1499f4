#pragma once

#include <string_view>

#include "dataset/dataset.hpp"
#include "spec/course.hpp"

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

}  // namespace kgrade
