#include "report/words/slips.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/words/names.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr int slip_digits = 6;

std::string extents_text(Dim3 extents) {
    if (extents.z > 1) return fmt::format("{} x {} x {}", extents.x, extents.y, extents.z);
    return extents.y > 1 ? fmt::format("{} x {}", extents.x, extents.y) : std::to_string(extents.x);
}

/// Empty unless the number is what a small negative one becomes as an unsigned int.
std::string wrapping_of(double value) {
    constexpr double farthest_below_zero = -1024;
    const double negative = value - 0x1p32;
    if (negative >= 0 || negative < farthest_below_zero) return "";
    return fmt::format("; {} is what {} becomes in an unsigned type", shown_number(value), negative);
}

}  // namespace

std::string grid_text(const KernelLaunch& launch) {
    return fmt::format("{} block{} of {} thread{}", extents_text(launch.grid), launch.grid.volume() == 1 ? "" : "s",
                       extents_text(launch.block), launch.block.volume() == 1 ? "" : "s");
}

SlipPhrases::SlipPhrases(const Story& story)
    : story_(story),
      slip_(story.slip.value()),
      element_(spot_name(story.element)),
      output_(story.element.storage.name),
      doer_(doer_name(slip_.deed)),
      found_(slip_.found ? spot_name(*slip_.found) : ""),
      wanted_(slip_.wanted ? spot_name(*slip_.wanted) : "") {}

std::string SlipPhrases::compared(std::size_t side) const {
    return side < slip_.compared.size() ? shown_number(slip_.compared[side], slip_digits) : "?";
}

std::string SlipPhrases::test() const {
    if (slip_.compared.size() != 2) return "";
    const std::string remark = wrapping_of(std::max(slip_.compared[0], slip_.compared[1])) + definition();
    // A bool that is false is compared with 0, which the source does not show.
    if (slip_.test.empty() && slip_.compared[0] == 0 && slip_.compared[1] == 0) return "";
    if (slip_.test.empty()) return fmt::format(", where it compares {} with {}{}", compared(0), compared(1), remark);
    return fmt::format(", where `{}` is {} {} {}{}", slip_.test, compared(0), slip_.relation, compared(1), remark);
}

std::string SlipPhrases::definition() const {
    if (!slip_.definition) return "";
    const Definition& one = *slip_.definition;
    const std::string line = line_name(one.where, slip_.deed.where);
    if (one.is_argument) return fmt::format("; the launch on {} passes `{}` as `{}`", line, one.code, one.name);
    return fmt::format("; {} makes `{}` from `{}`", line, one.name, one.code);
}

std::string SlipPhrases::other_line() const { return line_name(slip_.other.value_or(Deed{}).where, slip_.deed.where); }

std::string SlipPhrases::found_array() const { return storage_name({.storage = slip_.found.value_or(Spot{}).storage}); }

bool SlipPhrases::is_a_count() const {
    return story_.needed && std::ranges::any_of(story_.needed->terms, &Term::is_count);
}

std::string SlipPhrases::use_of_index() const {
    return fmt::format(
        "Along that axis, a block's share starts at blockIdx.{0} times what one block covers, and threadIdx.{0} picks "
        "a place within it.",
        slip_.unused_index.at(slip_.unused_index.size() - 1));
}

FindingWords SlipPhrases::after_misstep(FindingWords words, const char* verb) const {
    if (!slip_.misstep) return words;
    const Misstep& misstep = *slip_.misstep;
    const std::string step = counted(misstep.step, "element");
    if (misstep.kind == Misstep::Kind::of_rounds) {
        return {fmt::format("the loop steps by {}, but the threads take {} between them in each round, so {}", step,
                            misstep.share, words.message),
                "The step must be as many elements as all the threads that share the loop take in one round: 32 for a "
                "warp, blockDim.x for a block, and blockDim.x * gridDim.x for the grid."};
    }
    const char* who = misstep.kind == Misstep::Kind::of_threads ? "thread" : "block";
    const bool has_axes = misstep.kind == Misstep::Kind::of_blocks && slip_.deed.launch.grid.y > 1;
    return {fmt::format("{}neighbouring {}s start {} apart, but each {} {}, so {}", has_axes ? "along one axis, " : "",
                        who, step, verb, misstep.share, words.message),
            fmt::format("The two must agree: a {0}'s share starts at its number times what one {0} {1}.", who, verb)};
}

FindingWords slip_words(const Story& story) {
    for (const auto words_of : {gap_slip_words, index_slip_words, term_slip_words, member_slip_words}) {
        if (std::optional<FindingWords> words = words_of(story)) return *words;
    }
    return number_slip_words(story).value();
}

}  // namespace kgrade
