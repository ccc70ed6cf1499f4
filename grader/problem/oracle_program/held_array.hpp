// Arrays as staff's code sees them.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <optional>

#include "problem/oracle_program/link.hpp"
#include "problem/oracle_program/prelude.hpp"

namespace kgrade::oracle_program {

/// Zeroed elements that end at a stretch of addresses which fault, so that a pointer which runs on lands there.
class FencedMemory {
public:
    FencedMemory(std::size_t count, std::size_t fence_count, std::size_t element_bytes)
        : count_(count), element_bytes_(element_bytes) {
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        const std::size_t usable = (bytes() + page - 1) / page * page;
        length_ = usable + fence_count * element_bytes + page;
        void* const start = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
        start_ = static_cast<char*>(start);
        fence_ = start_ + usable;
        data_ = fence_ - bytes();
        std::fill(data_, fence_, 0);  // Keeps the page faults off the clock.
    }
    FencedMemory(const FencedMemory&) = delete;
    FencedMemory& operator=(const FencedMemory&) = delete;
    ~FencedMemory() { munmap(start_, length_); }

    [[nodiscard]] char* data() const { return data_; }
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::size_t bytes() const { return count_ * element_bytes_; }
    [[nodiscard]] bool in_fence(const void* address) const { return address >= fence_ && address < start_ + length_; }

    /// How many elements are not zero.
    [[nodiscard]] std::size_t count_stored() const {
        std::size_t stored = 0;
        for (std::size_t i = 0; i < count_; ++i) {
            const char* element = data_ + i * element_bytes_;
            if (std::any_of(element, element + element_bytes_, [](char byte) { return byte != 0; })) ++stored;
        }
        return stored;
    }

private:
    std::size_t count_;
    std::size_t element_bytes_;
    std::size_t length_ = 0;
    char* start_ = nullptr;
    char* data_ = nullptr;
    char* fence_ = nullptr;
};

template <class Held>
void convert_to(ElementType type, const void* from, void* to, std::size_t count) {
    visit_element_type(type, [&](auto zero) {
        const auto* elements = static_cast<const decltype(zero)*>(from);
        for (std::size_t i = 0; i < count; ++i) static_cast<Held*>(to)[i] = static_cast<Held>(elements[i]);
    });
}

class HeldArray : public kgrade_source {
public:
    /// Takes the next array from the socket. If `lazily`, a recipe's elements are made only as they are read.
    HeldArray(int place, bool lazily) : kgrade_source{}, place_(place) {
        receive_bytes(&source_, sizeof source_);
        count = static_cast<long>(source_.count);
        low = static_cast<long double>(source_.recipe.low) + source_.recipe.low_rest;
        high = static_cast<long double>(source_.recipe.high) + source_.recipe.high_rest;
        held_bytes_ = size_of(source_.held_type);
        while ((size_of(source_.sent_type) << group_shift_) < sizeof(ValueGroup)) ++group_shift_;
        if (source_.origin == Origin::recipe && lazily) return;

        memory_.emplace(source_.count, source_.count, held_bytes_);
        data = memory_->data();
        if (source_.origin == Origin::bytes) receive_elements();
        if (source_.origin == Origin::recipe) make_elements();
    }

    [[nodiscard]] int place() const { return place_; }
    [[nodiscard]] bool starts_as_zeros() const { return source_.origin == Origin::zeros; }
    /// Null for an array that is made as it is read.
    [[nodiscard]] const FencedMemory* memory() const { return memory_ ? &*memory_ : nullptr; }

    /// Keeps the last group that was made, since sums mostly walk along a row.
    const void* make_element(long index) {
        const long group = index >> group_shift_;
        if (group != held_group_) {
            const ValueGroup values = value_group(source_.recipe, group);
            convert(&values, group_, per_group());
            held_group_ = group;
        }
        return group_ + (index - (group << group_shift_)) * held_bytes_;
    }

    // Of an array that has its memory.
    [[nodiscard]] double value_at(long index) const {
        double value = 0;
        convert_to<double>(source_.held_type, element(index), &value, 1);
        return value;
    }
    /// Gives the bytes that were there, for `restore`.
    std::uint64_t change(long index, double value) {
        std::uint64_t before = 0;
        std::memcpy(&before, element(index), held_bytes_);
        visit_element_type(source_.held_type, [&](auto zero) {
            const auto converted = static_cast<decltype(zero)>(value);
            std::memcpy(element(index), &converted, sizeof converted);
        });
        return before;
    }
    void restore(long index, std::uint64_t before) { std::memcpy(element(index), &before, held_bytes_); }

    bool is_what_its_recipe_makes() {
        if (source_.origin != Origin::recipe) return false;
        for (long first = 0; first < count; first += per_group()) {
            if (std::memcmp(element(first), make_element(first), group_bytes_from(first)) != 0) return false;
        }
        return true;
    }

private:
    [[nodiscard]] long per_group() const { return 1L << group_shift_; }
    [[nodiscard]] char* element(long index) const { return static_cast<char*>(data) + index * held_bytes_; }
    [[nodiscard]] std::size_t group_bytes_from(long first) const {
        return std::min(per_group(), count - first) * held_bytes_;
    }

    void convert(const void* from, void* to, std::size_t elements) const {
        if (source_.held_type == source_.sent_type) {
            std::memcpy(to, from, elements * held_bytes_);
        } else if (source_.held_type == ElementType::float32) {
            convert_to<float>(source_.sent_type, from, to, elements);
        } else {
            convert_to<double>(source_.sent_type, from, to, elements);
        }
    }

    void receive_elements() {
        constexpr long per_piece = 8192;
        static double piece[per_piece];  // No element is wider.
        for (long first = 0; first < count; first += per_piece) {
            const long elements = std::min(per_piece, count - first);
            receive_bytes(piece, elements * size_of(source_.sent_type));
            convert(piece, element(first), elements);
        }
    }

    void make_elements() {
        for (long first = 0; first < count; first += per_group()) {
            std::memcpy(element(first), make_element(first), group_bytes_from(first));
        }
    }

    int place_;
    Source source_;
    std::size_t held_bytes_ = 0;
    std::optional<FencedMemory> memory_;
    int group_shift_ = 0;
    long held_group_ = -1;
    static constexpr std::size_t most_in_group = sizeof(ValueGroup);  ///< When each is a byte.
    alignas(double) char group_[most_in_group * sizeof(double)] = {};
};

}  // namespace kgrade::oracle_program
