#include <algorithm>

#include "armnn/src/layers/layers.hpp"
#include "common/src/resize.hpp"

namespace armnn::detail {
namespace {

namespace compat = junco::compat;

Ints extents_of(const TensorShape& shape) {
  const junco::Shape extents = to_junco(shape);
  require(extents.is_static(), "the descriptor needs a whole shape, not {}", to_string(extents));
  return compat::ints_of(extents);
}

Ints flattened(const Borders& borders) {
  Ints list;
  for (const auto& [before, after] : borders) list.insert(list.end(), {before, after});
  return list;
}

Results reshape(const Call& call) {
  return {call[0].reshape(extents_of(call.descriptor<ReshapeDescriptor>().m_TargetShape))};
}

/// As in Arm NN, the shape that the output is set to overrules the descriptor's.
Results broadcast_to(const Call& call) {
  const Ints shape = call.shape().is_static()
                         ? compat::ints_of(call.shape())
                         : extents_of(call.descriptor<BroadcastToDescriptor>().m_BroadcastToShape);
  const Term result = call[0].then(junco::Broadcast{shape});
  require(compat::ints_of(result.known_shape()) == shape,
          "an input of shape {} cannot be repeated to {}", to_string(call[0].known_shape()),
          to_string(junco::Shape(shape)));
  return {result};
}

Results reorder(const Term& x, const PermutationVector& sources) {
  require(std::cmp_equal(sources.GetSize(), x.rank()),
          "the input has {} dimensions, but there are {} mappings", x.rank(), sources.GetSize());
  return {x.transpose(to_ints(sources))};
}

Results permute(const Call& call) {
  return reorder(call[0], inverse(call.descriptor<PermuteDescriptor>().m_DimMappings));
}

Results transpose(const Call& call) {
  return reorder(call[0], call.descriptor<TransposeDescriptor>().m_DimMappings);
}

Results pad(const Call& call) {
  using enum junco::Border;
  const auto& descriptor = call.descriptor<PadDescriptor>();
  const junco::Pad op = {flattened(descriptor.m_PadList),
                         choose(descriptor.m_PaddingMode, {constant, reflect, symmetric})};
  const Term x = call[0].as(call.encoding());
  if (op.border != constant) return {x.then(op)};
  const Term stored = x.like(descriptor.m_PadValue).then(junco::Reinterpret{x.encoding()});
  return {x.then(op, {no_value, turned(stored, call.outputs[0].value_or(call.operand_infos[0]))})};
}

/// An input of a Concat, and where it starts.
struct Piece {
  Term value;
  Ints origin;
};

/// Cuts the pieces into groups along the first axis where that can be done, and joins the groups.
Term assemble(std::vector<Piece> pieces, const junco::Encoding& encoding) {
  if (pieces.size() == 1) return pieces[0].value.as(encoding);
  for (int axis = 0; axis < pieces[0].value.rank(); ++axis) {
    std::ranges::stable_sort(pieces, {}, [&](const Piece& piece) { return piece.origin[axis]; });
    std::vector<std::vector<Piece>> groups;
    std::int64_t end = pieces[0].origin[axis];
    for (const Piece& piece : pieces) {
      require(piece.origin[axis] <= end, "no view covers index {} of dimension {}", end, axis);
      if (piece.origin[axis] == end) groups.emplace_back();
      groups.back().push_back(piece);
      end = std::max(end, piece.origin[axis] + piece.value.known_extent(axis));
    }
    if (groups.size() == 1) continue;
    std::vector<Term> parts(groups.size());
    std::ranges::transform(groups, parts.begin(),
                           [&](const auto& group) { return assemble(group, encoding); });
    return compat::concat(parts, axis, encoding);
  }
  throw junco::InvalidModel("the views overlap, or no straight cut divides them");
}

Results concat(const Call& call) {
  const auto& views = call.descriptor<OriginsDescriptor>();
  require(views.GetNumViews() > 0, "there must be at least one view");
  std::vector<Piece> pieces;
  for (std::uint32_t view = 0; view < views.GetNumViews(); ++view) {
    require(std::cmp_equal(call[view].rank(), views.GetNumDimensions()),
            "the views have {} dimensions, but input {} is {}", views.GetNumDimensions(), view,
            to_string(call[view].known_shape()));
    pieces.push_back(
        {call[view], to_ints(std::span(views.GetViewOrigin(view), views.GetNumDimensions()))});
  }
  const Term whole = assemble(pieces, call.encoding());
  for (const auto& [value, origin] : pieces) {
    for (int axis = 0; axis < value.rank(); ++axis) {
      require(origin[axis] + value.known_extent(axis) <= whole.known_extent(axis),
              "the views leave a gap in dimension {}", axis);
    }
  }
  return {whole};
}

Results stack(const Call& call) {
  return {compat::stack(call.operands, call.descriptor<StackDescriptor>().m_Axis, call.encoding())};
}

Results tile(const Call& call) {
  return {compat::tile(call[0], to_ints(call.descriptor<TileDescriptor>().m_Multiples))};
}

Results channel_shuffle(const Call& call) {
  const auto& descriptor = call.descriptor<ChannelShuffleDescriptor>();
  return {junco::compose::shuffle_channels(call[0], descriptor.m_NumGroups, descriptor.m_Axis)};
}

template <auto rearrange>
Results move_blocks(const Call& call) {
  const auto& descriptor = call.descriptor<SpaceToDepthDescriptor>();
  return on_channels_last(call[0], descriptor.m_DataLayout, [&](const Term& x) {
    return rearrange(x, descriptor.m_BlockSize, junco::compose::BlockOrder::channels_last);
  });
}

Results space_to_batch(const Call& call) {
  const auto& descriptor = call.descriptor<SpaceToBatchNdDescriptor>();
  return on_channels_last(call[0], descriptor.m_DataLayout, [&](const Term& x) {
    return compat::space_to_batch(x, to_ints(descriptor.m_BlockShape),
                                  flattened(descriptor.m_PadList));
  });
}

Results batch_to_space(const Call& call) {
  const auto& descriptor = call.descriptor<BatchToSpaceNdDescriptor>();
  return on_channels_last(call[0], descriptor.m_DataLayout, [&](const Term& x) {
    return compat::batch_to_space(x, to_ints(descriptor.m_BlockShape),
                                  flattened(descriptor.m_Crops));
  });
}

Results resize(const Call& call) {
  using enum junco::Coordinates;
  const auto& descriptor = call.descriptor<ResizeDescriptor>();
  require(!descriptor.m_AlignCorners || !descriptor.m_HalfPixelCenters,
          "m_AlignCorners and m_HalfPixelCenters cannot both be set");
  const bool is_nearest = descriptor.m_Method == ResizeMethod::NearestNeighbor;
  junco::Resize op = {
      .axes = is_channels_first(descriptor.m_DataLayout) ? Ints{-2, -1} : Ints{-3, -2},
      .sizes = {descriptor.m_TargetHeight, descriptor.m_TargetWidth},
      .interpolation = is_nearest ? junco::Interpolation::nearest : junco::Interpolation::linear,
      .coordinates = descriptor.m_AlignCorners ? align_corners : asymmetric,
      .nearest = descriptor.m_AlignCorners ? junco::Nearest::half_up : junco::Nearest::floor};
  if (descriptor.m_HalfPixelCenters) op.coordinates = is_nearest ? pixel_centre : half_pixel;
  return {compat::resized(call[0].encoding() == call.encoding() ? call[0] : call[0].real(), op)};
}

Results rank(const Call& call) {
  return {Term(call[0].emitter(), junco::Tensor::of<std::int32_t>({}, {call[0].rank()}))};
}

Results shape(const Call& call) { return {call[0].then(junco::ShapeOf{DType::i32})}; }

constexpr Rule movement_table[] = {
    {LayerType::BatchToSpaceNd, batch_to_space},
    {LayerType::BroadcastTo, broadcast_to},
    {LayerType::ChannelShuffle, channel_shuffle},
    {LayerType::Concat, concat},
    {LayerType::DepthToSpace, move_blocks<junco::compose::depth_to_space>, "f", true},
    {LayerType::Pad, pad},
    {LayerType::Permute, permute, "f", true},
    {LayerType::Rank, rank},
    {LayerType::Reshape, reshape, "f", true},
    {LayerType::Resize, resize},
    {LayerType::Shape, shape},
    {LayerType::SpaceToBatchNd, space_to_batch},
    {LayerType::SpaceToDepth, move_blocks<junco::compose::space_to_depth>},
    {LayerType::Stack, stack},
    {LayerType::Tile, tile},
    {LayerType::Transpose, transpose, "f", true},
};

}  // namespace

std::span<const Rule> movement_rules() { return movement_table; }

}  // namespace armnn::detail
