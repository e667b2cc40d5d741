#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <memory>

#include "arm_compute/core/ITensorInfo.h"

namespace arm_compute {

/// What functions read and write. Derive from it to give them memory of your own.
class ITensor {
 public:
  virtual ~ITensor() = default;
  virtual ITensorInfo* info() const = 0;
  virtual ITensorInfo* info() = 0;
  /// Null until the tensor has memory.
  virtual uint8_t* buffer() const = 0;
  /// The bytes at `buffer()`, where that is known. This one is Junco's own.
  virtual size_t capacity() const { return std::numeric_limits<size_t>::max(); }

  uint8_t* ptr_to_element(const Coordinates& position) const;
  /// Takes the elements of a tensor that has this element size and no greater extent.
  void copy_from(const ITensor& source);
  void print(std::ostream& stream, const IOFormatInfo& format = {}) const;

  /// False once a function has taken a copy of these weights, so that they may be freed.
  bool is_used() const { return is_used_; }
  void mark_as_unused() const { is_used_ = false; }
  void mark_as_used() const { is_used_ = true; }
  /// Expires when this object is destroyed. This one is Junco's own.
  std::weak_ptr<const void> lifetime() const { return lifetime_.token; }

 private:
  /// Stays with its object when that is copied or moved.
  struct Lifetime {
    Lifetime() = default;
    Lifetime(const Lifetime&) noexcept {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
    Lifetime& operator=(const Lifetime&) noexcept { return *this; }
    std::shared_ptr<const void> token = std::make_shared<char>();
  };

  Lifetime lifetime_;
  mutable bool is_used_ = true;
};

using IImage = ITensor;

}  // namespace arm_compute
