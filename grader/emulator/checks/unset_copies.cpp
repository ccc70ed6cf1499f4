// Unset values that reach host code. In a program that has no outputs to judge, these stand for them. Host code may
// never look at some of what it copies back, so this is an error only where all of a copy is computed from garbage.
#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "emulator/checks/observers.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

class UnsetCopies final : public Observer {
public:
    UnsetCopies(const Machine& machine, FindingLog& log) : machine_(machine), log_(log) {}

    void launch_began(const Grid& /*grid*/) override { has_launched_ = true; }

    void unset_stored(const Access& access, unsigned lane, unsigned /*word*/, Origin origin) override {
        if (!access.region->is_global() || origin < first_recorded) return;
        Store& first = stored_on_[{access.region->start, origin}];
        if (first.where.line != 0) return;
        first = {.where = access.request.warp.where(access.request.instruction, lane),
                 .element_bytes = std::min(access.request.bytes, widest_element(access.request))};
    }

    void download_began(const CopyToHost& copy) override {
        const Region* region = region_at(copy.from.start);
        if (region == nullptr || !has_launched_) return;
        const Survey survey = survey_of(*region, copy.from, copy.extent);
        report_computed(*region, survey);
        const auto unwritten = survey.unset.find(never_written);
        if (unwritten == survey.unset.end()) return;
        const Words& words = unwritten->second;
        const MemoryTransfer part{.kind = TransferKind::copy_from,
                                  .offset = static_cast<std::uint64_t>(words.first_offset),
                                  .bytes = std::min(words.words * word_bytes, copy.extent.width * copy.extent.rows)};
        Finding finding{.cause = Cause::copies_back_unwritten, .evidence = part, .host_site = copy.host_site};
        // A copy does not show how large an element is.
        add_element(finding.subject, *region, words.first_offset, 1);
        log_.add(std::move(finding));
    }

    void host_touched(const HostTouch& touch, bool& /*contested*/) override {
        const Region* region = region_at(touch.nearby.start);
        if (region == nullptr || touch.writes || stored_on_.empty()) return;
        const Range seen = touch.nearby;
        report_computed(*region, survey_of(*region, {seen.start, seen.bytes}, {seen.bytes, 1}));
    }

    void buffer_released(const Region& region) override {
        std::erase_if(stored_on_, [&](const auto& entry) { return entry.first.first == region.start; });
    }

private:
    struct Store {
        SourceLine where;
        unsigned element_bytes = word_bytes;
    };

    struct Words {
        std::int64_t first_offset = 0;
        std::uint64_t words = 0;
    };

    struct Survey {
        std::map<Origin, Words> unset;
        bool is_all_computed_from_garbage = true;
    };

    [[nodiscard]] const Region* region_at(Address address) const {
        const auto after = machine_.memory.regions().upper_bound(address);
        if (after == machine_.memory.regions().begin()) return nullptr;
        const Region& region = *std::prev(after)->second;
        return region.holds(address, 1) ? &region : nullptr;
    }

    static Survey survey_of(const Region& region, Pitched rows, Extent extent) {
        Survey survey;
        for (std::uint64_t row = 0; row < extent.rows; ++row) {
            const std::uint64_t start = rows.start + row * rows.pitch - region.start;
            const std::uint64_t end = std::min(start + extent.width, region.buffer.bytes);
            for (std::uint64_t offset = start - start % word_bytes; offset < end; offset += word_bytes) {
                const Origin origin = region.origin_at(offset);
                if (origin < first_recorded) survey.is_all_computed_from_garbage = false;
                if (origin == is_set) continue;
                Words& unset = survey.unset[origin];
                if (unset.words++ == 0) unset.first_offset = static_cast<std::int64_t>(offset);
            }
        }
        return survey;
    }

    void report_computed(const Region& region, const Survey& survey) {
        for (const auto& [origin, unset] : survey.unset) {
            if (origin < first_recorded || !reported_.insert(origin).second) continue;
            const UnsetValue& source = machine_.origins[origin];
            // A read that came before its write is the race's doing, and is reported as that.
            if (log_.has_error_at(FindingKind::race, source.where)) continue;
            const auto stored = stored_on_.find({region.start, origin});
            const Store store = stored == stored_on_.end() ? Store{.where = source.where} : stored->second;
            const std::uint64_t elements = std::max<std::uint64_t>(unset.words * word_bytes / store.element_bytes, 1);
            Finding finding{.cause = Cause::unset_output, .where = store.where, .count = elements};
            const bool may_be_meant = source.kind == UnsetKind::nan_literal;
            if (may_be_meant || !survey.is_all_computed_from_garbage) finding.severity = Severity::warning;
            add_element(finding.subject, region, unset.first_offset, store.element_bytes, store.element_bytes);
            machine_.origins.explain(finding, origin);
            log_.add(std::move(finding));
        }
    }

    const Machine& machine_;
    FindingLog& log_;
    std::map<std::pair<Address, Origin>, Store> stored_on_;  ///< The first such store to each region.
    std::set<Origin> reported_;
    bool has_launched_ = false;  ///< Until then, a program can only be timing its copies.
};

}  // namespace

std::unique_ptr<Observer> watch_unset_copies(const Machine& machine, FindingLog& log) {
    return std::make_unique<UnsetCopies>(machine, log);
}

}  // namespace kgrade::emulator
