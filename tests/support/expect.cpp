#include "support/expect.hpp"

#include <vector>

#include "core/type.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/elements.hpp"

namespace junco::test {
namespace {

/// Forgets each extent, the rank and the value, at random.
ops::Operand obscure(Random& random, const Tensor& tensor, TensorType& type) {
  if (!tensor) return {};
  type = tensor.type();
  if (type.quantization.axis() || pick(random, 0, 3) == 0) return {&type, &tensor};
  for (int axis = 0; axis < type.shape.rank(); ++axis) {
    if (pick(random, 0, 1) == 0) type.shape[axis] = unknown;
  }
  if (pick(random, 0, 3) == 0) type.shape = Shape::unranked();
  return {&type, nullptr};
}

void expect_inference_allows(const Op& op, List<Tensor> operands, const TensorType& result) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    std::vector<TensorType> types(operands.size());
    std::vector<ops::Operand> obscured;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      obscured.push_back(obscure(random, operands[i], types[i]));
    }
    const TensorType inferred = ops::infer(op, obscured).at(0);
    ASSERT_TRUE(inferred.encoding() == result.encoding() &&
                are_compatible(inferred.shape, result.shape))
        << to_string(inferred) << " is inferred from " << testing::PrintToString(types);
  }
}

}  // namespace

Tensor tensor(const Encoding& encoding, const Shape& shape, List<double> values) {
  const Tensor wide = Tensor::of<double>(shape, values);
  return ops::evaluate(Cast{encoding.dtype}, {&wide, 1})[0].reinterpret(
      with_shape(encoding, shape));
}

Tensor floats(const Shape& shape, List<double> values) { return tensor({}, shape, values); }

Tensor ints(List<std::int64_t> values) {
  return Tensor::of<std::int64_t>({std::ssize(values)}, values);
}

Tensor ramp(const Shape& shape, const Encoding& encoding) {
  Tensor result(with_shape(encoding, shape));
  ops::generate(result, [](std::int64_t i) { return i * 7 % 11 - 5; });
  return result;
}

void expect_result(const Op& op, List<Tensor> operands, const Tensor& expected, double tolerance,
                   std::source_location at) {
  const testing::ScopedTrace trace(at.file_name(), static_cast<int>(at.line()), to_string(op));
  try {
    EXPECT_TRUE(same(ops::evaluate(op, operands).at(0), expected, tolerance));
    expect_inference_allows(op, operands, expected.type());
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

std::vector<std::string> usable_backends() {
  std::vector<std::string> names = backend_names();
  if (opencl_devices().empty()) std::erase(names, "opencl");
  return names;
}

}  // namespace junco::test
