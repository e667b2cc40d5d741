#include <cmath>

#include "core/check.hpp"
#include "junco/type.hpp"

namespace junco {

struct Quantization::Parameters {
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::optional<int> axis = {};
  std::int64_t block_size = 0;

  bool operator==(const Parameters&) const = default;
};

Quantization::Quantization(Parameters parameters) {
  const std::size_t count = parameters.scales.size();
  check(count > 0, "quantization needs a scale");
  if (parameters.zero_points.empty()) parameters.zero_points.resize(count);
  check(parameters.zero_points.size() == count, "quantization has {} scales but {} zero points",
        count, parameters.zero_points.size());
  for (const float scale : parameters.scales) {
    check(scale > 0 && std::isnormal(scale), "scale {} is not a positive, normal number", scale);
  }
  check(parameters.axis.value_or(0) >= 0, "quantization axis {} is negative",
        parameters.axis.value_or(0));
  parameters_ = std::make_shared<const Parameters>(std::move(parameters));
}

Quantization::Quantization(float scale, std::int32_t zero_point)
    : Quantization(Parameters{{scale}, {zero_point}}) {}

Quantization Quantization::per_axis(int axis, std::vector<float> scales,
                                    std::vector<std::int32_t> zero_points) {
  return Quantization(Parameters{std::move(scales), std::move(zero_points), axis});
}

Quantization Quantization::per_block(int axis, std::int64_t block_size, std::vector<float> scales,
                                     std::vector<std::int32_t> zero_points) {
  check(block_size > 0, "quantization block size {} is not positive", block_size);
  return Quantization(Parameters{std::move(scales), std::move(zero_points), axis, block_size});
}

std::optional<int> Quantization::axis() const {
  return parameters_ ? parameters_->axis : std::nullopt;
}

std::int64_t Quantization::block_size() const { return parameters_ ? parameters_->block_size : 0; }

std::span<const float> Quantization::scales() const {
  return parameters_ ? parameters_->scales : std::span<const float>();
}

std::span<const std::int32_t> Quantization::zero_points() const {
  return parameters_ ? parameters_->zero_points : std::span<const std::int32_t>();
}

float Quantization::scale() const { return parameters_ ? parameters_->scales[0] : 1; }

std::int32_t Quantization::zero_point() const {
  return parameters_ ? parameters_->zero_points[0] : 0;
}

bool Quantization::operator==(const Quantization& other) const {
  if (parameters_ == other.parameters_) return true;
  return parameters_ && other.parameters_ && *parameters_ == *other.parameters_;
}

}  // namespace junco
