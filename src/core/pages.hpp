#pragma once

#include <cstddef>

#include "core/buffer.hpp"

namespace junco {

/// Like `allocate`, for memory that is about to be written in full. Linux maps its pages in one
/// call, which takes a quarter less time than a fault for each.
Buffer allocate_resident(std::size_t bytes);

/// Returns the heap's free pages to the system, where the C library would keep them.
void trim_heap();

}  // namespace junco
