#include "../classroom/classroom.hpp"
#include "result/json_forms.hpp"
#include "system/environment.hpp"
#include "wheels.hpp"

namespace kgrade::testing {

TEST_SUITE("notebooks") {
    TEST_CASE_FIXTURE(Classroom, "a student fills in the notebook, runs its cells and hands it in") {
        write("assignments/add", {{"README.md", "# Add them\n![](figures/sum.png)\n"}, {"figures/sum.png", "picture"}});
        const Ran written = run({"handout", "add", "--for", "colab", "--out", "lab.ipynb", "--wheel",
                                 "https://example.edu/kgrade.whl", "--device", "cpu"});
        REQUIRE_MESSAGE(written.status == 0, written.err);
        Json notebook = Json::parse(read_file(*this / "lab.ipynb"));
        CHECK(notebook.at("metadata").at("colab").at("gpuType").get<std::string>() == "T4");
        CHECK_CONTAINS(notebook.at("cells").at(2).dump(), "![](data:image/png;base64,cGljdHVyZQ==)");
        CHECK_CONTAINS(run({"handout", "add", "--for", "colab", "--out", "lab.ipynb"}).err, "exists already");
        write("untouched", {{"ana.ipynb", notebook.dump()}});
        CHECK(outcomes(take("untouched")) == "ana=untouched stub");

        Json& cells = notebook.at("cells");
        Json& lines = cells.at(3).at("source");
        CHECK_CONTAINS(lines.dump(), "void solve(");
        lines = Json::array({lines.at(0), right_add()});
        // Running the first cell again must not bring the stub back.
        cells.insert(cells.begin() + 4, Json(cells.at(1)));
        const TemporaryFolder colab;
        write_file(colab.path() / "bo.ipynb", notebook.dump());
        const Ran ran =
            run_program({"python3", data_folder() / "grader/tests/platforms/run_cells.py", "bo.ipynb"}, colab.path(),
                        {"PATH=" + helper_folder().string() + ":" + environment_variable("PATH")});
        REQUIRE_MESSAGE(ran.status == 0, ran.err);
        CHECK_CONTAINS(ran.out, "PASS");
        for (const auto& entry : fs::recursive_directory_iterator(colab.path() / "handout")) {
            if (!entry.is_regular_file()) continue;
            const bool tells = contains_any(read_file(entry), {"covert", course().secret(), "float4*"});
            CHECK_MESSAGE(!tells, entry.path().string());
        }

        const Ran checked = run({"check", colab.path() / "bo.ipynb", "--device", "cpu", "--json"});
        REQUIRE_MESSAGE(checked.status == 0, (checked.out + checked.err));
        CHECK(take(colab.path() / "bo.ipynb").at("bo").work_on("add").source ==
              result_from_json(checked.out).source_digest);
    }
}

}  // namespace kgrade::testing
