#include "result/score.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {
namespace {

/// Down, so that only a full mark shows as one.
double to_hundredths(double points) {
    constexpr double rounding_slack = 1e-6;
    return std::floor(points * 100 + rounding_slack) / 100;
}

double weight_of(const CaseResult& one, const Assignment& assignment) {
    for (const Case& listed : assignment.cases) {
        if (listed.name == one.name) return listed.weight;
    }
    return 1;
}

/// A case that was too slow to finish costs the speed points alone, so it has no part in this.
Verdict verdict_of(const Result& result) {
    if (has_error(result.findings)) return Verdict::fail;
    Verdict verdict = Verdict::pass;
    if (result.cases.empty() || result.not_graded) verdict = Verdict::not_graded;
    for (const CaseResult& one : result.cases) {
        if (one.too_slow) continue;
        if (one.verdict == Verdict::fail) return Verdict::fail;
        if (one.verdict == Verdict::not_graded) verdict = Verdict::not_graded;
    }
    return verdict;
}

struct CaseWeights {
    double passed = 0;
    double judged = 0;
    double total = 0;
};

CaseWeights weigh_cases(const Result& result, const Assignment& assignment) {
    CaseWeights weights;
    for (const CaseResult& one : result.cases) {
        if (one.too_slow) continue;
        const double weight = weight_of(one, assignment);
        weights.total += weight;
        if (one.verdict != Verdict::not_graded) weights.judged += weight;
        if (one.verdict == Verdict::pass) weights.passed += weight;
    }
    if (std::any_of(result.findings.begin(), result.findings.end(), voids_all_cases)) {
        weights.passed = 0;
        weights.judged = weights.total;
    }
    return weights;
}

Subscore correctness_score(const CaseWeights& weights, Verdict verdict, double points) {
    if (weights.total == 0) return {verdict == Verdict::pass ? points : 0, points};
    return {to_hundredths(points * weights.passed / weights.total),
            to_hundredths(points * weights.judged / weights.total)};
}

/// The geometric mean over the timed cases. Empty if none was timed, or one was too slow to finish.
std::optional<double> mean_ratio(const std::vector<CaseResult>& cases) {
    double logarithms = 0;
    int count = 0;
    for (const CaseResult& one : cases) {
        if (one.too_slow) return std::nullopt;
        if (!one.timing || one.timing->ratio <= 0) continue;
        logarithms += std::log(one.timing->ratio);
        ++count;
    }
    if (count == 0) return std::nullopt;
    return std::exp(logarithms / count);
}

}  // namespace

bool voids_all_cases(const Finding& finding) {
    if (finding.severity != Severity::error) return false;
    return finding.kind == FindingKind::host_compute || finding.kind == FindingKind::forbidden_call ||
           finding.kind == FindingKind::missing_technique;
}

double speed_share(const std::vector<CurvePoint>& curve, double ratio) {
    CurvePoint before;
    for (const CurvePoint& point : curve) {
        if (ratio < point.ratio) {
            return before.share + (point.share - before.share) * (ratio - before.ratio) / (point.ratio - before.ratio);
        }
        before = point;
    }
    return before.share;
}

std::optional<double> ratio_for_share(const std::vector<CurvePoint>& curve, double share) {
    if (share <= 0) return 0;
    CurvePoint before;
    for (const CurvePoint& point : curve) {
        if (share <= point.share) {
            return before.ratio + (point.ratio - before.ratio) * (share - before.share) / (point.share - before.share);
        }
        before = point;
    }
    return std::nullopt;
}

void score_result(Result& result, const Assignment& assignment) {
    const Points& points = assignment.points;
    const CaseWeights weights = weigh_cases(result, assignment);
    result.verdict = verdict_of(result);
    result.correctness = correctness_score(weights, result.verdict, points.correctness);

    const bool speed_counts = !result.speed_obstacle || points.speed == 0;
    result.ratio.reset();
    if (result.verdict == Verdict::pass) result.ratio = mean_ratio(result.cases);
    result.speed = {0, points.speed};
    if (result.ratio && speed_counts)
        result.speed.score = to_hundredths(points.speed * speed_share(points.curve, *result.ratio));

    if (result.verdict == Verdict::not_graded) {
        result.complete = false;
        result.score.reset();
        result.max_score = points.correctness;
    } else {
        result.complete = speed_counts && weights.judged == weights.total;
        result.score = to_hundredths(result.correctness.score + result.speed.score);
        result.max_score = result.correctness.max_score;
    }
    if (speed_counts) result.max_score += points.speed;
}

}  // namespace kgrade
