#include <iostream>

#include <junco/junco.hpp>

using namespace junco;

int main() {
  const Tensor a = Tensor::of<float>({2, 3}, {1, 2, 3, 4, 5, 6});  // rows, columns
  const Tensor b = Tensor::of<float>({3, 2}, {7, 8, 9, 10, 11, 12});

  Function gemm(MatMul{}, {a.type(), b});  // b is a constant
  const Tensor product = gemm.run({a})[0];

  for (const float element : product.values<float>()) std::cout << element << ' ';
  std::cout << '\n';
}
