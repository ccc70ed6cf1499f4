// Which of a student's files is the solution.
#include "classroom.hpp"

namespace kgrade::testing {

TEST_SUITE("class records") {
    TEST_CASE("a source with no solution of its own, beside a notebook, needs a decision") {
        const Classroom room;
        const std::string notebook = R"({"cells": []})";
        room.write("in", {{"ana/query.cu", "int main() {}\n"},
                          {"ana/work.ipynb", notebook},
                          {"bo/kernel.cu", shipped("assignments/add/kernel.cu")},
                          {"bo/work.ipynb", notebook},
                          {"cy/old.cu", "#if 0\n" + right_add() + "\n#endif\n"},
                          {"cy/work.py", "pass"},
                          {"di/kernel.cu", "const char* files = \"src/*\";\n" + right_add()},
                          {"di/work.ipynb", notebook},
                          {"ed.ipynb", notebook}});
        CHECK(outcomes(room.take("in")) ==
              "ana=needs a decision bo=needs a decision cy=needs a decision di=kernel.cu ed=needs a decision");
        CHECK_CONTAINS(room.attention_to("ana"), "work.ipynb");
    }

    TEST_CASE("a libwb program is a solution under any name, beside its library, the stub or a plain test") {
        const Classroom room;
        const std::string program = "#include \"libwb/wb.h\"\n__global__ void add() {}\nint main() { wbSolution(); }\n";
        room.write("in", {{"ana/template.cu", program},
                          {"ana/libwb/wb.h", "#include \"wbArg.h\"\n"},
                          {"ana/libwb/wbArg.cpp", "int count;\n"},
                          {"bo/kernel.cu", shipped("assignments/add/kernel.cu")},
                          {"bo/lab1.cu", program},
                          {"bo/query.cu", "int main() {}\n"},
                          {"cy/lab1.cu.txt", program},
                          {"di/lab1.cu", program},
                          {"di/lab1_copy.cu", program + "int other;"}});
        CHECK(outcomes(room.take("in")) == "ana=template.cu bo=lab1.cu cy=lab1.cu.txt di=needs a decision");
    }

    TEST_CASE("a file that does not build is a question, if another that includes it or that it includes may") {
        const Classroom room;
        room.write("in", {{"ana/kernel.cu", "void solve() { add<<<1, TILE>>>(); }\n"},
                          {"ana/main.cu", "#define TILE 16\n#include \"kernel.cu\"\nint main() {}\n"},
                          {"bo/mine.cu", right_add()},
                          {"bo/test.cu", "#include <gtest/gtest.h>\n#include \"mine.cu\"\n"},
                          {"cy/kernel.cu", "void solve() { slip }\n"}});
        REQUIRE(outcomes(room.take("in")) == "ana=kernel.cu bo=test.cu cy=kernel.cu");
        const auto fail_to_build = [&](const std::string& id) {
            RunRecord record = room.passing(id);
            record.result.verdict = Verdict::fail;
            record.result.cases.clear();
            record.result.findings = {{.kind = FindingKind::compile_error}};
            room.folder().add(id, "add", record);
        };
        for (const char* id : {"ana", "bo", "cy"}) fail_to_build(id);
        CHECK(room.score_of("ana") == "no grade");
        CHECK_CONTAINS(room.attention_to("ana"), "ana/main.cu could be the one");
        CHECK(room.score_of("bo") == "no grade");
        CHECK_CONTAINS(room.attention_to("bo"), "bo/mine.cu could be the one");
        CHECK(room.score_of("cy").starts_with("0 of"));

        room.take("in", {}, {.only = "bo", .file = "test.cu"});
        room.take("in");
        CHECK(room.score_of("bo").starts_with("0 of"));
    }

    TEST_CASE("uploads that are too large to read are still told apart") {
        const Classroom room;
        const std::string padding(source_limit, ' ');
        room.write("in", {{"ana.cu", padding + "1"}, {"bo.cu", padding + "2"}});
        room.write(".", {{"mine.cu", right_add()}});
        const ClassList list = room.take("in");
        CHECK(list.at("ana").upload != list.at("bo").upload);
        room.take("in", {}, {.only = "ana", .file = room / "mine.cu"});
        CHECK(room.take("in").at("ana").work_on("add").chosen_by_staff);
        room.write("in", {{"ana.cu", padding + "3"}});
        CHECK_FALSE(room.take("in").at("ana").work_on("add").chosen_by_staff);
    }

    TEST_CASE("grade takes the same files as check") {
        const Classroom room;
        room.write("in/ana", {{"kernel.cu", "#include \"kernels.cu\"\n#include \"inc/Tile.h\"\n"},
                              {"kernels.cu", right_add()},
                              {"inc/tile.h", "#include \"size.h\"\n"},
                              {"inc/size.h", "// size"},
                              {"unused.h", "// unused"}});
        const ClassList list = room.take("in");
        REQUIRE(outcomes(list) == "ana=kernel.cu");
        const Submission graded = room.folder().source_of(list.at("ana"), "add");
        CHECK(graded.headers.size() == 3);
        CHECK(graded.digest() == Submission::load(room / "in/ana/kernel.cu").digest());
    }

    TEST_CASE("an #include of plain kernel.cu is not followed in choosing the solution") {
        const Classroom room;
        const std::string include = "#include \"kernel.cu\"\n";
        room.write("in", {{"ana/kernel.cu", "#include \"host.cuh\"\n"},
                          {"ana/host.cuh", "void solve() { thrust::transform(); }\n"},
                          {"ana/main.cu", include + "int main() {}\n"},
                          {"bo/kernel.cu", right_add()},
                          {"bo/test.cu", "#include <gtest/gtest.h>\n" + include + "__global__ void fill() {}\n"},
                          {"cy/kernel-1.cu", right_add()},
                          {"cy/test.cu", include},
                          {"di/kernel.cu", right_add()},
                          {"di/binding.cu", include + "void solve(torch::Tensor) {}\n"}});
        CHECK(outcomes(room.take("in")) == "ana=kernel.cu bo=kernel.cu cy=kernel-1.cu di=needs a decision");
    }

    TEST_CASE("any other file that includes another may hold a part of the solution") {
        const Classroom room;
        const std::string kernel = "__global__ void add() {}\n";
        const std::string solve = "void solve() { add<<<1, TILE>>>(); }\n";
        room.write("in", {{"ana/main.cu", "#define TILE 16\n#include \"mine.cu\"\nint main() {}\n"},
                          {"ana/mine.cu", kernel + solve},
                          {"bo/main.cu", "#include \"kernel.cu\"\n" + solve},
                          {"bo/kernel.cu", kernel},
                          {"cy/main.cu", "#include \"new.cu\"\nint main() {}\n"},
                          {"cy/new.cu", right_add()},
                          {"cy/old.cu", wrong_add()},
                          {"di/main.cu", "#include \"src/kernel.cu\"\nint main() {}\n"},
                          {"di/src/kernel.cu", "#include \"../tile.h\"\n" + kernel + solve},
                          {"di/tile.h", "#define TILE 16\n"}});
        const ClassList list = room.take("in");
        REQUIRE(outcomes(list) == "ana=main.cu bo=main.cu cy=needs a decision di=main.cu");
        CHECK(room.folder().source_of(list.at("bo"), "add").headers.at("kernel.cu") == kernel);
    }

    TEST_CASE("equal files are copies only if the kernel.cu beside each is equal too") {
        const Classroom room;
        const std::string outer = "#include \"kernel.cu\"\nvoid solve() { add<<<1, 1>>>(); }\n";
        const std::string kernel = "__global__ void add() {}\n";
        room.write("in", {{"ana/v1/main.cu", outer},
                          {"ana/v1/kernel.cu", kernel},
                          {"ana/v2/main.cu", outer},
                          {"ana/v2/kernel.cu", "__global__ void add() { __syncthreads(); }\n"},
                          {"bo/v1/main.cu", outer},
                          {"bo/v1/kernel.cu", kernel},
                          {"bo/v2/main.cu", outer},
                          {"bo/v2/kernel.cu", kernel}});
        CHECK(outcomes(room.take("in")) == "ana=needs a decision bo=main.cu");
    }

    TEST_CASE("staff's choice lasts until the upload changes") {
        const Classroom room;
        room.write("in", {{"ana/a.cu", right_add()}, {"ana/b.cu", wrong_add()}, {"bo/kernel.cu", wrong_add()}});
        room.write("mail", {{"bo.cu", right_add()}, {"cy.cu", right_add()}});
        const std::string roster = "id\nana\nbo\ncy\n";
        room.take("in", roster);
        CHECK_CONTAINS(input_error_of([&] { room.take("in", roster, {.only = "ana", .file = "c.cu"}); }),
                       "ana/a.cu, ana/b.cu");
        room.take("in", roster, {.only = "ana", .file = "b.cu"});
        room.take("mail/bo.cu", roster, {.only = "bo", .file = room / "mail/bo.cu"});
        room.take("in", roster, {.only = "cy", .file = room / "mail/cy.cu"});
        CHECK(outcomes(room.take("in", roster)) == "ana=b.cu bo=bo.cu cy=cy.cu");
        room.write("in",
                   {{"ana/a.cu", right_add("new")}, {"bo/kernel.cu", right_add("new")}, {"cy/own.cu", right_add()}});
        CHECK(outcomes(room.take("in", roster)) == "ana=needs a decision bo=kernel.cu cy=own.cu");
    }
}

}  // namespace kgrade::testing
