#include <armnn/delegate/classic/include/Version.hpp>
#include <armnn_delegate.hpp>
#include <gmock/gmock.h>

namespace armnnDelegate {
namespace {

using armnn::Compute;
using testing::ElementsAre;
using testing::HasSubstr;

DelegateOptions from_text(const std::vector<std::pair<const char*, const char*>>& options) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& option : options) {
    keys.push_back(option.first);
    values.push_back(option.second);
  }
  return {keys.data(), values.data(), keys.size(), nullptr};
}

/// Each as "backend.name=value".
std::vector<std::string> listed(const std::vector<armnn::BackendOptions>& groups) {
  std::vector<std::string> lines;
  for (const armnn::BackendOptions& group : groups) {
    const armnn::BackendOptions::BackendOption& option = group.GetOption(0);
    lines.push_back(group.GetBackendId().Get() + "." + option.GetName() + "=" +
                    option.GetValue().ToString());
  }
  return lines;
}

template <class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const armnn::InvalidArgumentException& error) {
    return error.what();
  }
  return "nothing was thrown";
}

TEST(DelegateOptions, StartWithTheReferenceBackendAndNoLog) {
  const DelegateOptions options = TfLiteArmnnDelegateOptionsDefault();
  EXPECT_THAT(options.GetBackends(), ElementsAre(Compute::CpuRef));
  EXPECT_FALSE(options.IsLoggingEnabled());
  EXPECT_FALSE(options.TfLiteRuntimeFallbackDisabled());
  EXPECT_EQ(Delegate::GetVersion(), DELEGATE_VERSION);
}

TEST(DelegateOptions, KeepWhatTheirConstructorsAreGiven) {
  const armnn::BackendOptions tuning("GpuAcc", {{"TuningLevel", 2}});
  const DelegateOptions options({Compute::GpuAcc, Compute::CpuAcc}, {tuning},
                                armnn::LogSeverity::Error);
  EXPECT_THAT(options.GetBackends(), ElementsAre(Compute::GpuAcc, Compute::CpuAcc));
  EXPECT_THAT(listed(options.GetBackendOptions()), ElementsAre("GpuAcc.TuningLevel=2"));
  EXPECT_EQ(options.GetLoggingSeverity(), armnn::LogSeverity::Error);
}

TEST(DelegateOptions, AreReadFromTextInAnyOrder) {
  const DelegateOptions options = from_text({{"number-of-threads", "3"},
                                             {"enable-fast-math", "True"},
                                             {"gpu-tuning-file", "tuned"},
                                             {"reduce-fp32-to-fp16", "1"},
                                             {"memory-import", "false"},
                                             {"enable-internal-profiling", "true"},
                                             {"internal-profiling-detail", "2"},
                                             {"counter-capture-period", "20000"},
                                             {"logging-severity", "info"},
                                             {"backends", "GpuAcc,CpuAcc"}});
  EXPECT_THAT(options.GetBackends(), ElementsAre(Compute::GpuAcc, Compute::CpuAcc));
  EXPECT_THAT(listed(options.GetOptimizerOptions().GetModelOptions()),
              ElementsAre("CpuAcc.NumberOfThreads=3", "GpuAcc.FastMathEnabled=true",
                          "CpuAcc.FastMathEnabled=true"));
  EXPECT_THAT(listed(options.GetBackendOptions()), ElementsAre("GpuAcc.TuningFile=tuned"));
  EXPECT_TRUE(options.GetOptimizerOptions().GetReduceFp32ToFp16());
  EXPECT_FALSE(options.GetOptimizerOptions().GetImportEnabled());
  EXPECT_TRUE(options.GetInternalProfilingState());
  EXPECT_EQ(options.GetInternalProfilingDetail(), armnn::ProfilingDetailsMethod::DetailsOnly);
  EXPECT_EQ(options.GetRuntimeOptions().m_ProfilingOptions.m_CapturePeriod, 20000U);
  EXPECT_EQ(options.GetLoggingSeverity(), armnn::LogSeverity::Info);
}

TEST(DelegateOptions, PassOverThoseOfABackendThatIsNotNamed) {
  const DelegateOptions options =
      from_text({{"number-of-threads", "3"}, {"gpu-tuning-level", "1"}});
  EXPECT_TRUE(options.GetOptimizerOptions().GetModelOptions().empty());
  EXPECT_TRUE(options.GetBackendOptions().empty());
}

TEST(DelegateOptions, NameWhatIsWrong) {
  EXPECT_THAT(refusal([] { from_text({{"threads", "2"}}); }), HasSubstr("no option \"threads\""));
  EXPECT_THAT(refusal([] {
                from_text({{"debug-data", "yes"}});
              }),
              HasSubstr("\"debug-data\": \"yes\" is not true"));
  EXPECT_THAT(refusal([] { from_text({{"backends", nullptr}}); }), HasSubstr("null"));
}

TEST(Delegate, NeedsOneBackendThatIsAvailable) {
  const std::vector<armnn::BackendId> unknown = {"EthosNAcc"};
  EXPECT_THAT(refusal([&] { TfLiteArmnnDelegateCreate(unknown); }), HasSubstr("EthosNAcc"));
  const std::vector<armnn::BackendId> backends = {"EthosNAcc", Compute::CpuAcc};
  const std::unique_ptr<TfLiteDelegate, decltype(&TfLiteArmnnDelegateDelete)> delegate(
      TfLiteArmnnDelegateCreate(backends), TfLiteArmnnDelegateDelete);
  EXPECT_NE(delegate, nullptr);
  TfLiteArmnnDelegateDelete(nullptr);
}

}  // namespace
}  // namespace armnnDelegate
