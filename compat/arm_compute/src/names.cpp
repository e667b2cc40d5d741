#include <algorithm>
#include <cctype>
#include <fstream>
#include <iterator>

#include <fmt/format.h>

#include "arm_compute/core/Log.h"
#include "arm_compute/core/Utils.h"
#include "arm_compute/core/Version.h"
#include "arm_compute/runtime/CL/CLTuner.h"
#include "common/src/formula.hpp"
#include "junco/options.hpp"

namespace arm_compute {
namespace {

/// `names` has a word for each of the enum's values, in their order.
template <class Enum>
const std::string& word_for(Enum value, const char* names) {
  static const std::vector<std::string> words = [&] {
    std::istringstream text(names);
    return std::vector<std::string>(std::istream_iterator<std::string>(text), {});
  }();
  static const std::string none;
  return static_cast<size_t>(value) < words.size() ? words[static_cast<size_t>(value)] : none;
}

}  // namespace

const std::string& string_from_format(Format format) {
  return word_for(format,
                  "UNKNOWN U8 S16 U16 S32 U32 S64 U64 BFLOAT16 F16 F32 UV88 RGB888 RGBA8888 YUV444 "
                  "YUYV422 NV12 NV21 IYUV UYVY422");
}

const std::string& string_from_channel(Channel channel) {
  return word_for(channel, "UNKNOWN C0 C1 C2 C3 R G B A Y U V");
}

const std::string& string_from_activation_func(const ActivationFunction& function) {
  return word_for(function,
                  "LOGISTIC TANH RELU BRELU LU_BRELU LRELU SRELU ELU ABS SQUARE SQRT LINEAR "
                  "IDENTITY HARD_SWISH SWISH GELU");
}

const std::string& string_from_border_mode(BorderMode mode) {
  return word_for(mode, "UNDEFINED CONSTANT REPLICATE");
}

const std::string& string_from_interpolation_policy(InterpolationPolicy policy) {
  return word_for(policy, "NEAREST_NEIGHBOUR BILINEAR AREA");
}

const std::string& string_from_norm_type(NormType type) {
  return word_for(type, "IN_MAP_1D IN_MAP_2D CROSS_MAP");
}

const std::string& string_from_pooling_type(PoolingType type) {
  return word_for(type, "MAX AVG L2");
}

const std::string& string_from_gemmlowp_output_stage(GEMMLowpOutputStageType type) {
  return word_for(
      static_cast<GEMMLowpOutputStageType>(static_cast<int>(type) - 1),  // NONE has none
      "quantize_down quantize_down_fixedpoint quantize_down_float");
}

const std::string& logging::string_from_log_level(LogLevel level) {
  return word_for(level, "VERBOSE INFO WARN ERROR OFF");
}

DataType data_type_from_name(const std::string& name) {
  for (int i = 1; i <= static_cast<int>(DataType::SIZET); ++i) {
    const auto type = static_cast<DataType>(i);
    if (string_from_data_type(type) == upper_string(name)) return type;
  }
  throw junco::BadInput(fmt::format("there is no data type \"{}\"", name));
}

CLTunerMode tuner_mode_from_name(const std::string& name) {
  for (const auto mode : {CLTunerMode::EXHAUSTIVE, CLTunerMode::NORMAL, CLTunerMode::RAPID}) {
    if (word_for(mode, "exhaustive normal rapid") == lower_string(name)) return mode;
  }
  throw std::invalid_argument(fmt::format("there is no tuner mode \"{}\"", name));
}

std::istream& operator>>(std::istream& stream, DataType& type) {
  if (std::string name; stream >> name) type = data_type_from_name(name);
  return stream;
}

std::istream& operator>>(std::istream& stream, CLTunerMode& mode) {
  if (std::string name; stream >> name) mode = tuner_mode_from_name(name);
  return stream;
}

std::string upper_string(const std::string& text) {
  std::string upper;
  for (const unsigned char letter : text) upper += static_cast<char>(std::toupper(letter));
  return upper;
}

std::string join(const std::vector<std::string>& parts, const std::string& separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string read_file(const std::string& path, bool is_binary) {
  std::ifstream file(path, is_binary ? std::ios::binary : std::ios::in);
  junco::compat::require(file.is_open(), "cannot read {}", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string build_information() {
  return "arm_compute_version=v" ARM_COMPUTE_VERSION_STR " Junco " + junco::version();
}

}  // namespace arm_compute
