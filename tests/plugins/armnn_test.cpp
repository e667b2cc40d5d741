#include <fstream>
#include <random>

#include "../compat/armnn/expectations.hpp"
#include "armnn/BackendHelper.hpp"
#include "armnn/Logging.hpp"
#include "spy.hpp"

namespace armnn::test {
namespace {

namespace fs = std::filesystem;
using junco::test::failing;
using testing::ElementsAre;
using testing::HasSubstr;

struct Lines : LogSink {
  void Consume(const std::string& line) override { lines.push_back(line); }
  std::vector<std::string> lines;
};

class DynamicBackends : public junco::test::SpiedPlugin {
 protected:
  DynamicBackends() {
    fs::create_directory(folder);
    SimpleLogger<LogSeverity::Warning>::Get().AddSink(log);
    SimpleLogger<LogSeverity::Error>::Get().AddSink(log);
  }
  ~DynamicBackends() override {
    SetAllLoggingSinks(false, false, false);
    fs::remove_all(folder);
  }

  static IRuntimePtr runtime_with(const fs::path& path) {
    IRuntime::CreationOptions options;
    options.m_DynamicBackendsPath = path;
    return IRuntime::Create(options);
  }

  const fs::path folder = testing::TempDir() + "backends" + std::to_string(std::random_device()());
  const std::shared_ptr<Lines> log = std::make_shared<Lines>();
  const std::vector<Data> operands = {floats({3}, {1, 2, 3}), floats({3}, {10, 20, 30})};
  const INetworkPtr sum = network_around(ADD(Addition, "Sum"), operands, {float_info({3})});
};

TEST_F(DynamicBackends, AFolderAddsItsBackendsEverywhere) {
  EXPECT_EQ(runtime_with({})->GetDeviceSpec().GetSupportedBackends().count("example"), 0U);
  fs::create_symlink(JUNCO_EXAMPLE_PLUGIN, folder / "Junco_Example_backend.so.1.2");
  fs::create_symlink("Junco_Example_backend.so.1.2", folder / "Junco_Example_backend.so");
  for (const char* other : {"libhelper.so", "Acme_Npu_backend.so.txt"})
    std::ofstream(folder / other) << "text";

  EXPECT_EQ(runtime_with(folder)->GetDeviceSpec().GetSupportedBackends().count("example"), 1U);
  EXPECT_THAT(log->lines, ElementsAre());
  EXPECT_TRUE(BackendRegistryInstance().IsBackendRegistered("example"));
  EXPECT_THAT(BackendRegistryInstance().GetBackendIdsAsString(), HasSubstr(", example"));
  EXPECT_TRUE(GetILayerSupportByBackendId("example").IsBackendRegistered());

  const Loaded loaded(*sum, "example");
  const auto profiler = loaded.runtime->GetProfiler(loaded.id);
  profiler->EnableProfiling(true);
  EXPECT_THAT(loaded.run(operands)[0].stored(), ElementsAre(11, 22, 33));
  std::ostringstream profile;
  profiler->Print(profile);
  EXPECT_THAT(profile.str(), HasSubstr("\"example "));
}

TEST_F(DynamicBackends, WhatCannotBeLoadedIsPassedOverAndExplained) {
  junco_plugin newer = named("Npu");
  newer.version = 2;
  junco::test::relay(&newer);
  fs::create_symlink(JUNCO_NO_PLUGIN, folder / "Acme_Empty_backend.so");
  fs::create_symlink(JUNCO_RELAY_PLUGIN, folder / "Acme_Npu_backend.so");
  runtime_with(folder);
  EXPECT_THAT(log->lines, ElementsAre(HasSubstr("does not export"), HasSubstr("for version 2")));
  expect_error<InvalidArgumentException>([&] { const Loaded loaded(*sum, "Npu"); },
                                         "Acme_Npu_backend.so: the plug-in is for version 2");

  log->lines.clear();
  newer = named("CpuAcc");
  runtime_with(JUNCO_RELAY_PLUGIN);
  runtime_with(folder / "absent");
  fs::create_directory(folder / "empty");
  runtime_with(folder / "empty");
  EXPECT_THAT(log->lines, ElementsAre(HasSubstr("\"CpuAcc\" is one of Junco's"),
                                      HasSubstr("absent: cannot load the plug-in"),
                                      HasSubstr("no file there is named like")));
}

TEST_F(DynamicBackends, FailuresBeforeARunAreOptimizes) {
  const auto optimize = [&] { const Loaded loaded(*sum, "spy"); };
  const auto fail = [](auto&, auto* error) { return failing(error, "no"); };
  on_compile = fail;
  expect_error<InvalidArgumentException>(optimize, "the plug-in \"spy\" failed to compile: no");
  on_claim = fail;
  expect_error<InvalidArgumentException>(optimize, "failed to claim it: no");
  on_open = fail;
  expect_error<InvalidArgumentException>(optimize, "failed to open: no");
}

TEST_F(DynamicBackends, AFailedRunGivesAStatus) {
  const Loaded loaded(*sum, "spy");
  Data result(float_info({3}));
  const InputTensors inputs = {{0, operands[0]}, {1, operands[1]}};
  const OutputTensors outputs = {{0, Tensor(result.info, result.bytes.data())}};
  const auto memory = loaded.runtime->CreateWorkingMemHandle(loaded.id);
  on_run = [](auto&, auto* error) { return failing(error, "overheated"); };
  EXPECT_EQ(loaded.runtime->EnqueueWorkload(loaded.id, inputs, outputs), Status::Failure);
  EXPECT_EQ(loaded.runtime->Execute(*memory, inputs, outputs), Status::Failure);
  EXPECT_THAT(log->lines, testing::Contains(HasSubstr("failed to run: overheated")).Times(2));
  on_run = nullptr;
  EXPECT_EQ(loaded.runtime->Execute(*memory, inputs, outputs), Status::Success);
  EXPECT_THAT(result.stored(), ElementsAre(11, 22, 33));
}

TEST_F(DynamicBackends, ReducingToFloat16ReachesThePlugin) {
  junco_dtype precision = 0;
  on_open = [&](const junco_plugin_settings& settings, auto*) {
    precision = settings.precision;
    return JUNCO_OK;
  };
  OptimizerOptionsOpaque options;
  options.SetReduceFp32ToFp16(true);
  const Loaded loaded(*sum, "spy", options);
  EXPECT_EQ(precision, JUNCO_FLOAT16);
}

}  // namespace
}  // namespace armnn::test
