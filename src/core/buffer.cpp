#include "core/buffer.hpp"

#include <new>
#include <utility>

#include "core/budget.hpp"
#include "core/resources.hpp"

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
  void* memory = ::operator new(bytes, std::align_val_t{buffer_alignment});
  return {static_cast<std::byte*>(memory), {std::move(charge)}};
}

}  // namespace junco
