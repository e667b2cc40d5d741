#include "report/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "io/text.hpp"

namespace junco::cli {
namespace {

constexpr std::int64_t values_shown = 10;

std::string summarize_values(const Tensor& tensor) {
  if (tensor.elements() == 0) return "no values";
  std::string text =
      fmt::format("{}", fmt::join(io::format_real_values(tensor, values_shown), " "));
  if (tensor.elements() <= values_shown) return text;

  text += " ...";
  std::vector<double> values = io::real_values(tensor);
  const std::size_t nans = std::erase_if(values, [](double value) { return std::isnan(value); });
  if (!values.empty()) {
    const DType dtype = tensor.quantization() ? DType::f32 : tensor.dtype();
    const auto [min, max] = std::ranges::minmax(values);
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    text += fmt::format("\n  min {}, max {}, mean {:.6g}", io::format_number(min, dtype),
                        io::format_number(max, dtype), mean);
  }
  return nans > 0 ? text + fmt::format("\n  NaN in {} of {} values", nans, tensor.elements())
                  : text;
}

}  // namespace

std::string summarize(std::span<const Port> ports, std::span<const Tensor> outputs,
                      const Labeller& labeller) {
  std::string text;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    text += fmt::format(
        "{}: {}{}\n  {}\n", io::printable(ports[i].name), to_string(outputs[i].type()),
        outputs[i].quantization() ? ", as real values" : "", summarize_values(outputs[i]));
    if (const auto names = labeller.names_in(i, outputs[i]); !names.empty()) {
      text += fmt::format("  classes {}\n", io::quoted_list(names));
    }
  }
  return text;
}

std::string to_text(const Rankings& rankings) {
  std::string text;
  for (const std::vector<RankedClass>& item : rankings) {
    if (!text.empty()) text += '\n';
    for (const auto& [index, score, name] : item) {
      text += fmt::format("{:5}  {:8.4f}  {}\n", index, score, io::printable(name));
    }
  }
  return text;
}

}  // namespace junco::cli
