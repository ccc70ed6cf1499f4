#include "result/score.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {
namespace {

/// Down, so that only a full mark shows as one.
double to_hundredths(double points) { return std::floor(points * 100 + 1e-6) / 100; }

double weight_of(const CaseResult& one, const Assignment& assignment) {
    for (const Case& listed : assignment.cases) {
        if (listed.name == one.name) return listed.weight;
    }
    return 1;
}

/// These put every case in doubt, the passing ones too.
bool voids_all_cases(const Finding& finding) {
    return finding.severity == Severity::error &&
           (finding.kind == FindingKind::host_compute || finding.kind == FindingKind::forbidden_call ||
            finding.kind == FindingKind::missing_technique);
}

std::optional<double> mean_ratio(const std::vector<CaseResult>& cases) {
    double logarithms = 0;
    int count = 0;
    for (const CaseResult& one : cases) {
        if (one.too_slow) return std::nullopt;
        if (!one.timing || one.timing->ratio <= 0) continue;
        logarithms += std::log(one.timing->ratio);
        ++count;
    }
    return count == 0 ? std::nullopt : std::optional(std::exp(logarithms / count));
}

}  // namespace

double speed_share(const std::vector<CurvePoint>& curve, double ratio) {
    CurvePoint before;
    for (const CurvePoint& point : curve) {
        if (ratio < point.ratio)
            return before.share + (point.share - before.share) * (ratio - before.ratio) / (point.ratio - before.ratio);
        before = point;
    }
    return before.share;
}

void score_result(Result& result, const Assignment& assignment) {
    double passed = 0;
    double judged = 0;
    double total = 0;
    bool failed = has_error(result.findings);
    bool unjudged = result.cases.empty() || result.not_graded;
    for (const CaseResult& one : result.cases) {
        if (one.too_slow) continue;
        const double weight = weight_of(one, assignment);
        total += weight;
        judged += one.verdict == Verdict::not_graded ? 0 : weight;
        passed += one.verdict == Verdict::pass ? weight : 0;
        failed |= one.verdict == Verdict::fail;
        unjudged |= one.verdict == Verdict::not_graded;
    }
    if (std::any_of(result.findings.begin(), result.findings.end(), voids_all_cases)) {
        passed = 0;
        judged = total;
    }
    result.verdict = failed ? Verdict::fail : unjudged ? Verdict::not_graded : Verdict::pass;
    const double points = assignment.points.correctness;
    result.correctness = total > 0
                             ? Subscore{to_hundredths(points * passed / total), to_hundredths(points * judged / total)}
                             : Subscore{result.verdict == Verdict::pass ? points : 0, points};

    const bool measurable = !result.speed_obstacle || assignment.points.speed == 0;
    result.ratio = result.verdict == Verdict::pass ? mean_ratio(result.cases) : std::nullopt;
    result.speed = {0, assignment.points.speed};
    result.next_step.clear();
    if (result.ratio && measurable) {
        result.speed.score =
            to_hundredths(assignment.points.speed * speed_share(assignment.points.curve, *result.ratio));
        // A step that is hardly faster is most likely the one that the student has just taken.
        const auto step = std::find_if(assignment.ladder.begin(), assignment.ladder.end(),
                                       [&](const Rung& rung) { return rung.ratio > 1.05 * *result.ratio; });
        if (step != assignment.ladder.end() && result.speed.score < result.speed.max_score)
            result.next_step = step->idea;
    }

    result.complete = result.verdict != Verdict::not_graded && measurable && judged == total;
    result.max_score = result.correctness.max_score + (measurable ? result.speed.max_score : 0);
    result.score = to_hundredths(result.correctness.score + result.speed.score);
    if (result.verdict == Verdict::not_graded) {
        result.score.reset();
        result.max_score = points + (measurable ? result.speed.max_score : 0);
    }
}

}  // namespace kgrade
