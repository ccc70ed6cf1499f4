#pragma once

#include <algorithm>
#include <cstddef>

#include "report/markup.hpp"

namespace kgrade {

/// The bytes that some part of a page may still take.
class Allowance {
public:
    explicit Allowance(std::size_t bytes) : left_(bytes) {}

    [[nodiscard]] bool has_room_for(const Markup& markup) const { return markup.text.size() <= left_; }
    /// False, and nothing is taken, if it does not fit.
    bool take(const Markup& markup) {
        if (!has_room_for(markup)) {
            ran_out_ = true;
            return false;
        }
        left_ -= markup.text.size();
        return true;
    }
    /// Empty if it does not fit.
    Markup if_room(const Markup& markup) { return take(markup) ? markup : Markup{}; }
    /// For what was made with a share.
    Markup charge(Markup markup) {
        left_ -= std::min(left_, markup.text.size());
        return markup;
    }
    /// A share of what is left. What is made with it is still to be charged here.
    [[nodiscard]] Allowance one_in(std::size_t parts) const { return Allowance(left_ / parts); }
    [[nodiscard]] bool ran_out() const { return ran_out_; }

private:
    std::size_t left_;
    bool ran_out_ = false;
};

}  // namespace kgrade
