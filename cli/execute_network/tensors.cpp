#include "execute_network/tensors.hpp"

#include <charconv>

#include <fmt/core.h>

#include "armnn/src/types.hpp"
#include "common/src/formula.hpp"
#include "inputs.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "messages.hpp"

namespace junco::cli::execute_network {
namespace {

std::vector<double> parse_numbers(const std::vector<std::string>& lines) {
  constexpr std::string_view separators = " \t,:";
  std::vector<double> numbers;
  for (std::size_t row = 0; row < lines.size(); ++row) {
    std::string_view rest = lines[row];
    while (!rest.empty()) {
      std::string_view word = rest.substr(0, rest.find_first_of(separators));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      if (word.empty()) continue;
      if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
      const auto [stop, error] = std::from_chars(word.begin(), word.end(), numbers.emplace_back());
      if (stop == word.end() && error == std::errc()) continue;
      throw BadInput(fmt::format("line {}: \"{}\" is not a number", row + 1, word.substr(0, 40)));
    }
  }
  return numbers;
}

Tensor from_text(const std::vector<std::string>& lines, const TensorType& type, bool is_real,
                 io::Notices& notices) {
  const std::vector<double> numbers = parse_numbers(lines);
  if (std::ssize(numbers) != type.shape.elements()) {
    throw BadInput(fmt::format("expected {} numbers for the shape {}, found {}",
                               type.shape.elements(), to_string(type.shape), numbers.size()));
  }
  const Tensor values = Tensor::of<double>(type.shape, numbers);
  return is_real ? io::encode(values, type.encoding(), notices) : io::cast(values, type.dtype);
}

}  // namespace

Tensor zeros_for(const Terminal& terminal) {
  const TensorType type = armnn::detail::to_junco(terminal.info);
  if (type.shape.is_static()) return Tensor(type);
  throw BadInput(
      fmt::format("\"{}\" has the open shape {}; -s gives the inputs' shapes, and junco run takes "
                  "outputs of any shape",
                  terminal.name, to_string(type.shape)));
}

Tensor read_tensor(const Terminal& input, const std::string& path, bool text_is_real) {
  const Port port = {input.name, zeros_for(input).type()};
  if (io::has_known_format(path)) {
    return read_inputs({&port, 1}, {{path}, {}}, Missing::is_an_error)[0];
  }
  const std::vector<std::string> lines = io::read_lines(path);
  return about(fmt::format("input \"{}\" from {}", input.name, path), [&](io::Notices& notices) {
    return from_text(lines, port.type, text_is_real, notices);
  });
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
