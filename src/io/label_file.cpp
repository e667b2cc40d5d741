#include <algorithm>
#include <charconv>
#include <map>

#include <nlohmann/json.hpp>

#include "core/check.hpp"
#include "core/file.hpp"
#include "io/labels.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

using Json = nlohmann::json;

/// A name may end a list, after its synset, as in Keras's files.
std::string name_in(const Json& entry, std::string_view key) {
  const Json& name = entry.is_array() && !entry.empty() ? entry.back() : entry;
  if (name.is_null()) return {};
  check(name.is_string(), "entry {}: expected a name, found {}", key, name.type_name());
  return name.get<std::string>();
}

/// From index to name, or the reverse.
std::vector<std::string> names_in_object(const Json& object) {
  constexpr std::size_t most_classes = 1 << 24;
  std::map<std::size_t, std::string> by_index;
  for (const auto& [key, value] : object.items()) {
    const bool is_reversed = value.is_number_unsigned();
    std::size_t index = is_reversed ? value.get<std::size_t>() : 0;
    if (!is_reversed) {
      const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
      check(error == std::errc() && *end == '\0', "expected an index, found the key \"{}\"", key);
    }
    check(index < most_classes, "index {} is above the limit of {}", index, most_classes - 1);
    check(by_index.emplace(index, is_reversed ? key : name_in(value, key)).second,
          "index {} is given twice", index);
  }
  std::vector<std::string> names(by_index.empty() ? 0 : by_index.rbegin()->first + 1);
  for (const auto& [index, name] : by_index) names[index] = name;
  return names;
}

Labels labels_in(const Json& json) {
  // A Hugging Face config.json has them under this key.
  const Json& labels = json.contains("id2label") ? json["id2label"] : json;
  if (labels.is_object()) return {names_in_object(labels), true};
  Labels list{{}, true};
  for (const Json& entry : labels) {
    list.entries.push_back(name_in(entry, std::to_string(list.entries.size())));
  }
  return list;
}

/// Makes "0: tench" of "{0: 'tench'," and of the lines that follow it.
void strip_python_syntax(std::string& line) {
  const std::size_t open = line.find_first_of("'\"");
  const std::size_t close = line.find_last_of("'\"");
  if (open == close) return line.clear();
  const std::size_t start = line.find_first_not_of("{ \t");
  line = line.substr(start, open - start) + line.substr(open + 1, close - open - 1);
}

/// From such as `['cat', "it's"]`.
Labels python_list(std::string_view text) {
  Labels list{{}, true};
  for (std::size_t at = 0; (at = text.find_first_of("'\"", at)) != std::string_view::npos; ++at) {
    const char quote = text[at];
    std::string& name = list.entries.emplace_back();
    while (++at < text.size() && text[at] != quote) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      name += text[at];
    }
    check(at < text.size(), "entry {}: expected a closing quote", list.entries.size() - 1);
  }
  return list;
}

}  // namespace

Labels parse_labels(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const std::size_t second = text.find_first_not_of(" \t\r\n", first + 1);
  const bool has_two = first != std::string_view::npos && second != std::string_view::npos;
  const bool opens_json = has_two && (text[first] == '{' || text[first] == '[') &&
                          (text[second] == '"' || text[second] == '[');
  if (opens_json) {
    try {
      return labels_in(Json::parse(text));
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      fail("{}", message.substr(message.find(' ') + 1));  // without the exception's name
    }
  }
  if (has_two && text[first] == '[' && text[second] == '\'') return python_list(text);
  Labels labels;
  for (const std::string_view line : split_lines(text)) labels.entries.emplace_back(line);
  if (has_two && text[first] == '{' && text[second] == '0') {
    std::ranges::for_each(labels.entries, strip_python_syntax);
  }
  return labels;
}

Labels read_labels(const std::filesystem::path& path) {
  const Tensor file = read_file(path);
  return with_context([&] { return path.string(); },
                      [&] { return parse_labels(decode_text(file.values<std::uint8_t>())); });
}

}  // namespace junco::io
