// Part of wb.h: inputs from the judge, and the output to it. kgrade's runtime defines the two functions.

extern "C" void* kgrade_wb_import(const char* path, int kind, int rank, int* rows, int* columns, int* channels);
extern "C" void kgrade_wb_solution(const void* data, int rank, int rows, int columns, int channels);

namespace kgrade_wb {

KGRADE_WB_INLINE void* import(const char* path, Kind kind, Extents& extents) {
    return kgrade_wb_import(path, kind, extents.rank, &extents.rows, &extents.columns, &extents.channels);
}

KGRADE_WB_INLINE int import_flag(const char* path) {
    Extents extents = {1, 0, 0, 0};
    int* values = static_cast<int*>(import(path, integer, extents));
    const int flag = extents.rows > 0 ? values[0] : 0;
    free(values);
    return flag;
}

/// The program is never told the verdict.
KGRADE_WB_INLINE bool solution(wbArg_t, const void* data, Extents extents) {
    kgrade_wb_solution(data, extents.rank, extents.rows, extents.columns, extents.channels);
    return true;
}

/// A submission can write no file.
inline void write(const char*, const void*, Extents) {}

}  // namespace kgrade_wb
