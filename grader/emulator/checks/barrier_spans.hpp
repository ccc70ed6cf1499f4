#pragma once

#include <vector>

#include "emulator/machine/grid.hpp"
#include "result/finding.hpp"

namespace kgrade::emulator {

/// Follows each running block from one of its barriers to the next, to say between which two a race lies.
class BarrierSpans {
public:
    void begin_launch() { blocks_.clear(); }
    void begin_block(const Block& block);
    void open_barrier(const Block& block, unsigned id);
    void end_block(const Block& block) { end_span(block, SpanEnd::kernel_end, nullptr); }

    /// Gives a race within a block its `BarrierSpan`, and later the span's end. So the finding must stay where it is
    /// for the rest of the launch.
    void place(Finding& race, const Block& block);

private:
    struct Span {
        std::uint64_t barriers_passed = 0;
        const SourceLine* begins_at = nullptr;
        std::vector<BarrierSpan*> of_races;
    };

    void end_span(const Block& block, SpanEnd end, const SourceLine* line);

    std::vector<Span> blocks_;  ///< By slot.
};

}  // namespace kgrade::emulator
