#pragma once

#include <cstddef>
#include <memory>

// Large buffers are mapped by themselves, so that freeing one returns it to the system whatever
// lies around it. But new pages cost more than filling them does, and a model's outputs are
// allocated on every run. So freed pages are kept as *spares* for the next buffer of about that
// size. A decoder's cache of 500 KiB gets 1000 KiB of addresses, and the same pages serve call
// after call until it outgrows them.
//
// The process keeps at most `spare_limit()` bytes in 512 spares. One that 1024 buffers in a row
// have not wanted is returned. No thread ever waits for another here.

namespace junco {

/// Pages for so many bytes, with any contents. Null if the system refuses.
std::shared_ptr<std::byte> borrow_pages(std::size_t bytes);

/// For the end of a load, or of the packing of weights, whose buffers will not be asked for again.
/// Returns the spares to the system. The pages now in use will go straight there too.
void release_spare_pages() noexcept;

/// 128 MiB, or a sixteenth of the usable memory if that is less.
std::size_t spare_limit();

}  // namespace junco
