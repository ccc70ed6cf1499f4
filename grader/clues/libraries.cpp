// Names that the compiler does not know because their header or their namespace is missing.
#include <algorithm>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

struct Library {
    std::string_view header;
    std::string_view space;
    std::string_view names;  ///< With a blank between them.
};

constexpr Library libraries[] = {
    {"mma.h", "", "nvcuda"},
    {"mma.h", "nvcuda", "wmma"},
    {"mma.h", "nvcuda::wmma", "fragment fill_fragment load_matrix_sync store_matrix_sync mma_sync"},
    {"cooperative_groups.h", "", "cooperative_groups"},
    {"cooperative_groups.h", "cooperative_groups",
     "thread_block thread_block_tile grid_group this_thread_block this_grid tiled_partition coalesced_threads"},
    {"cuda_fp16.h", "", "half half2 __half __half2 __float2half __half2float __float2half_rn __hadd __hmul __hfma"},
    {"cuda_bf16.h", "", "__nv_bfloat16 nv_bfloat16 __float2bfloat16 __bfloat162float"},
    {"cuda_pipeline.h", "", "__pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior"},
    {"math_constants.h", "", "CUDART_INF_F CUDART_NAN_F CUDART_PI_F"},
    {"cfloat", "", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"},
    {"climits", "", "INT_MAX INT_MIN UINT_MAX"},
    {"cstdint", "", "uint8_t uint16_t uint32_t uint64_t uintptr_t UINT32_MAX INT32_MAX SIZE_MAX"},
    {"cstdio", "", "printf fprintf puts stderr stdout"},
    {"cassert", "", "assert"},
    {"iostream", "std", "cout cerr endl"},
    {"vector", "std", "vector"},
    {"string", "std", "string"},
    {"utility", "std", "swap"},
    {"limits", "std", "numeric_limits"},
    {"algorithm", "std", "sort fill copy clamp max_element min_element"},
    {"numeric", "std", "accumulate iota partial_sum"},
};

const Library* library_of(std::string_view name) {
    const auto has_it = [&](const Library& one) { return std::ranges::count(split(one.names, ' '), name) > 0; };
    const auto found = std::ranges::find_if(libraries, has_it);
    return found == std::end(libraries) ? nullptr : found;
}

bool is_refused(const Token& name, bool is_qualifier, std::string_view words) {
    if (words.starts_with("name followed by \"::\"")) return is_qualifier;
    if (words == "name must be a namespace name") return true;
    if (words == std::string(name.text) + " is not a template") return true;
    return contains(words, "\"" + std::string(name.text) + "\"") && contains_any(words, {"undefined", "has no member"});
}

/// An everyday word that is not used as a type or a function is more likely a variable that lacks its declaration.
bool could_be_a_variable(Code line, std::size_t at) {
    if (!line[at].is_any({"half", "string", "vector", "fragment", "swap", "sort", "fill", "copy", "clamp"}))
        return false;
    const auto is_at = [&](std::size_t place, Words words) { return place < line.size() && line[place].is_any(words); };
    const auto is_name_at = [&](std::size_t place) { return place < line.size() && line[place].is_name(); };
    if (is_name_at(at + 1) || is_at(at + 1, {"("}) || is_at(at - 1, {"const", "__shared__"})) return false;
    if (is_at(at + 1, {"<"})) return !line[at].is_any({"vector", "fragment"});
    if (is_at(at + 1, {")"}))
        return !is_at(at - 1, {"("}) || !(is_at(at - 2, {"sizeof"}) || is_at(at - 2, {"=", "*", ":"}));
    const bool starts_declaration = at == 0 || (is_at(at - 1, {"(", ","}) && has_any(line.first(at), {"void"}));
    return !is_at(at + 1, {"*", "&"}) || !(starts_declaration || is_at(at + 2, {")", ">"}));
}

bool is_students_own(std::string_view name, const Outline& source) {
    const auto has_name = [&](const Variable& variable) { return variable.name->is(name); };
    return source.function_named(name) != nullptr || std::ranges::any_of(source.variables(), has_name);
}

}  // namespace

std::optional<Clue> clue_to_library(const Finding& error, const Outline& source) {
    const std::string& words = evidence_of<Quote>(error).text;
    const Code line = source.line(error.where);
    for (std::size_t at = 0; at < line.size(); ++at) {
        const Token& token = line[at];
        const bool is_qualifier = at + 1 < line.size() && line[at + 1].is("::");
        const bool is_qualified = at > 0 && line[at - 1].is("::");
        if (!token.is_name() || !is_refused(token, is_qualifier, words)) continue;
        Clue clue{.where = error.where, .name = std::string(token.text)};
        if (token.is("cg") && is_qualifier && !source.has_alias("cg")) {
            clue.sign = Sign::needs_alias;
            return clue;
        }
        const Library* library = library_of(token.text);
        if (library == nullptr || is_students_own(token.text, source)) continue;
        if (!is_qualified && could_be_a_variable(line, at)) continue;
        if (is_qualified && (at < 2 || !library->space.ends_with(line[at - 2].text))) continue;
        if (!is_qualified) clue.other = library->space;
        if (!source.includes(library->header)) clue.code = library->header;
        if (clue.code.empty() && (clue.other.empty() || source.has_alias(token.text))) continue;
        clue.sign = clue.code.empty() ? Sign::needs_namespace : Sign::needs_header;
        return clue;
    }
    return std::nullopt;
}

}  // namespace kgrade::clues
