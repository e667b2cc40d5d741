// A Compute Library program, which builds unchanged against junco::arm_compute.
#include <algorithm>
#include <iostream>
#include <vector>

#include "arm_compute/runtime/NEON/NEFunctions.h"
#include "arm_compute/runtime/Tensor.h"

using namespace arm_compute;

int main() {
  Tensor a, b, product;
  a.allocator()->init(TensorInfo(TensorShape(3U, 2U), 1, DataType::F32));  // columns, rows
  b.allocator()->init(TensorInfo(TensorShape(2U, 3U), 1, DataType::F32));

  NEGEMM gemm;
  gemm.configure(&a, &b, nullptr, &product, 1.0F, 0.0F);
  for (Tensor* tensor : {&a, &b, &product}) tensor->allocator()->allocate();

  const std::vector<float> left = {1, 2, 3, 4, 5, 6};
  const std::vector<float> right = {7, 8, 9, 10, 11, 12};
  std::copy(left.begin(), left.end(), reinterpret_cast<float*>(a.buffer()));
  std::copy(right.begin(), right.end(), reinterpret_cast<float*>(b.buffer()));
  gemm.run();

  Window window;
  window.use_tensor_dimensions(product.info()->tensor_shape());
  Iterator element(&product, window);
  execute_window_loop(
      window,
      [&](const Coordinates&) { std::cout << *reinterpret_cast<float*>(element.ptr()) << ' '; },
      element);
  std::cout << '\n';
}
