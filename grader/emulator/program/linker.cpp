#include "emulator/program/linker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/stand_in.hpp"
#include "emulator/machine/subjects.hpp"
#include "emulator/program/block_order.hpp"
#include "emulator/program/speculation.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t largest_frame = 512 << 10;
constexpr std::uint64_t largest_shared_variable = 256 << 10;
constexpr std::uint32_t recursion_room = 32 << 10;
constexpr std::size_t most_shared_variables = 900;
constexpr std::size_t most_instructions = 1 << 20;

std::uint64_t round_up(std::uint64_t value, std::uint64_t step) { return (value + step - 1) / step * step; }

const ptx::RegisterSet* declaration_of(std::string_view name, const ptx::Scope& scope) {
    if (const auto single = scope.registers.find(name); single != scope.registers.end() && single->second.count == 0) {
        return &single->second;
    }
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    std::uint64_t number = 0;
    if (std::from_chars(name.data() + digits, name.data() + name.size(), number).ec != std::errc()) return nullptr;
    const auto set = scope.registers.find(name.substr(0, digits));
    return set != scope.registers.end() && number < set->second.count ? &set->second : nullptr;
}

}  // namespace

Linker::Linker(const Module& module, std::size_t kernel) : wanted_{kernel} {
    program.module = &module;
    program.kernel = kernel;
    program.routines[kernel];
    program.presets = {{0}, {1}};
}

Operand Linker::new_rows(Operand::Kind kind) {
    const Operand operand{program.rows, kind};
    program.rows += kind == Operand::wide ? 2 : 1;
    return operand;
}

std::optional<Operand> Linker::find_register(std::string_view name, int scope) {
    for (; scope >= 0; scope = function().scopes[scope].parent) {
        const ptx::RegisterSet* set = declaration_of(name, function().scopes[scope]);
        if (set == nullptr) continue;
        Operand& operand = registers_[{scope, std::string(name)}];
        if (!operand) {
            operand = new_rows(kind_of(set->type));
            routine().registers.push_back(operand);
        }
        return operand;
    }
    return std::nullopt;
}

Symbol Linker::locate(const ptx::Variable& variable) {
    if (const auto known = symbols_.find(&variable); known != symbols_.end()) return known->second;
    if (variable.space != Space::shared) {
        const auto address = program.module->addresses.find(&variable);
        if (address == program.module->addresses.end())
            throw Unsupported{Feature::variable, source_name(variable.name)};
        return {variable.space, address->second, variable.bytes};
    }
    // Every `extern __shared__` array is the same memory.
    if (variable.bytes == 0 && dynamic_shared_) return *dynamic_shared_;
    if (variable.bytes > largest_shared_variable || program.shared.size() == most_shared_variables) {
        throw Unsupported{Feature::shared_memory_size};
    }
    program.shared.push_back({source_name(variable.name), variable.bytes});
    const Symbol symbol{Space::shared, program.shared.size() * shared_spacing, variable.bytes};
    if (variable.bytes == 0) dynamic_shared_ = symbol;
    return symbols_[&variable] = symbol;
}

std::optional<Symbol> Linker::find_symbol(std::string_view name, int scope) {
    for (; scope >= 0; scope = function().scopes[scope].parent) {
        const auto& variables = function().scopes[scope].variables;
        if (const auto found = variables.find(name); found != variables.end()) {
            return locate(function().variables[found->second]);
        }
    }
    // Cooperative groups keep their scratch space in the kilobyte that the driver reserves in each block.
    static const ptx::Variable reserved{.name = "scratch of cooperative groups", .space = Space::shared, .bytes = 1024};
    if (name == "%reserved_smem_offset_1") return locate(reserved);
    const Module& module = *program.module;
    if (const auto found = module.variables.find(name); found != module.variables.end()) {
        return locate(module.syntax.variables[found->second]);
    }
    if (const auto found = module.functions.find(name); found != module.functions.end()) {
        return Symbol{Space::generic, function_window + found->second};
    }
    return std::nullopt;
}

std::uint32_t Linker::find_label(std::string_view name, int scope) const {
    for (; scope >= 0; scope = function().scopes[scope].parent) {
        const auto& labels = function().scopes[scope].labels;
        if (const auto found = labels.find(name); found != labels.end()) return found->second;
    }
    throw Unsupported{};
}

const std::vector<ptx::Operand>& Linker::find_branch_table(std::string_view name, int scope) const {
    for (; scope >= 0; scope = function().scopes[scope].parent) {
        const auto& tables = function().scopes[scope].branch_tables;
        if (const auto found = tables.find(name); found != tables.end()) return found->second;
    }
    throw Unsupported{};
}

Operand Linker::constant(std::uint64_t bits, Operand::Kind kind) {
    if (kind == Operand::predicate) bits = bits != 0 ? all_lanes : 0;
    Operand& operand = constants_[{kind, bits}];
    if (operand) return operand;
    operand = new_rows(kind);
    program.presets.push_back({operand.row, Preset::constant, static_cast<std::uint32_t>(bits)});
    if (kind == Operand::wide) {
        program.presets.push_back({operand.row + 1, Preset::constant, static_cast<std::uint32_t>(bits >> 32)});
    }
    return operand;
}

Operand Linker::preset(Preset::Kind kind, std::uint32_t value, decltype(Preset::read) read) {
    Operand& operand = presets_[{kind, value}];
    if (operand) return operand;
    operand = new_rows(Operand::word);
    program.presets.push_back({operand.row, kind, value, read});
    return operand;
}

Operand Linker::wide_parameter(std::uint32_t offset) {
    Operand& operand = wide_parameters_[offset];
    if (operand) return operand;
    operand = new_rows(Operand::wide);
    program.presets.push_back({operand.row, Preset::parameter, offset});
    program.presets.push_back({operand.row + 1, Preset::parameter, offset + 4});
    return operand;
}

Operand Linker::temporary(Operand::Kind kind) {
    if (temporaries_used_ == temporaries_.size()) temporaries_.push_back(new_rows(Operand::wide).row);
    return {temporaries_[temporaries_used_++], kind};
}

Operand Linker::carry_flag() {
    if (!carry_) carry_ = new_rows(Operand::word);
    return carry_;
}

void Linker::require(std::size_t function) {
    callees_[current_].push_back(function);
    if (program.routines.try_emplace(function).second) wanted_.push_back(function);
}

void Linker::require_all() {
    callees_.try_emplace(current_);
    if (std::exchange(all_required_, true)) return;
    const auto& functions = program.module->syntax.functions;
    for (std::size_t i = 0; i < functions.size(); ++i) {
        if (functions[i].is_callable()) require(i);
    }
}

/// Parameters go before arrays, so that an index past the arrays leaves the frame.
void Linker::lay_out_frame() {
    const ptx::Function& syntax = function();
    Routine& frame = routine();
    frame.frame_pointer = syntax.is_kernel ? constant(stack_base, Operand::word).row : new_rows(Operand::word).row;
    if (!syntax.is_kernel) frame.registers.push_back({frame.frame_pointer, Operand::word});
    for (const Space space : {Space::parameter, Space::local}) {
        for (std::size_t i = 0; i < syntax.variables.size(); ++i) {
            const ptx::Variable& variable = syntax.variables[i];
            if (variable.space != space) continue;
            const bool formal = i < syntax.results + syntax.parameters;
            const bool from_host = formal && syntax.is_kernel;
            std::uint32_t& used = from_host ? program.parameter_bytes : frame.frame_bytes;
            const std::uint64_t alignment = std::max<std::uint64_t>(variable.alignment, from_host ? 1 : 4);
            const std::uint64_t offset = round_up(used, alignment);
            if (offset + variable.bytes > largest_frame) throw Unsupported{Feature::stack_frame_size};
            used = offset + variable.bytes;
            symbols_[&variable] = from_host ? Symbol{space, parameter_window + offset, variable.bytes}
                                            : Symbol{Space::local, offset, variable.bytes, true};
            const Slot slot{static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.bytes)};
            if (formal) (i < syntax.results ? frame.results : frame.parameters).push_back(slot);
        }
    }
}

void Linker::decode_statement(const ptx::Statement& statement) {
    const std::size_t first = code.size();
    temporaries_used_ = 0;
    Operand guard;
    try {
        Decoder decoder(*this, statement);
        if (statement.guard) guard = decoder.source(*statement.guard, ptx::pred);
        if (!statement.error.empty()) throw Unsupported{.syntax_error = statement.error};
        decode_instruction(decoder);
    } catch (Unsupported& gap) {
        if (gap.feature == Feature::statement && !statement.opcode.empty()) {
            gap.feature = statement.opcode.starts_with('.') ? Feature::directive : Feature::instruction;
            gap.name = statement.opcode;
        }
        code.resize(first);
        code.push_back(stand_in_for(*this, statement, program.gaps.size()));
        program.gaps.push_back(std::move(gap));
    }
    if (guard && code.size() == first + 1 && code[first].flow <= Flow::branch && !code[first].guard) {
        code[first].guard = guard;
    } else if (guard) {
        guard.negated = !guard.negated;
        const auto following = static_cast<std::uint32_t>(&statement - function().body.data() + 1);
        code.insert(code.begin() + static_cast<std::ptrdiff_t>(first),
                    {.flow = Flow::branch, .guard = guard, .target = following});
    }
    const std::uint32_t line = statement.location < 0 ? 0 : program.module->line_of_location[statement.location];
    for (std::size_t i = first; i < code.size(); ++i) code[i].line = line;
}

std::vector<Instruction> Linker::decode_function() {
    registers_.clear();
    code.clear();
    lay_out_frame();
    std::vector<Pc> starts;
    for (const ptx::Statement& statement : function().body) {
        starts.push_back(code.size());
        decode_statement(statement);
        if (code.size() > most_instructions) throw Unsupported{Feature::kernel_length};
    }
    starts.push_back(code.size());
    code.push_back(return_instruction(function().is_kernel));
    for (Instruction& instruction : code) {
        if (instruction.flow == Flow::branch) instruction.target = starts[instruction.target];
    }
    narrow_speculative_loads(code);
    return order_blocks(std::move(code));
}

void Linker::append(std::size_t function, int depth) {
    auto body = bodies_.extract(function);
    if (body.empty()) return;
    if (depth > 1000) throw Unsupported{Feature::call_nesting};
    for (const std::size_t callee : callees_[function]) append(callee, depth + 1);
    const Pc entry = program.routines[function].entry = program.code.size();
    for (Instruction& instruction : body.mapped()) {
        if (instruction.flow == Flow::branch) instruction.target += entry;
        program.code.push_back(std::move(instruction));
    }
}

Program Linker::link() {
    std::uint64_t stack = 0;
    std::size_t instructions = 0;
    bool may_recurse = false;
    while (!wanted_.empty()) {
        current_ = wanted_.back();
        wanted_.pop_back();
        instructions += (bodies_[current_] = decode_function()).size();
        if (instructions > most_instructions) throw Unsupported{Feature::kernel_length};
        stack += round_up(routine().frame_bytes, 16);
        may_recurse = may_recurse || (current_ != program.kernel && callees_.contains(current_));
    }
    program.stack_bytes = std::min(stack, largest_frame) + (may_recurse ? recursion_room : 0);
    append(program.kernel, 0);
    return std::move(program);
}

Program link(const Module& module, const std::string& kernel) {
    if (module.gap) throw Unsupported{*module.gap};
    const auto found = module.functions.find(kernel);
    const ptx::Function* function = found == module.functions.end() ? nullptr : &module.syntax.functions[found->second];
    if (function == nullptr || !function->is_kernel || !function->defined) {
        throw Unsupported{Feature::kernel_without_ptx, source_name(kernel)};
    }
    return Linker(module, found->second).link();
}

}  // namespace kgrade::emulator
