// The model against times from real cards. After a change to the survey, count again as docs/estimates.md says.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "estimate/estimate.hpp"
#include "judge/submission_judge.hpp"
#include "recount.hpp"

using namespace kgrade;

TEST_SUITE_BEGIN("timed set");

TEST_CASE("estimates meet the targets on both cards, which are no looser than what the report says") {
    constexpr double target_for_nine_in_ten = 0.30;
    constexpr std::size_t kernels_with_row_pointers = 3;  // Their addresses come from what a kernel wrote.
    static_assert(target_for_nine_in_ten <= error_of_nine_in_ten);
    const TimedSet set = TimedSet::load();
    for (const bool held_out : {true, false}) {
        for (std::size_t card = 0; card < timed_cards.size(); ++card) {
            INFO(std::string(timed_cards[card]), std::string(held_out ? ", held out" : ", fitted"));
            const Accuracy accuracy = accuracy_of(set, set.part(held_out, true, card), card);
            CHECK(accuracy.times >= 100);
            CHECK(accuracy.withheld == (held_out ? kernels_with_row_pointers : 0));
            CHECK(accuracy.median_error <= median_error);
            CHECK(accuracy.error_of_nine_in_ten <= target_for_nine_in_ten);
            CHECK(accuracy.pairs_in_order >= 0.97);
        }
    }
}

TEST_CASE("the stored counts are those that a check makes today") {
    const std::set<std::string> kernels{
        "add.grid_2d.16_16_1",        "add.copy_then_add.1_1", "gemv.block_tree.256_0",   "gemv.atomic_sums.128_0",
        "matmul.patches.128_8_8_1_4", "matmul.example.tiled",  "conv3d.example.marching", "conv3d.many_launches.8_27"};
    const TimedSet set = TimedSet::load();
    const StoredCounts fresh = recount(set, [&](const std::string& kernel) { return kernels.contains(kernel); });
    std::size_t compared = 0;
    for (const auto& entry : set.counts) {
        const KernelCase& name = entry.first;
        if (!kernels.contains(name.kernel)) continue;
        INFO(name.kernel, " ", name.case_name);
        REQUIRE(fresh.contains(name));
        // Another toolkit may write slightly different PTX.
        const double stored = estimate_milliseconds(entry.second, set.cards.front()).value();
        CHECK(estimate_milliseconds(fresh.at(name), set.cards.front()).value() / stored ==
              doctest::Approx(1).epsilon(0.02));
        ++compared;
    }
    CHECK(compared >= 2 * kernels.size());
}

TEST_CASE("there are no counts where the block that does the work was not surveyed") {
    const Submission submission = Submission::from_text("kernel.cu", R"(
        __global__ void add(const float* a, const float* b, float* c, int n) {
            if (blockIdx.x + 1 != gridDim.x) return;
            for (int i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] + b[i];
        }
        void solve(const float* a, const float* b, float* c, int rows, int cols) {
            add<<<100000, 256>>>(a, b, c, rows * cols);
        })");
    SubmissionJudge judge(Course::open(TimedSet::folder().parent_path().parent_path()), "add", DeviceChoice::cpu);
    const std::vector<Case>& cases = judge.assignment().cases;
    judge.set_trials({judge.problem().public_trial(*std::ranges::find(cases, Scale::timed, &Case::scale))},
                     probe_policy);
    judge.survey_for(shipped_card("h100"));
    const Examination examination = judge.begin(submission);
    REQUIRE(examination.outcomes.at(0).status == Status::launches_only);
    CHECK(examination.outcomes.at(0).counts == nullptr);
}

TEST_SUITE_END();
