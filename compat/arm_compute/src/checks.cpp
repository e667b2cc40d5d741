#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "arm_compute/core/Validate.h"
#include "arm_compute/src/data_type.hpp"

namespace arm_compute::detail::checks {
namespace {

constexpr const char* null_tensor = "a tensor is null";

template <class T>
std::string one_of(Subject subject, const char* what, T (ITensorInfo::*property)() const,
                   std::initializer_list<T> allowed, const std::string& (*name_of)(T)) {
  if (subject.info == nullptr) return null_tensor;
  const T value = (subject.info->*property)();
  if (std::ranges::count(allowed, value) > 0) return {};
  std::vector<std::string> names;
  for (const T choice : allowed) names.push_back(name_of(choice));
  return fmt::format("the {} is {}, and must be {}", what, name_of(value), join(names, " or "));
}

/// Compares the tensors by a text that each gives.
template <class Text>
std::string all_alike(Subjects subjects, const char* what, const Text& text) {
  for (const Subject subject : subjects) {
    if (subject.info == nullptr) return null_tensor;
    const std::string first = text(*subjects.begin()->info);
    const std::string own = text(*subject.info);
    if (own != first) return fmt::format("the {} differ: {} and {}", what, first, own);
  }
  return {};
}

}  // namespace

std::string data_type(Subject subject, std::initializer_list<DataType> allowed) {
  return one_of(subject, "data type", &ITensorInfo::data_type, allowed, string_from_data_type);
}

std::string data_type(Subject subject, size_t channels, std::initializer_list<DataType> allowed) {
  std::string fault = data_type(subject, allowed);
  if (!fault.empty() || subject.info->num_channels() == channels) return fault;
  return fmt::format("there are {} channels, not {}", subject.info->num_channels(), channels);
}

std::string data_layout(Subject subject, std::initializer_list<DataLayout> allowed) {
  return one_of(subject, "layout", &ITensorInfo::data_layout, allowed, string_from_data_layout);
}

std::string format(Subject subject, std::initializer_list<Format> allowed) {
  return one_of(subject, "format", &ITensorInfo::format, allowed, string_from_format);
}

std::string matrix(Subject subject) {
  if (subject.info == nullptr) return null_tensor;
  const size_t rank = subject.info->num_dimensions();
  return rank == 2 ? "" : fmt::format("there are {} dimensions, not 2", rank);
}

std::string same_data_types(Subjects subjects) {
  return all_alike(subjects, "data types",
                   [](const ITensorInfo& info) { return string_from_data_type(info.data_type()); });
}

std::string same_data_layouts(Subjects subjects) {
  return all_alike(subjects, "layouts", [](const ITensorInfo& info) {
    return string_from_data_layout(info.data_layout());
  });
}

std::string same_quantization(Subjects subjects) {
  const ITensorInfo* first = subjects.begin()->info;
  if (first != nullptr && !is_data_type_quantized(first->data_type())) return {};
  return all_alike(subjects, "quantizations", [](const ITensorInfo& info) {
    return fmt::format("{} with scales {} and offsets {}", string_from_data_type(info.data_type()),
                       info.quantization_info().scale(), info.quantization_info().offset());
  });
}

std::string static_shapes(Subjects subjects) {
  const auto is_dynamic = [](Subject given) { return given.info && given.info->is_dynamic(); };
  return std::ranges::any_of(subjects, is_dynamic) ? "a shape is dynamic" : "";
}

std::string same_shapes_from(size_t first_dimension, Subjects subjects) {
  return all_alike(subjects, "shapes", [&](const ITensorInfo& info) {
    TensorShape compared(1U);
    for (size_t i = first_dimension; i < MAX_DIMS && compared.total_size() > 0; ++i) {
      compared.set(i, info.dimension(i));
    }
    return text_of(compared);
  });
}

std::string same_windows(const Window& a, const Window& b) {
  return a == b ? "" : "the windows differ";
}

std::string subwindow(const Window& whole, const Window& part) {
  for (size_t i = 0; i < MAX_DIMS; ++i) {
    const int skipped = part[i].start() - whole[i].start();
    const int step = whole[i].step();
    if (skipped < 0 || part[i].end() > whole[i].end() || part[i].step() != step ||
        (step != 0 && skipped % step != 0)) {
      return fmt::format("in dimension {}, the window is no part of the whole", i);
    }
  }
  return {};
}

std::string configured(const IKernel* kernel) {
  return kernel != nullptr && kernel->is_window_configured() ? "" : "the kernel is not configured";
}

}  // namespace arm_compute::detail::checks
