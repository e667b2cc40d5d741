#include "input/shape_flags.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "input/ports.hpp"
#include "input/turns.hpp"
#include "io/text.hpp"
#include "suggestion.hpp"

namespace junco::cli {
namespace {

using Extents = std::vector<std::int64_t>;

/// Keeps a slip in a range from filling the memory.
constexpr std::int64_t longest_range = 10'000;

/// Takes `prefix` off the text, if it starts with it.
bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The extents that each `N`, `FIRST..LAST` or `FIRST..LAST:STEP` of a list stands for.
std::vector<Extents> parse_ranges(const std::string_view text) {
  const auto refusal = [&](std::string_view expected) {
    return UsageError(fmt::format("--shape: expected {}, found \"{}\"", expected, text));
  };
  constexpr std::string_view syntax = "extents such as 1,3,224,224, or ranges such as 8..64:8";
  std::string_view rest = text;
  const auto number = [&] {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc() || value < 0) throw refusal(syntax);
    rest.remove_prefix(end - rest.data());
    return value;
  };
  std::vector<Extents> ranges;
  do {
    const std::int64_t first = number();
    const bool is_range = skip(rest, "..");
    const std::int64_t last = is_range ? number() : first;
    const std::int64_t step = is_range && skip(rest, ":") ? number() : 1;
    if (last < first || step == 0) throw refusal("a range that goes up, by a step of 1 or more");
    const std::int64_t steps = (last - first) / step;
    if (steps >= longest_range) throw refusal(fmt::format("at most {} turns", longest_range));
    Extents& range = ranges.emplace_back();
    for (std::int64_t i = 0; i <= steps; ++i) range.push_back(first + i * step);
  } while (skip(rest, ",") || skip(rest, "x"));
  if (!rest.empty()) throw refusal(syntax);
  return ranges;
}

bool can_take(const Shape& declared, const Shape& shape) {
  const auto fits = [](std::int64_t open, std::int64_t extent) {
    return open == Shape::unknown || open == extent;
  };
  return !declared.has_rank() || std::ranges::equal(declared, shape, fits);
}

/// What a flag sets.
struct Subject {
  /// If it is not empty, a "shape" is the one extent of the axes that have this name.
  std::string axis = {};
  bool is_named = false;
  /// The one that is named, or else those that can take the flag's first shape.
  std::vector<std::size_t> inputs = {};

  bool operator==(const Subject&) const = default;
};

/// All that the flags give for one subject.
struct ShapeList {
  Subject subject;
  std::string flags;
  std::vector<Shape> shapes;
};

Subject subject_named(const std::string& name, const Ports& ports) {
  if (const std::optional<std::size_t> input = ports.find(name)) {
    return {.is_named = true, .inputs = {*input}};
  }
  std::vector<std::string> axes;
  for (const Port& port : ports.all) {
    for (const std::string& axis : port.axis_names) {
      if (!axis.empty() && std::ranges::count(axes, axis) == 0) axes.push_back(axis);
    }
  }
  if (std::ranges::count(axes, name) > 0) return {.axis = name};
  if (axes.empty()) ports.refuse_name(name);
  std::vector<std::string> names = ports.names();
  names.insert(names.end(), axes.begin(), axes.end());
  throw BadInput(fmt::format("there is no input or axis \"{}\"; {}, and their axes are {}{}", name,
                             ports.listing(), io::quoted_list(axes), suggestion(name, names)));
}

ShapeList parse_shape_flag(const std::string& text, const Ports& ports) {
  const std::size_t split = text.rfind('=');
  const bool has_name = split != std::string::npos;
  const std::vector<Extents> ranges = parse_ranges(has_name ? text.substr(split + 1) : text);
  ShapeList list{
      has_name ? subject_named(text.substr(0, split), ports) : Subject(), "--shape " + text, {}};
  if (!list.subject.axis.empty()) {
    for (const Extents& range : ranges) {
      for (const std::int64_t extent : range) list.shapes.push_back({extent});
    }
    return list;
  }
  TurnCount count;
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    count.add(ranges[axis].size(), fmt::format("axis {} of {}", axis, list.flags));
  }
  for (std::size_t turn = 0; turn < count.turns(); ++turn) {
    Extents extents;
    for (const Extents& range : ranges) extents.push_back(in_turn(range, turn));
    list.shapes.emplace_back(extents);
  }
  for (std::size_t i = 0; !has_name && i < ports.all.size(); ++i) {
    if (can_take(ports.all[i].type.shape, list.shapes[0])) list.subject.inputs.push_back(i);
  }
  return list;
}

std::vector<ShapeList> parse_shape_flags(const std::vector<std::string>& texts,
                                         const Ports& ports) {
  std::vector<ShapeList> lists;
  for (const std::string& text : texts) {
    ShapeList list = parse_shape_flag(text, ports);
    const auto earlier = std::ranges::find(lists, list.subject, &ShapeList::subject);
    if (earlier == lists.end()) {
      lists.push_back(std::move(list));
      continue;
    }
    earlier->flags += ' ' + list.flags;
    earlier->shapes.insert(earlier->shapes.end(), list.shapes.begin(), list.shapes.end());
  }
  for (ShapeList& list : lists) {
    const bool never_changes =
        std::ranges::count(list.shapes, list.shapes[0]) == std::ssize(list.shapes);
    if (never_changes) list.shapes.resize(1);
  }
  return lists;
}

void set_axis(const ShapeList& list, std::int64_t extent, const Ports& ports, Shapes& shapes) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const std::vector<std::string>& names = ports.all[i].axis_names;
    for (int axis = 0; axis < shapes[i].rank() && axis < std::ssize(names); ++axis) {
      if (names[axis] != list.subject.axis) continue;
      if (shapes[i][axis] != Shape::unknown && shapes[i][axis] != extent) {
        throw BadInput(fmt::format("{} does not fit input \"{}\", which is {}", list.flags,
                                   ports.all[i].name, to_string(shapes[i])));
      }
      shapes[i][axis] = extent;
    }
  }
}

void set_inputs(const ShapeList& list, const Shape& shape, const Ports& ports, Shapes& shapes) {
  const auto is_meant = [&](std::size_t i) {
    return !list.subject.is_named || list.subject.inputs[0] == i;
  };
  bool is_taken = false;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!is_meant(i) || !can_take(shapes[i], shape)) continue;
    shapes[i] = shape;
    is_taken = true;
  }
  if (is_taken) return;
  std::string message = list.flags + " fits no input";
  if (list.shapes.size() > 1) message += " at " + to_string(shape);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!is_meant(i)) continue;
    message += fmt::format("; \"{}\" is {}", ports.all[i].name, to_string(shapes[i]));
  }
  throw BadInput(message);
}

}  // namespace

std::vector<Shapes> shapes_in_turn(std::span<const Port> inputs,
                                   const std::vector<std::string>& texts) {
  const Ports ports{inputs};
  const std::vector<ShapeList> lists = parse_shape_flags(texts, ports);
  TurnCount count;
  for (const ShapeList& list : lists) count.add(list.shapes.size(), list.flags);

  Shapes declared;
  for (const Port& input : inputs) declared.push_back(input.type.shape);
  std::vector<Shapes> turns(count.turns(), declared);
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    for (const ShapeList& list : lists) {
      const Shape& shape = in_turn(list.shapes, turn);
      list.subject.axis.empty() ? set_inputs(list, shape, ports, turns[turn])
                                : set_axis(list, shape[0], ports, turns[turn]);
    }
  }
  return turns;
}

}  // namespace junco::cli
