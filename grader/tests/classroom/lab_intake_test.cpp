// Which file is for which part of a lab. Outcomes are in the order add, scale, sub.
#include "classroom/intake/part_names.hpp"
#include "lab_class.hpp"

namespace kgrade::testing {
namespace {

std::string borne_by(std::string_view path) {
    const std::set<std::string> names = names_borne_by(path, {"scan", "scan_fast", "sort", "gemm", "gemm2", "kernel"});
    return join({names.begin(), names.end()}, " ");
}

std::string fates_of(const Student& student) {
    std::vector<std::string> fates;
    fates.reserve(student.files.size());
    for (const FileFate& file : student.files) fates.push_back(file.path + ": " + words_for(file, student));
    return join(fates, "; ");
}

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE("a mistake in a lab's file has its line") {
        const LabClass room;
        const auto refusal = [&](const std::string& parts) {
            room.set_parts(parts);
            return input_error_of([&] { Lab::open(room.course(), "week"); });
        };
        CHECK_CONTAINS(refusal(R"({ name = "ad" })"), "lab.toml:3");
        CHECK_CONTAINS(refusal(R"({ name = "ad" })"), "did you mean 'add'");
        CHECK_CONTAINS(refusal(R"({ name = "add" }, { name = "add" })"), "listed twice");
        CHECK_CONTAINS(refusal(R"({ name = "add", weight = 0 })"), "more than 0");
        CHECK_CONTAINS(refusal(R"({ name = "week" })"), "is a lab");
        CHECK_CONTAINS(refusal(""), "needs a part");
    }

    TEST_CASE("a file bears a part's name as students and their systems spell it") {
        for (const char* path : {"scan.cu", "Scan.CU", "scan-2.cu", "scan (1).cu", "lab3_scan_v2.cu", "scan.cu.txt",
                                 "scan/kernel.cu", "scan.zip/src/mine.cu", "sort/scan.cu", "sort/scan-1.cu"})
            CHECK_MESSAGE(borne_by(path) == "scan", path);
        CHECK(borne_by("ScanFast-1.cu") == "scan_fast");
        CHECK(borne_by("scanner.cu").empty());
        CHECK(borne_by("sort/scan_v2.cu") == "scan sort");
        CHECK(borne_by("gemm2.cu") == "gemm2");
        CHECK(borne_by("gemm-2.cu") == "gemm gemm2");
    }

    TEST_CASE_FIXTURE(LabClass, "a file is graded as the part that it is named after, and never as its twin") {
        write("in", {{"ana/add.cu", right_add()},
                     {"ana/sub-1.cu", right_add("sub")},
                     {"ana/scale/kernel.cu", scale_solution},
                     {"ana/add_test.cu", "#include \"add.cu\"\nint main() {}\n"},
                     {"bo/sub.cu", right_add()},
                     {"bo/kernel.cu", right_add()},
                     {"bo/main.cu", "#include \"sub.cu\"\nint main() {}\n"},
                     {"cy/kernel.cu", right_add()},
                     {"di/add.cu", right_add()},
                     {"di/add_v2.cu", wrong_add()},
                     {"ed/mine.cu", scale_solution},
                     {"flo/add.cu", shipped("assignments/add/kernel.cu")},
                     {"flo/sub.cu", right_add()},
                     {"flo/mine.cu", wrong_add()},
                     {"gil/sub.cu", scale_solution}});
        const ClassList list = take("in");
        CHECK(outcomes(list) ==
              "ana=add.cu,kernel.cu,sub-1.cu bo=missing,missing,sub.cu cy=needs a decision,missing,needs a decision "
              "di=needs a decision,missing,missing ed=missing,mine.cu,missing flo=needs a decision,missing,sub.cu "
              "gil=missing,needs a decision,sub.cu");
        CHECK_CONTAINS(fates_of(list.at("ana")), "ana/add_test.cu: not used; ana/scale/kernel.cu: graded as scale");
    }

    TEST_CASE_FIXTURE(LabClass, "a part is not missing while its work may be in a file that was not understood") {
        write("in", {{"ana/add.cu", right_add()},
                     {"ana/rest.zip", "cut short"},
                     {"bo/add.cu", right_add()},
                     {"bo/second.cu", "__global__ void k() {}\nvoid Solve() {}\n"},
                     {"cy/report.pdf", "%PDF"}});
        const std::string open = "needs a decision,needs a decision";
        CHECK(outcomes(take("in")) == "ana=add.cu," + open + " bo=add.cu," + open + " cy=needs a decision," + open);
    }

    TEST_CASE_FIXTURE(LabClass, "a whole handout with a part left undone needs no decision") {
        const auto entry_to = [](const std::string& file) {
            return "#include \"../../assignments/" + file + "\"\nauto* kgrade_solve = solve;\n";
        };
        const std::string stub = shipped("assignments/add/kernel.cu");
        write("in/ana/assignments", {{"add/add.cu", right_add()}, {"sub/sub.cu", stub}});
        for (const std::string part : {"add", "scale", "sub"})
            write("in/ana/native/generated", {{part + "_entry.cu", entry_to(part + "/" + part + ".cu")}});
        write("in/bo", {{"sub.cu", stub}, {"sub_v2.cu", "__global__ void k() {}\nint main() {}\n"}});
        CHECK(outcomes(take("in")) == "ana=add.cu,missing,untouched stub bo=missing,missing,needs a decision");

        lab = "add";
        fs::remove_all(*this / "results");
        write("one/cy", {{"assignments/add/kernel.cu", stub}, {"native/add_entry.cu", entry_to("add/kernel.cu")}});
        CHECK(outcomes(take("one")) == "cy=untouched stub");
    }

    TEST_CASE_FIXTURE(LabClass, "staff's choice for one part settles its twin, and lasts") {
        write("in", {{"ana/kernel.cu", right_add()}, {"bo/add.cu", right_add()}, {"bo/old.cu", wrong_add()}});
        write("mail", {{"sub.cu", right_add("mailed")}});
        take("in");
        CHECK_CONTAINS(input_error_of([&] { take("in", {}, {.only = "ana", .file = "kernel.cu"}); }), "--part");
        CHECK_CONTAINS(input_error_of([&] { take("in", {}, {.only = "ana", .file = "kernel.cu", .part = "sum"}); }),
                       "no part 'sum'");
        take("in", {}, {.only = "ana", .file = "kernel.cu", .part = "sub"});
        take("in", {}, {.only = "bo", .part = "sub", .is_missing = true});
        CHECK(outcomes(take("in")) == "ana=missing,missing,kernel.cu bo=add.cu,missing,missing");
        take("in", {}, {.only = "bo", .file = *this / "mail/sub.cu"});
        CHECK(outcomes(take("in")) == "ana=missing,missing,kernel.cu bo=add.cu,missing,sub.cu");
    }

    TEST_CASE_FIXTURE(LabClass, "a renamed file is a new upload, which an older download does not undo") {
        write("first.zip", {{"ana/add.cu", right_add()}});
        write("second.zip", {{"ana/sub.cu", right_add()}});
        for (const char* download : {"first.zip", "second.zip"}) take(download);
        CHECK(outcomes(take("first.zip")) == "ana=missing,missing,sub.cu");
        CHECK_CONTAINS(attention_to("ana"), "[add] gets 0, as only an earlier upload had it");
    }

    TEST_CASE_FIXTURE(LabClass, "parts are one student's in every layout") {
        std::string wanted = "ana=add.cu,missing,sub.cu";
        std::string source = "in";
        SUBCASE("a class of one") { write("in/ana", {{"add.cu", right_add()}, {"sub.cu", wrong_add()}}); }
        SUBCASE("their own folder") {
            source = "ana";
            write("ana", {{"add.cu", right_add()}, {"sub.cu", wrong_add()}});
        }
        SUBCASE("a copy of the handout") {
            write("in/ana/assignments", {{"add/add.cu", right_add()}, {"sub/sub.cu", wrong_add()}});
            write("in/ana/reference", {{"add/library.cu", shipped("reference/add/library.cu")}});
        }
        SUBCASE("loose files") {
            write("in", {{"ana_add.cu", right_add()}, {"sub-ana.cu", wrong_add()}, {"bo_sub.cu", right_add()}});
            wanted = "ana=ana_add.cu,missing,sub-ana.cu bo=missing,missing,bo_sub.cu";
        }
        SUBCASE("Canvas") {
            write("in", {{"ana_7_50_add-1.cu", right_add()}, {"ana_7_51_sub.cu", wrong_add()}});
            wanted = "7=add-1.cu,missing,sub.cu";
        }
        CHECK(outcomes(take(source)) == wanted);
    }

    TEST_CASE_FIXTURE(LabClass, "an assignment by itself tells staff of a file that is named after its twin") {
        lab = "add";
        write("in", {{"ana/sub.cu", right_add()}, {"bo/scale.cu", right_add()}});
        CHECK(outcomes(take("in")) == "ana=sub.cu bo=scale.cu");
        CHECK_CONTAINS(attention_to("ana"), "sub.cu, which seems to be for sub");
        CHECK_FALSE(contains(attention_to("bo"), "seems"));
    }

    TEST_CASE_FIXTURE(LabClass, "a function has any name, and a launcher of staff's is nobody's solution") {
        const std::string launcher = "__global__ void step(float* c, int n);\nvoid solve(const float* a) { step(); }\n";
        const std::string stub = "#include \"tile.h\"\n__global__ void step(float* c, int n) {}\n";
        const std::string kernel = replace_all(stub, "{}", "{ c[0] = n; }");
        const std::string minus = replace_all(right_add(), "solve", "minus");
        edit_file(*this / "assignments/add/assignment.toml", "title", "launcher = \"launch.cu\"\ntitle");
        edit_file(*this / "assignments/sub/assignment.toml", "title", "function = \"minus\"\ntitle");
        write("assignments/add", {{"launch.cu", launcher}, {"kernel.cu", stub}, {"tile.h", "#define TILE 8\n"}});
        write("in", {{"ana/mine.cu", kernel},
                     {"ana/launch.cu", launcher},
                     {"ana/other.txt", minus},
                     {"bo/add.cu", stub},
                     {"bo/tile.h", "#define TILE 16\n"},
                     {"bo/launch-1.cu", launcher + "int mine;\n"},
                     {"cy/launch.cu", launcher}});
        SUBCASE("among several parts") {
            const ClassList list = take("in");
            CHECK(
                outcomes(list).starts_with("ana=mine.cu,missing,other.txt bo=untouched stub,missing,missing cy=needs"));
            CHECK_CONTAINS(fates_of(list.at("ana")), "launch.cu: a copy of a file that the course supplies");
            CHECK(folder().source_of(list.at("bo"), "add").headers.contains("launch.cu"));
        }
        SUBCASE("by itself") {
            lab = "add";
            write("in", {{"launch.cu", launcher}});
            CHECK(outcomes(take("in")) == "ana=mine.cu bo=untouched stub cy=needs a decision");
            CHECK_CONTAINS(attention_to("cy"), "a file that the course supplies");
        }
    }
}

}  // namespace kgrade::testing
