// The interface of libwb, on which ECE408's and the GPU Teaching Kit's labs are built. It needs no library, and C++11.
//
// Under `kgrade check` and `kgrade grade`, wbImport gives the case's inputs and wbSolution hands the output to the
// judge. Anywhere else they use the files that the command line names.
#ifndef KGRADE_WB_H
#define KGRADE_WB_H

// Programs rely on this header for all of these.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <exception>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

using std::exception;
using std::string;
using std::stringstream;
using std::vector;

// A finding in one of these then names the caller's line.
#define KGRADE_WB_INLINE inline __attribute__((always_inline))

typedef bool wbBool;
typedef float wbReal_t;
#define wbTrue true
#define wbFalse false

#define wbMalloc(bytes) malloc(bytes)
#define wbFree(pointer) free(pointer)
#define wbNewArray(type, count) (static_cast<type*>(malloc(sizeof(type) * (count))))

#ifdef WB_DEBUG
#define wbAssert(condition, ...) assert(condition)
#else
#define wbAssert(...)
#endif

// The command line.

struct wbArg_t {
    int inputCount;
    char** inputFiles;
    char* outputFile;
    char* expectedOutput;
    char* type;
};

/// Takes `-i IN0,IN1 -e EXPECTED -o OUT -t TYPE`, or else the inputs and then the expected file, with no flags.
inline wbArg_t wbArg_read(int argc, char** argv) {
    wbArg_t args = {};
    std::vector<char*> inputs;
    const bool has_flags = argc > 1 && argv[1][0] == '-';
    for (int at = 1; at < argc; ++at) {
        const std::string word = argv[at];
        const bool is_last = at + 1 == argc;
        if (!has_flags && is_last && at > 1) {
            args.expectedOutput = argv[at];
        } else if (!has_flags) {
            inputs.push_back(argv[at]);
        } else if (is_last) {
            fprintf(stderr, "wbArg_read: %s needs a value\n", argv[at]);
        } else if (word == "-i") {
            std::istringstream list(argv[++at]);
            for (std::string path; std::getline(list, path, ',');) inputs.push_back(strdup(path.c_str()));
        } else if (word == "-e") {
            args.expectedOutput = argv[++at];
        } else if (word == "-o") {
            args.outputFile = argv[++at];
        } else if (word == "-t") {
            args.type = argv[++at];
        } else if (word == "-s") {
            ++at;
        } else {
            fprintf(stderr, "wbArg_read: %s is none of -i, -e, -o and -t\n", argv[at]);
        }
    }
    args.inputCount = static_cast<int>(inputs.size());
    args.inputFiles = wbNewArray(char*, inputs.size() + 1);
    std::copy(inputs.begin(), inputs.end(), args.inputFiles);
    return args;
}

inline int wbArg_getInputCount(wbArg_t args) { return args.inputCount; }
inline char* wbArg_getOutputFile(wbArg_t args) { return args.outputFile; }
inline char* wbArg_getExpectedOutputFile(wbArg_t args) { return args.expectedOutput; }
inline char* wbArg_getType(wbArg_t args) { return args.type; }

/// Null if there is no such input.
inline char* wbArg_getInputFile(wbArg_t args, int index) {
    return index >= 0 && index < args.inputCount ? args.inputFiles[index] : nullptr;
}

// Images. A sample is from 0 to 1, and lies at (y * width + x) * channels + channel.

#define wbImage_channels 3

struct st_wbImage_t {
    int width;
    int height;
    int channels;
    int pitch;
    float* data;
};
typedef st_wbImage_t* wbImage_t;

// A program may assign to what a getter gives.
inline int& wbImage_getWidth(wbImage_t image) { return image->width; }
inline int& wbImage_getHeight(wbImage_t image) { return image->height; }
inline int& wbImage_getChannels(wbImage_t image) { return image->channels; }
inline int& wbImage_getPitch(wbImage_t image) { return image->pitch; }
inline float*& wbImage_getData(wbImage_t image) { return image->data; }
inline void wbImage_setWidth(wbImage_t image, int width) { image->width = width; }
inline void wbImage_setHeight(wbImage_t image, int height) { image->height = height; }
inline void wbImage_setChannels(wbImage_t image, int channels) { image->channels = channels; }
inline void wbImage_setPitch(wbImage_t image, int pitch) { image->pitch = pitch; }
inline void wbImage_setData(wbImage_t image, float* data) { image->data = data; }

/// The image owns `data`, which must come from malloc.
inline wbImage_t wbImage_new(int width, int height, int channels, float* data) {
    wbImage_t image = wbNewArray(st_wbImage_t, 1);
    *image = st_wbImage_t{width, height, channels, width * channels, data};
    return image;
}

inline wbImage_t wbImage_new(int width, int height, int channels = wbImage_channels) {
    return wbImage_new(width, height, channels, wbNewArray(float, static_cast<size_t>(width) * height * channels));
}

inline void wbImage_delete(wbImage_t image) {
    if (image != nullptr) free(image->data);
    free(image);
}

// Inputs and the output.

namespace kgrade_wb {

/// What a program holds an element as: a float, an int or a byte.
enum Kind { real, integer, text };

/// An image's rows and columns are its height and its width.
struct Extents {
    int rank;  ///< How many of the others the program gives or asks for.
    int rows;
    int columns;
    int channels;
};

inline Kind kind_named(const char* name) {
    if (strcmp(name, "Real") == 0) return real;
    return strcmp(name, "Text") == 0 ? text : integer;
}

}  // namespace kgrade_wb

// Each defines `import`, `import_flag`, `solution` and `write` in that namespace.
#ifdef KGRADE_JUDGES_LIBWB
#include "wb_judged.h"
#else
#include "wb_files.h"
#endif

/// What any wbImport returns comes from malloc.
KGRADE_WB_INLINE void* wbImport(const char* path, int* rows, int* columns, const char* kind) {
    kgrade_wb::Extents extents = {columns == nullptr ? 1 : 2, 0, 0, 0};
    void* data = kgrade_wb::import(path, kgrade_wb::kind_named(kind), extents);
    if (rows != nullptr) *rows = extents.rows;
    if (columns != nullptr) *columns = extents.columns;
    return data;
}

KGRADE_WB_INLINE void* wbImport(const char* path, int* rows, const char* kind) {
    return wbImport(path, rows, nullptr, kind);
}

KGRADE_WB_INLINE float* wbImport(const char* path, int* rows, int* columns) {
    return static_cast<float*>(wbImport(path, rows, columns, "Real"));
}

KGRADE_WB_INLINE float* wbImport(const char* path, int* rows) {
    return static_cast<float*>(wbImport(path, rows, nullptr, "Real"));
}

KGRADE_WB_INLINE wbImage_t wbImport(const char* path) {
    kgrade_wb::Extents extents = {3, 0, 0, 0};
    float* data = static_cast<float*>(kgrade_wb::import(path, kgrade_wb::real, extents));
    return wbImage_new(extents.columns, extents.rows, extents.channels, data);
}

KGRADE_WB_INLINE wbImage_t wbPPM_import(const char* path) { return wbImport(path); }

KGRADE_WB_INLINE int wbImport_flag(const char* path) { return kgrade_wb::import_flag(path); }

KGRADE_WB_INLINE bool wbSolution(wbArg_t args, const void* data, int rows) {
    return kgrade_wb::solution(args, data, {1, rows, 1, 1});
}

KGRADE_WB_INLINE bool wbSolution(wbArg_t args, const void* data, int rows, int columns) {
    return kgrade_wb::solution(args, data, {2, rows, columns, 1});
}

KGRADE_WB_INLINE bool wbSolution(wbArg_t args, wbImage_t image) {
    return kgrade_wb::solution(args, image->data, {3, image->height, image->width, image->channels});
}

template <class Element>
void wbExport(const char* path, const Element* data, int rows, int columns = 1) {
    kgrade_wb::write(path, data, {2, rows, columns, 1});
}

inline void wbExport(const char* path, wbImage_t image) {
    kgrade_wb::write(path, image->data, {3, image->height, image->width, image->channels});
}

// Logs and timers. A level or a kind is a bare word, which is pasted since a program may define DEBUG or ERROR.

enum wbLogLevel_t {
    wbLogLevel_OFF,
    wbLogLevel_FATAL,
    wbLogLevel_ERROR,
    wbLogLevel_WARN,
    wbLogLevel_INFO,
    wbLogLevel_DEBUG,
    wbLogLevel_TRACE
};

enum wbTimerKind_t {
    wbTimerKind_Generic,
    wbTimerKind_IO,
    wbTimerKind_GPU,
    wbTimerKind_Copy,
    wbTimerKind_Driver,
    wbTimerKind_CopyAsync,
    wbTimerKind_Compute,
    wbTimerKind_CPUGPUOverlap
};

namespace kgrade_wb {

inline void print() { std::cout << std::endl; }

template <class Part>
const Part& shown(const Part& part) {
    return part;
}

inline const char* shown(bool part) { return part ? "True" : "False"; }

template <class First, class... Rest>
void print(const First& first, const Rest&... rest) {
    std::cout << shown(first);
    print(rest...);
}

template <class... Parts>
void log(wbLogLevel_t level, const Parts&... parts) {
    if (level != wbLogLevel_OFF) print(parts...);
}

/// libwb's plain output shows no timer either.
template <class... Parts>
void timer(wbTimerKind_t, const Parts&...) {}

}  // namespace kgrade_wb

#define wbLog(level, ...) kgrade_wb::log(wbLogLevel_##level, __VA_ARGS__)
#define wbTime_start(kind, ...) kgrade_wb::timer(wbTimerKind_##kind, __VA_ARGS__)
#define wbTime_stop(kind, ...) kgrade_wb::timer(wbTimerKind_##kind, __VA_ARGS__)

/// Sorts the rows longest first. Entry j of sorted row r then lies at (*column_starts)[j] + r, and that row was row
/// (*order)[r]. The five arrays come from malloc.
inline void CSRToJDS(int rows, const int* row_starts, const int* columns, const float* values, int** order,
                     int** lengths, int** column_starts, int** jds_columns, float** jds_values) {
    const auto length_of = [=](int row) { return row_starts[row + 1] - row_starts[row]; };
    int longest = 0;
    for (int row = 0; row < rows; ++row) longest = std::max(longest, length_of(row));

    // A counting sort: the rows that are longer than j come before any of length j.
    std::vector<int> longer_than(longest + 1);
    for (int row = 0; row < rows; ++row) {
        for (int entry = 0; entry < length_of(row); ++entry) ++longer_than[entry];
    }
    *column_starts = wbNewArray(int, longest);
    int entries = 0;
    for (int entry = 0; entry < longest; ++entry) {
        (*column_starts)[entry] = entries;
        entries += longer_than[entry];
    }

    *order = wbNewArray(int, rows);
    *lengths = wbNewArray(int, rows);
    *jds_columns = wbNewArray(int, entries);
    *jds_values = wbNewArray(float, entries);
    for (int row = 0; row < rows; ++row) {
        const int place = longer_than[length_of(row)]++;
        (*order)[place] = row;
        (*lengths)[place] = length_of(row);
        for (int entry = 0; entry < length_of(row); ++entry) {
            (*jds_columns)[(*column_starts)[entry] + place] = columns[row_starts[row] + entry];
            (*jds_values)[(*column_starts)[entry] + place] = values[row_starts[row] + entry];
        }
    }
}

// A program that asks for it gets device memory that starts as zeros, and Thrust.
#if defined(WB_USE_CUDA) && defined(__CUDACC__)
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>

template <class Element>
KGRADE_WB_INLINE cudaError_t wbCUDAMalloc(Element** pointer, size_t bytes) {
    const cudaError_t error = cudaMalloc(pointer, bytes);
    return error == cudaSuccess ? cudaMemset(*pointer, 0, bytes) : error;
}
#define cudaMalloc wbCUDAMalloc
#endif

#endif
