#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "junco/tensor.hpp"

namespace junco::runtime {

/// What a session keeps between runs. A run writes `next`, so one that fails changes nothing.
struct State {
  State() = default;
  explicit State(const std::vector<Tensor>& initial) {
    for (const Tensor& tensor : initial) {
      current.push_back(tensor.clone());
      next.emplace_back(tensor.type());
    }
  }

  void assign(std::span<const Tensor> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i].bytes() == 0) continue;
      std::memcpy(current[i].mutable_data(), values[i].data(), values[i].bytes());
    }
  }

  std::vector<Tensor> current;
  std::vector<Tensor> next;
};

}  // namespace junco::runtime
