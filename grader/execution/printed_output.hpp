#pragma once

#include <cstddef>
#include <string>

#include "system/descriptor.hpp"

namespace kgrade {

/// What a worker and its programs print. They share one pipe, which keeps the prints of kernels and host code in order.
/// Only the start is kept, and the rest is counted.
class PrintedOutput {
public:
    PrintedOutput();

    [[nodiscard]] int reading_end() const { return pipe_.ours.get(); }
    [[nodiscard]] int writing_end() const { return pipe_.theirs.get(); }

    /// Reads what has arrived, and does not wait for more.
    void drain();

    [[nodiscard]] const std::string& start() const { return start_; }
    [[nodiscard]] std::size_t total_bytes() const { return total_bytes_; }
    /// The start, with a mark if there was more. It is then forgotten.
    std::string take();
    void forget();

private:
    DescriptorPair pipe_ = make_pipe();
    std::string start_;
    std::size_t total_bytes_ = 0;
};

}  // namespace kgrade
