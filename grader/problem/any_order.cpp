#include "problem/any_order.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "system/digest.hpp"

namespace kgrade {
namespace {

/// Where the rows that matter lie. The same columns matter in each.
struct RowLayout {
    std::vector<std::size_t> starts;
    std::vector<std::size_t> columns;
};

std::size_t row_length_of(const Expectation& output) {
    if (output.shape.empty()) return 1;
    return element_count(Shape(output.shape.begin() + 1, output.shape.end()));
}

RowLayout row_layout_of(const Expectation& output) {
    RowLayout layout;
    const std::size_t length = row_length_of(output);
    for (std::size_t start = 0; start < output.want.size(); start += length) {
        if (layout.starts.empty()) {
            for (std::size_t column = 0; column < length; ++column) {
                if (output.matters(start + column)) layout.columns.push_back(column);
            }
        }
        if (!layout.columns.empty() && output.matters(start + layout.columns.front())) layout.starts.push_back(start);
    }
    return layout;
}

/// The finaliser of SplitMix64.
std::uint64_t mixed_bits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

/// The sum of the rows' hashes, which no order changes. Without the key, nobody can aim at it.
template <class ElementAt>
std::uint64_t sum_of_row_hashes(const Expectation& output, Digest key, ElementAt element_at_place) {
    const std::size_t length = row_length_of(output);
    std::uint64_t sum = 0;
    for (std::size_t start = 0; start < output.want.size(); start += length) {
        std::uint64_t hash = key.low;
        for (std::size_t place = start; place < start + length; ++place) {
            if (!output.matters(place)) continue;
            const auto element = element_at_place(place);
            std::uint64_t bits = 0;
            std::memcpy(&bits, &element, sizeof element);
            hash = mixed_bits(mixed_bits(hash ^ bits) + key.high);
        }
        sum += hash;
    }
    return sum;
}

/// Gives each row of `got` a wanted row of its own.
class RowMatcher {
public:
    RowMatcher(const Array& got, const Expectation& output)
        : output_(output), layout_(row_layout_of(output)), got_(got.numbers()), fitted_(output) {
        for (std::size_t place = 0; place < got.unwritten.size(); ++place) {
            if (got.unwritten[place]) got_[place] = no_value;
        }
    }

    Expectation match() && {
        match_in_rising_order();
        match_within_tolerance();
        face_the_missing();
        return std::move(fitted_);
    }

private:
    static constexpr Number no_value = std::numeric_limits<Number>::quiet_NaN();

    /// A NaN comes after every number.
    [[nodiscard]] bool precedes(const Number* left, const Number* right) const {
        for (const std::size_t column : layout_.columns) {
            if (std::isnan(left[column]) != std::isnan(right[column])) return std::isnan(right[column]);
            if (left[column] < right[column]) return true;
            if (left[column] > right[column]) return false;
        }
        return false;
    }

    [[nodiscard]] std::vector<std::size_t> rising_rows(const std::vector<Number>& values) const {
        std::vector<std::size_t> rows = layout_.starts;
        std::ranges::stable_sort(rows, [&](auto left, auto right) { return precedes(&values[left], &values[right]); });
        return rows;
    }

    [[nodiscard]] bool fits(std::size_t got_row, std::size_t wanted_row) const {
        return std::ranges::all_of(layout_.columns, [&](std::size_t column) {
            const std::size_t place = wanted_row + column;
            return within(output_.bound, got_[got_row + column], output_.want[place], output_.scale_at(place));
        });
    }

    void pair(std::size_t got_row, std::size_t wanted_row) {
        for (const std::size_t column : layout_.columns) {
            fitted_.want[got_row + column] = output_.want[wanted_row + column];
            if (!fitted_.scale.empty()) fitted_.scale[got_row + column] = output_.scale[wanted_row + column];
        }
    }

    void match_in_rising_order() {
        const std::vector<std::size_t> got_rows = rising_rows(got_);
        const std::vector<std::size_t> wanted_rows = rising_rows(output_.want);
        auto got = got_rows.begin();
        auto wanted = wanted_rows.begin();
        while (got != got_rows.end() && wanted != wanted_rows.end()) {
            if (fits(*got, *wanted)) {
                pair(*got++, *wanted++);
            } else if (precedes(&got_[*got], &output_.want[*wanted])) {
                surplus_.push_back(*got++);
            } else {
                missing_.push_back(*wanted++);
            }
        }
        surplus_.insert(surplus_.end(), got, got_rows.end());
        missing_.insert(missing_.end(), wanted, wanted_rows.end());
    }

    /// Errors that the bound allows can change the order of rows whose first elements are close.
    void match_within_tolerance() {
        // Once a row is known to fit none, the verdict stands, and further tries only refine a count.
        constexpr std::size_t most_tries_after_a_misfit = 4'000'000;
        std::multimap<Number, std::size_t> candidates;
        double reach = 0;
        for (const std::size_t row : missing_) {
            const std::size_t first = row + layout_.columns.front();
            const auto wanted = static_cast<double>(output_.want[first]);
            candidates.emplace_hint(candidates.end(), output_.want[first], row);
            reach = std::max(reach, allowed_error(output_.bound, wanted, output_.scale_at(first)));
        }

        std::vector<std::size_t> misfits;
        std::size_t tries = 0;
        for (const std::size_t row : surplus_) {
            const Number first = got_[row + layout_.columns.front()];
            const auto is_partner = [&](const auto& candidate) {
                ++tries;
                return fits(row, candidate.second);
            };
            if (!std::isnan(first) && (misfits.empty() || tries < most_tries_after_a_misfit)) {
                const auto end = candidates.upper_bound(first + reach);
                const auto partner = std::find_if(candidates.lower_bound(first - reach), end, is_partner);
                if (partner != end) {
                    pair(row, partner->second);
                    candidates.erase(partner);
                    continue;
                }
            }
            misfits.push_back(row);
        }
        surplus_ = std::move(misfits);
        missing_.clear();
        for (const auto& candidate : candidates) missing_.push_back(candidate.second);
    }

    void face_the_missing() {
        for (std::size_t i = 0; i < surplus_.size(); ++i) {
            pair(surplus_[i], missing_[i]);
            if (layout_.columns.size() == 1) continue;
            for (const std::size_t column : layout_.columns) fitted_.want[surplus_[i] + column] = no_value;
        }
    }

    const Expectation& output_;
    RowLayout layout_;
    std::vector<Number> got_;
    Expectation fitted_;
    // Rows that have no partner yet, as many of each, in rising order.
    std::vector<std::size_t> surplus_;
    std::vector<std::size_t> missing_;
};

}  // namespace

bool has_wanted_rows(const Expectation& output, const Array& got) {
    for (std::size_t place = 0; place < got.unwritten.size(); ++place) {
        if (got.unwritten[place] && output.matters(place)) return false;
    }
    const Digest key = random_digest();
    return visit_element_type(output.type, [&](auto zero) {
        using Element = decltype(zero);
        const auto got_at = [&](std::size_t place) { return load_element<Element>(got.bytes.data(), place); };
        const auto wanted_at = [&](std::size_t place) { return static_cast<Element>(output.want[place]); };
        return sum_of_row_hashes(output, key, got_at) == sum_of_row_hashes(output, key, wanted_at);
    });
}

Expectation in_order_of(const Array& got, const Expectation& output) { return RowMatcher(got, output).match(); }

}  // namespace kgrade
