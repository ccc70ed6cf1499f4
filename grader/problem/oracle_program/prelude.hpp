// All that an oracle.cpp is compiled after. Its names share the global namespace with the instructor's.
#pragma once

#include <cmath>

/// One argument's values.
struct kgrade_source {
    const void* data;  ///< Null if they are made as they are read.
    const void* (*make_group)(kgrade_source* source, long group);
    long count;
    bool overrun;  ///< An element outside was asked for.
};

/// What an oracle's `auto` parameters are.
template <class Element>
struct kgrade_input {
    kgrade_source* source;

    Element operator[](long index) const {
        if (index < 0 || index >= source->count) {
            source->overrun = true;
            return 0;
        }
        if (source->data != nullptr) return static_cast<const Element*>(source->data)[index];
        constexpr long group_bytes = 16;
        constexpr long per_group = group_bytes / sizeof(Element);
        const void* group = source->make_group(source, index / per_group);
        return static_cast<const Element*>(group)[index % per_group];
    }
};

// Generated from the spec. `output` is the place of the wanted output among the arguments.
void kgrade_oracle(int output, kgrade_source* const* sources, float* result, long first, long last);
void kgrade_oracle(int output, kgrade_source* const* sources, double* result, long first, long last);
