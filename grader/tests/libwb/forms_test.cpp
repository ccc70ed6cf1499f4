// An argument as a libwb program holds it, and which of the program's allocations it is traced to.
#include <bit>

#include "emulator/emulator.hpp"
#include "fixture.hpp"
#include "values/array.hpp"
#include "worker/array_tracer.hpp"
#include "worker/host_arrays.hpp"

using namespace kgrade;

namespace {

using Doubles = std::vector<double>;

Bytes bytes_as(ElementType type, const Doubles& values) {
    return Array::from_values(type, {static_cast<std::int64_t>(values.size())}, values).bytes;
}

Bytes as_floats(const Doubles& values) { return bytes_as(ElementType::float32, values); }

/// With no values it is poison.
struct ArrayOnEmulator {
    std::unique_ptr<Device> device = make_emulator({});
    PlacedBuffer placed;
    HostArray array;

    ArrayOnEmulator(ElementType type, const Shape& shape, LibwbView view, const Doubles& values = {})
        : placed(place({.name = "x", .bytes = element_count(shape) * size_of(type), .type = type, .shape = shape})),
          array({.host_array = true, .libwb = view}, placed) {
        device->store(placed.start, bytes_as(type, values));
    }

    PlacedBuffer place(const Buffer& buffer) { return {buffer, device->allocate(buffer).value()}; }

    Bytes read(ElementType type, std::uint64_t first = 0) {
        return array.read(*device, type, first, array.length() - first);
    }

    Bytes after_writing(const Bytes& data) {
        array.write(*device, data);
        Bytes held(placed.buffer.bytes);
        device->fetch(placed.start, held);
        return held;
    }
};

}  // namespace

TEST_SUITE_BEGIN("libwb");

TEST_CASE("a volume goes both ways with its extents first") {
    ArrayOnEmulator volume(ElementType::float32, {1, 2, 2}, {LibwbForm::volume}, {5, 6, 7, 8});
    CHECK(volume.read(ElementType::float32) == as_floats({1, 2, 2, 5, 6, 7, 8}));
    CHECK(volume.read(ElementType::float32, 4) == as_floats({6, 7, 8}));
    CHECK(volume.array.has_extents({7, 1, 1}));
    CHECK_FALSE(volume.array.has_extents({4, 1, 1}));
    CHECK_FALSE(volume.array.starts_with_extents(as_floats({2, 2, 1, 0, 0, 0, 0})));
    CHECK(volume.after_writing(as_floats({1, 2, 2, 4, 3, 2, 1})) == as_floats({4, 3, 2, 1}));
}

TEST_CASE("a padded vector repeats its last value, in whichever type is asked for") {
    ArrayOnEmulator starts(ElementType::int32, {3}, {LibwbForm::vector, 5}, {0, 2, 7});
    CHECK(starts.read(ElementType::int32) == bytes_as(ElementType::int32, {0, 2, 7, 7, 7}));
    CHECK(starts.read(ElementType::float32, 4) == as_floats({7}));
    CHECK(starts.after_writing(bytes_as(ElementType::int32, {1, 2, 3, 4, 5})) ==
          bytes_as(ElementType::int32, {1, 2, 3}));
    CHECK(ArrayOnEmulator(ElementType::float32, {0}, {LibwbForm::vector, 2}).read(ElementType::float32) ==
          as_floats({0, 0}));
}

TEST_CASE("a matrix must be handed in as one, and a matrix that goes as a vector may be either") {
    const ArrayOnEmulator matrix(ElementType::float32, {2, 3}, {LibwbForm::matrix});
    CHECK(matrix.array.has_extents({2, 3, 1}));
    CHECK_FALSE(matrix.array.has_extents({3, 2, 1}));
    CHECK_FALSE(matrix.array.has_extents({6, 1, 1}));
    const ArrayOnEmulator flat(ElementType::float32, {2, 3}, {LibwbForm::vector});
    CHECK(flat.array.extents(1).rows == 6);
    CHECK(flat.array.extents(2).columns == 3);
    CHECK((flat.array.has_extents({6, 1, 1}) && flat.array.has_extents({2, 3, 1})));
}

TEST_CASE("every level of an image survives being a float, and a sample that nothing wrote stays unwritten") {
    Doubles levels;
    for (int level = 0; level < 256; ++level) levels.push_back(level);
    ArrayOnEmulator image(ElementType::uint8, {16, 16}, {LibwbForm::image}, levels);
    const Bytes samples = image.read(ElementType::float32);
    // As the labs turn them back.
    for (int level = 0; level < 256; ++level)
        CHECK(static_cast<int>(255 * load_element<float>(samples.data(), level)) == level);
    CHECK(ArrayOnEmulator(ElementType::uint8, {16, 16}, {LibwbForm::image}).after_writing(samples) ==
          bytes_as(ElementType::uint8, levels));

    const float given[] = {-1, 0.5F, 7, std::bit_cast<float>(poison_word)};
    const auto bytes = std::as_bytes(std::span(given));
    CHECK(ArrayOnEmulator(ElementType::uint8, {2, 2}, {LibwbForm::image}).after_writing({bytes.begin(), bytes.end()}) ==
          bytes_as(ElementType::uint8, {0, 128, 255, poison_word & 0xFF}));
}

TEST_CASE("an allocation is traced only where its values leave no doubt") {
    constexpr std::uint64_t site = 9;
    constexpr ElementType type = ElementType::float32;
    ArrayTracer tracer;
    for (const Address start : {100, 200, 300, 400}) tracer.allocated(site, start);
    tracer.imported(0, type, as_floats({1, 2}));
    tracer.imported(1, type, as_floats({3, 4}));
    tracer.imported(2, type, as_floats({3, 4}));
    tracer.uploaded(200, as_floats({1, 2}));
    tracer.uploaded(100, as_floats({3, 4}));
    tracer.downloaded(300, as_floats({5, 6}));
    tracer.downloaded(400, as_floats({7, 8}));
    tracer.handed_in(3, type, as_floats({7, 8}));
    REQUIRE(tracer.traced().size() == 2);

    ArrayTracer next(tracer.traced());
    std::vector<int> arguments;
    for (const Address start : {10, 20, 30, 40}) {
        const TracedAllocation* expected = next.expected_at(site);
        arguments.push_back(expected == nullptr ? -1 : static_cast<int>(expected->argument));
        next.allocated(site, start);
    }
    CHECK(arguments == std::vector{-1, 0, -1, 3});
    next.downloaded(30, as_floats({9}));
    next.handed_in(3, type, as_floats({9}));
    CHECK_FALSE(next.confirms_outputs());
}

TEST_SUITE_END();
