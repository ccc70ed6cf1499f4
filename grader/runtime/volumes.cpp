// Allocations, copies and fills in three dimensions. Each is made of those in two.
#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

bool is_empty(cudaExtent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

/// One side of a copy, or what a fill covers.
struct Volume {
    cudaPitchedPtr memory;
    cudaPos corner;

    [[nodiscard]] char* slice(std::size_t index) const {
        const std::size_t rows = (corner.z + index) * memory.ysize + corner.y;
        return static_cast<char*>(memory.ptr) + rows * memory.pitch + corner.x;
    }

    /// A lone slice need not state its height.
    [[nodiscard]] bool holds(cudaExtent extent) const {
        const bool is_open_ended = memory.ysize == 0 && corner.z == 0 && extent.depth == 1;
        return corner.x + extent.width <= memory.pitch && (is_open_ended || corner.y + extent.height <= memory.ysize);
    }

    /// Whether the extent's rows, or its slices, would run into each other here.
    [[nodiscard]] bool is_too_tight_for(cudaExtent extent) const {
        return extent.width > memory.pitch || (extent.depth > 1 && extent.height > memory.ysize);
    }

    [[nodiscard]] bool has_whole_slices(cudaExtent extent) const { return extent.height == memory.ysize; }
};

/// `rows(first slice, height)` does one piece. Whole slices follow each other as their rows do, and so make one.
template <class Rows>
cudaError_t for_each_piece(cudaExtent extent, bool whole_slices, Rows rows) {
    if (whole_slices) return rows(0, extent.height * extent.depth);
    for (std::size_t slice = 0; slice < extent.depth; ++slice) {
        const cudaError_t error = rows(slice, extent.height);
        if (error != cudaSuccess) return error;
    }
    return cudaSuccess;
}

/// `copy` takes the arguments of cudaMemcpy2D.
template <class Copy>
cudaError_t copy_volume(const cudaMemcpy3DParms* job, Copy copy) {
    if (job == nullptr) return record_error(cudaErrorInvalidValue);
    if (job->srcArray != nullptr || job->dstArray != nullptr) report(wire::HostFault::unsupported_call);
    const cudaExtent extent = job->extent;
    if (is_empty(extent)) return cudaSuccess;
    const Volume to{job->dstPtr, job->dstPos};
    const Volume from{job->srcPtr, job->srcPos};
    if (to.memory.ptr == nullptr || from.memory.ptr == nullptr) return record_error(cudaErrorInvalidValue);
    if (to.is_too_tight_for(extent) || from.is_too_tight_for(extent)) return record_error(cudaErrorInvalidPitchValue);
    if (!to.holds(extent) || !from.holds(extent)) return record_error(cudaErrorInvalidValue);

    const bool whole_slices = to.has_whole_slices(extent) && from.has_whole_slices(extent);
    return for_each_piece(extent, whole_slices, [&](std::size_t slice, std::size_t height) {
        return copy(to.slice(slice), to.memory.pitch, from.slice(slice), from.memory.pitch, extent.width, height,
                    job->kind);
    });
}

/// `fill` takes the arguments of cudaMemset2D.
template <class Fill>
cudaError_t fill_volume(cudaPitchedPtr memory, int value, cudaExtent extent, Fill fill) {
    if (is_empty(extent)) return cudaSuccess;
    const Volume to{memory, {0, 0, 0}};
    if (!to.holds(extent)) return record_error(cudaErrorInvalidValue);
    return for_each_piece(extent, to.has_whole_slices(extent), [&](std::size_t slice, std::size_t height) {
        return fill(to.slice(slice), memory.pitch, value, extent.width, height);
    });
}

}  // namespace
}  // namespace kgrade::runtime

using namespace kgrade::runtime;

extern "C" {

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
    KGRADE_API_CALL;
    if (memory == nullptr) return record_error(cudaErrorInvalidValue);
    memory->xsize = extent.width;
    memory->ysize = extent.height;
    return cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* job) {
    KGRADE_API_CALL;
    return copy_volume(job, cudaMemcpy2D);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* job, cudaStream_t stream) {
    KGRADE_API_CALL;
    return copy_volume(job, [&](auto... arguments) { return cudaMemcpy2DAsync(arguments..., stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent extent) {
    KGRADE_API_CALL;
    return fill_volume(memory, value, extent, cudaMemset2D);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent extent, cudaStream_t stream) {
    KGRADE_API_CALL;
    return fill_volume(memory, value, extent,
                       [&](auto... arguments) { return cudaMemset2DAsync(arguments..., stream); });
}

}  // extern "C"
