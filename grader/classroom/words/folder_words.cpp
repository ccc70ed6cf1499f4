#include <fmt/core.h>

#include "classroom/words/words.hpp"
#include "system/text.hpp"

namespace kgrade {

std::string first_few(std::vector<std::string> names) {
    constexpr std::size_t most_named = 10;
    if (names.size() <= most_named) return join(names, ", ");
    const std::size_t rest = names.size() - most_named;
    names.resize(most_named);
    return fmt::format("{} and {} more", join(names, ", "), rest);
}

std::string words_for(SubmissionState state) {
    switch (state) {
        case SubmissionState::submitted: return "graded";
        case SubmissionState::stub: return "untouched stub";
        case SubmissionState::missing: return "missing";
        case SubmissionState::undecided: break;
    }
    return "needs a decision";
}

std::string words_for(const Refusal& refusal) {
    using Reason = Refusal::Reason;
    switch (refusal.reason) {
        case Reason::link: return "it is a link";
        case Reason::unreadable: return "it cannot be read";
        case Reason::leads_out_of_archive: return "its path leads out of the archive";
        case Reason::damaged_archive: return fmt::format("it is damaged, locked or no archive ({})", refusal.text);
        case Reason::empty_archive: return "it is empty";
        case Reason::too_many_entries: return fmt::format("it passes the limit of {} entries", refusal.limit);
        case Reason::unpacks_too_large: return fmt::format("it unpacks to more than the limit of {} MB", refusal.limit);
        case Reason::too_large: return fmt::format("it passes the limit of {} MB", refusal.limit);
        case Reason::nested_too_deep:
            return fmt::format("it passes the limit of {} archives within each other", refusal.limit);
        case Reason::stored_words: break;
    }
    return refusal.text;
}

std::string words_for(const FileFate& file) {
    switch (file.use) {
        case FileUse::solution: return words_for(SubmissionState::submitted);
        case FileUse::stub: return words_for(SubmissionState::stub);
        case FileUse::candidate: return words_for(SubmissionState::undecided);
        case FileUse::included: return "included";
        case FileUse::unused: return "not used";
        case FileUse::not_source: return "not CUDA source";
        case FileUse::earlier_attempt: return "an earlier attempt";
        case FileUse::shared_header: return "a header for any file beside it that includes it";
        case FileUse::staffs_copy: return "a copy of a file that the course supplies";
        case FileUse::refused: break;
    }
    return "refused: " + words_for(file.refusal.value_or(Refusal()));
}

std::string words_for(const FileFate& file, const Student& student) {
    if (student.parts.size() < 2) return words_for(file);
    std::vector<std::string> parts;
    for (const auto& [part, work] : student.parts) {
        if (work.path == file.path) parts.push_back(part);
    }
    if (parts.empty()) return words_for(file);
    return words_for(file) + (file.use == FileUse::stub ? " of " : " as ") + join(parts, " and ");
}

std::string words_for(const Question& question) {
    using Reason = Question::Reason;
    switch (question.reason) {
        case Reason::several_candidates: return fmt::format("{} files could be the solution", question.count);
        case Reason::file_refused:
            return fmt::format("{} was refused: {}", question.file, words_for(question.refusal.value_or(Refusal())));
        case Reason::no_source: {
            std::string words = "there is no CUDA source, only " + question.file;
            if (question.count > 1) words += " and " + counted(question.count - 1, "other file");
            return words;
        }
        case Reason::work_elsewhere: return fmt::format("no source file has a solution, but {} may", question.file);
        case Reason::does_not_build: {
            std::string others = question.text;
            if (question.count > 1) others += " or " + counted(question.count - 1, "other file");
            return fmt::format("{} does not build by itself, and {} could be the one to grade", question.file, others);
        }
        case Reason::only_staffs_files:
            return fmt::format("every source, such as {}, is a file that the course supplies", question.file);
        case Reason::unclear_part: return "no file named after this part has a solution, but another file may be it";
        case Reason::no_part: return fmt::format("every source, such as {}, is for another assignment", question.file);
        case Reason::stored_words: break;
    }
    return question.text;
}

std::string words_for(RunReason reason) {
    switch (reason) {
        case RunReason::never_run: return "new";
        case RunReason::source_changed: return "source changed";
        case RunReason::not_graded_before: return "not graded before";
        case RunReason::spec_changed: return "spec changed";
        case RunReason::datasets_changed: return "datasets changed";
        case RunReason::not_run_on_gpu: return "not yet run on a GPU";
        case RunReason::not_timed_on_card: return "not yet timed on this card";
        case RunReason::reference_changed: return "reference changed";
        case RunReason::emulated_card_changed: return "emulated card changed";
        case RunReason::toolchain_changed: return "toolchain changed";
        case RunReason::on_request: break;
    }
    return "on request";
}

}  // namespace kgrade
