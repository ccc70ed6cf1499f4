#include "classroom/grades/part_rules.hpp"

#include <algorithm>

#include "analysis/speed_outlook.hpp"
#include "result/score.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

class PartGrader {
public:
    PartGrader(const PartRules& rules, const Student& student, std::vector<Concern>& concerns)
        : rules_(rules),
          student_(student),
          work_(student.work_on(rules.assignment.name)),
          concerns_(concerns),
          part_{.assignment = &rules.assignment, .work = &work_, .scale = rules.scale} {}

    PartGrade grade(const ResultFolder& folder) {
        part_.max_score = part_.worth();
        note_intake();
        if (!student_.upload.empty() && !student_.parts.contains(part_.name())) {
            part_.added_since_upload = true;
            concerns_.push_back({.reason = Concern::Reason::part_added_since, .names = {student_.origin}});
        } else if (!work_.source.empty()) {
            take_record(folder);
        } else if (work_.state == SubmissionState::missing && !student_.is_missing()) {
            score_as_missing();
        }
        return std::move(part_);
    }

private:
    [[nodiscard]] bool class_is_timed() const { return !rules_.criteria.card.empty(); }

    void ask_staff(const std::optional<Question>& question) {
        part_.question = question;
        concerns_.push_back({.reason = Concern::Reason::needs_decision, .question = question});
    }

    void note_intake() {
        if (work_.state == SubmissionState::undecided) ask_staff(work_.open_question);
        if (work_.state == SubmissionState::stub) concerns_.push_back({Concern::Reason::untouched_stub});
        if (!work_.named_for.empty())
            concerns_.push_back({.reason = Concern::Reason::named_for_another, .names = {work_.file, work_.named_for}});
    }

    /// It is out of as much as a part that fails, so that leaving one out never scores more or less than the stub.
    void score_as_missing() {
        const Points& points = rules_.assignment.points;
        part_.score = 0;
        part_.lacks_speed = points.speed > 0 && !class_is_timed();
        if (part_.lacks_speed) part_.max_score = part_.scale * points.correctness;
        if (work_.chosen_by_staff) return;
        const bool had_it = std::ranges::any_of(student_.past_uploads, [&](const PastUpload& past) {
            return std::ranges::count(past.parts, part_.name()) > 0;
        });
        concerns_.push_back({had_it ? Concern::Reason::part_only_in_earlier_upload : Concern::Reason::part_missing});
    }

    void score_by_todays_rules(Result& result) const {
        const bool timed = result.device == DeviceKind::gpu && !result.speed_obstacle;
        if (timed && result.card != rules_.criteria.card)
            result.speed_obstacle =
                SpeedObstacle{.reason = SpeedObstacle::Reason::not_the_class_card, .card = result.card};
        score_result(result, rules_.assignment);
        apply_spec_to_estimate(result, rules_.assignment);
    }

    /// Whether the result may be of the wrong file, which another of the student's would have mended.
    [[nodiscard]] bool may_be_of_wrong_file() const {
        const Finding* error = part_.first_error();
        const bool did_not_build =
            error != nullptr && error->cases.empty() && error->kind != FindingKind::missing_technique;
        return did_not_build && !work_.candidates.empty();
    }

    void take_record(const ResultFolder& folder) {
        RunHistory history = folder.history(student_.id, part_.name());
        try {
            static_cast<void>(folder.source_of(student_, part_.name()));
        } catch (const InputError& error) {
            part_.source_error = error.what();
            history.unreadable.push_back(part_.source_error);
        }
        for (const std::string& error : history.unreadable)
            concerns_.push_back({.reason = Concern::Reason::unreadable_file, .error = error});
        const RunRecord* record = counting_record(history.records, work_.source, rules_.criteria);
        if (record == nullptr) {
            concerns_.push_back({Concern::Reason::not_run_yet});
            return;
        }

        part_.record = *record;
        Result& result = part_.record->result;
        score_by_todays_rules(result);
        if (!result.score) {
            concerns_.push_back({.reason = Concern::Reason::not_graded, .not_graded = result.not_graded});
        } else if (may_be_of_wrong_file()) {
            ask_staff(Question{.reason = Question::Reason::does_not_build,
                               .count = work_.candidates.size(),
                               .file = work_.file,
                               .text = work_.candidates[0]});
        } else {
            part_.score = part_.scale * *result.score;
            part_.max_score = part_.scale * result.max_score;
            part_.lacks_speed = result.speed_obstacle && result.speed.max_score > 0;
            note_result(result);
            note_history(history.records.back().result);
        }
    }

    void note_result(const Result& result) {
        if (part_.lacks_speed && class_is_timed())
            concerns_.push_back({.reason = Concern::Reason::no_speed_score, .speed_obstacle = result.speed_obstacle});
        for (const Finding& finding : result.findings) {
            if (finding.kind != FindingKind::limit || finding.severity != Severity::note) continue;
            concerns_.push_back({.reason = Concern::Reason::limit_reached, .finding = finding});
        }
        if (has_kind(result.findings, FindingKind::unsupported))
            concerns_.push_back({Concern::Reason::uses_unsupported});
    }

    void note_history(const Result& last) {
        const Result& result = part_.record->result;
        if (!part_.record->conditions.same_cases(rules_.criteria.conditions))
            concerns_.push_back({Concern::Reason::cases_changed});
        if (machine_cut_short(result))
            concerns_.push_back({.reason = Concern::Reason::cut_short, .not_graded = result.not_graded});
        if (last.verdict == Verdict::not_graded && last.source_digest == result.source_digest)
            concerns_.push_back({.reason = Concern::Reason::last_run_not_graded, .not_graded = last.not_graded});
    }

    const PartRules& rules_;
    const Student& student_;
    const PartWork& work_;
    std::vector<Concern>& concerns_;
    PartGrade part_;
};

}  // namespace

PartGrade PartRules::grade(const Student& student, const ResultFolder& folder, std::vector<Concern>& concerns) const {
    return PartGrader(*this, student, concerns).grade(folder);
}

}  // namespace kgrade
