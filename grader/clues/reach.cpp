// Which of a run's faults a mistake in the source could have brought on.
#include <algorithm>

#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

bool is_in_buffer(const Finding& fault) {
    if (const auto* unset = fault.evidence.find<UnsetValue>()) {
        return unset->kind == UnsetKind::scratch || unset->kind == UnsetKind::output;
    }
    const StorageKind kind = fault.subject.storage.value_or(Storage{}).kind;
    return kind != StorageKind::shared && kind != StorageKind::local && fault.kind != FindingKind::barrier_divergence;
}

/// The line's own code, the tests over it, and all that goes into them.
std::vector<Code> all_behind(const SourceLine& where, const Outline& source) {
    const Function* function = source.function_at(where);
    const Code code = source.statements_at(where);
    if (function == nullptr || code.empty()) return {};
    std::vector<Code> behind = source.sources_of(code);
    for (const Test* test : function->tests_over(code.back())) {
        for (const Code part : source.sources_of(test->condition)) behind.push_back(part);
    }
    return behind;
}

/// Whether an index or a test there is read from memory, which anything earlier may have spoilt.
bool follows_data(const Finding& fault, const Outline& source) {
    const Code code = source.statements_at(fault.where);
    return fault.kind != FindingKind::barrier_divergence && std::ranges::any_of(code, [&](const Token& token) {
               return token.is("[") &&
                      (source.depends_on(inside(token), "[") || source.depends_on(inside(token), "atomic"));
           });
}

bool flows_into(const SourceLine& slip, const Finding& fault, const Outline& source) {
    const Function* home = source.function_at(slip);
    const Function* scene_of_fault = source.function_at(fault.where);
    if (home == nullptr || scene_of_fault == nullptr) return true;
    if (follows_data(fault, source) || fault.cause == Cause::idle_blocks) return true;
    if (home != scene_of_fault)
        return !home->is_kernel || (fault.kind == FindingKind::uninitialized && is_in_buffer(fault));
    const auto* unset = fault.evidence.find<UnsetValue>();
    // A store that should have set the value may be anywhere before.
    if (unset != nullptr && slip.line <= unset->where.line) return true;
    const auto is_on_its_line = [&](Code part) {
        return !part.empty() && part.front().line <= slip.line && slip.line <= part.back().line;
    };
    return std::ranges::any_of(all_behind(fault.where, source), is_on_its_line) ||
           std::ranges::any_of(all_behind(fault.related, source), is_on_its_line);
}

}  // namespace

bool could_bring_on(const Slip& slip, const Finding& fault, const Outline& source) {
    const bool is_unset_buffer = fault.kind == FindingKind::uninitialized && is_in_buffer(fault);
    switch (slip.reach) {
        case Reach::values: return is_unset_buffer || follows_data(fault, source);
        case Reach::coverage:
            return fault.kind == FindingKind::uninitialized || fault.kind == FindingKind::race ||
                   fault.kind == FindingKind::bad_launch;
        case Reach::memory:
            return is_in_buffer(fault) && (fault.kind != FindingKind::race || follows_data(fault, source));
        case Reach::flow: return flows_into(slip.clue.where, fault, source);
        case Reach::onwards:
            return flows_into(slip.clue.where, fault, source) || fault.where.line >= slip.clue.where.line;
        case Reach::all: break;
    }
    return true;
}

}  // namespace kgrade::clues
