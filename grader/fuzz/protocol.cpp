// The runtime's socket: whatever a program sends, the RuntimeServer lets only checked work through to the device.
#include <sys/socket.h>

#include <algorithm>
#include <map>

#include "fuzz/promise.hpp"
#include "protocol/address_space.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t scratch_limit = 4096;
constexpr std::uint64_t parameter_bytes = 8;

constexpr Address address_of(std::uint64_t buffer) { return device_range_start + ((buffer + 1) << 24); }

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
        return buffers_.emplace(address_of(made_++), buffer).first->first;
    }

    void release(Address buffer) override {
        promise(buffers_.contains(buffer) && buffers_.at(buffer).name.empty(), "only live scratch is released");
        buffers_.erase(buffer);
    }

    void store(Address /*buffer*/, std::span<const std::byte> /*data*/) override { refuse(); }
    void generate(Address /*buffer*/, const Recipe& /*recipe*/) override { refuse(); }
    void poison(Address /*buffer*/) override { refuse(); }
    void fetch(Address /*from*/, std::span<std::byte> /*data*/) override { refuse(); }

    void begin_call(CallMode mode) override { mode_ = mode; }
    Observations end_call() override { return {.profiles = std::exchange(profiles_, {})}; }

    bool run(std::span<const Operation> operations) override {
        promise(!faulted_, "nothing runs after a fault");
        for (const Operation& operation : operations)
            std::visit([this](const auto& work) { vet(work); }, operation.work);
        return !faulted_;
    }

    void download(Pitched from, Extent extent, std::span<std::byte> data) override {
        promise(!faulted_ && mode_ != CallMode::sampled, "a sampled or faulted call reads nothing back");
        promise(data.size() == extent.width * extent.rows, "a read-back fills its buffer");
        vet(from, extent, false);
    }

private:
    static void refuse() { promise(false, "a program has none of the grader's access"); }

    void vet(Pitched rows, Extent extent, bool writes) const {
        if (extent.width == 0 || extent.rows == 0) return;
        auto holder = buffers_.upper_bound(rows.start);
        promise(holder != buffers_.begin(), "a range starts in a buffer");
        --holder;
        const __uint128_t end = __uint128_t{rows.pitch} * (extent.rows - 1) + rows.start + extent.width;
        promise(end <= holder->first + holder->second.bytes, "a range ends in its buffer");
        promise(extent.rows == 1 || rows.pitch >= extent.width, "rows do not overlap");
        promise(!writes || holder->second.role != BufferRole::input, "inputs are not written");
    }

    void vet(const Upload& upload) const {
        promise(upload.data.size() == upload.extent.width * upload.extent.rows, "an upload has all of its bytes");
        vet(upload.to, upload.extent, true);
    }

    void vet(const Copy& copy) const {
        vet(copy.from, copy.extent, false);
        vet(copy.to, copy.extent, true);
    }

    void vet(const Fill& fill) const { vet(fill.to, fill.extent, true); }

    void vet(const Launch& launch) {
        const __uint128_t threads = __uint128_t{launch.block.x} * launch.block.y * launch.block.z;
        promise(threads > 0 && threads <= max_block_threads && launch.block.z <= max_block_z, "blocks are valid");
        promise(launch.grid.volume() > 0 && launch.grid.x <= max_grid_x &&
                    std::max(launch.grid.y, launch.grid.z) <= max_grid_yz,
                "grids are valid");
        promise(launch.dynamic_shared <= std::uint64_t(emulated_limits(80).shared_per_block_opt_in),
                "shared memory is within the card's");
        promise(launch.kernel == "k" && launch.parameters.size() == parameter_bytes, "only built kernels are launched");
        profiles_.push_back({launch.kernel, launch.grid, launch.block});
        faulted_ |= launch.parameters[0] == std::byte{0xFF};
    }

    std::map<Address, Buffer> buffers_;
    std::uint64_t made_ = 0;
    Address variable_ = allocate({"s", BufferRole::scratch, 64}).value_or(0);
    std::vector<KernelProfile> profiles_;
    CallMode mode_ = CallMode::checked;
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
        return std::exchange(rest_, rest_.subspan(1))[0];
    }

    Bytes requests() {
        Bytes stream;
        while (!rest_.empty()) {
            std::uint64_t words[sizeof(wire::Request) / 8];
            for (std::uint64_t& one : words) one = word();
            const auto header = std::as_bytes(std::span(words));
            stream.insert(stream.end(), header.begin(), header.end());
            for (std::uint64_t left = std::end(words)[-1]; left > 0 && !rest_.empty(); --left)
                stream.push_back(static_cast<std::byte>(byte()));
        }
        return stream;
    }

private:
    std::uint64_t word() {
        const std::uint64_t code = byte();
        if (code < 0x60) return code;
        if (code < 0xE0) return (std::uint64_t{2} << (code - 0x60) / 2) - code % 2;
        if (code < 0xFF) return address_of(code % 8) + (code - 0xE0) / 8 * 31;
        std::uint64_t value = 0;
        for (int i = 0; i < 8; ++i) value |= byte() << 8 * i;
        return value;
    }

    std::span<const std::uint8_t> rest_;
};

}  // namespace
}  // namespace kgrade

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    if (size > 2048) return 0;  // All must fit the socket's buffer, since nothing reads it yet.
    Script script({data, size});
    const std::uint64_t style = script.byte();
    const DescriptorPair sockets = make_socket_pair();
    promise(send_all(sockets.theirs.get(), script.requests()) == Transfer::done, "the script is sent");
    shutdown(sockets.theirs.get(), SHUT_WR);

    StrictDevice device;
    std::vector<PlacedBuffer> buffers{{{"a", BufferRole::input, 64}}, {{"c", BufferRole::output, 64}}};
    for (PlacedBuffer& placed : buffers) placed.start = device.allocate(placed.buffer).value_or(0);
    const ProgramCode code{".visible .entry k(\n.param .u64 p\n)\n{\n}\n"};
    RuntimeServer server(device, emulated_limits(80), {scratch_limit}, code, sockets.ours.get());
    const CallOrder order{0, {{0}, {1}}, static_cast<CallMode>(style % 3), 0.05, style >= 0x80};
    while (true) {
        const CallReport report = server.call(order, buffers);
        if (report.end != CallEnd::returned) return 0;
    }
}
