#include "backends/opencl/ops/product.hpp"

#include <algorithm>
#include <bit>

#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::opencl {
namespace {

enum Position : std::size_t { input, weights, bias, input_zero_point, weights_zero_point };

/// On a GPU, the columns of weights that lie together, and that a work-group may share.
constexpr std::int64_t wide_panel = 64;

/// What an item keeps in registers.
struct Tile {
  int rows;
  int vectors;
  int vector;

  int columns() const { return vectors * vector; }
};

bool is_pointwise(const ops::WindowAxis& axis) {
  return axis.size == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.input == axis.output;
}

class ProductLowering {
 public:
  ProductLowering(const Product& product, Lowering& lowering)
      : product_(product),
        lowering_(lowering),
        site_(lowering.site()),
        has_integers_(!is_float(product.x.type.dtype)),
        is_depthwise_(product.groups > 1 && product.group_inputs == 1 &&
                      product.group_outputs == 1 && !product.is_transposed),
        pixels_(product.images * product.plane.y.output * product.plane.x.output),
        matrices_(std::max<std::int64_t>(std::ssize(product.pairings) / 2, 1)),
        tile_(choose_tile()),
        packing_(choose_packing()) {}

  void lower() {
    const Operand& y = lowering_.output();
    const Operand addend = lowering_.operand(site_.id(bias));
    const Operand residual = lowering_.operand(lowering_.epilogue().residual);
    const Operand zero_point = zero_point_of(input, input_zero_point);
    const Operand zero_points = zero_point_of(weights, weights_zero_point);
    packing_.zero_point_step = zero_points.type.shape.elements() > 1 ? 1 : 0;
    const Operand packed = pack(is_depthwise_ ? zero_points : Operand{});
    const params::Convolution parameters{
        .weights = packing_,
        .y = axis_of(product_.plane.y),
        .x = axis_of(product_.plane.x),
        .pixels = to_int(pixels_),
        .images = to_int(product_.images),
        .row_step = row_step(),
        .bias_type = type_of(addend),
        .residual_type = type_of(residual),
        .has_slopes = !lowering_.epilogue().slopes.empty(),
        .has_pairings = !product_.pairings.empty(),
        .input = format_of(product_.x.type),
        .result = format_of(y.type, lowering_.activation()),
        .function = {lowering_.activation().alpha, lowering_.activation().beta}};
    std::vector<Operand> tensors = {y, addend, factors(), residual, product_.x, packed, zero_point};
    if (!is_depthwise_) {
      const Operand pairings =
          parameters.has_pairings ? lowering_.upload(product_.pairings) : Operand{};
      tensors.insert(tensors.end(), {zero_points, padding(zero_point), pairings});
    }
    const std::int64_t products = y.type.shape.elements() * packing_.taps * packing_.depth;
    const std::vector<Candidate> choice = candidates();
    lowering_.add(lowering_.prepare(choice, tensors, bytes_of(parameters), items(), products),
                  choice[0].spec.name);
    lowering_.set_effort(
        {products, has_integers_, packed.address.buffer ? packed.type.bytes() : 0});
  }

 private:
  const Traits& traits() const { return lowering_.traits(); }

  Tile choose_tile() const {
    const int vector = traits().vector;
    if (is_depthwise_) return {4, 1, std::min(vector, 8)};
    // A processor's tile takes up to half or three quarters of its 32 or 16 registers.
    const int rows = vector == 4 ? 4 : vector == 8 ? 6 : 8;
    return {pixels_ < 4 ? 1 : rows, product_.group_outputs > vector ? 2 : 1, vector};
  }

  params::Packing choose_packing() const {
    const std::int64_t groups = is_depthwise_ ? 1 : product_.groups;
    const std::int64_t channels = product_.groups * product_.group_outputs;
    const std::int64_t columns = channels / groups;
    const std::int64_t taps = product_.plane.y.size * product_.plane.x.size;
    const std::int64_t depth = product_.group_inputs;
    const std::int64_t whole = round_up(columns, tile_.columns());
    const std::int64_t panel = is_depthwise_           ? whole
                               : traits().is_processor ? tile_.columns()
                                                       : std::min(whole, wide_panel);
    const bool has_sums = has_integers_ && !is_depthwise_;
    const std::int64_t words = has_sums ? ceil_div(depth, 4) : depth;
    return {.groups = to_int(groups),
            .columns = to_int(columns),
            .padded_columns = to_int(round_up(columns, panel)),
            .panel = to_int(panel),
            .taps = to_int(taps),
            .depth = to_int(depth),
            .words = to_int(words),
            .rows = to_int(taps * words + (has_sums ? 1 : 0)),
            .type = to_int(site_.input(weights).dtype),
            .column_stride = to_int(product_.is_depth_first ? 1 : taps * depth),
            .depth_stride = to_int(product_.is_depth_first ? channels : 1),
            .set_stride = to_int(channels * taps * depth),
            .zero_point_step = 0};
  }

  DType packed_type() const {
    if (has_integers_) return DType::i32;
    const DType given = site_.input(weights).dtype;
    return given == DType::f32 && lowering_.resources().stores_halves ? DType::f16 : given;
  }

  /// In the factor's own dtype. Left out for floats.
  Operand zero_point_of(Position factor, Position given) {
    if (!has_integers_) return {};
    const TensorType& type = site_.input(factor);
    if (!type.quantization) {
      return site_.id(given) != ir::no_value ? lowering_.input(given)
                                             : upload_number(lowering_, type, 0);
    }
    const std::span<const std::int32_t> known = type.quantization.zero_points();
    const Tensor stored({type.dtype, {std::ssize(known)}});
    ops::store(Ints(known.begin(), known.end()), stored);
    return lowering_.upload(stored);
  }

  /// Whether the weights, as signed bytes, may have a zero point.
  bool sums_rows() const {
    const TensorType& type = site_.input(weights);
    if (!has_integers_) return false;
    if (!type.quantization)
      return type.dtype == DType::u8 || site_.id(weights_zero_point) != ir::no_value;
    const std::span<const std::int32_t> known = type.quantization.zero_points();
    return std::ranges::count(known, type.dtype == DType::u8 ? 128 : 0) < std::ssize(known);
  }

  Launch packing_launch(const Operand& packed, const Operand& source, const Operand& zero_points) {
    const KernelSpec spec{"pack",
                          "pack",
                          {{"INTEGERS", has_integers_},
                           {"WIDENS", has_integers_ && is_depthwise_},
                           {"WEIGHT_TYPE", to_int(packed_type())}}};
    const Candidate choice[] = {{spec, {16, 4, 1}}, {spec, {4, 4, 1}}};
    params::Packing parameters = packing_;
    parameters.type = type_of(source);
    const Shape& shape = packed.type.shape;
    const auto extent = [&](int axis) { return static_cast<std::size_t>(shape[axis]); };
    return lowering_.prepare(choice, {packed, source, zero_points}, bytes_of(parameters),
                             {extent(2), extent(1), extent(0)});
  }

  /// Constant weights are packed now, and others at each run. Only depthwise ones lose their zero
  /// points.
  Operand pack(const Operand& zero_points) {
    const std::int64_t sets = site_.input(weights).shape.elements() / packing_.set_stride;
    const TensorType type{packed_type(),
                          {sets * packing_.groups, packing_.rows, packing_.padded_columns}};
    const Tensor* constant = site_.constant(weights);
    if (constant == nullptr || (is_depthwise_ && site_.id(weights_zero_point) != ir::no_value)) {
      Operand packed = lowering_.scratch(type);
      lowering_.add(packing_launch(packed, lowering_.input(weights), zero_points), "pack");
      return packed;
    }
    lowering_.check_size(type);
    Resources& resources = lowering_.resources();
    const auto in = [&](DeviceBuffer buffer) {
      return Operand{{Address::Base::buffer, 0, 0, std::move(buffer)}, type};
    };
    return in(resources.constants.get(*constant, std::string(bytes_of(packing_)), [&] {
      const Operand packed = in(resources.context.allocate(type.bytes()));
      const Launch launch = packing_launch(packed, lowering_.upload(*constant), zero_points);
      CommandQueue& queue = resources.preparing;
      queue.begin(0, false);
      queue.enqueue(launch, {queue, nullptr, nullptr, 0});
      queue.wait();
      return packed.address.buffer;
    }));
  }

  /// The multipliers or the slopes, if there are any.
  Operand factors() {
    std::vector<float> values = lowering_.epilogue().slopes;
    if (const Quantization& result = site_.output().quantization) {
      const std::span<const float> scales = site_.input(weights).quantization.scales();
      for (std::int64_t channel = 0; channel < product_.groups * product_.group_outputs;
           ++channel) {
        values.push_back(ops::product_multiplier(site_.input(input).quantization.scale(),
                                                 scales[channel % scales.size()], result.scale()));
      }
    }
    return values.empty() ? Operand{} : lowering_.upload(values);
  }

  /// One pixel of real zeros.
  Operand padding(const Operand& zero_point) {
    if (is_pointwise(product_.plane.y) && is_pointwise(product_.plane.x)) return {};
    const TensorType type{product_.x.type.dtype, {product_.group_inputs}};
    if (site_.id(input_zero_point) != ir::no_value && !product_.is_transposed) {
      Operand pixel = lowering_.scratch(type);
      move(lowering_, pixel, {zero_point.address, {type.dtype}});
      return pixel;
    }
    const Tensor pixel(type);
    ops::store(Ints(product_.group_inputs, product_.x.type.quantization.zero_point()), pixel);
    return lowering_.upload(pixel);
  }

  /// The pixels of a transposed convolution that lie a stride apart meet the input at the same
  /// taps.
  int row_step() const {
    return product_.is_transposed ? to_int(std::min(product_.plane.x.stride, pixels_)) : 1;
  }

  Extents items() const {
    const auto& [y, x] = product_.plane;
    const std::int64_t tiles =
        is_depthwise_ ? product_.images * y.output * ceil_div(x.output, tile_.rows)
                      : ceil_div(pixels_, std::int64_t{row_step()} * tile_.rows) * row_step();
    return {static_cast<std::size_t>(ceil_div(packing_.columns, tile_.columns())),
            static_cast<std::size_t>(tiles), static_cast<std::size_t>(matrices_ * packing_.groups)};
  }

  KernelSpec spec() const {
    const UnaryKind function = lowering_.activation().kind;
    const char* name = is_depthwise_ ? "depthwise" : "convolve";
    KernelSpec spec{name,
                    name,
                    {{"INTEGERS", has_integers_},
                     {"VECTOR", tile_.vector},
                     {"ROWS", tile_.rows},
                     {"INPUT_TYPE", type_of(product_.x)},
                     {"WEIGHT_TYPE", to_int(packed_type())},
                     {"FUNCTION", function == UnaryKind::clamp ? 0 : to_int(function)}}};
    if (is_depthwise_) return spec;
    spec.macros.insert(
        {{"VECTORS", tile_.vectors},
         {"POINTWISE", is_pointwise(product_.plane.y) && is_pointwise(product_.plane.x)},
         {"TRANSPOSED", product_.is_transposed},
         {"STAGED", 0},
         {"SUMS_ROWS", sums_rows()},
         {"WHOLE_WORDS", has_integers_ && packing_.depth % 4 == 0}});
    return spec;
  }

  /// The likeliest first.
  std::vector<Candidate> candidates() const {
    const KernelSpec plain = spec();
    if (traits().is_processor) return {{plain, {1, 16, 1}}, {plain, {4, 4, 1}}};
    const std::size_t across = std::min<std::size_t>(std::bit_ceil(items()[0]), 8);
    std::vector<Candidate> choice;
    const bool is_shared = !is_depthwise_ && packing_.panel == wide_panel && items()[1] >= 8;
    if (traits().has_local_memory && is_shared && !product_.is_transposed) {
      KernelSpec staged = plain;
      staged.macros["STAGED"] = 1;
      staged.macros["PANEL"] = wide_panel;
      choice = {{staged, {across, 8, 1}}, {staged, {across, 32, 1}}};
    }
    for (const std::size_t size : {64, 128, 16})
      choice.push_back({plain, {across, size / across, 1}});
    return choice;
  }

  const Product& product_;
  Lowering& lowering_;
  Site site_;
  bool has_integers_;
  bool is_depthwise_;
  std::int64_t pixels_;    // for each set of weights
  std::int64_t matrices_;  // of the result
  Tile tile_;
  params::Packing packing_;
};

}  // namespace

void lower_product(const Product& product, Lowering& lowering) {
  ProductLowering(product, lowering).lower();
}

}  // namespace junco::backends::opencl
