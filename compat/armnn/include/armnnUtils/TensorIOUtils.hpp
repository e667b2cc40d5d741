#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "armnn/Tensor.hpp"
#include "armnnUtils/TContainer.hpp"

// Each function takes a variant of vectors for each binding. It throws InvalidArgumentException if
// their number or the size of one is wrong.

namespace armnnUtils {
namespace detail {

template <class Tensors, class Containers>
Tensors bind_containers(const std::vector<armnn::BindingPointInfo>& bindings,
                        Containers& containers, bool are_inputs) {
  using Error = armnn::InvalidArgumentException;
  armnn::ConditionalThrowIfNotEqual<Error>("each binding needs one container", bindings.size(),
                                           containers.size());
  Tensors tensors;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const armnn::LayerBindingId id = bindings[i].first;
    armnn::TensorInfo info = bindings[i].second;
    if (are_inputs) info.SetConstant();
    const auto bind = [&](auto& elements) {
      armnn::ConditionalThrowIfNotEqual<Error, std::size_t>(
          "binding " + std::to_string(id) + " and its container differ in their elements",
          info.GetNumElements(), elements.size());
      tensors.push_back({id, {info, elements.data()}});
    };
    mapbox::util::apply_visitor(bind, containers[i]);
  }
  return tensors;
}

}  // namespace detail

template <class Container>
armnn::InputTensors MakeInputTensors(const std::vector<armnn::BindingPointInfo>& bindings,
                                     const std::vector<Container>& containers) {
  return detail::bind_containers<armnn::InputTensors>(bindings, containers, true);
}

template <class Container>
armnn::OutputTensors MakeOutputTensors(const std::vector<armnn::BindingPointInfo>& bindings,
                                       std::vector<Container>& containers) {
  return detail::bind_containers<armnn::OutputTensors>(bindings, containers, false);
}

}  // namespace armnnUtils
