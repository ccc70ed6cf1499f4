#include "classroom.hpp"
#include "classroom/export/exports.hpp"

namespace kgrade::testing {
namespace {

constexpr const char* canvas_sheet =
    "Student,ID,Section,Lab 1 (11),Lab 2 (12),Final Score\n"
    ",,,Manual Posting,,\n"
    "    Points Possible,,,5.00,20.00,(read only)\n"
    "\"Example, Zoë\",1,A,4.50,,=1\n"
    "Bo,2,A,,EX,\n"
    "Cy,3,A,1,7.25,\n"
    "Di,4,A,,,\n";

/// 1 has 85 points, 2 has 100, 3 has not been run and 4 is missing.
struct GradedClass : Classroom {
    GradedClass() {
        write("in", {{"1.cu", right_add()}, {"2.cu", right_add("2")}, {"3.cu", right_add("3")}});
        take("in", "id,name\n1,Zoë Example\n2,Bo\n3,Cy\n4,Di\n");
        folder().add("1", "add", passing("1", 0.5));
        folder().add("2", "add", passing("2"));
    }

    [[nodiscard]] Export exported(Exporter exporter, const std::string& sheet, ExportRequest request = {}) const {
        if (!sheet.empty()) {
            request.template_file = *this / "sheet.csv";
            write_file(request.template_file, sheet);
        }
        const Gradebook grades = book();
        return exporter(grades, grades.grades(), request);
    }

    [[nodiscard]] std::string canvas_upload(const std::string& sheet, const std::string& column = {}) const {
        return exported(canvas_gradebook, sheet, {.column = column}).content;
    }
};

std::string filled_canvas_sheet() { return replace_all(canvas_sheet, "4.50,,", "4.50,17.00,"); }

std::string with_semicolons(const std::string& sheet) {
    return replace_all(replace_all(sheet, ",", ";"), "; Zoë", ", Zoë");
}

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(GradedClass, "Canvas's column is found by its title, or asked for") {
        CHECK(canvas_upload(canvas_sheet, "lab 2") == filled_canvas_sheet());
        CHECK(canvas_upload(canvas_sheet, "Lab 2 (12)") == filled_canvas_sheet());
        CHECK_CONTAINS(canvas_upload(replace_all(canvas_sheet, "Points Possible", "Puntos"), "Lab 2"), "17.00");
        CHECK_CONTAINS(join(exported(canvas_gradebook, canvas_sheet, {.column = "Lab 1"}).remarks, "\n"),
                       "An earlier grade is replaced: 1");
        CHECK_CONTAINS(input_error_of([&] { static_cast<void>(canvas_upload(canvas_sheet)); }),
                       "'Lab 1 (11)', 'Lab 2 (12)'");
        CHECK_CONTAINS(input_error_of([&] { static_cast<void>(canvas_upload("Student,ID,Section,L (1)\nX,9,,\n")); }),
                       "no row");
        CHECK(canvas_upload({}, "Lab 2") == "Student,ID,Section,Lab 2\nZoë Example,1,,85.00\nBo,2,,100.00\n");
    }

    TEST_CASE_FIXTURE(GradedClass, "an export gives back every byte that it does not fill in") {
        using Saving = std::string (*)(const std::string&);
        const Saving savings[] = {
            [](const std::string& sheet) { return "\xEF\xBB\xBFGrades\r\n\r\n" + with_semicolons(sheet); },
            [](const std::string& sheet) { return replace_all(sheet, "\n", ",\n"); },
            [](const std::string& sheet) { return replace_all(sheet, "\n", "\r\n"); },
            [](const std::string& sheet) { return replace_all(sheet, ",A,", ",\"A\" ,"); },
            [](const std::string& sheet) { return sheet.substr(0, sheet.size() - 1); },
            [](const std::string& sheet) { return encode_text(sheet, Encoding("windows-1252")); },
            [](const std::string& sheet) { return "\xFF\xFE" + encode_text(sheet, Encoding("utf-16le")); },
        };
        for (const Saving saved : savings)
            CHECK(canvas_upload(saved(canvas_sheet), "Lab 2") == saved(filled_canvas_sheet()));
        CHECK(canvas_upload("Student,ID,Section,L (1)\nZoë,1\n") == "Student,ID,Section,L (1)\nZoë,1,,85.00\n");
    }

    TEST_CASE_FIXTURE(GradedClass, "a template's encoding is stated, or else remarked on") {
        const Encoding western("windows-1252");
        const std::string sheet = encode_text("Student,ID,Section,Übung (1),Lab (2)\nZoë,1,A,,\n", western);
        const Export stated = exported(canvas_gradebook, sheet, {.column = "Übung", .encoding = western});
        CHECK(stated.content == replace_all(sheet, "A,,", "A,85.00,"));
        CHECK_FALSE(contains(join(stated.remarks, "\n"), "--encoding"));
        CHECK_CONTAINS(join(exported(canvas_gradebook, sheet, {.column = "Lab"}).remarks, "\n"), "--encoding");
        CHECK_CONTAINS(input_error_of([&] { static_cast<void>(canvas_upload(sheet, "Übung")); }), "--encoding");
    }

    TEST_CASE_FIXTURE(GradedClass, "Gradescope's leaderboard has the ratio as grades.csv rounds it") {
        folder().add("2", "add", passing("2", 0.03125));
        const std::string results = exported(gradescope_results, {}).content;
        CHECK_CONTAINS(results, R"("leaderboard":[{"name":"Share of the reference's speed","value":0.5}])");
        CHECK_CONTAINS(results, R"("value":0.0312})");
    }

    TEST_CASE_FIXTURE(GradedClass, "a group's grade goes to its members' rows, and not to the row with its number") {
        fs::remove_all(*this / "results");
        write("groups.zip", {{"Equipe Rouge_2_assignsubmission_file/kernel.cu", right_add()}});
        take("groups.zip");
        folder().add("2", "add", passing("2"));
        const std::string sheet =
            "Tunniste,Koko nimi,Tila,Ryhmä,Arvosana,Enimmäisarvosana\n"
            "Osallistuja 1,Ana Example,x,Equipe Rouge,,10\n"
            "Osallistuja 2,Bo Sample,x,Equipe Verte,,10\n"
            "Osallistuja 3,Cy Mock,x,Equipe Rouge,,10\n";
        CHECK(exported(moodle_worksheet, sheet, {.column = "Arvosana"}).content ==
              replace_all(sheet, "Rouge,", "Rouge,10.00"));
    }

    TEST_CASE_FIXTURE(GradedClass, "Moodle's worksheet keeps its separator, decimal mark, locks and maximum") {
        write("results", {{"adjustments.csv", "id,override,reason\n4,120,extra credit\n"}});
        const std::string header = "Identifier;Grade;Maximum Grade;Grade can be changed;Feedback comments\n";
        const std::string unchanged = "Participant 2;3,00;10,00;No;\nParticipant 3;;10,00;Yes;\n";
        const std::string sheet =
            header + "Participant 1;;10,00;Yes;kept\n" + unchanged + "Participant 4;;10,00;Yes;\n";
        CHECK(exported(moodle_worksheet, sheet).content ==
              header + "Participant 1;8,50;10,00;Yes;kept\n" + unchanged + "Participant 4;10,00;10,00;Yes;\n");
        CHECK(exported(moodle_worksheet, "Identifier,Grade,Maximum Grade\nParticipant 1,,\"10,00\"\n").content ==
              "Identifier,Grade,Maximum Grade\nParticipant 1,\"8,50\",\"10,00\"\n");
    }
}

}  // namespace kgrade::testing
