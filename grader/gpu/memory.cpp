#include "gpu/memory.hpp"

#include "protocol/address_space.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

CUmemAllocationProp on_card(CUdevice device) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    return properties;
}

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

Address start_within(Range mapped, std::uint64_t bytes) { return mapped.start + mapped.bytes - round_up(bytes, 256); }

/// Around an argument, further than a 32-bit index of floats reaches.
std::uint64_t gap_around(const Buffer& buffer) {
    return std::uint64_t{1} << (buffer.role == BufferRole::scratch ? 28 : 35);
}

}  // namespace

Mapping::Mapping(Buffer buffer, Range mapped, CUdevice device)
    : buffer_(std::move(buffer)), mapped_(mapped), device_(device) {}

Mapping::~Mapping() {
    if (backed_) driver().cuMemUnmap(mapped_.start, mapped_.bytes);
}

bool Mapping::map() {
    const CUmemAllocationProp properties = on_card(device_);
    CUmemGenericAllocationHandle memory = 0;
    const CUresult created = driver().cuMemCreate(&memory, mapped_.bytes, &properties, 0);
    if (created == CUDA_ERROR_OUT_OF_MEMORY) return false;
    require(created, "allocate memory");
    const CUresult result = driver().cuMemMap(mapped_.start, mapped_.bytes, 0, memory, 0);
    driver().cuMemRelease(memory);  // The mapping keeps it alive.
    require(result, "map memory");
    backed_ = true;
    set_writable(true);
    return true;
}

void Mapping::set_writable(bool writable) {
    if (writable_ == writable) return;
    CUmemAccessDesc access{};
    access.location = on_card(device_).location;
    access.flags = writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;
    require(driver().cuMemSetAccess(mapped_.start, mapped_.bytes, &access, 1), "protect memory");
    writable_ = writable;
}

Address Mapping::start() const { return start_within(mapped_, buffer_.bytes); }

GpuMemory::GpuMemory(CUdevice device) : device_(device) {
    // All at once: the driver serves a small request from its own pool, whatever address is asked for.
    CUdeviceptr start = 0;
    require(driver().cuMemAddressReserve(&start, device_range_bytes, 0, device_range_start, 0), "reserve addresses");
    if (start != device_range_start)
        throw MachineError("the GPU driver does not grant the addresses that kgrade asks for");
    const CUmemAllocationProp properties = on_card(device);
    require(driver().cuMemGetAllocationGranularity(&granularity_, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
            "manage virtual memory");
}

void GpuMemory::release(Address start) {
    auto node = mappings_.extract(start);
    if (node.mapped().buffer().role != BufferRole::scratch && node.mapped().mapped().bytes == granularity_)
        spares_.push_back(std::move(node));
}

Mapping* GpuMemory::allocate(const Buffer& buffer) {
    if (!spares_.empty() && buffer.role != BufferRole::scratch && buffer.bytes <= granularity_) {
        auto node = std::move(spares_.front());
        spares_.erase(spares_.begin());
        node.mapped().reassign(buffer);
        node.key() = node.mapped().start();
        return &mappings_.insert(std::move(node)).position->second;
    }
    drop_spares();
    const std::uint64_t gap = gap_around(buffer);
    Range place{device_range_start + gap, round_up(buffer.bytes, granularity_)};
    for (const auto& entry : mappings_) {
        const Range other = entry.second.mapped();
        const std::uint64_t apart = std::max(gap, gap_around(entry.second.buffer()));
        if (place.start + place.bytes + apart <= other.start) break;
        place.start = std::max(place.start, round_up(other.start + other.bytes + apart, std::uint64_t{1} << 28));
    }
    if (!in_device_range(place.start + place.bytes + gap)) return nullptr;
    const auto made = mappings_.try_emplace(start_within(place, buffer.bytes), buffer, place, device_).first;
    if (made->second.map()) return &made->second;
    mappings_.erase(made);
    return nullptr;
}

}  // namespace kgrade
