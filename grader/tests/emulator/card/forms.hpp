// Turns the lines of forms.txt into kernels and their inputs, in the same way for the emulator and for a card.
//
// A form reads a64, b64 and c64; their low parts a32 and a16 and high word ah (and so on); and their lowest bits pa,
// pb and pc. It writes any of d64, d32, d16, pd and pe, which are folded into one result. x0 to x3 are spare, and
// `cell` and `slot` are the addresses of the thread's own global and shared bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kgrade {

constexpr unsigned form_threads = 1024;
/// Of an approximate form, the record keeps the edge values and every so many results. Of the others it keeps a digest.
constexpr unsigned form_sample_step = 11;

struct Form {
    std::string inputs;
    std::string code;
    bool approximate = false;
    int relative = 0, absolute = 0;  ///< Powers of two.
};

std::vector<Form> read_forms(const std::string& path);
/// A kernel `form(const u64* inputs, u64* results)` for one block of `form_threads`.
std::string form_ptx(const Form& form);
/// Three values for each thread: every pair of the kind's edge values, then pseudo-random ones.
std::vector<std::uint64_t> form_inputs(const Form& form);
/// What the card's record holds for these results.
std::vector<std::uint64_t> form_summary(const Form& form, const std::vector<std::uint64_t>& results);
std::uint64_t form_key(const Form& form);

}  // namespace kgrade
