#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace junco::ops {

using Complex = std::complex<double>;

/// The forward Fourier transform of one length, in O(n log n). A length that is no power of two
/// becomes a convolution of one that is (Bluestein's algorithm).
class Fft {
 public:
  explicit Fft(std::int64_t length);

  /// The elements that `transform` needs, which may be up to four times the length.
  std::int64_t work_size() const { return size_; }
  /// Replaces the first `length` elements with their transform. Allocates nothing.
  void transform(Complex* work) const;

 private:
  void butterflies(Complex* values) const;

  std::int64_t length_;
  std::int64_t size_;
  std::vector<Complex> twiddles_;  ///< those of a pass that joins runs of `n` start at `n`
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;  ///< the transform of the chirp's conjugate, divided by `size_`
};

}  // namespace junco::ops
