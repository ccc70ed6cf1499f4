#include "runtime/mirror.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

constexpr std::uint64_t word_bytes = 4;
/// Each chunk may cost a fault, a copy and one of the process's few mappings.
constexpr std::uint64_t usual_chunks = 256;
/// For the changes in neighbouring chunks. Past this, the unchanged bytes between some go along.
constexpr std::size_t most_runs = 16;

std::uint64_t page_start(std::uint64_t address) { return address - address % getpagesize(); }
std::uint64_t page_end(std::uint64_t address) { return page_start(address + getpagesize() - 1); }

void require_memory(bool granted) {
    if (!granted) report(wire::HostFault::no_room_for_mirror);
}

/// Of the whole pages that these bytes lie in.
void protect_pages(const char* start, std::uint64_t bytes, Access access) {
    int protection = PROT_NONE;
    if (access >= Access::read) protection |= PROT_READ;
    if (access == Access::write) protection |= PROT_WRITE;
    const std::uint64_t first = page_start(address_of(start));
    require_memory(mprotect(pointer_to(first), page_end(address_of(start) + bytes) - first, protection) == 0);
}

}  // namespace

Pages::Pages(std::uint64_t wanted, std::uint64_t bytes) : bytes_(bytes) {
    const std::uint64_t lead = wanted - page_start(wanted);
    void* pages = mmap(pointer_to(page_start(wanted)), lead + bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED) data_ = static_cast<char*>(pages) + lead;
}

Pages::Pages(Pages&& other) noexcept : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}

Pages& Pages::operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

Pages::~Pages() {
    if (data_ == nullptr) return;
    const std::uint64_t first = page_start(address_of(data_));
    munmap(pointer_to(first), address_of(data_) + bytes_ - first);
}

// A card puts variables outside the device range, among addresses that the program has other uses for.
Mirror::Mirror(Kind of_kind, std::uint64_t size, wire::Allocate::Result on_device)
    : kind(of_kind),
      bytes(size),
      device_(on_device),
      own_pages_(device_limits().addresses.holds(on_device.address) ? on_device.address : 0, size),
      host_(own_pages_.data()) {
    if (kind == Kind::pinned && host_ == nullptr) report(wire::HostFault::host_memory);
    if (kind == Kind::pinned) return;
    require_memory(host_ != nullptr);
    make_chunks({});
    protect_pages(host_, bytes, Access::none);
    if (kind == Kind::variable) expire();
}

Mirror::Mirror(void* registered, std::uint64_t size)
    : kind(Kind::registered), bytes(size), host_(static_cast<char*>(registered)) {}

void Mirror::make_chunks(Chunk each) {
    chunk_bytes_ = std::min(page_end(bytes / usual_chunks + 1), wire::longest_refresh);
    chunks_.assign(chunk_at(address_of(host_) + bytes - 1) + 1, each);
}

void Mirror::share() {
    if (is_shared()) return;
    if (device() == 0) device_ = result_of(wire::Allocate{bytes, false, wire::MemoryKind::pinned});
    require_memory(device() != 0);
    Chunk held_by_host;
    held_by_host.access = Access::write;
    held_by_host.visible = true;
    held_by_host.written = true;
    make_chunks(held_by_host);
    for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) prepare_twin(chunk);
}

std::size_t Mirror::chunk_at(std::uint64_t address) const {
    return (address - page_start(address_of(host_))) / chunk_bytes_;
}

Mirror::Run Mirror::run_of(std::size_t chunk) const {
    const std::uint64_t lead = address_of(host_) - page_start(address_of(host_));
    return {std::max(chunk * chunk_bytes_, lead) - lead, std::min((chunk + 1) * chunk_bytes_ - lead, bytes)};
}

bool Mirror::guards(std::uint64_t address) const {
    return is_shared() && kind != Kind::registered && address - address_of(host_) < bytes;
}

Access Mirror::access_at(std::uint64_t address) const { return chunks_[chunk_at(address)].access; }

void Mirror::protect(std::size_t chunk, Access access) {
    const Run run = run_of(chunk);
    protect_pages(host_ + run.begin, run.end - run.begin, access);
    chunks_[chunk].access = access;
}

void Mirror::prepare_twin(std::size_t chunk) {
    if (std::exchange(chunks_[chunk].has_twin, true)) return;
    if (twin_.data() == nullptr) twin_ = Pages(0, bytes);
    require_memory(twin_.data() != nullptr);
    const auto unset = static_cast<std::uint32_t>(device_.unset_word);
    const Run run = run_of(chunk);
    for (std::uint64_t at = run.begin; at < run.end; ++at) {
        twin_.data()[at] = static_cast<char>(unset >> (at % word_bytes * 8));
    }
}

void Mirror::fetch(std::size_t chunk, std::uint64_t wanted, char* into) {
    const Run run = run_of(chunk);
    ask(wire::Refresh{on_device(run), device() + wanted}, twin_.data() + run.begin, run.end - run.begin);
    receive_bytes(into, run.end - run.begin);
    chunks_[chunk].stale = false;
}

/// The pages are filled elsewhere and then moved in, so that no other thread sees them half full.
void Mirror::show(std::size_t chunk, std::uint64_t wanted) {
    const Run run = run_of(chunk);
    prepare_twin(chunk);
    if (chunks_[chunk].stale) fetch(chunk, wanted, twin_.data() + run.begin);

    const std::uint64_t start = address_of(host_) + run.begin;
    const std::uint64_t size = page_end(address_of(host_) + run.end) - page_start(start);
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require_memory(pages != MAP_FAILED);
    std::memcpy(static_cast<char*>(pages) + (start - page_start(start)), twin_.data() + run.begin, run.end - run.begin);
    protect_pages(static_cast<char*>(pages), size, Access::read);
    void* moved = mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pointer_to(page_start(start)));
    require_memory(moved != MAP_FAILED);
    chunks_[chunk].visible = true;
}

bool Mirror::open(std::uint64_t address, std::uint64_t count, Access access) {
    const std::uint64_t begin = address - address_of(host_);
    const std::uint64_t end = begin + std::min(count, bytes - begin);
    bool contested = false;
    for (std::size_t chunk = chunk_at(address); chunk <= chunk_at(address_of(host_) + end - 1); ++chunk) {
        if (chunks_[chunk].access >= access) continue;
        const Run nearby = run_of(chunk);
        const Run used{std::max(begin, nearby.begin), std::min(end, nearby.end)};
        const wire::Touch touch{on_device(used), access == Access::write, on_device(nearby)};
        if (result_of(touch).contested != 0) contested = true;
        if (!chunks_[chunk].visible) show(chunk, used.begin);
        if (access == Access::write) chunks_[chunk].written = true;
        protect(chunk, access);
        has_expired_ = false;
    }
    return contested;
}

void Mirror::narrow(std::uint64_t address, Access access) {
    if (access < access_at(address)) protect(chunk_at(address), access);
}

/// By whole words, since a byte that is written may well equal the one before it. For the same reason, a last word
/// that is not whole always counts.
std::vector<Mirror::Run> Mirror::changes_in(Run run) const {
    std::vector<Run> changes;
    std::uint64_t widest_gap = 0;
    const auto add = [&](Run change) {
        if (!changes.empty() && change.begin - changes.back().end <= widest_gap) {
            changes.back().end = change.end;
        } else {
            changes.push_back(change);
        }
    };
    for (std::uint64_t at = run.begin; at < run.end; at += word_bytes) {
        const bool is_whole = at + word_bytes <= run.end;
        if (is_whole && std::memcmp(host_ + at, twin_.data() + at, word_bytes) == 0) continue;
        add({at, std::min(at + word_bytes, run.end)});
        while (changes.size() > most_runs) {
            widest_gap = 2 * widest_gap + word_bytes;
            for (const Run change : std::exchange(changes, {})) add(change);
        }
    }
    return changes;
}

void Mirror::write_back() {
    if (has_expired_) return;
    for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
        if (!chunks_[chunk].written) continue;
        Run written = run_of(chunk);
        for (; chunk < chunks_.size() && chunks_[chunk].written; ++chunk) {
            written.end = run_of(chunk).end;
            if (kind == Kind::registered) continue;
            protect(chunk, Access::read);
            chunks_[chunk].written = false;
        }
        for (const Run change : changes_in(written)) {
            char* values = twin_.data() + change.begin;
            const std::uint64_t count = change.end - change.begin;
            std::memcpy(values, host_ + change.begin, count);
            ask(wire::WriteBack{device() + change.begin}, values, count);
            share_what_is_named_in(values, count);
        }
    }
}

void Mirror::expire() {
    if (has_expired_) return;
    for (Chunk& chunk : chunks_) chunk.stale = true;
    if (kind == Kind::registered) return;
    protect_pages(host_, bytes, Access::none);
    for (Chunk& chunk : chunks_) {
        chunk.access = Access::none;
        chunk.visible = false;
        chunk.written = false;
    }
    has_expired_ = true;
}

/// Host code may have written other words meanwhile, and those stay.
void Mirror::refresh_if_registered() {
    if (kind != Kind::registered || (flags & cudaHostRegisterReadOnly) != 0) return;
    for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
        if (!chunks_[chunk].stale) continue;
        const Run run = run_of(chunk);
        std::vector<char> fresh(run.end - run.begin);
        fetch(chunk, run.begin, fresh.data());
        for (std::uint64_t at = run.begin; at < run.end; ++at) {
            const char value = fresh[at - run.begin];
            if (std::exchange(twin_.data()[at], value) != value) host_[at] = value;
        }
    }
}

}  // namespace kgrade::runtime
