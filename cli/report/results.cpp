#include "report/results.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include <fmt/format.h>

#include "io/text.hpp"

namespace junco::cli {
namespace {

using Texts = std::vector<std::string>;

/// Lists within lists, one depth for each axis.
std::string nested(std::span<const std::string> values, std::span<const std::int64_t> extents) {
  if (extents.empty()) return values[0];
  std::string text = "[";
  for (std::int64_t i = 0; i < extents[0]; ++i) {
    const std::size_t size = values.size() / extents[0];
    text += (i > 0 ? "," : "") + nested(values.subspan(i * size, size), extents.subspan(1));
  }
  return text + ']';
}

/// JSON has no NaN and no infinity, so they become strings.
std::string json_number(const std::string& number) {
  return number.ends_with("nan") || number.ends_with("inf") ? '"' + number + '"' : number;
}

std::string tensor_text(const Tensor& tensor, Format format) {
  Texts values = io::format_real_values(tensor, tensor.elements());
  if (format == Format::jsonl) std::ranges::transform(values, values.begin(), json_number);
  return nested(values, {tensor.shape().begin(), tensor.shape().end()});
}

std::string score_text(const RankedClass& ranked) {
  return io::format_number(ranked.score, DType::f32);
}

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// An apostrophe keeps a spreadsheet from running it as a formula.
std::string csv_name(const std::string& name) {
  const std::string text = io::printable(name);
  const bool is_formula = io::trimmed(text).find_first_of("=+-@") == 0;
  return csv_cell(is_formula ? '\'' + text : text);
}

std::string classes_json(const Rankings& rankings) {
  Texts items;
  for (const std::vector<RankedClass>& item : rankings) {
    Texts classes(item.size());
    std::ranges::transform(item, classes.begin(), [](const RankedClass& ranked) {
      return fmt::format(R"({{"index":{},"score":{},"label":{}}})", ranked.index,
                         json_number(score_text(ranked)), quote_for_json(ranked.name));
    });
    items.push_back(fmt::format("[{}]", fmt::join(classes, ",")));
  }
  return fmt::format("[{}]", fmt::join(items, ","));
}

// Put together by hand, since a JSON value for each element would take many times as long.
std::string json_line(const Result& result, std::span<const Port> ports) {
  const auto line = [&](std::string_view key, const std::string& value) {
    return fmt::format("{{\"file\":{},\"{}\":{}}}\n", quote_for_json(result.file), key, value);
  };
  if (!result.error.empty()) return line("error", quote_for_json(result.error));
  if (!result.rankings.empty()) return line("classes", classes_json(result.rankings));
  Texts outputs(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    outputs[i] =
        quote_for_json(ports[i].name) + ':' + tensor_text(result.outputs[i], Format::jsonl);
  }
  return line("outputs", fmt::format("{{{}}}", fmt::join(outputs, ",")));
}

}  // namespace

std::string ResultTable::csv_lines(const Result& result) const {
  const auto line = [&](Texts cells) {
    cells.resize(columns_);
    return fmt::format("{},{},{}\n", csv_name(result.file), fmt::join(cells, ","),
                       csv_name(result.error));
  };
  std::string lines;
  for (const std::vector<RankedClass>& item : result.rankings) {
    Texts cells;
    for (const RankedClass& ranked : item) {
      cells.insert(cells.end(),
                   {std::to_string(ranked.index), score_text(ranked), csv_name(ranked.name)});
    }
    lines += line(cells);
  }
  if (!lines.empty()) return lines;
  Texts cells(result.outputs.size());
  std::ranges::transform(result.outputs, cells.begin(), [](const Tensor& output) {
    return csv_cell(tensor_text(output, Format::csv));
  });
  return line(cells);
}

std::string ResultTable::start_csv(bool has_rankings) {
  Texts names;
  if (has_rankings) {
    for (std::size_t rank = 1; rank <= classes_shown; ++rank) {
      for (const char* name : {"index", "score", "label"}) {
        names.push_back(fmt::format("{}_{}", name, rank));
      }
    }
  } else {
    for (const Port& port : outputs_) names.push_back(csv_name(port.name));
  }
  columns_ = names.size();
  has_heading_ = true;
  std::string lines = fmt::format("file,{},error\n", fmt::join(names, ","));
  for (const Result& failed : std::exchange(waiting_, {})) lines += csv_lines(failed);
  return lines;
}

std::string ResultTable::add(const Result& result) {
  if (format_ == Format::jsonl) return json_line(result, outputs_);
  if (!has_heading_ && !result.error.empty()) {
    waiting_.push_back(result);
    return {};
  }
  const std::string heading = has_heading_ ? "" : start_csv(!result.rankings.empty());
  return heading + csv_lines(result);
}

std::string ResultTable::finish() {
  return format_ == Format::csv && !has_heading_ ? start_csv(false) : "";
}

bool is_result_table(const std::filesystem::path& path) {
  constexpr std::size_t longest_heading = 1 << 16;
  std::ifstream file(path);
  std::string line(longest_heading, '\0');
  file.get(line.data(), std::ssize(line));
  line.resize(file.gcount());
  return line.starts_with("{\"file\":") || (line.starts_with("file,") && line.ends_with(",error"));
}

}  // namespace junco::cli
