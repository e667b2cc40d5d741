#include <fstream>

#include "junco/junco.h"
#include "spy.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using testing::Contains;

/// Expects that the example is refused once `damage` has been done to it, and changes nothing.
template <class Thrown>
void expect_refusal(void (*damage)(junco_plugin&), const std::string& words) {
  junco_plugin plugin = example_plugin();
  plugin.name = "damaged";
  damage(plugin);
  const std::vector<std::string> before = backend_names();
  EXPECT_THAT([&] { load_relayed(&plugin); }, throws<Thrown>(JUNCO_RELAY_PLUGIN ": " + words));
  EXPECT_EQ(backend_names(), before);
}

TEST(PluginLoading, ListsTheBackendOnce) {
  const auto [name, description] = load_plugin(JUNCO_EXAMPLE_PLUGIN);
  EXPECT_EQ(name, "example");
  EXPECT_EQ(description, "Plain loops in C");
  EXPECT_EQ(load_plugin(JUNCO_EXAMPLE_PLUGIN).name, "example");
  EXPECT_THAT(backend_names(), Contains("example").Times(1));
}

TEST(PluginLoading, NeedsALibraryAtThatVeryPath) {
  EXPECT_THAT([] { load_plugin(""); }, throws<FileError>("the plug-in's path is empty"));
  EXPECT_THAT([] { load_plugin("libm.so.6"); },
              throws<FileError>("libm.so.6: cannot load the plug-in: No such file"));
  EXPECT_THAT([] { load_plugin(testing::TempDir()); }, throws<FileError>("it is not a file"));
  EXPECT_THAT([] { load_plugin(JUNCO_NO_PLUGIN); },
              throws<BadInput>("it does not export junco_plugin_entry"));
  EXPECT_THAT([] { load_relayed(nullptr); }, throws<BadInput>("junco_plugin_entry gives NULL"));
}

TEST(PluginLoading, ReadsARefusedFileAgain) {
  namespace fs = std::filesystem;
  const std::string path = testing::TempDir() + "plugin" + std::to_string(std::random_device()());
  const auto load = [&] { load_plugin(path); };
  std::ofstream(path) << "no library";
  EXPECT_THAT(load, throws<FileError>("cannot load the plug-in"));

  fs::remove(path);
  fs::copy_file(JUNCO_NO_PLUGIN, path);
  EXPECT_THAT(load, throws<BadInput>("does not export"));

  load_plugin(JUNCO_EXAMPLE_PLUGIN);
  fs::remove(path);
  fs::copy_file(JUNCO_EXAMPLE_PLUGIN, path);
  EXPECT_THAT(load, throws<BadInput>("a plug-in named \"example\" has been loaded already, "
                                     "from " JUNCO_EXAMPLE_PLUGIN));
  fs::remove(path);
}

TEST(PluginLoading, RefusesAnotherVersion) {
  expect_refusal<Unsupported>(
      [](junco_plugin& plugin) { plugin.version = 2; },
      "the plug-in is for version 2 of the interface, and Junco has version 1");
}

TEST(PluginLoading, RefusesAnIncompleteOne) {
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.size = 16; },
                           "the plug-in's size is 16");
  const std::string lacks = "the plug-in \"damaged\" lacks one of claim, compile and run";
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.claim = nullptr; }, lacks);
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.compile = nullptr; }, lacks);
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.run = nullptr; }, lacks);
}

TEST(PluginLoading, RefusesBadAndTakenNames) {
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.name = nullptr; },
                           "the plug-in's name \"\" is not 1 to 64 letters");
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.name = "a,b"; },
                           "the plug-in's name \"a,b\" is not");
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.name = "cpu"; },
                           "the plug-in's name \"cpu\" is one of Junco's");
  expect_refusal<BadInput>([](junco_plugin& plugin) { plugin.name = "GpuAcc"; },
                           "the plug-in's name \"GpuAcc\" is one of Junco's");
}

TEST(PluginLoading, TakesOneWithLaterFields) {
  static struct {
    junco_plugin plugin = example_plugin();
    void* later = nullptr;
  } newer;
  newer.plugin.size = sizeof newer;
  newer.plugin.name = "newer";
  EXPECT_EQ(load_relayed(&newer.plugin).name, "newer");
}

TEST(PluginLoading, WorksFromC) {
  const char* name = nullptr;
  ASSERT_EQ(junco_load_plugin(JUNCO_EXAMPLE_PLUGIN, &name), JUNCO_OK);
  EXPECT_STREQ(name, "example");
  EXPECT_EQ(junco_load_plugin(JUNCO_EXAMPLE_PLUGIN, nullptr), JUNCO_OK);

  std::vector<std::string> names(junco_backend_count());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = junco_backend_name(i);
  EXPECT_EQ(names, backend_names());
  EXPECT_EQ(junco_backend_name(names.size()), nullptr);

  junco_options* options = nullptr;
  ASSERT_EQ(junco_options_create(&options), JUNCO_OK);
  EXPECT_EQ(junco_options_set(options, "backends", "example,cpu"), JUNCO_OK);
  junco_options_destroy(options);

  EXPECT_EQ(junco_load_plugin("absent.so", &name), JUNCO_FILE_ERROR);
  EXPECT_THAT(junco_last_error(), testing::HasSubstr("absent.so"));
  EXPECT_EQ(junco_load_plugin(nullptr, &name), JUNCO_BAD_INPUT);
}

}  // namespace
}  // namespace junco::test
