#pragma once

#include "armnn/Tensor.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnnUtils {

/// Where a layout keeps each of an image's dimensions.
class DataLayoutIndexed {
 public:
  DataLayoutIndexed(armnn::DataLayout layout) : layout_(layout) {}

  armnn::DataLayout GetDataLayout() const { return layout_; }
  unsigned int GetChannelsIndex() const { return is_channels_first() ? 1 : GetWidthIndex() + 1; }
  /// Of a layout with a depth.
  unsigned int GetDepthIndex() const { return is_channels_first() ? 2 : 1; }
  unsigned int GetHeightIndex() const { return GetDepthIndex() + (has_depth() ? 1 : 0); }
  unsigned int GetWidthIndex() const { return GetHeightIndex() + 1; }

  /// The place of an element in a tensor of four dimensions.
  unsigned int GetIndex(const armnn::TensorShape& shape, unsigned int batch, unsigned int channel,
                        unsigned int y, unsigned int x) const {
    return is_channels_first() ? ((batch * shape[1] + channel) * shape[2] + y) * shape[3] + x
                               : ((batch * shape[1] + y) * shape[2] + x) * shape[3] + channel;
  }

  friend bool operator==(const DataLayoutIndexed& a, const DataLayoutIndexed& b) {
    return a.layout_ == b.layout_;
  }

 private:
  bool is_channels_first() const {
    return layout_ == armnn::DataLayout::NCHW || layout_ == armnn::DataLayout::NCDHW;
  }
  bool has_depth() const {
    return layout_ == armnn::DataLayout::NDHWC || layout_ == armnn::DataLayout::NCDHW;
  }

  armnn::DataLayout layout_;
};

}  // namespace armnnUtils
