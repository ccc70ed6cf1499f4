#include "device/timed_runs.hpp"
#include "fixture.hpp"

using namespace kgrade;

namespace {

/// How many samples the stop rule takes when the submission's times repeat this pattern.
std::vector<Sample> sampled(const std::vector<double>& pattern) {
    std::vector<Sample> samples;
    while (!enough(samples)) samples.push_back({pattern[samples.size() % pattern.size()], 1.9, 0.5, 1.9});
    return samples;
}

}  // namespace

TEST_SUITE_BEGIN("units");

TEST_CASE("a steady kernel and a very slow one need few samples, and a noisy one gets more") {
    CHECK(sampled({1}).size() == 5);
    CHECK(sampled({20}).size() == 3);
    CHECK(sampled({30}).size() == 2);
    CHECK(sampled({3000}).size() == 1);
    CHECK(sampled({1, 1.02, 0.98, 1.04, 0.96}).size() == 41);
}

TEST_CASE("throttled and disturbed samples are left out and counted") {
    std::vector<Sample> samples(6, {2, 1.9, 1, 1.9});
    samples.insert(samples.end(), {{2.6, 1.9, 1, 1.9}, {2, 1.9, 1.2, 1.9}, {2.01, 1.5, 1, 1.9}});
    const Timing timing = summarise(samples);
    CHECK(timing.samples == 6);
    CHECK(timing.dropped == 3);
    CHECK(timing.ratio == 0.5);
    CHECK(timing.spread == 0);
}

TEST_CASE("a kernel that is slow on most runs cannot have them dropped") {
    CHECK(summarise(sampled({5, 5, 1})).milliseconds == 5);
}

TEST_CASE("the floor lies just under the card's best, and well over a run that skips the work") {
    const Card h100{.l2_bytes = 50 << 20, .peak_bytes_per_second = 3.35e12, .peak_flops = 67e12};
    const double floor = floor_milliseconds(h100, 16384.0 * 16384, 12.0 * 16384 * 16384);
    CHECK(floor < 12.0 * 16384 * 16384 / 3.35e9);
    CHECK(floor > 0.8);
}

TEST_SUITE_END();
