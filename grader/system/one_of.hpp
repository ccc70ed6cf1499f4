#pragma once

#include <any>
#include <type_traits>
#include <utility>

namespace kgrade {

/// Nothing, or a value of one of `Types`. For a long list of types in a header that many files include, where
/// std::variant costs each of them a second or two to compile.
template <class... Types>
class OneOf {
public:
    template <class Type>
    static constexpr bool may_hold = (std::is_same_v<Type, Types> || ...);

    OneOf() = default;
    template <class Type, class = std::enable_if_t<may_hold<Type>>>
    OneOf(Type value) : value_(std::move(value)) {}

    /// Null if it holds something else.
    template <class Type>
    [[nodiscard]] const Type* find() const {
        static_assert(may_hold<Type>);
        return std::any_cast<Type>(&value_);
    }
    template <class Type>
    [[nodiscard]] Type* find() {
        static_assert(may_hold<Type>);
        return std::any_cast<Type>(&value_);
    }

private:
    std::any value_;
};

}  // namespace kgrade
