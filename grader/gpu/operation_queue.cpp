#include "gpu/operation_queue.hpp"

#include <algorithm>
#include <utility>

#include "gpu/plain_variables.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

constexpr std::size_t least_staging_bytes = 64 * kibibyte;

/// One side of a copy.
struct Rows {
    Pitched place;
    CUmemorytype memory;
};

Rows on_device(Pitched place) { return {place, CU_MEMORYTYPE_DEVICE}; }

Rows packed_on_host(const std::byte* data, Extent extent) {
    return {{.start = reinterpret_cast<Address>(data), .pitch = extent.width}, CU_MEMORYTYPE_HOST};
}

CUresult copy_rows(Rows to, Rows from, Extent extent, CUstream stream) {
    // The driver reads only the address that goes with each side's type of memory.
    CUDA_MEMCPY2D copy{};
    copy.dstMemoryType = to.memory;
    copy.dstDevice = to.place.start;
    copy.dstHost = reinterpret_cast<void*>(to.place.start);
    copy.dstPitch = to.place.pitch;
    copy.srcMemoryType = from.memory;
    copy.srcDevice = from.place.start;
    copy.srcHost = reinterpret_cast<const void*>(from.place.start);
    copy.srcPitch = from.place.pitch;
    copy.WidthInBytes = extent.width;
    copy.Height = extent.rows;
    return driver().cuMemcpy2DAsync(&copy, stream);
}

CUmodule load_cubin(const std::string& cubin) {
    CUmodule module = nullptr;
    require(driver().cuModuleLoadData(&module, cubin.data()), "load the compiled kernels");
    return module;
}

/// The driver takes these parameters only one by one.
CUresult launch_cooperatively(CUfunction function, const Launch& launch, CUstream stream) {
    std::vector<void*> parameters;
    parameters.reserve(launch.parameter_offsets.size());
    auto* packed = const_cast<std::byte*>(launch.parameters.data());
    for (const std::uint64_t offset : launch.parameter_offsets) parameters.push_back(packed + offset);
    const Dim3 grid = launch.grid;
    const Dim3 block = launch.block;
    return driver().cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                              launch.dynamic_shared, stream, parameters.data());
}

}  // namespace

ModuleId OperationQueue::load(const DeviceCode& code) {
    LoadedModule module{.cubin = with_plain_variables(code.cubin)};
    module.handle = load_cubin(module.cubin);
    modules_.push_back(std::move(module));
    return modules_.size() - 1;
}

void OperationQueue::reload(ModuleId module) {
    LoadedModule& loaded = modules_.at(module);
    require(driver().cuModuleUnload(loaded.handle), "unload kernels");
    loaded.handle = load_cubin(loaded.cubin);
}

std::optional<Range> OperationQueue::symbol(ModuleId module, const std::string& name) const {
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    const CUresult found = driver().cuModuleGetGlobal(&start, &bytes, modules_.at(module).handle, name.c_str());
    if (found != CUDA_SUCCESS) return std::nullopt;
    return Range{start, bytes};
}

void OperationQueue::clear() {
    const std::vector<LoadedModule> loaded = std::exchange(modules_, {});
    for (const LoadedModule& module : loaded) require(driver().cuModuleUnload(module.handle), "unload kernels");
    std::fill(staging_.begin(), staging_.end(), std::byte{});
}

void OperationQueue::reserve_staging(std::size_t bytes) {
    if (bytes <= staging_.size()) return;
    if (!staging_.empty()) driver().cuMemFreeHost(staging_.data());
    staging_ = {};
    const std::size_t size = std::max(bytes, least_staging_bytes);
    void* pinned = nullptr;
    require(driver().cuMemHostAlloc(&pinned, size, 0), "pin memory");
    staging_ = {static_cast<std::byte*>(pinned), size};
}

void OperationQueue::stage_uploads(std::span<const Operation> operations) {
    std::vector<const Upload*> uploads;
    std::size_t bytes = 0;
    for (const Operation& operation : operations) {
        const auto* upload = std::get_if<Upload>(&operation.work);
        if (upload == nullptr) continue;
        uploads.push_back(upload);
        bytes += upload->data.size();
    }
    reserve_staging(bytes);
    auto next = staging_.begin();
    for (const Upload* upload : uploads) next = std::copy(upload->data.begin(), upload->data.end(), next);
    next_upload_ = 0;
}

CUresult OperationQueue::queue(std::span<const Operation> operations) {
    for (const Operation& operation : operations) {
        const CUresult result = std::visit([&](const auto& work) { return queue_one(work); }, operation.work);
        if (result != CUDA_SUCCESS) return result;
    }
    return CUDA_SUCCESS;
}

CUresult OperationQueue::queue_download(Pitched from, Extent extent, std::span<std::byte> data) {
    if (extent.rows == 1) return driver().cuMemcpyDtoHAsync(data.data(), from.start, data.size(), stream_);
    return copy_rows(packed_on_host(data.data(), extent), on_device(from), extent, stream_);
}

CUresult OperationQueue::queue_one(const Launch& launch) {
    CUfunction function = nullptr;
    const CUresult found =
        driver().cuModuleGetFunction(&function, modules_.at(launch.module).handle, launch.kernel.c_str());
    if (found != CUDA_SUCCESS) return found;

    if (launch.dynamic_shared > 0) {
        // The worker has held it to the limit that the student set.
        const CUresult allowed = driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                             static_cast<int>(launch.dynamic_shared));
        if (allowed != CUDA_SUCCESS) return allowed;
    }

    if (launch.cooperative) return launch_cooperatively(function, launch, stream_);

    std::size_t bytes = launch.parameters.size();
    void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte*>(launch.parameters.data()),
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
    void** parameters = bytes == 0 ? nullptr : packed;
    const Dim3 grid = launch.grid;
    const Dim3 block = launch.block;
    return driver().cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.dynamic_shared,
                                   stream_, nullptr, parameters);
}

CUresult OperationQueue::queue_one(const Upload& upload) {
    const std::byte* staged = staging_.data() + next_upload_;
    const std::size_t bytes = upload.data.size();
    next_upload_ += bytes;
    if (upload.extent.rows == 1) return driver().cuMemcpyHtoDAsync(upload.to.start, staged, bytes, stream_);
    return copy_rows(on_device(upload.to), packed_on_host(staged, upload.extent), upload.extent, stream_);
}

CUresult OperationQueue::queue_one(const Copy& copy) {
    const Extent extent = copy.extent;
    if (extent.rows == 1) return driver().cuMemcpyDtoDAsync(copy.to.start, copy.from.start, extent.width, stream_);
    return copy_rows(on_device(copy.to), on_device(copy.from), extent, stream_);
}

CUresult OperationQueue::queue_one(const Fill& fill) {
    const Extent extent = fill.extent;
    if (extent.rows == 1) return driver().cuMemsetD8Async(fill.to.start, fill.value, extent.width, stream_);
    return driver().cuMemsetD2D8Async(fill.to.start, fill.to.pitch, fill.value, extent.width, extent.rows, stream_);
}

}  // namespace kgrade
