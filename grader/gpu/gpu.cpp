#include "gpu/gpu.hpp"

#include <algorithm>
#include <utility>

#include "gpu/cards.hpp"
#include "gpu/cold_timer.hpp"
#include "gpu/faults.hpp"
#include "gpu/instruments.hpp"
#include "gpu/memory.hpp"
#include "gpu/operation_queue.hpp"
#include "system/clock.hpp"
#include "system/error.hpp"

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

/// Everything runs on one stream, the grader's kernels included, so nothing of the student's outlives its events.
class DriverGpu final : public Gpu {
public:
    DriverGpu(int index, const std::string& instruments)
        : memory_(enter_context(index)),
          stream_(make_stream()),
          limits_(card_limits(index)),
          instruments_(instruments, limits_, stream_),
          timer_(instruments_, limits_),
          copy_timer_(stream_),
          queue_(stream_) {
        require_working();
        timer_.clock_ghz();  // So that it knows the clock of a rested card.
    }

    [[nodiscard]] DeviceRange addresses() const override { return memory_.addresses(); }

    ModuleId load(const DeviceCode& code) override { return queue_.load(code); }

    std::optional<Range> symbol(ModuleId module, const std::string& name) override {
        return queue_.symbol(module, name);
    }

    void reset_variables(ModuleId module) override {
        finish();
        queue_.reload(module);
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
        Mapping& mapping = memory_.at(buffer);
        mapping.set_writable(true);
        instruments_.generate({buffer, mapping.buffer().bytes}, recipe);
    }

    void poison(Address buffer) override {
        Mapping& mapping = memory_.at(buffer);
        mapping.set_writable(true);
        instruments_.poison(mapping.mapped());
        instruments_.poison_elements({buffer, mapping.buffer().bytes}, mapping.buffer().type);
    }

    void fetch(Address from, std::span<std::byte> data) override {
        require(driver().cuMemcpyDtoHAsync(data.data(), from, data.size(), stream_), "copy");
        finish();
    }

    void set_time_limit(double seconds) override { limit_seconds_ = seconds; }

    void clear() override {
        finish();
        memory_.clear();
        queue_.clear();
    }

    /// A series of timed calls has a look before it and one after, and the one after may serve the next series too.
    double contention() override {
        constexpr double seconds_that_a_look_holds = 0.25;
        if (Clock::now() < alone_until_) return 0;
        const double share = instruments_.contention();
        if (share == 0) alone_until_ = deadline_in(seconds_that_a_look_holds);
        return share;
    }

    /// A case may take three quarters of a card, and its worker some more.
    [[nodiscard]] bool has_room_for_others() const override {
        constexpr double least_free_share = 0.9;
        std::size_t free = 0;
        std::size_t total = 0;
        require(driver().cuMemGetInfo(&free, &total), "tell its free memory");
        return static_cast<double>(free) >= least_free_share * static_cast<double>(total);
    }

    void resume_call() override {
        alone_until_ = {};
        if (timed_) timer_.resume();
    }

    Comparison compare(Address got, Address want, Address scale, const Bound& bound) override {
        const Buffer& buffer = memory_.at(got).buffer();
        const std::uint64_t count = buffer.bytes / size_of(buffer.type);
        return instruments_.compare(buffer.type, got, want, scale, count, bound);
    }

    Bytes gather(Address buffer, std::span<const std::uint64_t> indices) override {
        return instruments_.gather(buffer, size_of(memory_.at(buffer).buffer().type), indices);
    }

    void begin_call(CallMode mode) override {
        finish();
        memory_.drop_spares();
        memory_.protect_inputs();
        timed_ = mode == CallMode::timed;
        copies_apart_ = false;
        copy_timer_.reset();
        fault_.reset();
        if (timed_) {
            alone_until_ = {};
            timer_.begin(memory_.argument_ranges());
        } else {
            timer_.events().reset();
        }
    }

    void time_copies_apart() override { copies_apart_ = true; }

    bool run(std::span<const Operation> operations) override {
        // Off the clock, each operation is waited for, so that a fault has one owner.
        const std::size_t most_together = timed_ ? most_behind_gate : 1;
        while (!fault_ && !operations.empty()) {
            const std::span<const Operation> together =
                on_one_clock(operations.first(std::min(operations.size(), most_together)));
            const CUresult result = run_together(together);
            if (result != CUDA_SUCCESS) fault_ = finding_for(result, together, limit_seconds_);
            operations = operations.subspan(together.size());
        }
        return !fault_;
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        EventTimer& events = copies_apart_ ? copy_timer_ : timer_.events();
        require(events.enclose([&] { return queue_.queue_download(from, extent, data); }), "copy");
        finish();
        events.add_elapsed();
    }

    Observations end_call() override {
        if (fault_) return {.findings = {*fault_}};
        Observations seen{.milliseconds = timer_.events().milliseconds(),
                          .copy_milliseconds = copy_timer_.milliseconds()};
        if (timed_) seen.clock_ghz = timer_.clock_ghz();
        for (const auto& [start, mapping] : memory_.all()) {
            if (!mapping.buffer().holds_answers()) continue;
            std::optional<Finding> overrun = check_margins(mapping, instruments_);
            if (overrun) seen.findings.push_back(std::move(*overrun));
        }
        finish();  // Also has the driver print what kernels printed.
        return seen;
    }

private:
    /// What a card gets wrong later would be taken for a submission's fault.
    void require_working() {
        constexpr std::uint64_t moment_ns = 1000;
        const Mapping* trial = memory_.allocate({.role = BufferRole::input, .bytes = 1});
        if (trial == nullptr) throw MachineError("the GPU has no free memory; is something else using it?");
        memory_.protect_inputs();
        memory_.clear();
        if (instruments_.watch(moment_ns).total_ns == 0) throw MachineError("the GPU takes kernels, but runs none");
    }

    void finish() { require(driver().cuStreamSynchronize(stream_), "finish its work"); }

    [[nodiscard]] bool is_timed_apart(const Operation& operation) const {
        return copies_apart_ && std::holds_alternative<Upload>(operation.work);
    }

    /// The first operation, and those after it that are timed as it is.
    [[nodiscard]] std::span<const Operation> on_one_clock(std::span<const Operation> operations) const {
        const auto differs = [&](const Operation& one) { return is_timed_apart(one) != is_timed_apart(operations[0]); };
        return {operations.begin(), std::ranges::find_if(operations, differs)};
    }

    CUresult run_together(std::span<const Operation> operations) {
        queue_.stage_uploads(operations);
        const QueueWork queue_work = [&] { return queue_.queue(operations); };
        if (is_timed_apart(operations.front())) return copy_timer_.run(queue_work, limit_seconds_);
        if (timed_) return timer_.run(queue_work, limit_seconds_);
        return timer_.events().run(queue_work, limit_seconds_);
    }

    GpuMemory memory_;
    CUstream stream_;
    DeviceLimits limits_;
    Instruments instruments_;
    ColdTimer timer_;
    EventTimer copy_timer_;
    OperationQueue queue_;
    double limit_seconds_ = 0;
    Clock::time_point alone_until_;

    // Of the current call.
    bool timed_ = false;
    bool copies_apart_ = false;
    std::optional<Finding> fault_;
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(int index, const std::string& instruments) {
    return std::make_unique<DriverGpu>(index, instruments);
}

}  // namespace kgrade
