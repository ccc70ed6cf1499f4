// Launches whose arguments are in another order than the kernel's parameters, where the two have different names.
#include "clues/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <set>

#include "clues/comparisons.hpp"
#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// `d_A`, `devA` and `a_gpu` are all `a`.
std::string stem_of(std::string_view name) {
    std::string stem;
    for (const unsigned char letter : name) stem += static_cast<char>(std::tolower(letter));
    for (const std::string_view prefix : {"device_", "device", "dev_", "dev", "gpu_", "d_"}) {
        if (stem.starts_with(prefix)) return stem.substr(prefix.size());
    }
    for (const std::string_view suffix : {"_device", "_dev", "_gpu", "_d"}) {
        if (stem.ends_with(suffix)) return stem.substr(0, stem.size() - suffix.size());
    }
    return stem;
}

constexpr std::size_t telling_letters = 3;

/// As `d_A` and `a` are, or `col_idx` and `columns`.
bool are_alike(std::string_view name, std::string_view other) {
    return stem_of(name).substr(0, telling_letters) == stem_of(other).substr(0, telling_letters);
}

/// Empty unless the source has just one launch.
std::optional<std::pair<const Function*, const Call*>> only_launch_in(const Outline& source) {
    std::vector<std::pair<const Function*, const Call*>> launches;
    for (const Function* kernel : source.used_functions()) {
        for (const Call* launch : source.launches_of(*kernel)) launches.emplace_back(kernel, launch);
    }
    return launches.size() == 1 ? std::optional(launches[0]) : std::nullopt;
}

Clue clue_to_places(Sign sign, const Function& kernel, const Call& launch, const std::set<std::size_t>& places) {
    std::vector<std::string> given;
    std::vector<std::string> taken;
    for (const std::size_t place : places) {
        given.push_back(text_of(launch.arguments[place]));
        taken.emplace_back(kernel.parameters[place]->name->text);
    }
    return {sign, launch.name->place(), std::string(launch.name->text), join(given, ", "), join(taken, ", ")};
}

/// The shape that an index runs over, as [h][w] for `y * w + x` under `y < h && x < w`. An axis may be a sum, as
/// `tile * T + x` is under `tile * T + x < w`.
class WalkedShape {
public:
    WalkedShape(const std::vector<const Test*>& tests, const Scene& scene)
        : scene_(scene), source_(scene.source()), bounds_(comparisons_in(tests, source_)) {
        std::erase_if(bounds_, [&](const Comparison& one) {
            return !one.is_certain || !one.is_strict || !scene.value_of(one.high);
        });
        std::ranges::stable_sort(bounds_, std::greater{}, [](const Comparison& one) { return one.low.size(); });
    }

    /// Empty if it is not known.
    [[nodiscard]] Shape of(Code index) {
        constexpr int deepest = 4;
        if (!add_axes(index, 1, deepest)) return {};
        Shape shape;
        std::int64_t elements = 1;
        for (const auto& [stride, extent] : extent_by_stride_) {
            if (stride != elements || __builtin_mul_overflow(elements, extent, &elements)) return {};
            shape.insert(shape.begin(), extent);
        }
        return shape;
    }

private:
    bool add_axes(Code index, std::int64_t stride, int depth) {
        if (depth == 0) return false;
        for (const Comparison& bound : bounds_) {
            std::vector<Code> rest = split_at(bare(index), {"+"});
            const auto take_out = [&](Code term) {
                return std::erase_if(rest, [&](Code one) { return same_code(bare(one), bare(term)); }) == 1;
            };
            if (!std::ranges::all_of(split_at(bare(bound.low), {"+"}), take_out)) continue;
            return extent_by_stride_.emplace(stride, scene_.value_of(bound.high).value_or(0)).second &&
                   std::ranges::all_of(rest, [&](Code term) { return add_scaled(term, stride, depth - 1); });
        }
        return is_plain_name(bare(index)) && add_axes(source_.resolved(index), stride, depth - 1);
    }

    /// All of the term's factors but one are sizes.
    bool add_scaled(Code term, std::int64_t stride, int depth) {
        std::vector<Code> running;
        for (const Code factor : split_at(source_.resolved(term), {"*"})) {
            const std::optional<std::int64_t> size = scene_.value_of(factor);
            if (!size) running.push_back(factor);
            if (__builtin_mul_overflow(stride, size.value_or(1), &stride)) return false;
        }
        return running.size() == 1 && add_axes(running[0], stride, depth);
    }

    const Scene& scene_;
    const Outline& source_;
    std::vector<Comparison> bounds_;  ///< Those of the longest sums first.
    std::map<std::int64_t, std::int64_t> extent_by_stride_;
};

class LaunchedArrays {
public:
    LaunchedArrays(const Function& kernel, const Call& launch, const Scene& host)
        : kernel_(kernel), launch_(launch), host_(host), source_(host.source()) {
        for (std::size_t place = 0; place < kernel.parameters.size(); ++place) {
            const Argument* array = array_behind(source_.variable(bare(launch.arguments[place])));
            if (array != nullptr && kernel.parameters[place] != nullptr) given_[place] = array;
        }
    }

    [[nodiscard]] std::optional<Clue> clue() const {
        std::set<std::size_t> places = against_the_flow();
        if (places.empty()) places = exchanged();
        if (places.empty()) return std::nullopt;
        return clue_to_places(Sign::arrays_in_other_order, kernel_, launch_, places);
    }

private:
    /// The assignment's array that the pointer is, or the only one that is copied to or from it.
    [[nodiscard]] const Argument* array_behind(const Variable* pointer) const {
        if (pointer == nullptr || !pointer->assigned.empty()) return nullptr;
        if (const Argument* own = host_.argument_for(pointer)) return own->is_array() ? own : nullptr;
        std::set<const Argument*> partners;
        for (const Function* function : source_.used_functions()) {
            for (const Call& call : function->calls) {
                if (!call.name->text.starts_with("cudaMemcpy") || call.arguments.size() < 3) continue;
                const Variable* to = source_.variable(bare(call.arguments[0]));
                const Variable* from = source_.variable(bare(call.arguments[1]));
                if (to != pointer && from != pointer) continue;
                const Argument* partner = host_.argument_for(to == pointer ? from : to);
                // With a copy that goes the wrong way, it is not the launch that is at fault.
                if (partner == nullptr || !partner->is_array() || (to == pointer) != partner->has_values())
                    return nullptr;
                partners.insert(partner);
            }
        }
        return partners.size() == 1 ? *partners.begin() : nullptr;
    }

    [[nodiscard]] std::vector<Use> uses_of(std::size_t place) const {
        std::vector<Use> uses;
        for (const Token& token : kernel_.body) {
            if (source_.variable(token) == kernel_.parameters[place]) uses.push_back(use_at(token, kernel_, source_));
        }
        return uses;
    }

    /// The kernel only stores in an input, and only reads an output that has no values yet.
    [[nodiscard]] std::set<std::size_t> against_the_flow() const {
        const auto only_reads = [](const Use& use) {
            return !use.subscripts.empty() && !use.is_assigned && !use.is_updated && !use.name[-1].is("&");
        };
        const auto stores = [](const Use& use) { return use.is_assigned || use.is_updated; };
        std::set<std::size_t> stored_in;
        std::set<std::size_t> read;
        for (const auto& [place, array] : given_) {
            const std::vector<Use> uses = uses_of(place);
            if (uses.empty()) continue;
            if (!array->is_output() && std::ranges::all_of(uses, stores)) stored_in.insert(place);
            if (!array->has_values() && std::ranges::all_of(uses, only_reads)) read.insert(place);
        }
        if (stored_in.size() != 1 || read.size() != 1) return {};
        const auto [first, last] = std::minmax(*stored_in.begin(), *read.begin());
        std::set<std::size_t> places;
        for (const auto& entry : given_) {
            if (first <= entry.first && entry.first <= last) places.insert(entry.first);
        }
        return places;
    }

    /// Whether the parameter is meant for that array and not for its own: by its name, or by the shape that it is read
    /// in.
    [[nodiscard]] bool is_meant_for(std::size_t place, const Argument& array) const {
        const std::string_view name = kernel_.parameters[place]->name->text;
        if (are_alike(name, array.name) && !are_alike(name, given_.at(place)->name)) return true;
        // Swapped sizes may give an input the shape of the output.
        if (host_.sizes().empty() || array.is_output() || given_.at(place)->is_output()) return false;
        const Shape shape = array.shape_at(host_.sizes());
        const std::vector<Use> uses = uses_of(place);
        const Scene scene = host_.in_call(kernel_, launch_);
        const auto walks_it = [&](const Use& use) {
            return use.subscripts.size() == 1 &&
                   WalkedShape(kernel_.tests_over(*use.name), scene).of(use.subscripts[0]) == shape;
        };
        return !uses.empty() && shape != given_.at(place)->shape_at(host_.sizes()) &&
               std::ranges::all_of(uses, walks_it);
    }

    /// The first parameter is named after the second's array, and the second is not. A letter may stand for anything.
    [[nodiscard]] bool has_name_of(std::size_t place, std::size_t other_place) const {
        const std::string& name = given_.at(other_place)->name;
        const auto bears = [&](std::size_t one, const std::string& array) {
            return are_alike(kernel_.parameters[one]->name->text, array);
        };
        return name.size() >= telling_letters && bears(place, name) && !bears(place, given_.at(place)->name) &&
               !bears(other_place, name);
    }

    /// Two inputs, each in the other's place. Those of one shape may well be interchangeable, as in a sum.
    [[nodiscard]] std::set<std::size_t> exchanged() const {
        for (const auto& [place, array] : given_) {
            for (const auto& [other_place, other] : given_) {
                if (place >= other_place || array->shape == other->shape) continue;
                const bool are_exchanged = (is_meant_for(place, *other) && is_meant_for(other_place, *array)) ||
                                           has_name_of(place, other_place) || has_name_of(other_place, place);
                if (are_exchanged && !renames_sizes()) return {place, other_place};
            }
        }
        return {};
    }

    /// As a kernel for matrices that lie column by column does, along with the arrays.
    [[nodiscard]] bool renames_sizes() const {
        for (std::size_t place = 0; place < kernel_.parameters.size(); ++place) {
            const Argument* size = host_.argument_for(source_.variable(bare(launch_.arguments[place])));
            if (size == nullptr || size->is_array() || kernel_.parameters[place] == nullptr) continue;
            const std::string name = stem_of(kernel_.parameters[place]->name->text);
            if (name != size->name && host_.sizes().contains(name)) return true;
        }
        return false;
    }

    const Function& kernel_;
    const Call& launch_;
    const Scene& host_;
    const Outline& source_;
    std::map<std::size_t, const Argument*> given_;  ///< By their places.
};

std::optional<Clue> real_passed_as_whole(const Function& kernel, const Call& launch, const Scene& scene) {
    for (std::size_t place = 0; place < launch.arguments.size(); ++place) {
        const Variable* given = scene.source().variable(launch.arguments[place]);
        const Variable* taken = kernel.parameters[place];
        if (scene.argument_for(given) == nullptr || taken == nullptr || !given->is_scalar() || !taken->is_scalar())
            continue;
        if (has_any(given->type, {"float", "double"}) && has_any(taken->type, {"int", "unsigned", "size_t"}))
            return clue_to_places(Sign::real_passed_as_whole, kernel, launch, {place});
    }
    return std::nullopt;
}

void point_at_launch_of(Finding& finding, const std::set<std::string>& sizes, const Scene& scene) {
    const Outline& source = scene.source();
    const auto only = only_launch_in(source);
    if (!only) return;
    const auto [kernel, launch] = *only;
    std::set<std::size_t> places;
    bool keeps_names = true;
    for (std::size_t place = 0; place < launch->arguments.size(); ++place) {
        const Argument* size = scene.argument_for(source.variable(bare(launch->arguments[place])));
        if (size == nullptr || !sizes.contains(size->name) || kernel->parameters[place] == nullptr) continue;
        places.insert(place);
        keeps_names = keeps_names && stem_of(kernel->parameters[place]->name->text) == stem_of(size->name);
    }
    if (places.size() != sizes.size()) return;
    finding.where = keeps_names ? kernel->name->place() : launch->name->place();
    if (!keeps_names) finding.clue = clue_to_places(Sign::sizes_in_other_order, *kernel, *launch, places);
}

}  // namespace

std::vector<Slip> slips_in_arguments(const Scene& scene) {
    std::vector<Slip> slips;
    // One of several launches may well work the other way round.
    if (const auto only = only_launch_in(scene.source())) {
        if (auto clue = LaunchedArrays(*only->first, *only->second, scene).clue()) slips.push_back({*clue, Reach::all});
    }
    for (const Function* kernel : scene.source().used_functions()) {
        for (const Call* launch : scene.source().launches_of(*kernel)) {
            if (auto clue = real_passed_as_whole(*kernel, *launch, scene)) slips.push_back({*clue, Reach::flow});
        }
    }
    return slips;
}

}  // namespace kgrade::clues

namespace kgrade {

void point_at_swapped_sizes(Finding& finding, const std::string& size, const std::string& other_size,
                            const Submission& submission, const Assignment& assignment) {
    try {
        const clues::Outline source(submission, assignment.function);
        clues::point_at_launch_of(finding, {size, other_size}, {source, &assignment, {}});
        finding.source = submission.line_text(finding.where);
    } catch (const clues::TooIntricate&) {
        // The finding stands without a line.
    }
}

}  // namespace kgrade
