#include "problem/relevant_elements.hpp"

#include <algorithm>

#include "problem/trial.hpp"

namespace kgrade {

RelevantElements::RelevantElements(const Argument& output, const Sizes& sizes)
    : whole_(output.shape_at(sizes)), first_(whole_.size(), 0), extents_(whole_) {
    for (std::size_t axis = 0; axis < output.region.size(); ++axis) {
        const Stretch& stretch = output.region[axis];
        first_[axis] = std::clamp<std::int64_t>(evaluate(stretch.first, sizes), 0, whole_[axis]);
        extents_[axis] = std::clamp(evaluate(stretch.last, sizes), first_[axis], whole_[axis]) - first_[axis];
    }
}

void RelevantElements::keep_first_rows(std::int64_t rows) {
    extents_.front() = std::clamp<std::int64_t>(rows - first_.front(), 0, extents_.front());
}

bool RelevantElements::contains(std::uint64_t index) const {
    auto rest = static_cast<std::int64_t>(index);
    for (std::size_t axis = whole_.size(); axis-- > 0;) {
        const std::int64_t offset = (axis == 0 ? rest : rest % whole_[axis]) - first_[axis];
        if (offset < 0 || offset >= extents_[axis]) return false;
        if (axis > 0) rest /= whole_[axis];
    }
    return true;
}

std::vector<bool> RelevantElements::outside(std::span<const std::uint64_t> indices) const {
    if (extents_ == whole_) return {};
    std::vector<bool> flags(indices.empty() ? element_count(whole_) : indices.size());
    for (std::size_t place = 0; place < flags.size(); ++place) {
        flags[place] = !contains(indices.empty() ? place : indices[place]);
    }
    if (std::ranges::find(flags, true) == flags.end()) return {};
    return flags;
}

std::vector<std::uint64_t> RelevantElements::sample(std::size_t count, std::uint64_t seed) const {
    if (element_count(whole_) == 0) return {};
    if (element_count(extents_) == 0) return {0};
    std::vector<std::uint64_t> indices = sample_indices(extents_, count, seed);
    for (std::uint64_t& index : indices) {
        auto within_box = static_cast<std::int64_t>(index);
        std::int64_t stride = 1;
        index = 0;
        for (std::size_t axis = whole_.size(); axis-- > 0;) {
            index += static_cast<std::uint64_t>((first_[axis] + within_box % extents_[axis]) * stride);
            within_box /= extents_[axis];
            stride *= whole_[axis];
        }
    }
    return indices;
}

}  // namespace kgrade
