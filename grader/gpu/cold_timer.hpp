// The one way that kgrade times work on a card, for submissions, references and libraries alike. Times that are
// divided by each other must meet the same state of the card. docs/performance.md gives the steps in words.
#pragma once

#include <vector>

#include "gpu/event_timer.hpp"
#include "gpu/instruments.hpp"

namespace kgrade {

/// Work queued while it is closed starts together, so that neither launch gaps nor a busy host count as its time.
class Gate {
public:
    explicit Gate(Instruments& instruments);

    void close();
    void open();

private:
    Instruments& instruments_;
    volatile unsigned* opened_ = nullptr;  ///< Pinned: the last ticket let through.
    unsigned ticket_ = 0;
};

/// Times one call at a time, on the stream of its instruments: from a rested card and a cold L2, behind a gate.
class ColdTimer {
public:
    ColdTimer(Instruments& instruments, const DeviceLimits& limits);

    /// Starts a call on these buffers. The card must have no work left.
    void begin(std::vector<Range> arguments);
    /// After others have had the card. The call's next piece meets it as a first one does, whatever they left behind.
    void resume();
    /// Runs one piece of the call and waits for it, with the result of `EventTimer::await`. Only the first piece
    /// meets a cold cache.
    CUresult run(const QueueWork& queue_work, double limit_seconds);
    /// Of the multiprocessors, now. Straight after a call, it shows whether that was throttled.
    double clock_ghz();

    /// They hold the call's time. Work that needs only a time limit may use them alone.
    EventTimer& events() { return events_; }

private:
    void await_full_clock();
    void make_ballast();
    void chill_cache();

    Instruments& instruments_;
    Gate gate_;
    EventTimer events_;
    Range ballast_;  ///< Read to push everything else out of L2. It is allocated when first needed.
    double full_clock_ghz_ = 0;

    std::vector<Range> arguments_;
    bool chilled_ = false;
};

}  // namespace kgrade
