#pragma once

#include <memory>

namespace arm_compute {
namespace misc {

template <class T>
class ICloneable {
 public:
  virtual ~ICloneable() = default;
  virtual std::unique_ptr<T> clone() const = 0;
};

}  // namespace misc
}  // namespace arm_compute
