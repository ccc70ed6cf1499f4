#include "gpu/gpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "gpu/cards.hpp"
#include "gpu/faults.hpp"
#include "gpu/instruments.hpp"
#include "gpu/memory.hpp"
#include "system/descriptor.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The driver's queue holds about a thousand entries, and blocks the host when it is full.
constexpr std::size_t most_behind_gate = 256;

CUdevice enter_context(int index) {
    CUdevice device = 0;
    CUcontext context = nullptr;
    require(driver().cuDeviceGet(&device, index), "be opened");
    require(driver().cuDevicePrimaryCtxRetain(&context, device), "make a context (is it busy or out of memory?)");
    require(driver().cuCtxSetCurrent(context), "make a context");
    return device;
}

CUstream make_stream() {
    CUstream stream = nullptr;
    require(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "make a stream");
    return stream;
}

CUevent make_event() {
    CUevent event = nullptr;
    require(driver().cuEventCreate(&event, CU_EVENT_DEFAULT), "make an event");
    return event;
}

/// Everything runs on one stream, the grader's kernels included, so nothing of the student's outlives its events.
class DriverGpu final : public Gpu {
public:
    DriverGpu(int index, const std::string& instruments)
        : memory_(enter_context(index)),
          stream_(make_stream()),
          instruments_(instruments, card_limits(index), stream_) {}

    ModuleId load(const DeviceCode& code) override {
        CUmodule module = nullptr;
        require(driver().cuModuleLoadData(&module, code.cubin.data()), "load the compiled kernels");
        modules_.push_back(module);
        return modules_.size() - 1;
    }

    std::optional<Range> symbol(ModuleId module, const std::string& name) override {
        CUdeviceptr start = 0;
        std::size_t bytes = 0;
        if (driver().cuModuleGetGlobal(&start, &bytes, modules_.at(module), name.c_str()) != CUDA_SUCCESS)
            return std::nullopt;
        return Range{start, bytes};
    }

    std::optional<Address> allocate(const Buffer& buffer) override {
        const Mapping* mapping = memory_.allocate(buffer);
        if (mapping == nullptr) return std::nullopt;
        poison(mapping->start());  // Also wipes whatever an earlier process left there.
        return mapping->start();
    }

    void release(Address buffer) override {
        finish();
        memory_.release(buffer);
    }

    void store(Address buffer, std::span<const std::byte> data) override {
        memory_.at(buffer).set_writable(true);
        require(driver().cuMemcpyHtoDAsync(buffer, data.data(), data.size(), stream_), "copy");
        finish();
    }

    void generate(Address buffer, const Recipe& recipe) override {
        memory_.at(buffer).set_writable(true);
        instruments_.generate({buffer, memory_.at(buffer).buffer().bytes}, recipe);
    }

    void poison(Address buffer) override {
        Mapping& mapping = memory_.at(buffer);
        mapping.set_writable(true);
        fill_with_poison(mapping.mapped());
    }

    void fetch(Address from, std::span<std::byte> data) override {
        require(driver().cuMemcpyDtoHAsync(data.data(), from, data.size(), stream_), "copy");
        finish();
    }

    void set_time_limit(double seconds) override { time_limit_ = seconds; }

    void clear() override {
        finish();
        memory_.all().clear();
        memory_.drop_spares();
        for (CUmodule module : std::exchange(modules_, {})) require(driver().cuModuleUnload(module), "unload kernels");
        std::fill(staging_.begin(), staging_.end(), std::byte{});
    }

    double contention() override { return instruments_.contention(); }

    Comparison compare(Address got, Address want, Address scale, const Bound& bound) override {
        const Buffer& buffer = memory_.at(got).buffer();
        return instruments_.compare(buffer.type, got, want, scale, buffer.bytes / size_of(buffer.type), bound);
    }

    void begin_call(CallMode mode) override {
        finish();
        memory_.drop_spares();
        for (auto& entry : memory_.all()) entry.second.set_writable(entry.second.buffer().role != BufferRole::input);
        timed_ = mode == CallMode::timed;
        cold_ = false;
        faulted_ = false;
        milliseconds_ = 0;
        seen_ = {};
        // Not every card can pin lines in L2, so a refusal means that there is nothing to undo.
        if (timed_) driver().cuCtxResetPersistingL2Cache();
        if (timed_) instruments_.await_full_clock();
    }

    bool run(std::span<const Operation> operations) override {
        while (!faulted_ && !operations.empty()) {
            // Off the clock, each operation is waited for, so that a fault has one owner.
            const std::size_t count = timed_ ? std::min(operations.size(), most_behind_gate) : 1;
            run_together(operations.first(count));
            operations = operations.subspan(count);
        }
        return !faulted_;
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        require(driver().cuEventRecord(start_, stream_), "record an event");
        if (extent.rows == 1) {
            require(driver().cuMemcpyDtoHAsync(data.data(), from.start, data.size(), stream_), "copy");
        } else {
            require(copy_rows({reinterpret_cast<Address>(data.data()), extent.width}, CU_MEMORYTYPE_HOST, from,
                              CU_MEMORYTYPE_DEVICE, extent),
                    "copy");
        }
        require(driver().cuEventRecord(stop_, stream_), "record an event");
        finish();
        add_elapsed();
    }

    Observations end_call() override {
        if (faulted_) return std::move(seen_);
        if (timed_) seen_.clock_ghz = instruments_.clock_ghz();
        for (const auto& [start, mapping] : memory_.all()) {
            if (mapping.buffer().role != BufferRole::output) continue;
            const Range mapped = mapping.mapped();
            const Address end = start + mapping.buffer().bytes;
            const std::uint64_t before = instruments_.count_written({mapped.start, start - mapped.start});
            const std::uint64_t after = instruments_.count_written({end, mapped.start + mapped.bytes - end});
            if (before + after == 0) continue;
            // Or the next call, which may be the reference's, would be blamed too.
            fill_with_poison({mapped.start, start - mapped.start});
            fill_with_poison({end, mapped.start + mapped.bytes - end});
            const Storage output{StorageKind::argument, mapping.buffer().name, mapping.buffer().shape};
            seen_.findings.push_back(
                {after > 0 ? Cause::gpu_writes_past_end : Cause::gpu_writes_before_start, {.storage = output}});
        }
        finish();  // Also has the driver print what kernels printed.
        if (timed_) seen_.milliseconds = milliseconds_;
        return std::move(seen_);
    }

private:
    void finish() { require(driver().cuStreamSynchronize(stream_), "finish its work"); }

    void fill_with_poison(Range range) {
        require(driver().cuMemsetD32Async(range.start, poison_word, range.bytes / 4, stream_), "fill memory");
    }

    void add_elapsed() {
        float elapsed = 0;
        require(driver().cuEventElapsedTime(&elapsed, start_, stop_), "read its clock");
        milliseconds_ += elapsed;
    }

    /// A copy from ordinary memory would make the host wait for the stream, which is waiting for the host.
    void stage_uploads(std::span<const Operation> operations) {
        std::size_t bytes = 0;
        for (const Operation& operation : operations) {
            if (const auto* upload = std::get_if<Upload>(&operation.work)) bytes += upload->data.size();
        }
        if (bytes > staging_.size()) {
            if (!staging_.empty()) driver().cuMemFreeHost(staging_.data());
            void* pinned = nullptr;
            bytes = std::max<std::size_t>(bytes, 1 << 16);
            require(driver().cuMemHostAlloc(&pinned, bytes, 0), "pin memory");
            staging_ = {static_cast<std::byte*>(pinned), bytes};
        }
        auto next = staging_.begin();
        for (const Operation& operation : operations) {
            if (const auto* upload = std::get_if<Upload>(&operation.work))
                next = std::copy(upload->data.begin(), upload->data.end(), next);
        }
        staged_ = 0;
    }

    void run_together(std::span<const Operation> operations) {
        stage_uploads(operations);
        if (timed_) instruments_.close_gate();
        if (timed_ && !std::exchange(cold_, true)) {
            for (const auto& entry : memory_.all()) {
                if (entry.second.buffer().role != BufferRole::scratch) instruments_.touch_pages(entry.second.mapped());
            }
            instruments_.chill_cache();
        }
        CUresult result = driver().cuEventRecord(start_, stream_);
        for (const Operation& operation : operations) {
            if (result == CUDA_SUCCESS)
                result = std::visit([&](const auto& work) { return enqueue(work); }, operation.work);
        }
        if (result == CUDA_SUCCESS) result = driver().cuEventRecord(stop_, stream_);
        if (timed_) instruments_.open_gate();
        if (result == CUDA_SUCCESS) result = await_stop();
        if (result == CUDA_SUCCESS) {
            add_elapsed();
            if (milliseconds_ <= 1e3 * time_limit_) return;
            result = CUDA_ERROR_NOT_READY;
        }
        const auto* launch = operations.size() == 1 ? std::get_if<Launch>(&operations[0].work) : nullptr;
        Finding finding{.cause = Cause::gpu_time_limit, .evidence = TimeLimit{time_limit_}};
        if (result != CUDA_ERROR_NOT_READY) finding = finding_for(result);
        if (launch != nullptr) finding.subject.launch = {readable_symbol(launch->kernel), launch->grid, launch->block};
        if (operations.size() == 1) finding.host_site = operations[0].host_site;
        seen_.findings.push_back(std::move(finding));
        faulted_ = true;
    }

    CUresult await_stop() {
        const Clock::time_point start = Clock::now();
        CUresult result = CUDA_ERROR_NOT_READY;
        while (true) {
            // The clock is read first, so that a host that was stalled still takes one last look.
            const double waited = seconds_since(start);
            result = driver().cuEventQuery(stop_);
            if (result != CUDA_ERROR_NOT_READY || waited > time_limit_ - milliseconds_ / 1e3 + 0.3) return result;
            if (waited > 0.02) std::this_thread::sleep_for(std::chrono::microseconds(500));
        }
    }

    CUresult copy_rows(Pitched to, CUmemorytype to_type, Pitched from, CUmemorytype from_type, Extent extent) {
        CUDA_MEMCPY2D copy{};
        copy.dstMemoryType = to_type;
        copy.dstDevice = to.start;
        copy.dstHost = reinterpret_cast<void*>(to.start);
        copy.dstPitch = to.pitch;
        copy.srcMemoryType = from_type;
        copy.srcDevice = from.start;
        copy.srcHost = reinterpret_cast<const void*>(from.start);
        copy.srcPitch = from.pitch;
        copy.WidthInBytes = extent.width;
        copy.Height = extent.rows;
        return driver().cuMemcpy2DAsync(&copy, stream_);
    }

    CUresult enqueue(const Launch& launch) {
        CUfunction function = nullptr;
        CUresult result = driver().cuModuleGetFunction(&function, modules_.at(launch.module), launch.kernel.c_str());
        if (result == CUDA_SUCCESS && launch.dynamic_shared > 0) {
            // The worker has held it to the limit that the student set.
            result = driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                 static_cast<int>(launch.dynamic_shared));
        }
        if (result != CUDA_SUCCESS) return result;
        std::size_t bytes = launch.parameters.size();
        void* packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte*>(launch.parameters.data()),
                          CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
        return driver().cuLaunchKernel(function, launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x,
                                       launch.block.y, launch.block.z, launch.dynamic_shared, stream_, nullptr,
                                       bytes == 0 ? nullptr : packed);
    }

    CUresult enqueue(const Upload& upload) {
        const std::byte* from = &staging_[staged_];
        staged_ += upload.data.size();
        if (upload.extent.rows == 1)
            return driver().cuMemcpyHtoDAsync(upload.to.start, from, upload.data.size(), stream_);
        return copy_rows(upload.to, CU_MEMORYTYPE_DEVICE, {reinterpret_cast<Address>(from), upload.extent.width},
                         CU_MEMORYTYPE_HOST, upload.extent);
    }

    CUresult enqueue(const Copy& copy) {
        if (copy.extent.rows == 1)
            return driver().cuMemcpyDtoDAsync(copy.to.start, copy.from.start, copy.extent.width, stream_);
        return copy_rows(copy.to, CU_MEMORYTYPE_DEVICE, copy.from, CU_MEMORYTYPE_DEVICE, copy.extent);
    }

    CUresult enqueue(const Fill& fill) {
        if (fill.extent.rows == 1)
            return driver().cuMemsetD8Async(fill.to.start, fill.value, fill.extent.width, stream_);
        return driver().cuMemsetD2D8Async(fill.to.start, fill.to.pitch, fill.value, fill.extent.width, fill.extent.rows,
                                          stream_);
    }

    GpuMemory memory_;
    CUstream stream_;
    Instruments instruments_;
    CUevent start_ = make_event();
    CUevent stop_ = make_event();
    std::vector<CUmodule> modules_;
    std::span<std::byte> staging_;
    std::size_t staged_ = 0;
    double time_limit_ = 0;

    bool timed_ = false;
    bool cold_ = false;
    bool faulted_ = false;
    double milliseconds_ = 0;
    Observations seen_;
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(int index, const std::string& instruments) {
    return std::make_unique<DriverGpu>(index, instruments);
}

}  // namespace kgrade
