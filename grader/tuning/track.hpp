#pragma once

#include <functional>

#include "gpu/gpu.hpp"
#include "gpu/instruments.hpp"
#include "tuning/native.hpp"

namespace kgrade {

/// The card, for native code. That code queues its work on the default stream, so the gate and the events go there too.
/// Every fault is a MachineError.
class Track {
public:
    explicit Track(int card);

    [[nodiscard]] Gpu& gpu() const { return *gpu_; }

    Address allocate(const Buffer& buffer);
    /// Releases every buffer.
    void clear();

    void require_quiet();
    /// Off the clock. A first call may load code or allocate, which waits for the card and so for a closed gate.
    void run(const NativeCode& code, const std::function<void()>& work);
    /// From a cold cache, behind the gate.
    double milliseconds(const NativeCode& code, const std::function<void()>& work);

private:
    Track(int card, const std::string& image);

    std::unique_ptr<Gpu> gpu_;
    Instruments instruments_;
    std::vector<Address> buffers_;
    CUevent start_ = nullptr;
    CUevent stop_ = nullptr;
};

}  // namespace kgrade
