// Unset values that decide a branch, make an address, or are still in an output when the call ends.

#include <cmath>
#include <cstring>

#include "emulator/checks/observers.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

class UnsetValues final : public Observer {
public:
    explicit UnsetValues(Machine& machine) : machine_(machine) {}

    void unset_used(const Warp& warp, const Instruction& instruction, unsigned lane, Origin origin, Use use) override {
        const Cause cause = use == Use::branch ? Cause::unset_branch : Cause::unset_address;
        report({.cause = cause, .subject = subject_of(warp, lane), .where = warp.where(instruction, lane)}, origin);
    }

    void unset_stored(const Access& access, unsigned lane, unsigned word, Origin origin) override {
        if (!access.region->is_output() || origin == unknowable) return;
        const auto [store, is_new] = stores_.try_emplace({access.region, origin});
        if (!is_new) return;
        const Warp& warp = access.request.warp;
        store->second = {warp.where(access.request.instruction, lane), subject_of(warp, lane),
                         access.page->offset + access.offsets[lane] + 4 * word, machine_.operations};
    }

    void block_began(const Block&) override { ++open_blocks_; }
    void block_ended(const Block&) override { --open_blocks_; }

    void call_ended(Observations& observations, bool complete) override {
        if (!complete || open_blocks_ != 0) return;
        for (const auto& entry : machine_.memory.regions()) {
            if (entry.second->is_output()) scan(*entry.second);
        }
        observations.checks.push_back(Check::unset_values);
    }

private:
    struct Store {
        SourceLine where;
        Subject writer;
        std::uint64_t offset = 0;
        std::uint64_t operation = 0;
    };

    struct Remains {
        std::uint64_t first = ~std::uint64_t{0};
        std::uint64_t words = 0;
    };

    [[nodiscard]] bool is_spoiled(const Region& output, const Page& page, std::size_t word) const {
        if (page.marks[word] < first_recorded) return false;
        if (machine_.origins[page.marks[word]].kind != UnsetKind::nan_literal) return true;
        // A NaN written on purpose may be meant to vanish, as it does in fmaxf.
        float value = 0;
        std::memcpy(&value, &page.bytes[4 * word], sizeof value);
        return output.buffer.type == ElementType::float32 && std::isnan(value);
    }

    void scan(const Region& output) {
        std::map<Origin, Remains> remains;
        for (const auto& entry : output.pages()) {
            const Page& page = entry.second;
            for (std::size_t word = 0; word < page.size / 4; ++word) {
                if (!is_spoiled(output, page, word)) continue;
                Remains& left = remains[page.marks[word]];
                left = {std::min(left.first, page.offset + 4 * word), left.words + 1};
            }
        }
        for (const auto& entry : remains) report_output(output, entry.first, entry.second);
    }

    void report_output(const Region& output, Origin origin, const Remains& left) {
        const UnsetValue& source = machine_.origins[origin];
        // A read that came before its write is the race's doing, and is reported as that.
        if (machine_.log.has_error_at(FindingKind::race, source.where)) return;
        const auto stored = stores_.find({&output, origin});
        const Store store = stored != stores_.end() ? stored->second : Store{source.where};
        // Work that a sample left out might have overwritten it.
        if (machine_.sampled && store.operation != machine_.operations) return;
        Finding finding{.cause = Cause::unset_output, .where = store.where};
        if (store.offset == left.first) finding.subject = store.writer;
        add_element(finding.subject, output, static_cast<std::int64_t>(left.first), 4);
        finding.count = std::max<std::uint64_t>(left.words * 4 / size_of(output.buffer.type), 1);
        report(std::move(finding), origin);
    }

    void report(Finding finding, Origin origin) {
        const UnsetValue& source = machine_.origins[origin];
        finding.evidence = source;
        if (source.where != finding.where) finding.related = source.where;
        machine_.log.add(std::move(finding));
    }

    Machine& machine_;
    std::map<std::pair<const Region*, Origin>, Store> stores_;  ///< The first of each.
    std::uint64_t open_blocks_ = 0;
};

}  // namespace

std::unique_ptr<Observer> watch_unset_values(Machine& machine) { return std::make_unique<UnsetValues>(machine); }

}  // namespace kgrade::emulator
