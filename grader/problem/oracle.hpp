#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compile/toolchain.hpp"
#include "dataset/dataset.hpp"

namespace kgrade {

/// An assignment's oracle.cpp, compiled once into the cache and loaded. It is the instructor's code, and trusted.
class Oracle {
public:
    Oracle(const Toolchain& toolchain, Assignment assignment, const std::filesystem::path& source);

    /// The output's elements at `indices`, or all of them if there are none, summed in float32 or float64. Inputs may
    /// be recipes: only the elements that are read are made. Throws an InputError if the oracle reads outside an input.
    [[nodiscard]] std::vector<double> evaluate(const std::string& output, const Sizes& sizes, const Arrays& inputs,
                                               ElementType precision,
                                               std::span<const std::uint64_t> indices = {}) const;

    /// How long the whole output takes in float32, on one core. Only the oracle's own loop is under the clock.
    [[nodiscard]] double seconds_for(const std::string& output, const Sizes& sizes, const Arrays& inputs) const;

    /// Of the source, for a dataset's provenance.
    [[nodiscard]] const std::string& digest() const { return digest_; }

private:
    std::vector<double> compute(const std::string& output, const Sizes& sizes, const Arrays& inputs,
                                ElementType precision, std::span<const std::uint64_t> indices, double& seconds) const;

    Assignment assignment_;
    std::string file_;
    std::string digest_;
    std::shared_ptr<void> library_;
    void* entry_ = nullptr;
};

}  // namespace kgrade
