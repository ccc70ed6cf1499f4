// Every element type, in/out arrays and images, on their way through files.
#include "author/datasets/summary.hpp"
#include "author/text_files/netpbm.hpp"
#include "author/text_files/reading.hpp"
#include "author/text_files/writing.hpp"
#include "fixture.hpp"

using namespace kgrade;
using namespace kgrade::testing;
using namespace std::string_literals;

namespace {

Assignment lab_with(const std::string& arguments) {
    const std::string rest = R"(, { name = "h", kind = "size", max = 9 }, { name = "w", kind = "size", max = 9 }]
        cases = [{ name = "one", sizes = { h = 2, w = 3 } }]
        [work]
        flops = "h * w"
        bytes = "h * w")";
    return parse_assignment("lab", "format = 1\ntitle = \"Lab\"\narguments = [" + arguments + rest, "spec");
}

Assignment in_place_lab(std::string_view type, const std::string& rest = R"(shape = ["h", "w"])") {
    return lab_with(R"({ name = "x", kind = "inout", type = ")" + std::string(type) + "\", " + rest + " }");
}

Dataset drawn_dataset(const Assignment& lab, const Sizes& sizes) {
    const Argument& x = lab.argument("x");
    const auto drawn = [&](std::uint64_t key) {
        Recipe recipe{.type = x.type, .key = key};
        if (traits_of(x.type).is_integer) set_range(recipe, lowest_of(x.type), highest_of(x.type));
        return Array{.type = x.type, .shape = x.shape_at(sizes), .recipe = recipe}.spelled_out();
    };
    return {.sizes = sizes, .inputs = {{"x", drawn(1)}}, .expected = {{"x", drawn(2)}}};
}

/// Through HDF5, and then through the format. Gives the name of the last file.
std::string check_round_trip(const Assignment& lab, const Sizes& sizes, TextFormat format, const Sizes& stated = {}) {
    const TemporaryFolder folder;
    const Dataset dataset = drawn_dataset(lab, sizes);
    write_dataset(folder.path() / "case.h5", lab, dataset);
    const auto written = write_text_files(folder.path(), lab, read_dataset(folder.path() / "case.h5", lab), format);
    const ArrayFiles files = read_text_files({folder.path()}, lab, {.sizes = stated});
    const auto bytes_of = [&](const ArrayFile& file) {
        return Array::from_values(lab.argument("x").type, {}, file.array.numbers()).bytes;
    };
    CHECK(files.sizes == sizes);
    CHECK(bytes_of(files.inputs.at("x")) == dataset.inputs.at("x").bytes);
    CHECK(bytes_of(files.outputs.at("x")) == dataset.expected.at("x").bytes);
    return written.back().filename().string();
}

ArrayFiles read_files(const Assignment& lab, const std::vector<std::string>& contents) {
    const TemporaryFolder folder;
    std::vector<std::string> paths;
    for (const std::string& bytes : contents) {
        paths.push_back(folder.path() / std::to_string(paths.size()));
        write_file(paths.back(), bytes);
    }
    return read_text_files(paths, lab, {});
}

const Sizes two_by_three{{"h", 2}, {"w", 3}};
constexpr const char* grey = R"(shape = ["h", "w"], image = true)";
constexpr const char* colour = R"(shape = ["h", "w", 3], image = true)";

}  // namespace

TEST_SUITE_BEGIN("text formats");

TEST_CASE("an in/out array of any type keeps its bits through HDF5, libwb's text and CSV") {
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        CHECK(check_round_trip(in_place_lab(traits.spec_name), two_by_three, TextFormat::libwb) == "output.raw");
        CHECK(check_round_trip(in_place_lab(traits.spec_name), two_by_three, TextFormat::csv) == "x.expected.csv");
    }
}

TEST_CASE("so does one with no elements") {
    const Sizes empty{{"h", 0}, {"w", 3}};
    check_round_trip(in_place_lab("uint8"), empty, TextFormat::libwb);
    check_round_trip(in_place_lab("uint8", grey), empty, TextFormat::images, empty);
    check_round_trip(in_place_lab("uint8"), empty, TextFormat::csv, empty);
    CHECK_CONTAINS(input_error_of([&] { check_round_trip(in_place_lab("uint8"), empty, TextFormat::csv); }), "--shape");
}

TEST_CASE("a summary tells apart integers that a double cannot") {
    const Assignment lab = in_place_lab("int64");
    const Number large = 0x1p60L;
    const std::vector<Number> values{large - 1, large + 1};
    const Dataset dataset{.sizes = {{"h", 1}, {"w", 2}},
                          .inputs = {{"x", Array::from_values(ElementType::int64, {1, 2}, values)}}};
    Page page(false);
    put_dataset_summary(page, "file", lab, dataset);
    CHECK_MESSAGE(contains(page.text(), "deviation 1,"), page.text());
}

TEST_CASE("images of bytes go out and come back as PGM and PPM") {
    CHECK(check_round_trip(in_place_lab("uint8", grey), two_by_three, TextFormat::libwb) == "output.pgm");
    CHECK(check_round_trip(in_place_lab("uint8", colour), two_by_three, TextFormat::images) == "x.expected.ppm");
    CHECK(check_round_trip(in_place_lab("float32", colour), two_by_three, TextFormat::libwb) == "output.raw");
    const std::vector<double> values{-1, 0.5, 2};
    CHECK(netpbm_file(Array::from_values(ElementType::float32, {1, 3}, values)) == "P5\n3 1\n255\n\0\x80\xFF"s);
}

TEST_CASE("an image reads alike however it was saved") {
    for (const std::string& bytes : {
             "P5\n2 1\n255\n\n#"s,
             "P5 2 1 255 \n#\n"s,
             "P5\r\n# Made by GIMP\r\n2 1\r\n255\r\n\n#"s,
             "P5#comment\r2\r1\r255\r\n#"s,
             "P5 2 1 65535\n\n\n##"s,
             "\xEF\xBB\xBFP2\r\n2 1\r\n255\r\n10 # dark\r\n35"s,
         }) {
        INFO(bytes);
        CHECK(read_files(in_place_lab("uint8", grey), {bytes}).inputs.at("x").array.values() ==
              std::vector<double>{10, 35});
    }
    const Array floats = read_files(in_place_lab("float32", colour), {"P3 1 1 4 0 1 4"}).inputs.at("x").array;
    CHECK(floats.values() == std::vector<double>{0, 0.25, 1});
}

TEST_CASE("an image that is damaged, or of the wrong kind, is refused with the cause") {
    const auto refusal = [](const char* shape, const std::vector<std::string>& contents) {
        return input_error_of([&] { read_files(in_place_lab("uint8", shape), contents); });
    };
    CHECK_CONTAINS(refusal(grey, {"P5 2 2 255\nabc"}),
                   "too short: an image 2 wide and 2 high has 4 values, but it holds 3");
    CHECK_CONTAINS(refusal(grey, {"P5 2 1 255\nabc"}), "too long");
    CHECK_CONTAINS(refusal(grey, {"P5 2000000000 2000000000 255\n"}), "too short");
    CHECK_CONTAINS(refusal(grey, {"P2 2 1 9 1 10"}), "value 2 is 10, but the header gives 9 for white");
    CHECK_CONTAINS(refusal(grey, {"P2 2 x"}), "its height is 'x'");
    CHECK_CONTAINS(refusal(grey, {"P2 2 1"}), "it ends before its value for white");
    CHECK_CONTAINS(refusal(grey, {"P4 8 1 a"}), "neither a PGM nor a PPM");
    CHECK_CONTAINS(refusal(grey, {"\x89PNG\r\n"}), "it is a PNG image");
    CHECK_CONTAINS(refusal(grey, {"P6 1 1 255 abc"}), "it is in colour");
    CHECK_CONTAINS(refusal(colour, {"P5 1 1 255 a"}), "it is grey");
    CHECK_CONTAINS(refusal(grey, {"P5 3 2 255 abcdef", "P5 2 3 255 abcdef"}), "the expected x must be 2 x 3");
}

TEST_CASE("the file of a counted output need hold only the elements that matter") {
    const Assignment lab = lab_with(R"({ name = "x", kind = "input", shape = ["h", "w"] },
        { name = "kept", kind = "output", shape = ["h * w"], count = "total" },
        { name = "total", kind = "output", type = "int32", shape = [1] })");
    const ArrayFiles files = read_files(lab, {"2 2\n1 0\n0 4\n", "2\n1\n4\n", "1\n2\n"});
    CHECK(files.outputs.at("kept").array.values() == std::vector<double>{1, 4, 0, 0});
}

TEST_SUITE_END();
