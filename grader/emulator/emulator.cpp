#include "emulator/emulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "emulator/checks/observers.hpp"
#include "emulator/instructions/stand_in.hpp"
#include "emulator/machine/sample.hpp"
#include "emulator/machine/scheduler.hpp"
#include "emulator/program/module.hpp"
#include "system/error.hpp"

namespace kgrade::emulator {
namespace {

/// Many blocks that each finish are wasteful, not endless, so a call may take this many times a block's limit.
constexpr std::uint64_t blocks_worth_per_call = 10;
constexpr std::uint64_t work_per_launch = 200;

class Emulator final : public Device {
public:
    explicit Emulator(const EmulatorOptions& options) : options_(options) {}

    ModuleId load(const DeviceCode& code) override {
        modules_.push_back(load_module(code, machine_.memory));
        return modules_.size() - 1;
    }

    std::optional<Range> symbol(ModuleId id, const std::string& name) override {
        const Module& module = *modules_.at(id);
        const auto number = module.variables.find(name);
        if (number == module.variables.end()) return std::nullopt;
        const auto placed = module.addresses.find(&module.syntax.variables[number->second]);
        if (placed == module.addresses.end()) return std::nullopt;
        return Range{placed->second, placed->first->bytes};
    }

    std::optional<Address> allocate(const Buffer& buffer) override {
        const Region* region = machine_.memory.allocate(Region::Kind::buffer, buffer);
        return region != nullptr ? std::optional(region->start) : std::nullopt;
    }

    void release(Address buffer) override { machine_.memory.release(buffer); }
    void generate(Address buffer, const Recipe& recipe) override { holder(buffer, 0).generate(recipe); }
    void poison(Address buffer) override { holder(buffer, 0).poison(); }

    void store(Address buffer, std::span<const std::byte> data) override {
        Region& region = holder(buffer, data.size());
        for_grader([&] { region.write(buffer - region.start, data); });
    }

    void fetch(Address from, std::span<std::byte> data) override {
        Region& region = holder(from, data.size());
        for_grader([&] { region.read(from - region.start, data); });
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        for (std::uint64_t row = 0; extent.width != 0 && row < extent.rows; ++row) {
            fetch(from.start + row * from.pitch, data.subspan(row * extent.width, extent.width));
        }
    }

    void begin_call(CallMode mode) override {
        machine_.sampled = mode == CallMode::sampled;
        if (!machine_.sampled) machine_.work_skipped = false;
        machine_.work = machine_.printed = 0;
        machine_.observers = make_observers(machine_);
        complete_ = true;
    }

    bool run(std::span<const Operation> operations) override {
        for (const Operation& operation : operations) {
            try {
                ++machine_.operations;
                std::visit([&](const auto& work) { perform(work); }, operation.work);
            } catch (const Unsupported& gap) {
                Finding finding = unsupported_finding(gap);
                finding.host_site = operation.host_site;
                machine_.log.add(std::move(finding));
                complete_ = false;
            } catch (const Halt&) {
                complete_ = false;
            }
            if (!complete_) break;
        }
        std::fflush(stdout);
        return complete_;
    }

    Observations end_call() override {
        Observations observations;
        if (complete_) observations.checks = {Check::bounds, Check::alignment};
        for (const auto& observer : machine_.observers) observer->call_ended(observations, complete_);
        machine_.observers.clear();
        observations.findings = machine_.log.take();
        const bool has_gaps =
            std::any_of(observations.findings.begin(), observations.findings.end(),
                        [](const Finding& finding) { return finding.kind == FindingKind::unsupported; });
        if (machine_.sampled || has_gaps) observations.checks.clear();
        return observations;
    }

private:
    Region& holder(Address address, std::uint64_t bytes) {
        Region* region = machine_.memory.nearest(address);
        if (region == nullptr || !region->holds(address, bytes)) {
            throw std::out_of_range("the emulator was given a range outside every buffer");
        }
        return *region;
    }

    /// Outside `run` there is no student to tell, so a limit is the grader's fault.
    template <class Action>
    static void for_grader(Action action) {
        try {
            action();
        } catch (const Unsupported& gap) {
            throw MachineError(fmt::format("the case is beyond the emulator's limit {}", name_of(gap.feature)));
        }
    }

    template <class Action>
    void for_each_row(Pitched to, Extent extent, Action action) {
        for (std::uint64_t row = 0; extent.width != 0 && row < extent.rows; ++row) {
            const Address address = to.start + row * to.pitch;
            Region& region = holder(address, extent.width);
            action(region, address - region.start, row);
        }
    }

    bool leaves_out(std::uint64_t bytes) {
        if (!machine_.sampled) return false;
        const bool too_much = bytes > sampled_bytes_per_copy || machine_.work >= sampled_work_per_call;
        machine_.work += too_much ? 0 : bytes / 4;
        machine_.work_skipped = machine_.work_skipped || too_much;
        return too_much;
    }

    /// Each row may make a page of its own.
    bool leaves_out(Extent extent) { return leaves_out(std::max<std::uint64_t>(extent.width, 1024) * extent.rows); }

    void perform(const Upload& upload) {
        if (leaves_out(upload.extent)) return;
        for_each_row(upload.to, upload.extent, [&](Region& region, std::uint64_t offset, std::uint64_t row) {
            region.write(offset, std::span(upload.data).subspan(row * upload.extent.width, upload.extent.width));
        });
    }

    void perform(const Fill& fill) {
        const Region* target = machine_.memory.nearest(fill.to.start);
        const bool is_free = target != nullptr && target->buffer.bytes == fill.extent.width;
        if (!is_free && leaves_out(fill.extent)) return;
        for_each_row(fill.to, fill.extent, [&](Region& region, std::uint64_t offset, std::uint64_t) {
            region.fill(offset, fill.extent.width, fill.value);
        });
    }

    void perform(const Copy& copy) {
        if (leaves_out(copy.extent)) return;
        for_each_row(copy.to, copy.extent, [&](Region& region, std::uint64_t offset, std::uint64_t row) {
            const Address from = copy.from.start + row * copy.from.pitch;
            Region& source = holder(from, copy.extent.width);
            region.copy(offset, source, from - source.start, copy.extent.width);
        });
    }

    void perform(const Launch& launch) {
        if (launch.block.volume() == 0 || launch.block.volume() > 1024 || launch.dynamic_shared >= shared_spacing / 2) {
            throw std::invalid_argument("the emulator was given a launch that no card accepts");
        }
        if (launch.grid.volume() == 0 || leaves_out(0)) return;
        auto program = programs_.find({launch.module, launch.kernel});
        if (program == programs_.end()) {
            Program linked = link(*modules_.at(launch.module), launch.kernel);
            program = programs_.try_emplace({launch.module, launch.kernel}, std::move(linked)).first;
        }
        Grid grid(machine_, program->second, launch, std::max(options_.multiprocessors, 1));
        machine_.work += work_per_launch + grid.program.code.size() / 8;
        WorkLimits limits{options_.instruction_limit, options_.instruction_limit * blocks_worth_per_call};
        if (machine_.sampled) {
            grid.sample = sample_of(launch.grid.volume());
            limits.total = std::min(machine_.work + sampled_work_per_launch, sampled_work_per_call);
        }
        grid.notify(&Observer::launch_began, grid);
        try {
            run_grid(grid, limits);
            if (machine_.sampled && grid.sample.size() < launch.grid.volume()) machine_.work_skipped = true;
        } catch (const SampleEnd&) {
            machine_.work_skipped = true;
        } catch (...) {
            grid.notify(&Observer::launch_ended, grid);
            throw;
        }
        grid.notify(&Observer::launch_ended, grid);
    }

    EmulatorOptions options_;
    Machine machine_;
    std::vector<std::unique_ptr<Module>> modules_;
    std::map<std::pair<ModuleId, std::string>, Program> programs_;
    bool complete_ = true;
};

}  // namespace
}  // namespace kgrade::emulator

std::unique_ptr<kgrade::Device> kgrade::make_emulator(const EmulatorOptions& options) {
    return std::make_unique<emulator::Emulator>(options);
}
