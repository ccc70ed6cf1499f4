#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "gpu/driver.hpp"

namespace kgrade {

/// Holds the submissions' kernels, and puts their operations on a stream. It waits for none of them.
class OperationQueue {
public:
    explicit OperationQueue(CUstream stream) : stream_(stream) {}

    ModuleId load(const DeviceCode& code);
    [[nodiscard]] std::optional<Range> symbol(ModuleId module, const std::string& name) const;
    /// Its variables then have their first values.
    void reload(ModuleId module);
    /// Unloads every module, and wipes what was staged.
    void clear();

    /// Moves the uploads' data to pinned memory, ahead of `queue`. A copy from ordinary memory would make the host
    /// wait for the stream, which behind a gate is waiting for the host. Earlier operations must have ended.
    void stage_uploads(std::span<const Operation> operations);
    /// Stops at the driver's first error.
    CUresult queue(std::span<const Operation> operations);
    /// Rows packed.
    CUresult queue_download(Pitched from, Extent extent, std::span<std::byte> data);

private:
    struct LoadedModule {
        std::string cubin;
        CUmodule handle = nullptr;
    };

    void reserve_staging(std::size_t bytes);
    CUresult queue_one(const Launch& launch);
    CUresult queue_one(const Upload& upload);
    CUresult queue_one(const Copy& copy);
    CUresult queue_one(const Fill& fill);

    CUstream stream_;
    std::vector<LoadedModule> modules_;
    std::span<std::byte> staging_;
    std::size_t next_upload_ = 0;  ///< Its place in `staging_`.
};

}  // namespace kgrade
