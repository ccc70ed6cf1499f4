#include "system/text.hpp"

#include "fixture.hpp"
#include "system/arithmetic.hpp"
#include "system/csv.hpp"
#include "system/page.hpp"

using namespace kgrade;

TEST_CASE("a number is the whole text, and finite") {
    CHECK(parse_real("+1.5e1") == 15);
    CHECK(parse_real("-.5") == -0.5);
    CHECK(parse_real("\u22122") == -2);
    for (const char* bad : {"", "-", "+-1", "--1", "1x", " 1", "nan", "-inf", "1e999", "1,5"}) {
        CAPTURE(bad);
        CHECK_FALSE(parse_real(bad));
    }
    CHECK(parse_decimal(" 1,5 ") == 1.5);
    CHECK_FALSE(parse_decimal("1,000"));
}

TEST_CASE("rounding up leaves a multiple alone") {
    CHECK(divide_up(0, 32) == 0);
    CHECK(divide_up(33, 32) == 2);
    CHECK(round_up(256, 256) == 256);
    CHECK(round_up(257, 256) == 512);
}

TEST_CASE("a symbol is shown as its author would call it") {
    CHECK(readable_symbol("_Z4tileILi16EEvPf") == "tile<16>");
    CHECK(readable_symbol("plain") == "plain");
}

TEST_CASE("nothing on a page steers the terminal, starts a line of its own or passes the width") {
    CHECK(Page(false).line("a\x1B[2J\nPASS").text() == "a\\x1b[2J PASS\n");
    CHECK(Page(false).block("a\nPASS\n", "| ").text() == "| a\n| PASS\n");
    const std::string full(page_width, 'x');
    CHECK(Page(false).line(full).text() == full + "\n");
    CHECK(Page(false).line(full + "y").text() == full.substr(3) + "...\n");
    CHECK(Page(false).paragraph("a " + full, 1).text() == " a\n " + full.substr(1) + "\n x\n");
}
