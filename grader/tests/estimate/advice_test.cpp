// The advice against times from real cards. followed_advice.tsv has pairs of timed kernels, of which the second is the
// first with one piece of advice followed.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "analysis/speed_advice.hpp"
#include "estimate/estimate.hpp"
#include "system/stored_names.hpp"
#include "system/text.hpp"
#include "timed_set.hpp"

using namespace kgrade;

namespace {

/// They earn all the speed points.
const std::set<std::string> top_rungs{"add.example.vectorised", "gemv.example.warp_per_row",
                                      "matmul.example.vectorised", "conv3d.example.patches"};

struct Advised {
    double milliseconds = 1;  ///< Measured; the geometric mean of the timed cases.
    std::vector<SpeedAdvice> advice;

    [[nodiscard]] bool is_told(Waste waste) const { return std::ranges::count(advice, waste, &SpeedAdvice::waste) > 0; }
};

using AdvisedKernels = std::map<std::string, Advised>;

AdvisedKernels advise_all(const TimedSet& set, std::size_t card) {
    std::map<std::string, std::vector<TimedKernel>> timed_cases;
    for (const TimedKernel& one : set.kernels) {
        if (one.is_at_timed_shape() && one.was_timed_on(card)) timed_cases[one.name.kernel].push_back(one);
    }
    AdvisedKernels all;
    for (const auto& [name, cases] : timed_cases) {
        Result result{.estimate = Estimate{}};
        for (const TimedKernel& one : cases) {
            all[name].milliseconds *= std::pow(one.milliseconds[card], 1.0 / static_cast<double>(cases.size()));
            const auto counts = set.counts.find(one.name);
            if (counts != set.counts.end())
                result.estimate->cases.push_back(estimate_case(counts->second, 1, set.cards[card]).value());
        }
        all[name].advice = speed_advice(result);
    }
    return all;
}

/// By the names of `timed_cards`.
const std::map<std::string, AdvisedKernels>& advised_on_cards() {
    static const auto cards = [] {
        const TimedSet set = TimedSet::load();
        std::map<std::string, AdvisedKernels> made;
        for (std::size_t card = 0; card < timed_cards.size(); ++card) made[timed_cards[card]] = advise_all(set, card);
        return made;
    }();
    return cards;
}

struct Followed {
    std::string kernel;
    Waste advice;
    std::string becomes;
};

std::vector<Followed> followed_advice() {
    std::istringstream table(read_file(TimedSet::folder() / "followed_advice.tsv"));
    std::string kernel;
    std::string advice;
    std::string becomes;
    table >> kernel >> advice >> becomes;
    std::vector<Followed> rows;
    while (table >> kernel >> advice >> becomes) rows.push_back({kernel, from_name<Waste>(advice).value(), becomes});
    return rows;
}

/// Of the fastest kernel for the same assignment.
double share_of_best_speed(const AdvisedKernels& kernels, const std::string& name) {
    const std::string assignment = name.substr(0, name.find('.') + 1);
    double best = HUGE_VAL;
    for (const auto& [other, advised] : kernels) {
        if (other.starts_with(assignment)) best = std::min(best, advised.milliseconds);
    }
    return best / kernels.at(name).milliseconds;
}

}  // namespace

TEST_SUITE_BEGIN("advice");

TEST_CASE("each followed piece of advice is given for a card that timed its outcome, and that card finds it faster") {
    constexpr double least_gain = 0.03;
    const std::vector<Followed> rows = followed_advice();
    CHECK(rows.size() >= 50);
    for (const Followed& row : rows) {
        int cards_that_show_it = 0;
        for (const auto& card : advised_on_cards()) {
            if (!card.second.contains(row.kernel)) continue;
            INFO(card.first, " ", row.kernel, " ", name_of(row.advice));
            const Advised& before = card.second.at(row.kernel);
            if (!before.is_told(row.advice) || !card.second.contains(row.becomes)) continue;
            CHECK(card.second.at(row.becomes).milliseconds < (1 - least_gain) * before.milliseconds);
            ++cards_that_show_it;
        }
        CHECK_MESSAGE(cards_that_show_it > 0, row.becomes);
    }
}

TEST_CASE("the first advice for each slow example is one that was followed") {
    const std::vector<Followed> rows = followed_advice();
    for (const auto& card : advised_on_cards()) {
        int slow_examples = 0;
        for (const auto& kernel : card.second) {
            const std::string& name = kernel.first;
            if (!contains(name, ".example.") || top_rungs.contains(name)) continue;
            INFO(card.first, " ", name);
            REQUIRE_FALSE(kernel.second.advice.empty());
            const Waste first = kernel.second.advice.front().waste;
            CHECK(std::ranges::any_of(rows,
                                      [&](const Followed& row) { return row.kernel == name && row.advice == first; }));
            ++slow_examples;
        }
        CHECK(slow_examples >= 17);
    }
}

TEST_CASE("no kernel is told to do what it does already") {
    const std::pair<const char*, Waste> done_already[] = {
        {R"(add\.(example\.vectorised|quads\.|reference))", Waste::narrow_accesses},
        {R"(add\.(example\.flat|flat\.\d\d+|grid_stride|quads\.|loads_first))", Waste::scattered_loads},
        {R"(add\.loads_first)", Waste::serial_loads},
        {R"(^(add|gemv|reduce|scan|histogram)\.)", Waste::operand_loads},
        {R"(^(add|reduce|scan|histogram)\.)", Waste::repeated_loads},
        {R"(gemv\.(example\.(block|warp)_per_row|block_tree|lanes_per_row\.32))", Waste::scattered_loads},
        {R"(gemv\.(example\.warp_per_row|lanes_per_row))", Waste::barriers},
        {R"(matmul\.(example\.(tiled|register_tiles|vectorised)|tiles|patches|strips|quad_patches))",
         Waste::repeated_loads},
        {R"(matmul\.(example\.vectorised|(quad_)?patches\.128_\d+_8|patch_from_global\.8_8))", Waste::operand_loads},
        {R"(matmul\.async_tiles)", Waste::serial_loads},
        {R"(conv3d\.(example\.(tiled|halo_threads)|looped_tile|halo_block))", Waste::repeated_loads},
        {R"(histogram\.(reference|counters\.1))", Waste::atomics},
    };
    for (const auto& card : advised_on_cards()) {
        for (const auto& entry : done_already) {
            const std::regex names(entry.first);
            int matched = 0;
            for (const auto& kernel : card.second) {
                if (!std::regex_search(kernel.first, names)) continue;
                INFO(card.first, " ", kernel.first, " ", name_of(entry.second));
                CHECK_FALSE(kernel.second.is_told(entry.second));
                ++matched;
            }
            CHECK_MESSAGE(matched > 0, std::string(entry.first));
        }
    }
}

TEST_CASE("nor what the cards find to gain next to nothing") {
    // Their twins are gemv.shared_atomic.256_1, and conv3d.whole_lines.32_8_1 with its 32 registers.
    for (const auto& card : advised_on_cards()) {
        INFO(card.first);
        CHECK_FALSE(card.second.at("gemv.example.block_per_row").is_told(Waste::barriers));
        CHECK_FALSE(card.second.at("conv3d.whole_lines.32_32_0").is_told(Waste::low_occupancy));
    }
}

TEST_CASE("nearly every slow kernel gets advice, and nearly none that is as fast as any") {
    for (const auto& card : advised_on_cards()) {
        std::vector<bool> slow;
        std::vector<bool> fastest;
        for (const auto& [name, advised] : card.second) {
            const double share = share_of_best_speed(card.second, name);
            if (share < 0.5) slow.push_back(!advised.advice.empty());
            if (share > 0.97) fastest.push_back(!advised.advice.empty());
        }
        INFO(card.first);
        CHECK(std::ranges::count(slow, true) > 0.95 * static_cast<double>(slow.size()));
        CHECK(std::ranges::count(fastest, true) < 0.1 * static_cast<double>(fastest.size()));
    }
}

TEST_SUITE_END();
