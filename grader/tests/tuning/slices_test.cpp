// A card that MIG has cut into slices, on a driver that only takes notes.
#include <doctest/doctest.h>

#include "fake_driver.hpp"
#include "gpu/cards.hpp"

TEST_CASE("each slice is a card, with an id of its own to lock") {
    kgrade::testing::fake_driver() = {.slices = 2};
    const std::vector<kgrade::Card> cards = kgrade::list_cards();
    REQUIRE(cards.size() == 2);
    CHECK(cards[1].index == 1);
    CHECK(cards[0].uuid != cards[1].uuid);
}
