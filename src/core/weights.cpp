#include "core/weights.hpp"

#include <cstring>

#include "core/fork.hpp"
#include "core/tensor.hpp"

namespace junco {
namespace {

/// The owner of a deferred tensor, which its copies share.
struct Loan {
  std::shared_ptr<Weights> weights;
  mutable std::mutex mutex;
  mutable std::shared_ptr<const Tensor> elements;
};

const Loan& as_loan(const std::shared_ptr<const void>& owner) {
  return *static_cast<const Loan*>(owner.get());
}

}  // namespace

const void* Tensor::deferred_data() const {
  const Loan& loan = as_loan(owner_);
  const ForkSafeLock lock(loan.mutex);
  if (!loan.elements) loan.elements = loan.weights->fetch();
  return loan.elements->data_;
}

Weights::Weights(const Tensor& elements, bool are_borrowed)
    : type_(elements.type()),
      kept_(std::make_shared<const Tensor>(elements)),
      fetched_(kept_),
      are_borrowed_(are_borrowed) {}

Weights::Weights(TensorType type, Recovery make)
    : type_(std::move(type)), recovery_(std::move(make)), are_borrowed_(true) {}

Tensor Weights::made_by(const TensorType& type, Recipe recipe) {
  constexpr std::size_t least_deferred_bytes = 1024;
  if (type.bytes() < least_deferred_bytes) {
    Tensor made = uninitialized_tensor(type);
    recipe.write(made.mutable_data());
    return made;
  }
  auto weights = std::make_shared<Weights>(type, recipe.write);
  weights->are_borrowed_ = false;
  weights->recipe_ = std::move(recipe);
  return defer(std::move(weights), type);
}

const Weights::Recipe* Weights::recipe_of(const Tensor& tensor) {
  const std::shared_ptr<Weights> weights = behind(tensor);
  return weights && weights->recipe_.write ? &weights->recipe_ : nullptr;
}

Tensor Weights::fetched(const Tensor& tensor) {
  const std::shared_ptr<Weights> weights = behind(tensor);
  if (!weights) return tensor;
  const std::shared_ptr<const Tensor> elements = weights->fetch();
  return Tensor::view(tensor.type(), elements->data(), elements);
}

Tensor Weights::defer(std::shared_ptr<Weights> weights, TensorType type) {
  const void* identity = weights.get();
  auto loan = std::make_shared<Loan>();
  loan->weights = std::move(weights);
  Tensor tensor = Tensor::view(std::move(type), identity, std::move(loan));
  tensor.is_deferred_ = true;
  return tensor;
}

std::shared_ptr<Weights> Weights::behind(const Tensor& tensor) {
  return tensor.is_deferred_ ? as_loan(tensor.owner_).weights : nullptr;
}

void Weights::lend(const Tensor& tensor, const std::function<void()>& read) {
  if (!tensor.is_deferred_ || as_loan(tensor.owner_).elements) return read();
  const Loan& loan = as_loan(tensor.owner_);
  loan.elements = loan.weights->peek();
  read();
  loan.elements.reset();
}

std::shared_ptr<const Tensor> Weights::fetch() {
  detach();
  return peek();
}

std::shared_ptr<const Tensor> Weights::peek() {
  const ForkSafeLock lock(mutex_);
  std::shared_ptr<const Tensor> elements = fetched_.lock();
  if (!elements) {
    elements = std::make_shared<const Tensor>(uninitialized_tensor(type_));
    recovery_(elements->mutable_data());
    fetched_ = elements;
  }
  return elements;
}

bool Weights::is_handed_over() {
  const ForkSafeLock lock(mutex_);
  return kept_ == nullptr && !are_borrowed_;
}

std::shared_ptr<const Weights::PartReader> Weights::part_reader() {
  if (const ForkSafeLock lock(mutex_); part_reader_) return part_reader_;
  const auto copy_part = [elements = fetch()](std::size_t offset, std::size_t bytes,
                                              std::byte* to) {
    std::memcpy(to, static_cast<const std::byte*>(elements->data()) + offset, bytes);
  };
  const ForkSafeLock lock(mutex_);
  if (!part_reader_) part_reader_ = std::make_shared<const PartReader>(copy_part);
  return part_reader_;
}

void Weights::hand_over(Recovery recovery, PartReader read_part) {
  const ForkSafeLock lock(mutex_);
  if (read_part) part_reader_ = std::make_shared<const PartReader>(std::move(read_part));
  recovery_ = std::move(recovery);
  kept_.reset();
  are_borrowed_ = false;
}

void Weights::detach() {
  const ForkSafeLock lock(mutex_);
  if (!are_borrowed_) return;
  const Tensor own = kept_ ? kept_->clone() : uninitialized_tensor(type_);
  if (!kept_) recovery_(own.mutable_data());
  fetched_ = kept_ = std::make_shared<const Tensor>(own);
  recovery_ = {};
  are_borrowed_ = false;
}

}  // namespace junco
