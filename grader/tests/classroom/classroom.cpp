#include "classroom.hpp"

#include "classroom/run/launched.hpp"
#include "result/score.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

namespace kgrade::testing {

std::string right_add(const std::string& mark) { return add_solution("launch(a, b, c); // " + mark); }

std::string wrong_add() {
    return "__global__ void most(const float* a, const float* b, float* c, int count) {\n"
           "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
           "    // </pre><script>alert(1)</script>\n"
           "    if (i < count - 1) c[i] = a[i] + b[i];\n"
           "}\n"
           "void solve(const float* a, const float* b, float* c, int rows, int cols) {\n"
           "    most<<<(rows * cols + 255) / 256, 256>>>(a, b, c, rows * cols);\n"
           "}\n";
}

Classroom::Classroom() {
    copy_course("add", place_.path());
    fs::remove_all(*this / "assignments/add/examples");
    write_file(*this / "assignments/add/examples/plain.cu", right_add());
    const std::string spec = shipped("assignments/add/assignment.toml");
    write_file(*this / "assignments/add/assignment.toml", spec.substr(0, spec.find("cases = [")) + R"(cases = [
  { name = "readable", sizes = { rows = 4, cols = 10 }, whole = true },
  { name = "one", sizes = { rows = 1, cols = 1 } },
  { name = "covert", sizes = { rows = 7, cols = 13 }, hidden = true },
  { name = "timed", sizes = { rows = 16384, cols = 16384 }, scale = "timed" },
]
[work]
flops = "rows * cols"
bytes = "12 * rows * cols"
[points]
correctness = 70
speed = 30
curve = [[0.0, 0.0], [1.0, 1.0]]
)");
}

void Classroom::write(const std::string& under, const ZipEntries& files) const {
    if (under.ends_with(".zip")) return write_file(*this / under, zip_of(files));
    for (const auto& [path, content] : files) write_file(*this / under / path, content);
}

Ran Classroom::run(std::vector<std::string> arguments) const { return run_kgrade(std::move(arguments), place_.path()); }

Ran Classroom::grade(const std::string& source, std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"grade", source, "-a", "add", "--out", "results", "--device", on_gpu() ? "gpu" : "cpu"});
    Ran ran = run(options);
    REQUIRE_MESSAGE(ran.status == 0, (ran.out + ran.err));
    return ran;
}

std::string Classroom::grade_line(const std::string& source) const {
    return shell_word((helper_folder() / "kgrade").string()) + " grade " + source +
           " -a add --out results --device cpu";
}

Ran Classroom::shell(const std::string& script) const {
    return run_program({"/bin/bash", "-c", script}, place_.path());
}

std::string Classroom::verdicts() const {
    std::vector<std::string> lines;
    for (const CsvRow& row : parse_csv(read_file(*this / "results/grades.csv"), ',')) {
        if (row.line > 1) lines.emplace_back(trim(row.cell(0) + " " + row.cell(2) + " " + row.cell(7)));
    }
    return join(lines, "; ");
}

ClassList Classroom::take(const std::string& source, const std::string& roster, IntakeRequest request) const {
    request.source = *this / source;
    ClassList list = take_in(request, Download(request.source, *this / "results"),
                             roster.empty() ? Roster() : Roster(roster, "roster.csv"), course(), folder());
    folder().save(list);
    return list;
}

RunRecord Classroom::passing(const std::string& id, double ratio) const {
    const Assignment assignment = course().assignment("add");
    RunRecord record{.conditions = course_conditions(course(), assignment)};
    Result& result = record.result;
    result.source_digest = folder().class_list().at(id).source;
    result.file = folder().class_list().at(id).file;
    result.device = DeviceKind::gpu;
    result.card = "Test Card";
    for (const Case& one : assignment.cases)
        result.cases.push_back({one.name, Verdict::pass, assignment.describe(one.sizes), one.hidden});
    result.cases.back().timing = Timing{1 / ratio, 0, 1, ratio, 9};
    score_result(result, assignment);
    folder().claim_card(result.card);
    return record;
}

std::string refusal_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    FAIL("it was not refused");
    return {};
}

}  // namespace kgrade::testing
