#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "problem/oracle_program/messages.hpp"
#include "problem/staff_build.hpp"
#include "problem/staff_process.hpp"
#include "system/job_limits.hpp"
#include "system/units.hpp"

namespace kgrade {

/// What staff's code is allowed on the smallest case. The first two grow with the case.
struct StaffLimits {
    double stalled_seconds = 10;  ///< Of processor time in which it gives no new element.
    std::uint64_t memory_bytes = 2 * gibibyte;
    /// On any case. The system answers a full memory by killing any process, so staff's code must fail before that.
    std::uint64_t most_memory_bytes = usable_memory_bytes() / 4 * 3;
    double asleep_seconds = 60;
    double seconds_between_reports = 1;  ///< Of its progress, where that is asked for.
};

/// One request to staff's code. The arrays that are lent to it must outlive it.
class StaffCall {
public:
    struct Passed {
        std::string name;
        oracle_program::Source source;
        const Array* values = nullptr;
        bool is_writable = false;
    };

    /// `when` is "n=8", for messages.
    StaffCall(oracle_program::Task task, std::string when) : request{.task = task}, when_(std::move(when)) {}

    /// Each of these adds the next array. Staff's code sees it in its `staff_element_type`.
    Passed& lend(std::string name, const Array& values);
    Passed& give(std::string name, Array values);
    Passed& zeros(std::string name, ElementType type, std::uint64_t count);
    /// A size, or else its values among `inputs`.
    Passed& argument(const Argument& one, const Sizes& sizes, const Arrays& inputs);

    [[nodiscard]] const std::string& when() const { return when_; }
    [[nodiscard]] const std::deque<Passed>& arrays() const { return arrays_; }

    oracle_program::Request request;  ///< The counts of what follows it, and the limits, are filled in when it is sent.
    std::span<const std::uint64_t> indices;
    std::string pattern;
    std::vector<oracle_program::Change> changes;
    double flops = 0;                              ///< That may come before the first new element.
    std::function<void(double share)> show_share;  ///< For an oracle; it may be empty.

private:
    std::string when_;
    std::deque<Passed> arrays_;
    std::deque<Array> owned_;
};

struct StaffReply {
    std::vector<std::vector<std::byte>> parcels;
    double seconds = 0;
};

/// An oracle, a generator or a checker, compiled once into the cache. It runs in child processes. Only those of an
/// oracle that takes a range, which is asked often, are kept between calls. Any other call finds its globals new.
class StaffProgram {
public:
    /// Throws an InputError if it does not compile.
    StaffProgram(const Toolchain& toolchain, StaffSource source, const StaffEntry& entry, const StaffLimits& limits);

    [[nodiscard]] const StaffSource& source() const { return source_; }
    /// Throws an OracleError that gives the file, the line and the cause.
    [[nodiscard]] StaffReply run(const StaffCall& call) const;

private:
    [[nodiscard]] oracle_program::Request completed_request(const StaffCall& call) const;
    void receive(StaffProcess& process, std::span<std::byte> data, const StaffCall& call) const;
    [[noreturn]] void fail(StaffProcess& process, const oracle_program::Reply& reply, const StaffCall& call) const;
    [[nodiscard]] std::unique_ptr<StaffProcess> take_process() const;

    StaffSource source_;
    std::string role_;
    StaffLimits limits_;
    std::filesystem::path program_;
    mutable std::mutex idle_guard_;
    mutable std::vector<std::unique_ptr<StaffProcess>> idle_;
};

}  // namespace kgrade
