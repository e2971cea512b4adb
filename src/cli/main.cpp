// The command line of `jumar`: names, flags and help. The work is done in the files next to this.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/commands.h"
#include "core/error.h"
#include "core/settings.h"
#include "toolchain/diagnostics.h"

namespace jumar::cli {
namespace {

constexpr int kUsageStatus = 2;

/// A flag sets its variable before the command runs, so `options()` and child processes see it.
void add_setting(CLI::App& command, const Setting& setting) {
  const std::string flag(setting.flag), help(setting.help);
  const auto apply = [&setting, flag](const std::string& text) {
    try {
      Options trial;
      setting.parse(trial, text);
    } catch (const Error& error) {
      throw CLI::ValidationError(flag, error.what());
    }
    setenv(setting.variable().c_str(), text.c_str(), 1);
  };
  if (setting.is_switch()) {
    command.add_flag_callback(flag, [apply, &setting] { apply(setting.switched()); }, help);
  } else {
    command.add_option_function<std::string>(flag, apply, help)
        ->type_name(std::string(setting.value))
        ->take_last();
  }
}

void add_settings(CLI::App& command, std::initializer_list<std::string_view> flags) {
  for (const Setting& setting : all_settings()) {
    if (std::ranges::count(flags, setting.flag) > 0) add_setting(command, setting);
  }
}

void add_all_settings(CLI::App& command) {
  for (const Setting& setting : all_settings()) {
    if (!setting.help.empty()) add_setting(command, setting);
  }
}

void prepare_outputs_of(const CLI::App& command) {
  prepare_outputs(command.count("--report") > 0, command.count("--coverage") > 0);
}

void add_depfile_flag(CLI::App& command, std::string& file) {
  command.add_option("--depfile", file, "Write a Makefile rule of what was read")
      ->type_name("FILE");
}

void add_list(CLI::App& command, const char* flag, Words& list, const char* kind,
              const char* help) {
  command.add_option(flag, list, help)->type_name(kind)->allow_extra_args(false);
}

void add_compiler_flags(CLI::App& command, CompilerArguments& compiler) {
  add_list(command, "-D", compiler.defines, "NAME[=VALUE]", "Define a macro");
  add_list(command, "-I", compiler.includes, "DIR", "Look for headers in DIR");
  add_list(command, "--cxxflag", compiler.flags, "FLAG",
           "Pass a flag to the compiler, as in --cxxflag=-O0");
}

void add_build_flags(CLI::App& command, BuildArguments& build) {
  command.add_option("sources", build.sources, "C++ and Ascend C files (.cpp, .asc)")
      ->type_name("FILE")
      ->required();
  add_list(command, "--op", build.operators, "DIR",
           "Provide the aclnn functions of this operator directory");
  add_compiler_flags(command, build.compiler);
  add_list(command, "-L", build.library_folders, "DIR", "Look for libraries in DIR");
  add_list(command, "-l", build.libraries, "NAME", "Link with libNAME");
}

/// What the flags of all commands are stored in. Only one command runs.
struct Arguments {
  BuildArguments build;
  BuildOutputs outputs;
  Words for_program;
  bool in_gdb = false;
  GraphArguments graph;
  std::string new_name, new_folder;
  std::string examples_folder = "examples";
  OperatorBuild operators;
  SurveyArguments survey;
};

void add_program_commands(CLI::App& app, Arguments& given) {
  CLI::App& running =
      *app.add_subcommand("run", "Compile sources and run them on the simulated NPU");
  running.footer("Arguments after -- go to the program. A built program may replace the sources.");
  add_build_flags(running, given.build);
  running.add_flag("--gdb", given.in_gdb, "Compile without optimisation, and start in gdb");
  add_all_settings(running);
  running.callback([&] {
    prepare_outputs_of(running);
    throw Exit{run(given.build, given.for_program, given.in_gdb)};
  });

  CLI::App& building = *app.add_subcommand("build", "Compile sources to a program or a library");
  add_build_flags(building, given.build);
  building.add_option("-o,--output", given.outputs.file, "The file to write")
      ->type_name("FILE")
      ->required();
  building.add_flag("--shared", given.outputs.shared, "Make a shared library");
  building
      .add_option("--headers", given.outputs.header_folder,
                  "Write aclrtlaunch_<kernel>.h and aclnn_<operator>.h here")
      ->type_name("DIR");
  add_depfile_flag(building, given.outputs.depfile);
  add_settings(building, {"--soc", "--log"});
  building.callback([&] { build(given.build, given.outputs); });
}

void add_graph_commands(CLI::App& app, GraphArguments& given) {
  CLI::App& graph = *app.add_subcommand("graph", "Compile StableHLO to a GE graph, and run graphs");
  graph.require_subcommand(1);

  CLI::App& compiling = *graph.add_subcommand("compile", "Compile StableHLO to a GE graph");
  compiling.add_option("source", given.input, "StableHLO as text")->type_name("FILE")->required();
  compiling.add_option("-o,--output", given.output, "The file to write")->type_name("FILE");
  compiling.add_option("--emit", given.emit, "air (default), or for reading: mair or text")
      ->check(CLI::IsMember({"air", "mair", "text"}));
  compiling.add_flag("--verbose", given.verbose,
                     "Print the IR before, each gather's dimension numbers, and the IR after");
  compiling.callback([&] { throw Exit{compile_graph(given)}; });

  CLI::App& running = *graph.add_subcommand("run", "Run a GE graph on .npy files");
  running.add_option("model", given.input, "A .air file")->type_name("FILE")->required();
  running.add_option("arguments", given.arrays, "A .npy file for each input")->type_name("FILE");
  running.add_option("-o,--output", given.output, "Write out0.npy, out1.npy, ... here")
      ->type_name("DIR")
      ->required();
  add_all_settings(running);
  running.callback([&] {
    prepare_outputs_of(running);
    run_graph(given);
  });
}

void add_operator_commands(CLI::App& app, Arguments& given) {
  CLI::App& op = *app.add_subcommand("op", "Start, build and survey Ascend C operators");
  op.require_subcommand(1);

  CLI::App& starting =
      *op.add_subcommand("new", "Write a working operator directory to start from");
  starting
      .add_option("name", given.new_name,
                  "The operator's name, such as MyAdd, or its msopgen definition (.json)")
      ->required();
  starting.add_option("-o,--output", given.new_folder, "The folder to make (default: my_add)")
      ->type_name("DIR");
  starting.callback([&] { new_operator(given.new_name, given.new_folder); });

  CLI::App& exporting =
      *op.add_subcommand("export", "Write a built-in operator as a directory that stands alone");
  exporting.add_option("name", given.new_name, "The operator, such as gather_elements")->required();
  exporting.add_option("-o,--output", given.new_folder, "The folder to make (default: its name)")
      ->type_name("DIR");
  exporting.callback([&] { export_operator(given.new_name, given.new_folder); });

  CLI::App& building =
      *op.add_subcommand("build", "Build operator directories into an aclnn library");
  building
      .add_option("directories", given.operators.directories,
                  "Folders with op_host/ and op_kernel/")
      ->type_name("DIR")
      ->required();
  building.add_option("-o,--output", given.operators.output, "Where include/ and lib/ go")
      ->type_name("DIR")
      ->required();
  add_list(building, "--only", given.operators.only, "NAME",
           "Of several operators, build this one");
  building.add_option("--name", given.operators.name, "Write lib<NAME>.so (default: cust_opapi)")
      ->type_name("NAME");
  add_depfile_flag(building, given.operators.depfile);
  building
      .add_option("--editor-headers", given.operators.editor_headers,
                  "Write what each kernel is compiled with, for clangd")
      ->type_name("DIR");
  add_compiler_flags(building, given.operators.compiler);
  add_settings(building, {"--soc", "--log"});
  building.callback([&] { build_operators(given.operators); });

  CLI::App& surveying =
      *op.add_subcommand("survey", "Show which operators and kernels below a folder build");
  surveying.add_option("root", given.survey.root, "The folder to search, or one kernel's file")
      ->type_name("DIR")
      ->required();
  surveying.add_flag("--full", given.survey.full,
                     "Generate code, where a syntax check is the default");
  surveying.add_flag("--json", given.survey.json, "Print the result as JSON");
  surveying.add_flag("--strict", given.survey.strict, "Exit with 1 unless everything builds");
  add_compiler_flags(surveying, given.survey.compiler);
  add_settings(surveying, {"--soc", "--threads", "--log"});
  surveying.callback([&] { survey(given.survey); });
}

int dispatch(Words words) {
  Arguments given;
  if (!words.empty() && words[0] == "run") {
    const auto separator = std::ranges::find(words, "--");
    if (separator != words.end()) given.for_program.assign(separator + 1, words.end());
    words.erase(separator, words.end());
  }

  CLI::App app("jumar: an Ascend NPU in software", "jumar");
  app.set_version_flag("--version", "jumar " JUMAR_VERSION);
  app.require_subcommand(0, 1);
  add_program_commands(app, given);
  add_graph_commands(app, given.graph);
  add_operator_commands(app, given);
  CLI::App& examples = *app.add_subcommand("examples", "Write a copy of the manual's examples");
  examples
      .add_option("-o,--output", given.examples_folder, "The folder to make (default: examples)")
      ->type_name("DIR");
  examples.callback([&] { write_examples(given.examples_folder); });
  app.add_subcommand("info", "Show the version, the SDK, the SoCs and the operators")
      ->callback(print_info);

  try {
    if (words.empty()) throw CLI::CallForHelp();
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
}

}  // namespace
}  // namespace jumar::cli

int main(int argc, char** argv) {
  try {
    return jumar::cli::dispatch({argv + 1, argv + argc});
  } catch (const jumar::cli::Exit& exit) {
    return exit.status;
  } catch (const jumar::toolchain::BuildError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "jumar: error: %s\n", error.what());
  }
  return 1;
}
