// What the check for races between streams remembers about memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "device/operation.hpp"
#include "result/evidence.hpp"
#include "result/subject.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {

/// How an operation touches a byte.
struct Manner {
    Action action = Action::read;
    bool plain = true;       ///< Neither atomic nor volatile.
    bool doubtful = false;   ///< Volatile, a read that the compiler may have added, or a write of an unknown value.
    bool peekable = false;   ///< An update that a plain read may precede, as a first guess or to spare it.
    bool vouches = false;    ///< It can tell another kernel that what came before it is done.
    bool redundant = false;  ///< A write of the value that a rival has read or written there.
    bool system_wide = false;

    friend bool operator==(const Manner&, const Manner&) = default;
};

inline bool changes(Manner manner) { return manner.action != Action::read; }

/// One more than an index into the check's list of operations, so a later one has a higher number.
using Toucher = std::uint16_t;
constexpr Toucher no_toucher = 0;

/// An operation that the history follows.
struct StreamParty {
    WorkKind kind = WorkKind::launch;
    std::string_view kernel;  ///< Mangled.
    std::uint64_t site = 0;
    bool staged = false;
    Precedence precedence;

    [[nodiscard]] StreamWork work(Manner manner) const {
        return {.kind = kind,
                .kernel = readable_symbol(std::string(kernel)),
                .writes = changes(manner),
                .on_default_stream = precedence.on_default_stream};
    }
};

constexpr std::uint64_t granule_bytes = 512;

/// For each byte of a granule, the latest operation of one chain to touch it in one manner. Whatever follows that one
/// follows the chain's earlier ones too, so nothing is lost.
struct Layer {
    Manner manner;
    std::size_t chain = 0;
    std::uint32_t latest_number = 0;  ///< Of any operation in `touchers`.
    std::array<Toucher, granule_bytes> touchers{};
};

using Granule = std::vector<Layer>;

class StreamHistory {
public:
    Granule& granule_at(Address address) {
        const Address start = address - address % granule_bytes;
        if (recent_ == nullptr || start != recent_start_) {
            recent_ = &granules_[start];
            recent_start_ = start;
        }
        return *recent_;
    }

    /// Calls `visit(start, layer)` for the layers of each granule that the bytes lie in.
    template <class Visitor>
    void for_each_layer(Range bytes, Visitor visit) const {
        auto next = granules_.lower_bound(bytes.start - bytes.start % granule_bytes);
        for (; next != granules_.end() && next->first < bytes.start + bytes.bytes; ++next) {
            for (const Layer& layer : next->second) visit(next->first, layer);
        }
    }

    /// The bytes lie in one granule.
    void record(Address start, std::uint64_t bytes, Manner manner, const Precedence& precedence, Toucher toucher) {
        Layer& layer = layer_in(granule_at(start), manner, precedence.chain);
        layer.latest_number = precedence.number();
        std::fill_n(&layer.touchers[start % granule_bytes], bytes, toucher);
    }

    /// `start` is that of a granule.
    void forget(Address start, std::uint64_t bytes) {
        auto next = granules_.lower_bound(start);
        while (next != granules_.end() && next->first - start < bytes) {
            layers_ -= next->second.size();
            next = granules_.erase(next);
        }
        recent_ = nullptr;
    }

    [[nodiscard]] std::uint64_t host_bytes() const { return layers_ * sizeof(Layer); }

private:
    Layer& layer_in(Granule& granule, Manner manner, std::size_t chain) {
        for (Layer& layer : granule) {
            if (layer.chain == chain && layer.manner == manner) return layer;
        }
        ++layers_;
        granule.push_back({.manner = manner, .chain = chain});
        return granule.back();
    }

    std::map<Address, Granule> granules_;
    Granule* recent_ = nullptr;
    Address recent_start_ = 0;
    std::uint64_t layers_ = 0;
};

}  // namespace kgrade::emulator
