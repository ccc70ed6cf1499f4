// Races between launches, copies and fills that no stream, event or wait orders. Each byte that such an operation
// touches is held against what the others did to it. An operation that is ordered against all others has no
// precedence, and is not followed.
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "emulator/checks/host_races.hpp"
#include "emulator/checks/observers.hpp"
#include "emulator/checks/stream_history.hpp"
#include "emulator/instructions/atomic.hpp"
#include "emulator/machine/access.hpp"
#include "emulator/machine/lineage.hpp"
#include "emulator/machine/subjects.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t stream_history_limit = 128 * mebibyte;
/// Of all copies and fills in a call. A row counts as a granule at least.
constexpr std::uint64_t most_followed_bytes = 4 * gibibyte;
/// Of a longer copy or fill, only half of this at each end is followed.
constexpr std::uint64_t followed_bytes_per_transfer = 4 * mebibyte;
constexpr std::uint64_t followed_bytes_per_sampled_transfer = 128 * kibibyte;
/// More than this is no spare place for unwanted values.
constexpr std::size_t most_disputed_bytes = 64 * kibibyte;

bool could_race(Manner one, Manner other) {
    if (!changes(one) && !changes(other)) return false;
    if (!one.plain && !other.plain) return false;
    const bool peeks = (one.peekable && !changes(other)) || (other.peekable && !changes(one));
    return !peeks;
}

/// Whether a kernel may be waiting, through this byte, for the operation that touched it earlier.
bool could_hear(Manner earlier, Manner later) {
    if (later.plain || !changes(earlier)) return false;
    return later.action == Action::read || (later.action == Action::update && earlier.vouches);
}

/// What a byte holds, or is given.
struct Content {
    std::byte value;
    Lineage lineage = unknown_lineage;
};

/// Equal, and not only with the inputs at hand.
bool is_same(Content one, Content other) {
    return one.value == other.value && may_be_one_thing(one.lineage, other.lineage);
}

Content content_of(Page& page, std::size_t byte) {
    if (page.lineages.empty()) return {page.bytes[byte]};
    return {page.bytes[byte], page.lineage_at(byte)};
}

/// A run of bytes that the operation at hand touches, within one granule.
struct Touched {
    Address start = 0;
    std::uint64_t bytes = 0;
    Manner manner;
    const Region* region = nullptr;  ///< Null for pinned host memory.
    unsigned element_bytes = word_bytes;
};

class StreamRaces final : public Observer {
public:
    StreamRaces(const Machine& machine, FindingLog& log) : machine_(machine), log_(log) {}

    void operation_began(const Operation& operation) override {
        const auto* upload = std::get_if<Upload>(&operation.work);
        if (upload != nullptr && upload->by_host_code) return;  // `host_touched` has seen it.
        StreamParty party{.site = operation.host_site};
        std::visit([&](const auto& work) { describe(work, party); }, operation.work);
        begin(party, operation.precedence);
        if (is_busy()) std::visit([&](const auto& work) { follow(work); }, operation.work);
    }

    void download_began(const CopyToHost& copy) override {
        begin({.kind = WorkKind::copy, .site = copy.host_site}, copy.precedence);
        if (!is_busy()) return;
        follow_rows(copy.from, &machine_.memory.region_at(copy.from.start), copy.extent, Action::read, unknown_byte);
        if (copy.pinned_target) follow_rows(*copy.pinned_target, nullptr, copy.extent, Action::write, unknown_byte);
    }

    void host_touched(const HostTouch& touch, bool& contested) override {
        if (!touch.writes) settle_disputes({.start = touch.nearby.start, .bytes = touch.nearby.bytes});
        contested = host_races_.judge(touch, machine_.memory.region_at(touch.bytes.start), heard_);
    }

    void fenced(const Warp&) override { has_fenced_ = true; }

    void accessing(const Access& access) override {
        if (is_busy()) follow(access);
    }

    void buffer_released(const Region& region) override {
        history_.forget(region.start, region.buffer.bytes);
        disputes_.erase(disputes_.lower_bound(region.start), disputes_.lower_bound(region.start + region.buffer.bytes));
    }

    void call_ended(Observations& observations, bool) override {
        for (const auto& [key, race] : races_) {
            if (!race.confirmed) continue;
            // Until the judge has looked their lines up, only the sites tell two of these apart.
            const auto& [cause, first_site, second_site] = key;
            log_.add(race.finding, {.name = std::to_string(first_site) + " " + std::to_string(second_site)});
        }
        if (!gave_up_ || machine_.sampled) return;
        log_.add({Cause::race_check_limit});
        std::erase(observations.checks, Check::races);
    }

private:
    /// An earlier touch of a byte that nothing orders before the operation at hand.
    struct Rival {
        Toucher toucher;
        Manner manner;
    };

    struct Race {
        Finding finding;
        bool confirmed = false;
    };

    /// A cause, and two host sites with the lower first.
    using RaceKey = std::tuple<Cause, std::uint64_t, std::uint64_t>;
    /// Whether a write leaves a byte as it was. Empty if that cannot be known.
    using Sameness = std::optional<bool>;

    static std::optional<Content> unknown_byte(std::uint64_t /*row*/, std::uint64_t /*column*/) { return {}; }

    // Operations.

    void describe(const Launch& launch, StreamParty& party) { party.kernel = *kernels_.insert(launch.kernel).first; }
    static void describe(const Fill&, StreamParty& party) { party.kind = WorkKind::fill; }
    static void describe(const Copy&, StreamParty& party) { party.kind = WorkKind::copy; }
    static void describe(const Upload& upload, StreamParty& party) {
        party.kind = WorkKind::copy;
        party.staged = upload.staged;
    }

    void begin(StreamParty party, const std::optional<Precedence>& precedence) {
        has_fenced_ = false;
        if (parties_.size() == std::numeric_limits<Toucher>::max()) gave_up_ = true;
        is_followed_ = precedence && !gave_up_;
        if (!is_followed_) {
            parties_.clear();
            history_ = {};
            return;
        }
        party.precedence = precedence.value_or(Precedence{});
        party.precedence.past.add(heard_);
        parties_.push_back(party);
    }

    [[nodiscard]] bool is_busy() const { return is_followed_ || !disputes_.empty(); }
    [[nodiscard]] const Frontier& past() const { return parties_.back().precedence.past; }
    [[nodiscard]] const StreamParty& party_of(Toucher toucher) const { return parties_[toucher - 1]; }
    [[nodiscard]] bool is_ordered(Toucher toucher) const { return party_of(toucher).precedence.lies_in(past()); }

    void note_unseen_writes() {
        if (!is_followed_) return;
        const Precedence& precedence = parties_.back().precedence;
        partly_seen_[precedence.chain].push_back(precedence.number());
    }

    void give_up() {
        gave_up_ = true;
        is_followed_ = false;
    }

    // Copies and fills. The worker has checked their ranges.

    [[nodiscard]] std::optional<Content> content_at(Address address) const {
        if (machine_.work_skipped) return std::nullopt;
        Region& region = machine_.memory.region_at(address);
        const std::uint64_t offset = address - region.start;
        Page& page = region.page_at(offset);
        return content_of(page, page.lead + offset - page.offset);
    }

    void follow(const Launch&) {
        if (machine_.sampled) note_unseen_writes();
    }

    void follow(const Upload& upload) {
        if (upload.pinned_source)
            follow_rows(*upload.pinned_source, nullptr, upload.extent, Action::read, unknown_byte);
        const auto written = [&](std::uint64_t row, std::uint64_t column) -> std::optional<Content> {
            if (upload.data.empty()) return std::nullopt;  // A sampled call may be given no values.
            return Content{upload.data[row * upload.extent.width + column]};
        };
        follow_rows(upload.to, &machine_.memory.region_at(upload.to.start), upload.extent, Action::write, written);
    }

    void follow(const Copy& copy) {
        follow_rows(copy.from, &machine_.memory.region_at(copy.from.start), copy.extent, Action::read, unknown_byte);
        const auto written = [&](std::uint64_t row, std::uint64_t column) {
            return content_at(copy.from.start + row * copy.from.pitch + column);
        };
        follow_rows(copy.to, &machine_.memory.region_at(copy.to.start), copy.extent, Action::write, written);
    }

    void follow(const Fill& fill) {
        const auto written = [&](std::uint64_t, std::uint64_t) {
            return std::optional(Content{std::byte{fill.value}});
        };
        follow_rows(fill.to, &machine_.memory.region_at(fill.to.start), fill.extent, Action::write, written);
    }

    /// `written(row, column)` is the byte that goes there, if that is known.
    template <class Written>
    void follow_rows(Pitched rows, const Region* region, Extent extent, Action action, const Written& written) {
        if (region != nullptr && region->is_input()) return;
        const std::uint64_t bytes = extent.width * extent.rows;
        const std::uint64_t most = machine_.sampled ? followed_bytes_per_sampled_transfer : followed_bytes_per_transfer;
        const std::uint64_t head_end = most / 2;
        const std::uint64_t tail_start = bytes - std::min(bytes, most / 2);
        if (bytes > most && action == Action::write) note_unseen_writes();
        std::uint64_t done = 0;
        while (done < bytes && followed_bytes_ <= most_followed_bytes) {
            const std::uint64_t row = done / extent.width;
            const std::uint64_t column = done % extent.width;
            const Address start = rows.start + row * rows.pitch + column;
            const std::uint64_t run = std::min(extent.width - column, granule_bytes - start % granule_bytes);
            const auto sameness = [&](std::uint64_t at) -> Sameness {
                const std::optional<Content> given = written(row, column + at);
                if (!given) return std::nullopt;
                const std::optional<Content> held = content_at(start + at);
                if (!held) return std::nullopt;
                return is_same(*given, *held);
            };
            touch({.start = start, .bytes = run, .manner = {.action = action}, .region = region}, sameness);
            followed_bytes_ += granule_bytes;
            done += run;
            if (done >= head_end) done = std::max(done, tail_start);
        }
        if (done < bytes) give_up();
    }

    // Kernels.

    [[nodiscard]] Manner manner_of(const Request& request) const {
        const Instruction& instruction = request.instruction;
        Manner manner{.plain = instruction.ordering == Ordering::plain,
                      .doubtful = instruction.ordering == Ordering::is_volatile || instruction.speculative};
        if (request.kind == AccessKind::store) {
            manner.action = Action::write;
            manner.vouches = !manner.plain;
        } else if (request.kind == AccessKind::update) {
            using enum AtomicOperation;
            const auto operation = instruction.detail.as<AtomicOperation>();
            manner.action = Action::update;
            manner.system_wide = instruction.system_wide;
            manner.peekable = operation == compare_and_swap || operation == min || operation == max;
            manner.vouches = has_fenced_ || instruction.ordering == Ordering::releasing || operation == exchange;
        }
        return manner;
    }

    void follow(const Access& access) {
        const Region& region = *access.region;
        const bool can_be_written = (region.is_global() && !region.is_input()) || region.kind == Region::Kind::constant;
        if (!can_be_written) return;

        const Request& request = access.request;
        Touched touched{.manner = manner_of(request),
                        .region = &region,
                        .element_bytes = std::min(request.bytes, widest_element(request))};
        // What the compiler added to a load may lie between the bytes that the source reads.
        const std::uint64_t in_source = bytes_in_source(request);
        unsigned first = 0;
        while (in_source >> first != 0) {
            first += std::countr_zero(in_source >> first);
            touched.bytes = std::countr_one(in_source >> first);
            for (const unsigned lane : EachLane{access.lanes}) {
                touched.start = request.address(lane) + first;
                touch(touched, [&](std::uint64_t at) { return stores_same_byte(access, lane, first + at); });
            }
            first += touched.bytes;
        }
    }

    [[nodiscard]] Sameness stores_same_byte(const Access& access, unsigned lane, unsigned byte) const {
        if (machine_.work_skipped) return std::nullopt;
        const RowId row = access.values[byte / word_bytes];
        const Word word = access.request.warp.rows[row][lane];
        const auto value = static_cast<std::byte>(word >> (byte % word_bytes * CHAR_BIT));
        const Content given{value, stored_lineage(access, row, lane)};
        return is_same(given, content_of(*access.page, access.offsets[lane] + byte));
    }

    // Bytes.

    /// `sameness(at)` is asked only of a write, and only for a byte that has a rival.
    template <class SamenessAt>
    void touch(const Touched& touched, const SamenessAt& sameness) {
        if (!disputes_.empty()) settle_disputes(touched);
        if (!is_followed_) return;
        if (!may_have_rivals(touched)) {
            record(touched.start, touched.bytes, touched.manner);
            return;
        }
        for (std::uint64_t at = 0; at < touched.bytes; ++at) {
            Touched byte = touched;
            byte.start += at;
            byte.bytes = 1;
            const std::vector<Rival> rivals = rivals_of(byte);
            if (byte.manner.action == Action::write && !rivals.empty()) {
                const auto writes = [](const Rival& rival) { return rival.manner.action == Action::write; };
                byte.manner.redundant = sameness(at).value_or(std::any_of(rivals.begin(), rivals.end(), writes));
                if (machine_.work_skipped) byte.manner.doubtful = true;
            }
            for (const Rival& rival : rivals) judge(rival, byte);
            record(byte.start, byte.bytes, byte.manner);
        }
    }

    void record(Address start, std::uint64_t bytes, Manner manner) {
        history_.record(start, bytes, manner, parties_.back().precedence, parties_.size());
        if (history_.host_bytes() > stream_history_limit) give_up();
    }

    [[nodiscard]] bool may_hold_rivals(const Layer& layer, Manner manner) const {
        if (layer.latest_number <= past().latest[layer.chain]) return false;
        return could_race(layer.manner, manner) || could_hear(layer.manner, manner);
    }

    bool may_have_rivals(const Touched& touched) {
        const auto is_unordered = [&](Toucher toucher) { return toucher != no_toucher && !is_ordered(toucher); };
        for (const Layer& layer : history_.granule_at(touched.start)) {
            if (!may_hold_rivals(layer, touched.manner)) continue;
            const Toucher* first = &layer.touchers[touched.start % granule_bytes];
            if (std::any_of(first, first + touched.bytes, is_unordered)) return true;
        }
        return false;
    }

    std::vector<Rival> rivals_of(const Touched& byte) {
        std::vector<Rival> rivals;
        for (const Layer& layer : history_.granule_at(byte.start)) {
            const Toucher toucher = layer.touchers[byte.start % granule_bytes];
            if (toucher == no_toucher || is_ordered(toucher) || !may_hold_rivals(layer, byte.manner)) continue;
            rivals.push_back({toucher, layer.manner});
        }
        return rivals;
    }

    void judge(const Rival& rival, const Touched& byte) {
        if (could_hear(rival.manner, byte.manner)) hear(party_of(rival.toucher));
        if (!could_race(rival.manner, byte.manner)) return;

        const Cause cause = cause_for(rival, byte);
        const bool both_write = rival.manner.action == Action::write && byte.manner.action == Action::write;
        const bool is_scratch = byte.region != nullptr && !byte.region->is_output();
        if (cause == Cause::race_between_streams && both_write && is_scratch &&
            disputes_.size() < most_disputed_bytes) {
            // Kernels may throw unwanted values at a spare place, so this counts only once the byte is read.
            disputes_[byte.start] = &race_of(cause, rival, byte);
            race_of(Cause::harmless_race_between_streams, rival, byte).confirmed = true;
        } else {
            race_of(cause, rival, byte).confirmed = true;
        }
    }

    /// Kernels that signal each other through memory order themselves. From here on the sender counts as finished.
    void hear(const StreamParty& sender) {
        heard_.add(sender.precedence.past);
        parties_.back().precedence.past.add(heard_);
    }

    Cause cause_for(const Rival& rival, const Touched& byte) {
        if (is_harmless(rival, byte)) return Cause::harmless_race_between_streams;
        if (rival.manner.doubtful || byte.manner.doubtful) return Cause::suspected_race_between_streams;
        const StreamParty& earlier = party_of(rival.toucher);
        if (earlier.staged) return Cause::race_with_returned_copy;
        const bool reads_a_write = rival.manner.action == Action::write && byte.manner.action == Action::read;
        if (reads_a_write && follows_unseen_rival_of(earlier)) return Cause::suspected_race_between_streams;
        return Cause::race_between_streams;
    }

    /// Whether the operation at hand has waited for one that `writer` has not, and whose writes were not all seen.
    /// That one may have written the same value.
    [[nodiscard]] bool follows_unseen_rival_of(const StreamParty& writer) const {
        const std::uint32_t own_number = parties_.back().precedence.number();
        for (std::size_t chain = 0; chain < most_chains; ++chain) {
            const std::vector<std::uint32_t>& numbers = partly_seen_[chain];
            const auto first = std::upper_bound(numbers.begin(), numbers.end(), writer.precedence.past.latest[chain]);
            if (first != numbers.end() && *first <= past().latest[chain] && *first != own_number) return true;
        }
        return false;
    }

    /// Whether the two leave, and see, the same value in either order.
    bool is_harmless(const Rival& rival, const Touched& byte) {
        if (rival.manner.action == Action::update || byte.manner.action == Action::update) return false;
        if (byte.manner.action == Action::write) return byte.manner.redundant;
        if (rival.manner.redundant) return true;
        // The reader may have waited for another write of the rival's value.
        for (const Layer& layer : history_.granule_at(byte.start)) {
            const Toucher writer = layer.touchers[byte.start % granule_bytes];
            if (layer.manner.redundant && writer > rival.toucher && is_ordered(writer)) return true;
        }
        return false;
    }

    void settle_disputes(const Touched& touched) {
        const auto first = disputes_.lower_bound(touched.start);
        auto end = first;
        while (end != disputes_.end() && end->first - touched.start < touched.bytes) {
            if (touched.manner.action != Action::write) end->second->confirmed = true;
            ++end;
        }
        disputes_.erase(first, end);
    }

    // Findings.

    /// Once there are many, a new pair of sites is folded into an earlier race of its cause.
    Race& race_of(Cause cause, const Rival& rival, const Touched& byte) {
        constexpr std::size_t many_races = 64;
        const StreamParty& earlier = party_of(rival.toucher);
        const StreamParty& later = parties_.back();
        const RaceKey key{cause, std::min(earlier.site, later.site), std::max(earlier.site, later.site)};
        if (const auto known = races_.find(key); known != races_.end()) return known->second;
        const auto first_of_cause = races_.lower_bound({cause, 0, 0});
        const bool cause_is_known = first_of_cause != races_.end() && first_of_cause->second.finding.cause == cause;
        if (races_.size() >= many_races && cause_is_known) return first_of_cause->second;

        Finding finding{.cause = cause,
                        .evidence = UnorderedWork{earlier.work(rival.manner), later.work(byte.manner)},
                        .host_site = later.site,
                        .related_host_site = earlier.site};
        if (byte.region != nullptr) {
            const auto offset = static_cast<std::int64_t>(byte.start - byte.region->start);
            add_element(finding.subject, *byte.region, offset, byte.element_bytes, byte.element_bytes);
        }
        return races_[key] = {.finding = std::move(finding)};
    }

    const Machine& machine_;
    FindingLog& log_;
    std::set<std::string> kernels_;
    /// Those that are followed, since the last that was not. While one is, it is the last.
    std::vector<StreamParty> parties_;
    StreamHistory history_;
    /// Of each chain, the numbers of the operations that may write more than `history_` holds. Rising.
    std::array<std::vector<std::uint32_t>, most_chains> partly_seen_;
    Frontier heard_;
    std::map<RaceKey, Race> races_;
    std::map<Address, Race*> disputes_;  ///< Bytes that rivals have written, and that nothing has read since.
    HostRaces host_races_{history_, parties_, log_};
    std::uint64_t followed_bytes_ = 0;
    bool gave_up_ = false;

    // Of the operation at hand.
    bool is_followed_ = false;
    bool has_fenced_ = false;
};

}  // namespace

std::unique_ptr<Observer> watch_stream_races(const Machine& machine, FindingLog& log) {
    return std::make_unique<StreamRaces>(machine, log);
}

}  // namespace kgrade::emulator
