#include "system/encoding.hpp"

#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;
using namespace std::string_literals;

TEST_CASE("a byte-order mark says the encoding, whatever is stated") {
    for (const char* name : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
        CAPTURE(name);
        const std::string bytes = encode_text("\uFEFFSüd\r\n上", Encoding(name));
        CHECK(decode_text(bytes, "a.txt") == "Süd\n上");
        CHECK(decode_text(bytes, "a.txt", Encoding("gbk")) == "Süd\n上");
    }
}

TEST_CASE("a stated encoding is used, and none is guessed") {
    const std::string western = "Pr\xFCling\n";
    CHECK(decode_text(western, "a.txt", Encoding("windows-1252")) == "Prüling\n");
    CHECK(decode_text("\xD5\x5C", "a.txt", Encoding("gbk")) == "\u8AA0");
    CHECK(decode_text("\0a\0\n\0b"s, "a.txt", Encoding("utf-16be")) == "a\nb");
    CHECK(decode_text(western, "a.txt") == western);

    CHECK_CONTAINS(TextFile(western, "a.txt").notice().value_or(""), "a.txt is not UTF-8");
    CHECK_CONTAINS(TextFile("a\0b\0"s, "a.txt").notice().value_or(""), "--encoding");
    CHECK_FALSE(TextFile(western, "a.txt", Encoding("windows-1252")).notice());
    CHECK_FALSE(TextFile("Prüling", "a.txt").notice());
}

TEST_CASE("a wrong encoding is named with its cause") {
    CHECK_CONTAINS(input_error_of([] { Encoding("klingon"); }), "unknown encoding 'klingon'");
    CHECK_CONTAINS(input_error_of([] { decode_text("a\r\nb\xFF\n", "a.txt", Encoding("gbk")); }),
                   "a.txt:2: the file is not in gbk here, as --encoding says");
    CHECK_CONTAINS(input_error_of([] { decode_text("\xFF\xFEz\0y"s, "a.txt"); }), "as its byte-order mark says");
    CHECK_CONTAINS(input_error_of([] { encode_text("a上", Encoding("windows-1252")); }), "windows-1252 has no '上'");
}

TEST_CASE("line endings become one, and no line moves") {
    CHECK(plain_line_endings("a\rb\r\nc\r\r\nd\n\re\x1A") == "a\nb\nc\nd\n\ne");
}

TEST_CASE("an edit keeps the one of two codes that the file had for a character") {
    const std::string nec_code = "\xEE\xE0";
    const std::string ibm_code = "\xFB\xFC";
    const TextFile file(nec_code + "," + ibm_code, "a.txt", Encoding("cp932"));
    REQUIRE(file.text() == "髙,髙");
    const std::size_t comma = file.text().find(',');
    CHECK(file.bytes_with({{{comma, comma + 1}, "10"}}) == nec_code + "10" + ibm_code);
}

TEST_CASE("stray bytes are shown, and otherwise left alone") {
    CHECK(printable("a\x1B[2J\xFF\n") == "a\\x1b[2J\\xff\n");
    CHECK(normalised("Su\u0308d") == "Süd");
    CHECK(normalised("S\xFC") == "S\xFC");
    CHECK(plain_spaces("x\u00A0y\n\xD6\xD0\xC2\xA0") == "x y\n\xD6\xD0\xC2\xA0");
    CHECK_FALSE(is_utf8("\xED\xA0\x80"));  // Half of a surrogate pair.
    CHECK_FALSE(is_utf8("\xC0\x80"));      // A zero in too many bytes.
}

TEST_CASE("widths are those of a terminal") {
    CHECK(display_width("Su\u0308d") == 3);
    CHECK(display_width("上a") == 3);
    CHECK(fitting_start("上下", 3) == "上");
}
