#pragma once

#include <initializer_list>
#include <string>

#include "arm_compute/core/IKernel.h"
#include "arm_compute/core/ITensor.h"
#include "arm_compute/core/Window.h"

// Each check has two macros. ARM_COMPUTE_ERROR_ON_... throws, in every kind of build, and
// ARM_COMPUTE_RETURN_ERROR_ON_... returns a Status. They take tensors and descriptions alike.

namespace arm_compute {
namespace detail {
namespace checks {

struct Subject {
  Subject(const ITensorInfo* description) : info(description) {}
  Subject(const ITensor* tensor) : info(tensor != nullptr ? tensor->info() : nullptr) {}
  const ITensorInfo* info;
};
using Subjects = std::initializer_list<Subject>;

// Each returns what is wrong, or nothing.
std::string data_type(Subject subject, std::initializer_list<DataType> allowed);
std::string data_type(Subject subject, size_t channels, std::initializer_list<DataType> allowed);
std::string data_layout(Subject subject, std::initializer_list<DataLayout> allowed);
std::string format(Subject subject, std::initializer_list<Format> allowed);
std::string matrix(Subject subject);
std::string same_data_types(Subjects subjects);
std::string same_data_layouts(Subjects subjects);
std::string same_quantization(Subjects subjects);
std::string static_shapes(Subjects subjects);
std::string same_shapes_from(size_t first_dimension, Subjects subjects);
std::string same_windows(const Window& a, const Window& b);
std::string subwindow(const Window& whole, const Window& part);
std::string configured(const IKernel* kernel);

template <class... Ts>
std::string same_shapes(Subject first, const Ts&... others) {
  return same_shapes_from(0, {first, others...});
}
template <class... Ts>
std::string same_shapes(unsigned int first_dimension, const Ts&... subjects) {
  return same_shapes_from(first_dimension, {subjects...});
}

template <class T, class... Others>
std::string same_dimensions(const Dimensions<T>& first, const Others&... others) {
  for (const bool is_same : {std::equal(first.begin(), first.end(), others.begin())...}) {
    if (!is_same) return "the dimensions differ";
  }
  return {};
}

}  // namespace checks
}  // namespace detail
}  // namespace arm_compute

#define JUNCO_ACL_CHECK(react, call)                                         \
  do {                                                                       \
    const std::string junco_acl_fault = ::arm_compute::detail::checks::call; \
    if (!junco_acl_fault.empty()) react(junco_acl_fault);                    \
  } while (false)
#define JUNCO_ACL_THROW_UNLESS(call) JUNCO_ACL_CHECK(ARM_COMPUTE_ERROR, call)
#define JUNCO_ACL_RETURN_UNLESS(call) JUNCO_ACL_CHECK(ARM_COMPUTE_RETURN_ERROR_MSG, call)

#define ARM_COMPUTE_ERROR_ON_DATA_TYPE_NOT_IN(tensor, ...) \
  JUNCO_ACL_THROW_UNLESS(data_type(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_DATA_TYPE_CHANNEL_NOT_IN(tensor, channels, ...) \
  JUNCO_ACL_THROW_UNLESS(data_type(tensor, channels, {__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_DATA_LAYOUT_NOT_IN(tensor, ...) \
  JUNCO_ACL_THROW_UNLESS(data_layout(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_FORMAT_NOT_IN(tensor, ...) \
  JUNCO_ACL_THROW_UNLESS(format(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_TENSOR_NOT_2D(tensor) JUNCO_ACL_THROW_UNLESS(matrix(tensor))
#define ARM_COMPUTE_ERROR_ON_DYNAMIC_SHAPE(...) JUNCO_ACL_THROW_UNLESS(static_shapes({__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_DATA_TYPES(...) \
  JUNCO_ACL_THROW_UNLESS(same_data_types({__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_DATA_LAYOUT(...) \
  JUNCO_ACL_THROW_UNLESS(same_data_layouts({__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_QUANTIZATION_INFO(...) \
  JUNCO_ACL_THROW_UNLESS(same_quantization({__VA_ARGS__}))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_SHAPES(...) \
  JUNCO_ACL_THROW_UNLESS(same_shapes(__VA_ARGS__))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_DIMENSIONS(...) \
  JUNCO_ACL_THROW_UNLESS(same_dimensions(__VA_ARGS__))
#define ARM_COMPUTE_ERROR_ON_MISMATCHING_WINDOWS(a, b) JUNCO_ACL_THROW_UNLESS(same_windows(a, b))
#define ARM_COMPUTE_ERROR_ON_INVALID_SUBWINDOW(whole, part) \
  JUNCO_ACL_THROW_UNLESS(subwindow(whole, part))
#define ARM_COMPUTE_ERROR_ON_UNCONFIGURED_KERNEL(kernel) JUNCO_ACL_THROW_UNLESS(configured(kernel))

#define ARM_COMPUTE_RETURN_ERROR_ON_DATA_TYPE_NOT_IN(tensor, ...) \
  JUNCO_ACL_RETURN_UNLESS(data_type(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_DATA_TYPE_CHANNEL_NOT_IN(tensor, channels, ...) \
  JUNCO_ACL_RETURN_UNLESS(data_type(tensor, channels, {__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_DATA_LAYOUT_NOT_IN(tensor, ...) \
  JUNCO_ACL_RETURN_UNLESS(data_layout(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_FORMAT_NOT_IN(tensor, ...) \
  JUNCO_ACL_RETURN_UNLESS(format(tensor, {__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_TENSOR_NOT_2D(tensor) JUNCO_ACL_RETURN_UNLESS(matrix(tensor))
#define ARM_COMPUTE_RETURN_ERROR_ON_DYNAMIC_SHAPE(...) \
  JUNCO_ACL_RETURN_UNLESS(static_shapes({__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_DATA_TYPES(...) \
  JUNCO_ACL_RETURN_UNLESS(same_data_types({__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_DATA_LAYOUT(...) \
  JUNCO_ACL_RETURN_UNLESS(same_data_layouts({__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_QUANTIZATION_INFO(...) \
  JUNCO_ACL_RETURN_UNLESS(same_quantization({__VA_ARGS__}))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_SHAPES(...) \
  JUNCO_ACL_RETURN_UNLESS(same_shapes(__VA_ARGS__))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_DIMENSIONS(...) \
  JUNCO_ACL_RETURN_UNLESS(same_dimensions(__VA_ARGS__))
#define ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_WINDOWS(a, b) \
  JUNCO_ACL_RETURN_UNLESS(same_windows(a, b))
#define ARM_COMPUTE_RETURN_ERROR_ON_INVALID_SUBWINDOW(whole, part) \
  JUNCO_ACL_RETURN_UNLESS(subwindow(whole, part))
#define ARM_COMPUTE_RETURN_ERROR_ON_UNCONFIGURED_KERNEL(kernel) \
  JUNCO_ACL_RETURN_UNLESS(configured(kernel))
