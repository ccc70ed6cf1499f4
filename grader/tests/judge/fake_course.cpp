#include "fake_course.hpp"

#include <algorithm>

#include "function_oracle.hpp"

namespace kgrade::testing {
namespace {

constexpr const char* spec = R"(
format = 1
title = "Sum"
arguments = [
  { name = "a", kind = "input", shape = ["rows", "cols"] },
  { name = "b", kind = "input", shape = ["rows", "cols"] },
  { name = "c", kind = "output", shape = ["rows", "cols"] },
  { name = "rows", kind = "size", max = 64 },
  { name = "cols", kind = "size", max = 64 },
]
cases = [
  { name = "small", sizes = { rows = 2, cols = 5 } },
  { name = "other_small", sizes = { rows = 3, cols = 5 } },
  { name = "large", sizes = { rows = 16, cols = 16 }, scale = "large" },
  { name = "timed", sizes = { rows = 32, cols = 16 }, scale = "timed" },
]
[limits]
seconds = 5
timed_seconds = 20
[work]
flops = "rows * cols"
bytes = "12 * rows * cols"
rate = "GB/s"
[points]
correctness = 60
speed = 40
curve = [[0.0, 0.0], [1.0, 1.0]]
)";

Problem sum_problem(const FakeCourse& fake) {
    std::string text = spec;
    if (fake.inputs_on_host) {
        text = replace_all(text, R"("input",)", R"("input", memory = "host",)");
        text = replace_all(text, "[limits]", "[limits]\nhost_compute_bytes = 8");
    }
    Assignment assignment = parse_assignment("sum", text, "assignment.toml");
    assignment.required_techniques = fake.required_techniques;
    const auto sum = [&fake](const OracleQuery& query, std::uint64_t index) {
        if (fake.oracle_fails) throw OracleError("the oracle crashes");
        return query.inputs.at("a").at(index) + query.inputs.at("b").at(index);
    };
    return Problem(assignment, {.oracle = std::make_shared<FunctionOracle>(assignment, sum)});
}

}  // namespace

FakeCourse::FakeCourse() {
    cards = {{.name = "Fake 100", .uuid = "first", .architecture = 90, .memory_bytes = 1 << 30}};
    course.root = folder_.path();
    write_file(course.reference_file("sum"), "");
}

void FakeCourse::remove_reference() const { fs::remove(course.reference_file("sum")); }

SubmissionJudge& FakeCourse::judge() {
    if (judge_) return *judge_;
    judge_.emplace(JudgeParts{
        .course = course,
        .problem = problem ? problem() : sum_problem(*this),
        .hardware = {.cards = cards, .model = model, .card_demanded = card_demanded},
        .builder = std::make_shared<FakeBuilder>(),
        .workers = std::make_shared<WorkerPool>(machine),
    });
    const Problem& judged = judge_->problem();
    judge_->set_trials(secret.empty() ? judged.public_trials() : judged.graded_trials(secret), policy);
    return *judge_;
}

Result FakeCourse::examine(const std::string& source) {
    return judge().examine(Submission::from_text("mine.cu", source)).result;
}

std::vector<FakeCall> FakeCourse::calls_on_card(int rows) const {
    std::vector<FakeCall> calls = machine->submission_calls;
    std::erase_if(calls, [&](const FakeCall& call) { return !call.on_card || call.rows != rows; });
    return calls;
}

std::size_t FakeCourse::timed_calls() const {
    const std::vector<FakeCall>& calls = machine->submission_calls;
    return std::count_if(calls.begin(), calls.end(), [](const FakeCall& call) { return call.timed(); });
}

Script taking(std::vector<double> milliseconds) {
    return [times = std::move(milliseconds)](const FakeCall& call, FakeReply& reply) {
        if (call.timed()) reply.milliseconds = times[call.earlier_timed_calls % times.size()];
    };
}

CaseResult case_named(const Result& result, const std::string& name) {
    const auto has_name = [&](const CaseResult& one) { return one.name == name; };
    const auto found = std::find_if(result.cases.begin(), result.cases.end(), has_name);
    REQUIRE_MESSAGE((found != result.cases.end()), to_json_line(result));
    return *found;
}

Timing timing_of(const Result& result) {
    const CaseResult timed = case_named(result, "timed");
    REQUIRE_MESSAGE(timed.timing.has_value(), to_json_line(result));
    return *timed.timing;
}

SpeedObstacle::Reason obstacle_of(const Result& result) {
    REQUIRE_MESSAGE(result.speed_obstacle.has_value(), to_json_line(result));
    return result.speed_obstacle->reason;
}

}  // namespace kgrade::testing
