#pragma once

#include "system/error.hpp"

namespace kgrade {

/// A worker or its device failed, as against the rest of the machine or the course's code.
class DeviceError : public MachineError {
public:
    using MachineError::MachineError;
};

/// The worker does not answer. Another would only keep everyone waiting as long again.
class DeviceStuck : public DeviceError {
public:
    DeviceStuck() : DeviceError("kgrade's worker does not answer; the GPU's driver may be stuck") {}
};

}  // namespace kgrade
