#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <span>
#include <utility>

namespace kgrade {

class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

struct DescriptorPair {
    Descriptor ours;  ///< Of a pipe, the end that reads.
    Descriptor theirs;
};

DescriptorPair make_pipe();
DescriptorPair make_socket_pair();

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

inline Clock::time_point deadline_in(double seconds) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

enum class Transfer { done, closed, late };

/// Hands a descriptor to the process at the other end.
bool send_descriptor(int socket, int descriptor);
Descriptor receive_descriptor(int socket);

Transfer receive_all(int socket, std::span<std::byte> data, Clock::time_point deadline = Clock::time_point::max());
Transfer send_all(int socket, std::span<const std::byte> data, Clock::time_point deadline = Clock::time_point::max());

}  // namespace kgrade
