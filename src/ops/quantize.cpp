#include "ops/checks.hpp"
#include "ops/elements.hpp"
#include "ops/quantized.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {
namespace {

void check_storage(std::string_view role, const Encoding& encoding) {
  check<Unsupported>(!encoding.quantization || size_of(encoding.dtype) <= 4,
                     "quantized {} must have at most 32 bits, not be {}", role, encoding);
}

}  // namespace

template <>
Types infer(const Quantize& op, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::floats, Numbers::quantized});
  check_numbers("output", op.to, {Numbers::quantized});
  check_storage("input", x.encoding());
  check_storage("output", op.to);
  return {with_shape(op.to, x.shape)};
}

template <>
void reference(const Quantize&, Tensors in, Tensors out) {
  const Quantizers to(out[0].type());
  if (in[0].quantization()) {
    const Ints steps = load_steps(in[0]);
    const Quantizers from(in[0].type());
    generate(out[0], [&](std::int64_t i) {
      const Quantizer target = to[i];
      return target.requantize(steps[i], rescale_multiplier(from[i].scale, target.scale));
    });
  } else {
    const std::vector<float> reals = load<float>(in[0]);
    generate(out[0], [&](std::int64_t i) { return to[i].quantize(reals[i]); });
  }
}

template <>
Types infer(const Dequantize& op, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::quantized});
  check_numbers("output", {op.to}, {Numbers::floats});
  check_storage("input", x.encoding());
  return {{op.to, x.shape}};
}

template <>
void reference(const Dequantize&, Tensors in, Tensors out) {
  const Ints stored = load<std::int64_t>(in[0]);
  const Quantizers from(in[0].type());
  generate(out[0], [&](std::int64_t i) { return from[i].dequantize(stored[i]); });
}

}  // namespace junco::ops::rules
