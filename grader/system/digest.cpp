#include "system/digest.hpp"

#include <fmt/core.h>
#include <sys/random.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "system/error.hpp"

namespace kgrade {

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_of(std::initializer_list<std::string_view> parts) {
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    for (const std::string_view part : parts) {
        const std::string length = fmt::format("{}:", part.size());
        XXH3_128bits_update(&state, length.data(), length.size());
        XXH3_128bits_update(&state, part.data(), part.size());
    }
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return {hash.high64, hash.low64};
}

Digest random_digest() {
    Digest digest;
    if (getrandom(&digest, sizeof digest, 0) != sizeof digest) throw_system_error("cannot draw random numbers");
    return digest;
}

}  // namespace kgrade
