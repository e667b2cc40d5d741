#include "core/pages.hpp"

#include <cstdint>
#include <cstdlib>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace junco {

Buffer allocate_resident(std::size_t bytes) {
  Buffer buffer = allocate(bytes);
#ifdef MADV_POPULATE_WRITE
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (bytes >= 8 * page) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(buffer.get()) % page;
    // It fails before Linux 5.14, and the pages then come one by one.
    madvise(buffer.get() + skipped, (bytes - skipped) / page * page, MADV_POPULATE_WRITE);
  }
#endif
  return buffer;
}

void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace junco
