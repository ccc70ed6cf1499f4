#include "spec/settings.hpp"

#include "fixture.hpp"
#include "spec/course.hpp"
#include "spec/measured_spec.hpp"
#include "system/encoding.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("a written table keeps its order, and reads back the same") {
    const std::string awkward = "\"q\" \\ 'a'\n\t\x7F ü";
    TomlTable entry;
    entry.set_text("z", awkward);
    entry.set_number("a key", 0.1);
    TomlTable table;
    table.set_integer("format", 1);
    table.set_list("entries", std::vector{entry});
    table.set_copy("copy", Setting::parse("x = { n = [1, 2.5], m = true } # secret", "a.toml").at("x"));

    const Setting read = Setting::parse(table.text(), "b.toml");
    CHECK(read.keys() == std::vector<std::string>{"format", "entries", "copy"});
    const Setting read_entry = read.at("entries").items().at(0);
    CHECK(read_entry.at("z").text() == awkward);
    CHECK(read_entry.at("a key").number(0, 1) == 0.1);
    CHECK(table.text().ends_with("\ncopy = { n = [1, 2.5], m = true }\n"));
}

TEST_CASE("a mistake is shown where it is, with its cause") {
    const auto complaint = [](const std::string& text) {
        return input_error_of([&] { static_cast<void>(Setting::parse(text, "a.toml").at("t").at("n").integer(0, 9)); });
    };
    CHECK(complaint("\tt = { s = '上', n = '1' }") ==
          "a.toml:1: 'n' must be a whole number from 0 to 9, without quotes\n"
          "      t = { s = '上', n = '1' }\n"
          "                          ^");
    CHECK_CONTAINS(complaint("[t]\nn = 10"), "a.toml:2: 'n' must be a whole number from 0 to 9\n");
    CHECK_CONTAINS(complaint("\n[t]"), "a.toml:2: 't' lacks the key 'n'");
    CHECK(complaint("u = 1") == "a.toml: the file lacks the key 't'");
}

TEST_CASE("stray bytes do no harm in a comment, and pass through a value") {
    // Windows-1252, and GBK.
    for (const std::string title : {"Pr\xFC"
                                    "fung \xE0 deux",
                                    "\xBE\xD8\xD5\xF3\xB3\xA0"}) {
        const Setting root = Setting::parse("# Pr\xFC\nn =\xA0 1\ntitle = \"" + title + "\"\n", "a.toml");
        CHECK(root.at("n").integer(0, 1) == 1);
        CHECK(root.at("title").text() == title);

        TomlTable copy;
        copy.set_copy("title", root.at("title"));
        CHECK(Setting::parse(copy.text(), "b.toml").at("title").text() == printable(title));
    }
}

TEST_CASE("a file that does not parse for its encoding says so") {
    const auto complaint = [](const std::string& bytes) {
        return input_error_of([&] { Setting::parse(bytes, "a.toml"); });
    };
    // In Shift JIS, this character's second byte is a backslash.
    CHECK_CONTAINS(complaint("title = \"\x95\x5C\""), "The line is not in UTF-8");
    CHECK_CONTAINS(complaint("n = \xFC"), "\n  n = \\xfc\n      ^");
    CHECK_CONTAINS(complaint(encode_text("n = 1\n", Encoding("utf-16le"))), "The line is not in UTF-8");
    CHECK_FALSE(contains(complaint("# Pr\xFC\nn = = 1"), "UTF-8"));
}

TEST_CASE("a spec's digest follows what is measured, and nothing else") {
    const std::string digest = digest_of_measured_spec("title = 'a'\ncases = [{ name = 'x', weight = 1 }]");
    CHECK(digest == digest_of_measured_spec("# New.\ntitle = 'b'\n[[cases]]\nweight = 2\nname = \"x\""));
    CHECK(digest == digest_of_measured_spec("title = '\xFC'\ncases = [{ name = 'x' }]"));
    CHECK(digest != digest_of_measured_spec("title = 'a'\ncases = [{ name = 'y', weight = 1 }]"));
}

TEST_CASE("the assignment is the one named, or the one that all paths agree on") {
    const Course course = Course::open(data_folder());
    CHECK(course.choose_assignment("gemv", {"/add/kernel.cu"}) == "gemv");
    CHECK(course.choose_assignment("", {"/add/kernel.cu", "/add.cu"}) == "add");
    const auto complaint = [&](const std::vector<std::string>& files) {
        return input_error_of([&] { static_cast<void>(course.choose_assignment("", files)); });
    };
    CHECK_CONTAINS(complaint({"/kernel.cu"}), "cannot tell which assignment /kernel.cu is for");
    CHECK_CONTAINS(complaint({"/add.cu", "/gemv.cu"}), "cannot tell which one assignment");
}
