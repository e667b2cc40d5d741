#pragma once

#include <cstddef>

// Tells AddressSanitizer which parts of one allocation are in use. Otherwise it does nothing.

#if defined(__SANITIZE_ADDRESS__)
#define JUNCO_SANITIZES_ADDRESSES
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define JUNCO_SANITIZES_ADDRESSES
#endif
#endif

#ifdef JUNCO_SANITIZES_ADDRESSES
#include <sanitizer/asan_interface.h>
#endif

namespace junco {

#ifdef JUNCO_SANITIZES_ADDRESSES

constexpr bool poisons_memory = true;

inline void set_poisoned(const void* start, std::size_t bytes, bool is_poisoned) {
  (is_poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
}

#else

constexpr bool poisons_memory = false;

inline void set_poisoned(const void*, std::size_t, bool) {}

#endif

}  // namespace junco
