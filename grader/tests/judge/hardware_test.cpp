#include "execution/hardware.hpp"

#include "fixture.hpp"

using namespace kgrade;

namespace {

const Toolchain cuda_13{.cuda_version = "13.0.88", .architectures = {75, 80, 90}};

Card card(const char* name, int architecture, int driver_version = 13000) {
    return {.name = name, .architecture = architecture, .driver_version = driver_version};
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("a card that the toolkit cannot serve leaves the emulator, with the reason") {
    const Hardware fallen_back = choose_among({card("GTX 1080", 61)}, cuda_13, {});
    CHECK(fallen_back.cards.empty());
    CHECK(fallen_back.card_passed_over);
    CHECK(fallen_back.architecture == 80);
    CHECK_CONTAINS(fallen_back.why_no_card, "GTX 1080 (sm_61) is too old for CUDA 13.0.88");
    CHECK_CONTAINS(choose_among({card("B200", 100)}, cuda_13, {}).why_no_card, "install a newer toolkit");
    CHECK_CONTAINS(choose_among({card("T4", 75, 12040)}, cuda_13, {}).why_no_card, "update the driver");
}

TEST_CASE("of mixed cards, the course's model is taken, or else the first that is usable") {
    const std::vector<Card> mixed{card("GTX 1080", 61), card("T4", 75), card("H100", 90), card("H100", 90)};
    CHECK(choose_among(mixed, cuda_13, {}).architecture == 75);
    CHECK(choose_among(mixed, cuda_13, {.card = "H100"}).cards.size() == 2);
}

TEST_SUITE_END();
