#include "analysis/story/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kgrade {
namespace {

constexpr int deepest_product = 64;
constexpr std::size_t most_factors = 4;
constexpr unsigned byte_width = 8;

/// Thrown where the value is no sum of products.
struct NoSum {};

struct Addend {
    Factors factors;
    Weight weight{.factor = 1};
    std::optional<Source> void_origin;
};

using Addends = std::vector<Addend>;

class Expander {
public:
    Expander(const Flow& flow, bool counts) : flow_(flow), counts_(counts) {}

    /// Sums are long, so their operands wait in a list and not on the stack.
    Addends sum_at(Source source, NumberForm form, StepId user, int depth) {
        if (depth > deepest_product) throw NoSum{};
        Addends sum;
        std::vector<Open> open{{source, form, user, 1}};
        while (!open.empty()) {
            const Open next = open.back();
            open.pop_back();
            spend(1);
            take(next, open, sum, depth);
        }
        return sum;
    }

    bool has_unset = false;

private:
    struct Open {
        Source source;
        NumberForm form;
        StepId user;
        double sign;
    };

    /// A value that is used twice in each round, as in a compensated sum, doubles its addends each time.
    void spend(std::uint64_t work) const {
        if (!flow_.affords_expansion(work)) throw NoSum{};
    }

    void take(const Open& next, std::vector<Open>& open, Addends& sum, int depth) {
        const Source origin = flow_.origin_of(next.source);
        const TraceStep& step = flow_.step(origin.step);
        const auto push = [&](StepId operand, NumberForm form, double sign) {
            open.push_back({{operand}, form, origin.step, sign * next.sign});
        };
        const auto append = [&](Addends addends) {
            for (Addend& one : addends) {
                one.weight.factor *= next.sign;
                sum.push_back(std::move(one));
            }
        };
        if (step.kind >= TraceKind::add && origin.within != 0) throw NoSum{};
        switch (step.kind) {
            case TraceKind::add:
            case TraceKind::subtract:
                push(step.b, step.from, step.kind == TraceKind::add ? 1 : -1);
                return push(step.a, step.from, 1);
            case TraceKind::negate: return push(step.a, step.from, -1);
            case TraceKind::convert: return push(step.a, step.from, 1);
            case TraceKind::multiply_add: push(step.c, step.form, 1); [[fallthrough]];
            case TraceKind::multiply: return append(product_at(origin.step, depth));
            case TraceKind::divide: return append(quotient_at(origin.step, depth));
            case TraceKind::other:
                if (only_widens_byte(step)) return push(step.a, step.from, 1);
                throw NoSum{};
            case TraceKind::compare: throw NoSum{};
            default: return append({leaf(next, origin)});
        }
    }

    /// The compiler does that with a mask.
    [[nodiscard]] bool only_widens_byte(const TraceStep& step) const {
        const TraceStep& mask = flow_.step(step.b);
        return mask.kind == TraceKind::constant && mask.bits == std::numeric_limits<std::uint8_t>::max() &&
               step.bits == flow_.step(step.a).bits;
    }

    Addend leaf(const Open& next, Source origin) {
        if (const std::optional<InputElement> input = flow_.input_at(origin)) {
            const ElementType type = flow_.assignment().arguments[input->argument].type;
            // Several elements in one word, or the bits of a float as an integer.
            const bool is_as_given = form_of(type).is_real() == next.form.is_real() &&
                                     (flow_.step(next.source.step).bytes <= size_of(type) || !next.form.is_real());
            if (!is_as_given && !flow_.assignment().libwb) throw NoSum{};
            return {.factors = {*input}};
        }
        const TraceStep& made = flow_.step(origin.step);
        if (made.kind == TraceKind::transfer && flow_.trace().transfers.at(made.via).kind == Carriage::upload) {
            // Host code may have made it from the inputs. Only zeros are surely constants.
            if (value_of(next) != 0) throw NoSum{};
        }
        if (made.kind == TraceKind::unknown || (made.kind == TraceKind::found && !is_variable(made.place))) {
            has_unset = true;
            return {.void_origin = origin};
        }
        Addend constant{.weight = {.factor = value_of(next), .constant = next.source.step, .scaled_at = next.user}};
        if (!std::isfinite(constant.weight.factor)) throw NoSum{};
        if (constant.weight.factor == 0) {
            constant.void_origin = origin;
        } else if (counts_) {
            constant.factors = reasons_for(next.source);
            constant.weight.is_count = !constant.factors.empty();
        }
        return constant;
    }

    [[nodiscard]] bool is_variable(std::uint32_t place) const {
        const StorageKind kind = flow_.place(place).storage.kind;
        return kind == StorageKind::constant || kind == StorageKind::device_variable;
    }

    [[nodiscard]] double value_of(const Open& next) const {
        const TraceStep& seen = flow_.step(next.source.step);
        if (seen.kind == TraceKind::transfer) {
            constexpr std::uint64_t in_each_byte = 0x0101'0101'0101'0101;
            return static_cast<double>(number_of(seen.bits * in_each_byte, next.form));
        }
        const unsigned shift = next.source.within % sizeof seen.bits * byte_width;
        return static_cast<double>(number_of(seen.bits >> shift, next.form));
    }

    /// The inputs that decided on a constant: the nearest reason to where it was made.
    Factors reasons_for(Source source) {
        StepId reason = no_step;
        const auto note = [&](StepId id) {
            const TraceStep& one = flow_.step(id);
            if (one.because != no_step && one.kind != TraceKind::load) reason = one.because;
        };
        note(flow_.origin_of(source, note).step);
        const std::vector<StepId> steps = flow_.ancestors({{reason}}, false);
        spend(steps.size());
        Factors inputs;
        // Of several elements in one word, it is the one that was taken out.
        for (const StepId id : steps) {
            if (flow_.step(id).kind != TraceKind::part) continue;
            if (const std::optional<InputElement> input = flow_.input_of({id})) inputs = {*input};
        }
        if (inputs.empty()) inputs = flow_.inputs_among(steps);
        if (inputs.size() > 1) throw NoSum{};
        return inputs;
    }

    static Addend times(const Addend& left, const Addend& right, StepId at) {
        Addend product = left.weight.constant != no_step && left.factors.empty() ? right : left;
        const Addend& other = left.weight.constant != no_step && left.factors.empty() ? left : right;
        product.factors.insert(product.factors.end(), other.factors.begin(), other.factors.end());
        if (product.factors.size() > most_factors || left.weight.is_count || right.weight.is_count) throw NoSum{};
        std::ranges::sort(product.factors);
        product.weight.factor *= other.weight.factor;
        if (other.weight.constant != no_step) {
            product.weight.constant = other.weight.constant;
            product.weight.scaled_at = other.factors.empty() ? at : other.weight.scaled_at;
        }
        if (!product.void_origin) product.void_origin = other.void_origin;
        return product;
    }

    Addends product_at(StepId id, int depth) {
        const TraceStep& step = flow_.step(id);
        const Addends lefts = sum_at({step.a}, step.from, id, depth + 1);
        const Addends rights = sum_at({step.b}, step.from, id, depth + 1);
        spend(lefts.size() * rights.size());
        Addends products;
        for (const Addend& left : lefts) {
            for (const Addend& right : rights) products.push_back(times(left, right, id));
        }
        return products;
    }

    Addends quotient_at(StepId id, int depth) {
        const TraceStep& step = flow_.step(id);
        const Addends divisors = sum_at({step.b}, step.from, id, depth + 1);
        const auto is_constant = [](const Addend& one) { return one.factors.empty(); };
        const auto divisor = static_cast<double>(number_of(flow_.step(step.b).bits, step.from));
        if (!step.form.is_real() || !std::ranges::all_of(divisors, is_constant) || !std::isnormal(divisor))
            throw NoSum{};
        Addends quotients = sum_at({step.a}, step.from, id, depth + 1);
        for (Addend& one : quotients) one = times(one, {.weight = {.factor = 1 / divisor, .constant = step.b}}, id);
        return quotients;
    }

    const Flow& flow_;
    bool counts_;
};

}  // namespace

std::optional<Expansion> expand(const Flow& flow, const Root& root, NumberForm form, bool counts) {
    Expander expander(flow, counts);
    Expansion expansion;
    try {
        for (const Source& source : root.addends) {
            // As for the mean of no elements, which has no terms.
            const TraceStep& origin = flow.step(flow.origin_of(source).step);
            if (origin.kind == TraceKind::constant && std::isnan(number_of(origin.bits, form))) continue;
            for (Addend& one : expander.sum_at(source, form, source.step, 0)) {
                if (one.void_origin) {
                    expansion.void_terms.push_back({std::move(one.factors), *one.void_origin});
                    continue;
                }
                const auto [entry, is_new] = expansion.terms.try_emplace(std::move(one.factors), one.weight);
                if (is_new) continue;
                entry->second.factor += one.weight.factor;
                ++entry->second.times;
            }
        }
    } catch (const NoSum&) {
        return std::nullopt;
    }
    // As where a scan takes an element away again.
    std::erase_if(expansion.terms, [](const auto& term) { return term.second.factor == 0; });
    expansion.has_unset = expander.has_unset;
    return expansion;
}

}  // namespace kgrade
