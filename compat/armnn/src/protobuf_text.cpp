#include "armnn/src/protobuf_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include <protozero/pbf_writer.hpp>

#include "armnn/src/types.hpp"

namespace armnn::detail {
namespace {

/// The number that is all of `text`. `base` is for integers.
template <class T, class... Base>
std::optional<T> whole_number(std::string_view text, Base... base) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

/// In decimal, octal or hexadecimal, as in C. A negative number is given as its two's complement.
std::optional<std::uint64_t> integer_literal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const auto size = is_hex ? whole_number<std::uint64_t>(text.substr(2), 16)
                           : whole_number<std::uint64_t>(text, text.starts_with('0') ? 8 : 10);
  if (!size || !is_negative) return size;
  if (*size > std::uint64_t{1} << 63) return {};
  return 0 - *size;
}

/// The place of `word` among `names`, which have spaces between them.
std::optional<std::uint64_t> place_among(std::string_view names, std::string_view word) {
  const std::string padded = fmt::format(" {} ", names);
  const std::size_t start = padded.find(fmt::format(" {} ", word));
  if (start == std::string::npos) return {};
  return std::ranges::count(padded.substr(0, start), ' ');
}

/// Cuts text into marks, words and strings, and passes over white space and comments.
class ProtoScanner {
 public:
  explicit ProtoScanner(std::string_view text) : text_(text), rest_(text) {}

  [[noreturn]] void refuse(const std::string& reason) const {
    const std::string_view before = text_.substr(0, text_.size() - rest_.size());
    fail<ParseException>("line {} of the model: {}", 1 + std::ranges::count(before, '\n'), reason);
  }

  bool is_at_end() {
    skip_blanks();
    return rest_.empty();
  }

  /// Takes the mark if it is next.
  bool take(char mark) {
    if (is_at_end() || rest_[0] != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) refuse(fmt::format("'{}' is missing", mark));
  }

  /// A name or a number.
  std::string_view word() {
    skip_blanks();
    const std::string_view found = take_while(rest_.size(), [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-' ||
             letter == '+';
    });
    if (found.empty()) refuse("a name or a number is missing");
    return found;
  }

  /// Strings that follow each other are joined.
  std::string quoted() {
    std::string bytes;
    if (!is_at_quote()) refuse("a string in quotes is missing");
    while (is_at_quote()) {
      const char quote = next_in_string();
      for (char letter = next_in_string(); letter != quote; letter = next_in_string())
        bytes += letter == '\\' ? unescape() : letter;
    }
    return bytes;
  }

 private:
  template <class Test>
  std::string_view take_while(std::size_t most, const Test& test) {
    const std::string_view room = rest_.substr(0, most);
    const std::string_view found(room.begin(), std::ranges::find_if_not(room, test));
    rest_.remove_prefix(found.size());
    return found;
  }

  void skip_blanks() {
    while (true) {
      take_while(rest_.size(), [](unsigned char letter) { return std::isspace(letter) != 0; });
      if (!rest_.starts_with('#')) return;
      take_while(rest_.size(), [](char letter) { return letter != '\n'; });
    }
  }

  bool is_at_quote() { return !is_at_end() && (rest_[0] == '"' || rest_[0] == '\''); }

  char next_in_string() {
    if (rest_.empty() || rest_[0] == '\n') refuse("a string is not closed");
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  /// The byte that what follows a backslash stands for.
  char unescape() {
    const std::string_view octal =
        take_while(3, [](char digit) { return digit >= '0' && digit <= '7'; });
    std::optional<std::uint8_t> byte = whole_number<std::uint8_t>(octal, 8);
    if (octal.empty()) {
      const char letter = next_in_string();
      const std::size_t place = std::string_view("abfnrtv\\?'\"").find(letter);
      if (place != std::string_view::npos) return "\a\b\f\n\r\t\v\\?'\""[place];
      const auto is_hex = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
      if (letter == 'x') byte = whole_number<std::uint8_t>(take_while(2, is_hex), 16);
    }
    if (!byte) refuse("an escape in a string stands for no byte");
    return static_cast<char>(*byte);
  }

  std::string_view text_;
  std::string_view rest_;
};

class ProtoEncoder {
 public:
  ProtoEncoder(std::string_view text, std::span<const ProtoField> schema)
      : scanner_(text), schema_(schema) {}

  /// Reads fields up to the mark `closing`, or else to the end of the text.
  std::string message(std::string_view type, std::optional<char> closing = {}) {
    std::string bytes;
    protozero::pbf_writer writer(bytes);
    while (!scanner_.is_at_end()) {
      if (closing && scanner_.take(*closing)) return bytes;
      add_field(writer, find(type, scanner_.word()));
      if (!scanner_.take(',')) scanner_.take(';');
    }
    if (closing) scanner_.expect(*closing);
    return bytes;
  }

 private:
  using Kind = ProtoField::Kind;

  const ProtoField& find(std::string_view type, std::string_view name) const {
    const auto found = std::ranges::find_if(schema_, [&](const ProtoField& field) {
      return field.name == name && field.owner == type;
    });
    if (found == schema_.end()) scanner_.refuse(fmt::format("{} has no field \"{}\"", type, name));
    return *found;
  }

  /// One value, or a list in square brackets.
  void add_field(protozero::pbf_writer& writer, const ProtoField& field) {
    if (!scanner_.take(':') && field.kind != Kind::message) scanner_.expect(':');
    if (!scanner_.take('[')) return add_value(writer, field);
    if (scanner_.take(']')) return;
    do {
      add_value(writer, field);
    } while (scanner_.take(','));
    scanner_.expect(']');
  }

  void add_value(protozero::pbf_writer& writer, const ProtoField& field) {
    switch (field.kind) {
      case Kind::integer: return writer.add_uint64(field.number, integer(field));
      case Kind::float32: return writer.add_float(field.number, static_cast<float>(real(field)));
      case Kind::float64: return writer.add_double(field.number, real(field));
      case Kind::bytes: return writer.add_bytes(field.number, scanner_.quoted());
      case Kind::message: return writer.add_message(field.number, nested(field));
    }
  }

  std::string nested(const ProtoField& field) {
    constexpr int deepest = 100;  // as in protobuf's own reader
    if (++depth_ > deepest)
      scanner_.refuse(fmt::format("messages nest more than {} deep", deepest));
    const bool is_angled = scanner_.take('<');
    if (!is_angled) scanner_.expect('{');
    std::string bytes = message(field.detail, is_angled ? '>' : '}');
    --depth_;
    return bytes;
  }

  std::uint64_t integer(const ProtoField& field) {
    const std::string_view word = scanner_.word();
    const std::optional<std::uint64_t> value = integer_literal(word);
    return checked(value ? value : place_among(field.detail, word), field, word);
  }

  double real(const ProtoField& field) {
    const std::string_view word = scanner_.word();
    std::optional<double> value = whole_number<double>(word);
    if (!value && (word.ends_with('f') || word.ends_with('F')))
      value = whole_number<double>(word.substr(0, word.size() - 1));
    return checked(value, field, word);
  }

  template <class T>
  T checked(std::optional<T> value, const ProtoField& field, std::string_view word) const {
    if (!value) scanner_.refuse(fmt::format("\"{}\" cannot be {}", field.name, word));
    return *value;
  }

  ProtoScanner scanner_;
  std::span<const ProtoField> schema_;
  int depth_ = 0;
};

}  // namespace

std::string encode_protobuf(std::string_view text, std::span<const ProtoField> schema,
                            std::string_view root) {
  return ProtoEncoder(text, schema).message(root);
}

}  // namespace armnn::detail
