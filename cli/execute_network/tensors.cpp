#include "execute_network/tensors.hpp"

#include <fmt/core.h>

#include "armnn/src/types.hpp"
#include "common/src/formula.hpp"
#include "input/inputs.hpp"

namespace junco::cli::execute_network {

Tensor zeros_for(const Terminal& terminal) {
  const TensorType type = armnn::detail::to_junco(terminal.info);
  if (type.shape.is_static()) return Tensor(type);
  throw BadInput(
      fmt::format("\"{}\" has the open shape {}; -s gives the inputs' shapes, and junco run takes "
                  "outputs of any shape",
                  terminal.name, to_string(type.shape)));
}

Tensor read_tensor(const Terminal& input, const std::string& path, const Flags& flags) {
  const Port port = {input.name, zeros_for(input).type()};
  const bool shows_results = !flags.hides_outputs || !flags.output_files.empty();
  const io::Guessing guessing = shows_results ? io::Guessing::misleads : io::Guessing::is_harmless;
  return InputReader({&port, 1}, flags.reading, guessing)
      .read({{0, path}}, Missing::is_an_error)[0];
}

std::string format_elements(const Tensor& tensor, bool as_real) {
  std::string text;
  if (tensor.dtype() == DType::i64) {
    for (const std::int64_t value : tensor.values<std::int64_t>())
      text += fmt::format("{} ", value);
    return text;
  }
  const bool has_fractions = compat::is_float(tensor.dtype()) || (as_real && tensor.quantization());
  for (const double value :
       io::real_values(as_real ? tensor : tensor.reinterpret({tensor.dtype(), tensor.shape()}))) {
    text += fmt::format("{:.{}f} ", value, has_fractions ? 6 : 0);
  }
  return text;
}

}  // namespace junco::cli::execute_network
