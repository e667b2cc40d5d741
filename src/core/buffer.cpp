#include "core/buffer.hpp"

#include <new>
#include <utility>

#include "core/budget.hpp"
#include "core/poison.hpp"
#include "core/resources.hpp"
#include "core/spare_pages.hpp"

namespace junco {

Charge::Charge(std::size_t bytes) {
  const Budget* budget = Budget::current();
  if (budget == nullptr || budget->account() == nullptr) return;
  budget->check_room(bytes);
  account_ = budget->account()->shared_from_this();
  bytes_ = bytes;
  account_->held += bytes;
}

Charge& Charge::operator=(Charge&& other) noexcept {
  Charge taken(std::move(other));
  std::swap(account_, taken.account_);
  std::swap(bytes_, taken.bytes_);
  return *this;
}

Charge::~Charge() {
  if (account_) account_->held -= bytes_;
}

void FreeBuffer::operator()(std::byte* bytes) {
  if (!slab) ::operator delete(bytes, std::align_val_t{buffer_alignment});
  *this = {};
}

Buffer allocate(std::size_t bytes) {
  Charge charge(bytes);
  // The system may promise what it lacks, and then end the process for using it.
  constexpr std::size_t worth_asking = 1 << 28;
  if (bytes > worth_asking && bytes > usable_memory()) throw std::bad_alloc();
  // The heap would keep a large buffer's pages once it is freed. AddressSanitizer guards only the
  // heap.
  constexpr std::size_t least_mapped_bytes = 64 << 10;
  if (bytes >= least_mapped_bytes && !poisons_memory) {
    if (const std::shared_ptr<std::byte> pages = borrow_pages(bytes)) {
      return {pages.get(), {std::move(charge), pages}};
    }
    release_spare_pages();  // they may be what the heap lacks
  }
  void* memory = ::operator new(bytes, std::align_val_t{buffer_alignment});
  return {static_cast<std::byte*>(memory), {std::move(charge)}};
}

}  // namespace junco
