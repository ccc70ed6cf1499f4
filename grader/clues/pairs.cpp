// Causes that show only in two findings together.
#include <algorithm>

#include "clues/searches.hpp"
#include "result/order.hpp"

namespace kgrade::clues {
namespace {

/// Where threads place values in a buffer, two that come to the same place leave another empty.
void note_collisions(std::vector<Finding>& findings) {
    for (Finding& race : findings) {
        const Subject& subject = race.subject;
        if (race.kind != FindingKind::race || race.hidden || race.clue || !is_one_store_twice(race)) continue;
        if (!subject.storage || subject.storage->made_at.line == 0) continue;
        const auto is_hole = [&](const Finding& other) {
            return !other.hidden && evidence_of<UnsetValue>(other).made_at == subject.storage->made_at;
        };
        if (std::ranges::none_of(findings, is_hole)) continue;
        race.clue = Clue{Sign::collision_leaves_hole, race.where, subject.storage->name};
        race.is_root = true;
    }
}

/// A store goes just past the end of a list, of which only the first element is never written.
void note_shifts(std::vector<Finding>& findings) {
    for (Finding& overrun : findings) {
        const Subject& subject = overrun.subject;
        if (overrun.hidden || !overrun.clue) continue;
        if (overrun.clue->sign != Sign::index_beyond_tests && overrun.clue->sign != Sign::index_from_data) continue;
        if (!subject.storage || subject.storage->shape.size() != 1 || !subject.actor) continue;
        if (subject.actor->action != Action::write || overrun.clue->value != overrun.clue->bound) continue;
        const auto lacks_first = [&](const Finding& other) {
            return !other.hidden && other.cause == Cause::unwritten_elements && other.subject.element == 0 &&
                   evidence_of<WrongOutput>(other).elements == 1 &&
                   other.subject.storage.value_or(Storage{}).name == subject.storage->name;
        };
        if (std::ranges::none_of(findings, lacks_first)) continue;
        overrun.clue->sign = Sign::stores_one_too_high;
        overrun.is_root = true;
    }
}

/// Blocks that overlap, and are too large for their shared array too, have been given the wrong size.
void note_large_blocks(std::vector<Finding>& findings) {
    const auto with_sign = [&](Sign sign) {
        return std::ranges::find_if(
            findings, [&](const Finding& one) { return !one.hidden && one.clue && one.clue->sign == sign; });
    };
    const auto too_large = with_sign(Sign::block_larger_than_array);
    if (too_large == findings.end() || with_sign(Sign::blocks_overlap) == findings.end()) return;
    too_large->is_root = true;
    for (Finding& finding : findings) {
        if (finding.clue && finding.clue->sign == Sign::blocks_overlap) finding.is_root = false;
    }
}

}  // namespace

void study_pairs(std::vector<Finding>& findings) {
    note_collisions(findings);
    note_shifts(findings);
    note_large_blocks(findings);
}

}  // namespace kgrade::clues
