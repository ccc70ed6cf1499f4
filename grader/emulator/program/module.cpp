#include "emulator/program/module.hpp"

#include <filesystem>

#include "emulator/machine/subjects.hpp"
#include "emulator/program/decoder.hpp"
#include "ptx/parser.hpp"

namespace kgrade::emulator {
namespace {

void map_lines(Module& module, const std::string& source_root) {
    const auto normal = [](const std::string& path) { return std::filesystem::path(path).lexically_normal().string(); };
    const std::string root = normal(source_root);
    std::map<std::uint64_t, std::string> own_files;
    for (const auto& [number, path] : module.syntax.files) {
        if (path.size() > 4096) continue;
        const std::string file = normal(path);
        if (file.starts_with(root)) own_files[number] = file.substr(root.size());
    }
    std::map<SourceLine, std::uint32_t> numbers;
    module.lines.emplace_back();
    for (const ptx::Location& location : module.syntax.locations) {
        std::uint32_t number = location.inlined_at < 0 ? 0 : module.line_of_location[location.inlined_at];
        if (const auto file = own_files.find(location.file); file != own_files.end() && location.line > 0) {
            const auto [entry, is_new] = numbers.try_emplace({file->second, location.line}, module.lines.size());
            if (is_new) module.lines.push_back(entry->first);
            number = entry->second;
        }
        module.line_of_location.push_back(number);
    }
}

void place(Module& module, const ptx::Variable& variable, Memory& memory) {
    if (variable.space != Space::global && variable.space != Space::constant) return;
    const auto kind = variable.space == Space::global ? Region::Kind::variable : Region::Kind::constant;
    if (Region* region = memory.allocate(kind, {.name = source_name(variable.name), .bytes = variable.bytes})) {
        region->fill(0, variable.bytes, 0);
        module.addresses[&variable] = region->start;
    }
}

std::uint64_t initial_bits(const Module& module, const ptx::Operand& value, Type type) {
    if (value.kind != ptx::Operand::name) return literal_bits(value, type);
    if (const auto function = module.functions.find(value.text); function != module.functions.end()) {
        return function_window + function->second;
    }
    const auto variable = module.variables.find(value.text);
    if (variable == module.variables.end()) return 0;
    const auto address = module.addresses.find(&module.syntax.variables[variable->second]);
    return address == module.addresses.end() ? 0 : address->second + value.value;
}

}  // namespace

std::unique_ptr<Module> load_module(const DeviceCode& code, Memory& memory) {
    auto module = std::make_unique<Module>();
    try {
        module->syntax = ptx::parse(code.ptx);
    } catch (const ptx::SyntaxError& error) {
        module->gap = Unsupported{.syntax_error = error.what()};
    }
    map_lines(*module, code.source_root);
    const ptx::Module& syntax = module->syntax;
    for (std::size_t i = 0; i < syntax.variables.size(); ++i) {
        module->variables[syntax.variables[i].name] = i;
        place(*module, syntax.variables[i], memory);
    }
    for (std::size_t i = 0; i < syntax.functions.size(); ++i) {
        module->functions[syntax.functions[i].name] = i;
        for (const ptx::Variable& variable : syntax.functions[i].variables) place(*module, variable, memory);
    }
    try {
        for (const auto& [variable, address] : module->addresses) {
            Region& region = *memory.nearest(address);
            const std::size_t size = (variable->type.width() + 7) / 8;
            for (std::size_t i = 0; i < variable->initial.size(); ++i) {
                const std::uint64_t bits = initial_bits(*module, variable->initial[i], variable->type);
                region.write(i * size, std::as_bytes(std::span(&bits, 1)).first(size));
            }
        }
    } catch (const Unsupported& gap) {
        module->gap = gap;
    }
    return module;
}

}  // namespace kgrade::emulator
