#include "io/table.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

constexpr std::string_view cell_ends = ",;:|";
constexpr std::string_view word_ends = ",;:| \t[](){}\"'";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

template <class T>
std::optional<T> parse_as(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return end == word.end() && error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_real(std::string_view word) {
  if (const auto number = parse_as<double>(word)) return number;
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "false") return lower == "true" ? 1 : 0;
  return {};
}

/// Views of `line`.
std::vector<std::string_view> split(std::string_view line, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0, start = 0;
       (start = line.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = std::min(line.find_first_of(separators, start), line.size());
    words.push_back(line.substr(start, end - start));
  }
  return words;
}

/// A comment's mark stands alone, unlike that of a spreadsheet's error such as "#N/A".
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = line.find('#');
  const bool is_alone =
      mark != std::string_view::npos && (mark + 1 == line.size() || line[mark + 1] == ' ');
  return is_alone ? line.substr(0, mark) : line;
}

/// Its cells may hold a number, as "sensor 1" does, but none starts like one or is mostly numbers.
bool is_heading(std::string_view line) {
  return std::ranges::none_of(split(line, ",;|\t"), [](std::string_view cell) {
    const std::vector<std::string_view> words = split(cell, word_ends);
    if (words.empty()) return false;
    const auto is_number = [](std::string_view word) { return parse_real(word).has_value(); };
    if (2 * std::ranges::count_if(words, is_number) > std::ssize(words)) return true;
    const char first = words[0][0];
    return is_number(words[0]) || is_digit(first) || first == '-' || first == '+' || first == '.';
  });
}

class Parser {
 public:
  void add_line(std::string_view line) {
    line_ = line;
    ++line_number_;
    const std::vector<std::string_view> row = split(without_comment(line), word_ends);
    if (row.empty()) return;
    if (words_.empty() && is_heading(line)) {
      table_.notices.push_back(fmt::format("line {} is taken as a heading", line_number_));
      return;
    }
    check_separators(row);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i > 0 && std::find(row[i - 1].end(), row[i].begin(), ']') != row[i].begin()) end_row();
      const std::optional<double> number = parse_real(row[i]);
      if (!number)
        fail("{}: \"{}\" is not a number", place_of(row[i].data()), row[i].substr(0, 40));
      if (row[i].begin() != line.begin() && row[i].end() != line.end() &&
          *(row[i].begin() - 1) == '(' && *row[i].end() == ')') {
        fail("{}: ({}) may be a negative number, which needs a minus sign", place_of(row[i].data()),
             row[i]);
      }
      words_.push_back(row[i]);
      reals_.push_back(*number);
    }
    end_row();
  }

  Table finish() && {
    check(!starts_with_column_numbers(),
          "line {}, column 1: the row counts from 0, as the heading that pandas writes does; save "
          "the file with header=False, or write that row with decimal points",
          first_row_number_);
    table_.count_with_decimal_commas += std::ssize(words_);
    table_.numbers = as_integers<std::int64_t>();
    if (!table_.numbers) table_.numbers = as_integers<std::uint64_t>();
    if (!table_.numbers) table_.numbers = Tensor::of<double>({std::ssize(reals_)}, reals_);
    return std::move(table_);
  }

 private:
  void end_row() {
    const std::int64_t length = std::ssize(words_) - std::exchange(row_start_, std::ssize(words_));
    if (table_.rows++ == 0) first_row_number_ = line_number_;
    table_.columns = table_.rows == 1 || table_.columns == length ? length : 0;
  }

  std::string place_of(const char* at) const {
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    return fmt::format("line {}, column {}", line_number_,
                       std::count_if(line_.data(), at, starts_character) + 1);
  }

  void check_separators(const std::vector<std::string_view>& row) {
    const char* tight_comma = nullptr;
    bool has_stronger_separator = false;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string_view gap(i > 0 ? row[i - 1].end() : line_.begin(), row[i].begin());
      const auto ends = std::ranges::count_if(
          gap, [](char c) { return cell_ends.find(c) != std::string_view::npos; });
      if (ends > (i > 0 ? 1 : 0)) {
        fail("{}: a value is missing", place_of(&gap[gap.find_last_of(cell_ends)]));
      }
      if (i == 0) continue;
      if (gap == "," && is_digit(row[i - 1].back()) && is_digit(row[i][0])) {
        if (tight_comma == nullptr) tight_comma = gap.data();
        --table_.count_with_decimal_commas;
      }
      has_stronger_separator |= gap.find_first_of(";|\t\"") != std::string_view::npos;
    }
    if (tight_comma == nullptr) return;
    check(!has_stronger_separator,
          "{}: this may be a decimal comma, since the line has another separator; write numbers "
          "such as 1234.5",
          place_of(tight_comma));
    if (table_.first_tight_comma.empty()) table_.first_tight_comma = place_of(tight_comma);
  }

  /// Whether "0,1,2" stands above fractions.
  bool starts_with_column_numbers() const {
    if (table_.columns < 2 || table_.rows < 2) return false;
    for (std::int64_t i = 0; i < table_.columns; ++i) {
      if (parse_as<std::int64_t>(words_[i]) != i) return false;
    }
    return std::ranges::none_of(
        std::span(words_).subspan(table_.columns),
        [](std::string_view word) { return parse_as<std::int64_t>(word).has_value(); });
  }

  template <class T>
  Tensor as_integers() const {
    std::vector<T> integers;
    for (const std::string_view word : words_) {
      const std::optional<T> integer = parse_as<T>(word);
      if (!integer || word == "-0") return {};
      integers.push_back(*integer);
    }
    return Tensor::of<T>({std::ssize(integers)}, integers);
  }

  Table table_;
  std::vector<std::string_view> words_;
  std::vector<double> reals_;
  std::int64_t row_start_ = 0;  // among the words
  std::string_view line_;
  std::size_t line_number_ = 0;
  std::size_t first_row_number_ = 0;
};

/// Whether a row is a whole part of the tensor, such as one item of a batch.
bool rows_follow(const Shape& shape, std::int64_t columns) {
  std::int64_t part = 1;
  for (int axis = shape.rank() - 1; axis >= 0 && part < columns; --axis) part *= shape[axis];
  return part == columns;
}

bool is_transposed(const Table& table, const Shape& shape) {
  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  std::erase(extents, 1);
  return table.rows != table.columns && extents == std::vector{table.columns, table.rows};
}

Shape shape_for(const Table& table, Shape input) {
  const std::int64_t count = table.numbers.elements();
  if (!input.has_rank()) {
    input = table.rows > 1 && table.columns > 1 ? Shape{table.rows, table.columns} : Shape{count};
  }
  Shape known = input;
  const int last = input.rank() - 1;
  if (std::ranges::count(input, Shape::unknown) > 1 && input[last] == Shape::unknown &&
      table.columns > 0) {
    known[last] = table.columns;
  }
  const std::optional<Shape> shape = shape_holding(count, known);
  check(shape.has_value(), "expected {} the shape {}, found {}",
        input.is_static() ? fmt::format("{} numbers for", input.elements()) : "numbers that fill",
        input, count);
  // Where the count decides an extent, it proves nothing, so the rows must agree.
  check(!is_transposed(table, *shape) && (input.is_static() || rows_follow(*shape, table.columns)),
        "expected rows that fit the shape {}, found {} rows of {} numbers", input, table.rows,
        table.columns > 0 ? std::to_string(table.columns) : "differing counts of");
  return *shape;
}

/// Blames a decimal comma where that would explain the count.
Shape explained_shape_for(const Table& table, const Shape& input) {
  try {
    return shape_for(table, input);
  } catch (const BadInput& error) {
    const bool is_explained = shape_holding(table.count_with_decimal_commas, input).has_value();
    if (table.first_tight_comma.empty() || !is_explained) throw;
    fail("{}: this may be a decimal comma, which must be a point: {}", table.first_tight_comma,
         error.what());
  }
}

bool are_stored_values(const Tensor& numbers, DType storage) {
  try {
    cast(numbers, storage);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace

Table parse_table(std::string_view text) {
  Parser parser;
  for (const std::string_view line : split_lines(text)) parser.add_line(line);
  return std::move(parser).finish();
}

Tensor fit_table(const Table& table, const TensorType& input, Numbers meaning, Notices& notices) {
  notices.insert(notices.end(), table.notices.begin(), table.notices.end());
  const Shape shape = explained_shape_for(table, input.shape);
  const Tensor numbers = table.numbers.reinterpret({table.numbers.dtype(), shape});
  const TensorType type{input.dtype, shape, input.quantization};
  if (!input.quantization) {
    // Writers leave the point out of a whole float, which may then need rounding like any other.
    return cast(is_float(input.dtype) ? Tensor::of<double>(shape, real_values(numbers)) : numbers,
                input.dtype);
  }
  if (meaning == Numbers::stored_if_whole) {
    meaning = are_stored_values(numbers, input.dtype) ? Numbers::stored : Numbers::real;
    notices.emplace_back(
        meaning == Numbers::stored
            ? "the numbers are whole, and are taken as stored values; --numbers real changes that"
            : "the numbers are taken as real values, and quantized");
  }
  if (meaning == Numbers::stored) return cast(numbers, input.dtype).reinterpret(type);
  return encode(Tensor::of<double>(shape, real_values(numbers)), input.encoding(), notices);
}

}  // namespace junco::io
