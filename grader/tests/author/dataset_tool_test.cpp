#include <array>

#include "dataset/dataset.hpp"
#include "dataset/lzf.hpp"
#include "fixture.hpp"
#include "spec/course.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Assignment shipped_spec(const std::string& name) { return Course::open(data_folder()).assignment(name); }

struct OwnCourse {
    explicit OwnCourse(const std::string& assignment) { copy_course(assignment, root); }

    [[nodiscard]] Ran dataset(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "dataset");
        return run_kgrade(arguments, root);
    }

    TemporaryFolder folder;
    fs::path root = folder.path();
};

}  // namespace

TEST_SUITE_BEGIN("dataset tool");

TEST_CASE("the shipped datasets are sound and up to date") {
    const Ran ran = run_kgrade({"dataset", "verify"});
    CHECK_MESSAGE(ran.status == 0, ran.out);
}

TEST_CASE("verify tells damage from staleness, and generate mends both") {
    const OwnCourse course("add");
    const fs::path datasets = course.root / "datasets/add";
    std::string bytes = read_file(datasets / "aligned.h5");
    bytes[bytes.size() / 2] ^= 1;
    write_file(datasets / "aligned.h5", bytes);
    fs::resize_file(datasets / "wide.h5", 3000);
    fs::rename(datasets / "one.h5", datasets / "forgotten.h5");
    edit_file(course.root / "assignments/add/assignment.toml", "rows = 3, cols = 5", "rows = 3, cols = 6");
    Dataset timed = read_dataset(datasets / "timed.h5", shipped_spec("add"));
    timed.samples.at("c").values[7] += 0.01;
    write_dataset(datasets / "timed.h5", shipped_spec("add"), timed);

    const Ran ran = course.dataset({"verify"});
    CHECK(ran.status == 1);
    for (const char* found : {"FAIL  datasets/add/aligned.h5", "FAIL  datasets/add/wide.h5", "one.h5  missing",
                              "warn  datasets/add/forgotten.h5", "stale: it has rows=3 cols=5", "but the oracle makes",
                              "5 errors, 1 warning"}) {
        CHECK_CONTAINS(ran.out, found);
    }
    CHECK(course.dataset({"generate", "--device", "cpu"}).status == 0);
    CHECK(course.dataset({"verify"}).status == 0);
    CHECK(read_dataset(datasets / "largest_rows.h5", shipped_spec("add")).inputs.at("a").is_recipe_only());
    CHECK(read_dataset(datasets / "several_tiles.h5", shipped_spec("add")).expected.contains("c"));

    const auto verify_one = [&] { return course.dataset({"verify", "datasets/add/tall.h5"}).out; };
    write_file(course.root / "reference/add/solution.cu", shipped("assignments/add/examples/flat.cu"));
    CHECK_CONTAINS(verify_one(), "solution.cu has changed");
    edit_file(course.root / "assignments/add/assignment.toml", R"("b", kind =)", R"("b", values = [0, 1], kind =)");
    CHECK_CONTAINS(verify_one(), "the values of b are not those");
    edit_file(course.root / "reference/add/oracle.cpp", "+ Real(b", "- Real(b");
    CHECK_CONTAINS(verify_one(), "oracle.cpp has changed");
}

TEST_CASE("export and import undo each other, in both formats") {
    const TemporaryFolder folder;
    for (const std::string name : {"gemv", "conv3d"}) {
        const fs::path original = data_folder() / "datasets" / name / "odd_row_length.h5";
        const Dataset before = read_dataset(original, shipped_spec(name));
        for (const std::string format : {"libwb", "csv"}) {
            const fs::path texts = folder.path() / name / format;
            REQUIRE(run_kgrade({"dataset", "export", original, "--to", format, "--out", texts}).status == 0);
            std::vector<std::string> command{"dataset", "import", "-a", name, "--out", texts / "back.h5", texts};
            if (name == "conv3d" && format == "csv")
                command.push_back("--shape=" + replace_all(shipped_spec(name).describe(before.sizes), " ", ","));
            const Ran ran = run_kgrade(command);
            REQUIRE_MESSAGE(ran.status == 0, ran.err);
            CHECK_CONTAINS(ran.out, "agrees with the reference");
            const Dataset after = read_dataset(texts / "back.h5", shipped_spec(name));
            CHECK(after.sizes == before.sizes);
            for (const auto& input : before.inputs) CHECK(after.inputs.at(input.first).bytes == input.second.bytes);
        }
    }
    CHECK(read_file(folder.path() / "conv3d/libwb/input.dat").starts_with("2208\n7\n9\n35\n"));
    CHECK(read_file(folder.path() / "conv3d/libwb/kernel.dat").starts_with("27\n"));
}

TEST_CASE("an imported answer must agree, and imported data outlives generate") {
    const OwnCourse course("add");
    write_file(course.root / "a.raw", "3\n1.234\n2\n3\n");
    write_file(course.root / "b.raw", "3\n1\n0.5\n0.25\n");
    const auto import = [&](const char* answers, const char* out = "datasets/add/mine.h5") {
        write_file(course.root / "c.raw", answers);
        return course.dataset({"import", "-a", "add", "--out", out, "a.raw", "b.raw", "c.raw"});
    };
    const Ran wrong = import("3\n2.234\n2.51\n3.25\n");
    CHECK(wrong.status == 2);
    CHECK_CONTAINS(wrong.err, "c[0][1] is 2.51 in the file, but should be 2.5");
    CHECK(import("3\n2.2\n2.5\n3.3\n").status == 2);
    CHECK_CONTAINS(import("3\n2.234\n2.5\n").err, "c.raw as c: it is too short");
    CHECK_FALSE(fs::exists(course.root / "datasets/add/mine.h5"));
    CHECK_CONTAINS(import("3\n2.234\n2.5\n3.25\n", "a.raw").err, "is not replaced");

    const Ran coarse = import("3\n2.23\n2.5\n3.25\n");
    CHECK_CONTAINS(coarse.out, "only to its 2 decimals");
    const std::string line = R"({ name = "mine", sizes = { rows = 1, cols = 3 } },)";
    CHECK_CONTAINS(coarse.out, line);
    edit_file(course.root / "assignments/add/assignment.toml", "cases = [", "cases = [" + line);
    CHECK_CONTAINS(course.dataset({"generate", "--case", "mine"}).out, "kept");
    CHECK(read_dataset(course.root / "datasets/add/mine.h5", shipped_spec("add")).expected.at("c").at(0) == 1.234F + 1);
    CHECK(course.dataset({"verify", "datasets/add/mine.h5"}).status == 0);
}

TEST_CASE("generate --full spells a large case out, and verify holds it to its recipe") {
    const OwnCourse course("add");
    edit_file(course.root / "assignments/add/assignment.toml", "rows = 4099, cols = 8191", "rows = 211, cols = 307");
    CHECK_CONTAINS(course.dataset({"export", "datasets/add/timed.h5", "--out", "texts"}).err, "--full");
    const Ran ran = course.dataset({"generate", "--full", "--case", "large_ragged", "--device", "cpu"});
    CHECK_CONTAINS(ran.err, "c from the oracle: 100%");
    const fs::path file = course.root / "datasets/add/large_ragged.h5";
    Dataset full = read_dataset(file, shipped_spec("add"), Reading::full);
    std::vector<double> sums = full.inputs.at("a").values();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += full.inputs.at("b").at(i);
    CHECK(full.expected.at("c").bytes == Array::from_values(ElementType::float32, {}, sums).bytes);
    CHECK(read_dataset(file, shipped_spec("add")).inputs.at("a").bytes.empty());
    CHECK(course.dataset({"verify", file}).status == 0);
    full.inputs.at("a").bytes.at(1000) ^= std::byte{1};
    write_dataset(file, shipped_spec("add"), full);
    CHECK(course.dataset({"verify", file}).status == 1);
}

// h5py wrote arange(6) / 4 as big-endian float64 under gzip and shuffle, arange(12) - 5 as big-endian int16, and their
// product.
TEST_CASE("a file from h5py reads like one of ours") {
    const fs::path file = data_folder() / "grader/tests/author/from_h5py.h5";
    const Dataset dataset = read_dataset(file, shipped_spec("matmul"));
    CHECK(dataset.inputs.at("a").values() == std::vector<double>{0, 0.25, 0.5, 0.75, 1, 1.25});
    CHECK(dataset.inputs.at("b").at(0) == -5);
    CHECK(run_kgrade({"dataset", "verify", file}).status == 0);
    const std::string shown = run_kgrade({"dataset", "show", file}).out;
    for (const char* part : {"matmul at m=2 n=4 k=3", "a: input, float32, 2 x 3", "min 0, max 1.25, mean 0.625",
                             "1 zero", "note: written by h5py"})
        CHECK_CONTAINS(shown, part);
}

TEST_CASE("LZF, which h5py offers, is expanded within bounds") {
    const Dataset dataset = read_dataset(data_folder() / "grader/tests/author/from_h5py_lzf.h5", shipped_spec("add"));
    for (int i = 0; i < 600; ++i) {
        REQUIRE(dataset.inputs.at("a").at(i) == i % 7);
        REQUIRE(dataset.inputs.at("b").at(i) == 1);
    }
    std::array<unsigned char, 4> out{};
    const auto expands = [&](const std::vector<unsigned char>& packed) { return expand_lzf(packed, out); };
    CHECK(expands({0, 'x', 0x20, 0}));
    CHECK_FALSE(expands({0, 'x', 0x20, 1}));
    CHECK_FALSE(expands({0, 'x', 0x40, 0}));
    CHECK_FALSE(expands({0, 'x', 0x20}));
    CHECK_FALSE(expands({3, 'x'}));
}

TEST_SUITE_END();

TEST_CASE("every case of ECE408's imports, and passes a right solution" * doctest::test_suite("libwb data")) {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "case.h5";
    for (const auto& lab : std::map<std::string, std::string>{{"add", "vecadd"}, {"matmul", "matmul"}}) {
        int cases = 0;
        for (const auto& entry : fs::directory_iterator(data_folder() / "../shared/libwb-data" / lab.second)) {
            const Ran ran = run_kgrade({"dataset", "import", "-a", lab.first, "--out", file, entry.path()});
            CHECK_MESSAGE(contains(ran.out, "output.raw agrees with the reference on the emulator\n"), ran.err);
            const Result result =
                check_source(lab.first, shipped("assignments/" + lab.first + "/examples/flat.cu"), {"--dataset", file});
            CHECK_VERDICT(result, pass);
            ++cases;
        }
        CHECK(cases > 0);
    }
}
