#pragma once

#include "judge/examiner.hpp"

namespace kgrade {

/// Makes datasets from an assignment's reference solution.
class Generator {
public:
    explicit Generator(const Examiner& examiner);

    /// The expected values are the reference's, and agree with the oracle. With no GPU, a large case's samples are the
    /// oracle's own, and its provenance says so. Throws an InputError if the reference fails or disagrees.
    [[nodiscard]] Dataset generate(const Case& one) const;

private:
    Arrays run_reference(const Trial& trial) const;

    const Examiner& examiner_;
    Program reference_;
    std::string reference_digest_;
};

}  // namespace kgrade
