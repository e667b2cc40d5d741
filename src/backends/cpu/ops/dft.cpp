#include "ops/dft.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"
#include "core/arithmetic.hpp"
#include "core/math.hpp"
#include "kernels/copy.hpp"
#include "kernels/dft.hpp"

namespace junco::backends::cpu {
namespace {

// Beyond this, a vector of signals takes megabytes of scratch, however few signals there are.
constexpr std::int64_t longest_in_lanes = 1 << 13;

constexpr std::ptrdiff_t float_bytes = sizeof(float);

bool suits_lanes(std::int64_t length) {
  if (length > longest_in_lanes) return false;
  for (const std::int64_t prime : kernels::DftArgs::primes) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

kernels::CopyArgs reversed(const kernels::CopyArgs& a) {
  return {a.output,
          a.output_stride,
          const_cast<std::byte*>(a.input),
          a.input_stride,
          a.count,
          a.chunk_bytes,
          a.rows,
          a.output_row_stride,
          a.input_row_stride};
}

/// An item is a vector of signals that lie at one distance from each other.
class LanesStep {
 public:
  LanesStep(const Dft& dft, const ops::DftLines& signals, const Lowering& lowering)
      : dft_(lowering.find<kernels::DftArgs>("lanes", DType::f32)),
        copy_(lowering.find<kernels::CopyArgs>(signals.stride() == 1 ? "transpose" : "chunks",
                                               DType::u8)),
        lanes_(dft_.entry->lanes),
        stride_(signals.stride()),
        run_(stride_ == 1 ? signals.count() : stride_) {
    const std::int64_t length = signals.length();
    const auto side_of = [&](const TensorType& type) {
      const std::int64_t parts = type.shape[type.shape.rank() - 1];
      return Side{type.shape.elements() / parts / signals.count(), parts};
    };
    input_ = side_of(lowering.site().input(0));
    output_ = side_of(lowering.site().output());
    roots_.reserve(length);
    for (std::int64_t k = 0; k < length; ++k) {
      const double angle =
          -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length);
      roots_.emplace_back(math::cos(angle), math::sin(angle));
    }
    args_.length = length;
    args_.is_inverse = dft.inverse;
    args_.gives_reals = output_.parts == 1;
    args_.given = std::min(input_.extent, args_.gives_reals ? length / 2 + 1 : length);
    args_.given_parts = input_.parts;
    args_.wanted = output_.extent;
    const auto size = static_cast<double>(length);
    split_ = split_work(signals.count() / run_ * ceil_div(run_, lanes_),
                        size * (std::log2(size) + static_cast<double>(lanes_)), lowering.threads());
  }

  void emit(Lowering& lowering) const {
    lowering.emit({.inputs = {lowering.site().id(0)},
                   .run = *this,
                   .scratch_bytes = static_cast<std::size_t>(2 * work_bytes())},
                  split_, {copy_.entry, dft_.entry});
  }

  void operator()(const Task& task) const {
    kernels::DftArgs args = args_;
    args.roots = reinterpret_cast<const float*>(roots_.data());
    args.work = reinterpret_cast<float*>(task.scratch);
    args.spare = reinterpret_cast<float*>(task.scratch + work_bytes());
    const std::int64_t items_in_run = ceil_div(run_, lanes_);
    for (std::int64_t item = split_.begin(task.index); item < split_.end(task.index); ++item) {
      const std::int64_t first = item % items_in_run * lanes_;
      const Signals signals{item / items_in_run * run_ + first, std::min(run_ - first, lanes_)};
      if (signals.count < lanes_) std::memset(task.scratch, 0, work_bytes());
      for_each_copy(task.input(0), input_, signals, args.given, task.scratch, copy_);
      dft_(args);
      for_each_copy(task.output(), output_, signals, args.wanted, task.scratch,
                    [&](const kernels::CopyArgs& inward) { copy_(reversed(inward)); });
    }
  }

 private:
  struct Side {
    std::int64_t extent;
    std::int64_t parts;
  };
  struct Signals {
    std::int64_t first;
    std::int64_t count;
  };

  std::ptrdiff_t work_bytes() const { return 2 * args_.length * lanes_ * float_bytes; }

  /// The copies that put the first `numbers` of each signal into a lane of `work`.
  template <class Body>
  void for_each_copy(const std::byte* tensor, Side side, Signals signals, std::int64_t numbers,
                     std::byte* work, const Body& body) const {
    if (numbers == 0) return;
    const std::ptrdiff_t number_bytes = side.parts * float_bytes;
    const std::ptrdiff_t vector_bytes = lanes_ * float_bytes;
    tensor +=
        (signals.first / stride_ * side.extent * stride_ + signals.first % stride_) * number_bytes;
    if (stride_ == 1) {
      return body({tensor, side.extent * number_bytes, work, float_bytes, signals.count,
                   float_bytes, numbers * side.parts, float_bytes, vector_bytes});
    }
    for (std::int64_t part = 0; part < side.parts; ++part) {
      body({tensor + part * float_bytes, number_bytes, work + part * vector_bytes, float_bytes,
            signals.count, float_bytes, numbers, stride_ * number_bytes,
            side.parts * vector_bytes});
    }
  }

  kernels::Kernel<kernels::DftArgs> dft_;
  kernels::Kernel<kernels::CopyArgs> copy_;
  std::int64_t lanes_;
  std::int64_t stride_;
  std::int64_t run_;  // the signals that lie at one distance
  Side input_ = {};
  Side output_ = {};
  std::vector<std::complex<float>> roots_;
  kernels::DftArgs args_ = {};
  Split split_;
};

}  // namespace

template <>
bool supports(const Dft&, const Site& site) {
  return site.output().dtype == DType::f32 || site.output().dtype == DType::f64;
}

template <>
void lower(const Dft& dft, Lowering& lowering) {
  const Site site = lowering.site();
  const auto signals = std::make_shared<const ops::DftLines>(dft, site.operands());
  if (site.output().dtype == DType::f32 && suits_lanes(signals->length())) {
    return LanesStep(dft, *signals, lowering).emit(lowering);
  }
  const auto size = static_cast<double>(signals->work_size());
  const Split split = split_work(
      signals->count(), cost::dft::scalar_number * size * std::log2(2 * size), lowering.threads());
  const auto run = [=, is_wide = site.output().dtype == DType::f64](const Task& task) {
    auto* work = reinterpret_cast<ops::Complex*>(task.scratch);
    for (std::int64_t signal = split.begin(task.index); signal < split.end(task.index); ++signal) {
      is_wide ? signals->transform(signal, task.input<double>(0), task.output<double>(), work)
              : signals->transform(signal, task.input<float>(0), task.output<float>(), work);
    }
  };
  lowering.emit({.kernel = "dft.scalar",
                 .inputs = {site.id(0)},
                 .run = run,
                 .scratch_bytes = signals->work_size() * sizeof(ops::Complex)},
                split, {});
}

}  // namespace junco::backends::cpu
