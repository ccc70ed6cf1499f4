// The runtime's socket: whatever a program sends, the RuntimeServer lets only checked work through to the device.
#include <sys/socket.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "device/card_limits.hpp"
#include "device/card_models.hpp"
#include "fuzz/promise.hpp"
#include "protocol/address_space.hpp"
#include "system/descriptor.hpp"
#include "system/units.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t scratch_limit = 4096;
constexpr std::uint64_t parameter_bytes = 8;

constexpr std::uint64_t buffer_bytes = 64;
constexpr int architecture = 80;
/// A launch whose parameters start with this byte faults.
constexpr std::byte faulting_byte{0xFF};

constexpr Address address_of(std::uint64_t buffer) {
    constexpr std::uint64_t spacing = 16 * mebibyte;
    return device_range_start + (buffer + 1) * spacing;
}

/// Runs nothing, and holds each request to the contract of `Device`.
class StrictDevice final : public Device {
public:
    ModuleId load(const DeviceCode& /*code*/) override { return 0; }

    std::optional<Range> symbol(ModuleId /*module*/, const std::string& name) override {
        if (name != "s") return std::nullopt;
        return Range{variable_, buffers_.at(variable_).bytes};
    }

    std::optional<Address> allocate(const Buffer& buffer) override {
        promise(buffer.bytes > 0 && buffer.bytes <= scratch_limit, "allocations keep to the limit");
        const Address start = address_of(allocated_);
        ++allocated_;
        buffers_[start] = buffer;
        return start;
    }

    void release(Address buffer) override {
        promise(buffers_.contains(buffer) && buffers_.at(buffer).name.empty(), "only live scratch is released");
        buffers_.erase(buffer);
    }

    void store(Address buffer, std::span<const std::byte> data) override {
        const Buffer& output = vet_range({buffer, data.size()}, {data.size()});
        promise(output.holds_answers() && output.bytes == data.size(), "only a whole output is handed in");
    }

    void fetch(Address from, std::span<std::byte> data) override {
        promise(vet_range({from, data.size()}, {data.size()}).role == BufferRole::input, "only an input is imported");
    }

    void generate(Address /*buffer*/, const Recipe& /*recipe*/) override { refuse(); }
    void poison(Address /*buffer*/) override { refuse(); }

    void begin_call(CallMode mode) override {
        mode_ = mode;
        has_run_ = false;
    }

    Observations end_call() override { return {.profiles = std::exchange(profiles_, {})}; }

    bool run(std::span<const Operation> operations) override {
        promise(!faulted_, "nothing runs after a fault");
        has_run_ = true;
        for (const Operation& operation : operations) {
            std::visit([this](const auto& work) { vet(work); }, operation.work);
        }
        return !faulted_;
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        promise(!faulted_, "a faulted call reads nothing back");
        promise(mode_ != CallMode::sampled || !has_run_, "no sampled work is read back");
        promise(data.size() == extent.width * extent.rows, "a read-back fills its buffer");
        vet_range(from, extent);
    }

private:
    static void refuse() { promise(false, "a program has none of the grader's access"); }

    const Buffer& vet_range(Pitched rows, Extent extent) const {
        const auto after = buffers_.upper_bound(rows.start);
        promise(after != buffers_.begin(), "a range starts in a buffer");
        const auto& [start, buffer] = *std::prev(after);
        promise(extent.width > 0 && extent.rows > 0, "a range is not empty");
        const __uint128_t end = __uint128_t{rows.pitch} * (extent.rows - 1) + rows.start + extent.width;
        promise(end <= start + buffer.bytes, "a range ends in its buffer");
        promise(extent.rows == 1 || rows.pitch >= extent.width, "rows do not overlap");
        return buffer;
    }

    void vet_write(Pitched rows, Extent extent) const {
        const Buffer& buffer = vet_range(rows, extent);
        promise(buffer.role != BufferRole::input, "inputs are not written");
    }

    void vet(const Upload& upload) const {
        promise(upload.data.size() == upload.extent.width * upload.extent.rows, "an upload has all of its bytes");
        vet_write(upload.to, upload.extent);
    }

    void vet(const Copy& copy) const {
        vet_range(copy.from, copy.extent);
        vet_write(copy.to, copy.extent);
    }

    void vet(const Fill& fill) const { vet_write(fill.to, fill.extent); }

    void vet(const Launch& launch) {
        const __uint128_t threads = __uint128_t{launch.block.x} * launch.block.y * launch.block.z;
        promise(threads > 0 && threads <= max_block_threads && launch.block.z <= max_block_z, "blocks are valid");
        promise(launch.grid.volume() > 0, "grids are not empty");
        promise(launch.grid.x <= max_grid_x && std::max(launch.grid.y, launch.grid.z) <= max_grid_yz, "grids fit");
        const std::uint64_t most_shared = limits_of(typical_card(architecture)).shared_per_block_opt_in;
        promise(launch.dynamic_shared <= most_shared, "shared memory is within the card's");
        promise(launch.kernel == "k" && launch.parameters.size() == parameter_bytes, "only built kernels are launched");
        profiles_.push_back({.kernel = launch.kernel, .grid = launch.grid, .block = launch.block});
        if (launch.parameters[0] == faulting_byte) faulted_ = true;
    }

    std::map<Address, Buffer> buffers_;
    std::uint64_t allocated_ = 0;
    Address variable_ = allocate({.name = "s", .role = BufferRole::scratch, .bytes = buffer_bytes}).value_or(0);
    std::vector<KernelProfile> profiles_;
    CallMode mode_ = CallMode::checked;
    bool has_run_ = false;
    bool faulted_ = false;
};

/// Requests are mostly zeros and addresses, which mutation seldom hits. So one byte of the input stands for a word: a
/// small number, a power of two or one less, or an address. Any other word can be spelled out after 0xFF, and payloads
/// are taken as they are.
class Script {
public:
    explicit Script(std::span<const std::uint8_t> input) : rest_(input) {}

    std::uint64_t byte() {
        if (rest_.empty()) return 0;
        const std::uint8_t first = rest_[0];
        rest_ = rest_.subspan(1);
        return first;
    }

    Bytes requests() {
        Bytes stream;
        while (!rest_.empty()) {
            wire::Word words[sizeof(wire::Request) / sizeof(wire::Word)];
            for (wire::Word& one : words) one = word();
            const std::span<const std::byte> header = std::as_bytes(std::span(words));
            stream.insert(stream.end(), header.begin(), header.end());

            const wire::Word claimed_payload = std::span(words).back();
            const std::uint64_t payload_bytes = std::min<std::uint64_t>(claimed_payload, rest_.size());
            for (std::uint64_t at = 0; at < payload_bytes; ++at) stream.push_back(static_cast<std::byte>(byte()));
        }
        return stream;
    }

private:
    static constexpr std::uint64_t first_power_code = 0x60;
    static constexpr std::uint64_t first_address_code = 0xE0;
    static constexpr std::uint64_t spelled_out_code = 0xFF;

    wire::Word word() {
        const std::uint64_t code = byte();
        if (code < first_power_code) return code;
        if (code < first_address_code) return near_power_of_two(code - first_power_code);
        if (code < spelled_out_code) return near_buffer(code - first_address_code);
        wire::Word value = 0;
        for (int shift = 0; shift < 64; shift += 8) value |= byte() << shift;
        return value;
    }

    static wire::Word near_power_of_two(std::uint64_t choice) {
        const std::uint64_t power = std::uint64_t{2} << (choice / 2);
        return power - choice % 2;
    }

    /// At the start of one of the first buffers, in its middle, just before its end, or past it.
    static Address near_buffer(std::uint64_t choice) {
        constexpr std::uint64_t buffers = 8;
        constexpr std::uint64_t step = buffer_bytes / 2 - 1;
        return address_of(choice % buffers) + choice / buffers * step;
    }

    std::span<const std::uint8_t> rest_;
};

PlacedBuffer place(Device& device, const std::string& name, BufferRole role) {
    const Buffer buffer{.name = name, .role = role, .bytes = buffer_bytes, .shape = {buffer_bytes / sizeof(float)}};
    return {.buffer = buffer, .start = device.allocate(buffer).value_or(0)};
}

CallOrder order_in_style(std::uint64_t style) {
    constexpr CallMode modes[] = {CallMode::checked, CallMode::timed, CallMode::sampled};
    constexpr std::uint64_t first_scrambled_style = 0x80;
    CallOrder order{
        .arguments = {{.buffer = 0}, {.buffer = 1}},
        .mode = modes[style % std::size(modes)],
        .seconds = 0.05,
    };
    if (style >= first_scrambled_style) order.read_back = ReadBack::scrambled;
    constexpr std::uint64_t libwb_style = 0x40;
    if ((style & libwb_style) != 0) {
        const LibwbView padded{.padded_length = buffer_bytes};
        order.arguments = {{.buffer = 0, .host_array = true, .libwb = LibwbView{.form = LibwbForm::volume}},
                           {.buffer = 1, .host_array = true, .is_handed_in = true, .libwb = padded}};
    }
    return order;
}

}  // namespace
}  // namespace kgrade

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    constexpr std::size_t longest_script = 2048;  // All must fit the socket's buffer, since nothing reads it yet.
    if (size > longest_script) return 0;
    Script script({data, size});
    const CallOrder order = order_in_style(script.byte());
    const DescriptorPair sockets = make_socket_pair();
    promise(send_all(sockets.theirs.get(), script.requests()) == Transfer::done, "the script is sent");
    shutdown(sockets.theirs.get(), SHUT_WR);

    StrictDevice device;
    const std::vector<PlacedBuffer> buffers{place(device, "a", BufferRole::input),
                                            place(device, "c", BufferRole::output)};
    const ProgramCode code{.ptx = ".visible .entry k(.param .u64 p) {}"};
    const ProgramRules rules{.scratch_bytes = scratch_limit};
    RuntimeServer server(device, limits_of(typical_card(architecture)), rules, code, sockets.ours.get());
    while (true) {
        const CallReport report = server.call(order, buffers);
        if (report.end != CallEnd::returned) return 0;
    }
}
