#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "armnn/Types.hpp"

namespace armnn {

/// A tensor's bytes, and the first and the last step that need them.
struct MemBlock {
  MemBlock(unsigned int first, unsigned int last, std::size_t bytes, std::size_t offset,
           unsigned int index)
      : m_StartOfLife(first),
        m_EndOfLife(last),
        m_MemSize(bytes),
        m_Offset(offset),
        m_Index(index) {}

  const unsigned int m_StartOfLife;
  const unsigned int m_EndOfLife;
  const std::size_t m_MemSize;
  std::size_t m_Offset;
  const unsigned int m_Index;
};

struct MemBin {
  std::vector<MemBlock> m_MemBlocks;
  std::size_t m_MemSize;
};

/// A runtime accepts one and never calls it, since Junco plans its memory itself.
class IMemoryOptimizerStrategy {
 public:
  virtual ~IMemoryOptimizerStrategy() = default;
  virtual std::string GetName() const = 0;
  virtual MemBlockStrategyType GetMemBlockStrategyType() const = 0;
  virtual std::vector<MemBin> Optimize(std::vector<MemBlock>& blocks) = 0;
};

}  // namespace armnn
