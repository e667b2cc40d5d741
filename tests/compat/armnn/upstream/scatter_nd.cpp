// Runs Arm NN's own ScatterNd tests, from a header that is not part of this project.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <ScatterNdEndToEndTestImpl.hpp>

namespace {

template <DataType type>
void run_all() {
  std::vector<Compute> backends = {Compute::CpuRef, Compute::CpuAcc};
  const IRuntimePtr runtime = IRuntime::Create({});
  if (runtime->GetDeviceSpec().GetSupportedBackends().count(Compute::GpuAcc) > 0) {
    backends.push_back(Compute::GpuAcc);
  }
  for (const Compute backend : backends) {
    ScatterNd1DimUpdateWithInputEndToEnd<type>({backend});
    ScatterNd1DimUpdateNoInputEndToEnd<type>({backend});
    ScatterNd2DimUpdateWithInputEndToEnd<type>({backend});
    ScatterNd2DimUpdateNoInputEndToEnd<type>({backend});
  }
}

}  // namespace

TEST_CASE("Float32") { run_all<DataType::Float32>(); }
TEST_CASE("Float16") { run_all<DataType::Float16>(); }
TEST_CASE("QAsymmS8") { run_all<DataType::QAsymmS8>(); }
TEST_CASE("QAsymmU8") { run_all<DataType::QAsymmU8>(); }
TEST_CASE("QSymmS8") { run_all<DataType::QSymmS8>(); }
TEST_CASE("QSymmS16") { run_all<DataType::QSymmS16>(); }
TEST_CASE("Signed32") { run_all<DataType::Signed32>(); }
