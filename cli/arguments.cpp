#include "arguments.hpp"

#include <map>
#include <memory>

#include "commands/commands.hpp"
#include "flag_types.hpp"
#include "input/file_flags.hpp"
#include "messages.hpp"
#include "suggestion.hpp"

namespace junco::cli {
namespace {

// Every machine's, since naming one that this machine lacks is not a mistake of usage.
const std::vector<std::string> isa_names = {"portable",   "avx2", "avxvnni", "avx512",
                                            "avx512vnni", "neon", "dotprod", "i8mm"};

void add_model_limits(CLI::App& app, Options& options) {
  add_size(app, "--max-memory", options.max_memory,
           "For weights and tensors (default: what the process may use)");
  app.add_option("--max-nodes", options.max_nodes, "That the file unfolds to (default 1000000)")
      ->type_name("N")
      ->check(positive_number())
      ->group("Limits");
  app.add_option("--timeout", options.timeout_seconds,
                 "For the load, and for each run (default: none)")
      ->type_name("S")
      ->check(positive_number())
      ->group("Limits");
}

/// CLI11 handles flags in the order in which they are declared, so this comes before --backend.
void add_plugins(CLI::App& app, const std::function<void(const std::string& path)>& load) {
  const auto load_all = [load](const std::vector<std::string>& paths) {
    std::ranges::for_each(paths, load);
  };
  app.add_option_function<std::vector<std::string>>("--plugin", load_all,
                                                    "Load a backend from this shared library")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

/// Asks for the names when it is used, by when they include the plug-ins'.
CLI::Validator a_backend() {
  const auto validate = [](const std::string& name) { return one_of(backend_names())(name); };
  return {validate, one_of(backend_names()).get_description()};
}

void add_model_options(CLI::App& app, ModelArguments& model) {
  Options& options = model.options;
  add_file(app, "MODEL", model.path, "The model's file, or an ONNX test folder")->required();
  // They come before the default backend, unless --backend replaces the list.
  add_plugins(app, [&model, &backends = options.backends](const std::string& path) {
    backends.insert(backends.end() - 1, load_plugin(path).name);
    model.plugins.push_back(path);
  });
  add_list(app, "--backend", options.backends, "Backends by preference, with commas between")
      ->type_name("NAME")
      ->delimiter(',')
      ->check(a_backend());
  app.add_option("--threads", options.threads, "The most threads to use (default 0: a core each)")
      ->type_name("N")
      ->check(zero_or_more());
  app.add_option("--isa", options.isa, "The widest instruction set to use")
      ->type_name("NAME")
      ->check(one_of(isa_names));
  app.add_option("--precision", options.precision, "Trade accuracy for speed (default f32)")
      ->type_name("NAME")
      ->check(one_of({"f32", "f16", "bf16"}));
  app.add_option("--device", options.device, "For opencl: a number or a name from `junco devices`")
      ->type_name("NAME");
  app.add_option("--signature", model.signature,
                 "A TFLite model's entry point (default: its first)")
      ->type_name("NAME");
  add_optional(app, "--seed", options.seed, "Make random operators draw the same numbers each time")
      ->type_name("N")
      ->check(zero_or_more());
  app.add_flag("--strict", options.strict, "Fail rather than fall back from the named backends");
  add_model_limits(app, options);
}

void add_input_options(CLI::App& app, InputArguments& inputs) {
  add_list(app, "--input", inputs.files,
           "Arrays (.npy, .npz, .pb, .bin, text), an image (PNG, JPEG, BMP) or a WAV file")
      ->type_name("[NAME=]FILE");
  add_list(app, "--shape", inputs.shapes,
           "The open extents of an input, or of the axes with that name")
      ->type_name("[NAME=]N,N,..");
  add_choice(app, "--numbers", inputs.table.numbers,
             {{"real", io::Numbers::real}, {"stored", io::Numbers::stored}},
             "What text means to a quantized input")
      ->group("Tables");
  add_file_flags(app, inputs);
}

template <class Arguments>
struct Subcommand {
  CLI::App& app;
  Arguments& arguments;
};

// If the user chooses this subcommand, `chosen` becomes a call of `function`.
template <class Arguments>
Subcommand<Arguments> add_subcommand(CLI::App& parent, const std::string& name,
                                     const std::string& help, void (*function)(const Arguments&),
                                     Command& chosen) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& app = *parent.add_subcommand(name, help);
  app.callback([=, &chosen] { chosen = [=] { function(*arguments); }; });
  add_model_options(app, arguments->model);
  return {app, *arguments};
}

void add_run(CLI::App& parent, Command& chosen) {
  const auto [app, arguments] =
      add_subcommand(parent, "run", "Run a model once, or on each file in a folder", &run, chosen);
  add_input_options(app, arguments.inputs);
  add_file(app, "--output", arguments.output,
           "Write the results to this .npz, .npy, .csv or .jsonl file");
  add_choice(app, "--format", arguments.format, formats_by_name(),
             "The results' format (default: as --output's name says; csv for a folder)");
  add_file(app, "--labels", arguments.labels, "Give the top five classes; names in lines or JSON");
  app.footer(
      "Examples:\n"
      "  junco run mobilenet.tflite --input photo.jpg --labels labels.txt\n"
      "  junco run resnet.onnx --input photo.jpg --range imagenet --resize crop\n"
      "  junco run mobilenet.tflite --input photos/ --output classes.csv\n"
      "  junco run model.tflite --input audio=clip.wav --input state=state.npy --output out.npz");
}

void add_inspect(CLI::App& parent, Command& chosen) {
  const auto [app, arguments] = add_subcommand(
      parent, "inspect", "Show what a model holds, and where it would run", &inspect_model, chosen);
  add_input_options(app, arguments.inputs);
  CLI::Option* json = app.add_flag("--json", arguments.json, "Print one JSON object");
  CLI::Option* dot =
      app.add_flag("--dot", arguments.dot, "Print the graph for Graphviz")->excludes(json);
  app.add_flag("--fused", arguments.fused, "Draw the graph as it runs, after fusion")->needs(dot);
  app.footer(
      "Examples:\n"
      "  junco inspect bert.onnx --shape 1,128\n"
      "  junco inspect mobilenet.tflite --dot | dot -Tsvg > graph.svg\n"
      "  junco inspect bert.onnx --dot --fused | dot -Tsvg > fused.svg");
}

void add_verify(CLI::App& parent, Command& chosen) {
  const auto [app, arguments] = add_subcommand(
      parent, "verify", "Check each step of a model against the reference", &verify, chosen);
  add_input_options(app, arguments.inputs);
  add_list(app, "--expected", arguments.expected, "Also compare the outputs with these arrays")
      ->type_name("[NAME=]FILE");
  app.add_option("--tolerance", arguments.tolerance,
                 "For one step's floats, as a part of the largest (default 0.0001)")
      ->type_name("X")
      ->check(zero_or_more());
  add_file(app, "--save", arguments.save, "Write a difference to STEM.onnx and STEM.npz")
      ->type_name("STEM");
  app.footer(
      "Inputs that are not given are random.\n\nExamples:\n"
      "  junco verify model.onnx --input inputs.npz --expected outputs.npz\n"
      "  junco verify onnx-test-folder/");
}

/// The footer of both commands, up to their examples.
const std::string timing_help =
    "Inputs that are not given are random. Several shapes or files run in turn: repeat --shape\n"
    "or --input, or give a range (FIRST..LAST, or FIRST..LAST:STEP) or a folder.\n\nExamples:\n";

void add_timing_options(CLI::App& app, BenchArguments& arguments) {
  arguments.inputs.takes_turns = true;
  add_input_options(app, arguments.inputs);
  app.add_option("--seconds", arguments.seconds, "How long to measure (default 1)")
      ->type_name("S")
      ->check(positive_number());
  app.add_flag("--json", arguments.json, "Print one JSON object");
}

void add_bench(CLI::App& parent, Command& chosen) {
  const auto [app, arguments] = add_subcommand(parent, "bench", "Time a model", &bench, chosen);
  add_timing_options(app, arguments);
  app.footer(timing_help +
             "  junco bench mobilenet.tflite --threads 1 --seconds 5\n"
             "  junco bench bert.onnx --shape sequence_length=5..64");
}

void add_profile(CLI::App& parent, Command& chosen) {
  const auto [app, arguments] =
      add_subcommand(parent, "profile", "Time each step of a model", &profile, chosen);
  add_timing_options(app, arguments);
  add_file(app, "--trace", arguments.trace, "Write a trace that Perfetto opens to this .json file");
  add_file(app, "--html", arguments.html, "Write a page with a timeline, a roofline and a table");
  app.footer(timing_help +
             "  junco profile mobilenet.tflite --threads 1 --html profile.html\n"
             "  junco profile bert.onnx --input short.npz --input long.npz");
}

void add_devices(CLI::App& parent, Command& chosen) {
  CLI::App& app = *parent.add_subcommand("devices", "List what models can run on, and test each");
  const auto plugins = std::make_shared<std::vector<Plugin>>();
  add_plugins(app, [plugins](const std::string& path) { plugins->push_back(load_plugin(path)); });
  app.callback([plugins, &chosen] { chosen = [plugins] { list_devices(*plugins); }; });
}

/// Suggests a subcommand or a flag for the first word that was not understood.
std::string explain_extras(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::string word = app.remaining(true).at(0);
  std::vector<std::string> names;
  for (const CLI::Option* option : (chosen.empty() ? app : *chosen[0]).get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  if (chosen.empty()) {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  }
  return fmt::format("\"{}\" was not expected{}", word,
                     suggestion(word.substr(0, word.find('=')), names));
}

Command print(const std::string& text) {
  return [text] { fmt::print("{}", text); };
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Junco runs neural networks.", "junco");
  app.set_version_flag("--version", "junco " + version(), "Print the version and exit");
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n"
      "  junco run mobilenet.tflite --input photo.jpg\n"
      "  junco bench model.onnx\n"
      "  junco run --help");
  Command chosen;
  // Declaring a subcommand takes a third of a millisecond, so only the named one is, if any is.
  const std::map<std::string, void (*)(CLI::App&, Command&)> subcommands = {
      {"bench", add_bench},     {"devices", add_devices}, {"inspect", add_inspect},
      {"profile", add_profile}, {"run", add_run},         {"verify", add_verify}};
  const bool names_one = argc > 1 && subcommands.contains(argv[1]);
  for (const auto& [name, add] : subcommands) {
    if (!names_one || name == argv[1]) add(app, chosen);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    return print(fmt::format("{}\n", request.what()));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    throw UsageError(app.remaining(true).empty() ? error.what() : explain_extras(app));
  }
  if (!chosen) throw UsageError("expected a subcommand, such as \"junco run MODEL --input FILE\"");
  return chosen;
}

}  // namespace junco::cli
