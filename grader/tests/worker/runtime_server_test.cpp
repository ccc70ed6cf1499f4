// Each check that the worker makes on a program's requests, with the nearest request that it lets through.
#include "worker/runtime_server.hpp"

#include <doctest/doctest.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <thread>

#include "device/card_limits.hpp"
#include "device/card_models.hpp"
#include "protocol/address_space.hpp"
#include "system/descriptor.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t buffer_bytes = 64;
constexpr std::uint64_t scratch_limit = mebibyte;
constexpr std::uint64_t buffer_spacing = gibibyte;

constexpr Address input_start = device_range_start;
constexpr Address output_start = input_start + buffer_spacing;
constexpr Address variable_start = output_start + buffer_spacing;
constexpr Address first_scratch = variable_start + buffer_spacing;

/// The kernels below, by their places.
enum KernelId : wire::Word { plain, bounded, hungry, from_cub, not_understood, first_unknown_id };

const ProgramCode served_code{
    .ptx = R"(
        .entry plain(.param .u64 pointer) {}
        .entry bounded() .maxntid 128 {}
        .entry hungry() {}
        .entry from_cub() { .loc 1 1 1 }
        .entry not_understood(.param .texref image) {}
        .file 1 "/cuda/include/cub/cub.cuh")",
    .resources =
        "ptxas info    : Function properties for hungry\n"
        "ptxas info    : Used 128 registers, 1024 bytes smem\n",
};

/// Runs nothing, and counts what reaches it.
class CountingDevice final : public Device {
public:
    std::size_t operations = 0;
    std::size_t followed = 0;  ///< Those that have a precedence.

    ModuleId load(const DeviceCode& /*code*/) override { return 0; }

    std::optional<Range> symbol(ModuleId /*module*/, const std::string& name) override {
        if (name != "table") return std::nullopt;
        return Range{.start = variable_start, .bytes = buffer_bytes};
    }

    std::optional<Address> allocate(const Buffer& /*buffer*/) override {
        const Address start = next_scratch_;
        next_scratch_ += buffer_spacing;
        return start;
    }

    bool run(std::span<const Operation> queue) override {
        operations += queue.size();
        for (const Operation& operation : queue) followed += operation.precedence.has_value();
        return true;
    }

    void release(Address /*buffer*/) override {}
    void store(Address /*buffer*/, std::span<const std::byte> /*data*/) override {}
    void generate(Address /*buffer*/, const Recipe& /*recipe*/) override {}
    void poison(Address /*buffer*/) override {}
    void fetch(Address /*from*/, std::span<std::byte> /*data*/) override {}
    void begin_call(CallMode /*mode*/) override {}
    void download(Pitched /*from*/, Extent /*extent*/, std::span<std::byte> /*data*/) override {}
    Observations end_call() override { return {}; }

private:
    Address next_scratch_ = first_scratch;
};

/// One call of a `solve` whose requests are written beforehand. It has an input and an output.
class ScriptedCall {
public:
    CallOrder order{.arguments = {{.buffer = 0}, {.buffer = 1}}, .seconds = 60};
    CountingDevice device;
    CallReport report;
    std::uint64_t site = 1;  ///< Of the requests that follow.

    ScriptedCall() { send(wire::AwaitArguments{}); }

    template <class Fields>
    void send(const Fields& fields, std::string_view payload = {}) {
        send_header(fields, payload.size());
        append(std::as_bytes(std::span(payload)));
    }

    template <class Fields>
    void send_header(const Fields& fields, std::uint64_t payload_bytes) {
        wire::Request request{.call = Fields::call, .site = site, .payload_bytes = payload_bytes};
        request.fields.store(fields);
        append(wire_bytes(request));
    }

    void append(std::span<const std::byte> bytes) { script_.insert(script_.end(), bytes.begin(), bytes.end()); }

    /// Lets `solve` return. Gives the stored names of the findings' causes, separated by spaces.
    std::string finish() {
        send(wire::AwaitArguments{});
        serve();
        std::string names;
        for (const Finding& finding : report.seen.findings) {
            if (!names.empty()) names += ' ';
            names += name_of(finding.cause);
        }
        return names;
    }

    /// After the script, the program is silent.
    void serve() {
        const DescriptorPair sockets = make_socket_pair();
        const std::jthread sender([&] { send_all(sockets.theirs.get(), script_); });
        const std::jthread reader([&] {
            std::array<std::byte, 4 * kibibyte> replies{};
            while (receive_all(sockets.theirs.get(), replies) == Transfer::done) continue;
        });
        const std::vector<PlacedBuffer> buffers{
            {.buffer = {.name = "a", .role = BufferRole::input, .bytes = buffer_bytes}, .start = input_start},
            {.buffer = {.name = "c", .role = BufferRole::output, .bytes = buffer_bytes}, .start = output_start},
        };
        const ProgramRules rules{.scratch_bytes = scratch_limit};
        // The threads end only once the socket is shut, so no exception may pass that by.
        CHECK_NOTHROW({
            RuntimeServer server(device, limits_of(typical_card(80)), rules, served_code, sockets.ours.get());
            report = server.call(order, buffers);
        });
        shutdown(sockets.ours.get(), SHUT_RDWR);
    }

private:
    Bytes script_;
};

template <class Fields>
std::string causes_for(const Fields& fields, std::string_view payload = {}) {
    ScriptedCall call;
    call.send(fields, payload);
    return call.finish();
}

wire::Fill fill_of(Address start, std::uint64_t bytes) { return {.to = {start, bytes}, .extent = {bytes, 1}}; }

wire::Copy copy_of(Address to, Address from, std::uint64_t bytes) {
    return {.to = {to, bytes}, .from = {from, bytes}, .extent = {bytes, 1}};
}

wire::Upload upload_of(Address to, std::uint64_t bytes) { return {.to = {to, bytes}, .extent = {bytes, 1}}; }

wire::Download download_of(Address from, std::uint64_t bytes) { return {.from = {from, bytes}, .extent = {bytes, 1}}; }

wire::Launch launch_of(wire::Word kernel, wire::Dim3 grid, wire::Dim3 block, wire::Word dynamic_shared = 0) {
    return {.kernel = kernel, .grid = grid, .block = block, .dynamic_shared = dynamic_shared};
}

constexpr wire::Dim3 single{1, 1, 1};

}  // namespace

TEST_CASE("a range must lie within one allocation") {
    CHECK(causes_for(fill_of(output_start, buffer_bytes)) == "");
    CHECK(causes_for(fill_of(output_start + 1, buffer_bytes)) == "transfer_overrun");
    CHECK(causes_for(fill_of(output_start + buffer_bytes, 1)) == "transfer_overrun");
    CHECK(causes_for(fill_of(output_start + buffer_bytes + 1, 1)) == "transfer_unallocated");
    CHECK(causes_for(fill_of(input_start - 1, 1)) == "transfer_given_host_pointer");

    CHECK(causes_for(copy_of(output_start, input_start, buffer_bytes)) == "");
    CHECK(causes_for(copy_of(output_start + 1, input_start, buffer_bytes)) == "transfer_overrun");
    CHECK(causes_for(copy_of(output_start, input_start + 1, buffer_bytes)) == "transfer_overrun");
    CHECK(causes_for(download_of(input_start, buffer_bytes)) == "");
    CHECK(causes_for(download_of(input_start, buffer_bytes + 1)) == "transfer_overrun");
    CHECK(causes_for(upload_of(output_start + buffer_bytes - 2, 2), "ab") == "");
    CHECK(causes_for(upload_of(output_start + buffer_bytes - 1, 2), "ab") == "transfer_overrun");
}

TEST_CASE("rows may not be empty, overlap, or wrap round") {
    const auto causes_for_rows = [](std::uint64_t pitch, std::uint64_t width, std::uint64_t rows) {
        return causes_for(wire::Fill{.to = {output_start, pitch}, .extent = {width, rows}});
    };
    CHECK(causes_for_rows(20, 4, 4) == "");
    CHECK(causes_for_rows(20, 5, 4) == "transfer_overrun");
    CHECK(causes_for_rows(4, 0, 1) == "transfer_overrun");
    CHECK(causes_for_rows(0, 4, 0) == "transfer_overrun");
    CHECK(causes_for_rows(3, 4, 2) == "transfer_overrun");
    CHECK(causes_for_rows(std::uint64_t{1} << 63, 4, 3) == "transfer_overrun");
    CHECK(causes_for_rows(UINT64_MAX, 4, 2) == "transfer_overrun");
}

TEST_CASE("an input cannot be written, and no argument can be freed") {
    CHECK(causes_for(fill_of(input_start, 1)) == "transfer_writes_input");
    CHECK(causes_for(copy_of(input_start, output_start, 1)) == "transfer_writes_input");
    CHECK(causes_for(upload_of(input_start, 1), "a") == "transfer_writes_input");
    CHECK(causes_for(wire::Release{input_start}) == "frees_argument");
    CHECK(causes_for(wire::Release{output_start}) == "frees_argument");
}

TEST_CASE_FIXTURE(ScriptedCall, "scratch can be used until it is freed, and freed once") {
    send(wire::Allocate{buffer_bytes});
    send(fill_of(first_scratch, buffer_bytes));
    send(wire::Release{first_scratch});
    send(wire::Release{first_scratch});
    send(fill_of(first_scratch, buffer_bytes));
    CHECK(finish() == "bad_free transfer_unallocated");
    CHECK(device.operations == 1);
}

TEST_CASE_FIXTURE(ScriptedCall, "a variable can be written once it is found, but not freed") {
    send(wire::FindSymbol{}, "table");
    send(fill_of(variable_start, buffer_bytes));
    send(wire::Release{variable_start});
    send(wire::FindSymbol{}, "other");
    CHECK(finish() == "bad_free unknown_symbol");
    CHECK(device.operations == 1);
}

TEST_CASE_FIXTURE(ScriptedCall, "the limit on device memory counts what is not yet freed") {
    send(wire::Allocate{scratch_limit});
    send(wire::Release{first_scratch});
    send(wire::Allocate{scratch_limit});
    send(wire::Allocate{1});
    REQUIRE(finish() == "device_memory_limit");
    CHECK(evidence_of<Limit>(report.seen.findings[0]).requested == 1);
}

TEST_CASE_FIXTURE(ScriptedCall, "the number of allocations is limited") {
    for (std::size_t count = 0; count < allocation_limit; ++count) send(wire::Allocate{1});
    CHECK(finish() == "allocation_limit");
}

TEST_CASE_FIXTURE(ScriptedCall, "an allocation counts as an operation, and past their limit nothing runs") {
    for (std::uint64_t count = 0; count < operation_limit; ++count) send(fill_of(output_start, 1));
    send(wire::Allocate{1});
    CHECK(finish() == "runtime_call_limit");
    CHECK(report.operations == operation_limit);
    CHECK(device.operations == 0);
}

TEST_CASE("a launch must fit the card and its kernel") {
    CHECK(causes_for(launch_of(bounded, {max_grid_x, max_grid_yz, max_grid_yz}, {2, 1, 64})) == "");
    CHECK(causes_for(launch_of(bounded, single, {0, 1, 1})) == "bad_block");
    CHECK(causes_for(launch_of(bounded, single, {1, 1, 65})) == "bad_block");
    CHECK(causes_for(launch_of(bounded, single, {33, 32, 1})) == "bad_block");
    CHECK(causes_for(launch_of(bounded, single, {(wire::Word{1} << 32) + 1, 1, 1})) == "bad_block");
    CHECK(causes_for(launch_of(bounded, {wire::Word{max_grid_x} + 1, 1, 1}, single)) == "grid_too_large");
    CHECK(causes_for(launch_of(bounded, {1, max_grid_yz + 1, 1}, single)) == "grid_too_large");
    CHECK(causes_for(launch_of(bounded, {1, 1, max_grid_yz + 1}, single)) == "grid_too_large");
    CHECK(causes_for(launch_of(bounded, {0, 1, 1}, single)) == "empty_grid");
    CHECK(causes_for(launch_of(bounded, single, {129, 1, 1})) == "past_launch_bounds");

    CHECK(causes_for(launch_of(hungry, single, {512, 1, 1}, 47 * kibibyte)) == "");
    CHECK(causes_for(launch_of(hungry, single, {513, 1, 1})) == "too_many_registers");
    CHECK(causes_for(launch_of(hungry, single, single, 47 * kibibyte + 1)) == "too_much_dynamic_shared");
    CHECK(causes_for(launch_of(hungry, single, single, wire::Word{1} << 32)) == "too_much_dynamic_shared");
    CHECK(causes_for(launch_of(from_cub, single, single)) == "forbidden_thrust_or_cub");
}

TEST_CASE_FIXTURE(ScriptedCall, "a refused launch does not run, and the call goes on") {
    send(launch_of(bounded, single, {129, 1, 1}));
    send(launch_of(bounded, single, {128, 1, 1}));
    CHECK(finish() == "past_launch_bounds");
    CHECK(report.end == CallEnd::returned);
    CHECK(report.launches == 2);
    CHECK(device.operations == 1);
}

TEST_CASE_FIXTURE(ScriptedCall,
                  "more shared memory can be asked for, up to what the card has beside the kernel's own") {
    const wire::Word most = limits_of(typical_card(80)).shared_per_block_opt_in - kibibyte;
    send(wire::SetSharedLimit{.kernel = hungry, .bytes = most});
    send(launch_of(hungry, single, single, most));
    CHECK(finish() == "");
    CHECK(causes_for(wire::SetSharedLimit{.kernel = hungry, .bytes = most + 1}) == "shared_opt_in_too_large");
    CHECK(causes_for(wire::SetSharedLimit{.kernel = hungry, .bytes = UINT64_MAX}) == "shared_opt_in_too_large");
}

TEST_CASE("a kernel that was not compiled is the student's fault, and a header that is not understood nobody's") {
    CHECK(causes_for(wire::DescribeKernel{}, "plain") == "");
    CHECK(causes_for(wire::DescribeKernel{}, "absent") == "kernel_not_compiled");
    CHECK(causes_for(wire::DescribeKernel{}, "not_understood") == "unsupported_parameters");
    CHECK(causes_for(launch_of(not_understood, single, single)) == "unsupported_parameters");
}

TEST_CASE("the requests about managed memory reach no other memory") {
    const std::string word = "1234";
    CHECK(causes_for(wire::Refresh{{input_start, 4}}, word) == "malformed_message");
    CHECK(causes_for(wire::WriteBack{output_start}, word) == "malformed_message");
    CHECK(causes_for(wire::Touch{{output_start, 4}, 0, {output_start, 4}}) == "malformed_message");
    const auto after_allocating = [](const auto& request, std::string_view payload) {
        ScriptedCall call;
        call.send(wire::Allocate{.bytes = 8, .kind = wire::MemoryKind::managed});
        call.send(request, payload);
        return call.finish();
    };
    CHECK(after_allocating(wire::Refresh{{first_scratch + 4, 4}}, word) == "");
    CHECK(after_allocating(wire::Refresh{{first_scratch, 8}}, word) == "malformed_message");
    CHECK(after_allocating(wire::Refresh{{first_scratch + 5, 4}}, word) == "transfer_overrun");
    CHECK(after_allocating(wire::WriteBack{first_scratch + 5}, word) == "transfer_overrun");
    CHECK(after_allocating(wire::Touch{{first_scratch, 1}, 0, {first_scratch, 9}}, "") == "transfer_overrun");
    CHECK(causes_for(wire::Allocate{.bytes = 8, .kind = wire::MemoryKind{99}}) == "malformed_message");
}

TEST_CASE("managed memory counts towards the limit on device memory, until a reset") {
    const wire::Allocate all{.bytes = scratch_limit, .kind = wire::MemoryKind::managed};
    ScriptedCall call;
    call.send(all);
    call.send(wire::ResetDevice{});
    call.send(all);
    call.send(wire::Allocate{.bytes = 1, .kind = wire::MemoryKind::pinned_unused});
    call.send(fill_of(output_start, 1));
    call.send(wire::Allocate{.bytes = 1, .kind = wire::MemoryKind::pinned});
    CHECK(call.finish() == "device_memory_limit");
    CHECK(call.device.operations == 1);
}

TEST_CASE("a request that the runtime would never send is malformed") {
    CHECK(causes_for(launch_of(plain, single, single), "12345678") == "");
    CHECK(causes_for(launch_of(plain, single, single), "1234567") == "malformed_message");
    CHECK(causes_for(launch_of(first_unknown_id, single, single)) == "malformed_message");
    CHECK(causes_for(wire::SetSharedLimit{.kernel = first_unknown_id}) == "malformed_message");
    CHECK(causes_for(wire::CountResidentBlocks{.kernel = first_unknown_id}) == "malformed_message");
    CHECK(causes_for(wire::Allocate{0}) == "malformed_message");
    CHECK(causes_for(wire::Synchronize{}, "payload") == "malformed_message");
    CHECK(causes_for(wire::Synchronize{.with = wire::Awaited{99}}) == "malformed_message");
    CHECK(causes_for(upload_of(output_start, 2), "abc") == "malformed_message");
    CHECK(causes_for(wire::FindSymbol{}, std::string(64 * kibibyte + 1, 'a')) == "malformed_message");
    CHECK(causes_for(wire::ReportFault{.fault = wire::HostFault{99}}) == "malformed_message");

    ScriptedCall call;
    call.append(wire_bytes(wire::Request{.call = wire::Call{99}, .site = 1}));
    REQUIRE(call.finish() == "malformed_message");
    CHECK(call.report.end == CallEnd::stopped);
    CHECK(call.report.seen.findings[0].host_site == 0);
}

TEST_CASE("a signal in the host code is told apart by its address") {
    const auto causes_for_signal = [](wire::Word signal, Address address) {
        return causes_for(wire::ReportFault{.fault = wire::HostFault::signal, .signal = signal, .address = address});
    };
    CHECK(causes_for_signal(SIGSEGV, output_start) == "host_uses_device_pointer");
    CHECK(causes_for_signal(SIGSEGV, 8) == "host_null_pointer");
    CHECK(causes_for_signal(SIGSEGV, mebibyte) == "host_invalid_address");
    CHECK(causes_for_signal(SIGFPE, 0) == "host_division_by_zero");
    CHECK(causes_for_signal(SIGABRT, 0) == "host_abort");
    CHECK(causes_for_signal(SIGILL, 0) == "host_invalid_instruction");
}

TEST_CASE_FIXTURE(ScriptedCall, "what is sent after a read-back is counted, and nothing before it") {
    send(upload_of(output_start, 4), "abcd");
    site = 7;
    send(download_of(input_start, 16));
    site = 8;
    send(download_of(input_start, 16));
    send(upload_of(output_start, 2), "ab");
    CHECK(finish() == "");
    CHECK(report.bytes_read_back == 32);
    CHECK(report.read_back_site == 7);
    CHECK(report.bytes_sent_after == 2 + sizeof(Address));
}

TEST_CASE_FIXTURE(ScriptedCall,
                  "a few bytes of the program's own after each launch steer a loop, and are not counted") {
    std::uint64_t counted = 0;
    send(wire::Allocate{buffer_bytes});
    SUBCASE("before any launch") {
        send(download_of(first_scratch, 4));
        counted = 4;
    }
    for (int round = 0; round < 3; ++round) {
        send(launch_of(bounded, single, single));
        send(download_of(first_scratch + 8, 8));
        send(download_of(first_scratch, 4));
    }
    SUBCASE("one more that fits") { send(download_of(first_scratch, 4)); }
    SUBCASE("one more that does not") {
        send(download_of(first_scratch, 5));
        counted = 5;
    }
    SUBCASE("an element of an argument") {
        send(download_of(output_start, 4));
        counted = 4;
    }
    CHECK(finish() == "");
    CHECK(report.bytes_read_back == counted);
}

TEST_CASE_FIXTURE(ScriptedCall, "another call's words steer a loop for as long as they last") {
    order.replayed = Bytes(6, std::byte{0x5A});
    send(wire::Allocate{buffer_bytes});
    for (int round = 0; round < 2; ++round) {
        send(launch_of(bounded, single, single));
        send(download_of(first_scratch, 4));
    }
    CHECK(finish() == "");
    REQUIRE(report.steering.size() == 8);
    CHECK(report.steering[3] == std::byte{0x5A});
    CHECK(report.steering[4] != std::byte{0x5A});
}

TEST_CASE_FIXTURE(ScriptedCall, "a sampled call is cut short by a read-back") {
    order.mode = CallMode::sampled;
    send(download_of(output_start, 4));
    CHECK(finish() == "");
    CHECK(report.end == CallEnd::cut_short);
}

TEST_CASE_FIXTURE(ScriptedCall, "a warning is counted where it repeats, and a flood of them hides no error") {
    send(wire::Release{first_scratch});
    for (site = 1; site <= 200; ++site) send(wire::Release{first_scratch});
    send(fill_of(input_start, 1));
    CHECK(finish().ends_with("bad_free transfer_writes_input"));
    CHECK(report.seen.findings.size() == 51);
    // Its own site came twice, and 150 sites came after the list was full.
    CHECK(report.seen.findings.front().count == 152);
}

TEST_CASE_FIXTURE(ScriptedCall, "a flood of errors neither ends the call nor hides one of another cause") {
    for (site = 1; site <= 200; ++site) send(launch_of(bounded, single, {129, 1, 1}));
    site = 1;
    send(launch_of(bounded, single, {1, 1, 65}));
    send(launch_of(from_cub, single, single));
    CHECK(finish().ends_with("past_launch_bounds bad_block forbidden_thrust_or_cub"));
    CHECK(report.seen.findings.size() == 52);
}

TEST_CASE_FIXTURE(ScriptedCall, "work in one stream is not followed for races, however it is waited for") {
    send(wire::Allocate{buffer_bytes});
    send(upload_of(first_scratch, 2), "ab");
    send(wire::Synchronize{.with = wire::Awaited::stream});
    send(fill_of(first_scratch, 2));
    send(download_of(first_scratch, 2));
    send(wire::SelectStream{{.number = 7, .non_blocking = 1}});
    send(fill_of(first_scratch, 2));
    send(wire::Release{first_scratch});
    send(fill_of(output_start, 2));
    send(fill_of(output_start, 2));
    CHECK(finish() == "");
    CHECK(device.operations == 5);
    CHECK(device.followed == 0);
}

TEST_CASE_FIXTURE(ScriptedCall, "work that has run is followed while a later stream could still pass it") {
    send(fill_of(output_start, 2));
    send(wire::RecordEvent{.event = 1});
    CHECK(finish() == "");
    CHECK(device.followed == 1);
}

TEST_CASE_FIXTURE(ScriptedCall, "a program that falls silent in the middle of a request has stalled") {
    order.seconds = 0.01;
    send(fill_of(output_start, 1));
    send_header(upload_of(output_start, 4), 4);
    serve();
    CHECK(report.end == CallEnd::stalled);
    CHECK(device.operations == 0);
}

}  // namespace kgrade
