#include "gpu/memory.hpp"

#include <algorithm>
#include <utility>

#include "gpu/addresses.hpp"
#include "system/arithmetic.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t buffer_alignment = 256;

CUmemAllocationProp on_card(CUdevice device) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    return properties;
}

Address end_of(Range range) { return range.start + range.bytes; }

Address start_within(Range mapped, std::uint64_t bytes) { return end_of(mapped) - round_up(bytes, buffer_alignment); }

bool is_argument(const Buffer& buffer) { return buffer.role != BufferRole::scratch; }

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

Range Mapping::margin_before() const { return {.start = mapped_.start, .bytes = start() - mapped_.start}; }

Range Mapping::margin_after() const {
    const Address end = start() + buffer_.bytes;
    return {.start = end, .bytes = end_of(mapped_) - end};
}

GpuMemory::GpuMemory(CUdevice device) : device_(device), addresses_(reserve_addresses()) {
    const CUmemAllocationProp properties = on_card(device);
    require(driver().cuMemGetAllocationGranularity(&granularity_, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
            "manage virtual memory");
    if (granularity_ == 0) throw MachineError("the GPU cannot manage virtual memory");
}

Mapping* GpuMemory::allocate(const Buffer& buffer) {
    if (!spares_.empty() && fits_spare(buffer)) return &reuse_spare(buffer);
    drop_spares();  // Their places count as free.
    const std::optional<Range> place = first_free_place(buffer);
    if (!place) return nullptr;

    const Address start = start_within(*place, buffer.bytes);
    Mapping& mapping = mappings_.try_emplace(start, buffer, *place, device_).first->second;
    if (mapping.map()) return &mapping;
    mappings_.erase(start);
    return nullptr;
}

void GpuMemory::release(Address start) {
    Mappings::node_type node = mappings_.extract(start);
    const Mapping& mapping = node.mapped();
    const bool smallest = mapping.mapped().bytes == granularity_;
    if (is_argument(mapping.buffer()) && smallest) spares_.push_back(std::move(node));
}

void GpuMemory::clear() {
    mappings_.clear();
    drop_spares();
}

void GpuMemory::protect_inputs() {
    for (auto& [start, mapping] : mappings_) mapping.set_writable(mapping.buffer().role != BufferRole::input);
}

std::vector<Range> GpuMemory::argument_ranges() const {
    std::vector<Range> ranges;
    for (const auto& [start, mapping] : mappings_) {
        if (is_argument(mapping.buffer())) ranges.push_back(mapping.mapped());
    }
    return ranges;
}

bool GpuMemory::fits_spare(const Buffer& buffer) const { return is_argument(buffer) && buffer.bytes <= granularity_; }

Mapping& GpuMemory::reuse_spare(const Buffer& buffer) {
    Mappings::node_type node = std::move(spares_.front());
    spares_.erase(spares_.begin());
    node.mapped().reassign(buffer);
    node.key() = node.mapped().start();
    return mappings_.insert(std::move(node)).position->second;
}

std::optional<Range> GpuMemory::first_free_place(const Buffer& buffer) const {
    std::vector<Range> taken;
    taken.reserve(mappings_.size());
    for (const auto& [start, mapping] : mappings_) taken.push_back(mapping.mapped());
    const std::uint64_t bytes = std::max<std::uint64_t>(buffer.bytes, 1);  // An argument may be empty.
    return free_place(addresses_, buffer.role, round_up(bytes, granularity_), taken);
}

}  // namespace kgrade
