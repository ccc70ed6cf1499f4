// Loads and stores of several elements at once: vectors, and the tiles of tensor cores.
#include <algorithm>

#include "clues/searches.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

/// A subscript of a vector type, whose value times the type's width is the element that the run has found.
std::optional<Clue> index_of_vectors(const Finding& finding, const Scene& scene, const Function& function) {
    const Subject& subject = finding.subject;
    const Outline& source = scene.source();
    const Scene thread =
        scene.in_thread(function, source.launches_of(function), subject.launch.value(), subject.actor.value());
    const auto count = static_cast<std::int64_t>(element_count(subject.storage.value().shape));
    const Code line = source.line(finding.where);
    for (std::size_t at = 1; at < line.size(); ++at) {
        const Variable* pointer = source.variable(line[at - 1]);
        if (!line[at].is("[") || (pointer == nullptr && !line[at - 1].is(")"))) continue;
        if (pointer != nullptr && pointer->stars != 1) continue;
        const Code type = pointer != nullptr ? pointer->type : line.first(at);
        const std::int64_t index = thread.value_of(inside(line[at])).value_or(-1);
        for (const std::string_view name : {"float4", "int4", "uint4", "uchar4", "float2", "int2"}) {
            const std::int64_t width = name.back() - '0';
            if (!has_any(type, {name}) || index < 0 || index != subject.element.value() / width) continue;
            if ((index + 1) * width <= count) continue;
            return Clue{.sign = Sign::index_counts_vectors,
                        .where = finding.where,
                        .name = text_of(inside(line[at])),
                        .code = text_of(inside(line[at])),
                        .other = std::string(name),
                        .value = index,
                        .bound = count};
        }
    }
    return std::nullopt;
}

bool moves_tile(const Call& call) {
    return call.name->is_any({"load_matrix_sync", "store_matrix_sync"}) && call.arguments.size() >= 3;
}

std::optional<Clue> tile_over_edge(const Finding& finding, const Scene& scene, const Function& function) {
    constexpr std::int64_t tile_side = 16;
    const Subject& subject = finding.subject;
    const Shape& shape = subject.storage.value().shape;
    if (shape.size() != 2 || (shape[0] % tile_side == 0 && shape[1] % tile_side == 0)) return std::nullopt;
    const Scene thread =
        scene.in_thread(function, scene.source().launches_of(function), subject.launch.value(), subject.actor.value());
    for (const Call& call : function.calls) {
        if (!moves_tile(call) || call.name->line > finding.where.line || call.closing->line < finding.where.line)
            continue;
        if (thread.value_of(call.arguments[2]).value_or(shape[1]) != shape[1]) continue;
        return Clue{.sign = Sign::tile_over_edge,
                    .where = finding.where,
                    .code = std::string(call.name->text),
                    .value = shape[0],
                    .bound = shape[1]};
    }
    return std::nullopt;
}

/// An accumulator's name is next seen in the very call that adds to it.
std::optional<Clue> unfilled_fragment(const Function& function) {
    for (const Code declaration : function.statements) {
        if (!has_any(declaration, {"accumulator"}) || !declaration.back().is_name()) continue;
        const Token& name = declaration.back();
        if (!(&name)[-1].is_any({">", ","})) continue;
        const Code rest{&name + 1, function.body.data() + function.body.size()};
        const auto use = std::ranges::find(rest, name.text, &Token::text);
        for (const Call& call : function.calls) {
            if (use == rest.end() || !call.name->is("mma_sync") || call.arguments.size() < 4) continue;
            if (!holds(call.arguments[0], *use) || !same_code(call.arguments[0], call.arguments[3])) continue;
            return Clue{Sign::fragment_never_filled, name.place(), std::string(name.text)};
        }
    }
    return std::nullopt;
}

/// A tile in shared memory is given a stride that is not the length of its array's rows.
std::optional<Clue> stride_of_tile(const Call& call, const Function& kernel, const Scene& scene) {
    const Outline& source = scene.source();
    Code place = call.arguments[call.name->is("load_matrix_sync") ? 1 : 0];
    if (!place.empty() && place.front().is("&")) place = place.subspan(1);
    const Variable* array = place.empty() ? nullptr : source.variable(place.front());
    if (array == nullptr || !array->is_shared() || !scene.element_count_of(*array)) return std::nullopt;
    const Code stride = call.arguments[2];
    Clue clue{Sign::stride_of_tile, call.name->place(), std::string(array->name->text), text_of(stride)};
    if (array->extents.size() > 1) clue.bound = scene.value_of(array->extents.back()).value_or(0);
    const Variable* named = source.variable(bare(stride));
    const bool is_size = named != nullptr && scene.argument_behind(*named, kernel) != nullptr;
    const auto is_packed_by_it = [&](const Token& token) {
        return source.variable(token) == array && (&token)[1].is("[") &&
               source.depends_on(inside((&token)[1]), clue.code);
    };
    if (is_size && std::ranges::any_of(kernel.body, is_packed_by_it)) return std::nullopt;
    const std::int64_t given = scene.value_of(stride).value_or(clue.bound);
    // As in `tiles[warps][16 * 16]`, a row may hold a whole tile.
    constexpr std::int64_t fewest_tile_rows = 8;
    const bool differs = clue.bound != 0 && given != clue.bound && given * fewest_tile_rows > clue.bound;
    return is_size || differs ? std::optional(clue) : std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_wide_access(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    const auto* unset = finding.evidence.find<UnsetValue>();
    const Function* function = scene.source().function_at(unset == nullptr ? finding.where : unset->where);
    if (function == nullptr) return std::nullopt;
    if (unset != nullptr) {
        const bool is_of_variable = unset->kind == UnsetKind::variable || unset->kind == UnsetKind::nan_literal;
        return is_of_variable ? unfilled_fragment(*function) : std::nullopt;
    }
    const bool is_past = finding.cause == Cause::past_the_end || finding.cause == Cause::far_past_the_end;
    if (!is_past || !subject.storage || !subject.element || !subject.actor || !subject.launch) return std::nullopt;
    if (subject.storage->kind != StorageKind::argument || element_count(subject.storage->shape) == 0)
        return std::nullopt;
    if (auto clue = index_of_vectors(finding, scene, *function)) return clue;
    return tile_over_edge(finding, scene, *function);
}

std::optional<Clue> clue_to_part_of_warp(const Finding& finding, const Scene& scene) {
    const Function* host = scene.source().function_at(finding.where);
    if (evidence_of<EmulatorGap>(finding).feature != Feature::partial_matrix_instruction || host == nullptr)
        return std::nullopt;
    for (const Call& launch : host->calls) {
        if (launch.configuration.size() < 2 || launch.name->line != finding.where.line) continue;
        std::int64_t threads = 1;
        for (const Code extent : scene.source().extents_of(launch.configuration[1])) {
            threads = std::clamp<std::int64_t>(scene.value_of(extent).value_or(0), 0, most_block_threads) *
                      std::min(threads, most_block_threads);
        }
        if (scene.source().extents_of(launch.configuration[1]).empty() || threads % lanes_of_warp == 0) continue;
        return Clue{.sign = Sign::block_of_part_warp, .where = finding.where, .value = threads};
    }
    return std::nullopt;
}

std::vector<Slip> slips_in_tiles(const Scene& scene) {
    std::vector<Slip> slips;
    for (const Function* function : scene.source().used_functions()) {
        for (const Call& call : function->calls) {
            if (auto clue = moves_tile(call) ? stride_of_tile(call, *function, scene) : std::nullopt)
                slips.push_back({*clue});
        }
    }
    return slips;
}

}  // namespace kgrade::clues
