// wb.h on real files, as a handout's own build and `kgrade run` have it.
#include "compile/toolchain.hpp"
#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Hands in what it has imported. With no arguments it prints a small matrix in jagged diagonal form.
constexpr const char* echo_program = R"(#include <wb.h>
int main(int argc, char** argv) {
    if (argc == 1) {
        int starts[] = {0, 1, 1, 4, 6}, columns[] = {3, 0, 1, 2, 1, 3}, *order, *lengths, *firsts, *sorted_columns;
        float values[] = {1, 2, 3, 4, 5, 6}, *sorted;
        CSRToJDS(4, starts, columns, values, &order, &lengths, &firsts, &sorted_columns, &sorted);
        for (int row = 0; row < 4; ++row) {
            printf("%d:", order[row]);
            for (int at = 0; at < lengths[row]; ++at) {
                printf(" %d=%g", sorted_columns[firsts[at] + row], sorted[firsts[at] + row]);
            }
            printf(";");
        }
        return 0;
    }
    wbArg_t args = wbArg_read(argc, argv);
    const string type = wbArg_getType(args) ? wbArg_getType(args) : "";
    if (type == "image") return !wbSolution(args, wbImport(wbArg_getInputFile(args, 0)));
    int rows, columns;
    void* data = wbImport(wbArg_getInputFile(args, wbArg_getInputCount(args) - 1), &rows, &columns,
                          type == "integral_vector" ? "Integer" : "Real");
    wbTime_start(Compute, "step ", 1);
    wbLog(TRACE, rows, " x ", columns);
    wbSolution(args, data, rows, columns);
})";

}  // namespace

TEST_SUITE_BEGIN("libwb");

TEST_CASE("with no judge, wb.h reads libwb's files and gives libwb's verdict") {
    const TemporaryFolder folder;
    const auto file = [&](const std::string& name, const std::string& text) {
        write_file(folder.path() / name, text);
        return name;
    };
    const Ran built =
        run_program({Toolchain::find().host_compiler, "-std=c++11", "-Wall", "-Wextra", "-Werror", "-I",
                     data_folder() / "student_template/libwb", file("echo.cpp", echo_program), "-o", "echo"},
                    folder.path());
    REQUIRE_MESSAGE(built.status == 0, built.err);
    const auto echo = [&](std::vector<std::string> words) {
        words.insert(words.begin(), folder.path() / "echo");
        const Ran ran = run_program(words, folder.path());
        return ran.out + ran.err;
    };

    const std::string matrix = file("a.raw", "2 2\r\n1. 2.\r\n3. 4.5");
    CHECK(echo({"-t", "matrix", "-e", file("near.csv", "1,2\n3,4.6\n"), "-i", "absent.raw," + matrix, "-o",
                "out.raw"}) == "2 x 2\nSolution is correct\n");
    CHECK(read_file(folder.path() / "out.raw") == "2 2\n1.000000 2.000000\n3.000000 4.500000\n");
    CHECK(echo({matrix, file("far.dat", "2 2\n1 2\n3 5\n")}) ==
          "2 x 2\nElement 3 is 4.5, but 5 is expected\nSolution is NOT correct\n");
    CHECK_CONTAINS(echo({matrix, file("long.raw", "4\n1\n2\n3\n4.5\n")}), "is 2 x 2, but 4 x 1 is expected");
    CHECK(echo({"-i", file("row.raw", "1 2\n7 8\n"), "-e", file("column.raw", "2\n7\n8\n"), "-t", "integral_vector"}) ==
          "2 x 1\nSolution is correct\n");
    CHECK_CONTAINS(echo({"-i", "absent.raw"}), "absent.raw: No such file");
    CHECK_CONTAINS(echo({"-i", file("bad.raw", "2\n1\nx\n")}), "'x' is not a number");

    const std::string image = file("in.ppm", "P6\n# a comment\n2 1\n255\n\n\x20\x40\x80\xC0\xFF");
    CHECK(echo({"-i", image, "-e", image, "-o", "out.ppm", "-t", "image"}) == "Solution is correct\n");
    CHECK(read_file(folder.path() / "out.ppm") == "P6\n2 1\n255\n\n\x20\x40\x80\xC0\xFF");
    CHECK(echo({}) == "2: 0=2 1=3 2=4;3: 1=5 3=6;0: 3=1;1:;");
}

TEST_SUITE_END();
