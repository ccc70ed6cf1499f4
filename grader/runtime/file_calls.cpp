// A system call on a closed page fails, where an instruction would fault and have it opened. So these stand in for the
// C library's calls that pass a program's buffer to the system, for the C++ library's streams too.
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

void open_for_system(const void* start, std::size_t bytes, Access access, const void* caller) {
    if (bytes == 0 || !has_had_mirrors()) return;
    const ApiCall api_call(caller);
    Mirror* mirror = mirror_at(start);
    if (mirror != nullptr && mirror->guards(address_of(start))) mirror->open(address_of(start), bytes, access);
}

std::size_t read_items(void* to, std::size_t size, std::size_t count, FILE* file, const void* caller) {
    open_for_system(to, size * count, Access::write, caller);
    flockfile(file);
    const std::size_t items = fread_unlocked(to, size, count, file);
    funlockfile(file);
    return items;
}

}  // namespace

// The headers may define the library's names inline, so each is given to the assembler alone.
ssize_t own_read(int file, void* to, std::size_t bytes) asm("read");
ssize_t own_pread(int file, void* to, std::size_t bytes, off_t offset) asm("pread");
ssize_t own_write(int file, const void* from, std::size_t bytes) asm("write");
ssize_t own_pwrite(int file, const void* from, std::size_t bytes, off_t offset) asm("pwrite");
ssize_t own_writev(int file, const iovec* pieces, int count) asm("writev");
std::size_t own_fread(void* to, std::size_t size, std::size_t count, FILE* file) asm("fread");
std::size_t own_fwrite(const void* from, std::size_t size, std::size_t count, FILE* file) asm("fwrite");
// What _FORTIFY_SOURCE makes of two of them.
ssize_t checked_read(int file, void* to, std::size_t bytes, std::size_t room) asm("__read_chk");
std::size_t checked_fread(void* to, std::size_t room, std::size_t size, std::size_t count,
                          FILE* file) asm("__fread_chk");

ssize_t own_read(int file, void* to, std::size_t bytes) {
    open_for_system(to, bytes, Access::write, __builtin_return_address(0));
    return syscall(SYS_read, file, to, bytes);
}

ssize_t own_pread(int file, void* to, std::size_t bytes, off_t offset) {
    open_for_system(to, bytes, Access::write, __builtin_return_address(0));
    return syscall(SYS_pread64, file, to, bytes, offset);
}

ssize_t own_write(int file, const void* from, std::size_t bytes) {
    open_for_system(from, bytes, Access::read, __builtin_return_address(0));
    return syscall(SYS_write, file, from, bytes);
}

ssize_t own_pwrite(int file, const void* from, std::size_t bytes, off_t offset) {
    open_for_system(from, bytes, Access::read, __builtin_return_address(0));
    return syscall(SYS_pwrite64, file, from, bytes, offset);
}

ssize_t own_writev(int file, const iovec* pieces, int count) {
    for (int i = 0; i < count; ++i) {
        open_for_system(pieces[i].iov_base, pieces[i].iov_len, Access::read, __builtin_return_address(0));
    }
    return syscall(SYS_writev, file, pieces, count);
}

std::size_t own_fread(void* to, std::size_t size, std::size_t count, FILE* file) {
    return read_items(to, size, count, file, __builtin_return_address(0));
}

std::size_t own_fwrite(const void* from, std::size_t size, std::size_t count, FILE* file) {
    open_for_system(from, size * count, Access::read, __builtin_return_address(0));
    flockfile(file);
    const std::size_t items = fwrite_unlocked(from, size, count, file);
    funlockfile(file);
    return items;
}

ssize_t checked_read(int file, void* to, std::size_t bytes, std::size_t room) {
    if (bytes > room) std::abort();
    return own_read(file, to, bytes);
}

std::size_t checked_fread(void* to, std::size_t room, std::size_t size, std::size_t count, FILE* file) {
    if (size != 0 && count > room / size) std::abort();
    return read_items(to, size, count, file, __builtin_return_address(0));
}

}  // namespace kgrade::runtime
