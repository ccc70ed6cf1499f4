// Races in shared and global memory. Each word remembers its last store, its last atomic update and two readers, and
// every access is held against those that it could conflict with. The values stored never decide whether there is
// a race. A store of what the word holds by construction only makes it harmless: see machine/lineage.hpp.
#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "emulator/checks/barrier_spans.hpp"
#include "emulator/checks/history.hpp"
#include "emulator/checks/observers.hpp"
#include "emulator/checks/race_verdict.hpp"
#include "emulator/machine/access.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t history_limit = 256 * mebibyte;
constexpr std::size_t most_deferred_reads = 2048;
/// Once more warps than this have stored the same thing to a word, any reader is taken to come after one.
constexpr std::size_t most_warps_of_writers = 2 * most_warps_per_block;
/// About what a list of writers takes when it is made.
constexpr std::uint64_t bytes_per_writers = 96;

/// Of neighbouring lanes that read one word, the first two can stand for all.
LaneMask representative_readers(const Row& offsets) {
    LaneMask repeats = 0;
    for (unsigned lane = 1; lane < warp_size; ++lane) repeats |= lane_bit_if(offsets[lane] == offsets[lane - 1], lane);
    const LaneMask second_repeats = repeats & (repeats << 1);
    return ~second_repeats;
}

bool in_same_warp(const Moment& a, const Moment& b) {
    return a.block == b.block && a.thread / warp_size == b.thread / warp_size;
}

void add_writer(Writers& writers, const Moment& moment) {
    if (writers.empty() || !in_same_warp(writers.back().first, moment)) writers.push_back({moment, 0});
    writers.back().lanes |= lane_bit(moment.thread % warp_size);
}

class Races final : public Observer {
public:
    Races(const Machine& machine, FindingLog& log) : machine_(machine), log_(log) {}

    void operation_began(const Operation& operation) override {
        if (const auto* copy = std::get_if<Copy>(&operation.work)) {
            if (reaches_output(*copy)) end_disputes_in(copy->from, copy->extent, AccessKind::load);
            end_disputes_in(copy->to, copy->extent, AccessKind::store);
        } else if (const auto* upload = std::get_if<Upload>(&operation.work)) {
            end_disputes_in(upload->to, upload->extent, AccessKind::store);
        } else if (const auto* fill = std::get_if<Fill>(&operation.work)) {
            end_disputes_in(fill->to, fill->extent, AccessKind::store);
        }
    }

    void download_began(const CopyToHost& copy) override { end_disputes_in(copy.from, copy.extent, AccessKind::load); }

    void host_touched(const HostTouch& touch, bool&) override {
        if (!touch.writes) end_disputes_in({touch.nearby.start}, {touch.nearby.bytes}, AccessKind::load);
    }

    void launch_began(const Grid&) override {
        causality_.begin_launch();
        spans_.begin_launch();
        reported_.clear();
        shared_.clear();
        // Global memory's histories are kept for the disputes in them, while there is room.
        if (history_bytes_ > history_limit / 2) global_.clear();
        history_bytes_ = 0;
        for (auto& entry : global_) {
            entry.second.writers.clear();
            history_bytes_ += entry.second.words.size() * sizeof(History);
        }
    }

    void launch_ended(const Grid&) override {
        for (const auto& entry : reported_) log_.add(*entry.second);
    }

    void block_began(const Block& block) override {
        causality_.begin_block(block);
        spans_.begin_block(block);
    }
    void block_ended(const Block& block) override { spans_.end_block(block); }
    void barrier_opening(const Block& block, unsigned id) override {
        causality_.open_barrier(block, id);
        spans_.open_barrier(block, id);
    }
    void grid_barrier_opened() override { causality_.open_grid_barrier(); }
    void lanes_met(const Warp& warp, const Instruction&, LaneMask lanes, LaneMask) override {
        causality_.meet(warp, lanes);
    }
    void fenced(const Warp& warp) override { causality_.fence(warp); }
    void signalled(const Warp& warp, Address object, Ordering ordering) override {
        causality_.signal(warp, object, ordering);
    }
    void observed(const Warp& warp, Address object) override { causality_.observe(warp, object); }

    void accessing(const Access& access) override {
        if (access.region->read_only() || access.region->kind == Region::Kind::stack) return;
        if (!can_go_on()) return;
        begin_access(access);
        if (access.region->kind == Region::Kind::shared) {
            if (defer_read()) return;
            enter_deferred_reads();
        }

        const AccessKind kind = access.request.kind;
        if (kind != AccessKind::load) page_->last_change = causality_.now();
        switch (kind) {
            case AccessKind::load: for_each_word<&Races::check_load>(readers()); break;
            case AccessKind::store: for_each_word<&Races::check_store>(access.lanes); break;
            case AccessKind::update: for_each_word<&Races::check_update>(access.lanes); break;
            case AccessKind::landing: for_each_word<&Races::note_landing>(access.lanes); break;
        }
    }

    void call_ended(Observations& observations, bool complete) override {
        for (const Dispute& dispute : disputes_) {
            if (dispute.was_read) continue;
            Finding warning = dispute.finding;
            warning.cause = Cause::race_of_unread_writes;
            warning.severity = Severity::warning;
            log_.add(std::move(warning));
        }
        if (can_go_on()) {
            if (complete) observations.checks.push_back(Check::races);
        } else if (!machine_.sampled) {
            log_.add({Cause::race_check_limit});
        }
    }

private:
    /// A severity, and two indices into the module's lines.
    using RaceKey = std::tuple<Severity, std::uint32_t, std::uint32_t>;
    /// By the page's serial.
    using PageHistories = std::unordered_map<std::uint64_t, PageHistory>;

    /// Threads may throw unwanted values at one spare word, so rival stores are an error only once the word is read.
    struct Dispute {
        Finding finding;
        bool was_read = false;
    };

    /// Once past a limit, the check stays off for the rest of the call.
    bool can_go_on() {
        if (history_bytes_ > history_limit || causality_.overwhelmed()) gave_up_ = true;
        return !gave_up_;
    }

    void begin_access(const Access& access) {
        access_ = &access;
        clock_ = &causality_.clock_of(access.request.warp.block);
        const bool shared = access.region->kind == Region::Kind::shared;
        past_ = shared ? clock_->barrier : causality_.phase_start();
        PageHistories& pages = shared ? shared_ : global_;
        page_ = &pages[access.page->serial];
        if (page_->words.empty()) {
            page_->words.resize(access.page->marks.size());
            history_bytes_ += page_->words.size() * sizeof(History);
        }
    }

    /// That of the warp's lane 0, on no byte yet.
    [[nodiscard]] Touch touch_of_warp() const {
        const Request& request = access_->request;
        Touch touch;
        touch.time = causality_.now();
        touch.block = clock_->serial;
        touch.pc = request.warp.pc_of(request.instruction);
        touch.thread = request.warp.thread(0);
        return touch;
    }

    /// Lists the access if it is a read that needs no check.
    bool defer_read() {
        std::vector<DeferredRead>& deferred = page_->deferred;
        if (!deferred.empty() && deferred.back().touch.time < past_) deferred.clear();

        const Request& request = access_->request;
        const bool reads_words = request.kind == AccessKind::load && request.bytes >= word_bytes;
        const bool page_is_quiet = page_->last_change < past_ && !page_->has_disputes;
        if (!reads_words || !page_is_quiet || deferred.size() >= most_deferred_reads) return false;

        const std::size_t old_capacity = deferred.capacity();
        deferred.push_back({.offsets = access_->offsets,
                            .touch = touch_of_warp(),
                            .lanes = access_->lanes,
                            .bytes = bytes_in_source(request)});
        history_bytes_ += (deferred.capacity() - old_capacity) * sizeof(DeferredRead);
        return true;
    }

    void enter_deferred_reads() {
        for (const DeferredRead& read : page_->deferred) {
            Touch touch = read.touch;
            for (unsigned word = 0; word < words_in(std::bit_width(read.bytes)); ++word) {
                touch.bytes = bytes_of_word(read.bytes, word);
                if (touch.bytes == 0) continue;
                for (const unsigned lane : EachLane{read.lanes}) {
                    touch.thread = read.touch.thread + lane;
                    remember_reader(page_->words[read.offsets[lane] / word_bytes + word], touch);
                }
            }
        }
        page_->deferred.clear();
    }

    /// The lanes of a load that need checking. In a warp that has met in parts, none can stand for another.
    [[nodiscard]] LaneMask readers() const {
        if (access_->lanes != all_lanes) return access_->lanes;
        if (!clock_->warps[access_->request.warp.number].lanes_met.empty()) return all_lanes;
        return representative_readers(access_->offsets);
    }

    /// `Visit` gets the word's history, the new touch, and which of the lane's words it is.
    template <void (Races::*Visit)(History&, Touch, unsigned)>
    void for_each_word(LaneMask lanes) {
        const ByteMask bytes = bytes_in_source(access_->request);
        const unsigned count = words_in(access_->request.bytes);
        History* words = page_->words.data();
        Touch touch = touch_of_warp();
        const unsigned first_thread = touch.thread;
        for (const unsigned lane : EachLane{lanes}) {
            const std::uint32_t offset = access_->offsets[lane];
            touch.thread = first_thread + lane;
            History* first = &words[offset / word_bytes];
            for (unsigned word = 0; word < count; ++word) {
                touch.bytes = bytes_of_word(bytes, word) << (offset % word_bytes);
                if (touch.bytes != 0) (this->*Visit)(first[word], touch, word);
            }
        }
    }

    [[nodiscard]] bool unordered(const Touch& earlier, const Touch& now) const {
        return earlier.time >= past_ && (earlier.bytes & now.bytes) != 0 &&
               !Causality::follows(*clock_, now.thread, earlier.moment());
    }

    void check_load(History& history, Touch now, unsigned word) {
        if (history.store.dispute != no_dispute) settle_dispute(history, now);
        if (unordered(history.store, now)) {
            Conflict conflict = conflict_of(history.store, AccessKind::store, now);
            conflict.harmless = is_sure_of_value(history, now);
            report(conflict, word);
        }
        if (unordered(history.update, now)) report(conflict_of(history.update, AccessKind::update, now), word);
        remember_reader(history, now);
    }

    /// Whether a reader that may be too early for the word's last store finds the same value even so.
    [[nodiscard]] bool is_sure_of_value(const History& history, const Touch& reader) const {
        if (history.store.effect != Effect::repeats_recent) return history.store.effect == Effect::repeats_old;
        const Writers& writers = page_->writers.at(&history);
        return std::any_of(writers.rbegin(), writers.rend(),
                           [&](const WarpOfWriters& warp) { return comes_after_one(reader, warp); });
    }

    [[nodiscard]] bool comes_after_one(const Touch& reader, const WarpOfWriters& warp) const {
        Moment writer = warp.first;
        if (!in_same_warp(writer, reader.moment())) return Causality::follows(*clock_, reader.thread, writer);
        for (const unsigned lane : EachLane{warp.lanes}) {
            writer.thread = warp.first.thread / warp_size * warp_size + lane;
            if (Causality::follows(*clock_, reader.thread, writer)) return true;
        }
        return false;
    }

    void remember_reader(History& history, const Touch& now) const {
        if (history.reader.time >= past_ && displaces(history.reader, history.far_reader, now)) {
            history.far_reader = history.reader;
        }
        history.reader = now;
    }

    /// Whether the reader that `now` replaces is more worth keeping than the far one.
    [[nodiscard]] bool displaces(const Touch& reader, const Touch& far, const Touch& now) const {
        const auto is_behind_barrier = [&](const Touch& touch) {
            return touch.block == now.block && touch.time < clock_->barrier;
        };
        if (far.time < past_ || is_behind_barrier(far)) return true;
        return distance_between(reader, now) >= distance_between(far, now) && !is_behind_barrier(reader);
    }

    void check_update(History& history, Touch now, unsigned word) {
        if (history.store.dispute != no_dispute) settle_dispute(history, now);
        if (unordered(history.store, now)) report(conflict_of(history.store, AccessKind::store, now), word);
        check_readers(history, now, word);
        history.update = now;
    }

    /// An asynchronous copy's store lasts until its thread has waited for it.
    void note_landing(History& history, Touch now, unsigned) {
        if (history.store.thread == now.thread) history.store.time = now.time;
    }

    void check_store(History& history, Touch now, unsigned word) {
        if (unordered(history.update, now)) {
            // What an atomic left there is a matter of timing, so finding the same value would prove nothing.
            report(conflict_of(history.update, AccessKind::update, now), word);
        } else if (stores_same_thing(history.store, now, word)) {
            now.effect = note_repeat(history, now);
            if (unordered(history.store, now)) now.dispute = history.store.dispute;
        }
        check_readers(history, now, word);
        if (unordered(history.store, now)) check_rival_store(history.store, now, word);
        history.store = now;
    }

    Effect note_repeat(const History& history, const Touch& now) {
        const Touch& previous = history.store;
        // Of other bytes than these, the previous store says nothing.
        const bool is_old =
            previous.time < past_ || previous.effect == Effect::repeats_old || previous.bytes != now.bytes;
        if (is_old) return Effect::repeats_old;

        const auto [entry, is_new] = page_->writers.try_emplace(&history);
        if (is_new) history_bytes_ += bytes_per_writers;
        Writers& writers = entry->second;
        if (previous.effect == Effect::changes) {
            writers.clear();
            add_writer(writers, previous.moment());
        }
        add_writer(writers, now.moment());
        return writers.size() > most_warps_of_writers ? Effect::repeats_old : Effect::repeats_recent;
    }

    /// May put the word in a dispute.
    void check_rival_store(const Touch& rival, Touch& now, unsigned word) {
        const Conflict conflict = conflict_of(rival, AccessKind::store, now);
        if (access_->region->is_output() || severity_of(conflict) != Severity::error) {
            report(conflict, word);
            return;
        }
        page_->has_disputes = true;
        now.dispute = open_dispute(conflict, word);
    }

    void check_readers(const History& history, const Touch& now, unsigned word) {
        if (unordered(history.far_reader, now)) {
            report(conflict_of(history.far_reader, AccessKind::load, now), word);
        } else if (unordered(history.reader, now)) {
            report(conflict_of(history.reader, AccessKind::load, now), word);
        }
    }

    /// Whether a store is an earlier lane's of this very request, and so has not reached memory yet.
    [[nodiscard]] bool is_still_pending(const Touch& previous, const Touch& now) const {
        if (previous.time != now.time || previous.pc != now.pc) return false;
        if (distance_between(previous, now) != Distance::same_warp) return false;
        const unsigned lane = now.thread % warp_size;
        const unsigned rival = previous.thread % warp_size;
        return rival < lane && has_lane(access_->lanes, rival) && access_->offsets[rival] == access_->offsets[lane];
    }

    /// Whether the word holds that value already, and would with any inputs.
    [[nodiscard]] bool stores_same_thing(const Touch& previous, const Touch& now, unsigned word) const {
        const unsigned lane = now.thread % warp_size;
        const RowId row = access_->values[word];
        const Row& values = access_->request.warp.rows[row];
        const auto is_same = [&](const void* held, Lineage lineage) {
            return std::memcmp(held, &values[lane], std::min(access_->request.bytes, word_bytes)) == 0 &&
                   may_be_one_thing(lineage, stored_lineage(*access_, row, lane));
        };
        if (is_still_pending(previous, now)) {
            const unsigned rival = previous.thread % warp_size;
            return is_same(&values[rival], stored_lineage(*access_, row, rival));
        }
        Page& page = *access_->page;
        const std::uint32_t offset = access_->offset_of(lane, word);
        const bool was_written = page.origin_of(offset, access_->request.bytes) != never_written;
        return was_written && is_same(&page.bytes[offset], page.lineage_at(offset));
    }

    [[nodiscard]] Conflict conflict_of(const Touch& earlier, AccessKind kind, const Touch& now) const {
        const Request& request = access_->request;
        return {.earlier = {earlier.moment(), request.warp.instruction_at(earlier.pc), kind},
                .later = {now.moment(), request.instruction, request.kind},
                .harmless = now.effect != Effect::changes};
    }

    [[nodiscard]] std::unique_ptr<Finding> describe(const Conflict& conflict, Severity severity, unsigned word) const {
        const unsigned lane = conflict.later.moment.thread % warp_size;
        return std::make_unique<Finding>(describe_race(conflict, severity, *access_, access_->offset_of(lane, word)));
    }

    void report(const Conflict& conflict, unsigned word) {
        const std::optional<Severity> severity = severity_of(conflict);
        if (!severity) return;
        // The library does so by design, and the student can do nothing about it.
        if (conflict.harmless && access_->region->buffer.name == group_scratch) return;
        const std::uint32_t first = conflict.earlier.instruction.line;
        const std::uint32_t second = conflict.later.instruction.line;
        std::unique_ptr<Finding>& finding = reported_[{*severity, std::min(first, second), std::max(first, second)}];
        if (finding) {
            ++finding->count;
        } else {
            finding = describe(conflict, *severity, word);
            spans_.place(*finding, access_->request.warp.block);
        }
    }

    /// Rival stores on the same two lines share one dispute, in all launches of the call.
    DisputeNumber open_dispute(const Conflict& conflict, unsigned word) {
        const std::vector<SourceLine>& lines = access_->request.warp.grid.program.module->lines;
        DisputeNumber& number =
            dispute_numbers_[{&lines[conflict.earlier.instruction.line], &lines[conflict.later.instruction.line]}];
        if (number != no_dispute) return number;
        if (disputes_.size() == most_disputes) {
            gave_up_ = true;
            return no_dispute;
        }
        disputes_.push_back({*describe(conflict, Severity::error, word)});
        spans_.place(disputes_.back().finding, access_->request.warp.block);
        number = disputes_.size();
        return number;
    }

    void settle_dispute(History& history, const Touch& now) {
        if ((history.store.bytes & now.bytes) == 0) return;
        // Shared memory's history outlives its block.
        const bool is_stale = access_->region->kind == Region::Kind::shared && history.store.block != now.block;
        if (!is_stale) confirm(disputes_[history.store.dispute - 1]);
        history.store.dispute = no_dispute;
    }

    void confirm(Dispute& dispute) {
        dispute.was_read = true;
        log_.add(dispute.finding);
    }

    /// A copy within scratch may only be carrying a spare word along.
    [[nodiscard]] bool reaches_output(const Copy& copy) const {
        return copy.extent.width != 0 && copy.extent.rows != 0 && machine_.memory.region_at(copy.to.start).is_output();
    }

    /// A copy that reads a disputed word counts as a kernel's read does. One that overwrites it ends the matter.
    void end_disputes_in(Pitched rows, Extent extent, AccessKind kind) {
        if (disputes_.empty() || extent.width == 0 || extent.rows == 0) return;
        const Region& region = machine_.memory.region_at(rows.start);
        const std::uint64_t pitch = std::max(rows.pitch, extent.width);
        for (const auto& [number, page] : region.pages()) {
            const auto known = global_.find(page.serial);
            if (known == global_.end() || !known->second.has_disputes) continue;
            std::vector<History>& words = known->second.words;
            for (std::size_t word = 0; word < words.size(); ++word) {
                Touch& store = words[word].store;
                if (store.dispute == no_dispute) continue;
                const std::uint64_t byte = word * word_bytes + std::countr_zero(unsigned{store.bytes});
                // A byte before the first row wraps round to a huge offset.
                const std::uint64_t offset = region.start + page.offset + byte - rows.start;
                if (offset / pitch >= extent.rows || offset % pitch >= extent.width) continue;
                if (kind == AccessKind::load) confirm(disputes_[store.dispute - 1]);
                store.dispute = no_dispute;
            }
        }
    }

    const Machine& machine_;
    FindingLog& log_;
    Causality causality_;
    BarrierSpans spans_;
    PageHistories shared_;
    PageHistories global_;
    std::uint64_t history_bytes_ = 0;
    bool gave_up_ = false;
    std::deque<Dispute> disputes_;
    std::map<std::pair<const SourceLine*, const SourceLine*>, DisputeNumber> dispute_numbers_;

    // Of the launch.
    std::map<RaceKey, std::unique_ptr<Finding>> reported_;

    // Of the access at hand.
    const Access* access_ = nullptr;
    PageHistory* page_ = nullptr;
    const Causality::BlockClock* clock_ = nullptr;
    Time past_ = 0;  ///< Whatever is older is ordered before it.
};

}  // namespace

std::unique_ptr<Observer> watch_races(const Machine& machine, FindingLog& log) {
    return std::make_unique<Races>(machine, log);
}

}  // namespace kgrade::emulator
