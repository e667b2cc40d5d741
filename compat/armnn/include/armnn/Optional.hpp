#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "armnn/Exceptions.hpp"

namespace armnn {

struct EmptyOptional {};
struct ConstructInPlace {
  explicit ConstructInPlace() = default;
};
#define CONSTRUCT_IN_PLACE \
  armnn::ConstructInPlace {}

/// std::optional for C++14.
template <class T>
class Optional {
 public:
  Optional() noexcept {}
  Optional(EmptyOptional) noexcept {}
  Optional(const T& value) { construct(value); }
  template <class... Arguments>
  explicit Optional(ConstructInPlace, Arguments&&... arguments) {
    construct(std::forward<Arguments>(arguments)...);
  }
  Optional(const Optional& other) {
    if (other.has_value_) construct(other.value_);
  }
  Optional& operator=(const Optional& other) {
    if (this == &other) return *this;
    reset();
    if (other.has_value_) construct(other.value_);
    return *this;
  }
  ~Optional() { reset(); }

  bool has_value() const noexcept { return has_value_; }
  explicit operator bool() const noexcept { return has_value_; }
  const T& value() const {
    if (!has_value_) throw BadOptionalAccessException("the Optional has no value");
    return value_;
  }
  T& value() { return const_cast<T&>(static_cast<const Optional&>(*this).value()); }
  void reset() {
    if (has_value_) value_.~Stored();
    has_value_ = false;
  }

  bool operator==(const Optional& other) const {
    return has_value_ == other.has_value_ && (!has_value_ || value_ == other.value_);
  }

 private:
  using Stored = std::remove_const_t<T>;

  template <class... Arguments>
  void construct(Arguments&&... arguments) {
    new (std::addressof(value_)) Stored(std::forward<Arguments>(arguments)...);
    has_value_ = true;
  }

  union {
    Stored value_;
  };
  bool has_value_ = false;
};

template <class T>
class Optional<T&> {
 public:
  Optional() = default;
  Optional(EmptyOptional) noexcept {}
  Optional(T& value) noexcept : value_(std::addressof(value)) {}

  bool has_value() const noexcept { return value_ != nullptr; }
  explicit operator bool() const noexcept { return has_value(); }
  T& value() const {
    if (!has_value()) throw BadOptionalAccessException("the Optional has no value");
    return *value_;
  }
  void reset() { value_ = nullptr; }

 private:
  T* value_ = nullptr;
};

template <class T, class... Arguments>
Optional<T> MakeOptional(Arguments&&... arguments) {
  return Optional<T>(ConstructInPlace{}, std::forward<Arguments>(arguments)...);
}

}  // namespace armnn
