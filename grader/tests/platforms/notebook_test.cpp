// Solutions in notebooks, as students leave them.
#include "classroom/intake/notebook.hpp"

#include "../classroom/lab_class.hpp"
#include "classroom/intake/upload_digest.hpp"
#include "result/json_forms.hpp"

namespace kgrade::testing {
namespace {

std::string notebook_of(const std::vector<std::string>& sources) {
    Json cells = Json::array();
    cells.push_back({{"cell_type", "markdown"}, {"source", "%%writefile prose.cu\n__global__ void k();"}});
    for (const std::string& source : sources) cells.push_back({{"cell_type", "code"}, {"source", source}});
    return Json{{"cells", cells}}.dump();
}

/// "path=text" for each file.
std::string files_in(const std::string& notebook) {
    const TemporaryFolder folder;
    write_file(folder.path() / "lab.ipynb", notebook);
    std::string all;
    for (const NotebookFile& file : Notebook::read(folder.path() / "lab.ipynb").files)
        all += file.path + "=" + file.text;
    return all;
}

}  // namespace

TEST_SUITE("notebooks") {
    TEST_CASE("a notebook's files are those that its cells would write") {
        CHECK(files_in(notebook_of({"%%writefile k.cu\na\nb", "print(1)", "%%writefile run.py\nx"})) == "k.cu=a\nb\n");
        CHECK(files_in(notebook_of({"\n#@title Mine\n%%file  'my k.cu' \r\na\r\n"})) == "my k.cu=a\n");
        CHECK(files_in(notebook_of({"%%writefile /content/../../k.cuh\na"})) == "content/k.cuh=a\n");
        CHECK(files_in(notebook_of({"%%writefile k.cu\na", "%%writefile -a ./k.cu\nb"})) == "k.cu=a\nb\n");
        CHECK(files_in(notebook_of({"%%writefile k.cu\na", "%%writefile k.cu\nb"})) == "cell_2/k.cu=a\nk.cu=b\n");
        CHECK(files_in(notebook_of({"%%cuda -c \"-arch=sm_75\"\na", "x = 1\n%%writefile k.cu\nb"})) == "cell_2.cu=a\n");
        const std::string by_lines = R"({"cells": [{"cell_type": "code", "source": ["%%writefile k.cu\n", "a"]}]})";
        CHECK(files_in("\xEF\xBB\xBF" + by_lines) == "k.cu=a\n");
        for (const char* damaged : {"", "<html>", R"({"cells": [)", R"({"worksheets": []})", R"({"cells": [1]})"})
            CHECK_CONTAINS(input_error_of([&] { files_in(damaged); }), "lab.ipynb as a notebook");
    }

    TEST_CASE_FIXTURE(Classroom, "grade takes a notebook's solution, and asks where it may have another") {
        const std::string cell = "%%writefile handout/assignments/add/kernel.cu\n";
        const std::string stub = cell + shipped("assignments/add/kernel.cu");
        const std::string with_header =
            notebook_of({"%%writefile all.cuh\n" + right_add(), "%%writefile k.cu\n#include \"all.cuh\""});
        write("in", {{"ana.ipynb", notebook_of({cell + right_add(), "%%writefile hello.cu\nint main() {}"})},
                     {"bo/lab.ipynb", notebook_of({cell + right_add()})},
                     {"bo/kernel.cu", right_add()},
                     {"cy.zip", zip_of({{"lab.ipynb", with_header}})},
                     {"di.ipynb", notebook_of({stub})},
                     {"ed.ipynb", notebook_of({stub, right_add()})},
                     {"fay.ipynb", notebook_of({cell + right_add(), cell + wrong_add()})},
                     {"gus.ipynb", notebook_of({cell + right_add(), stub})},
                     {"hal.ipynb", notebook_of({cell + right_add()}).substr(1)}});
        const ClassList list = take("in");
        CHECK(outcomes(list) ==
              "ana=kernel.cu bo=kernel.cu cy=k.cu di=untouched stub ed=needs a decision fay=needs a decision "
              "gus=kernel.cu hal=needs a decision");
        CHECK_CONTAINS(attention_to("ed"), "ed.ipynb");
        CHECK(list.at("gus").work_on("add").source == list.at("bo").work_on("add").source);
        CHECK(take("in", {}, {.only = "fay", .file = "cell_2/handout/assignments/add/kernel.cu"})
                  .at("fay")
                  .work_on("add")
                  .source == list.at("bo").work_on("add").source);
    }

    TEST_CASE_FIXTURE(Classroom, "reading a notebook's cells does not make it a new upload") {
        write("in", {{"lab.ipynb", notebook_of({"%%writefile k.cu\n" + right_add(), "%%writefile k.cuh\nb"})}});
        const Download download(*this / "in/lab.ipynb", {}, {});
        CHECK(take("in").at("lab").upload == upload_digest({.files = {{"lab.ipynb", &download.entries().at(0)}}}));
    }

    TEST_CASE_FIXTURE(Classroom, "a zipped folder of notebooks is a class, and a notebook is no file of staff's") {
        const std::string notebook = notebook_of({"%%writefile k.cu\n" + right_add()});
        write("in.zip", {{"week 1/ana.ipynb", notebook}, {"week 1/bo.ipynb", notebook}});
        CHECK(outcomes(take("in.zip")) == "ana=k.cu bo=k.cu");
        write(".", {{"mailed.ipynb", notebook}});
        CHECK_CONTAINS(input_error_of([&] { take("in.zip", {}, {.only = "bo", .file = *this / "mailed.ipynb"}); }),
                       "is a notebook");
    }

    TEST_CASE_FIXTURE(LabClass, "each part of a lab has its own cell, whatever the notebook is called") {
        write("in",
              {{"ana/sub.ipynb", notebook_of({"%%writefile handout/assignments/add/add.cu\n" + right_add("a"),
                                              "%%writefile handout/assignments/sub/sub.cu\n" + right_add("b")})}});
        CHECK(outcomes(take("in")) == "ana=add.cu,missing,sub.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "check says where a notebook's solution belongs") {
        write(".", {{"lab.ipynb", notebook_of({right_add()})}});
        const Ran ran = run({"check", "lab.ipynb"});
        CHECK(ran.status == 2);
        CHECK_CONTAINS(ran.err, "%%writefile");
    }
}

}  // namespace kgrade::testing
