// The program behind `jumar graph compile`, which checks the command line and passes it on as
//
//   jumar-graph-compiler INPUT OUTPUT air|mair|text verbose|quiet
//
// An empty OUTPUT is the standard output.
#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>

#include <cstdio>
#include <random>
#include <set>

#include "core/files.h"
#include "graph/air.h"
#include "graph/compiler/passes.h"

namespace jumar::graph {
namespace {

struct Request {
  std::string input;
  std::string output;
  std::string_view emit;
  bool verbose = false;
};

/// Prints errors as a C++ compiler would: each once for its line of Python, or else of the text.
class ErrorPrinter {
 public:
  ErrorPrinter(const std::string& file, const std::string& text) : file_(file), text_(text) {}

  void operator()(mlir::Diagnostic& diagnostic) {
    if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error ||
        printed_.size() > kMaxErrors) {
      return;
    }
    llvm::SmallVector<mlir::FileLineColLoc> places;
    diagnostic.getLocation()->walk([&](mlir::Location location) {
      if (const auto place = llvm::dyn_cast<mlir::FileLineColLoc>(location))
        places.push_back(place);
      return mlir::WalkResult::advance();
    });
    const std::string origin = places.empty() ? file_ : describe(places.back());
    if (!printed_.insert(origin + diagnostic.str()).second) return;
    if (printed_.size() > kMaxErrors) {
      fmt::print(stderr, "{}: note: only the first {} errors are shown\n", file_, kMaxErrors);
      return;
    }
    fmt::print(stderr, "{}: error: {:.1000}\n", places.empty() ? file_ : describe(places[0]),
               diagnostic.str());
    if (!places.empty()) print_line(places[0].getLine());
    if (places.size() > 1) fmt::print(stderr, "{}: note: traced from here\n", describe(places[1]));
  }

 private:
  static constexpr size_t kMaxErrors = 100;

  static std::string describe(mlir::FileLineColLoc place) {
    return fmt::format("{}:{}:{}", place.getFilename().str(), place.getLine(), place.getColumn());
  }

  void print_line(unsigned number) const {
    constexpr size_t kWidth = 200;
    llvm::StringRef rest = text_;
    for (unsigned line = 1; line < number && !rest.empty(); ++line) rest = rest.split('\n').second;
    const llvm::StringRef line = rest.split('\n').first;
    const llvm::StringRef shown = line.take_front(kWidth).take_until(
        [](char c) { return c != '\t' && std::iscntrl(static_cast<unsigned char>(c)) != 0; });
    fmt::print(stderr, "{:5} | {}{}\n", number, shown.str(), shown == line ? "" : " ...");
  }

  const std::string& file_;
  const std::string& text_;
  std::set<std::string> printed_;
};

void log_ir(const Request& request, std::string_view when, mlir::func::FuncOp main) {
  if (!request.verbose) return;
  llvm::errs() << "// IR " << when << " the conversion\n";
  main.print(llvm::errs(), mlir::OpPrintingFlags().elideLargeElementsAttrs(64));
}

std::string emit(const Request& request, mlir::func::FuncOp main) {
  if (request.emit == "air") return to_air(export_model(main));
  if (request.emit == "text") return to_air_text(export_model(main));
  std::string text;
  llvm::raw_string_ostream(text) << *main.getOperation() << '\n';
  return text;
}

bool compile(const Request& request) {
  std::string text = read_text(request.input, kMaxAirBytes);
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  load_dialects(context);
  context.printOpOnDiagnostic(false);
  ErrorPrinter printer(request.input, text);
  context.getDiagEngine().registerHandler(
      [&](mlir::Diagnostic& diagnostic) { printer(diagnostic); });

  mlir::OwningOpRef<mlir::func::FuncOp> main = import_program(context, text, request.input);
  if (!main) return false;
  log_ir(request, "before", *main);
  if (request.verbose) print_dimension_numbers(*main, llvm::errs());
  main = lower_to_mair(*main);
  if (!main) return false;
  simplify(*main);
  log_ir(request, "after", *main);
  if (failed(mlir::verify(*main))) return false;

  const std::string result = emit(request, *main);
  if (request.output.empty()) {
    require(std::fwrite(result.data(), 1, result.size(), stdout) == result.size() &&
                std::fflush(stdout) == 0,
            "cannot write to the standard output");
  } else {
    write_file(request.output, result);
  }
  return true;
}

}  // namespace
}  // namespace jumar::graph

/// LLVM names temporary files with this, and glibc's own would tie the wheel to version 2.36.
extern "C" uint32_t arc4random() noexcept { return std::random_device()(); }

int main(int argc, char** argv) {
  try {
    jumar::require(argc == 5, "this program is started by `jumar graph compile`");
    const bool verbose = std::string_view(argv[4]) == "verbose";
    return jumar::graph::compile({argv[1], argv[2], argv[3], verbose}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "jumar: error: %s\n", error.what());
    return 1;
  }
}
