#include <map>

#include "expectations.hpp"

namespace armnn::test {
namespace {

/// Ignores the alignment that it is asked for.
struct OddAllocator : ICustomAllocator {
  void* allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    if (is_full) return nullptr;
    std::vector<char> block(bytes + 1);
    void* start = &block[1];
    blocks[start] = std::move(block);
    return start;
  }
  void free(void* memory) override { EXPECT_EQ(blocks.erase(memory), 1); }
  MemorySource GetMemorySourceType() override { return source; }

  std::map<void*, std::vector<char>> blocks;
  MemorySource source = MemorySource::Malloc;
  bool is_full = false;
};

/// A channels-first pooling, which needs working memory for its transposes.
struct CustomAllocator : testing::Test {
  IRuntimePtr runtime_with_it_for(const BackendId& backend) const {
    IRuntime::CreationOptions options;
    options.m_CustomAllocatorMap = {{backend, allocator}};
    return IRuntime::Create(options);
  }

  NetworkId load(IRuntime& runtime) const {
    const INetworkPtr network =
        network_around(ADD(Pooling2d, Pooling2dDescriptor()), {x}, {y.info});
    NetworkId id = 0;
    runtime.LoadNetwork(id, Optimize(*network, {"CpuAcc"}, runtime.GetDeviceSpec()));
    return id;
  }

  std::shared_ptr<OddAllocator> allocator = std::make_shared<OddAllocator>();
  Data x = floats({1, 2, 2, 2}, {1, 4, 2, 3, 8, 5, 6, 7});
  Data y = floats({1, 2, 1, 1}, {});
  InputTensors inputs = {{0, x}};
  OutputTensors outputs = {{0, Tensor(y.info, y.bytes.data())}};
};

TEST_F(CustomAllocator, SuppliesTheNetworkAndEachHandle) {
  const IRuntimePtr runtime = runtime_with_it_for("CpuAcc");
  const NetworkId id = load(*runtime);
  runtime->EnqueueWorkload(id, inputs, outputs);
  EXPECT_EQ(y.stored(), (Numbers{4, 8}));
  EXPECT_EQ(allocator->blocks.size(), 1);

  const auto handle = runtime->CreateWorkingMemHandle(id);
  runtime->Execute(*handle, inputs, outputs);
  EXPECT_EQ(allocator->blocks.size(), 2);
  runtime->UnloadNetwork(id);
  EXPECT_EQ(allocator->blocks.size(), 1);
  handle->Free();
  EXPECT_TRUE(allocator->blocks.empty());
}

TEST_F(CustomAllocator, ServesOnlyItsBackend) {
  const IRuntimePtr runtime = runtime_with_it_for("CpuRef");
  runtime->EnqueueWorkload(load(*runtime), inputs, outputs);
  EXPECT_TRUE(allocator->blocks.empty());
}

TEST_F(CustomAllocator, FailsOneRunWhileItIsFull) {
  const IRuntimePtr runtime = runtime_with_it_for("CpuAcc");
  const NetworkId id = load(*runtime);
  allocator->is_full = true;
  expect_error<RuntimeException>([&] { runtime->EnqueueWorkload(id, inputs, outputs); },
                                 "the allocator for CpuAcc has no room");
  allocator->is_full = false;
  runtime->EnqueueWorkload(id, inputs, outputs);
  EXPECT_EQ(y.stored(), (Numbers{4, 8}));
}

TEST_F(CustomAllocator, MustExistAndGiveOrdinaryMemory) {
  allocator->source = MemorySource::DmaBuf;
  expect_error<UnimplementedException>([&] { runtime_with_it_for("GpuAcc"); },
                                       "for GpuAcc must give MemorySource::Malloc");
  allocator.reset();
  expect_error<InvalidArgumentException>([&] { runtime_with_it_for("GpuAcc"); }, "is null");
}

}  // namespace
}  // namespace armnn::test
