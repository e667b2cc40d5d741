#include "support/guarded.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

namespace junco::test {

Tensor guarded_junk(const TensorType& type, Guard guard) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t usable = (type.bytes() + page - 1) / page * page;
  const std::size_t mapped = usable + 2 * page;
  void* mapping = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  const std::shared_ptr<void> owner(mapping, [mapped](void* start) { munmap(start, mapped); });

  std::byte* first = static_cast<std::byte*>(mapping) + page;
  // qemu refuses an empty range.
  if (usable > 0 && mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "mprotect");
  }
  void* data = guard == Guard::before ? first : first + usable - type.bytes();
  std::memset(data, 0xff, type.bytes());
  return Tensor::view(type, data, owner);
}

Tensor guarded_copy(const Tensor& tensor, Guard guard) {
  Tensor copy = guarded_junk(tensor.type(), guard);
  std::memcpy(copy.mutable_data(), tensor.data(), tensor.bytes());
  return copy;
}

}  // namespace junco::test
