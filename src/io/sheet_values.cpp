#include "io/sheet_values.hpp"

#include <algorithm>
#include <utility>

#include "core/check.hpp"
#include "io/number_text.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

constexpr std::size_t longest_shown = 40;

/// Such as "9:05" or "2024-01-31 09:05:00".
bool is_time(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon != nowhere && is_between_digits(text, colon) &&
         text.find_first_not_of("0123456789: -") >= std::min(colon + 3, text.size()) &&
         colon + 3 <= text.size();
}

class Reader {
 public:
  Reader(const Sheet& sheet, const TableOptions& options) : sheet_(sheet), options_(options) {}

  SheetValues read() && {
    for (const Row& row : sheet_.rows) add_row(row);
    const Shape shape{std::ssize(reals_)};
    values_.numbers = signed_.size() == reals_.size() ? Tensor::of<std::int64_t>(shape, signed_)
                      : unsigned_.size() == reals_.size()
                          ? Tensor::of<std::uint64_t>(shape, unsigned_)
                          : Tensor::of<double>(shape, reals_);
    return std::move(values_);
  }

 private:
  void add_row(const Row& row) {
    row_ = &row;
    if (row.is_empty()) {
      if (options_.skips_empty_rows) return;
      check(options_.missing.has_value(),
            "line {} is empty, so a value is missing or the row is only space; add --missing X to "
            "fill it, or --skip-empty-rows",
            row.number);
    }
    const std::size_t width = row.is_empty() ? sheet_.width : row.cells.size();
    for (column_ = options_.index_columns.value_or(0); column_ < width; ++column_) {
      add_cell(row.is_empty() ? Cell() : row.cells[column_]);
    }
    end_row();
  }

  void end_row() {
    const std::int64_t length = std::ssize(reals_) - std::exchange(row_start_, std::ssize(reals_));
    values_.columns = ++values_.rows == 1 || values_.columns == length ? length : 0;
  }

  void add_cell(const Cell& cell) {
    if (options_.decimal != Decimal::comma && add_number(cell.text)) return;
    if (is_missing(cell.text)) return add_missing(cell.text);
    // Quotes hold one number, so "1,234.5" can mean only one thing.
    const bool has_point =
        options_.decimal == Decimal::point ||
        (options_.decimal == Decimal::unknown && cell.is_quoted && cell.text.find('.') != nowhere);
    if (has_point && !sheet_.is_nested() && add_number(with_plain_marks(cell.text, '.'))) return;
    if (options_.decimal == Decimal::unknown) refuse_decimal_comma(cell);
    add_words(cell.text);
  }

  void refuse_decimal_comma(const Cell& cell) const {
    constexpr std::string_view stronger = ";|\t\"";
    const char* comma = find_tight_comma(cell.text);
    const bool has_stronger = cell.is_quoted || stronger.find(sheet_.delimiter) != nowhere ||
                              cell.text.find_first_of(stronger) != nowhere;
    if (comma == nullptr || !has_stronger) return;
    fail(
        "{}: this may be a decimal comma, since the line has another separator; add --decimal "
        "comma if it is, and else --decimal point",
        place_of(*row_, comma));
  }

  /// Separators may be mixed, so a cell may hold several numbers, unless it has a name of its own.
  void add_words(std::string_view text) {
    const bool has_commas = options_.decimal == Decimal::comma;
    const std::vector<std::string_view> words =
        split_words(text, word_ends.substr(has_commas ? 1 : 0));
    const bool is_one_value = sheet_.width > 1 && (sheet_.column_names() != nullptr ||
                                                   (sheet_.rows.size() > 1 && is_time(text)));
    if (words.empty() || (words.size() > 1 && is_one_value)) refuse_word(text);
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::string_view word = words[i];
      cross_gap({i > 0 ? words[i - 1].end() : text.begin(), word.begin()}, i == 0);
      if (word.begin() != text.begin() && word.end() != text.end() && *(word.begin() - 1) == '(' &&
          *word.end() == ')') {
        fail("{}: ({}) may be a negative number, which needs a minus sign",
             place_of(*row_, word.data()), word.substr(0, longest_shown));
      }
      if (has_commas && word.ends_with(',')) word.remove_suffix(1);
      if (has_commas ? add_number(with_plain_marks(word, ',')) : add_number(word)) continue;
      if (word.empty() || !is_missing(word)) refuse_word(word);
      add_missing(word);
    }
  }

  void cross_gap(std::string_view gap, bool is_first) {
    if (!is_first && gap.find(']') != nowhere) end_row();
    bool expects_value = is_first;
    for (std::size_t at = 0; (at = gap.find_first_of(",;:|", at)) != nowhere; ++at) {
      if (std::exchange(expects_value, true)) add_missing(gap.substr(at, 0));
    }
  }

  bool add_number(std::optional<std::string_view> word) {
    const std::optional<double> real = word ? parse_real(*word) : std::nullopt;
    if (!real) return false;
    if (*word != "-0") {
      add_integer(signed_, *word);
      add_integer(unsigned_, *word);
    }
    reals_.push_back(*real);
    return true;
  }

  /// A list stops growing at the first number that it cannot hold.
  template <class T>
  void add_integer(std::vector<T>& integers, std::string_view word) const {
    if (integers.size() != reals_.size()) return;
    if (const std::optional<T> integer = parse_as<T>(word)) integers.push_back(*integer);
  }

  void add_missing(std::string_view mark) {
    if (options_.missing)
      return static_cast<void>(add_number(fmt::format("{}", *options_.missing)));
    fail("{}: a value is missing{}; add --missing X to fill it, where X may be nan{}",
         place_of(*row_, mark.data()),
         mark.empty() ? "" : fmt::format(" (\"{}\")", mark.substr(0, longest_shown)), hints());
  }

  [[noreturn]] void refuse_word(std::string_view word) const {
    fail("{}: \"{}\" is not a number{}", place_of(*row_, word.data()),
         word.substr(0, longest_shown), hints());
  }

  std::string hints() const {
    std::string text;
    const auto is_number = [](const Cell& cell) { return parse_real(cell.text).has_value(); };
    const bool may_be_units = sheet_.width > 1 && std::ranges::none_of(row_->cells, is_number);
    if (values_.rows == 0 && !sheet_.is_nested() && sheet_.rows.size() > 1 &&
        (sheet_.column_names() == nullptr || may_be_units)) {
      text += fmt::format("; if the line is a heading, add --heading-lines {}", row_->number);
    }
    if (column_ == options_.index_columns.value_or(0) && column_ + 1 < sheet_.width) {
      text += fmt::format("; if the column is an index, add --index-columns {}", column_ + 1);
    }
    return text;
  }

  const Sheet& sheet_;
  const TableOptions& options_;
  SheetValues values_;
  std::vector<double> reals_;
  std::vector<std::int64_t> signed_;
  std::vector<std::uint64_t> unsigned_;
  std::int64_t row_start_ = 0;  // among the reals
  const Row* row_ = nullptr;
  std::size_t column_ = 0;
};

}  // namespace

SheetValues read_values(const Sheet& sheet, const TableOptions& options) {
  return Reader(sheet, options).read();
}

std::string place_of(const Row& row, const char* at) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return fmt::format("line {}, column {}", row.number,
                     std::count_if(row.line.data(), at, starts_character) + 1);
}

const char* find_tight_comma(std::string_view text) {
  for (std::size_t at = 0; (at = text.find(',', at)) != nowhere; ++at) {
    if (is_between_digits(text, at)) return &text[at];
  }
  return nullptr;
}

}  // namespace junco::io
