// libwb text: an array or an InputError, and what kgrade writes of it reads back the same.
#include <cmath>

#include "dataset/libwb_text.hpp"
#include "fuzz/promise.hpp"
#include "system/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    Array array;
    try {
        array = parse_libwb({reinterpret_cast<const char*>(data), size});
    } catch (const InputError&) {
        return 0;
    }
    promise(array.bytes.size() == array.count() * size_of(array.type), "every element has a value");
    const Array again = parse_libwb(libwb_text(array));
    promise(again.shape == array.shape, "a written array keeps its shape");
    for (std::uint64_t i = 0; i < array.count(); ++i) {
        promise(again.at(i) == array.at(i) || std::isnan(array.at(i)), "a written array keeps its values");
    }
    return 0;
}
