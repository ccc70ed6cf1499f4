#include "judge/unseen_values.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "system/parallel.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

bool needs_oracle(const Trial& trial, Authority authority) {
    return authority == Authority::oracle || !std::ranges::all_of(trial.outputs, &Expectation::is_plain);
}

}  // namespace

SharedDraws::Packed::Packed(Trial draw) : rest_(std::move(draw)) {
    for (Expectation& output : rest_.outputs) {
        const Shape length{static_cast<std::int64_t>(output.want.size())};
        answers_.push_back(Array::from_values(output.type, length, std::exchange(output.want, {})));
    }
}

Trial SharedDraws::Packed::unpacked() const {
    Trial draw = rest_;
    for (std::size_t place = 0; place < answers_.size(); ++place) draw.outputs[place].want = answers_[place].numbers();
    return draw;
}

std::uint64_t SharedDraws::Packed::bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [name, array] : rest_.inputs) bytes += array.bytes.size();
    for (const Array& answer : answers_) bytes += answer.bytes.size();
    for (const Expectation& output : rest_.outputs) bytes += output.scale.size() * sizeof(double);
    return bytes;
}

std::uint64_t SharedDraws::room_within(std::uint64_t memory_bytes) {
    constexpr std::uint64_t most_bytes = 3 * gibibyte;
    constexpr std::uint64_t parts_of_memory = 4;
    return std::min(most_bytes, memory_bytes / parts_of_memory);
}

void SharedDraws::keep_if_room(CaseDraws& draws, Packed draw) {
    draws.bytes_each = draw.bytes();
    if (draws.bytes_each > room_) return;
    room_ -= draws.bytes_each;
    draws.kept.push_back(std::move(draw));
}

void SharedDraws::stock(const std::string& case_name, std::size_t count, const std::function<Trial()>& make) {
    // Staff's program has its own copy of a draw, and answers are unpacked at first.
    constexpr std::uint64_t sizes_while_made = 8;
    const std::lock_guard lock(mutex_);
    CaseDraws& draws = cases_[case_name];
    if (draws.kept.empty() && draws.bytes_each == 0) keep_if_room(draws, Packed(make()));
    if (draws.kept.size() >= count) return;

    const std::uint64_t bytes_each = std::max<std::uint64_t>(draws.bytes_each, 1);
    std::vector<std::optional<Packed>> made(std::min<std::size_t>(count - draws.kept.size(), room_ / bytes_each));
    const std::size_t fit_at_once = room_ / (sizes_while_made * bytes_each);
    run_in_parallel({.count = made.size(),
                     .work = [&](std::size_t place) { made[place].emplace(make()); },
                     .threads = std::clamp<std::size_t>(fit_at_once, 1, usable_jobs())});
    for (std::optional<Packed>& draw : made) keep_if_room(draws, std::move(draw.value()));
}

Trial SharedDraws::get(const std::string& case_name, std::size_t number, const std::function<Trial()>& make) {
    std::unique_lock lock(mutex_);
    CaseDraws& draws = cases_[case_name];
    if (number < draws.kept.size()) {
        const Packed& kept = draws.kept[number];
        lock.unlock();
        return kept.unpacked();
    }
    if (number > draws.kept.size() || draws.bytes_each > room_) {
        lock.unlock();
        return make();
    }
    Packed packed(make());
    Trial draw = packed.unpacked();
    keep_if_room(draws, std::move(packed));
    return draw;
}

bool UnseenValues::is_costly(const Trial& trial, Authority authority) const {
    if (trial.is_small()) return false;
    if (problem_.has_generator()) return true;
    if (!needs_oracle(trial, authority)) return false;
    return problem_.oracle().is_one_pass() || std::ranges::any_of(trial.outputs, &Expectation::is_judged_whole);
}

bool UnseenValues::is_shared(const Trial& trial, Authority authority) const {
    return shared_ != nullptr && is_costly(trial, authority);
}

void UnseenValues::stock(const Trial& trial, Authority authority, std::size_t runs) {
    if (is_shared(trial, authority)) shared_->stock(trial.info.name, runs, [&] { return make(trial, authority); });
}

Trial UnseenValues::next(const Trial& trial, Authority authority) {
    if (!is_shared(trial, authority)) return make(trial, authority);
    const std::string& name = trial.info.name;
    return shared_->get(name, taken_[name]++, [&] { return make(trial, authority); });
}

Trial UnseenValues::make(const Trial& trial, Authority authority) const {
    return draw_of(trial, problem_.fresh_inputs(trial), authority);
}

Trial UnseenValues::draw_of(const Trial& trial, Arrays inputs, Authority authority) const {
    if (!needs_oracle(trial, authority)) return {.info = trial.info, .inputs = std::move(inputs)};
    // A time earns points only beside the reference's. Such a run is checked in full where that costs the oracle no
    // more.
    const bool in_full = authority == Authority::reference && problem_.oracle().is_one_pass();
    return problem_.make_trial(trial.info, {.sizes = trial.info.sizes, .inputs = std::move(inputs)},
                               in_full ? every_element : fresh_samples);
}

}  // namespace kgrade
