#include "system/csv.hpp"

#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

CsvTable table_in(const TextFile& file) {
    const auto has_id = [](const CsvRow& row) { return row.find({"id"}).has_value(); };
    return CsvTable::parse(file, has_id, "an id column");
}

/// With the rows' grades set to 7.5, 8;0 and 9.
std::string with_grades(const TextFile& file) {
    const CsvTable table = table_in(file);
    REQUIRE(table.rows.size() == 3);
    const std::size_t grade = table.header.find({"grade"}).value();
    return file.bytes_with({table.edit(file, table.rows[2], grade, "9"), table.edit(file, table.rows[0], grade, "7.5"),
                            table.edit(file, table.rows[1], grade, "8;0")});
}

const std::string blank_sheet = "Title\r\n\r\nName;ID;Grade\r\n\"Süd\r\n\"\"S\"\"\"; 1 ;\"\"\r\nDía;2;0\rCy\n\x1A";
const std::string filled_sheet =
    "Title\r\n\r\nName;ID;Grade\r\n\"Süd\r\n\"\"S\"\"\"; 1 ;\"7.5\"\r\nDía;2;\"8;0\"\rCy;;9\n\x1A";

}  // namespace

TEST_CASE("cells and their lines are read under any line ending") {
    const CsvTable table = table_in(TextFile(blank_sheet, "book.csv"));
    REQUIRE(table.rows.size() == 3);
    CHECK(table.rows[0].cells == std::vector<std::string>{"Süd\n\"S\"", " 1 ", ""});
    CHECK(table.rows[0].line == 4);
    CHECK(table.rows[2].line == 7);
    CHECK(table.rows[2].cells == std::vector<std::string>{"Cy"});
}

TEST_CASE("a table comes back with every byte that was not filled in") {
    for (const char* name : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"}) {
        CAPTURE(name);
        const TextFile marked(encode_text("\uFEFF" + blank_sheet, Encoding(name)), "book.csv");
        CHECK(with_grades(marked) == encode_text("\uFEFF" + filled_sheet, Encoding(name)));
    }
    for (const char* name : {"windows-1252", "gbk", "utf-16le"}) {
        CAPTURE(name);
        const Encoding stated(name);
        CHECK(with_grades({encode_text(blank_sheet, stated), "book.csv", stated}) == encode_text(filled_sheet, stated));
    }
    const Encoding unstated("windows-1252");
    CHECK(with_grades({encode_text(blank_sheet, unstated), "book.csv"}) == encode_text(filled_sheet, unstated));
}

TEST_CASE("a table that cannot be read says why") {
    const auto complaint = [](const std::string& bytes) {
        return input_error_of([&] { table_in({bytes, "book.csv"}); });
    };
    CHECK_CONTAINS(complaint("id\n1\n\"2\n3\n"), "book.csv:3: a quote opens here");
    CHECK_CONTAINS(complaint("id,name\n1,Doe, J\n"), "book.csv:2: this row has more cells");
    CHECK_CONTAINS(complaint("PK\3\4"), "is a workbook");
    CHECK_CONTAINS(complaint("n\xFAmero\n1\n"), "--encoding");
    CHECK_CONTAINS(complaint(encode_text("id\n1\n", Encoding("utf-16le"))), "--encoding utf-16le");
}

TEST_CASE("keys are normalised, and keep stray bytes") {
    CHECK(plain_key("SIS User_ID") == "sisuserid");
    CHECK(plain_key("Pru\u0308fung 1") == plain_key("prüfung-1"));
    CHECK(plain_key("Pr\xFC 1") == "pr\xFC" + std::string("1"));
}
