#pragma once

#include <memory>
#include <string>

#include "device/device.hpp"
#include "protocol/address_space.hpp"
#include "values/comparison.hpp"

namespace kgrade {

/// A real card, through the driver.
class Gpu : public Device {
public:
    /// Where all its buffers lie.
    [[nodiscard]] virtual DeviceRange addresses() const = 0;
    /// Device time that one call of `solve` may take before it is given up.
    virtual void set_time_limit(double seconds) = 0;
    /// Unloads every module, and unmaps or wipes all memory that held a submission's data.
    virtual void clear() = 0;
    /// The share of the card's time that other processes take, over the next few milliseconds.
    virtual double contention() = 0;
    /// Whether so much memory is free that any case which fits the card would fit beside what is held now.
    [[nodiscard]] virtual bool has_room_for_others() const = 0;
    /// After other processes have had the card in the middle of a call. A timed one waits until it has rested.
    virtual void resume_call() = 0;
    /// Three buffers of one type and size, compared in full where they lie.
    virtual Comparison compare(Address got, Address want, Address scale, const Bound& bound) = 0;
    /// Some elements of a buffer, in far less time than a `fetch` of each.
    virtual Bytes gather(Address buffer, std::span<const std::uint64_t> indices) = 0;
};

/// `instruments` is the fat binary of instruments.cu. The context lasts as long as the process, which is the only
/// sure way to end a running kernel. Throws a MachineError unless the card maps memory and runs a kernel.
std::unique_ptr<Gpu> open_gpu(int index, const std::string& instruments);

}  // namespace kgrade
