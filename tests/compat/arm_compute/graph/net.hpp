#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "arm_compute/graph.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {

using namespace graph::frontend;
using Accessor = graph::ITensorAccessorUPtr;
using graph::Activation;
using graph::GraphBuilder;
using graph::NodeID;

inline Accessor calling(std::function<bool(ITensor&)> function) {
  struct Calling : graph::ITensorAccessor {
    bool access_tensor(ITensor& tensor) override { return body(tensor); }
    std::function<bool(ITensor&)> body;
  };
  auto accessor = std::make_unique<Calling>();
  accessor->body = std::move(function);
  return accessor;
}

/// Checks that the graph asks for the shape and the type of `source`, and copies it.
inline Accessor from(const Tensor& source) {
  return calling([&](ITensor& tensor) {
    EXPECT_EQ(tensor.info()->tensor_shape(), source.info()->tensor_shape());
    EXPECT_EQ(tensor.info()->data_type(), source.info()->data_type());
    fill(tensor, stored_values(source));
    return true;
  });
}

/// Ends the run loop.
inline Accessor into(Values& stored) {
  return calling([&](ITensor& tensor) {
    stored = stored_values(tensor);
    return false;
  });
}

inline TensorDescriptor descriptor_of(const Tensor& tensor) {
  const ITensorInfo& info = *tensor.info();
  return {info.tensor_shape(), info.data_type(), info.quantization_info(), info.data_layout()};
}

/// A stream that starts with an input. It is a function, for the sake of values.hpp.
struct Net : IFunction {
  explicit Net(const Tensor& x, Target place = Target::NEON) : target(place) {
    stream << InputLayer(descriptor_of(x), from(x));
  }

  template <class T>
  Net& operator<<(T&& layer) {
    stream << std::forward<T>(layer);
    return *this;
  }

  /// A branch that is another input, or a constant.
  template <class Source = InputLayer>
  SubStream branch(const Tensor& tensor) {
    SubStream result(stream);
    result << Source(descriptor_of(tensor), from(tensor));
    return result;
  }

  /// Adds an output and finalizes. Each run then fills the tensor.
  Tensor& finish() {
    const TensorDescriptor& last = stream.graph().node(stream.tail_node())->output(0)->desc();
    stream << OutputLayer(into(stored));
    stream.finalize(target, config);
    output.allocator()->init(
        info_of(last.shape, {last.data_type, last.quant_info}).set_data_layout(last.layout));
    return output;
  }

  void run() override {
    stream.run();
    fill(output, stored);
  }

  void expect_image(const Place& extents, const std::function<double(const Place&)>& formula) {
    test::expect_image(*this, finish(), extents, formula);
  }
  void expect_formula(const TensorShape& shape,
                      const std::function<double(const Coordinates&)>& formula) {
    test::expect_formula(*this, finish(), shape, formula);
  }
  void expect_result(const TensorShape& shape, const Values& expected) {
    test::expect_result(*this, finish(), shape, expected);
  }

  Stream stream = {0, "test"};
  Target target;
  GraphConfig config;
  Tensor output;
  Values stored;
};

/// The sum under a window whose corner is at `corner`, with filter `filter` of `weights`.
inline double window_sum(const Tensor& x, const Place& corner, const Tensor& weights, int filter) {
  const Place size = extents_of(weights);
  double sum = 0;
  for (int c = 0; c < size.c; ++c) {
    for (int i = 0; i < size.y; ++i) {
      for (int j = 0; j < size.x; ++j) {
        sum += pixel(x, {corner.n, corner.c + c, corner.y + i, corner.x + j}) *
               pixel(weights, {filter, c, i, j});
      }
    }
  }
  return sum;
}

}  // namespace arm_compute::test
