// write_saved_samples FOLDER: writes graphs that use every operator, field and enum value.
// tests/data/saved-v1/README.md says what they are for.

#include <iostream>
#include <set>

#include "formats/onnx/saved/fields.hpp"
#include "formats/saved_samples.hpp"
#include "ops/dispatch.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

namespace saved = formats::onnx::saved;
using enum DType;

struct Sample {
  Op op;
  std::vector<Tensor> operands;
};
using Samples = std::vector<Sample>;

Tensor seeded(DType dtype, const Shape& shape, const Quantization& quantization = {}) {
  static Random random(1);
  return random_tensor(random, {dtype, shape, quantization});
}

Tensor reals(const Shape& shape) { return seeded(f32, shape); }
Tensor bytes(const Shape& shape) { return seeded(i8, shape, {0.02F, 3}); }
Tensor list(const Ints& values) { return Tensor::of<std::int64_t>({std::ssize(values)}, values); }

template <class T>
Tensor scalar(T value) {
  return Tensor::of<T>({}, {value});
}

Encoding wider() { return {i8, {0.25F, -5}}; }

Samples elementwise() {
  const Activation clamp = Activation::clamp(-1, 2);
  const Quantization blocks = Quantization::per_block(1, 2, {0.1F, 0.2F, 0.3F, 0.4F}, {1, 2, 3, 4});
  const Tensor small = Tensor::of<std::int32_t>({4}, {1, 2, 3, 4});
  return {
      {Unary{UnaryKind::clamp, 0.25F, 0.75F}, {Tensor::of<float>({4}, {-0.5F, 0.3F, 0.9F, 1.5F})}},
      {Unary{UnaryKind::negate}, {small}},
      {Unary{.kind = UnaryKind::tanh, .output = wider()}, {bytes({4})}},
      {Binary{BinaryKind::subtract}, {reals({4}), reals({4})}},
      {Binary{BinaryKind::add, Overflow::saturate}, {seeded(i32, {4}), small}},
      {Binary{.activation = clamp, .output = wider()}, {bytes({8}), bytes({8})}},
      {Multiply{0.25F, Overflow::saturate, Rounding::half_up}, {small, small}},
      {Multiply{.activation = clamp, .output = wider()}, {bytes({8}), bytes({8})}},
      {Compare{Comparison::less}, {small, scalar(2)}},
      {Select{}, {seeded(boolean, {4}), reals({4}), reals({})}},
      {Cast{f16}, {small}},
      {Quantize{{u8, blocks}}, {reals({2, 4})}},
      {Quantize{{i16, Quantization::per_axis(0, {0.5F, 0.001F})}}, {reals({2, 2})}},
      {Dequantize{f16}, {seeded(i8, {2, 4}, blocks)}},
      {Reinterpret{{u8, {2, 1}}}, {bytes({4})}},
      {Range{}, {scalar(1), scalar(9), scalar(3)}},
      {Noise{Distribution::normal, 7}, {list({2, 2})}},
  };
}

Samples movement() {
  const Tensor x = reals({2, 3, 4});
  const Tensor rows = Tensor::of<std::int64_t>({2, 1}, {-1, 1});
  const Tensor stray = Tensor::of<std::int64_t>({2, 1}, {-1, 7});
  return {
      {Reshape{{4, -1}}, {x}},
      {Squeeze{{0}}, {reals({1, 2, 1})}},
      {Unsqueeze{{1}}, {x}},
      {Transpose{{1, 2, 0}}, {x}},
      {Concat{1}, {x, x}},
      {Pad{{2, 1}, Border::reflect}, {reals({3})}},
      {Pad{{1, 1}}, {reals({3}), Tensor(), scalar(5.F)}},
      {Broadcast{{2, 3}}, {reals({3})}},
      {ShapeOf{i32}, {x}},
      {Slice{{3}, {0}, {-2}, {2}}, {x}},
      {StridedSlice{{0, 0, 1, 2}, {0, 0, 2, 1}, {1, 1, 1, 2}, 8, 8, 4, 2, 1}, {x}},
      {Gather{2, 1, true}, {x, rows}},
      {GatherNd{1, true}, {x, rows}},
      {GatherElements{1, true}, {reals({2, 3}), rows}},
      {ScatterNd{Combine::add, true, OutOfRange::skip, true, wider()},
       {list({3}), stray, bytes({2})}},
      {ScatterNd{.negative_from_end = true}, {reals({3}), rows, reals({2})}},
      {ScatterElements{1, Combine::max, OutOfRange::wrap, true, wider()},
       {bytes({2, 3}), stray, bytes({2, 1})}},
  };
}

Samples reductions() {
  const Tensor x = reals({2, 3});
  const Tensor ties = Tensor::of<std::int32_t>({4, 1}, {5, 2, 5, 2});
  const Tensor boxes = Tensor::of<float>({1, 3, 4}, {0, 0, 2, 2, 0, 0, 2, 3, 4, 4, 5, 5});
  return {
      {Reduce{ReduceKind::max, {1}, true}, {x}},
      {Reduce{.axes = {0}, .output = wider()}, {bytes({2, 3})}},
      {Accumulate{ReduceKind::product, 1, true, true}, {x}},
      {Accumulate{.output = wider()}, {bytes({4})}},
      {ArgMax{0, true, true, i32}, {ties}},
      {ArgMin{0, true, true, u32}, {ties}},
      {NonZero{}, {seeded(boolean, {2, 3})}},
      {TopK{2, 0, true}, {ties}},
      {Unique{false}, {ties}},
      {NonMaxSuppression{}, {boxes, reals({1, 1, 3}), list({3}), scalar(0.5F)}},
      {Softmax{.axis = 0, .beta = 2, .log = true}, {x}},
      {Softmax{.output = Encoding{i8, {1.F / 256, -128}}}, {bytes({4})}},
      {Normalize{0, 0.5F, false}, {x}},
      {Determinant{}, {reals({3, 3})}},
      {Dft{0, true, true}, {reals({3, 1, 2})}},
  };
}

Samples layers() {
  const Activation clamp = Activation::clamp(-1, 2);
  const Tensor weights = seeded(i8, {2, 2, 1}, Quantization::per_axis(0, {0.01F, 0.02F}));
  const Tensor line = reals({1, 6, 2});
  const Tensor image = reals({1, 3, 3, 1});
  const Activation gate{UnaryKind::hard_sigmoid, 0.2F, 0.5F};
  const Activation squash{UnaryKind::scaled_tanh, 1.5F, 0.75F};
  const Tensor none;
  return {
      {Conv{{2}, {2}, Padding::given, {1}, {2}, 2, clamp, wider()}, {bytes({1, 6, 2}), weights}},
      {Conv{.padding = Padding::same}, {line, reals({1, 2, 2})}},
      {ConvTranspose{{2}, {2}, Padding::given, {1}, {2}, {1}, 2, clamp, wider()},
       {bytes({1, 3, 2}), weights}},
      {ConvTranspose{.padding = Padding::same}, {line, reals({1, 2, 2})}},
      {MatMul{true, true, clamp, wider()}, {bytes({3, 2}), bytes({4, 3})}},
      {Pool{PoolKind::average, {2}, {2}, {2}, Padding::given, {1}, {1}, true, clamp, wider(), true},
       {bytes({1, 6, 2})}},
      {Pool{.window = {2}, .padding = Padding::same, .with_indices = true}, {line}},
      {Resize{{1},
              {4},
              Interpolation::cubic,
              Coordinates::asymmetric,
              Nearest::half_up,
              Fit::inside,
              true,
              true,
              -0.5F},
       {line}},
      {Resize{.axes = {1},
              .sizes = {4},
              .interpolation = Interpolation::nearest,
              .nearest = Nearest::floor},
       {line}},
      {Resize{.axes = {1}, .sizes = {4}, .coordinates = Coordinates::crop, .fill = 9},
       {line, none, none, Tensor::of<float>({2}, {0.5F, 1.5F})}},
      {GridSample{Interpolation::cubic, Border::edge, true}, {image, reals({1, 2, 2, 2})}},
      {RoiAlign{PoolKind::max, {2, 2}, 0.5F, 2, false},
       {image, Tensor::of<float>({1, 4}, {0, 1, 4, 5}), list({0})}},
      {Recurrent{Cell::lstm, true, gate, squash, squash, 0.75F, 0.25F, 0.125F, false, true},
       {reals({3, 1, 2}), reals({8, 2}), reals({8, 1}), none, none, none, none, none, none,
        reals({1, 2})}},
      {Recurrent{.cell = Cell::gru, .reset_after = true},
       {reals({3, 1, 2}), reals({6, 2}), reals({6, 2})}},
      {Recurrent{Cell::rnn}, {reals({3, 1, 2}), reals({2, 2}), reals({2, 2})}},
  };
}

Samples attention() {
  const Tensor heads = reals({1, 2, 3, 4});
  const Tensor cache = reals({1, 1, 5, 4});
  return {
      {Rotate{true, true}, {heads, reals({3, 4}), reals({3, 4})}},
      {ExtendCache{}, {cache, reals({1, 1, 2, 4}), list({4}), list({7})}},
      {Attend{0.25F, 2, 1, 0},
       {heads, cache, cache, list({4}), list({1}), reals({1, 1, 3, 5}), reals({2})}},
  };
}

Graph branch(UnaryKind kind) {
  Graph graph;
  graph.output("y", graph.add(Unary{kind}, {graph.input("x", {f32, {Shape::unknown}})}));
  return graph;
}

Samples blocks() {
  const Tensor x = reals({2, 20});
  return {
      {BlockMatMul{20, 2, 16},
       {x, seeded(u8, {3, 5}), reals({3, 2}), reals({3}), {}, reals({3, 2}), reals({4})}},
      // Rounding keeps a row whose elements have one size.
      {BlockMatMul{4, 8, 0, true},
       {Tensor::of<float>({1, 4}, {1, -1, 0, 1}),
        seeded(i8, {2, 3, 4}),
        reals({2, 3, 1}),
        {},
        seeded(i8, {2, 3, 1}),
        {},
        {},
        list({1})}},
  };
}

Samples control() {
  const If choice{branch(UnaryKind::exp), branch(UnaryKind::negate)};
  Graph body;
  const Value turn = body.input("turn", {i64, {}});
  const Value x = body.input("x", {f32, {2}});
  const Value is_first = body.add(Compare{}, {turn, body.constant(scalar<std::int64_t>(0))});
  body.output("again", body.constant(scalar(true)));
  body.output("next", body.add(choice, {is_first, x}));
  body.output("slice", x);
  Custom custom = sample_custom();
  custom.attributes = {{"label", seeded(u8, {3}, {2, 1})}, {"step", scalar(2.5F)}};
  return {
      {choice, {scalar(false), reals({2})}},
      {Loop{body, 1}, {scalar<std::int64_t>(3), Tensor(), reals({2})}},
      {custom, {reals({2})}},
  };
}

/// Adds a variant of some sample for each enum value that one accepts.
void add_enum_values(Samples& samples) {
  std::set<const char* const*> used;
  for (const Sample& sample : Samples(samples)) {
    const saved::Draft draft = saved::draft_of(sample.op);
    for (const saved::Field& field : draft.fields) {
      const auto* choice = std::get_if<saved::EnumField>(&field.place);
      if (!choice) continue;
      const std::size_t given = choice->get();
      for (std::size_t value = 0; value < choice->names.size(); ++value) {
        choice->set(value);
        try {
          ops::evaluate(draft.finish(), sample.operands);
        } catch (const Error&) {
          continue;
        }
        if (used.insert(&choice->names[value]).second && value != given) {
          samples.push_back({draft.finish(), sample.operands});
        }
      }
      choice->set(given);
    }
  }
}

Graph graph_of(Samples samples) {
  add_enum_values(samples);
  Graph graph;
  int count = 0;
  for (const auto& [op, operands] : samples) {
    std::vector<Value> values;
    values.reserve(operands.size());
    for (const Tensor& operand : operands)
      values.push_back(operand ? graph.constant(operand) : Value());
    const std::vector<Value> results = graph.add_all(op, values);
    const std::vector<Tensor> expected = ops::evaluate(op, operands);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string name = std::string(ops::label(op)) + ' ' + std::to_string(count++);
      graph.output(name, results[i]);
      graph.output(name + " expected", graph.constant(expected[i]));
    }
  }
  return graph;
}

}  // namespace
}  // namespace junco::test

int main(int count, char** arguments) {
  using namespace junco::test;
  if (count != 2) {
    std::cerr << "usage: write_saved_samples FOLDER\n";
    return 2;
  }
  try {
    const std::filesystem::path folder = arguments[1];
    std::filesystem::create_directories(folder / "operators");
    graph_of(elementwise()).save(folder / "operators" / "elementwise.onnx");
    graph_of(movement()).save(folder / "operators" / "movement.onnx");
    graph_of(reductions()).save(folder / "operators" / "reductions.onnx");
    graph_of(layers()).save(folder / "operators" / "layers.onnx");
    graph_of(blocks()).save(folder / "operators" / "blocks.onnx");
    graph_of(control()).save(folder / "operators" / "control.onnx");
    graph_of(attention()).save(folder / "operators" / "attention.onnx");
    sample_of_ports().save(folder / "ports.onnx");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
