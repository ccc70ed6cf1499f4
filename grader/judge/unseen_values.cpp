#include "judge/unseen_values.hpp"

#include <algorithm>

namespace kgrade {
namespace {

std::uint64_t bytes_held_by(const Trial& trial) {
    std::uint64_t bytes = 0;
    for (const auto& [name, array] : trial.inputs) bytes += array.bytes.size();
    for (const Expectation& output : trial.outputs) {
        bytes += output.want.size() * sizeof(Number) + output.scale.size() * sizeof(double);
    }
    return bytes;
}

bool needs_oracle(const Trial& trial, Authority authority) {
    return authority == Authority::oracle || !std::ranges::all_of(trial.outputs, &Expectation::is_plain);
}

}  // namespace

Draw SharedDraws::get(const std::string& case_name, std::size_t number, const std::function<Trial()>& make) {
    std::unique_lock lock(mutex_);
    CaseDraws& draws = cases_[case_name];
    if (number < draws.kept.size()) return draws.kept[number];
    const bool may_keep = number == draws.kept.size() && draws.bytes_each <= room_;
    if (!may_keep) lock.unlock();

    Draw draw = std::make_shared<const Trial>(make());
    if (!may_keep) return draw;
    draws.bytes_each = bytes_held_by(*draw);
    if (draws.bytes_each <= room_) {
        room_ -= draws.bytes_each;
        draws.kept.push_back(draw);
    }
    return draw;
}

bool UnseenValues::is_costly(const Trial& trial, Authority authority) const {
    if (trial.is_small()) return false;
    if (problem_.has_generator()) return true;
    if (!needs_oracle(trial, authority)) return false;
    const auto is_whole = [](const Expectation& output) { return output.any_order || output.by_checker; };
    return problem_.oracle().is_one_pass() || std::ranges::any_of(trial.outputs, is_whole);
}

bool UnseenValues::is_shared(const Trial& trial, Authority authority) const {
    return shared_ != nullptr && is_costly(trial, authority);
}

Draw UnseenValues::next(const Trial& trial, Authority authority) {
    if (!is_shared(trial, authority)) return std::make_shared<const Trial>(make(trial, authority));
    const std::string& name = trial.info.name;
    return shared_->get(name, taken_[name]++, [&] { return make(trial, authority); });
}

Trial UnseenValues::make(const Trial& trial, Authority authority) const {
    Arrays inputs = problem_.fresh_inputs(trial);
    if (!needs_oracle(trial, authority)) return {.info = trial.info, .inputs = std::move(inputs)};
    // A time earns points only beside the reference's. Such a run is checked in full where that costs the oracle no
    // more.
    const bool in_full = authority == Authority::reference && problem_.oracle().is_one_pass();
    return problem_.make_trial(trial.info, {.sizes = trial.info.sizes, .inputs = std::move(inputs)},
                               in_full ? every_element : fresh_samples);
}

}  // namespace kgrade
