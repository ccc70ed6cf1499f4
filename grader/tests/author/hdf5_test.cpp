// Files as other programs write them.
#include <hdf5.h>

#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "dataset/dataset.hpp"
#include "fixture.hpp"
#include "spec/course.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Extents = std::vector<hsize_t>;
using Values = std::vector<double>;

const Values one_to_six{1, 2, 3, 4, 5, 6};

Assignment spec_of(const std::string& name) { return Course::open(data_folder()).assignment(name); }

hid_t space_of(const Extents& extents) {
    return H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr);
}

/// One row of a 2 x 3 array.
hid_t row_of_two(hsize_t row) {
    const hid_t space = space_of({2, 3});
    const hsize_t start[] = {row, 0};
    const hsize_t count[] = {1, 3};
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, nullptr, count, nullptr);
    return space;
}

/// Closing it closes all that was opened in it.
struct OtherFile {
    explicit OtherFile(const fs::path& path) {
        const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
        id = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
        H5Gcreate2(id, "inputs", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    }
    OtherFile(const OtherFile&) = delete;
    OtherFile& operator=(const OtherFile&) = delete;
    ~OtherFile() { H5Fclose(id); }

    /// With no values, nothing is written.
    hid_t add(const char* path, const Extents& extents, const Values& values = {}, hid_t creation = H5P_DEFAULT) {
        const hid_t array =
            H5Dcreate2(id, path, H5T_NATIVE_DOUBLE, space_of(extents), H5P_DEFAULT, creation, H5P_DEFAULT);
        REQUIRE(array >= 0);
        if (!values.empty()) H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
        return array;
    }

    /// `extents` are those that MATLAB shows, and `values` go down each column in turn.
    void add_as_matlab(const char* path, const Extents& extents, const Values& values, const char* kind = "double") {
        const hid_t array = add(path, {extents.rbegin(), extents.rend()}, values);
        const hid_t text = H5Tcopy(H5T_C_S1);
        H5Tset_size(text, std::strlen(kind));
        H5Awrite(H5Acreate2(array, "MATLAB_class", text, H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT), text, kind);
    }

    hid_t id = H5I_INVALID_HID;
};

/// A case of `add` at 2 x 3, in a folder that is not the current one. Each test supplies /inputs/a.
struct CaseOfAdd : TemporaryFolder {
    void write(const std::function<void(OtherFile&)>& add_a) const {
        OtherFile other(file);
        other.add("inputs/b", {2, 3}, one_to_six);
        add_a(other);
    }

    /// Each of `rows` comes from the same row of `array` in `other_file`.
    void write_virtual(const char* other_file, const char* array, const Extents& rows = {0, 1}) const {
        write([&](OtherFile& other) {
            const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
            for (const hsize_t row : rows)
                H5Pset_virtual(creation, row_of_two(row), other_file, array, row_of_two(row));
            other.add("inputs/a", {2, 3}, {}, creation);
        });
    }

    [[nodiscard]] Values a() const { return read_dataset(file, spec_of("add")).inputs.at("a").values(); }
    [[nodiscard]] std::string refusal() const {
        return input_error_of([&] { static_cast<void>(a()); });
    }

    fs::path file = path() / "case.h5";
    fs::path source = path() / "source.h5";
};

}  // namespace

TEST_SUITE_BEGIN("dataset tool");

TEST_CASE("an array of another type is converted exactly, or refused") {
    const auto read_as = [](ElementType type, hid_t stored, const auto& values) {
        const CaseOfAdd one;
        one.write([&](OtherFile& other) {
            const hid_t array =
                H5Dcreate2(other.id, "inputs/a", stored, space_of({2, 3}), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
            H5Dwrite(array, stored, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
        });
        Assignment spec = spec_of("add");
        spec.arguments[0].type = type;
        return read_dataset(one.file, spec).inputs.at("a").at(0);
    };
    const std::array<std::int64_t, 6> odd{(std::int64_t{1} << 62) + 1};
    CHECK(read_as(ElementType::uint64, H5T_NATIVE_INT64, odd) == odd[0]);
    CHECK_CONTAINS(input_error_of([&] { read_as(ElementType::uint32, H5T_NATIVE_INT64, odd); }),
                   "no uint32: 4611686018427387905 at [0][0]");
    CHECK_CONTAINS(
        input_error_of([&] { read_as(ElementType::uint8, H5T_NATIVE_INT8, std::array<std::int8_t, 6>{-1}); }),
        "no uint8: -1");

    CHECK(read_as(ElementType::float16, H5T_NATIVE_DOUBLE, std::array<double, 6>{2049}) == 2048);
    CHECK_CONTAINS(input_error_of([&] { read_as(ElementType::float16, H5T_NATIVE_FLOAT, std::array<float, 6>{7e4}); }),
                   "no float16: 70000");

    const std::array<Bfloat16, 6> bits{1.5};
    CHECK(read_as(ElementType::bfloat16, H5Tcreate(H5T_OPAQUE, sizeof(Bfloat16)), bits) == 1.5);
    CHECK_CONTAINS(input_error_of([&] { read_as(ElementType::bfloat16, H5T_NATIVE_UINT16, bits); }),
                   "values or its bits");
}

TEST_CASE("MATLAB's arrays read as MATLAB shows them") {
    const CaseOfAdd one;
    one.write([](OtherFile& other) { other.add_as_matlab("inputs/a", {2, 3}, {1, 4, 2, 5, 3, 6}); });
    CHECK(one.a() == one_to_six);
    Assignment whole = spec_of("add");
    whole.arguments[0].type = ElementType::int32;
    CHECK(read_dataset(one.file, whole).inputs.at("a").values() == one_to_six);

    Values mask(27);
    std::iota(mask.begin(), mask.end(), 0);
    {
        OtherFile other(one.file);
        other.add_as_matlab("inputs/input", {2, 3}, {1, 4, 2, 5, 3, 6});
        other.add_as_matlab("inputs/mask", {3, 3, 3}, mask);
    }
    const Dataset volume = read_dataset(one.file, spec_of("conv3d"));
    CHECK(volume.sizes == Sizes{{"depth", 2}, {"height", 3}, {"width", 1}});
    CHECK(volume.inputs.at("input").values() == one_to_six);
    // mask[0][1][2] is MATLAB's mask(1, 2, 3), which has 3 + 2 * 9 elements before it.
    CHECK(volume.inputs.at("mask").at(1 * 3 + 2) == 21);

    one.write([](OtherFile& other) { other.add_as_matlab("inputs/a", {2, 3}, one_to_six, "char"); });
    CHECK_CONTAINS(one.refusal(), "/inputs/a does not hold real numbers");
    one.write([](OtherFile& other) { other.add_as_matlab("a", {2, 3}, one_to_six); });
    CHECK_CONTAINS(one.refusal(), "it has /a, which belongs in a struct named inputs");
}

TEST_CASE("unmarked arrays that fit only when transposed get that hint, and others do not") {
    const CaseOfAdd one;
    const auto refusal_with_b = [&](const Extents& extents) {
        {
            OtherFile other(one.file);
            other.add("inputs/a", {3, 2}, one_to_six);
            other.add("inputs/b", extents, one_to_six);
        }
        return input_error_of([&] { read_dataset(one.file, spec_of("matmul")); });
    };
    CHECK_CONTAINS(refusal_with_b({1, 3}), "would fit if transposed");
    CHECK(refusal_with_b({1, 4}).ends_with("it must be 2 x 4"));
}

TEST_CASE("a virtual array reads only while its sources hold all of it") {
    const CaseOfAdd one;
    OtherFile(one.source).add("x", {2, 3}, one_to_six);
    one.write_virtual("source.h5", "x");
    CHECK(one.a() == one_to_six);

    OtherFile(one.source).add("x", {1, 3}, one_to_six);
    CHECK_CONTAINS(one.refusal(), "x in source.h5, which no longer has the shape");
    OtherFile(one.source).add("x", {2, 3});
    CHECK_CONTAINS(one.refusal(), "x in source.h5 was never written");
    OtherFile(one.source).add("y", {2, 3}, one_to_six);
    CHECK_CONTAINS(one.refusal(), "x in source.h5, which has no such object");
    fs::remove(one.source);
    CHECK_CONTAINS(one.refusal(), "the file source.h5, which is missing; put it at " + one.source.string());

    one.write_virtual(".", "inputs/b");
    CHECK(one.a() == one_to_six);
    one.write_virtual(".", "inputs/b", {1});
    CHECK_CONTAINS(one.refusal(), "no source for 3 of its elements");
    one.write_virtual(".", "inputs/a");
    CHECK_CONTAINS(one.refusal(), "lead back to itself");
}

TEST_CASE("a link is followed, and one that leads nowhere is named") {
    const CaseOfAdd one;
    OtherFile(one.source).add("x", {2, 3}, one_to_six);
    one.write(
        [](OtherFile& other) { H5Lcreate_external("source.h5", "x", other.id, "inputs/a", H5P_DEFAULT, H5P_DEFAULT); });
    CHECK(one.a() == one_to_six);
    OtherFile(one.source).add("y", {2, 3}, one_to_six);
    CHECK_CONTAINS(one.refusal(), "/inputs/a is a link to x in source.h5");
    fs::remove(one.source);
    CHECK_CONTAINS(one.refusal(), "the file source.h5, which is missing");
    one.write([](OtherFile& other) { H5Lcreate_soft("/old/a", other.id, "inputs/a", H5P_DEFAULT, H5P_DEFAULT); });
    CHECK_CONTAINS(one.refusal(), "/inputs/a is a link to /old/a, which is missing");
}

TEST_CASE("raw values are found beside the file, and must all be there") {
    const CaseOfAdd one;
    const fs::path raw = one.path() / "values.bin";
    write_file(raw, "head" + std::string(reinterpret_cast<const char*>(one_to_six.data()), 6 * sizeof(double)));
    one.write([](OtherFile& other) {
        const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_external(creation, "values.bin", 4, H5F_UNLIMITED);
        other.add("inputs/a", {2, 3}, {}, creation);
    });
    CHECK(one.a() == one_to_six);
    fs::resize_file(raw, 51);
    CHECK_CONTAINS(one.refusal(), "values.bin, which has 51 bytes of the 52 that it needs");
    fs::remove(raw);
    CHECK_CONTAINS(one.refusal(), "values.bin, which is missing");
}

TEST_CASE("what was never written is refused, unless the array has a fill value") {
    const CaseOfAdd one;
    one.write([](OtherFile& other) { other.add("inputs/a", {2, 3}); });
    CHECK_CONTAINS(one.refusal(), "/inputs/a was never written");

    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hsize_t chunk[] = {1, 2};
    H5Pset_chunk(creation, 2, chunk);
    const auto write_first_row = [&](OtherFile& other) {
        const hid_t array = other.add("inputs/a", {2, 3}, {}, creation);
        H5Dwrite(array, H5T_NATIVE_DOUBLE, row_of_two(0), row_of_two(0), H5P_DEFAULT, one_to_six.data());
    };
    one.write(write_first_row);
    CHECK_CONTAINS(one.refusal(), "never written in 2 of its 4 chunks");
    const double fill = 9;
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &fill);
    one.write(write_first_row);
    CHECK(one.a() == Values{1, 2, 3, 9, 9, 9});
}

TEST_CASE("numbers that netCDF has packed are not taken for the values") {
    const CaseOfAdd one;
    const auto refusal_with = [&](const char* name, double value) {
        one.write([&](OtherFile& other) {
            const hid_t array = other.add("inputs/a", {2, 3}, one_to_six);
            const hid_t attribute = H5Acreate2(array, name, H5T_NATIVE_DOUBLE, space_of({1}), H5P_DEFAULT, H5P_DEFAULT);
            H5Awrite(attribute, H5T_NATIVE_DOUBLE, &value);
        });
        return one.refusal();
    };
    CHECK_CONTAINS(refusal_with("scale_factor", 0.01), "/inputs/a is packed");
    CHECK_CONTAINS(refusal_with("add_offset", 273), "/inputs/a is packed");
    CHECK(refusal_with("scale_factor", 1) == "accepted");
}

TEST_CASE("a value too large for its type is refused, and one that was never finite is read") {
    const CaseOfAdd one;
    const auto fault_with = [&](double value) {
        one.write([&](OtherFile& other) { other.add("inputs/a", {2, 3}, {1, 2, 3, 4, value, 6}); });
        return one.refusal();
    };
    CHECK(fault_with(3e38) == "accepted");
    CHECK(fault_with(-HUGE_VAL) == "accepted");
    CHECK(fault_with(NAN) == "accepted");
    CHECK_CONTAINS(fault_with(4e38), "/inputs/a holds a value that is no float32: 4e+38 at [1][1]");
}

TEST_CASE("check and import blame such data, and not the kernel") {
    const CaseOfAdd one;
    one.write([](OtherFile& other) { other.add("inputs/a", {2, 3}, {1, 2, 3, 4, NAN, 6}); });
    const Ran checked =
        run_kgrade({"check", data_folder() / "reference/add/solution.cu", "-a", "add", "--dataset", one.file});
    CHECK(checked.status == 2);
    CHECK_CONTAINS(checked.err, "case.h5: the inputs make c[1][1] NaN");
    CHECK_CONTAINS(checked.err, "the input a[1][1] is NaN");

    const fs::path huge = one.path() / "huge.raw";
    const fs::path signs = one.path() / "signs.raw";
    write_file(huge, "3\n3e38\n3e38\n3e38\n");
    write_file(signs, "3\n1\n1\n-1\n");
    const Ran imported = run_kgrade({"dataset", "import", "-a", "gemv", "--out", one.source, huge, signs});
    CHECK_CONTAINS(imported.err, "the terms of y[0] overflow float32");
    CHECK_FALSE(fs::exists(one.source));
}

TEST_CASE("a file that cannot be opened is refused by its cause") {
    const CaseOfAdd one;
    one.write([](OtherFile& other) { other.add("inputs/a", {2, 3}, one_to_six); });
    std::string bytes = read_file(one.file);
    fs::resize_file(one.file, bytes.size() - 1);
    CHECK_CONTAINS(one.refusal(), "its end is missing");
    constexpr std::size_t version_byte = 8;
    bytes[version_byte] = 9;
    write_file(one.file, bytes);
    CHECK_CONTAINS(one.refusal(), "or newer than this kgrade's HDF5 library");
    write_file(one.file, "version https://git-lfs.github.com/spec/v1\nsize 2072\n");
    CHECK_CONTAINS(one.refusal(), "git lfs pull");
    write_file(one.file, "MATLAB 5.0 MAT-file, Platform: PCWIN64");
    CHECK_CONTAINS(one.refusal(), "save it with -v7.3");
}

// h5py wrote both files on HDF5 2.0, with libver="latest": one with a compressed array, and one with a boolean
// attribute.
TEST_CASE("a newer layout is read or named, and generate never takes it for damage") {
    const fs::path folder = data_folder() / "grader/tests/author";
    const auto read_a = [&] { return read_dataset(folder / "from_hdf5_2.h5", spec_of("add")).inputs.at("a").values(); };
    if (H5_VERSION_GE(2, 0, 0)) {
        CHECK(read_a() == Values{1, 2, 3});
    } else {
        CHECK_CONTAINS(input_error_of(read_a), "/inputs/a is saved in a newer layout");
    }

    const TemporaryFolder course;
    copy_course("add", course.path());
    const std::string own_data = read_file(folder / "from_hdf5_2_attribute.h5");
    write_file(course.path() / "datasets/add/one.h5", own_data);
    CHECK_CONTAINS(run_kgrade({"dataset", "generate", "--case", "one", "--device", "cpu"}, course.path()).out, "kept");
    CHECK(read_file(course.path() / "datasets/add/one.h5") == own_data);
}

TEST_SUITE_END();
