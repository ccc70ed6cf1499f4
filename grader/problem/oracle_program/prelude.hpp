// All that an oracle.cpp is compiled after, and the start of what a generator and a checker get. Its names share the
// global namespace with the instructor's.
#pragma once

#include <cmath>
#include <type_traits>

/// One array's values.
struct kgrade_source {
    void* data;  ///< Null if they are made as they are read.
    long count;
    long double low;
    long double high;
};

/// What the code that is generated from the spec gets.
struct kgrade_call {
    kgrade_source* const* sources;
    int output;  ///< The place of an oracle's wanted output among the sources.
    int real_bytes;
    void* result;  ///< Where a range goes.
    long first;
    long last;
    const char* pattern;
};

// The process provides these.
const void* kgrade_make_element(kgrade_source* source, long index);
unsigned long long kgrade_random_bits();
void kgrade_object(const char* message);
[[noreturn]] void kgrade_bad_index(const kgrade_source* source, long index, int line);
[[noreturn]] void kgrade_refuse(const char* why, int line);

// Generated from the spec.
void kgrade_run(const kgrade_call& call);
extern const bool kgrade_is_one_pass;

/// The parameter of an overload that no call fits. With it, a function's name exists even if the instructor's does not.
struct kgrade_nothing {};

/// An index, which knows the line that it is written on.
struct kgrade_index {
    long value;
    int line;

    template <class Number>
    kgrade_index(Number number, int written_on = __builtin_LINE())  // NOLINT(google-explicit-constructor)
        : value(static_cast<long>(number)), line(written_on) {}

    [[nodiscard]] long within(const kgrade_source* source, long count) const {
        if (value < 0 || value >= count) kgrade_bad_index(source, value, line);
        return value;
    }
};

/// An input of an oracle that takes a range.
template <class Element>
struct kgrade_input {
    kgrade_source* source;

    Element operator[](kgrade_index index) const {
        const long at = index.within(source, source->count);
        if (source->data != nullptr) return static_cast<const Element*>(source->data)[at];
        return *static_cast<const Element*>(kgrade_make_element(source, at));
    }
    [[nodiscard]] long size() const { return source->count; }
};

/// Any other array. `Element` is const for one that may not be changed.
template <class Element>
class kgrade_array {
public:
    using value_type = std::remove_const_t<Element>;

    explicit kgrade_array(const kgrade_source* source)
        : source_(source), data_(static_cast<Element*>(source->data)), count_(source->count) {}

    Element& operator[](kgrade_index index) const { return data_[index.within(source_, count_)]; }
    [[nodiscard]] long size() const { return count_; }
    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] Element* data() const { return data_; }
    [[nodiscard]] Element* begin() const { return data_; }
    [[nodiscard]] Element* end() const { return data_ + count_; }
    /// Only a generator is told these.
    [[nodiscard]] value_type low() const { return static_cast<value_type>(source_->low); }
    [[nodiscard]] value_type high() const { return static_cast<value_type>(source_->high); }

    // So that code which is written for a pointer works too. As a template, the conversion leaves `[]` unambiguous.
    Element& operator*() const { return *data_; }
    Element* operator+(long offset) const { return data_ + offset; }
    template <class Pointee, std::enable_if_t<std::is_convertible_v<Element*, Pointee*>, int> = 0>
    operator Pointee*() const {  // NOLINT(google-explicit-constructor)
        return data_;
    }

private:
    const kgrade_source* source_;
    Element* data_;
    long count_;
};

namespace kgrade {

inline void require(bool condition, const char* why, int line = __builtin_LINE()) {
    if (!condition) kgrade_refuse(why, line);
}

}  // namespace kgrade
