#include "author/text_files/csv_array.hpp"
#include "author/text_files/reading.hpp"
#include "dataset/libwb_text.hpp"
#include "fixture.hpp"
#include "spec/course.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

ArrayFiles read_as(const std::string& assignment, const std::string& ending, const std::vector<std::string>& texts,
                   const ReadingHints& hints = {}) {
    const TemporaryFolder folder;
    std::vector<std::string> files;
    for (const std::string& text : texts) {
        files.push_back(folder.path() / (std::to_string(files.size()) + ending));
        write_file(files.back(), text);
    }
    return read_text_files(files, Course::open(data_folder()).assignment(assignment), hints);
}

/// As `add` takes it.
Array read_matrix(const std::string& ending, const std::string& bytes, const ReadingHints& hints = {}) {
    return read_as("add", ending, {bytes, bytes}, hints).inputs.at("a").array;
}

}  // namespace

TEST_SUITE_BEGIN("text formats");

TEST_CASE("libwb's text reads alike however it was saved") {
    for (const char* text : {"2 3\n1 2. -3\n0.5 5e-1 6\n", "2 3\r\n1 2. -3\r\n.5 +0.5 6",
                             "\xEF\xBB\xBF\n2\t3 \n\n1 2 \u22123\n0.5 0.5 6\n\n\x1a", "2 3\n1\n2\n-3\n0.5\n0.5\n6\n"}) {
        const Array array = read_matrix(".raw", text);
        CHECK(array.shape == Shape{2, 3});
        CHECK(array.values() == std::vector<double>{1, 2, -3, 0.5, 0.5, 6});
    }
}

TEST_CASE("what libwb would make up is refused, with its place") {
    for (const auto& [text, reason] : std::map<std::string, std::string>{
             {"", "it is empty"},
             {"2 2\n1 2\n3\n", "too short: the first line promises 2 x 2 = 4 values, but it holds 3"},
             {"2\n1\n2\n3\n", "too long"},
             {"2\n1\n2x\n", "line 3: '2x' is not a finite number"},
             {"2\n1\nnan\n", "line 3"},
             {"2\n1\n1e999\n", "line 3"},
             {"0.5 1\n2 3\n", "line 1: the first line must give the sizes"},
             {"2147483647 2147483647\n1\n", "too short"},
             {"3 2\n1 2 3\n4 5 6\n", "line 2 has 3 values, but the first line promises rows of 2"}}) {
        const std::string& bytes = text;
        CHECK_CONTAINS(input_error_of([&] { parse_libwb(bytes); }), reason);
    }
}

TEST_CASE("every float32 comes back from text with the same bits") {
    const Recipe recipe{.type = ElementType::float32, .key = 1, .stream = 2, .low = -1e-3, .high = 1e9};
    const Array array = Array{.type = recipe.type, .shape = {20, 50}, .recipe = recipe}.spelled_out();
    const Array read_back = parse_libwb(libwb_text(array));
    CHECK(Array::from_values(array.type, array.shape, read_back.values()).bytes == array.bytes);
}

TEST_CASE("a volume's extents are written as they are, even where its type could not hold them") {
    const Array array = Array::from_values(ElementType::float32, {2}, std::vector{0.5, 2.0});
    CHECK(libwb_vector_text(array, {16'777'217}) == "3\n16777217\n0.5\n2\n");
}

TEST_CASE("CSV reads alike from spreadsheets, numpy and pandas") {
    for (const char* text : {"1.5,2\n-3,4\n", "1,5;2\r\n-3;4\r\n", "1.5\t2\n-3\t4", "1.5e+00  2\n-3 4\n",
                             "\"1,5\",2\n-3,4\n", "sep=;\nLab 2, input\n\nx;y\n1,5;2;\n;;\n-3;4;\n",
                             ",0,1\n0,1.5,2\n1,-3,4\n", ",,\n,1.5,2\n,-3,4\n", "(1),#2\n1.5,2\n-3,4\n\x1a\r\n"}) {
        CAPTURE(std::string(text));
        const Array array = read_matrix(".csv", text);
        CHECK(array.shape == Shape{2, 2});
        CHECK(array.values() == std::vector<double>{1.5, 2, -3, 4});
    }
}

TEST_CASE("a first row of numbers with typeset minus signs and decimal commas is no heading") {
    CHECK(read_matrix(".csv", "\u22121,5;\u22122,5\n3;4\n").values() == std::vector<double>{-1.5, -2.5, 3, 4});
}

TEST_CASE("one column with decimal commas is never taken for two in silence") {
    for (const char* text : {"1,5\n2,25\n", "1,5E-03\n-2,25E+01\n", "\u22121,5\n+2,25\n"}) {
        CAPTURE(std::string(text));
        CHECK_CONTAINS(input_error_of([&] { read_matrix(".csv", text); }), "decimal commas");
    }
    CHECK(read_matrix(".csv", "1,5\n2,-25\n").shape == Shape{2, 2});
}

TEST_CASE("CSV that is damaged or could mean two things is refused") {
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("1.5,2\n3\n4,5\n"); }), "line 2 has 1 value");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("1.5,,2\n3,4,5\n"); }), "line 1, column 2: the cell is empty");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("1.2x\n3\n"); }), "line 1, column 1");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("#DIV/0!\n3\n"); }), "line 1, column 1");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("(2.25)\n3\n"); }), "line 1, column 1");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("$1.50,$2.00\n3,4\n"); }), "line 1, column 1");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("nan\n3\n"); }), "line 1, column 1");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("1,234;5\n6;7\n"); }), "decimals or thousands");
    CHECK_CONTAINS(input_error_of([] { parse_csv_array("1,5;2\n1.234,5;7\n"); }), "no thousands separators");
    const ArrayFiles with_sizes =
        read_as("add", ".csv", {"1,5\n2,25\n", "1,5\n2,25\n"}, {.sizes = {{"rows", 2}, {"cols", 2}}});
    CHECK(with_sizes.inputs.at("b").array.at(3) == 25);
}

TEST_CASE("a heading that may hide a mistake is pointed out, also when the files do not fit") {
    CHECK(parse_csv_array("x,y\n1.5,2\n").remarks.size() == 1);
    CHECK(parse_csv_array("Lab 2\n1.5,2\n").remarks.size() == 1);
    CHECK(parse_csv_array("x,y,z\n1.5,2,\n").remarks.at(1) ==
          "the heading on line 1 has 3 columns, but the numbers have 2");
    const auto read_with_lost_value = [] { read_as("add", ".csv", {"None\n2\n3\n", "1\n2\n3\n"}); };
    CHECK_CONTAINS(input_error_of(read_with_lost_value),
                   "0.csv: the numbers start on line 2, under the heading 'None'");
}

TEST_CASE("a file is in the encoding that its mark or --encoding gives, and nothing is guessed") {
    using namespace std::string_literals;
    const std::vector<double> values{1.5, -2};
    CHECK(read_matrix(".csv", "\xFF\xFE"s + encode_text("1.5,-2\r\n", Encoding("UTF-16LE"))).values() == values);
    const std::string western_heading = encode_text("Größe;Höhe\n1,5;-2\n", Encoding("CP1252"));
    CHECK(read_matrix(".csv", western_heading).values() == values);
    const std::vector<std::string> western_files{western_heading, western_heading};
    CHECK_CONTAINS(read_as("add", ".csv", western_files).remarks.at(1), "--encoding");
    CHECK_CONTAINS(read_as("add", ".csv", western_files, {.encoding = Encoding("CP1252")}).remarks.at(0), "Größe");

    const std::string unmarked = encode_text("2\n1.5\n-2\n", Encoding("UTF-16LE"));
    CHECK_CONTAINS(input_error_of([&] { read_matrix(".raw", unmarked); }), "--encoding");
    CHECK(read_matrix(".raw", unmarked, {.encoding = Encoding("UTF-16LE")}).values() == values);
    CHECK(read_matrix(".raw", "\xFF\xFE"s + unmarked, {.encoding = Encoding("GBK")}).values() == values);

    // In Windows-1252, A0 is a no-break space.
    const std::map<std::string, std::string> padded{{".csv", "1.5,\xA0-2\n"}, {".raw", "2\n1.5\xA0-2\n"}};
    for (const auto& file : padded) {
        CHECK_CONTAINS(input_error_of([&] { read_matrix(file.first, file.second); }), "--encoding");
        CHECK(read_matrix(file.first, file.second, {.encoding = Encoding("CP1252")}).values() == values);
    }
}

TEST_CASE("arrays take the shapes that the assignment needs") {
    const Sizes one_row{{"rows", 1}, {"cols", 3}};
    CHECK(read_as("add", ".raw", {"3\n1\n2\n3", "3\n4\n5\n6"}).sizes == one_row);
    for (const char* ending : {".csv", ".CSV", ".tsv"})
        CHECK(read_as("add", ending, {"1\n2\n3", "4,5,6"}).sizes == one_row);
    CHECK(read_as("matmul", ".csv", {"1,2,3\n4,5,6", "1\n2\n3"}).sizes == Sizes{{"m", 2}, {"n", 1}, {"k", 3}});
    std::string mask = "27\n";
    for (int i = 0; i < 27; ++i) mask += std::to_string(i) + "\n";
    const ArrayFiles volume = read_as("conv3d", ".dat", {"5\n1.000000\n2.000000\n1.000000\n0.25\n0.5\n", mask});
    CHECK(volume.sizes == Sizes{{"depth", 1}, {"height", 2}, {"width", 1}});
    CHECK(volume.inputs.at("input").array.values() == std::vector<double>{0.25, 0.5});
    CHECK(volume.inputs.at("mask").array.shape == Shape{3, 3, 3});
    CHECK_CONTAINS(input_error_of([&] {
                       read_as("conv3d", ".dat", {"5\n1\n3\n1\n0.25\n0.5\n", mask});
                   }),
                   "must start with its extents");
    CHECK_CONTAINS(input_error_of([] {
                       read_as("conv3d", ".csv", {"0.25\n0.5\n", "1\n"});
                   }),
                   "does not tell its extents (depth, height, width); add --shape");
    CHECK_CONTAINS(input_error_of([] { read_as("add", ".raw", {"1\n1"}); }), "takes a file for each of a b [c]");
    CHECK_CONTAINS(input_error_of([] { read_as("add", ".raw", {"1\n1", "2\n1\n2"}); }), "b is 1 x 2");
}

TEST_CASE("a size that no array shows needs --shape") {
    Assignment add = Course::open(data_folder()).assignment("add");
    add.arguments.push_back({.name = "repeats", .kind = ArgumentKind::size, .max = 10});
    const TemporaryFolder folder;
    const std::string file = folder.path() / "values.raw";
    write_file(file, "2\n1\n2\n");
    CHECK_CONTAINS(input_error_of([&] { read_text_files({file, file}, add, {}); }), "the size 'repeats'; add --shape");
}

TEST_SUITE_END();
