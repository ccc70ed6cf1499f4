#include "author/handout/carried_card.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/reference_times.hpp"
#include "execution/grading_card.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "tuning/ceilings.hpp"

namespace kgrade {
namespace {

CardFile card_at_hand(const Course& course, const Card& card, const TellInstructor& tell) {
    CardFile file{.model = card.name, .reported = card};
    if (const std::optional<CardFile> described = described_model(course, card.name)) {
        file.description = described->description;
        return file;
    }
    try {
        file.description = calibrate(Toolchain::find(), card);
    } catch (const MachineError& error) {
        tell(fmt::format("The {} could not be calibrated ({}), so students' estimates are for the H100.", card.name,
                         error.what()));
    }
    return file;
}

std::vector<ReferenceOnCard> references_without_card(const Course& course, const std::string& name,
                                                     const CardFile& card) {
    if (course.assignment(name).points.speed == 0) return {};
    SubmissionJudge judge(course, name, DeviceChoice::cpu);
    std::vector<Trial> trials = judge.problem().public_trials();
    std::erase_if(trials, [](const Trial& trial) { return trial.info.scale != Scale::timed; });
    judge.set_trials(std::move(trials), check_policy);
    judge.survey_for(card.description.value());
    return references_on(card, judge);
}

}  // namespace

CardFile card_to_carry(const Course& course, const std::vector<std::string>& assignments, const SpeedRecord& record,
                       const TellInstructor& tell) {
    // Its references' times are in the record.
    if (!record.card.attributes.empty()) return card_at_hand(course, record.card, tell);

    const CardFile card = card_to_estimate_for(course);
    CardFile carried{.model = card.model, .description = card.description};
    for (const std::string& name : assignments) {
        for (ReferenceOnCard& reference : references_without_card(course, name, card)) {
            reference.source.clear();
            carried.references.push_back(std::move(reference));
        }
    }
    if (!carried.references.empty() && !contains(card.model, course.card)) {
        tell(
            fmt::format("Students' estimates are for the {}, since nothing describes the {}. Write the handout on that "
                        "card, or run there: kgrade calibrate --out {}",
                        card.model, course.card, course.card_file().string()));
    }
    return carried;
}

}  // namespace kgrade
