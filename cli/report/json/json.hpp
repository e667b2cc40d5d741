#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "junco/type.hpp"

// A large header: only this folder includes it, and is compiled as one file, without optimization.

namespace junco::cli {

using Json = nlohmann::ordered_json;

/// One line of ASCII. Bytes that are not UTF-8, as a path may have, become U+FFFD.
inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// To three decimals.
inline double in_units(double seconds, double units_per_second) {
  return std::round(seconds * units_per_second * 1000) / 1000;
}

/// An unknown extent or rank is null.
inline Json type_json(const TensorType& type) {
  Json shape = type.shape.has_rank() ? Json::array() : Json();
  for (const std::int64_t extent : type.shape) {
    shape.push_back(extent == Shape::unknown ? Json() : Json(extent));
  }
  return {{"dtype", to_string(type.dtype)}, {"shape", shape}};
}

}  // namespace junco::cli
