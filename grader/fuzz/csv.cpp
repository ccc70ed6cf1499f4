// CSV with any byte-order mark, or none: a table or an InputError, and what kgrade writes of it reads back the same.
#include "system/csv.hpp"

#include "fuzz/promise.hpp"
#include "system/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    CsvTable table;
    try {
        const auto has_id = [](const CsvRow& row) { return row.find({"id"}).has_value(); };
        const TextFile file(std::string(data, data + size), "roster.csv");
        table = CsvTable::parse(file, has_id, "an id column");
    } catch (const InputError&) {
        return 0;
    }
    for (const CsvRow& row : table.rows) {
        const std::vector<CsvRow> again = parse_csv(csv_line(row.cells), ',');
        promise(again.size() == 1 && again[0].cells == row.cells, "a written row reads back the same");
        for (const std::string& cell : row.cells) {
            const std::string inert = inert_cell(cell);
            promise(!inert.starts_with('=') && !inert.starts_with('@'), "no cell is a formula");
            static_cast<void>(parse_decimal(cell));
        }
    }
    return 0;
}
