#include "emulator/trace/recorder.hpp"

#include <variant>

#include "emulator/instructions/numbers.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

// Each takes about a tenth of a second.
constexpr std::size_t most_steps = 700'000;
constexpr std::uint64_t most_bytes_carried = 4 * mebibyte;
constexpr std::uint64_t most_bytes_shadowed = 8 * mebibyte;
constexpr std::uint64_t largest_remains = mebibyte;

}  // namespace

Recorder::Recorder(Memory& memory) : memory_(memory) {
    trace_->steps.emplace_back();
    trace_->lines.emplace_back();
    trace_->transfers.emplace_back();
}

StepId Recorder::add(const TraceStep& step) {
    if (trace_->steps.size() > most_steps || shadow_.bytes_shadowed() > most_bytes_shadowed) throw Halt{};
    trace_->steps.push_back(step);
    return static_cast<StepId>(trace_->steps.size() - 1);
}

std::uint32_t Recorder::line_of(const SourceLine& where) {
    const auto [entry, is_new] = lines_.try_emplace(&where, trace_->lines.size());
    if (is_new) trace_->lines.push_back(where);
    return entry->second;
}

Followed Recorder::load(const Region& region, std::uint64_t offset, unsigned bytes, const TraceStep& model) {
    const ShadowByte first = shadow_.at(region, offset);
    const unsigned length = shadow_.run_length(region, offset, bytes);
    TraceStep step = model;
    step.bytes = length;
    step.bits = truncate(model.bits, length * byte_bits);
    step.a = first.step;
    step.within = first.within;

    Followed value{.step = first.step, .indices = first.indices};
    if (region.kind == Region::Kind::stack || region.kind == Region::Kind::parameters) {
        step.kind = TraceKind::part;
        if (first.step != no_step && first.within != 0) value.step = add(step);
    } else {
        step.kind = TraceKind::load;
        step.place = shadow_.place_of(region);
        step.offset = offset;
        step.via = first.via;
        value = {.step = add(step)};
    }
    if (length == bytes) return value;

    TraceStep rest = model;
    rest.bits >>= length * byte_bits;
    TraceStep both = model;
    both.kind = TraceKind::pair;
    both.a = value.step;
    both.b = load(region, offset + length, bytes - length, rest).step;
    both.within = length;
    both.bytes = bytes;
    return {.step = add(both)};
}

void Recorder::store(const Region& region, std::uint64_t offset, unsigned bytes, TraceStep model) {
    model.kind = TraceKind::store;
    model.c = shadow_.at(region, offset).step;
    model.place = shadow_.place_of(region);
    model.offset = offset;
    model.bytes = bytes;
    keep_in_stack(region, offset, bytes, {.step = add(model)});
}

void Recorder::keep_in_stack(const Region& stack, std::uint64_t offset, unsigned bytes, Followed value) {
    for (unsigned byte = 0; byte < bytes; ++byte) {
        shadow_.at(stack, offset + byte) = {.step = value.step, .within = byte, .indices = value.indices};
    }
}

/// 0 where there is nothing to follow, or too much.
std::uint32_t Recorder::add_transfer(Carriage kind, Pitched rows, Extent extent, std::uint64_t host_site) {
    const std::uint64_t bytes = extent.width * extent.rows;
    bytes_carried_ += bytes;
    if (bytes_carried_ > most_bytes_carried) is_too_long_ = true;
    if (bytes == 0 || is_too_long_) return 0;
    const Region& region = memory_.region_at(rows.start);
    trace_->transfers.push_back({.kind = kind,
                                 .place = shadow_.place_of(region),
                                 .offset = rows.start - region.start,
                                 .bytes = bytes,
                                 .host_site = host_site,
                                 .first_later_step = static_cast<StepId>(trace_->steps.size())});
    return static_cast<std::uint32_t>(trace_->transfers.size() - 1);
}

void Recorder::bring(std::uint32_t transfer, Pitched to, Extent extent, std::uint8_t fill) {
    if (transfer == 0) return;
    const Region& region = memory_.region_at(to.start);
    const StepId step =
        add({.bits = fill, .place = shadow_.place_of(region), .via = transfer, .kind = TraceKind::transfer});
    std::uint32_t within = 0;
    for (std::uint64_t row = 0; row < extent.rows; ++row) {
        const std::uint64_t start = to.start + row * to.pitch - region.start;
        for (std::uint64_t byte = 0; byte < extent.width; ++byte) {
            shadow_.at(region, start + byte) = {.step = step, .within = within++, .via = transfer};
        }
    }
}

void Recorder::note(const Operation& operation) {
    if (const auto* upload = std::get_if<Upload>(&operation.work)) {
        const std::uint32_t transfer = add_transfer(Carriage::upload, upload->to, upload->extent, operation.host_site);
        if (transfer != 0) trace_->transfers.back().carried.data = upload->data;
        bring(transfer, upload->to, upload->extent);
    } else if (const auto* fill = std::get_if<Fill>(&operation.work)) {
        bring(add_transfer(Carriage::fill, fill->to, fill->extent, operation.host_site), fill->to, fill->extent,
              fill->value);
    } else if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        const std::uint32_t transfer = add_transfer(Carriage::copy, copy->to, copy->extent, operation.host_site);
        for (std::uint64_t row = 0; transfer != 0 && row < copy->extent.rows; ++row) {
            const Region& to = memory_.region_at(copy->to.start);
            const Region& from = memory_.region_at(copy->from.start);
            shadow_.copy(to, copy->to.start + row * copy->to.pitch - to.start, from,
                         copy->from.start + row * copy->from.pitch - from.start, copy->extent.width, transfer);
        }
    }
    if (is_too_long_) throw Halt{};
}

void Recorder::note(const CopyToHost& download) {
    const std::uint32_t transfer = add_transfer(Carriage::download, download.from, download.extent, download.host_site);
    for (std::uint64_t row = 0; transfer != 0 && row < download.extent.rows; ++row) {
        Region& from = memory_.region_at(download.from.start);
        shadow_.append_to(trace_->transfers.back().carried, from,
                          download.from.start + row * download.from.pitch - from.start, download.extent.width);
    }
}

void Recorder::keep_remains(Region& region) {
    const bool is_of_use = region.is_output() || (!region.read_only() && shadow_.knows(region));
    if (is_of_use && !region.freed && region.buffer.bytes <= largest_remains) {
        shadow_.append_to(trace_->remains.emplace_back(), region, 0, region.buffer.bytes);
    }
    shadow_.forget(region);
}

std::shared_ptr<const Trace> Recorder::finish() {
    if (is_too_long_) return nullptr;
    for (const auto& [start, region] : memory_.regions()) keep_remains(*region);
    return trace_;
}

}  // namespace kgrade::emulator
