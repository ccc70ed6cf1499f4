// Turns an author's slip in an oracle into a message, where it would end kgrade. It is no defence against malice.
#pragma once

#include <cstddef>
#include <functional>

namespace kgrade {

/// Zeroed memory that ends at a stretch of addresses which fault.
class FencedMemory {
public:
    FencedMemory(std::size_t bytes, std::size_t fence_bytes);
    FencedMemory(const FencedMemory&) = delete;
    FencedMemory& operator=(const FencedMemory&) = delete;
    ~FencedMemory();

    [[nodiscard]] void* data() const { return data_; }
    [[nodiscard]] bool in_fence(const void* address) const { return address >= fence_ && address < start_ + length_; }

private:
    std::size_t length_ = 0;
    char* start_ = nullptr;
    char* data_ = nullptr;
    char* fence_ = nullptr;
};

struct Crash {
    int signal = 0;  ///< SIGSEGV, SIGFPE, or 0 for none.
    const void* address = nullptr;
};

/// `work` must hold no lock, and nothing that needs destroying.
Crash run_catching_crashes(const std::function<void()>& work);

}  // namespace kgrade
