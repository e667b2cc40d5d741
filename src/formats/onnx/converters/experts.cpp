#include <array>
#include <limits>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/scope.hpp"

// MoE and QMoE: a mixture of experts. Each token goes through the `k` small networks that its
// router scores highest, and takes a weighted sum of their results. Only those experts' weights are
// read: by BlockMatMul for integers, and for floats by a Loop with a turn for each expert in use.

namespace junco::formats::onnx {
namespace {

/// An expert's matrices. `up` is optional, and multiplies the activated result of `first`.
enum ExpertLayer : std::size_t { first_layer, last_layer, up_layer };

/// The place of an operand of the first layer, and how far apart those of the layers are.
struct ExpertOperand {
  std::size_t first;
  std::size_t apart;
  std::size_t of(ExpertLayer layer) const { return first + apart * layer; }
};

struct ExpertSizes {
  std::int64_t experts;
  std::int64_t hidden;
  std::array<std::int64_t, 3> rows;  ///< of each layer's matrix; 0 if it is left out
  std::int64_t inner = 0;

  std::int64_t depth(ExpertLayer layer) const { return layer == last_layer ? inner : hidden; }
};

std::int64_t expert_bits(const Operation& op, ExpertLayer layer) {
  const std::int64_t bits = op.integer(fmt::format("fc{}_expert_weight_bits", layer + 1))
                                .value_or(op.integer("expert_weight_bits").value_or(4));
  check<Unsupported>(bits == 2 || bits == 4 || bits == 8, "weights of {} bits are not supported",
                     bits);
  return bits;
}

/// Older files declare each matrix with its extents swapped, so this goes by their sizes.
ExpertSizes expert_sizes(const Operation& op, ExpertOperand weights, bool is_packed) {
  const auto per_byte = [&](ExpertLayer layer) {
    return is_packed ? 8 / expert_bits(op, layer) : 1;
  };
  const auto shape_of = [&](ExpertLayer layer) {
    const Shape shape = op[weights.of(layer)].type().shape;
    check(shape.rank() == 3 && shape.elements() > 0,
          "the weights of fc{} must have three known extents, not shape {}", layer + 1, shape);
    return shape;
  };
  const Shape first = shape_of(first_layer);
  const std::int64_t given = op[0].type().shape.rank() > 0 ? op[0].known_extent(-1) : 0;
  ExpertSizes sizes{first[0], given > 0 ? given : first[2] * per_byte(first_layer), {}};
  for (const ExpertLayer layer : {first_layer, last_layer, up_layer}) {
    if (layer == up_layer && !op.has(weights.of(layer))) break;
    const Shape shape = shape_of(layer);
    const std::int64_t numbers = checked_multiply(shape[1] * shape[2], per_byte(layer));
    check(shape[0] == sizes.experts && numbers % sizes.hidden == 0,
          "the weights of fc{} have shape {}, which does not suit {} experts and tokens of {}",
          layer + 1, shape, sizes.experts, sizes.hidden);
    sizes.rows[layer] = numbers / sizes.hidden;
  }
  sizes.inner = std::exchange(sizes.rows[last_layer], sizes.hidden);
  return sizes;
}

/// Shares a constant's bytes, on any backend.
Term in_shape(const Term& x, const Ints& extents) {
  const Tensor* constant = x.constant();
  if (constant == nullptr || constant->elements() != Shape(extents).elements()) {
    return x.reshape(extents);
  }
  return {x.emitter(), constant->reinterpret({x.dtype(), Shape(extents)})};
}

/// [tokens, k] each.
struct Routing {
  Term experts;
  Term shares;
};

/// Phi-MoE's two experts. Each has its softmax among those that score nearly as high.
Term sparse_mixer_shares(const Term& scores, const Term& best, const Term& experts) {
  constexpr double margin = 0.02;
  const Term all = scores.unsqueeze({1});
  const Term tops = best.unsqueeze({2});
  const Term is_far = (tops - all) / all.then(UnaryKind::abs).max(tops) > margin;
  const Term is_first = count_to(scores.extent(1)) == experts.slice(1, 0, 1).unsqueeze({2});
  const Term is_second_turn = Term::list(scores.emitter(), {0, 1}).reshape({2, 1}) == 1;
  const Term terms =
      (is_far | (is_first & is_second_turn)).select(all.like(0), (all - tops).then(UnaryKind::exp));
  return 1 / terms.reduce(ReduceKind::sum, {2});
}

/// `given` are the file's own shares for all the experts, if it has such.
Routing route(const Operation& op, const ExpertSizes& sizes, const Term& given, bool normalizes) {
  const std::int64_t count = op.integer("k").value_or(1);
  check(count > 0 && count <= sizes.experts, "k must be from 1 to the {} experts, not {}",
        sizes.experts, count);
  const auto for_each_expert = [&](const Term& scores) {
    check(are_compatible(scores.type().shape, {Shape::unknown, sizes.experts}),
          "the router must give [tokens, {}], not shape {}", sizes.experts, scores.type().shape);
    return scores.reshape({-1, sizes.experts}).cast(DType::f32);
  };
  const Term scores = for_each_expert(op[1]);
  const std::vector<Term> top = scores.then_all(TopK{count});
  if (op.integer("use_sparse_mixer").value_or(0) != 0) {
    check(count == 2, "the sparse mixer takes 2 experts, not {}", count);
    return {top[1], sparse_mixer_shares(scores, top[0], top[1])};
  }
  if (!given && normalizes) return {top[1], top[0].then(Softmax{})};
  const Term all = given ? for_each_expert(given) : scores.then(Softmax{});
  const Term shares = all.then(GatherElements{1}, {top[1]});
  if (!normalizes) return {top[1], shares};
  const Term sum = shares.reduce(ReduceKind::sum, {1}, true);
  return {top[1], (sum == 0).select(sum, shares / sum)};
}

Term swiglu(const Operation& op, Term gate, Term up) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float limit = op.real("swiglu_limit").value_or(infinity);
  const bool limits_after = op.integer("swiglu_limit_after_activation").value_or(0) != 0;
  const auto limited = [&](const Term& x, float lowest) {
    return limit < infinity ? x.then(UnaryKind::clamp, lowest, limit) : x;
  };
  if (!limits_after) gate = limited(gate, -infinity);
  gate = gate.then(UnaryKind::swish, op.real("activation_alpha").value_or(1));
  if (limits_after) gate = limited(gate, -infinity);
  up = limited(up, -limit);
  const float beta = op.real("activation_beta").value_or(0);
  return gate * (beta != 0 ? up + beta : up);
}

Term expert_activation(std::string_view name, const Term& x) {
  if (name == "identity") return x;
  if (name == "silu") return x.then(UnaryKind::swish, 1);
  if (name == "gelu" || name == "geglu") return x.then(UnaryKind::gelu_tanh);
  const Term positive = x.then(UnaryKind::clamp, 0, Activation::relu().beta);
  check<Unsupported>(name == "relu" || name == "relu2", "activation \"{}\" is not supported", name);
  return name == "relu" ? positive : positive.then(UnaryKind::square);
}

/// `multiply(layer, rows)` applies a layer of the rows' experts, with its bias.
template <class Product>
Term expert_network(const Operation& op, const ExpertSizes& sizes, const Term& x,
                    const Product& multiply) {
  const std::string_view name = op.text("activation_type").value_or("relu");
  const std::int64_t fusion = op.integer("swiglu_fusion").value_or(0);
  check(fusion >= 0 && fusion <= 2, "swiglu_fusion must be 0, 1 or 2, not {}", fusion);
  const bool has_up = sizes.rows[up_layer] > 0;
  const bool is_fused = (name == "swiglu" || name == "geglu") && !has_up;
  const std::int64_t wanted = is_fused ? 2 * sizes.inner : sizes.inner;
  check(sizes.rows[first_layer] == wanted && (!has_up || sizes.rows[up_layer] == wanted),
        "fc2 takes {} numbers, so with activation \"{}\" the layers before must give {}",
        sizes.inner, name, wanted);

  Term gate = multiply(first_layer, x);
  Term up = has_up ? multiply(up_layer, x) : Term();
  if (is_fused) {
    // Files from before the attribute are interleaved.
    const std::int64_t step = fusion == 2 ? 1 : 2;
    const std::int64_t start = fusion == 2 ? sizes.inner : 1;
    up = gate.then(Slice{{start}, {wanted}, {step}, {-1}});
    gate = gate.then(Slice{{0}, {sizes.inner * step}, {step}, {-1}});
  }
  if (name == "swiglu") return multiply(last_layer, swiglu(op, gate, up));
  const Term activated = expert_activation(name, gate);
  return multiply(last_layer, up ? activated * up : activated);
}

/// float32 [tokens, hidden]
Term token_rows(const Operation& op, const ExpertSizes& sizes) {
  check(is_float(op[0].dtype()), "operand 0 must be float, not {}", op[0].dtype());
  return op[0].reshape({-1, sizes.hidden}).cast(DType::f32);
}

/// From [tokens, k, hidden], in the shape and type of the input.
Term mixed(const Operation& op, const Term& results, const Term& shares) {
  const Term sum = (results * shares.unsqueeze({2})).reduce(ReduceKind::sum, {1});
  return sum.reshape_to({op[0].shape()}).cast(op[0].dtype());
}

bool normalizes_routing(const Operation& op) {
  return op.integer("normalize_routing_weights").value_or(0) != 0;
}

Items float_experts(const Operation& op, const Items& operands, Scope& scope) {
  constexpr ExpertOperand weights{2, 2};
  constexpr ExpertOperand biases{3, 2};
  for (const std::size_t required : {0, 1, 2}) operands[required].tensor();
  const ExpertSizes sizes = expert_sizes(op, weights, false);
  const Routing routing = route(op, sizes, {}, normalizes_routing(op));
  const std::int64_t count = op.integer("k").value_or(1);
  const Term x = token_rows(op, sizes);
  // A route is a token with one of its experts.
  const Term routes = routing.experts.reshape({-1});
  const Term used = routes.then_all(Unique{})[0];
  const Term zeros =
      x.like(0).then(Broadcast{}, {concat({routes.extent(0), Term::list(op, {sizes.hidden})})});

  Frame& outer = scope.frame();
  const auto turn_of_one = [&](Frame& frame, ir::ValueId turn, const Results& carried) -> Results {
    const Emitter body(frame.graph, op.name);
    const auto seen = [&](const Term& term) { return Term(body, frame.import(outer, term)); };
    const Term expert = seen(used).then(Gather{}, {turn});
    const Term own = (seen(routes) == expert).then(NonZero{});
    const auto part = [&](std::size_t operand, const Ints& shape) {
      return in_shape(seen(op[operand]), shape).then(Gather{}, {expert}).cast(DType::f32);
    };
    const auto multiply = [&](ExpertLayer layer, const Term& rows) {
      const std::int64_t columns = sizes.rows[layer];
      const Term matrix = part(weights.of(layer), {sizes.experts, columns, sizes.depth(layer)});
      const Term bias =
          op.has(biases.of(layer)) ? part(biases.of(layer), {sizes.experts, columns}) : Term();
      return rows.then(MatMul{.transpose_b = true}, {matrix, bias});
    };
    const Term rows = seen(x).then(Gather{}, {own.reshape({-1}) / count});
    const Term results = expert_network(op, sizes, rows, multiply);
    return {Term::scalar(body, DType::boolean, 1),
            Term(body, carried[0]).then(ScatterNd{}, {own, results})};
  };
  const Term results(
      op, outer.add_loop(op.name, used.extent(0), ir::no_value, {zeros}, turn_of_one)[0]);
  return {{mixed(op, results.reshape({-1, count, sizes.hidden}), routing.shares)}};
}

Results integer_experts(const Operation& op) {
  constexpr ExpertOperand weights{2, 3};
  constexpr ExpertOperand scales{3, 3};
  constexpr ExpertOperand biases{4, 3};
  constexpr ExpertOperand zero_points{11, 1};
  constexpr std::size_t given_shares = 14;
  const std::string_view kind = op.text("quant_type").value_or("int");
  check<Unsupported>(kind == "int", "quant_type \"{}\" is not supported", kind);
  check<Unsupported>(op.integer("weights_prepacked").value_or(0) != 1,
                     "prepacked weights are not supported");
  const ExpertSizes sizes = expert_sizes(op, weights, true);
  // As on ONNX Runtime's CPU, the router's own scores always give shares that add up to 1.
  const bool has_shares = op.has(given_shares);
  const Routing routing = route(op, sizes, has_shares ? op[given_shares] : Term(),
                                !has_shares || normalizes_routing(op));

  const auto multiply = [&](ExpertLayer layer, const Term& rows) {
    const std::int64_t columns = sizes.rows[layer];
    const std::int64_t depth = sizes.depth(layer);
    const std::int64_t bits = expert_bits(op, layer);
    const Term bytes = op[weights.of(layer)];
    check(bytes.dtype() == DType::u8, "packed weights must be uint8, not {}", bytes.dtype());
    const Term factors = op[scales.of(layer)];
    const std::int64_t blocks = factors.rank() == 3 ? factors.known_extent(2) : 1;
    check(blocks > 0 && depth % blocks == 0, "rows of {} cannot have scales of shape {}", depth,
          factors.type().shape);
    const Ints by_block = {sizes.experts, columns, blocks};
    Term zeros;
    if (op.has(zero_points.of(layer))) {
      op.check_same_dtype(weights.of(layer), zero_points.of(layer));
      zeros = unpacked_bytes(op[zero_points.of(layer)], bits);
      zeros = zeros.slice(-1, 0, zeros.rank() == 3 ? blocks : columns).reshape(by_block);
    }
    const Term bias = op.has(biases.of(layer)) ? op[biases.of(layer)].cast(DType::f32) : Term();
    const BlockMatMul product{depth, bits, blocks > 1 ? depth / blocks : 0,
                              op.integer("accuracy_level").value_or(0) == 4};
    return rows.then(product, {in_shape(bytes, {sizes.experts, columns, depth * bits / 8}),
                               in_shape(factors, by_block), bias, zeros, ir::no_value, ir::no_value,
                               routing.experts});
  };
  const Term rows = token_rows(op, sizes).unsqueeze({1}).then(
      Broadcast{}, {concat({routing.experts.shape(), Term::list(op, {sizes.hidden})})});
  return {mixed(op, expert_network(op, sizes, rows, multiply), routing.shares)};
}

constexpr ScopedConverter experts_table[] = {
    {{"com.microsoft.MoE", 1, nullptr,
      "activation_alpha activation_beta activation_type k normalize_routing_weights "
      "swiglu_fusion swiglu_limit swiglu_limit_after_activation use_sparse_mixer",
      3, 8},
     float_experts},
};

constexpr Converter integer_experts_table[] = {
    {"com.microsoft.QMoE", 1, integer_experts,
     "accuracy_level activation_alpha activation_beta activation_type block_size "
     "expert_weight_bits fc1_expert_weight_bits fc2_expert_weight_bits fc3_expert_weight_bits k "
     "normalize_routing_weights quant_type swiglu_fusion swiglu_limit "
     "swiglu_limit_after_activation use_sparse_mixer weights_prepacked",
     3, 21},
};

}  // namespace

std::span<const ScopedConverter> float_expert_converters() { return experts_table; }
std::span<const Converter> integer_expert_converters() { return integer_experts_table; }

}  // namespace junco::formats::onnx
