// Unset values that decide a branch, make an address, or are still in an output when the call ends.
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "emulator/checks/observers.hpp"
#include "emulator/checks/wording.hpp"

namespace kgrade::emulator {
namespace {

struct Explanation {
    std::string what;
    const char* advice;
};

Explanation explain(const UnsetSource& source, const SourceLine& from) {
    const char* set_it =
        "A variable in a kernel starts with garbage, not zero. Give it a value on every path, as in "
        "float sum = 0.";
    const std::string line = source.where == from ? "this line" : line_name(source.where, from);
    switch (source.kind) {
        case UnsetSource::variable: return {fmt::format("a variable that has no value yet on {}", line), set_it};
        case UnsetSource::nan_literal:
            return {fmt::format("a variable that has no value yet on {}, or a NaN written there", line), set_it};
        case UnsetSource::local:
            return {fmt::format("an element of a local array that has no value when {} reads it", line),
                    "A local array starts with garbage, not zeros. Declare it with = {}."};
        case UnsetSource::shared:
            return {fmt::format("an element of __shared__ {} that no thread has written when {} reads it", source.name,
                                line),
                    "Shared memory starts with garbage, which spoils a sum even when multiplied by zero. Write every "
                    "element that is read, with 0 outside the array's edge, and call __syncthreads() before reading."};
        case UnsetSource::scratch:
            return {
                fmt::format("an element of a cudaMalloc buffer that nothing has written when {} reads it", line),
                "cudaMalloc does not clear memory. Fill the buffer first, with cudaMemset, cudaMemcpy or a kernel."};
        case UnsetSource::output:
            return {fmt::format("the garbage that {} starts with, which {} reads", source.name, line),
                    "An output does not start at zero. Add up in a variable and assign with =, or clear the output "
                    "with cudaMemset before the launch."};
        case UnsetSource::absent_lane:
            return {fmt::format("a shuffle on {} from a lane that takes no part in it", line),
                    "Only threads that run the shuffle can be read. Keep the whole warp in it, and let the threads "
                    "that have nothing to add bring a 0."};
        case UnsetSource::copy_in_flight: break;
    }
    return {fmt::format("shared memory that the asynchronous copy on {} may not have filled yet", line),
            "Commit the copy and wait for its group, then call __syncthreads() before other threads read it."};
}

class UnsetValues final : public Observer {
public:
    explicit UnsetValues(Machine& machine) : machine_(machine) {}

    void unset_used(const Warp& warp, const Instruction& instruction, unsigned lane, Origin origin, Use use) override {
        const char* action = use == Use::branch ? "branches on" : "computes an address from";
        report(fmt::format("{} {}", thread_name(warp, lane), action), warp.where(instruction, lane), origin, 1);
    }

    void unset_stored(const Access& access, unsigned lane, unsigned word, Origin origin) override {
        if (!access.region->is_output() || origin == unknowable) return;
        const auto [store, is_new] = stores_.try_emplace({access.region, origin});
        if (!is_new) return;
        const Warp& warp = access.request.warp;
        store->second = {warp.where(access.request.instruction, lane), thread_name(warp, lane),
                         access.page->offset + access.offsets[lane] + 4 * word, machine_.operations};
    }

    void block_began(const Block&) override { ++open_blocks_; }
    void block_ended(const Block&) override { --open_blocks_; }

    void call_ended(Observations& observations, bool complete) override {
        if (!complete || open_blocks_ != 0) return;
        for (const auto& entry : machine_.memory.regions()) {
            if (entry.second->is_output()) scan(*entry.second);
        }
        observations.checks.emplace_back("unset values");
    }

private:
    struct Store {
        SourceLine where;
        std::string thread;
        std::uint64_t offset = 0;
        std::uint64_t operation = 0;
    };

    struct Remains {
        std::uint64_t first = ~std::uint64_t{0};
        std::uint64_t words = 0;
    };

    [[nodiscard]] bool is_spoiled(const Region& output, const Page& page, std::size_t word) const {
        if (page.marks[word] < first_recorded) return false;
        if (machine_.origins[page.marks[word]].kind != UnsetSource::nan_literal) return true;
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
        const UnsetSource& source = machine_.origins[origin];
        // A read that came before its write is the race's doing, and is reported as that.
        if (machine_.log.has_error_at(FindingKind::race, source.where)) return;
        const auto stored = stores_.find({&output, origin});
        const Store store = stored != stores_.end() ? stored->second : Store{source.where};
        // Work that a sample left out might have overwritten it.
        if (machine_.sampled && store.operation != machine_.operations) return;
        const std::string element = element_name(output, static_cast<std::int64_t>(left.first), 4);
        const bool by_known_thread = !store.thread.empty() && store.offset == left.first;
        report(
            by_known_thread ? fmt::format("{} computes {} from", store.thread, element) : element + " is computed from",
            store.where, origin, std::max<std::uint64_t>(left.words * 4 / size_of(output.buffer.type), 1));
    }

    void report(const std::string& opening, const SourceLine& where, Origin origin, std::uint64_t count) {
        const UnsetSource& source = machine_.origins[origin];
        const Explanation explanation = explain(source, where);
        machine_.log.add({.kind = FindingKind::uninitialized,
                          .message = opening + ' ' + explanation.what,
                          .where = where,
                          .related = source.where == where ? SourceLine{} : source.where,
                          .advice = explanation.advice,
                          .count = count});
    }

    Machine& machine_;
    std::map<std::pair<const Region*, Origin>, Store> stores_;  ///< The first of each.
    std::uint64_t open_blocks_ = 0;
};

}  // namespace

std::unique_ptr<Observer> watch_unset_values(Machine& machine) { return std::make_unique<UnsetValues>(machine); }

}  // namespace kgrade::emulator
