#include "forms.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace kgrade {
namespace {

using u64 = std::uint64_t;

constexpr std::size_t most_edge_values = 22;

void expand(const Form& form, std::vector<Form>& forms) {
    const std::size_t open = form.code.find('<');
    const std::size_t close = form.code.find('>');
    if (open == std::string::npos) {
        forms.push_back(form);
        return;
    }
    std::istringstream choices(form.code.substr(open + 1, close - open - 1) + ',');
    for (std::string choice; std::getline(choices, choice, ',');) {
        Form one = form;
        one.code.replace(open, close - open + 1, choice);
        expand(one, forms);
    }
}

struct Layout {
    unsigned bits;
    unsigned fraction_bits;
};

Layout layout_of(const std::string& kind) {
    if (kind == "bf16") return {16, 7};
    if (kind.ends_with("16")) return {16, 10};
    if (kind.ends_with("32")) return {32, 23};
    return {64, 52};
}

std::vector<u64> edge_values(const std::string& kind) {
    if (kind.starts_with("mild")) return {};
    if (kind == "int") {
        return {0,
                1,
                2,
                7,
                16,
                31,
                32,
                33,
                63,
                64,
                255,
                0x7FFF,
                0x8000,
                0x7FFF'FFFF,
                0x8000'0000,
                0xFFFF'FFFF,
                0x1'0000'0000,
                0x100'0001,
                ~u64{0},
                ~u64{6},
                u64{1} << 63,
                ~u64{0} >> 1};
    }
    const Layout layout = layout_of(kind);
    const u64 unit = u64{1} << layout.fraction_bits, sign = u64{1} << (layout.bits - 1);
    const u64 infinity = sign - unit, one = (infinity >> 1) & infinity;
    std::vector<u64> values{0,       1, unit - 1, unit, one - unit, one - 1, one, one + unit + unit / 4, infinity - 1,
                            infinity};
    for (std::size_t i = 0, positive = values.size(); i < positive; ++i) values.push_back(values[i] | sign);
    values.push_back(infinity + unit / 2 + 5);
    values.push_back(sign + infinity + 9);
    return values;
}

/// Mostly of moderate size, so that operands meet in sums. A mild value is always between 2^-7 and 2.
u64 random_float(const std::string& kind, std::mt19937_64& random) {
    const Layout layout = layout_of(kind);
    const u64 bits = random() >> (64 - layout.bits);
    const u64 choice = random();
    const bool mild = kind.starts_with("mild");
    if (!mild && choice % 4 == 0) return bits;

    const u64 unit = u64{1} << layout.fraction_bits;
    const u64 sign = u64{1} << (layout.bits - 1);
    const u64 bias = (sign / unit - 1) / 2;
    u64 exponents = layout.bits == 16 ? 14 : 42;
    if (mild) exponents = 8;
    const u64 exponent = bias - 7 + choice / 4 % exponents;
    u64 fraction = unit - 1;
    // Short fractions make ties.
    if (!mild && choice % 4 == 1) fraction &= ~(unit / 64 - 1);
    return (bits & (sign | fraction)) | (exponent * unit);
}

u64 random_value(const std::string& kind, std::mt19937_64& random) {
    if (kind == "int") {
        const u64 bits = random();
        const u64 choice = random();
        if (choice % 2 == 0) return bits;
        if (choice % 4 == 1) return bits % 70;  // For counts of bits.
        return bits >> (choice / 4 % 64);
    }
    u64 value = 0;
    for (unsigned at = 0; at < 64; at += layout_of(kind).bits) value |= random_float(kind, random) << at;
    return value;
}

u64 mix(u64 hash, u64 value) {
    hash = (hash ^ value) * 0x9E37'79B9'7F4A'7C15;
    return hash ^ hash >> 32;
}

}  // namespace

std::vector<Form> read_forms(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::vector<Form> forms;
    for (std::string line; std::getline(file, line);) {
        if (line.empty() || line[0] == '#') continue;
        const std::size_t end = line.find_first_of("~ ");
        Form form{
            .inputs = line.substr(0, end), .code = line.substr(line.find(' ') + 1), .approximate = line[end] == '~'};
        char comma = 0;
        if (form.approximate) std::istringstream(line.substr(end + 1)) >> form.relative >> comma >> form.absolute;
        expand(form, forms);
    }
    return forms;
}

std::string form_ptx(const Form& form) {
    return R"(.version 8.1
.target sm_90
.address_size 64
.visible .entry form(.param .u64 inputs, .param .u64 results) {
.reg .b64 a64, b64, c64, d64, at, cell; .reg .b16 a16, b16, c16, d16; .reg .pred pa, pb, pc, pd, pe;
.reg .b32 a32, b32, c32, d32, ah, bh, ch, x<4>, id, slot;
.shared .align 16 .b8 slots[16384];
mov.u32 id, %tid.x; mov.u32 slot, slots; mad.lo.u32 slot, id, 16, slot;
ld.param.u64 at, [inputs]; mad.wide.u32 at, id, 24, at; ld.param.u64 cell, [results]; mad.wide.u32 cell, id, 8, cell;
ld.global.b64 a64, [at]; mov.b64 {a32, ah}, a64; cvt.u16.u32 a16, a32; and.b32 x0, a32, 1; setp.ne.u32 pa, x0, 0;
ld.global.b64 b64, [at+8]; mov.b64 {b32, bh}, b64; cvt.u16.u32 b16, b32; and.b32 x0, b32, 1; setp.ne.u32 pb, x0, 0;
ld.global.b64 c64, [at+16]; mov.b64 {c32, ch}, c64; cvt.u16.u32 c16, c32; and.b32 x0, c32, 1; setp.ne.u32 pc, x0, 0;
mov.b64 d64, 0; mov.b32 d32, 0; mov.b16 d16, 0; mov.pred pd, 0; mov.pred pe, 0;
)" + form.code +
           R"(
cvt.u64.u32 at, d32; xor.b64 d64, d64, at; cvt.u64.u16 at, d16; xor.b64 d64, d64, at;
@pd xor.b64 d64, d64, 0x100000000; @pe xor.b64 d64, d64, 0x200000000;
st.global.b64 [cell], d64;
ret;
}
)";
}

std::vector<u64> form_inputs(const Form& form) {
    const std::vector<u64> edges = edge_values(form.inputs);
    const std::size_t count = edges.size();
    std::mt19937_64 random(1);
    std::vector<u64> inputs;
    for (std::size_t i = 0; i < form_threads; ++i) {
        const std::size_t picks[] = {i, i + i / std::max<std::size_t>(count, 1), i * 5 + i / 7};
        for (const std::size_t pick : picks) {
            inputs.push_back(i < count * count ? edges[pick % count] : random_value(form.inputs, random));
        }
    }
    return inputs;
}

std::vector<u64> form_summary(const Form& form, const std::vector<u64>& results) {
    std::vector<u64> summary;
    u64 digest = 1;
    for (std::size_t i = 0; i < results.size(); ++i) {
        digest = mix(digest, results[i]);
        if (i < most_edge_values || i % form_sample_step == 0) summary.push_back(results[i]);
    }
    return form.approximate ? summary : std::vector<u64>{digest};
}

u64 form_key(const Form& form) {
    u64 key = 1;
    for (const char c : form.inputs + form.code) key = mix(key, c);
    return key;
}

}  // namespace kgrade
