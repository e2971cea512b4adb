// The subcommands of `jumar`. Only main.cpp includes CLI11, which is slow to compile.
#pragma once

#include <string>
#include <vector>

namespace jumar::cli {

/// Thrown to end the process with this status and no message. Any other exception is printed and
/// gives status 1.
struct Exit {
  int status;
};

using Words = std::vector<std::string>;

struct CompilerArguments {
  Words defines;
  Words includes;
  Words flags;
};

struct BuildArguments {
  Words sources;
  Words operators;
  CompilerArguments compiler;
  Words library_folders;
  Words libraries;
};

void print_info();
void write_examples(const std::string& output);

/// Checks the settings of a run, and makes its report and its coverage file. One that a flag names
/// is the command's own and starts afresh; one that a variable names is shared with other
/// processes.
void prepare_outputs(bool own_report, bool own_coverage);

/// Gives the exit status.
int run(const BuildArguments& program, const Words& arguments, bool in_gdb);

struct BuildOutputs {
  std::string file;
  bool shared = false;
  std::string header_folder;
  std::string depfile;
};

void build(const BuildArguments& arguments, const BuildOutputs& outputs);

struct GraphArguments {
  std::string input;
  std::string output;
  std::string emit = "air";
  bool verbose = false;
  Words arrays;
};

/// Gives the exit status.
int compile_graph(const GraphArguments& given);
void run_graph(const GraphArguments& given);

/// Writes an operator directory to `output`, or to a folder named after the operator.
void new_operator(const std::string& name, const std::string& output);
void export_operator(const std::string& name, const std::string& output);

struct OperatorBuild {
  Words directories;
  Words only;  ///< The operators to build, if not all.
  CompilerArguments compiler;
  std::string output;
  std::string name = "cust_opapi";  ///< Of the library.
  std::string editor_headers;
  std::string depfile;
};

void build_operators(const OperatorBuild& given);

struct SurveyArguments {
  std::string root;
  CompilerArguments compiler;
  bool full = false;
  bool json = false;
  bool strict = false;
};

/// With `strict`, throws after the report unless everything builds.
void survey(const SurveyArguments& given);

}  // namespace jumar::cli
