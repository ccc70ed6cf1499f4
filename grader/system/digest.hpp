#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kgrade {

struct Digest {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    [[nodiscard]] std::string hex() const;
    friend bool operator==(const Digest&, const Digest&) = default;
};

/// XXH3-128 of the parts, each after its length. Stored files depend on this staying as it is.
Digest digest_of(std::initializer_list<std::string_view> parts);

/// From the kernel's generator: unguessable.
Digest random_digest();

}  // namespace kgrade
