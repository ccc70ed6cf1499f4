// All of the program's managed and pinned memory. Each function is for use within an API call, unless it says
// otherwise.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/mirror.hpp"

namespace kgrade::runtime {

/// It replaces any registration of memory that was there before.
Mirror& add_mirror(std::unique_ptr<Mirror> mirror);
/// Frees it on the device too.
void remove_mirror(const Mirror& mirror);
/// For memory that is about to be freed, whether or not the program has unregistered it.
void remove_registrations(const void* start, std::uint64_t bytes);
/// After the device has been reset. Only variables remain.
void forget_mirrors();

/// The one that holds this address of the host's, or null.
Mirror* mirror_at(const void* host);
/// One that holds any of these bytes, or null.
Mirror* mirror_among(const void* host, std::uint64_t bytes);
/// For use anywhere: false as long as the program has had none.
bool has_had_mirrors();
/// Whether the address is just outside one, or in one that was freed.
bool is_near_mirror(std::uint64_t address);
/// The device has given these addresses out again.
void forget_freed_mirrors(wire::Span addresses);

/// Shares the pinned memory that a kernel's argument points to, and puts in the device's addresses.
void map_pointers_in(char* argument, std::uint64_t bytes);
/// Shares the pinned memory that data on its way to the device points to.
void share_what_is_named_in(const char* data, std::uint64_t bytes);

/// Before a launch, which may use any of them.
void lend_mirrors_to_device();
/// After the host has waited for the device.
void refresh_registrations();

// page_faults.cpp

/// From here on, a touch of a closed page opens it.
void serve_page_faults();

}  // namespace kgrade::runtime
