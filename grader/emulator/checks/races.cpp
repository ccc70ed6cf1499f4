// Races in shared and global memory. Each word remembers its last store, its last atomic update and two readers, and
// every access is held against those that it could conflict with.
#include <cstring>
#include <unordered_map>

#include "emulator/checks/history.hpp"
#include "emulator/checks/observers.hpp"
#include "emulator/checks/race_verdict.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t history_limit = 256 << 20;
constexpr std::size_t most_deferred_reads = 2048;

class Races final : public Observer {
public:
    explicit Races(Machine& machine) : log_(machine.log), sampled_(machine.sampled) {}

    void launch_began(const Grid&) override {
        causality_.begin_launch();
        dispute_numbers_.clear();
        reported_.clear();
        shared_.clear();
        if (history_bytes_ > history_limit / 2) global_.clear();
        history_bytes_ = 0;
        for (const auto& entry : global_) history_bytes_ += entry.second.words.size() * sizeof(History);
    }

    void launch_ended(const Grid&) override {
        for (auto& entry : reported_) log_.add(std::move(entry.second));
    }

    void block_began(const Block& block) override { causality_.begin_block(block); }
    void barrier_opening(const Block& block, unsigned id) override { causality_.open_barrier(block, id); }
    void lanes_met(const Warp& warp, const Instruction&, LaneMask lanes, LaneMask) override {
        causality_.meet(warp, lanes);
    }
    void fenced(const Warp& warp) override { causality_.fence(warp); }
    void signalled(const Warp& warp, Address object, bool releasing) override {
        causality_.signal(warp, object, releasing);
    }
    void observed(const Warp& warp, Address object) override { causality_.observe(warp, object); }

    void accessing(const Access& access) override {
        if (access.region->read_only() || access.region->kind == Region::Kind::stack || gave_up()) return;
        const Request& request = access.request;
        const bool shared = access.region->kind == Region::Kind::shared;
        page_ = &(shared ? shared_ : global_)[access.page->serial];
        std::vector<History>& words = page_->words;
        if (words.empty()) {
            words.resize(access.page->marks.size());
            history_bytes_ += words.size() * sizeof(History);
        }
        access_ = &access;
        clock_ = &causality_.clock_of(request.warp.block);
        past_ = shared ? clock_->barrier : causality_.launch_start();
        if (shared && defer(request)) return;
        if (request.kind != AccessKind::load) page_->last_change = causality_.now();
        if (request.kind == AccessKind::load) return for_each_word<&Races::load, true>(words.data());
        if (request.kind == AccessKind::landing) return for_each_word<&Races::land, false>(words.data());
        if (request.kind == AccessKind::update) return for_each_word<&Races::update, false>(words.data());
        for_each_word<&Races::store, false>(words.data());
    }

    void call_ended(Observations& observations, bool complete) override {
        if (complete && !gave_up()) observations.checks.push_back(Check::races);
        if (!gave_up() || sampled_) return;
        log_.add({Cause::race_check_limit});
    }

private:
    [[nodiscard]] bool gave_up() {
        return gave_up_ = gave_up_ || history_bytes_ > history_limit || causality_.overwhelmed();
    }

    /// Lists a read that needs no check. Before anything else, enters the listed reads that still matter.
    bool defer(const Request& request) {
        std::vector<DeferredRead>& deferred = page_->deferred;
        if (!deferred.empty() && deferred.back().touch.time < past_) deferred.clear();
        const bool quiet = request.kind == AccessKind::load && request.bytes >= 4 && page_->last_change < past_ &&
                           !page_->has_disputes;
        if (quiet && deferred.size() < most_deferred_reads) {
            const Touch touch{causality_.now(), clock_->serial, request.warp.pc_of(request.instruction),
                              static_cast<std::uint16_t>(request.warp.thread(0)), 15};
            const std::size_t room = deferred.capacity();
            deferred.push_back({access_->offsets, touch, access_->lanes, request.bytes / 4});
            history_bytes_ += (deferred.capacity() - room) * sizeof(DeferredRead);
            return true;
        }
        for (const DeferredRead& read : deferred) {
            Touch touch = read.touch;
            for (const unsigned lane : EachLane{read.lanes}) {
                touch.thread = read.touch.thread + lane;
                for (unsigned word = 0; word < read.words; ++word)
                    remember(page_->words[read.offsets[lane] / 4 + word], touch);
            }
        }
        deferred.clear();
        return false;
    }

    /// Of neighbouring lanes that read one word, two can stand for all, unless the warp has met in parts.
    template <void (Races::*Visit)(History&, Touch, unsigned), bool SkipsRepeats>
    void for_each_word(History* words) {
        const Request& request = access_->request;
        const unsigned count = (request.bytes + 3) / 4, first_thread = request.warp.thread(0);
        Touch touch{causality_.now(), clock_->serial, request.warp.pc_of(request.instruction), 0, 15};
        LaneMask lanes = access_->lanes;
        if (SkipsRepeats && lanes == all_lanes && clock_->warps[request.warp.number].lanes_met.empty()) {
            LaneMask repeats = 0;
            for (unsigned lane = 1; lane < warp_size; ++lane) {
                repeats |= lane_bits[lane] & (access_->offsets[lane] == access_->offsets[lane - 1] ? all_lanes : 0);
            }
            lanes = ~(repeats & repeats << 1);
        }
        for (const unsigned lane : EachLane{lanes}) {
            const std::uint32_t offset = access_->offsets[lane];
            touch.thread = first_thread + lane;
            if (request.bytes < 4) touch.bytes = ((1U << request.bytes) - 1) << offset % 4;
            for (unsigned word = 0; word < count; ++word) (this->*Visit)(words[offset / 4 + word], touch, word);
        }
    }

    [[nodiscard]] bool unordered(const Touch& earlier, const Touch& now) const {
        return earlier.time >= past_ && (earlier.bytes & now.bytes) != 0 &&
               !Causality::follows(*clock_, now.thread, earlier.moment());
    }

    void load(History& history, Touch now, unsigned word) {
        if (history.store.dispute != 0) settle_dispute(history, now);
        if (unordered(history.store, now) && !history.store.unchanged)
            report(history.store, AccessKind::store, now, word);
        if (unordered(history.update, now)) report(history.update, AccessKind::update, now, word);
        remember(history, now);
    }

    void remember(History& history, const Touch& now) const {
        if (history.reader.time >= past_ && displaces(history.reader, history.far_reader, now)) {
            history.far_reader = history.reader;
        }
        history.reader = now;
    }

    [[nodiscard]] bool displaces(const Touch& reader, const Touch& far, const Touch& now) const {
        if (far.time < past_ || (far.block == now.block && far.time < clock_->barrier)) return true;
        return distance(reader, now) >= distance(far, now) &&
               !(reader.block == now.block && reader.time < clock_->barrier);
    }

    void update(History& history, Touch now, unsigned word) {
        if (history.store.dispute != 0) settle_dispute(history, now);
        if (unordered(history.store, now)) report(history.store, AccessKind::store, now, word);
        check_readers(history, now, word);
        history.update = now;
    }

    void land(History& history, Touch now, unsigned) {
        if (history.store.thread == now.thread) history.store.time = now.time;
    }

    void store(History& history, Touch now, unsigned word) {
        // What an atomic left there is a matter of timing, so finding the same value proves nothing.
        const bool updated = unordered(history.update, now);
        if (updated) report(history.update, AccessKind::update, now, word);
        now.unchanged = !updated && changes_nothing(history.store, now, word);
        if (!now.unchanged) check_readers(history, now, word);
        if (unordered(history.store, now)) {
            now.dispute = now.unchanged ? history.store.dispute : 0;
            if (access_->region->is_output()) {
                report(history.store, AccessKind::store, now, word);
            } else if (!now.unchanged) {
                now.dispute = open_dispute(history.store, now, word);
                page_->has_disputes = true;
            }
        }
        history.store = now;
    }

    void check_readers(const History& history, const Touch& now, unsigned word) {
        if (unordered(history.far_reader, now)) return report(history.far_reader, AccessKind::load, now, word);
        if (unordered(history.reader, now)) report(history.reader, AccessKind::load, now, word);
    }

    [[nodiscard]] bool changes_nothing(const Touch& previous, const Touch& now, unsigned word) const {
        const unsigned lane = now.thread % warp_size, rival = previous.thread % warp_size;
        const Row& values = access_->request.warp.rows[access_->values[word]];
        const std::size_t bytes = std::min(access_->request.bytes, 4U);
        const std::uint32_t offset = access_->offsets[lane];
        // An earlier lane of this very request has not reached memory yet.
        if (previous.time == now.time && previous.pc == now.pc && distance(previous, now) == 1 && rival < lane &&
            (access_->lanes & lane_bit(rival)) != 0 && access_->offsets[rival] == offset) {
            return std::memcmp(&values[rival], &values[lane], bytes) == 0;
        }
        return access_->page->marks[offset / 4 + word] != never_written &&
               std::memcmp(&access_->page->bytes[offset + 4 * word], &values[lane], bytes) == 0;
    }

    [[nodiscard]] Conflict conflict_of(const Touch& earlier, AccessKind kind, const Touch& now) const {
        const Request& request = access_->request;
        return {{earlier.moment(), request.warp.grid.program.code[earlier.pc], kind},
                {now.moment(), request.instruction, request.kind},
                now.unchanged != 0};
    }

    [[nodiscard]] Finding describe(const Conflict& conflict, Severity severity, unsigned word) const {
        return describe_race(conflict, severity, *access_,
                             access_->offsets[conflict.later.moment.thread % warp_size] + 4 * word);
    }

    void report(const Touch& earlier, AccessKind kind, const Touch& now, unsigned word) {
        const Conflict conflict = conflict_of(earlier, kind, now);
        const auto severity = severity_of(conflict);
        if (!severity) return;
        const std::uint32_t first = conflict.earlier.instruction.line, second = conflict.later.instruction.line;
        const auto [entry, is_new] =
            reported_.try_emplace({*severity, std::min(first, second), std::max(first, second)});
        if (is_new) {
            entry->second = describe(conflict, *severity, word);
        } else {
            ++entry->second.count;
        }
    }

    /// Threads may throw unwanted values at one spare word, so rival stores count only once the word is read.
    std::uint8_t open_dispute(const Touch& earlier, const Touch& now, unsigned word) {
        const Conflict conflict = conflict_of(earlier, AccessKind::store, now);
        const auto severity = severity_of(conflict);
        if (!severity) return 0;
        std::uint8_t& number =
            dispute_numbers_[{*severity, conflict.earlier.instruction.line, conflict.later.instruction.line}];
        if (number == 0 && disputes_.size() < 255) {
            disputes_.push_back(describe(conflict, *severity, word));
            number = disputes_.size();
        }
        return number;
    }

    void settle_dispute(History& history, const Touch& now) {
        // Shared memory's history outlives its block.
        const bool current = access_->region->kind != Region::Kind::shared || history.store.block == now.block;
        if (current) log_.add(disputes_[history.store.dispute - 1]);
        history.store.dispute = 0;
    }

    using Lines = std::tuple<Severity, std::uint32_t, std::uint32_t>;

    FindingLog& log_;
    bool sampled_;
    Causality causality_;
    std::unordered_map<std::uint64_t, PageHistory> shared_, global_;  ///< By the page's serial.
    std::uint64_t history_bytes_ = 0;
    bool gave_up_ = false;
    std::map<Lines, Finding> reported_;
    std::vector<Finding> disputes_;
    std::map<Lines, std::uint8_t> dispute_numbers_;

    // Of the access at hand.
    const Access* access_ = nullptr;
    PageHistory* page_ = nullptr;
    const Causality::BlockClock* clock_ = nullptr;
    Time past_ = 0;  ///< Whatever is older is ordered before it.
};

}  // namespace

std::unique_ptr<Observer> watch_races(Machine& machine) { return std::make_unique<Races>(machine); }

}  // namespace kgrade::emulator
