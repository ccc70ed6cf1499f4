#include "classroom.hpp"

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
    if (under.ends_with(".zip")) {
        write_file(*this / under, zip_of(files));
        return;
    }
    for (const auto& [path, content] : files) write_file(*this / under / path, content);
}

Ran Classroom::run(std::vector<std::string> arguments) const { return run_kgrade(std::move(arguments), place_.path()); }

Ran Classroom::grade(const std::string& source, std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"grade", source, "-a", lab, "--out", "results", "--device", on_gpu() ? "gpu" : "cpu"});
    Ran ran = run(options);
    REQUIRE_MESSAGE(ran.status == 0, (ran.out + ran.err));
    return ran;
}

std::string Classroom::grade_line(const std::string& source) const {
    return shell_quoted((helper_folder() / "kgrade").string()) + " grade " + source + " -a " + lab +
           " --out results --device cpu";
}

Ran Classroom::shell(const std::string& script) const {
    return run_program({"/bin/bash", "-c", script}, place_.path());
}

std::string Classroom::verdicts() const {
    std::vector<std::string> lines;
    const std::vector<CsvRow> rows = parse_csv(read_file(*this / "results/grades.csv"), ',');
    for (std::size_t at = 1; at < rows.size(); ++at) {
        const auto cell = [&](const char* key) { return rows[at].cell(rows[0].find({key})); };
        lines.emplace_back(trim(cell("id") + " " + cell("verdict") + " " + cell("correctness")));
    }
    return join(lines, "; ");
}

ClassList Classroom::take(const std::string& source, const std::string& roster, IntakeRequest request) const {
    request.source = *this / source;
    const Download download(request.source, *this / "results", request.encoding);
    const Roster people = roster.empty() ? Roster() : Roster(TextFile(roster, "roster.csv"));
    IntakeOutcome outcome = take_in(request, download, people, course(), folder());
    folder().save(outcome.list);
    notices_ = join(outcome.notices, "\n");
    return std::move(outcome.list);
}

std::string Classroom::score_of(const std::string& id) const {
    const Gradebook grades = book();
    return score_text(grades.grade(grades.list().at(id)));
}

std::string Classroom::attention_to(const std::string& id) const {
    const Gradebook grades = book();
    std::vector<std::string> words;
    for (const Concern& concern : grades.grade(grades.list().at(id)).concerns) words.push_back(words_for(concern));
    return join(words, "; ");
}

RunRecord Classroom::passing(const std::string& id, double ratio, const std::string& part) const {
    const Assignment assignment = course().assignment(part);
    RunRecord record{.conditions = course_conditions(course(), assignment)};
    Result& result = record.result;
    const PartWork work = folder().class_list().at(id).work_on(part);
    result.assignment = part;
    result.source_digest = work.source;
    result.file = work.file;
    result.device = DeviceKind::gpu;
    result.card = "Test Card";
    for (const Case& one : assignment.cases) {
        result.cases.push_back({.name = one.name,
                                .verdict = Verdict::pass,
                                .sizes = assignment.describe(one.sizes),
                                .hidden = one.hidden});
    }
    result.cases.back().timing =
        Timing{.milliseconds = 1 / ratio, .reference_milliseconds = 1, .ratio = ratio, .samples = 9};
    score_result(result, assignment);
    folder().claim_card(result.card);
    return record;
}

std::string outcomes(const ClassList& list) {
    std::vector<std::string> all;
    all.reserve(list.students.size());
    for (const Student& one : list.students) {
        std::vector<std::string> parts;
        for (const auto& [part, work] : one.parts)
            parts.push_back(work.state == SubmissionState::submitted ? work.file : words_for(work.state));
        all.push_back(one.id + "=" + (one.is_missing() ? words_for(SubmissionState::missing) : join(parts, ",")));
    }
    return join(all, " ");
}

}  // namespace kgrade::testing
