#include "emulator/linker/loader.hpp"

#include <filesystem>
#include <map>
#include <string>

#include "emulator/instructions/numbers.hpp"
#include "emulator/program/source_name.hpp"
#include "ptx/parser.hpp"
#include "system/arithmetic.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t longest_path = 4096;

std::string normal_path(const std::string& path) { return std::filesystem::path(path).lexically_normal().string(); }

/// Relative to the root, by their number in the PTX.
std::map<std::uint64_t, std::string> students_files(const ptx::Module& syntax, const std::string& source_root) {
    const std::string root = normal_path(source_root);
    std::map<std::uint64_t, std::string> files;
    for (const auto& [number, path] : syntax.files) {
        if (path.size() > longest_path) continue;
        const std::string file = normal_path(path);
        if (file.starts_with(root)) files[number] = file.substr(root.size());
    }
    return files;
}

/// Code from a library's header gets the student's line that it was inlined at.
void map_lines(Module& module, const std::string& source_root) {
    const auto files = students_files(module.syntax, source_root);
    std::map<SourceLine, std::uint32_t> indices;
    module.lines.push_back({});  // For `no_line`.
    for (const ptx::Location& location : module.syntax.locations) {
        std::uint32_t index = no_line;
        const auto file = files.find(location.file);
        if (file != files.end() && location.line > 0) {
            const SourceLine line{file->second, location.line};
            const auto [entry, is_new] = indices.try_emplace(line, module.lines.size());
            if (is_new) module.lines.push_back(line);
            index = entry->second;
        } else if (location.inlined_at >= 0) {
            index = module.line_of_location[location.inlined_at];
        }
        module.line_of_location.push_back(index);
    }
}

void place_variable(Module& module, const ptx::Variable& variable, Memory& memory) {
    if (variable.space != Space::global && variable.space != Space::constant) return;
    const auto kind = variable.space == Space::global ? Region::Kind::variable : Region::Kind::constant;
    Region* region = memory.allocate(kind, {.name = source_name(variable.name), .bytes = variable.bytes});
    if (region == nullptr) return;
    module.addresses[&variable] = region->start;
}

void declare_names(Module& module, Memory& memory) {
    const ptx::Module& syntax = module.syntax;
    for (std::size_t i = 0; i < syntax.variables.size(); ++i) {
        module.variables[syntax.variables[i].name] = i;
        place_variable(module, syntax.variables[i], memory);
    }
    for (std::size_t i = 0; i < syntax.functions.size(); ++i) {
        module.functions[syntax.functions[i].name] = i;
        for (const ptx::Variable& variable : syntax.functions[i].variables) place_variable(module, variable, memory);
    }
}

/// A name that has no address gives a null pointer.
Bits initial_bits(const Module& module, const ptx::Operand& value, Type type) {
    if (value.kind != ptx::Operand::name) return literal_bits(value, type);
    if (const auto function = module.find_function(value.text)) return function_window + *function;
    if (const auto address = module.address_of(module.find_variable(value.text))) return *address + value.value;
    return 0;
}

}  // namespace

void initialise_variables(const Module& module, Memory& memory) {
    for (const auto& [variable, address] : module.addresses) {
        Region& region = *memory.nearest(address);
        region.fill(0, variable->bytes, 0);
        const std::size_t size = divide_up(variable->type.width(), byte_bits);
        for (std::size_t i = 0; i < variable->initial.size(); ++i) {
            const Bits bits = initial_bits(module, variable->initial[i], variable->type);
            region.write(i * size, {reinterpret_cast<const std::byte*>(&bits), size});
        }
    }
}

std::unique_ptr<Module> load_module(const DeviceCode& code, Memory& memory) {
    auto module = std::make_unique<Module>();
    try {
        module->syntax = ptx::parse(code.ptx);
        map_lines(*module, code.source_root);
        declare_names(*module, memory);
        initialise_variables(*module, memory);
    } catch (const ptx::SyntaxError& error) {
        module->gap = Unsupported{.syntax_error = error.what()};
    } catch (const Unsupported& gap) {
        module->gap = gap;
    }
    return module;
}

}  // namespace kgrade::emulator
