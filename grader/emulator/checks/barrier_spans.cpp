#include "emulator/checks/barrier_spans.hpp"

namespace kgrade::emulator {
namespace {

/// Null unless all that wait at the barrier do so on one line.
const SourceLine* line_of_barrier(const Block& block, unsigned id) {
    const SourceLine* line = nullptr;
    for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths) {
            if (path.state != Path::at_barrier || path.barrier != id) continue;
            const SourceLine* own = &warp.where(warp.instruction_at(path.pc), first_lane(path.lanes));
            if (line != nullptr && line != own) return nullptr;
            line = own;
        }
    }
    return line;
}

}  // namespace

void BarrierSpans::begin_block(const Block& block) {
    if (blocks_.size() <= block.slot) blocks_.resize(block.slot + 1);
    blocks_[block.slot] = {};
}

void BarrierSpans::open_barrier(const Block& block, unsigned id) {
    if (!has_all(block.barriers[id].complete, block.live_warps)) return;
    const SourceLine* line = line_of_barrier(block, id);
    end_span(block, SpanEnd::barrier, line);
    Span& span = blocks_[block.slot];
    ++span.barriers_passed;
    span.begins_at = line;
}

void BarrierSpans::place(Finding& race, const Block& block) {
    const Subject& subject = race.subject;
    if (!subject.second_actor || subject.second_actor->block != block.index) return;
    Span& span = blocks_[block.slot];
    race.evidence = BarrierSpan{.barriers_passed = span.barriers_passed,
                                .begins_at = span.begins_at != nullptr ? *span.begins_at : SourceLine{}};
    span.of_races.push_back(race.evidence.find<BarrierSpan>());
}

void BarrierSpans::end_span(const Block& block, SpanEnd end, const SourceLine* line) {
    std::vector<BarrierSpan*>& of_races = blocks_[block.slot].of_races;
    for (BarrierSpan* span : of_races) {
        span->end = end;
        if (line != nullptr) span->ends_at = *line;
    }
    of_races.clear();
}

}  // namespace kgrade::emulator
