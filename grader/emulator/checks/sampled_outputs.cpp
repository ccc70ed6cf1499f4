// What a sampled call shows of its outputs: the elements that it has finished, and whether all of its work together
// can write as many as there are.
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "emulator/checks/observers.hpp"
#include "emulator/reach/reach.hpp"
#include "system/arithmetic.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {
namespace {

/// Of each output. The oracle must work each of them out.
constexpr std::size_t most_finished_elements = 96;
/// Of each block.
constexpr std::size_t most_noted_stores = 4096;
/// Past this, any launch is taken to write anywhere.
constexpr std::uint64_t most_reach_work = 2'000'000;

Span addresses_of(Address start, std::uint64_t bytes) {
    return {static_cast<std::int64_t>(start), static_cast<std::int64_t>(start + bytes) - 1};
}

std::uint64_t overlap(Span a, Span b) {
    return std::max<std::int64_t>(std::min(a.high, b.high) - std::max(a.low, b.low) + 1, 0);
}

template <class Transfer>
WriteReach transfer_reach(const Transfer& transfer) {
    const Extent extent = transfer.extent;
    if (extent.width == 0 || extent.rows == 0) return {};
    const Span addresses = addresses_of(transfer.to.start, (extent.rows - 1) * transfer.to.pitch + extent.width);
    return {.writes = {{addresses, Span::exactly(static_cast<std::int64_t>(extent.width * extent.rows))}}};
}

/// A sampled call never leaves such a fill out.
bool fills_whole(const Operation& operation, const Region& region) {
    const auto* fill = std::get_if<Fill>(&operation.work);
    if (fill == nullptr || fill->extent.rows != 1 || fill->extent.width == 0) return false;
    return fill->to.start == region.start && fill->extent.width == region.buffer.bytes;
}

std::uint64_t last_element_of(const Region& region) { return region.buffer.bytes / size_of(region.buffer.type) - 1; }

bool must_be_written(const Buffer& buffer) { return buffer.role == BufferRole::output && !buffer.may_stay_unwritten; }

class SampledOutputs final : public Observer {
public:
    SampledOutputs(const Machine& machine, Sketches& sketches, FindingLog& log)
        : machine_(machine), sketches_(sketches), log_(log) {}

    void operation_began(const Operation& operation) override {
        const WriteReach reach = std::visit([&](const auto& work) { return reach_for(work); }, operation.work);
        // Once work has been left out, a kernel may compute with values that a card would not have.
        noting_ = !machine_.work_skipped && !reach.blocks_communicate;
        for (const auto& entry : machine_.memory.regions()) {
            const Region& region = *entry.second;
            if (!region.is_output()) continue;
            apply(reach, operation, region);
            // A grid that is too small leaves the fill's value at the end.
            if (fills_whole(operation, region)) state_of(region).finished.insert(last_element_of(region));
        }
    }

    void block_began(const Block& block) override {
        stored_.resize(std::max<std::size_t>(stored_.size(), block.slot + 1));
        stored_[block.slot].clear();
    }

    void accessing(const Access& access) override {
        const Request& request = access.request;
        if (!noting_ || request.kind != AccessKind::store || !access.region->is_output()) return;
        const std::size_t element_bytes = size_of(access.region->buffer.type);
        std::vector<StoredElement>& stored = stored_[request.warp.block.slot];
        for (const unsigned lane : EachLane{access.lanes}) {
            const std::uint64_t first = (access.page->offset + access.offsets[lane]) / element_bytes;
            for (std::size_t i = 0; i < request.bytes / element_bytes && stored.size() < most_noted_stores; ++i) {
                stored.push_back({access.region, first + i});
            }
        }
    }

    void block_ended(const Block& block) override {
        for (const StoredElement& element : stored_[block.slot])
            state_of(*element.output).finished.insert(element.index);
    }

    void call_ended(Observations& observations, bool complete) override {
        if (!complete) return;
        for (const auto& entry : machine_.memory.regions()) {
            const Region& region = *entry.second;
            if (!region.is_output() || region.freed) continue;
            const OutputState& output = state_of(region);
            if (!output.finished.empty())
                observations.finished.push_back({region.buffer.name, thinned(output.finished)});
            if (must_be_written(region.buffer) && output.writable_bytes < region.buffer.bytes)
                report_shortfall(region, output);
        }
    }

private:
    struct StoredElement {
        const Region* output;
        std::uint64_t index;
    };

    struct OutputState {
        std::set<std::uint64_t> finished;
        std::uint64_t writable_bytes = 0;    ///< At most.
        std::optional<KernelLaunch> writer;  ///< The last that can write it.
        std::uint64_t writer_site = 0;
    };

    OutputState& state_of(const Region& region) {
        const auto [entry, is_new] = outputs_.try_emplace(&region);
        // A grid that is too small leaves an in/out array's end as it came.
        const bool has_values = region.buffer.role == BufferRole::inout && region.buffer.bytes > 0;
        if (is_new && has_values) entry->second.finished.insert(last_element_of(region));
        return entry->second;
    }

    WriteReach reach_for(const Launch& launch) {
        if (launch.grid.volume() == 0) return {};
        if (reach_work_ > most_reach_work) return {.writes = {PossibleWrite{}}, .blocks_communicate = true};
        return write_reach_of(sketches_.of(*machine_.modules.at(launch.module), launch.kernel), launch, reach_work_);
    }

    template <class Transfer>
    WriteReach reach_for(const Transfer& transfer) {
        return transfer_reach(transfer);
    }

    void apply(const WriteReach& reach, const Operation& operation, const Region& region) {
        OutputState& output = state_of(region);
        const Span all = addresses_of(region.start, region.buffer.bytes);
        const std::size_t element_bytes = size_of(region.buffer.type);
        for (const PossibleWrite& write : reach.writes) {
            const std::uint64_t reached = overlap(write.addresses, all);
            if (reached == 0) continue;
            const std::uint64_t bytes = std::min<std::uint64_t>(reached, write.bytes.high);
            output.writable_bytes = std::min(output.writable_bytes + bytes, region.buffer.bytes);

            const std::uint64_t offset = std::max(write.addresses.low, all.low) - all.low;
            output.finished.erase(output.finished.lower_bound(offset / element_bytes),
                                  output.finished.lower_bound(divide_up(offset + reached, element_bytes)));
            if (const auto* launch = std::get_if<Launch>(&operation.work)) {
                output.writer = KernelLaunch{readable_symbol(launch->kernel), launch->grid, launch->block};
                output.writer_site = operation.host_site;
            }
        }
    }

    /// Spread evenly, with the first and the last.
    static std::vector<std::uint64_t> thinned(const std::set<std::uint64_t>& indices) {
        std::vector<std::uint64_t> all(indices.begin(), indices.end());
        if (all.size() <= most_finished_elements) return all;
        std::vector<std::uint64_t> some;
        for (std::size_t i = 0; i < most_finished_elements; ++i) {
            some.push_back(all[i * (all.size() - 1) / (most_finished_elements - 1)]);
        }
        return some;
    }

    /// As a note: only the judge knows whether all of the call's work has come.
    void report_shortfall(const Region& region, const OutputState& output) {
        log_.add({.cause = Cause::output_out_of_reach,
                  .subject = {.launch = output.writer,
                              .storage = Storage{StorageKind::argument, region.buffer.name, region.buffer.shape}},
                  .evidence = Amount{output.writable_bytes / size_of(region.buffer.type)},
                  .severity = Severity::note,
                  .host_site = output.writer_site},
                 {.name = region.buffer.name});
    }

    const Machine& machine_;
    Sketches& sketches_;
    FindingLog& log_;
    std::uint64_t reach_work_ = 0;
    bool noting_ = false;                             ///< Whether the blocks of this launch finish what they store.
    std::vector<std::vector<StoredElement>> stored_;  ///< By the block's slot.
    std::map<const Region*, OutputState> outputs_;
};

}  // namespace

std::unique_ptr<Observer> watch_sampled_outputs(const Machine& machine, Sketches& sketches, FindingLog& log) {
    return std::make_unique<SampledOutputs>(machine, sketches, log);
}

}  // namespace kgrade::emulator
