#include "execution/printed_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace kgrade {

PrintedOutput::PrintedOutput() { fcntl(reading_end(), F_SETFL, O_NONBLOCK); }

void PrintedOutput::drain() {
    constexpr std::size_t kept_bytes = 2000;
    // So that a flood cannot keep the limits from being checked.
    constexpr int most_blocks = 64;
    char block[1 << 16];
    for (int blocks = 0; blocks < most_blocks; ++blocks) {
        const ssize_t got = read(reading_end(), block, sizeof block);
        if (got <= 0) return;
        const auto bytes = static_cast<std::size_t>(got);
        total_bytes_ += bytes;
        start_.append(block, std::min(bytes, kept_bytes - start_.size()));
    }
}

std::string PrintedOutput::take() {
    std::string text = start_;
    if (total_bytes_ > text.size()) text += "\n[...]";
    forget();
    return text;
}

void PrintedOutput::forget() {
    start_.clear();
    total_bytes_ = 0;
}

}  // namespace kgrade
