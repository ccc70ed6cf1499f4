#include "emulator/linker/linker.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "emulator/instructions/call.hpp"
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/stand_in.hpp"
#include "emulator/linker/block_order.hpp"
#include "emulator/linker/flags.hpp"
#include "emulator/linker/local_arrays.hpp"
#include "emulator/linker/speculation.hpp"
#include "emulator/linker/widening.hpp"
#include "emulator/program/source_name.hpp"
#include "system/arithmetic.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

/// The stack that each thread gets beyond one frame for each function.
constexpr std::uint32_t recursion_room = 32 * kibibyte;
constexpr std::size_t most_instructions = 1 << 20;
constexpr int deepest_call_chain = 1000;

/// A family says only that it cannot decode the statement.
Unsupported named_after(Unsupported gap, const ptx::Statement& statement) {
    if (gap.feature != Feature::statement || statement.opcode.empty()) return gap;
    gap.feature = statement.opcode.starts_with('.') ? Feature::directive : Feature::instruction;
    gap.name = statement.opcode;
    return gap;
}

bool can_take_guard(const Instruction& instruction) {
    return !instruction.guard && (instruction.flow == Flow::next || instruction.flow == Flow::branch);
}

void note_statement(std::span<Instruction> decoded, const ptx::Statement& statement) {
    if (decoded.empty()) return;
    const auto access = std::ranges::find_if(decoded, [](const Instruction& one) { return one.bytes != 0; });
    (access == decoded.end() ? decoded.back() : *access).statement = &statement;
}

class Linker {
public:
    Linker(const Module& module, std::size_t kernel) : builder_(module, kernel) {}

    Program link() {
        Program& program = builder_.program;
        std::size_t instructions = 0;
        while (builder_.begin_next_function()) {
            std::vector<Instruction>& body = bodies_[builder_.function_index()];
            body = decode_function();
            instructions += body.size();
            if (instructions > most_instructions) throw Unsupported{Feature::kernel_length};
        }
        program.stack_bytes = stack_bytes();
        append(program.kernel, 0);
        return std::move(program);
    }

private:
    /// Its branches count from its own first instruction.
    std::vector<Instruction> decode_function() {
        const ptx::Function& function = builder_.function();
        std::vector<Instruction>& code = builder_.code;
        std::vector<Pc> statement_starts;
        const LocalArrays local_arrays(builder_);
        for (Pc number = 0; number < function.body.size(); ++number) {
            statement_starts.push_back(code.size());
            const std::optional<ptx::Statement> rewritten = local_arrays.with_array_named(function.body[number]);
            decode_statement(rewritten ? *rewritten : function.body[number], number);
            if (code.size() > most_instructions) throw Unsupported{Feature::kernel_length};
            note_statement(std::span(code).subspan(statement_starts.back()), function.body[number]);
        }
        statement_starts.push_back(code.size());
        code.push_back(return_instruction(function));

        for (Instruction& instruction : code) {
            if (instruction.flow == Flow::branch) instruction.target = statement_starts[instruction.target];
        }
        describe_accesses(statement_starts);
        narrow_speculative_loads(code, builder_.program.presets);
        return order_blocks(std::move(code));
    }

    /// Adds to the loads and stores what only the rest of their function shows.
    void describe_accesses(const std::vector<Pc>& statement_starts) {
        const ptx::Function& function = builder_.function();
        Widenings widenings(builder_.program.module->syntax, function);
        std::optional<Flags> flags;
        for (Pc number = 0; number < function.body.size(); ++number) {
            const ptx::Statement& statement = function.body[number];
            for (Pc pc = statement_starts[number]; pc < statement_starts[number + 1]; ++pc) {
                Instruction& access = builder_.code[pc];
                if (access.bytes == 0) continue;
                if (name_of_opcode(statement) == "ld") access.added_bytes = widenings.added_bytes(statement, access);
                if (access.ordering != Ordering::is_volatile) continue;
                if (!flags) flags.emplace(function);
                access.is_flag = flags->is_flag(statement);
            }
        }
    }

    void decode_statement(const ptx::Statement& statement, Pc number) {
        std::vector<Instruction>& code = builder_.code;
        const std::size_t first = code.size();
        builder_.begin_statement();
        Operand guard;
        try {
            Decoder decoder(builder_, statement);
            if (statement.guard) guard = decoder.source(*statement.guard, ptx::pred);
            if (!statement.error.empty()) throw Unsupported{.syntax_error = statement.error};
            decode_instruction(decoder);
        } catch (const Unsupported& gap) {
            while (code.size() > first) code.pop_back();
            code.push_back(stand_in_for(builder_, statement, named_after(gap, statement)));
        }
        if (guard) apply_guard(guard, first, number + 1);

        if (statement.location < 0) return;
        const std::uint32_t line = builder_.program.module->line_of_location[statement.location];
        for (std::size_t i = first; i < code.size(); ++i) code[i].line = line;
    }

    /// To the instructions from `first` on. Unless they are a single plain one, the other lanes branch round them.
    void apply_guard(Operand guard, std::size_t first, Pc next_statement) {
        std::vector<Instruction>& code = builder_.code;
        if (code.size() == first + 1 && can_take_guard(code[first])) {
            code[first].guard = guard;
            return;
        }
        guard.negated = !guard.negated;
        code.insert(code.begin() + static_cast<std::ptrdiff_t>(first),
                    {.flow = Flow::branch, .guard = guard, .target = next_statement});
    }

    [[nodiscard]] std::uint32_t stack_bytes() const {
        const Program& program = builder_.program;
        std::uint64_t frames = 0;
        bool may_recurse = false;
        for (const auto& [function, routine] : program.routines) {
            frames += round_up(routine.frame_bytes, frame_alignment);
            if (function != program.kernel && builder_.callees.contains(function)) may_recurse = true;
        }
        frames = std::min(frames, largest_frame);
        return may_recurse ? frames + recursion_room : frames;
    }

    /// Moves a function into the program, after its callees.
    void append(std::size_t function, int depth) {
        auto body = bodies_.extract(function);
        if (body.empty()) return;
        if (depth > deepest_call_chain) throw Unsupported{Feature::call_nesting};
        for (const std::size_t callee : builder_.callees[function]) append(callee, depth + 1);

        Program& program = builder_.program;
        const Pc entry = program.code.size();
        program.routines[function].entry = entry;
        for (Instruction& instruction : body.mapped()) {
            if (instruction.flow == Flow::branch) instruction.target += entry;
            program.code.push_back(std::move(instruction));
        }
    }

    ProgramBuilder builder_;
    std::map<std::size_t, std::vector<Instruction>> bodies_;  ///< Of the functions that are yet to be appended.
};

bool is_defined_kernel(const ptx::Function& function) { return function.is_kernel && function.defined; }

}  // namespace

Program link(const Module& module, const std::string& kernel) {
    if (module.gap) throw Unsupported{*module.gap};
    const std::optional<std::size_t> index = module.find_function(kernel);
    if (!index || !is_defined_kernel(module.syntax.functions[*index])) {
        throw Unsupported{Feature::kernel_without_ptx, source_name(kernel)};
    }
    return Linker(module, *index).link();
}

}  // namespace kgrade::emulator
