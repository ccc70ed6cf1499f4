#include "runtime/mirrors.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

struct MirrorTable {
    std::map<std::uint64_t, std::unique_ptr<Mirror>> live;  ///< By the host's address.
    std::vector<wire::Span> freed;                          ///< The latest.
    bool has_newly_shared = false;
};

/// Never destroyed: the program's own static destructors may still use its memory.
MirrorTable& mirror_table() {
    static auto* table = new MirrorTable;
    return *table;
}

std::atomic<bool> any_mirror_made{false};

bool overlap(wire::Span a, wire::Span b) { return a.start < b.start + b.bytes && b.start < a.start + a.bytes; }

wire::Span on_host(const Mirror& mirror) { return {address_of(mirror.host()), mirror.bytes}; }

/// The last that starts at or before the address.
Mirror* mirror_before(std::uint64_t address) {
    const auto after = mirror_table().live.upper_bound(address);
    if (after == mirror_table().live.begin()) return nullptr;
    return std::prev(after)->second.get();
}

void erase_mirror(const Mirror& mirror) {
    constexpr std::size_t most_remembered = 64;
    std::vector<wire::Span>& freed = mirror_table().freed;
    if (freed.size() == most_remembered) freed.erase(freed.begin());
    if (mirror.kind != Mirror::Kind::registered) freed.push_back(on_host(mirror));
    mirror_table().live.erase(address_of(mirror.host()));
}

template <class Test>
std::vector<const Mirror*> mirrors_that(Test test) {
    std::vector<const Mirror*> found;
    for (const auto& entry : mirror_table().live) {
        if (test(*entry.second)) found.push_back(entry.second.get());
    }
    return found;
}

/// The one that a word points into or just past, if it is a pointer. A low address may as well be a size.
Mirror* mirror_named_by(std::uint64_t word) {
    constexpr std::uint64_t first_high_address = std::uint64_t{1} << 32;
    Mirror* mirror = mirror_before(word);
    if (mirror == nullptr) return nullptr;
    const std::uint64_t reach = word < first_high_address ? 0 : mirror->bytes;
    return word - address_of(mirror->host()) <= reach ? mirror : nullptr;
}

}  // namespace

Mirror& add_mirror(std::unique_ptr<Mirror> mirror) {
    if (!any_mirror_made.exchange(true)) serve_page_faults();
    remove_registrations(mirror->host(), mirror->bytes);
    forget_freed_mirrors(on_host(*mirror));
    std::unique_ptr<Mirror>& place = mirror_table().live[address_of(mirror->host())];
    place = std::move(mirror);
    return *place;
}

void remove_mirror(const Mirror& mirror) {
    if (mirror.device() != 0) ask(wire::Release{mirror.device(), false});
    erase_mirror(mirror);
}

void remove_registrations(const void* start, std::uint64_t bytes) {
    const auto is_there = [&](const Mirror& mirror) {
        return mirror.kind == Mirror::Kind::registered && overlap(on_host(mirror), {address_of(start), bytes});
    };
    for (const Mirror* mirror : mirrors_that(is_there)) remove_mirror(*mirror);
}

void forget_mirrors() {
    const auto is_allocated = [](const Mirror& mirror) { return mirror.kind != Mirror::Kind::variable; };
    for (const Mirror* mirror : mirrors_that(is_allocated)) erase_mirror(*mirror);
    for (const auto& entry : mirror_table().live) entry.second->expire();
}

Mirror* mirror_at(const void* host) { return mirror_among(host, 1); }

Mirror* mirror_among(const void* host, std::uint64_t bytes) {
    Mirror* mirror = mirror_before(address_of(host) + bytes - 1);
    return mirror != nullptr && overlap(on_host(*mirror), {address_of(host), bytes}) ? mirror : nullptr;
}

bool has_had_mirrors() { return any_mirror_made; }

bool is_near_mirror(std::uint64_t address) {
    constexpr std::uint64_t margin = 1 << 20;  // No other buffer lies so near.
    if (!device_limits().addresses.holds(address)) return false;
    const wire::Span around{address - margin, 2 * margin};
    const auto is_around = [&](wire::Span span) { return overlap(span, around); };
    const auto& live = mirror_table().live;
    const auto& freed = mirror_table().freed;
    return std::any_of(freed.begin(), freed.end(), is_around) ||
           std::any_of(live.begin(), live.end(), [&](const auto& entry) { return is_around(on_host(*entry.second)); });
}

void forget_freed_mirrors(wire::Span addresses) {
    constexpr std::uint64_t margin = 2 << 20;  // A card puts a buffer at the end of a page of this size.
    const wire::Span around{addresses.start - margin, addresses.bytes + 2 * margin};
    std::vector<wire::Span>& freed = mirror_table().freed;
    const auto is_reused = [&](wire::Span span) { return overlap(span, around); };
    freed.erase(std::remove_if(freed.begin(), freed.end(), is_reused), freed.end());
}

void map_pointers_in(char* argument, std::uint64_t bytes) {
    std::uint64_t word = 0;
    for (std::uint64_t at = 0; at + sizeof word <= bytes; at += sizeof word) {
        std::memcpy(&word, argument + at, sizeof word);
        Mirror* mirror = mirror_named_by(word);
        if (mirror == nullptr) continue;
        mirror->share();
        word += mirror->device() - address_of(mirror->host());
        std::memcpy(argument + at, &word, sizeof word);
    }
}

void share_what_is_named_in(const char* data, std::uint64_t bytes) {
    constexpr std::uint64_t most_searched_bytes = 1 << 16;
    if (!has_had_mirrors()) return;
    std::uint64_t word = 0;
    const std::uint64_t first = (sizeof word - address_of(data) % sizeof word) % sizeof word;
    for (std::uint64_t at = first; at + sizeof word <= std::min(bytes, most_searched_bytes); at += sizeof word) {
        std::memcpy(&word, data + at, sizeof word);
        Mirror* mirror = mirror_named_by(word);
        if (mirror == nullptr || mirror->is_shared() || mirror->device() != address_of(mirror->host())) continue;
        mirror->share();
        mirror_table().has_newly_shared = true;
    }
}

void lend_mirrors_to_device() {
    MirrorTable& table = mirror_table();
    // What one sends may point to another.
    do {
        table.has_newly_shared = false;
        for (const auto& entry : table.live) entry.second->write_back();
    } while (table.has_newly_shared);
    for (const auto& entry : table.live) {
        if (entry.second->is_shared()) entry.second->expire();
    }
}

void refresh_registrations() {
    for (const auto& entry : mirror_table().live) entry.second->refresh_if_registered();
}

}  // namespace kgrade::runtime
