// All that a generator.cpp is compiled after.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "problem/oracle_program/prelude.hpp"

namespace kgrade {

/// The standard library's distributions differ from one library to the next, and its functions such as `log` round
/// differently. These use neither. Datasets depend on every step here.
class Random {
public:
    unsigned long long bits() { return kgrade_random_bits(); }

    long integer(long low, long high, int line = __builtin_LINE()) {
        require(low <= high, "random.integer needs low <= high", line);
        const auto start = static_cast<unsigned long long>(low);
        const __uint128_t width = __uint128_t{static_cast<unsigned long long>(high) - start} + 1;
        return static_cast<long>(start + static_cast<unsigned long long>((width * bits()) >> 64));
    }

    double real(double low, double high) { return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53); }

    bool chance(double probability) { return real(0, 1) < probability; }

    /// Twelve fractions have a sum of variance 1.
    double normal() {
        constexpr int terms = 12;
        double sum = 0;
        for (int term = 0; term < terms; ++term) sum += real(-0.5, 0.5);
        return sum;
    }

    template <class Iterator>
    void shuffle(Iterator first, Iterator last) {
        using std::swap;
        for (long left = last - first; left > 1; --left) swap(first[left - 1], first[integer(0, left - 1)]);
    }
};

}  // namespace kgrade
