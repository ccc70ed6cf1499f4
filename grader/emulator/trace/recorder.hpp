// Writes a trace: what memory holds, and what the host does to it.
#pragma once

#include <map>
#include <memory>

#include "emulator/machine/grid.hpp"
#include "emulator/trace/shadow_memory.hpp"

namespace kgrade::emulator {

/// What a lane's register holds.
struct Followed {
    StepId step = no_step;
    Pc test = 0;  ///< Of a predicate: one past the comparison that decided it. 0 if none did.
    Indices indices = 0;
};

class Recorder {
public:
    explicit Recorder(Memory& memory);

    [[nodiscard]] Trace& trace() { return *trace_; }
    [[nodiscard]] ShadowMemory& shadow() { return shadow_; }

    /// Throws Halt once the trace is too long.
    StepId add(const TraceStep& step);
    /// `where` is one of a module's lines.
    std::uint32_t line_of(const SourceLine& where);

    /// `model` has the bits, and says who does it where.
    Followed load(const Region& region, std::uint64_t offset, unsigned bytes, const TraceStep& model);
    /// `model.a` is the value.
    void store(const Region& region, std::uint64_t offset, unsigned bytes, TraceStep model);
    /// A thread's own memory is no more than its registers, so this leaves no step.
    void keep_in_stack(const Region& stack, std::uint64_t offset, unsigned bytes, Followed value);

    void note(const Operation& operation);
    void note(const CopyToHost& download);
    /// For a buffer that is about to be freed.
    void keep_remains(Region& region);

    /// Null if it grew too long.
    std::shared_ptr<const Trace> finish();

private:
    std::uint32_t add_transfer(Carriage kind, Pitched rows, Extent extent, std::uint64_t host_site);
    void bring(std::uint32_t transfer, Pitched to, Extent extent, std::uint8_t fill = 0);

    Memory& memory_;
    std::shared_ptr<Trace> trace_ = std::make_shared<Trace>();
    ShadowMemory shadow_{*trace_};
    std::map<const SourceLine*, std::uint32_t> lines_;
    std::uint64_t bytes_carried_ = 0;
    bool is_too_long_ = false;
};

}  // namespace kgrade::emulator
