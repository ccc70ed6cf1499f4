// What leaves two accesses unordered.
#include <algorithm>

#include "clues/indices.hpp"
#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

bool has_barrier(Code code) {
    return has_any(code, {"__syncthreads", "__syncthreads_or", "__syncthreads_count", "sync"});
}

bool have_same_subscripts(const Use& left, const Use& right) {
    return std::ranges::equal(left.subscripts, right.subscripts, same_code);
}

/// Blocks first.
std::vector<std::string> coordinates_that_differ(const Actor& one, const Actor& other) {
    std::vector<std::string> names;
    const auto compare = [&](const std::string& name, Dim3 left, Dim3 right) {
        if (left.x != right.x) names.push_back(name + ".x");
        if (left.y != right.y) names.push_back(name + ".y");
        if (left.z != right.z) names.push_back(name + ".z");
    };
    compare("blockIdx", one.block, other.block);
    if (names.empty()) compare("threadIdx", one.thread, other.thread);
    return names;
}

class RaceStudy {
public:
    RaceStudy(const Finding& finding, const Scene& scene, const Function& function)
        : finding_(finding),
          later_(finding.subject.actor.value()),
          earlier_(finding.subject.second_actor.value()),
          scene_(scene),
          source_(scene.source()),
          function_(function),
          here_(scene.uses_on_line(finding.subject.storage.value(), finding.where)),
          there_(scene.uses_on_line(finding.subject.storage.value(), finding.related)) {}

    [[nodiscard]] std::optional<Clue> clue() const {
        if (here_.empty() || there_.empty()) return std::nullopt;
        if (auto clue = one_array_twice()) return clue;
        if (auto clue = set_beside_atomic()) return clue;
        if (auto clue = read_beside_atomic()) return clue;
        const bool both_write = later_.action == Action::write && earlier_.action == Action::write;
        const bool is_one_line = finding_.where == finding_.related;
        const std::vector<Use>& written = later_.action == Action::write ? here_ : there_;
        const auto store =
            std::ranges::find_if(written, [](const Use& one) { return one.is_assigned || one.is_updated; });
        if (store != written.end()) {
            const auto is_that_element = [&](const Use& one) { return have_same_subscripts(one, *store); };
            const bool is_one_element =
                std::ranges::all_of(here_, is_that_element) && std::ranges::all_of(there_, is_that_element);
            const bool is_update = store->is_updated || std::ranges::count_if(written, is_that_element) > 1;
            if (store->variable->is_shared() && store->variable->is_scalar() && is_set_by_all(*store)) {
                return Clue{.sign = Sign::shared_scalar, .where = store->variable->name->place(), .name = name()};
            }
            if ((both_write && is_one_line) || (is_one_element && is_update && (is_one_line || !is_one_block()))) {
                return clue_to_one_element(*store, is_update);
            }
        }
        if (finding_.severity != Severity::error) return std::nullopt;
        if (auto clue = pairs_overlap()) return clue;
        if (!is_one_block()) return barrier_of_one_block();
        return both_write ? std::nullopt : clue_to_missing_barrier();
    }

private:
    [[nodiscard]] std::string name() const { return std::string(here_.front().name->text); }
    [[nodiscard]] bool is_one_block() const { return later_.block == earlier_.block; }

    [[nodiscard]] bool index_depends_on(const Use& use, std::string_view start) const {
        return std::ranges::any_of(use.subscripts, [&](Code index) { return source_.depends_on(index, start); });
    }

    [[nodiscard]] bool is_read_from_memory(Code index) const {
        const auto is_in_memory = [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            return variable != nullptr &&
                   (!variable->is_scalar() || variable->is_shared() || has_any(variable->type, {"__device__"}));
        };
        return std::ranges::any_of(source_.sources_of(index),
                                   [&](Code part) { return std::ranges::any_of(part, is_in_memory); });
    }

    /// A loop of updates in which neither the place, nor the value, nor any test has to do with the thread.
    [[nodiscard]] bool is_same_for_all(const Use& store) const {
        const std::vector<const Test*> tests = function_.tests_over(*store.name);
        const auto tells_apart = [&](Code code) {
            return source_.depends_on(code, "threadIdx") || source_.depends_on(code, "blockIdx");
        };
        return !counters_behind(store.subscripts, tests, source_).empty() && !tells_apart(store.statement) &&
               std::ranges::none_of(tests, tells_apart, &Test::condition);
    }

    /// Along one axis, a block has more threads than lie between its start and the next block's.
    [[nodiscard]] std::optional<Clue> blocks_overlap(const Use& store) const {
        const std::optional<Access> access =
            finding_.subject.element ? access_at(finding_.where, finding_.subject, later_, scene_) : std::nullopt;
        if (!access || is_one_block()) return std::nullopt;
        const Scene first = access->scene.with_block({0, 0, 0}).with_thread({0, 0, 0});
        const Dim3 block = finding_.subject.launch.value().block;
        const std::string axis = coordinates_that_differ(later_, earlier_).front();
        const Dim3 next{axis.ends_with('x'), axis.ends_with('y'), axis.ends_with('z')};
        const std::int64_t start = access->element_in(first).value_or(0);
        const std::int64_t per_thread = access->element_in(first.with_thread(next)).value_or(start) - start;
        const std::int64_t per_block = access->element_in(first.with_block(next)).value_or(start) - start;
        const std::int64_t threads = next.x * block.x + next.y * block.y + next.z * block.z;
        if (per_thread <= 0 || per_block % per_thread != 0) return std::nullopt;
        const std::int64_t step = per_block / per_thread;
        if (step <= 1 || step >= threads) return std::nullopt;
        return Clue{.sign = Sign::blocks_overlap,
                    .where = store.name->place(),
                    .name = name(),
                    .other = {axis.back()},
                    .value = step,
                    .bound = threads};
    }

    /// The kernel reads through one parameter and writes through another, and a launch passes one array as both.
    [[nodiscard]] std::optional<Clue> one_array_twice() const {
        if ((later_.action == Action::read) == (earlier_.action == Action::read)) return std::nullopt;
        const std::vector<Use>& writers = later_.action == Action::read ? there_ : here_;
        const std::vector<Use>& readers = later_.action == Action::read ? here_ : there_;
        const auto store =
            std::ranges::find_if(writers, [](const Use& one) { return one.is_assigned || one.is_updated; });
        const auto load = std::ranges::find_if(readers, [](const Use& one) { return !one.is_assigned; });
        if (store == writers.end() || load == readers.end() || store->variable == load->variable) return std::nullopt;
        const Storage& storage = finding_.subject.storage.value();
        const std::vector<const Call*> reading = scene_.launches_for(*load->variable, function_, storage);
        for (const Call* launch : scene_.launches_for(*store->variable, function_, storage)) {
            const std::optional<std::size_t> place = function_.place_of(store->variable);
            if (std::ranges::count(reading, launch) == 0 || !place) continue;
            const auto is_that_array = [&](Code one) { return same_code(one, launch->arguments[*place]); };
            if (std::ranges::count_if(launch->arguments, is_that_array) < 2) continue;
            return Clue{Sign::one_array_twice, launch->name->place(), text_of(launch->arguments[*place]),
                        std::string(load->name->text), std::string(store->name->text)};
        }
        return std::nullopt;
    }

    /// The kernel swaps two elements once, so it is not a barrier that is missing.
    [[nodiscard]] std::optional<Clue> pairs_overlap() const {
        std::vector<Use> stores = scene_.uses_of(finding_.subject.storage.value(), function_, function_.body);
        std::erase_if(stores, [](const Use& use) { return !use.is_assigned; });
        if (stores.size() != 2 || stores[0].variable != stores[1].variable ||
            have_same_subscripts(stores[0], stores[1]))
            return std::nullopt;
        const std::vector<const Test*> tests = function_.tests_over(*stores[0].name);
        const auto compares_two = [&](const Test* test) {
            std::size_t reads = 0;
            for (const Code part : source_.sources_of(test->condition)) {
                reads += std::ranges::count(part, stores[0].name->text, &Token::text);
            }
            return split_at(test->condition, {"<", ">"}).size() > 1 && reads >= 2;
        };
        if (tests != function_.tests_over(*stores[1].name) || std::ranges::any_of(tests, &Test::is_loop) ||
            std::ranges::none_of(tests, compares_two))
            return std::nullopt;
        return Clue{Sign::pairs_overlap, stores[0].name->place(), name()};
    }

    /// The two accesses are by different blocks, and a barrier stands where it would part them in one.
    [[nodiscard]] std::optional<Clue> barrier_of_one_block() const {
        const Token* first = std::min(here_.front().name, there_.front().name);
        const Token* second = std::max(here_.front().name, there_.front().name);
        const Code loop = loop_round(*first, *second);
        const Code between = has_barrier({first, second}) || loop.empty() ? Code{first, second} : loop;
        const auto barrier = std::ranges::find(between, "__syncthreads", &Token::text);
        const bool is_for_shared = std::ranges::any_of(between, [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            return variable != nullptr && variable->is_shared() && token.line != first->line &&
                   token.line != second->line;
        });
        if (barrier == between.end() || is_for_shared) return std::nullopt;
        return Clue{
            .sign = Sign::barrier_of_one_block, .where = barrier->place(), .name = name(), .value = barrier->line};
    }

    /// The innermost that has both. Empty if there is none.
    [[nodiscard]] Code loop_round(const Token& first, const Token& second) const {
        Code loop;
        for (const Test* test : function_.tests_over(first)) {
            const bool has_both = test->is_loop() && holds(test->governed, second);
            if (has_both && (loop.empty() || test->governed.size() < loop.size())) loop = test->governed;
        }
        return loop;
    }

    /// As a variable of each thread's own would be. One that a single thread sets is meant to be shared.
    [[nodiscard]] bool is_set_by_all(const Use& store) const {
        const auto picks_one_thread = [&](const Test* test) {
            return has_any(source_.resolved(test->condition), {"==", "!=", "!", "1"});
        };
        const auto is_set_so = [&](const Use& use) {
            return use.is_assigned && std::ranges::none_of(function_.tests_over(*use.name), picks_one_thread);
        };
        return store.subscripts.empty() &&
               std::ranges::any_of(scene_.uses_of(finding_.subject.storage.value(), function_, function_.body),
                                   is_set_so);
    }

    [[nodiscard]] std::optional<Clue> clue_to_one_element(const Use& store, bool is_update) const {
        Clue clue{.sign = Sign::lost_update, .where = store.name->place(), .name = name()};
        const std::vector<std::string> differing = coordinates_that_differ(later_, earlier_);
        const bool is_from_data =
            std::ranges::any_of(store.subscripts, [&](Code index) { return is_read_from_memory(index); });
        if (differing.empty() || (is_from_data && !is_update)) return std::nullopt;
        // Cooperative groups give a thread's place under names of their own.
        if (index_depends_on(store, "thread_rank") || index_depends_on(store, "thread_index")) return std::nullopt;
        if (is_from_data || !function_.is_kernel) return is_update ? std::optional(clue) : std::nullopt;

        const auto is_ignored = [&](const std::string& coordinate) { return !index_depends_on(store, coordinate); };
        if (std::ranges::all_of(differing, is_ignored)) {
            if (is_update && is_same_for_all(store)) return Clue{Sign::every_thread_repeats, clue.where, name()};
            // Threads that each bring a value of their own are meant to update one element.
            if (is_update && source_.depends_on(function_.body, differing.front())) return clue;
            if (is_update && store.subscripts.empty()) return clue;
            clue.sign = Sign::index_ignores_coordinate;
            clue.other = differing.front();
            return clue;
        }
        if (auto step = step_of_one_block(store)) return step;
        if (auto overlap = blocks_overlap(store)) return overlap;
        // A quotient and a remainder together only take a flat index apart.
        const bool is_for_group =
            (index_depends_on(store, "/") || index_depends_on(store, ">>")) != index_depends_on(store, "%");
        if (is_for_group && is_update) return clue;
        if (store.subscripts.size() != 1) return std::nullopt;
        const auto index_in = [&](const Actor& actor) {
            const KernelLaunch& launch = finding_.subject.launch.value();
            return scene_.in_thread(function_, source_.launches_of(function_), launch, actor)
                .value_of(store.subscripts[0]);
        };
        const std::optional<std::int64_t> index = index_in(later_);
        if (!index || index != index_in(earlier_)) return std::nullopt;
        const Code definition = source_.resolved(store.subscripts[0]);
        return Clue{.sign = is_for_group ? Sign::whole_group_stores : Sign::same_index,
                    .where = definition[0].place(),
                    .name = name(),
                    .code = text_of(definition),
                    .value = *index};
    }

    /// Of a loop in which each thread of the grid starts at its own place, and all go on to the same end.
    [[nodiscard]] std::optional<Clue> step_of_one_block(const Use& store) const {
        const Variable* counter = store.subscripts.size() == 1 ? source_.variable(bare(store.subscripts[0])) : nullptr;
        if (is_one_block() || counter == nullptr || counter->assigned.size() != 1) return std::nullopt;
        const Code step = counter->assigned.front();
        const auto starts_from = [&](std::string_view part) { return source_.depends_on(counter->initial, part); };
        // A loop of whole blocks or warps has fewer to step over.
        const bool is_of_threads =
            starts_from("blockIdx") && starts_from("threadIdx") && !starts_from("/") && !starts_from(">>");
        if (step.empty() || !step.data()[-1].is("+=") || !is_of_threads) return std::nullopt;
        const KernelLaunch& launch = finding_.subject.launch.value();
        const std::optional<std::int64_t> length =
            scene_.in_thread(function_, source_.launches_of(function_), launch, later_).value_of(step);
        const std::int64_t threads = std::int64_t{launch.grid.x} * launch.block.x;
        if (!length || *length >= threads || source_.depends_on(step, "blockIdx")) return std::nullopt;
        for (const Test* test : function_.tests_over(*store.name)) {
            const std::vector<Code> sides = split_at(test->condition, {"<"});
            if (sides.size() != 2 || source_.depends_on(sides[1], "blockIdx")) return std::nullopt;
        }
        return Clue{.sign = Sign::step_shorter_than_grid,
                    .where = source_.resolved(step).front().place(),
                    .code = text_of(source_.resolved(step)),
                    .value = *length,
                    .bound = threads};
    }

    /// One block stores a first value, which is none of the data, while another may have begun to update it.
    [[nodiscard]] std::optional<Clue> set_beside_atomic() const {
        if (is_one_block() || (later_.action == Action::update) == (earlier_.action == Action::update)) {
            return std::nullopt;
        }
        const Use& update = (later_.action == Action::update ? here_ : there_).front();
        const Use& store = (later_.action == Action::update ? there_ : here_).front();
        const auto is_atomic = [](const Token& token) { return token.text.starts_with("atomic"); };
        const auto atomic = std::ranges::find_if(update.statement, is_atomic);
        const std::vector<Code> sides = split_at(store.statement, {"="});
        if (!store.is_assigned || atomic == update.statement.end() || sides.size() != 2) return std::nullopt;
        if (store.name > update.name || source_.depends_on(sides[1], "[")) return std::nullopt;
        return Clue{Sign::set_beside_atomic, store.name->place(), name(), text_of(store.statement),
                    std::string(atomic->text)};
    }

    /// The atomic's own result is dropped, and a plain read of the counter picks a place instead.
    [[nodiscard]] std::optional<Clue> read_beside_atomic() const {
        if (later_.action != Action::update && earlier_.action != Action::update) return std::nullopt;
        const Use& update = (later_.action == Action::update ? here_ : there_).front();
        const Use& read = (later_.action == Action::update ? there_ : here_).front();
        if (update.statement.empty() || !update.statement.front().text.starts_with("atomic")) return std::nullopt;
        for (const Token& token : function_.body) {
            if (!token.is("[")) continue;
            const auto has_the_read = [&](Code part) { return holds(part, *read.name); };
            if (std::ranges::none_of(source_.sources_of(inside(token)), has_the_read)) continue;
            return Clue{Sign::read_beside_atomic, read.name->place(), name(), "", text_of(update.statement.first(1))};
        }
        return std::nullopt;
    }

    /// The loop's only barrier is under a test of its own, which the access is not.
    [[nodiscard]] std::optional<Clue> barrier_in_some_passes(Code loop) const {
        if (std::ranges::count(loop, "__syncthreads", &Token::text) != 1 || has_any(loop, {"__syncwarp"}))
            return std::nullopt;
        const Token& barrier = *std::ranges::find(loop, "__syncthreads", &Token::text);
        for (const Test* test : function_.tests_over(barrier)) {
            if (test->is_loop() || !test->holds || holds(test->governed, *here_.front().name)) continue;
            return Clue{.sign = Sign::barrier_in_some_passes,
                        .where = barrier.place(),
                        .code = text_of(test->condition),
                        .value = barrier.line};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Clue> clue_to_missing_barrier() const {
        const Token* first = std::min(here_.front().name, there_.front().name);
        const Token* second = std::max(here_.front().name, there_.front().name);
        const Code loop = loop_round(*first, *second);
        if (first == second) {
            if (here_.size() == 1 || here_.front().statement.data() != here_.back().statement.data())
                return std::nullopt;
            if (auto clue = barrier_in_some_passes(loop)) return clue;
            if (loop.empty() || has_barrier(loop)) return Clue{Sign::reads_and_writes_at_once, first->place(), name()};
            return Clue{Sign::loop_without_barrier, loop.front().place(), name()};
        }
        Clue clue{.where = first->place(), .name = name(), .value = first->line, .bound = second->line};
        if (!has_barrier({first, second})) {
            clue.sign = Sign::no_barrier_between;
            return clue;
        }
        if (loop.empty() || has_barrier({loop.data(), first}) || has_barrier({second, loop.data() + loop.size()})) {
            return std::nullopt;
        }
        clue.sign = Sign::no_barrier_before_next_pass;
        return clue;
    }

    const Finding& finding_;
    const Actor& later_;
    const Actor& earlier_;
    const Scene& scene_;
    const Outline& source_;
    const Function& function_;
    std::vector<Use> here_;
    std::vector<Use> there_;
};

/// Blocks meet in a helper, which the kernel calls in a loop with a barrier, though it has no shared memory.
std::optional<Clue> barrier_round_helper(const Finding& race, const Function& helper, const Scene& scene) {
    const Function* kernel = scene.kernel_of(race.subject.launch.value());
    const auto is_shared = [](const Variable& variable) { return variable.is_shared(); };
    if (kernel == nullptr || race.cause != Cause::race_between_blocks ||
        std::ranges::any_of(scene.source().variables(), is_shared))
        return std::nullopt;
    for (const Test& loop : kernel->tests) {
        const auto barrier = std::ranges::find(loop.governed, "__syncthreads", &Token::text);
        if (!loop.is_loop() || barrier == loop.governed.end() || !has_any(loop.governed, {helper.name->text})) continue;
        const std::string& name = race.subject.storage.value().name;
        return Clue{.sign = Sign::barrier_of_one_block,
                    .where = barrier->place(),
                    .name = name.empty() ? "a buffer" : name,
                    .value = barrier->line};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_race(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    if (finding.kind != FindingKind::race || !subject.actor || !subject.second_actor) return std::nullopt;
    const bool is_error = finding.severity == Severity::error;
    if (!is_error && finding.cause != Cause::race_of_unread_writes && finding.cause != Cause::race_of_equal_values)
        return std::nullopt;
    const Function* function = scene.source().function_at(finding.where);
    if (!subject.storage || !subject.launch || function == nullptr) return std::nullopt;
    if (function != scene.source().function_at(finding.related)) return std::nullopt;
    std::optional<Clue> clue = RaceStudy(finding, scene, *function).clue();
    if (!clue && !function->is_kernel) clue = barrier_round_helper(finding, *function, scene);
    // A spare element that nothing reads needs no mending, nor does a flag that many threads raise.
    const Sign worth_a_warning =
        finding.cause == Cause::race_of_equal_values ? Sign::step_shorter_than_grid : Sign::shared_scalar;
    if (clue && !is_error && clue->sign != worth_a_warning) return std::nullopt;
    return clue;
}

}  // namespace kgrade::clues
