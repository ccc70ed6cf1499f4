#include "emulator/emulator.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "emulator/checks/observers.hpp"
#include "emulator/checks/progress.hpp"
#include "emulator/linker/linker.hpp"
#include "emulator/linker/loader.hpp"
#include "emulator/machine/sample.hpp"
#include "emulator/machine/scheduler.hpp"
#include "emulator/machine/subjects.hpp"
#include "emulator/reach/reach.hpp"
#include "emulator/survey/call_survey.hpp"
#include "emulator/trace/tracer.hpp"
#include "protocol/limits.hpp"
#include "system/error.hpp"

namespace kgrade::emulator {
namespace {

/// Many blocks that each finish are wasteful, not endless, so a call may take this many times a block's limit.
constexpr std::uint64_t blocks_worth_per_call = 10;
constexpr std::uint64_t fair_tries_per_limit = 20;
constexpr std::uint64_t users_tries_per_limit = 100;
constexpr std::uint64_t work_per_launch = 200;
constexpr std::uint64_t launched_instructions_per_work = 8;
constexpr std::uint64_t copied_bytes_per_work = 4;
/// Each row of a copy may make a page of its own, so it counts for at least this.
constexpr std::uint64_t least_bytes_per_row = 1024;

/// A smaller grid is as quickly run as searched for idle blocks.
constexpr std::uint64_t fewest_warps_to_study = 4096;
/// A fixed grid of 65,535 blocks that stride is an old habit, and no mistake.
constexpr std::uint64_t fewest_blocks_to_warn = 65'537;
constexpr std::uint64_t least_excess_to_warn = 8;

/// Where a range that the worker has checked lies.
struct Location {
    Region& region;
    std::uint64_t offset;
};

/// Outside `run` there is no student to tell, so the limit on memory is the grader's fault.
[[noreturn]] void throw_memory_limit() {
    throw MachineError("the emulator does not support touching more than 1 GiB of device memory");
}

void require_launchable(const Launch& launch) {
    const std::uint64_t threads = launch.block.volume();
    const bool block_fits = threads > 0 && threads <= max_block_threads;
    const bool shared_memory_fits = launch.dynamic_shared < shared_spacing / 2;
    if (!block_fits || !shared_memory_fits) {
        throw std::invalid_argument("the emulator was given a launch that no card accepts");
    }
}

class Emulator final : public Device {
public:
    explicit Emulator(const EmulatorOptions& options) : options_(options) {
        machine_.memory.make_room(options.memory_bytes);
    }

    ModuleId load(const DeviceCode& code) override {
        machine_.modules.push_back(load_module(code, machine_.memory));
        return machine_.modules.size() - 1;
    }

    std::optional<Range> symbol(ModuleId id, const std::string& name) override {
        const Module& module = *machine_.modules.at(id);
        const ptx::Variable* variable = module.find_variable(name);
        if (variable == nullptr) return std::nullopt;
        const std::optional<Address> address = module.address_of(variable);
        if (!address) return std::nullopt;
        return Range{*address, variable->bytes};
    }

    void reset_variables(ModuleId id) override { initialise_variables(*machine_.modules.at(id), machine_.memory); }

    std::optional<Address> allocate(const Buffer& buffer) override {
        const Region* region = machine_.memory.allocate(Region::Kind::buffer, buffer);
        if (region == nullptr) return std::nullopt;
        return region->start;
    }

    void release(Address buffer) override {
        const Region* region = machine_.memory.nearest(buffer);
        if (region == nullptr || region->start != buffer) return;
        for (const auto& observer : machine_.observers) observer->buffer_released(*region);
        machine_.memory.release(buffer);
    }

    void generate(Address buffer, const Recipe& recipe) override { locate(buffer, 0).region.generate(recipe); }
    void poison(Address buffer) override { locate(buffer, 0).region.poison(); }

    void store(Address buffer, std::span<const std::byte> data) override {
        const Location to = locate(buffer, data.size());
        try {
            to.region.write(to.offset, data);
        } catch (const Unsupported&) {
            throw_memory_limit();
        }
    }

    void fetch(Address address, std::span<std::byte> data) override {
        const Location from = locate(address, data.size());
        try {
            from.region.read(from.offset, data);
        } catch (const Unsupported&) {
            throw_memory_limit();
        }
    }

    void begin_download(const CopyToHost& copy) override {
        if (survey_) survey_->count_download(copy);
        for (const auto& observer : machine_.observers) observer->download_began(copy);
    }

    bool note_host_touch(const HostTouch& touch) override {
        bool contested = false;
        for (const auto& observer : machine_.observers) observer->host_touched(touch, contested);
        return contested;
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        for (std::uint64_t row = 0; row < rows_of(extent); ++row) {
            fetch(from.start + row * from.pitch, data.subspan(row * extent.width, extent.width));
        }
    }

    void begin_call(CallMode mode) override {
        machine_.sampled = mode == CallMode::sampled || mode == CallMode::surveyed;
        if (mode != CallMode::sampled) machine_.work_skipped = false;
        machine_.work = 0;
        machine_.printed_bytes = 0;
        machine_.observers = make_observers(machine_, sketches_, machine_.log);
        if (options_.is_users_own) machine_.observers.push_back(watch_unset_copies(machine_, machine_.log));
        if (options_.tell_progress) machine_.observers.push_back(watch_progress(machine_, options_.tell_progress));
        complete_ = true;
        if (mode == CallMode::traced) {
            std::unique_ptr<Follower> follower = follow_values(machine_);
            machine_.follower = follower.get();
            machine_.observers.clear();
            machine_.observers.push_back(std::move(follower));
        }
        if (mode == CallMode::surveyed) {
            machine_.observers.clear();
            survey_.emplace(machine_, sketches_);
        }
    }

    bool run(std::span<const Operation> operations) override {
        if (options_.is_users_own) machine_.printed_bytes = 0;
        for (const Operation& operation : operations) {
            if (!attempt(operation)) complete_ = false;
            if (!complete_) break;
        }
        std::fflush(stdout);
        return complete_;
    }

    Observations end_call() override {
        if (survey_) return end_survey();
        Observations observations;
        if (complete_) observations.checks = {Check::bounds, Check::alignment};
        for (const auto& observer : machine_.observers) observer->call_ended(observations, complete_);
        machine_.observers.clear();
        machine_.follower = nullptr;

        observations.findings = machine_.log.take();
        const bool saw_everything = !machine_.sampled && !has_kind(observations.findings, FindingKind::unsupported);
        if (!saw_everything) observations.checks.clear();
        return observations;
    }

private:
    Observations end_survey() {
        Observations observations;
        if (complete_) observations.counts = std::make_shared<CallCounts>(survey_->counts());
        machine_.observers.clear();
        machine_.log.take();
        survey_.reset();
        return observations;
    }

    /// Rows with no bytes are no work, however many they are.
    static std::uint64_t rows_of(Extent extent) { return extent.width == 0 ? 0 : extent.rows; }

    Location locate(Address address, std::uint64_t bytes) {
        Region* region = machine_.memory.nearest(address);
        if (region == nullptr || !region->holds(address, bytes)) {
            throw std::out_of_range("the emulator was given a range outside every buffer");
        }
        return {*region, address - region->start};
    }

    Location locate_row(Pitched rows, Extent extent, std::uint64_t row) {
        return locate(rows.start + row * rows.pitch, extent.width);
    }

    /// False if it was cut short.
    bool attempt(const Operation& operation) {
        ++machine_.operations;
        host_site_ = operation.host_site;
        try {
            for (const auto& observer : machine_.observers) observer->operation_began(operation);
            if (survey_) survey_->count_operation(operation);
            std::visit([&](const auto& work) { perform(work); }, operation.work);
            return true;
        } catch (const Unsupported& gap) {
            Finding finding = gap_finding(gap);
            finding.host_site = operation.host_site;
            machine_.log.add(std::move(finding));
            return false;
        } catch (const Halt&) {
            return false;
        }
    }

    [[nodiscard]] bool sample_is_spent() const { return machine_.sampled && machine_.work >= sampled_work_per_call; }

    /// False for a copy or a fill that a sampled call leaves out. The others count as its work.
    bool admit(Extent extent) {
        if (!machine_.sampled) return true;
        const std::uint64_t bytes = std::max(extent.width, least_bytes_per_row) * extent.rows;
        if (bytes > sampled_bytes_per_copy || sample_is_spent()) {
            machine_.work_skipped = true;
            return false;
        }
        machine_.work += bytes / copied_bytes_per_work;
        return true;
    }

    void perform(const Upload& upload) {
        if (!admit(upload.extent)) return;
        const std::uint64_t width = upload.extent.width;
        for (std::uint64_t row = 0; row < rows_of(upload.extent); ++row) {
            const Location to = locate_row(upload.to, upload.extent, row);
            to.region.write(to.offset, std::span(upload.data).subspan(row * width, width));
        }
    }

    void perform(const Fill& fill) {
        // Filling all of a region touches no page, so it costs nothing.
        const Region* target = machine_.memory.nearest(fill.to.start);
        const bool fills_region = target != nullptr && target->buffer.bytes == fill.extent.width;
        if (!fills_region && !admit(fill.extent)) return;
        for (std::uint64_t row = 0; row < rows_of(fill.extent); ++row) {
            const Location to = locate_row(fill.to, fill.extent, row);
            to.region.fill(to.offset, fill.extent.width, fill.value);
        }
    }

    void perform(const Copy& copy) {
        if (!admit(copy.extent)) return;
        for (std::uint64_t row = 0; row < rows_of(copy.extent); ++row) {
            const Location to = locate_row(copy.to, copy.extent, row);
            const Location from = locate_row(copy.from, copy.extent, row);
            to.region.copy(to.offset, from.region, from.offset, copy.extent.width);
        }
    }

    void perform(const Launch& launch) {
        require_launchable(launch);
        if (launch.grid.volume() == 0) return;
        if (survey_) return survey_->count_launch(program_for(launch), launch);
        if (sample_is_spent()) {
            machine_.work_skipped = true;
            return;
        }

        Grid grid(machine_, program_for(launch), launch, multiprocessors());
        machine_.work += work_per_launch + grid.program.code.size() / launched_instructions_per_work;
        leave_out_idle_blocks(grid);
        const std::uint64_t blocks = grid.extents.volume();
        if (machine_.sampled) grid.sample = sample_of(blocks);

        grid.notify(&Observer::launch_began, grid);
        try {
            run_grid(grid, work_limits());
            if (machine_.sampled && grid.sample.size() < blocks) machine_.work_skipped = true;
        } catch (const SampleEnd&) {
            machine_.work_skipped = true;
        } catch (...) {
            grid.notify(&Observer::launch_ended, grid);
            throw;
        }
        grid.notify(&Observer::launch_ended, grid);
    }

    /// The first idle block along each axis still runs, since a read that no guard covers shows there.
    void leave_out_idle_blocks(Grid& grid) {
        const Launch& launch = grid.launch;
        const std::uint64_t blocks = launch.grid.volume();
        if (launch.cooperative || blocks < fewest_warps_to_study / grid.warps_per_block()) return;
        const Sketch& sketch = sketches_.of(*grid.program.module, launch.kernel);
        const Dim3 effective = effective_blocks(sketch, launch, machine_.work);
        grid.extents = {std::min(effective.x + 1, launch.grid.x), std::min(effective.y + 1, launch.grid.y),
                        std::min(effective.z + 1, launch.grid.z)};

        if (blocks < fewest_blocks_to_warn || blocks / effective.volume() < least_excess_to_warn) return;
        // A kernel that writes nothing, such as a stub, says nothing about its grid.
        if (write_reach_of(sketch, launch, machine_.work).writes.empty()) return;
        machine_.log.add({.cause = Cause::idle_blocks,
                          .subject = {.launch = launch_of(grid)},
                          .evidence = Amount{effective.volume()},
                          .host_site = host_site_});
    }

    /// A kernel is linked at its first launch.
    const Program& program_for(const Launch& launch) {
        const std::pair key(launch.module, launch.kernel);
        const auto known = programs_.find(key);
        if (known != programs_.end()) return known->second;
        return programs_.emplace(key, link(*machine_.modules.at(launch.module), launch.kernel)).first->second;
    }

    [[nodiscard]] Multiprocessors multiprocessors() const {
        return {.count = static_cast<std::uint32_t>(std::max(options_.multiprocessors, 1)),
                .warps = static_cast<std::uint32_t>(options_.warps_per_multiprocessor)};
    }

    [[nodiscard]] WorkLimits work_limits() const {
        WorkLimits limits{.per_block = options_.instruction_limit,
                          .total = options_.instruction_limit * blocks_worth_per_call};
        limits.fair_try = limits.total / (options_.is_users_own ? users_tries_per_limit : fair_tries_per_limit);
        if (machine_.sampled) limits.total = std::min(machine_.work + sampled_work_per_launch, sampled_work_per_call);
        return limits;
    }

    EmulatorOptions options_;
    Sketches sketches_;  ///< Outlives the machine's observers.
    Machine machine_;
    std::map<std::pair<ModuleId, std::string>, Program> programs_;
    std::optional<CallSurvey> survey_;  ///< During a surveyed call.
    std::uint64_t host_site_ = 0;       ///< Of the operation at hand.
    bool complete_ = true;              ///< No operation of this call has been cut short.
};

}  // namespace

}  // namespace kgrade::emulator

std::unique_ptr<kgrade::Device> kgrade::make_emulator(const EmulatorOptions& options) {
    return std::make_unique<emulator::Emulator>(options);
}
