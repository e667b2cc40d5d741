#include "ops/support/elements.hpp"

#include <algorithm>
#include <cstring>

#include "ops/support/convert.hpp"
#include "ops/support/quantized.hpp"
#include "ops/support/temporaries.hpp"

namespace junco::ops {

template <class T>
std::vector<T> load(const Tensor& tensor) {
  Temporaries::count(tensor.elements() * sizeof(T));
  std::vector<T> values(tensor.elements());
  visit_dtype(tensor.dtype(), [&]<class Stored>(Stored) {
    std::ranges::transform(tensor.values<Stored>(), values.begin(),
                           [](Stored value) { return convert<T, Stored>(value); });
  });
  return values;
}

template <class T>
void store(const std::vector<T>& values, const Tensor& tensor) {
  visit_dtype(tensor.dtype(), [&]<class Stored>(Stored) {
    std::ranges::transform(values, tensor.mutable_values<Stored>().begin(), convert<Stored, T>);
  });
}

template std::vector<float> load(const Tensor&);
template std::vector<double> load(const Tensor&);
template std::vector<std::int64_t> load(const Tensor&);
template std::vector<std::uint64_t> load(const Tensor&);
template void store(const std::vector<float>&, const Tensor&);
template void store(const std::vector<double>&, const Tensor&);
template void store(const std::vector<std::int64_t>&, const Tensor&);
template void store(const std::vector<std::uint64_t>&, const Tensor&);

Ints load_steps(const Tensor& tensor) {
  Ints steps = load<std::int64_t>(tensor);
  if (!tensor.quantization()) return steps;
  const Quantizers quantizers(tensor.type());
  for (std::int64_t i = 0; i < tensor.elements(); ++i) {
    steps[i] = minus<std::int64_t>(steps[i], quantizers[i].zero_point);
  }
  return steps;
}

void copy_bytes(const Tensor& from, const Tensor& to) {
  std::memmove(to.mutable_data(), from.data(), from.bytes());
}

}  // namespace junco::ops
