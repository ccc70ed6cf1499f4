#include "execution/card_file.hpp"
#include "fixture.hpp"
#include "system/csv.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "tuning/ceilings.hpp"
#include "tuning/library.hpp"
#include "tuning/macro_use.hpp"
#include "tuning/native_code.hpp"
#include "tuning/serial.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

const Toolchain& toolchain() {
    static const Toolchain found = Toolchain::find();
    return found;
}

/// Empty if the macros are accepted.
std::string objection(const std::string& source, const std::vector<std::string>& definitions,
                      const std::string& header = "") {
    Submission submission = Submission::from_text("mine.cu", source);
    submission.headers["tile.h"] = header;
    try {
        require_macros_in_use(toolchain(), 80, submission, parse_axes(definitions));
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

/// It computes nothing.
class MillisecondPerRow final : public Oracle {
public:
    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        for (const auto& [name, array] : query.inputs) CHECK_FALSE(array.recipe.has_value());
        return {.seconds = static_cast<double>(query.sizes.at("m")) / 1e3};
    }

    [[nodiscard]] std::string digest() const override { return {}; }
};

Problem matmul_at_a_millisecond_a_row() {
    return {Course::open(data_folder()).assignment("matmul"), {.oracle = std::make_shared<MillisecondPerRow>()}};
}

// Right when STEP is 1.
constexpr const char* strided_add = R"(
__global__ void add(const float* a, const float* b, float* c, int rows, int cols) {
    const int row = blockIdx.y * BY + threadIdx.y, col = (blockIdx.x * BX + threadIdx.x) * STEP;
    if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}
void solve(const float* a, const float* b, float* c, int rows, int cols) {
    add<<<dim3((cols + BX - 1) / BX, (rows + BY - 1) / BY), dim3(BX, BY)>>>(a, b, c, rows, cols);
}
)";

struct Swept {
    Ran ran;
    std::vector<CsvRow> rows;

    [[nodiscard]] std::string cell(std::size_t row, const char* key) const {
        return rows.at(row).cell(rows[0].find({key}));
    }
};

Swept sweep_of(const std::string& source, std::vector<std::string> options) {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.cu", source);
    options.insert(options.begin(),
                   {"sweep", "kernel.cu", "-a", "add", "--out", "new/folder", "--device", on_gpu() ? "gpu" : "cpu"});
    Ran ran = run_kgrade(options, folder.path());
    REQUIRE_MESSAGE(fs::exists(folder.path() / "new/folder/sweep.html"), ran.err);
    return {std::move(ran), parse_csv(read_file(folder.path() / "new/folder/sweep.csv"), ',')};
}

}  // namespace

TEST_SUITE_BEGIN("tuning_units");

TEST_CASE("macro lists are read, multiplied out, and refused with a reason") {
    const auto all = combinations(parse_axes({"BX = 8, 16", "B=dim3(8,8),4", "FAST"}));
    REQUIRE(all.size() == 4);
    CHECK(describe(all[0]) == "BX=8 B=dim3(8,8) FAST=1");
    CHECK(describe(all[1]) == "BX=8 B=4 FAST=1");
    for (const char* bad : {"", "=8", "8X=1", "B X=1", "BX=", "BX=8,,16", "BX=8,8", "BX=8\n#error", "BX=8\\"})
        CHECK_THROWS_AS(parse_axes({bad}), InputError);
    CHECK_THROWS_AS(parse_axes({"BX=8", "BX=16"}), InputError);
    CHECK_THROWS_AS(require_few_variants(parse_axes({"BX=8,16"}), most_variants), InputError);
}

TEST_CASE("a macro that the source overrides is refused at its line") {
    CHECK_CONTAINS(objection("#include <cstdio>\n#define BX 16\nint x = BX;", {"BX=8,16"}), "mine.cu:2 defines BX");
    CHECK_CONTAINS(objection("#include \"tile.h\"\nint x = BX;", {"BX=16"}, "#undef BX\n# define BX 16"),
                   "tile.h:2 defines BX");
    CHECK_CONTAINS(objection("#if BX > 8\n#define BY 1\n#endif\nint x = BX * BY;", {"BX=8,16", "BY=1,2"}),
                   "defines BY");
    CHECK_CONTAINS(objection("\n\nconstexpr int BX = 16;", {"BX=8,16"}), "mine.cu:3 declares BX");
}

TEST_CASE("a macro whose value changes nothing is refused") {
    for (const char* source : {"#ifndef BX\n#define BX 16\n#endif\nint x = 16;", "// BX\nconst char* BX2 = \"BX\";",
                               "#if 0\nint x = BX;\n#endif", "#define UNUSED BX\n"}) {
        CHECK_CONTAINS(objection(source, {"BX=8,16"}), "mine.cu never uses the value of BX");
        CHECK_CONTAINS(objection(source, {"BX=8"}), "mine.cu never uses the value of BX");
    }
    CHECK_CONTAINS(objection("#ifdef FAST\nint x;\n#endif", {"FAST=0,1"}), "the same for 0, 1");
    CHECK_CONTAINS(objection("#pragma unroll N\nfor (;;) {}", {"N=1,8"}), "not expanded in a #pragma");
}

TEST_CASE("honest uses of a macro are accepted") {
    for (const char* source :
         {"#if !defined(BX)\n#define BX 16\n#endif\n#define BX2 (2 * BX)\nint x = BX2;\n#undef BX",
          "/*\n#define BX 4\n*/\n#if 0\n#define BX 4\n#endif\nbool f() { return BX == 8; }",
          "#if __CUDA_ARCH__ >= 800\nint x = BX;\n#endif", "#include <cstdio> /* BX\n*/\n#include \"tile.h\""}) {
        CHECK(objection(source, {"BX=8,16"}, "int x = BX;") == "");
    }
    CHECK(objection("#if MODE == 2\nint x = TILE;\n#endif", {"MODE=1,2", "TILE=8,16"}) == "");
    CHECK(objection("#if MODE == 2\nint x;\n#endif\n#ifdef FAST\nint y;\n#endif", {"MODE=0", "FAST"}) == "");
}

TEST_CASE("the serial time of a large shape is scaled up from its first rows") {
    const Problem matmul = matmul_at_a_millisecond_a_row();
    const Sizes small{{"m", 5}, {"n", 3}, {"k", 2}};
    const SerialTime all = time_serial(matmul, {.info = {.sizes = small}});
    CHECK((all.timed_at == small));
    CHECK(all.milliseconds == doctest::Approx(5));

    // Of 1, 4, 16 and so on, 256 are the first to take a tenth of a second.
    const SerialTime scaled = time_serial(matmul, {.info = {.sizes = {{"m", 1'000'000}, {"n", 3}, {"k", 2}}}});
    CHECK((scaled.timed_at == Sizes{{"m", 256}, {"n", 3}, {"k", 2}}));
    CHECK(scaled.milliseconds == doctest::Approx(1'000'000));
}

TEST_CASE("the serial version's rows stop growing where they would take too much memory") {
    // A row of the output is 1 MiB, and a check needs three copies of it.
    const SerialTime scaled =
        time_serial(matmul_at_a_millisecond_a_row(), {.info = {.sizes = {{"m", 1000}, {"n", 1 << 18}, {"k", 1}}}});
    CHECK(scaled.timed_at.at("m") == 64);
    CHECK(scaled.milliseconds == doctest::Approx(1000));
}

TEST_CASE("the serial version of a case that keeps imported integers runs on those, at its whole shape") {
    Trial trial{.info = {.sizes = {{"m", 1000}, {"n", 1}, {"k", 1}}}, .kept_inputs = {"a"}};
    trial.inputs["a"] = Array::from_values(ElementType::int32, {1000, 1}, std::vector(1000, 0.0));
    CHECK((time_serial(matmul_at_a_millisecond_a_row(), trial).timed_at == trial.info.sizes));
}

TEST_CASE("the course's own oracle reports a time") {
    const Course course = Course::open(data_folder());
    const Problem matmul = Problem::load(course, course.assignment("matmul"), toolchain());
    CHECK(time_serial(matmul, {.info = {.sizes = {{"m", 20}, {"n", 30}, {"k", 40}}}}).milliseconds > 0);
}

TEST_CASE("a library is read from the course, and a mistake there is named") {
    const TemporaryFolder folder;
    copy_course("matmul", folder.path());
    const Course course = Course::open(folder.path());
    const Assignment matmul = course.assignment("matmul");
    CHECK(find_library(course, matmul).value().extra_shapes.at(0).at("k") == 4099);
    edit_file(folder.path() / "reference/matmul/library.toml", "k=4099", "q=4099");
    CHECK_THROWS_WITH(find_library(course, matmul), doctest::Contains("no size 'q'"));
    for (const char* name : {"library.toml", "library.cu"}) fs::remove(folder.path() / "reference/matmul" / name);
    CHECK_FALSE(find_library(course, matmul).has_value());
}

TEST_CASE("a reference is held to the highest target for its card and shape") {
    const TemporaryFolder folder;
    copy_course("matmul", folder.path());
    const Course course = Course::open(folder.path());
    const Assignment matmul = course.assignment("matmul");
    const fs::path file = folder.path() / "reference/matmul/library.toml";
    write_file(file, R"(format = 1
name = "gemm"
target = 0.9
extra_shapes = ["m=9,n=9,k=9"]
targets = [{ card = "X1", shape = "m=9,n=9,k=9", target = 1.2 }, { card = "X1", target = 1.1 }])");
    const Library library = find_library(course, matmul).value();
    const Sizes extra = library.extra_shapes.at(0);
    CHECK(library.target_for("Big X1 80GB", extra) == 1.2);
    CHECK(library.target_for("Big X1 80GB", matmul.cases.back().sizes) == 1.1);
    CHECK(library.target_for("Big X2", extra) == 0.9);

    edit_file(file, R"(k=9", target)", R"(k=8", target)");
    CHECK_THROWS_WITH(find_library(course, matmul), doctest::Contains("does not time this shape"));
}

TEST_CASE("native code is called with solve's arguments, and a library that is not installed is named") {
    const Assignment add = Course::open(data_folder()).assignment("add");
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "library.cu";
    // An included file may have any name, even one that a main file is built under.
    write_file(file, "#include \"main.cu\"\n" + add.signature() + " { c[0] = a[0] + b[0] + area(rows, cols); }");
    write_file(folder.path() / "main.cu", "#include \"kernel.cu\"\n");
    write_file(folder.path() / "kernel.cu", "int area(int rows, int cols) { return rows * cols; }\n");
    float value = 2;
    float result = 0;
    float* input = &value;
    float* output = &result;
    int rows = 3;
    int cols = 5;
    void* const arguments[] = {&input, &input, &output, &rows, &cols};
    NativeCode::of_solve(toolchain(), 80, add, file).function<void(void* const*)>("kgrade_call")(arguments);
    CHECK(result == 19);
    write_file(file, "#include <no_such_library.h>\n");
    CHECK_THROWS_WITH(NativeCode::of_solve(toolchain(), 80, add, file), doctest::Contains("no_such_library.h"));
    const NativeCode ceilings = build_ceilings(toolchain(), 80);
    CHECK_NOTHROW(static_cast<void>(ceilings.function<void()>("kgrade_read")));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("sweep");

TEST_CASE("right, wrong and unlaunchable combinations each get their row") {
    const Swept swept = sweep_of(strided_add, {"-D", "BX=8,512", "-DBY=4", "-D", "STEP=1,2"});
    CHECK(swept.ran.status == 0);
    REQUIRE(swept.rows.size() == 5);
    CHECK(swept.cell(1, "status") == "right");
    CHECK(swept.cell(1, "grid") == "2048x4096");
    CHECK(swept.cell(1, "block") == "8x4");
    CHECK(swept.cell(1, "occupancy") == "0.5");
    CHECK(swept.cell(1, "sectoruse") == "1");
    CHECK(swept.cell(1, "lineuse") == "0.25");
    CHECK(swept.cell(2, "status") == "wrong");
    CHECK(swept.cell(2, "sectoruse") == "0.5");
    CHECK(swept.cell(3, "status") == "cannot launch");
    CHECK_CONTAINS(swept.ran.out, "blocks of 512 x 4 x 1 threads");
    CHECK(swept.cell(1, "best") == "1");
    CHECK(swept.cell(1, "estimatedfor") == "h100");
    for (const char* key : {"milliseconds", "vscpu"}) {
        CHECK(swept.cell(1, key).empty() == !on_gpu());
        CHECK(swept.cell(2, key).empty() == !on_gpu());
        CHECK(swept.cell(3, key).empty());
    }
}

TEST_CASE("a combination that never ends at the swept shape says so" * doctest::skip(on_gpu())) {
    const std::string source = replace_all(
        strided_add, "if (row <", "for (int at = 0; at < 2; at += cols != 3000) asm volatile(\"\");\nif (row <");
    const Swept swept = sweep_of(source, {"-DBX=32", "-DBY=4", "-DSTEP=1", "--shape", "rows=3000,cols=3000"});
    CHECK(swept.cell(1, "reason") == "it is too slow to finish");
    CHECK(swept.cell(1, "best") == "0");
}

TEST_CASE("each shape has its own launch, and a sweep with nothing right fails") {
    const std::string source =
        "#define BX 32\n#define BY 2\nstatic_assert(STEP < 3, \"too far\");" + std::string(strided_add);
    const Swept swept =
        sweep_of(source, {"-D", "STEP=2,3", "--shape", "rows=4,cols=64", "--shape", "rows=4096,cols=4096"});
    CHECK(swept.ran.status == 1);
    REQUIRE(swept.rows.size() == 5);
    CHECK(swept.cell(1, "grid") == "2x2");
    CHECK(swept.cell(3, "grid") == "128x2048");
    CHECK(swept.cell(2, "status") == "does not build");
    CHECK_CONTAINS(swept.cell(2, "reason"), "kernel.cu:3: ");
}

TEST_CASE("bad input is refused before anything is built") {
    const auto refusal = [](std::vector<std::string> options) {
        options.insert(options.begin(), {"sweep", "assignments/add/examples/flat.cu", "--device", "cpu"});
        const Ran ran = run_kgrade(options);
        CHECK(ran.status == 2);
        CHECK(ran.out.empty());
        return ran.err;
    };
    CHECK_CONTAINS(refusal({"-D", "BY=8,16"}), "flat.cu never uses the value of BY");
    CHECK_CONTAINS(refusal({"--out", "README.md"}), "cannot write to the folder README.md");
    CHECK_CONTAINS(refusal({"assignments/gemv/examples/naive.cu"}), "add -a");
}

TEST_CASE("calibrate describes a card, and says so when there is none") {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "card.toml";
    CHECK_CONTAINS(run_kgrade({"calibrate", "--out", folder.path() / "missing/card.toml"}).err, "cannot write to");
    if (on_gpu()) {
        REQUIRE(run_kgrade({"calibrate", "--out", file}).status == 0);
        const CardDescription card = CardFile::read(file).description.value();
        CHECK(card.l1_latency_cycles < card.l2_latency_cycles);
        CHECK(card.l2_latency_cycles < card.dram_latency_cycles);
        CHECK(card.dram_read_gbs < card.l2_read_gbs);
    } else {
        const Ran ran = run_kgrade({"calibrate", "--out", file}, {}, {"CUDA_VISIBLE_DEVICES="});
        CHECK(ran.status == 3);
        CHECK_CONTAINS(ran.err, "calibrate measures a GPU");
        CHECK_FALSE(fs::exists(file));
    }
}

TEST_CASE("bench measures a card, and says so when there is none") {
    if (on_gpu()) {
        const Ran ran = run_kgrade({"bench", "-a", "conv3d"});
        CHECK(ran.status == 0);
        CHECK_CONTAINS(ran.out, "device copy");
    } else {
        const Ran ran = run_kgrade({"bench"}, {}, {"CUDA_VISIBLE_DEVICES="});
        CHECK(ran.status == 3);
        CHECK_CONTAINS(ran.err, "bench measures a GPU");
    }
}

TEST_SUITE_END();
