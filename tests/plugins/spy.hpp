#pragma once

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "junco/plugin.h"
#include "junco/plugin_loader.hpp"

namespace junco::test {

inline const junco_plugin& example_plugin() {
  static void* const entry = dlsym(dlopen(JUNCO_EXAMPLE_PLUGIN, RTLD_NOW), "junco_plugin_entry");
  return *reinterpret_cast<decltype(&junco_plugin_entry)>(entry)();
}

/// Makes the library JUNCO_RELAY_PLUGIN stand for `plugin`.
inline void relay(const junco_plugin* plugin) {
  static void* const place = dlsym(dlopen(JUNCO_RELAY_PLUGIN, RTLD_NOW), "relayed_plugin");
  *static_cast<const junco_plugin**>(place) = plugin;
}

/// `plugin` must last for the process, if it is valid.
inline Plugin load_relayed(const junco_plugin* plugin) {
  relay(plugin);
  return load_plugin(JUNCO_RELAY_PLUGIN);
}

inline junco_status failing(junco_plugin_error* error, const char* why,
                            junco_status status = JUNCO_OTHER_ERROR) {
  std::snprintf(error->message, sizeof error->message, "%s", why);
  return status;
}

/// Loads the example as the backend "spy", which leaves alone the nodes whose names start with a
/// small letter. A hook runs before the example's function, and replaces it unless it gives
/// JUNCO_OK. By the end of a test, all that was opened or compiled must have been given back.
class SpiedPlugin : public testing::Test {
 public:
  template <class Subject>
  using Hook = std::function<junco_status(const Subject&, junco_plugin_error*)>;

  SpiedPlugin() {
    current = this;
    static const junco_plugin plugin = named("spy");
    load_relayed(&plugin);
  }
  ~SpiedPlugin() override {
    EXPECT_EQ(live_instances, 0);
    EXPECT_EQ(live_programs, 0);
  }

  /// Without JUNCO_PLUGIN_THREAD_SAFE.
  static junco_plugin named(const char* name) {
    return {sizeof(junco_plugin),
            JUNCO_PLUGIN_VERSION,
            0,
            name,
            nullptr,
            open,
            close,
            claim,
            compile,
            run,
            release};
  }

  Hook<junco_plugin_settings> on_open;
  Hook<junco_plugin_node> on_claim;
  Hook<junco_plugin_subgraph> on_compile;
  Hook<junco_plugin_buffers> on_run;
  std::size_t extra_scratch = 0;
  std::atomic<int> live_instances = 0;
  std::atomic<int> live_programs = 0;
  std::atomic<int> compiles = 0;

 private:
  struct Instance {
    std::atomic<int> programs = 0;
  };

  template <class Subject>
  static junco_status ask(const Hook<Subject>& hook, const Subject* subject,
                          junco_plugin_error* error) {
    EXPECT_EQ(subject->size, sizeof *subject);
    return hook ? hook(*subject, error) : JUNCO_OK;
  }

  static junco_status open(const junco_plugin_settings* settings, void** instance,
                           junco_plugin_error* error) {
    if (const junco_status status = ask(current->on_open, settings, error)) return status;
    *instance = new Instance;
    ++current->live_instances;
    return JUNCO_OK;
  }

  static void close(void* instance) {
    EXPECT_EQ(static_cast<Instance*>(instance)->programs, 0);
    delete static_cast<Instance*>(instance);
    --current->live_instances;
  }

  static junco_status claim(void*, const junco_plugin_node* node, junco_plugin_error* error) {
    if (const junco_status status = ask(current->on_claim, node, error)) return status;
    if (node->name[0] >= 'a' && node->name[0] <= 'z') return JUNCO_UNSUPPORTED;
    return example_plugin().claim(nullptr, node, error);
  }

  static junco_status compile(void* instance, const junco_plugin_subgraph* subgraph,
                              junco_plugin_program* program, junco_plugin_error* error) {
    if (const junco_status status = ask(current->on_compile, subgraph, error)) return status;
    ++static_cast<Instance*>(instance)->programs;
    ++current->live_programs;
    ++current->compiles;
    const junco_status status = example_plugin().compile(nullptr, subgraph, program, error);
    program->scratch_bytes += current->extra_scratch;
    return status;
  }

  static junco_status run(void*, void* handle, const junco_plugin_buffers* buffers,
                          junco_plugin_error* error) {
    if (const junco_status status = ask(current->on_run, buffers, error)) return status;
    return example_plugin().run(nullptr, handle, buffers, error);
  }

  static void release(void* instance, void* handle) {
    --static_cast<Instance*>(instance)->programs;
    --current->live_programs;
    example_plugin().release(nullptr, handle);
  }

  static inline SpiedPlugin* current = nullptr;
};

}  // namespace junco::test
