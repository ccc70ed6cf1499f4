#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/card.hpp"
#include "device/timed_runs.hpp"
#include "gpu/cold_timer.hpp"
#include "gpu/gpu.hpp"
#include "gpu/instruments.hpp"
#include "system/descriptor.hpp"
#include "tuning/native_code.hpp"

namespace kgrade {

/// What gives timed calls new values. By default, they keep those that they have.
struct ValueSteps {
    std::function<void()> draw = [] {};  ///< Before each round, in which every call runs once.
    std::function<void()> load = [] {};  ///< Before each run.
};

/// A card in this process, for trusted code that needs the real runtime, as a library does. Its buffers, its timer
/// and its rules for sampling are those that submissions get. Every fault is a MachineError.
///
/// It holds the card's lock while it lives, and the process keeps its context afterwards, so make it after any
/// submission has run. Only the thread that made it may use it.
class NativeCard final : public CardWatch {
public:
    explicit NativeCard(const Card& card);
    /// `image` is the fat binary of instruments.cu.
    NativeCard(const Card& card, const std::string& image);
    ~NativeCard() override;

    [[nodiscard]] const Card& card() const { return card_; }
    [[nodiscard]] Gpu& gpu() const { return *gpu_; }

    Address allocate(const Buffer& buffer);
    void release_buffers();

    /// Off the clock. Each call needs this before it is timed: a first one may load code or allocate, which waits for
    /// the card and so for a closed gate.
    void run(const NativeCall& call);
    /// One call, or two that take turns. The second is the Timing's "reference".
    Timing time(const std::vector<NativeCall>& calls, const ValueSteps& values);

    double contention() override;
    void sleep(std::chrono::milliseconds duration) override;

private:
    class Turns;

    /// The reference's half is left empty.
    TimedRun time_once(const NativeCall& call);
    void begin_call();
    void require_ended(const NativeCall& call, CUresult result);
    void end_call(const NativeCall& call);

    Card card_;
    Descriptor lock_;
    std::unique_ptr<Gpu> gpu_;  ///< It makes the context, and has a stream of its own for filling and reading buffers.
    DeviceLimits limits_;
    Instruments instruments_;  ///< On the default stream, so that the timer's steps and the code's work are in order.
    ColdTimer timer_;

    std::vector<Address> buffers_;
    std::vector<Range> arguments_;
    std::string stuck_file_;  ///< Its work never ended, so any further wait might not either.
};

}  // namespace kgrade
