// When a worker lends its card.
#include "worker/card_loan.hpp"

#include <doctest/doctest.h>

using namespace kgrade;

namespace {

struct NotedLoan {
    bool has_room = true;
    bool is_lent = false;
    CardLoan loan{[this] { return is_lent = has_room; }, [this] { is_lent = false; }};

    /// After the device was used with so many launches made. 0 if the card is kept for a long time.
    int looks_until_lent(std::uint64_t launches = 0) {
        constexpr int many_looks = 100;
        loan.end(launches);
        REQUIRE_FALSE(is_lent);
        for (int looks = 1; looks <= many_looks; ++looks) {
            loan.note_look();
            if (is_lent) return looks;
        }
        return 0;
    }
};

}  // namespace

TEST_CASE_FIXTURE(NotedLoan, "the card is lent sooner once host code has kept it waiting") {
    CHECK(looks_until_lent() == 6);
    CHECK(looks_until_lent(1) == 3);
    has_room = false;
    CHECK(looks_until_lent(2) == 0);
}

TEST_CASE_FIXTURE(NotedLoan, "short pauses never lend the card") {
    for (int pause = 0; pause < 20; ++pause) {
        loan.note_look();
        loan.note_look();
        CHECK_FALSE(is_lent);
        loan.end(0);
    }
}

TEST_CASE_FIXTURE(NotedLoan, "a timed call lends the card before its launches and after them, but not between") {
    loan.begin_call(2);
    CHECK(looks_until_lent(0) > 0);
    CHECK(looks_until_lent(1) == 0);
    CHECK(looks_until_lent(2) > 0);
    CHECK(looks_until_lent(3) == 0);
}

TEST_CASE_FIXTURE(NotedLoan, "a program that launches more in each timed call has only one of them split by a loan") {
    for (int call = 0; call < 2; ++call) {
        loan.begin_call(1);
        CHECK(looks_until_lent(1) > 0);
        loan.end(1);
    }
    loan.end(2);
    loan.begin_call(2);
    CHECK(looks_until_lent(0) > 0);
    CHECK(looks_until_lent(2) == 0);
}
