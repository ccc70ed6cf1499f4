#include "gpu/plain_variables.hpp"

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace kgrade {
namespace {

constexpr unsigned char managed_flag = 4;
/// From sm_100 on, a cubin has its symbols a second time.
constexpr Elf64_Word second_symbol_table = SHT_LOPROC + 0x85;

/// All zeros if it does not lie within the file.
template <class Record>
Record record_at(const std::string& file, std::uint64_t offset) {
    Record record{};
    if (offset <= file.size() && sizeof record <= file.size() - offset) {
        std::memcpy(&record, &file[offset], sizeof record);
    }
    return record;
}

}  // namespace

std::string with_plain_variables(std::string cubin) {
    const auto header = record_at<Elf64_Ehdr>(cubin, 0);
    for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
        const auto section = record_at<Elf64_Shdr>(cubin, header.e_shoff + index * sizeof(Elf64_Shdr));
        if (section.sh_type != SHT_SYMTAB && section.sh_type != second_symbol_table) continue;
        for (std::uint64_t at = 0; at < section.sh_size && at < cubin.size(); at += sizeof(Elf64_Sym)) {
            const auto symbol = record_at<Elf64_Sym>(cubin, section.sh_offset + at);
            if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC || (symbol.st_other & managed_flag) == 0) continue;
            const std::uint64_t flags = section.sh_offset + at + offsetof(Elf64_Sym, st_other);
            cubin[flags] = static_cast<char>(symbol.st_other & ~managed_flag);
        }
    }
    return cubin;
}

}  // namespace kgrade
