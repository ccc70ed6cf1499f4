#include "dataset/hdf5.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>

#include "dataset/hdf5_storage.hpp"
#include "dataset/lzf.hpp"
#include "system/error.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

using hdf5::fail;
using hdf5::fail_to_read;
using hdf5::Handle;

std::mutex library_lock;

/// MATLAB marks each array of a MAT-file with this attribute.
constexpr const char* matlab_class = "MATLAB_class";

/// Laid out as h5py's float16 is. It lasts as long as the library.
hid_t short_float_type(int fraction_bits) {
    constexpr int sign_place = 15;
    const int exponent_bits = sign_place - fraction_bits;
    const hid_t type = H5Tcopy(H5T_NATIVE_FLOAT);
    H5Tset_fields(type, sign_place, fraction_bits, exponent_bits, 0, fraction_bits);
    H5Tset_size(type, sizeof(Float16));
    H5Tset_ebias(type, (1U << (exponent_bits - 1)) - 1);
    H5Tlock(type);
    return type;
}

/// HDF5's type of the same layout.
hid_t native_type(ElementType type) {
    static const hid_t float16 = short_float_type(Float16::fraction_bits);
    static const hid_t bfloat16 = short_float_type(Bfloat16::fraction_bits);
    switch (type) {
        case ElementType::float32: return H5T_NATIVE_FLOAT;
        case ElementType::float64: return H5T_NATIVE_DOUBLE;
        case ElementType::int32: return H5T_NATIVE_INT32;
        case ElementType::uint8: return H5T_NATIVE_UINT8;
        case ElementType::uint32: return H5T_NATIVE_UINT32;
        case ElementType::int64: return H5T_NATIVE_INT64;
        case ElementType::uint64: return H5T_NATIVE_UINT64;
        case ElementType::float16: return float16;
        case ElementType::bfloat16: break;
    }
    return bfloat16;
}

/// NumPy has no bfloat16 of its own, so h5py saves that of ml_dtypes as two bytes of no meaning.
bool is_opaque_pair(hid_t stored) { return H5Tget_class(stored) == H5T_OPAQUE && H5Tget_size(stored) == 2; }

/// Refuses what may be a short float's bits, and may as well be something else.
void require_plain_meaning(hid_t stored, ElementType type, const std::string& path) {
    if (type != ElementType::bfloat16) {
        if (is_opaque_pair(stored)) throw InputError(path + " does not hold real numbers");
    } else if (H5Tget_class(stored) == H5T_INTEGER && H5Tget_size(stored) == sizeof(Bfloat16)) {
        throw InputError(path +
                         " holds 16-bit integers, which could be bfloat16's values or its bits; save it as float32");
    }
}

/// HDF5 would round and clip integers in silence, and it does not round short floats to the nearest.
bool converts_faithfully(hid_t stored, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    if (!traits.is_integer && !traits.is_short_float()) return true;
    return H5Tequal(stored, native_type(type)) > 0;
}

/// Only a value that was finite can have overflowed, so the others pass.
Array checked_conversion(const Array& wide, ElementType type, const std::string& path) {
    const std::vector<Number> values = wide.numbers();
    const ElementTraits& traits = traits_of(type);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (can_hold(type, values[i]) || (!traits.is_integer && !std::isfinite(values[i]))) continue;
        throw InputError(fmt::format("{} holds a value that is no {}: {} at {}", path, traits.spec_name,
                                     number_text(values[i], wide.type),
                                     element_name("", wide.shape, static_cast<std::int64_t>(i))));
    }
    return Array::from_values(type, wide.shape, values);
}

/// One of ours that holds every value of `stored`.
ElementType lossless_type(hid_t stored) {
    if (H5Tget_class(stored) != H5T_INTEGER) return widest_element_type;
    return H5Tget_sign(stored) == H5T_SGN_NONE ? ElementType::uint64 : ElementType::int64;
}

/// HDF5 makes a value infinite where it is too large for a narrower type.
bool may_have_overflowed(const Array& array, hid_t stored) {
    if (array.type == widest_element_type || H5Tget_size(stored) <= size_of(array.type)) return false;
    const std::uint64_t count = array.count();
    for (std::uint64_t i = 0; i < count; ++i) {
        if (std::isinf(array.at(i))) return true;
    }
    return false;
}

/// `array` has its true shape, but its bytes run fastest along the first axis.
void reorder_from_column_major(Array& array) {
    const std::size_t element_bytes = size_of(array.type);
    const std::uint64_t count = array.count();
    std::vector<std::byte> by_rows(array.bytes.size());
    for (std::uint64_t index = 0; index < count; ++index) {
        std::uint64_t rest = index;
        std::uint64_t stored_index = 0;
        for (auto extent = array.shape.rbegin(); extent != array.shape.rend(); ++extent) {
            stored_index = stored_index * *extent + rest % *extent;
            rest /= *extent;
        }
        std::copy_n(&array.bytes[stored_index * element_bytes], element_bytes, &by_rows[index * element_bytes]);
    }
    array.bytes = std::move(by_rows);
}

/// Full rows first, up to about a million elements.
std::vector<hsize_t> chunk_for(const std::vector<hsize_t>& extents) {
    std::vector<hsize_t> chunk = extents;
    hsize_t room = 1 << 20;
    for (auto extent = chunk.rbegin(); extent != chunk.rend(); ++extent) {
        *extent = std::clamp<hsize_t>(room, 1, *extent);
        room /= *extent;
    }
    return chunk;
}

/// h5py saves booleans as an enumeration.
bool is_numeric(hid_t type) {
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM;
}

/// With no time stamps, equal data gives equal files.
hid_t timeless(hid_t kind) {
    const hid_t properties = H5Pcreate(kind);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

void set_attribute(hid_t file, const std::string& object, const std::string& name, hid_t type, const void* value) {
    const std::string failure = "cannot write the attribute " + name;
    const Handle space(H5Screate(H5S_SCALAR), failure);
    const Handle attribute(
        H5Acreate_by_name(file, object.c_str(), name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
        failure);
    if (H5Awrite(attribute, type, value) < 0) fail(failure);
}

/// For messages about the attributes of `object`.
std::string holder_name(const std::string& object) { return object == "/" ? "an attribute of the file" : object; }

/// Calls `read(attribute, type)` if the attribute is there and holds one value.
template <class Read>
auto with_attribute(hid_t file, const std::string& object, const std::string& name, Read read) -> decltype(read(0, 0)) {
    const htri_t exists = H5Aexists_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT);
    if (exists < 0) fail_to_read(file, holder_name(object));
    if (exists == 0) return std::nullopt;
    const Handle attribute(H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), file, name);
    const Handle type(H5Aget_type(attribute), file, name);
    const Handle space(H5Aget_space(attribute), file, name);
    if (H5Sget_simple_extent_npoints(space) != 1) return std::nullopt;
    return read(attribute, type);
}

/// An HDF5 filter: it replaces `*buffer`, and returns the new size, or 0 for failure.
std::size_t expand_lzf_chunk(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                             std::size_t packed_bytes, std::size_t* buffer_bytes, void** buffer) {
    constexpr std::size_t chunk_size_parameter = 2;
    const bool is_reading = (flags & H5Z_FLAG_REVERSE) != 0;
    if (!is_reading || parameter_count <= chunk_size_parameter) return 0;
    const std::size_t chunk_bytes = parameters[chunk_size_parameter];
    auto* const chunk = static_cast<unsigned char*>(H5allocate_memory(chunk_bytes, false));
    if (chunk == nullptr) return 0;
    if (!expand_lzf({static_cast<const unsigned char*>(*buffer), packed_bytes}, {chunk, chunk_bytes})) {
        H5free_memory(chunk);
        return 0;
    }
    H5free_memory(*buffer);
    *buffer = chunk;
    *buffer_bytes = chunk_bytes;
    return chunk_bytes;
}

/// h5py's own compression, which the library lacks.
void register_lzf() {
    constexpr H5Z_filter_t h5py_lzf = 32000;
    const H5Z_class2_t filter{
        .version = H5Z_CLASS_T_VERS,
        .id = h5py_lzf,
        .encoder_present = 0,
        .decoder_present = 1,
        .name = "lzf",
        .filter = expand_lzf_chunk,
    };
    H5Zregister(&filter);
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode) : lock_(library_lock) {
    H5dont_atexit();  // After a damaged file, the library's exit handler can complain or crash.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const Handle access = hdf5::unlocked_access();
    if (mode == Mode::read) {
        register_lzf();
        file_ = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
        if (file_ < 0) hdf5::fail_to_open(path);
        return;
    }
    // From the 1.10 format on, all of a file's own structure has checksums.
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    const Handle creation(timeless(H5P_FILE_CREATE), "HDF5 cannot start");
    file_ = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access);
    if (file_ < 0) fail("it cannot be created");
}

Hdf5File::~Hdf5File() {
    if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() {
    const herr_t closed = H5Fclose(file_);
    file_ = -1;
    if (closed < 0) fail("it cannot be written to its end");
}

bool Hdf5File::has(const std::string& path) const { return hdf5::has_object(file_, path); }

bool Hdf5File::is_from_matlab(const std::string& path) const { return text(path, matlab_class).has_value(); }

Shape Hdf5File::shape_of(const std::string& path) const {
    if (number(path, "MATLAB_sparse"))
        throw InputError(path + " is a sparse matrix; save what MATLAB's full makes of it");
    const Handle data = hdf5::open_array(file_, path);
    const Handle stored(H5Dget_type(data), file_, path);
    const bool may_be_numbers = is_numeric(stored) || is_opaque_pair(stored);
    if (!may_be_numbers || text(path, matlab_class) == "char") throw InputError(path + " does not hold real numbers");

    const Handle space(H5Dget_space(data), file_, path);
    hsize_t extents[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, extents, nullptr);
    if (rank < 0) fail_to_read(file_, path);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    // In place of an empty array, MATLAB stores its extents.
    const bool has_no_shape = (count < 1 && rank == 0) || number(path, "MATLAB_empty").value_or(0) != 0;
    if (has_no_shape) throw InputError(path + " is empty");
    constexpr hssize_t most_elements = hssize_t{1} << 32;
    if (count > most_elements) throw InputError(path + " is too large");

    Shape shape(extents, extents + rank);
    if (is_from_matlab(path)) std::reverse(shape.begin(), shape.end());
    return shape;
}

Array Hdf5File::read_array(const std::string& path, ElementType type) const {
    const Shape shape = shape_of(path);
    // netCDF's readers apply these two, so the stored numbers are not those that the author sees.
    if (number(path, "scale_factor").value_or(1) != 1 || number(path, "add_offset").value_or(0) != 0)
        throw InputError(path + " is packed with netCDF's scale_factor or add_offset; save its unpacked values");
    if (element_count(shape) == 0) return {.type = type, .shape = shape};

    const Handle data = hdf5::open_array(file_, path);
    const Handle stored(H5Dget_type(data), file_, path);
    require_plain_meaning(stored, type, path);
    hdf5::require_stored_values(data, path);
    const auto read_as = [&](ElementType held, hid_t in_memory) {
        Array array{.type = held, .shape = shape};
        array.bytes.resize(array.count() * size_of(held));
        if (H5Dread(data, in_memory, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.bytes.data()) < 0) fail_to_read(file_, path);
        if (is_from_matlab(path)) reorder_from_column_major(array);
        return array;
    };
    if (is_opaque_pair(stored)) return read_as(type, stored);
    if (converts_faithfully(stored, type)) {
        Array array = read_as(type, native_type(type));
        if (!may_have_overflowed(array, stored)) return array;
    }
    const ElementType lossless = lossless_type(stored);
    return checked_conversion(read_as(lossless, native_type(lossless)), type, path);
}

std::vector<std::string> Hdf5File::attribute_names(const std::string& object) const {
    std::vector<std::string> names;
    const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    const herr_t walked =
        H5Aiterate_by_name(file_, object.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names, H5P_DEFAULT);
    if (walked < 0) fail_to_read(file_, holder_name(object));
    return names;
}

std::optional<std::string> Hdf5File::text(const std::string& object, const std::string& name) const {
    return with_attribute(file_, object, name, [&](hid_t attribute, hid_t type) -> std::optional<std::string> {
        if (H5Tget_class(type) != H5T_STRING) return std::nullopt;
        if (H5Tis_variable_str(type) > 0) {
            char* held = nullptr;
            if (H5Aread(attribute, type, static_cast<void*>(&held)) < 0) fail_to_read(file_, name);
            std::string value = held == nullptr ? "" : held;
            H5free_memory(held);
            return value;
        }
        std::vector<char> letters(H5Tget_size(type) + 1);
        if (H5Aread(attribute, type, letters.data()) < 0) fail_to_read(file_, name);
        return letters.data();
    });
}

std::optional<double> Hdf5File::number(const std::string& object, const std::string& name) const {
    return with_attribute(file_, object, name, [&](hid_t attribute, hid_t type) -> std::optional<double> {
        double value = 0;
        if (!is_numeric(type)) return std::nullopt;
        if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) < 0) fail_to_read(file_, name);
        return value;
    });
}

void Hdf5File::make_group(const std::string& path) {
    if (has(path)) return;
    const std::string parent = path.substr(0, path.rfind('/'));
    if (!parent.empty()) make_group(parent);
    const Handle creation(timeless(H5P_GROUP_CREATE), "cannot write " + path);
    const Handle group(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT), "cannot write " + path);
}

void Hdf5File::write_array(const std::string& path, const Array& array) {
    const std::string failure = "cannot write " + path;
    make_group(path.substr(0, path.rfind('/')));
    const std::vector<hsize_t> extents(array.shape.begin(), array.shape.end());
    const int rank = static_cast<int>(extents.size());
    const Handle space(H5Screate_simple(rank, extents.data(), nullptr), failure);
    const Handle creation(timeless(H5P_DATASET_CREATE), failure);
    if (rank == 0 || array.count() == 0) {
        H5Pset_layout(creation, H5D_COMPACT);  // Within the header, and so under its checksum.
    } else {
        H5Pset_chunk(creation, rank, chunk_for(extents).data());
        H5Pset_fletcher32(creation);
    }
    const hid_t type = native_type(array.type);
    const Handle data(H5Dcreate2(file_, path.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT), failure);
    if (array.count() == 0) return;
    if (H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.bytes.data()) < 0) fail(failure);
    if (H5Dflush(data) < 0) fail(failure);
}

void Hdf5File::set_text(const std::string& object, const std::string& name, const std::string& value) {
    // Of fixed length: the heap that holds the other kind has no checksum.
    const Handle type(H5Tcopy(H5T_C_S1), "cannot write " + name);
    H5Tset_size(type, value.size() + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    set_attribute(file_, object, name, type, value.c_str());
}

void Hdf5File::set_number(const std::string& object, const std::string& name, double value) {
    set_attribute(file_, object, name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5File::set_integer(const std::string& object, const std::string& name, std::int64_t value) {
    set_attribute(file_, object, name, H5T_NATIVE_INT64, &value);
}

}  // namespace kgrade
