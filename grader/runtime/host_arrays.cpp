// Arguments in host memory: those of `solve`, and what a libwb program imports and gives to wbSolution.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

/// Their sizes, by their addresses.
std::map<std::uint64_t, std::uint64_t>& withheld_arrays() {
    static std::map<std::uint64_t, std::uint64_t> arrays;
    return arrays;
}

std::uint64_t whole_pages(std::uint64_t bytes) {
    const std::uint64_t page = getpagesize();
    return (bytes + page - 1) / page * page;
}

/// A negative one stays so for the worker.
wire::Word word_of(int extent) { return static_cast<wire::Word>(static_cast<std::int64_t>(extent)); }

}  // namespace

HostArray import_array(const wire::ImportArray& request) {
    wire::ImportedArray head{};
    const std::uint64_t given = ask(request).payload_bytes - sizeof head;
    receive_bytes(&head, sizeof head);

    HostArray array{nullptr, head.bytes, whole_pages(head.bytes), head.extents};
    if (posix_memalign(&array.start, getpagesize(), array.page_bytes) != 0) {
        // The worker reads no request until it has sent the rest.
        char ignored[1 << 16];
        for (std::uint64_t left = given; left > 0; left -= std::min<std::uint64_t>(left, sizeof ignored)) {
            receive_bytes(ignored, std::min<std::uint64_t>(left, sizeof ignored));
        }
        report(wire::HostFault::host_memory);
    }
    receive_bytes(array.start, given);
    if (given < array.bytes) {
        withheld_arrays()[address_of(array.start)] = array.bytes;
        mprotect(static_cast<char*>(array.start) + given, array.page_bytes - given, PROT_NONE);
    }
    return array;
}

bool is_withheld(const void* host) {
    auto array = withheld_arrays().upper_bound(address_of(host));
    if (array == withheld_arrays().begin()) return false;
    --array;
    return address_of(host) - array->first < array->second;
}

void hand_in(std::uint64_t argument, const void* data, std::uint64_t bytes) {
    touch_to_read(data, bytes);
    ask(wire::HandIn{argument}, data, bytes);
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;

// For wb.h.
extern "C" {

void* kgrade_wb_import(const char* path, int kind, int rank, int* rows, int* columns, int* channels) {
    KGRADE_API_CALL;
    // These are the names on the command line that the judge gives. Any other is no argument's.
    unsigned input = ~0U;
    const std::size_t prefix = std::strlen(wire::input_file_prefix);
    if (path != nullptr && std::strncmp(path, wire::input_file_prefix, prefix) == 0)
        std::sscanf(path + prefix, "%u", &input);
    const HostArray array = import_array({input, static_cast<wire::ImportedAs>(kind), word_of(rank)});
    *rows = static_cast<int>(array.extents.rows);
    *columns = static_cast<int>(array.extents.columns);
    *channels = static_cast<int>(array.extents.channels);
    return array.start;
}

void kgrade_wb_solution(const void* data, int rank, int rows, int columns, int channels) {
    KGRADE_API_CALL;
    const auto wanted =
        result_of(wire::OfferSolution{word_of(rank), {word_of(rows), word_of(columns), word_of(channels)}});
    hand_in(wanted.argument, data, wanted.bytes);
}

}  // extern "C"
