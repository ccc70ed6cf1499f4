#include "tuning/sweep_words.hpp"

#include <fmt/core.h>

#include "report/words.hpp"
#include "report/words/speed_advice.hpp"

namespace kgrade {
namespace {

std::string error_reason(const Finding& finding) {
    const FindingWords words = words_for(finding);
    std::string reason;
    if (finding.where.line != 0) reason = fmt::format("{}:{}: ", finding.where.file, finding.where.line);
    reason += fmt::format("{}: {}", name_of(finding.kind), words.message);
    if (finding.kind == FindingKind::bad_launch) return reason + ". " + words.advice;
    if (!finding.cases.empty()) reason += fmt::format(" (case {})", finding.cases.front());
    return reason;
}

std::string untimed_reason(const Untimed& untimed) {
    if (untimed.too_slow) return "it is too slow to finish";
    if (!untimed.obstacle) return "its speed is not measured";
    return "its speed is not measured: " + words_for(*untimed.obstacle);
}

bool has_estimates(const Sweep& sweep) {
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) {
        if (sweep.best(shape) != nullptr) return true;
    }
    return false;
}

bool has_several_launches(const Sweep& sweep) {
    for (const Variant& variant : sweep.variants) {
        for (const Measurement& measured : variant.measurements) {
            if (measured.kernels.size() > 1) return true;
        }
    }
    return false;
}

}  // namespace

std::string words_for(VariantStatus status) {
    switch (status) {
        case VariantStatus::right: return "right";
        case VariantStatus::wrong: return "wrong";
        case VariantStatus::unlaunchable: return "cannot launch";
        case VariantStatus::unbuilt: return "does not build";
        case VariantStatus::unjudged: break;
    }
    return "not judged";
}

std::string label_of(const Variant& variant) {
    if (variant.macros.empty()) return variant.file;
    return variant.file + " " + describe(variant.macros);
}

std::string reason_of(const Variant& variant) {
    if (variant.first_error) return error_reason(*variant.first_error);
    if (variant.not_graded) return words_for(*variant.not_graded);
    if (variant.untimed) return untimed_reason(*variant.untimed);
    return {};
}

std::string device_of(const Sweep& sweep) {
    if (sweep.card) return sweep.card->name;
    return fmt::format("emulator (sm_{})", sweep.architecture);
}

std::vector<std::string> notices_of(const Sweep& sweep) {
    std::vector<std::string> notices;
    notices.reserve(sweep.notices.size() + 1);
    for (const Notice& notice : sweep.notices) notices.push_back(words_for(notice));
    if (sweep.library_error) notices.push_back(fmt::format("{} is left out: {}", sweep.library, *sweep.library_error));
    return notices;
}

std::string legend_of(const Sweep& sweep) {
    constexpr const char* of_times =
        "Times are medians from a cold L2 cache. The two 'vs' columns are speed-ups: above 1 is faster.";
    constexpr const char* of_counts =
        "Measured times need a GPU; the counts are the emulator's. Sectors are per global request, and bank conflicts "
        "per shared one. Use is the share of the 32-byte sectors, or 128-byte lines, touched that the warp needs. "
        "Lanes is the share of a warp at work.";
    std::string legend = sweep.card ? of_times : of_counts;
    if (!sweep.card && has_estimates(sweep)) {
        legend += fmt::format(" The rank is by an estimate for the {}. {}", card_title(sweep.estimated_for),
                              usual_error_sentence());
    }
    if (has_several_launches(sweep)) {
        legend += " A + marks a call with other launches too; the one with the most threads is shown.";
    }
    return legend;
}

std::string short_extents(Dim3 size) {
    if (size.z > 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
    if (size.y > 1) return fmt::format("{}x{}", size.x, size.y);
    return std::to_string(size.x);
}

}  // namespace kgrade
