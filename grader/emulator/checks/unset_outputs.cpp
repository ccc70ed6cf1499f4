// Unset values that are still in an output when the call ends. One that decides a branch or makes an address stops
// the kernel, which is the machine's business.
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>

#include "emulator/checks/observers.hpp"
#include "emulator/machine/subjects.hpp"
#include "values/array.hpp"

namespace kgrade::emulator {
namespace {

class UnsetOutputs final : public Observer {
public:
    UnsetOutputs(const Machine& machine, FindingLog& log) : machine_(machine), log_(log) {}

    void unset_stored(const Access& access, unsigned lane, unsigned word, Origin origin) override {
        if (!access.region->is_output() || origin == unknowable) return;
        std::optional<Store>& first = first_stores_[{access.region, origin}];
        if (first) return;
        const Warp& warp = access.request.warp;
        first = Store{.where = warp.where(access.request.instruction, lane),
                      .launch = launch_of(warp.grid),
                      .writer = actor_of(warp, lane),
                      .offset = access.page->offset + access.offset_of(lane, word),
                      .operation = machine_.operations};
    }

    void block_began(const Block&) override { ++unfinished_blocks_; }
    void block_ended(const Block&) override { --unfinished_blocks_; }

    /// A program that does its own copies frees its output before the call ends.
    void buffer_released(const Region& region) override {
        if (must_be_set(region) && unfinished_blocks_ == 0) scan(region);
    }

    void call_ended(Observations& observations, bool complete) override {
        if (!complete || unfinished_blocks_ != 0) return;
        for (const auto& entry : machine_.memory.regions()) {
            if (must_be_set(*entry.second)) scan(*entry.second);
        }
        observations.checks.push_back(Check::unset_values);
    }

private:
    struct Store {
        SourceLine where;
        KernelLaunch launch;
        Actor writer;
        std::uint64_t offset;
        std::uint64_t operation;
    };

    /// The elements of an output that have one origin.
    struct Remains {
        std::uint64_t first_offset = ~std::uint64_t{0};
        std::uint64_t elements = 0;
    };

    static bool must_be_set(const Region& region) { return region.is_output() && !region.buffer.may_stay_unwritten; }

    /// A NaN written on purpose may be meant to vanish, as it does in fmaxf. The compiler folds only floats so.
    static bool is_float_nan(const Page& page, std::size_t offset, ElementType type) {
        return size_of(type) <= sizeof(float) && std::isnan(element_at(type, &page.bytes[offset], 0));
    }

    /// The recorded origin of the element at `offset`, or else `is_set`.
    [[nodiscard]] Origin spoiler_of(const Page& page, std::size_t offset, ElementType type) const {
        for (std::size_t byte = offset; byte < offset + size_of(type); byte += word_bytes) {
            const Origin origin = page.origin_of(byte, size_of(type));
            if (origin < first_recorded) continue;
            const bool from_nan_literal = machine_.origins[origin].kind == UnsetKind::nan_literal;
            if (!from_nan_literal || is_float_nan(page, offset, type)) return origin;
        }
        return is_set;
    }

    void scan(const Region& output) {
        const std::size_t element_bytes = size_of(output.buffer.type);
        std::map<Origin, Remains> remains;
        for (const auto& entry : output.pages()) {
            const Page& page = entry.second;
            for (std::size_t offset = 0; offset + element_bytes <= page.size; offset += element_bytes) {
                const Origin origin = spoiler_of(page, offset, output.buffer.type);
                if (origin == is_set) continue;
                Remains& left = remains[origin];
                left.first_offset = std::min(left.first_offset, page.offset + offset);
                ++left.elements;
            }
        }
        for (const auto& [origin, left] : remains) report(output, origin, left);
    }

    void report(const Region& output, Origin origin, const Remains& left) {
        const UnsetValue& source = machine_.origins[origin];
        // A read that came before its write is the race's doing, and is reported as that.
        if (log_.has_error_at(FindingKind::race, source.where)) return;
        // There is none if the value came by a copy.
        const std::optional<Store>& first = first_stores_[{&output, origin}];
        // Work that a sample left out might have overwritten it.
        const bool stored_by_last_operation = first && first->operation == machine_.operations;
        if (machine_.sampled && !stored_by_last_operation) return;

        Finding finding{.cause = Cause::unset_output, .where = source.where, .count = left.elements};
        if (first) finding.where = first->where;
        if (first && first->offset == left.first_offset) {
            finding.subject.launch = first->launch;
            finding.subject.actor = first->writer;
        }
        add_element(finding.subject, output, static_cast<std::int64_t>(left.first_offset), size_of(output.buffer.type));
        machine_.origins.explain(finding, origin);
        log_.add(std::move(finding));
    }

    const Machine& machine_;
    FindingLog& log_;
    std::map<std::pair<const Region*, Origin>, std::optional<Store>> first_stores_;
    std::uint64_t unfinished_blocks_ = 0;
};

}  // namespace

std::unique_ptr<Observer> watch_unset_outputs(const Machine& machine, FindingLog& log) {
    return std::make_unique<UnsetOutputs>(machine, log);
}

}  // namespace kgrade::emulator
