// The source together with what is known of one run: the sizes of its case, and perhaps a thread.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "clues/outline.hpp"
#include "result/finding.hpp"
#include "result/signs.hpp"
#include "spec/assignment.hpp"

namespace kgrade::clues {

constexpr std::int64_t lanes_of_warp = 32;
constexpr std::int64_t most_block_threads = 1024;

/// One use of an array, or of a variable in memory.
struct Use {
    const Token* name = nullptr;
    const Variable* variable = nullptr;
    std::vector<Code> subscripts;
    Code statement;
    bool is_assigned = false;  ///< With `=`.
    bool is_updated = false;   ///< With `+=`, `++` or their like.
};

class Scene {
public:
    /// `assignment` is null for a program that is no assignment's.
    Scene(const Outline& source, const Assignment* assignment, Sizes sizes);

    /// With the values that all these launches give the kernel's parameters, and that thread's coordinates.
    [[nodiscard]] Scene in_thread(const Function& kernel, const std::vector<const Call*>& launches,
                                  const KernelLaunch& launch, const Actor& actor) const;

    [[nodiscard]] Scene with_thread(Dim3 thread) const;
    [[nodiscard]] Scene with_block(Dim3 block) const;
    /// With the values that this call gives the function's parameters.
    [[nodiscard]] Scene in_call(const Function& function, const Call& call) const;
    void set(const Variable* variable, std::int64_t value) { values_[variable] = value; }
    [[nodiscard]] std::optional<std::int64_t> value_set_for(const Variable* variable) const;
    /// Of `threadIdx.x` and its like.
    [[nodiscard]] std::optional<std::int64_t> built_in(std::string_view name) const;

    /// As in mathematics, so with no overflow and no unsigned type. Empty unless all that it names has one known value.
    [[nodiscard]] std::optional<std::int64_t> value_of(Code code) const;
    /// How a condition comes out, if that is known.
    [[nodiscard]] std::optional<bool> truth_of(Code condition) const;
    /// A product of ints, among all that goes into `code`, whose value no int can hold.
    [[nodiscard]] std::optional<Clue> overflow_behind(Code code) const;

    /// What a parameter of the entry stands for. Null for any other variable.
    [[nodiscard]] const Argument* argument_for(const Variable* variable) const;
    /// What a parameter of a kernel stands for in all of its launches, or else null.
    [[nodiscard]] const Argument* argument_behind(const Variable& parameter, const Function& kernel) const;
    /// Of an argument, or of an array that is declared with its extents.
    [[nodiscard]] std::optional<std::int64_t> element_count_of(const Variable& array) const;
    /// Whether this name, in `function`, can only be for the start of that storage.
    [[nodiscard]] bool stands_for(const Variable& variable, const Function& function, const Storage& storage) const;
    /// Those that pass the storage as that parameter, or all if the variable is no parameter.
    [[nodiscard]] std::vector<const Call*> launches_for(const Variable& variable, const Function& kernel,
                                                        const Storage& storage) const;
    /// All in `code`, which is part of `function`.
    [[nodiscard]] std::vector<Use> uses_of(const Storage& storage, const Function& function, Code code) const;
    [[nodiscard]] std::vector<Use> uses_on_line(const Storage& storage, const SourceLine& where) const;

    /// Null if it is not in the student's files.
    [[nodiscard]] const Function* kernel_of(const KernelLaunch& launch) const;

    [[nodiscard]] const Outline& source() const { return *source_; }
    [[nodiscard]] const Assignment* assignment() const { return assignment_; }
    [[nodiscard]] const Sizes& sizes() const { return sizes_; }

private:
    void set_axes(const std::string& name, Dim3 value);

    const Outline* source_;
    const Assignment* assignment_;
    Sizes sizes_;
    std::map<const Variable*, std::int64_t> values_;
    std::map<std::string, std::int64_t, std::less<>> built_in_;
};

/// Counted with x running fastest.
Dim3 thread_numbered(std::uint32_t number, Dim3 block);

/// The use that starts at this name.
Use use_at(const Token& name, const Function& function, const Outline& source);

}  // namespace kgrade::clues
