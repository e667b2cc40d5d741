#include "ops/support/fft.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "core/budget.hpp"

namespace junco::ops {
namespace {

/// The standard operator's care for infinities costs a branch and a call.
Complex complex_product(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// exp(-pi i * numerator / denominator)
Complex half_turns(std::int64_t numerator, std::int64_t denominator) {
  const double fraction = static_cast<double>(numerator) / static_cast<double>(denominator);
  return std::polar(1.0, -std::numbers::pi * fraction);
}

std::int64_t size_for(std::int64_t length) {
  const auto count = static_cast<std::uint64_t>(length);
  return static_cast<std::int64_t>(std::has_single_bit(count) ? count
                                                              : std::bit_ceil(2 * count - 1));
}

}  // namespace

Fft::Fft(std::int64_t length) : length_(length), size_(size_for(length)), twiddles_(size_) {
  for (std::int64_t run = 1; run < size_; run *= 2) {
    for (std::int64_t k = 0; k < run; ++k) twiddles_[run + k] = half_turns(k, run);
  }
  if (size_ == length_) return;
  chirp_.resize(length_);
  filter_.resize(size_);
  for (std::int64_t k = 0; k < length_; ++k) {
    chirp_[k] = half_turns(k * k % (2 * length_), length_);
    filter_[k] = filter_[(size_ - k) % size_] = std::conj(chirp_[k]) / static_cast<double>(size_);
  }
  butterflies(filter_.data());
}

void Fft::transform(Complex* work) const {
  if (size_ == length_) return butterflies(work);
  for (std::int64_t k = 0; k < length_; ++k) work[k] = complex_product(work[k], chirp_[k]);
  std::fill(work + length_, work + size_, Complex());
  butterflies(work);
  // An inverse transform is a forward one between two conjugations.
  for (std::int64_t k = 0; k < size_; ++k)
    work[k] = std::conj(complex_product(work[k], filter_[k]));
  butterflies(work);
  for (std::int64_t k = 0; k < length_; ++k)
    work[k] = complex_product(std::conj(work[k]), chirp_[k]);
}

void Fft::butterflies(Complex* values) const {
  for (std::int64_t i = 1, reversed = 0; i < size_; ++i) {
    std::int64_t bit = size_ / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(values[i], values[reversed]);
  }
  for (std::int64_t run = 1; run < size_; run *= 2) {
    spend(size_);
    for (Complex* low = values; low < values + size_; low += 2 * run) {
      for (std::int64_t k = 0; k < run; ++k) {
        const Complex turned = complex_product(low[run + k], twiddles_[run + k]);
        low[run + k] = low[k] - turned;
        low[k] += turned;
      }
    }
  }
}

}  // namespace junco::ops
