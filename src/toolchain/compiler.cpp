#include "toolchain/compiler.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <sstream>

#include "core/files.h"
#include "core/log.h"
#include "report/sink.h"
#include "toolchain/addresses.h"
#include "toolchain/device_rules.h"
#include "toolchain/diagnostics.h"
#include "toolchain/driver.h"
#include "toolchain/includes.h"
#include "toolchain/instrument.h"
#include "toolchain/launches.h"
#include "toolchain/tokens.h"
#include "toolchain/twins.h"

namespace jumar::toolchain {
namespace {

namespace fs = std::filesystem;

std::string_view core_macro(SocFamily family) {
  switch (family) {
    case SocFamily::ascend910: return "__DAV_C100__";
    case SocFamily::ascend310p: return "__DAV_M200__";
    case SocFamily::ascend310b: return "__DAV_M300__";
    default: return "__DAV_C220_VEC__";
  }
}

/// The flags that a precompiled header and its users must share.
Command code_flags(const Unit& unit) {
  // With DWARF 5, addr2line 2.40 puts the lines of an included kernel into the including file.
  Command flags = driver() + Command{"-std=gnu++17",
                                     "-gdwarf-4",
                                     "-fPIC",
                                     "-pthread",
                                     "-fno-omit-frame-pointer",
                                     "-fno-strict-aliasing",
                                     "-ffp-contract=off",
                                     "-fvisibility-inlines-hidden",
                                     "-fdiagnostics-color=never",
                                     "-Wno-narrowing"};
  flags.emplace_back(unit.dialect == Dialect::op_host ? "-O0" : "-O1");
  // The line of each call is part of a finding, so none may be turned into a jump.
  flags.emplace_back("-fno-optimize-sibling-calls");
  if (compiler().is_clang) {
    // Else the instructions that it adds have no line, and an endless loop may be stopped at one.
    flags = flags + Command{"-mllvm", "-use-unknown-locations=Disable"};
  } else {
    flags = flags + Command{"-fpermissive", "-fno-var-tracking", "-fno-gnu-unique"};
  }
  if (unit.dialect == Dialect::kernel) {
    flags.push_back(fmt::format("-D__CCE_AICORE__={}", unit.soc->cce_aicore()));
    flags.push_back(fmt::format("-D__NPU_ARCH__={}", unit.soc->npu_arch()));
    flags.push_back(fmt::format("-D{}", core_macro(unit.soc->family)));
    if (unit.soc->traits().separate_cores)
      flags = flags + Command{"-D__DAV_C220__", "-D__DAV_VEC__"};
#ifdef __x86_64__
    flags.emplace_back("-mtune=skylake");  // Else a slow string instruction clears each `Call`.
#endif
    // Without this, what follows a missing `return` is whatever code comes next.
    flags = flags + Command{"-fsanitize=return", "-fsanitize-undefined-trap-on-error"};
  }
  // Warnings are read for a few facts, and never shown: the code suits another compiler.
  Command own = unit.flags.compile;
  std::erase_if(own, [](const std::string& flag) {
    return flag.starts_with("-Werror") || flag == "-pedantic-errors";
  });
  if (unit.dialect == Dialect::plain) flags.emplace_back("-w");
  return flags +
         instrumenting_flags(unit, compiler().is_clang,
                             [](const char* flag) { return accepts(flag); }) +
         own;
}

Command sdk_includes() { return {"-I", sdk_root() / "include"}; }

/// The header that every unit of the dialect starts with, precompiled where that helps. Clang's
/// precompiled headers do not survive separate preprocessing.
Path prelude(const Unit& unit, const Outline& found) {
  std::string text = "#include \"register/op_def_registry.h\"\n";
  if (unit.dialect == Dialect::kernel) {
    text = fmt::format(
        "#include \"jumar/host/kernel_prelude.h\"\n#undef __global__\n#define __global__ {}\n",
        kKernelMark);
    // A kernel by itself must not see the host's library. One that launches itself does anyway.
    if (found.mentions("ICPU_RUN_KF") && !found.mentions("ASCENDC_CPU_DEBUG") &&
        !found.mentions("__CCE_KT_TEST__"))
      text += "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n#include <string>\n";
  }
  Path header = cache_text("prelude.h", text);
  if (compiler().is_clang) return header;
  const Command command = code_flags(unit) + sdk_includes() + Command{"-x", "c++-header", header};
  Path compiled = cached(recipe(command), ".h.gch", [&](const Path& draft) {
                    return run_tracked(command + Command{"-w", "-o", draft}).inputs;
                  }).path;
  // GCC reads the text instead if one of the user's macros rules out the precompiled form.
  if (!fs::exists(compiled.replace_extension()) || read_file(compiled) != text)
    write_file(compiled, text);
  return compiled;
}

/// Whether a macro may be meant to configure the SDK's or the system's headers.
bool is_for_the_sdk(std::string_view define) {
  return define.starts_with('_') || define.starts_with("ASCENDC_") || define.starts_with("K_") ||
         define.starts_with("NDEBUG");
}

/// All the folders that a compiler searches, but for its own.
Paths search_path(const Flags& flags) {
  Command folders(flags.includes.begin(), flags.includes.end());
  folders = values_of(flags.compile, "-iquote") + values_of(flags.compile, "-I") + folders +
            folders_in("CPATH") + values_of(flags.compile, "-isystem") +
            folders_in("CPLUS_INCLUDE_PATH");
  return {folders.begin(), folders.end()};
}

/// The macros of -D, whether or not they came among the compiler's own flags.
Command all_defines(const Flags& flags) { return flags.defines + values_of(flags.compile, "-D"); }

/// A unit's command line up to the step that it is for.
struct Invocation {
  Command command;
  std::string recipe;
  bool needs_translation;
  bool has_special_addresses;
  bool has_conditional_launch;  ///< Whether a macro of the device might decide on a launch.
};

Invocation invocation(const Unit& unit) {
  Outline found;
  Paths sources = unit.before;
  sources.push_back(unit.source);
  for (const Path& source : sources) found.add(outline(source, search_path(unit.flags)));

  Command command = code_flags(unit);
  // The user's macros come after the prelude, where -DT=half cannot break its templates.
  std::string later;
  const bool special =
      unit.dialect == Dialect::kernel && has_special_addresses(found, all_defines(unit.flags));
  if (unit.dialect == Dialect::kernel) {
    // For device_rules.h. Shipped kernels for the 310P have implicit conversions that it would
    // name.
    if (unit.soc->traits().separate_cores) {
      later =
          "#pragma GCC diagnostic warning \"-Wconversion\"\n"
          "#pragma GCC diagnostic warning \"-Wfloat-conversion\"\n";
    }
    if (found.mentions("__bf16")) later += "#define __bf16 bfloat16_t\n";
    if (found.mentions("__fp16")) later += "#define __fp16 half\n";
    if (special) later.insert(0, kAddressPrelude);
  }
  for (const std::string& define : unit.flags.defines) {
    require(define.find('\n') == std::string::npos, "a macro given with -D holds a line break");
    const size_t equals = define.find('=');
    if (unit.dialect == Dialect::plain || is_for_the_sdk(define)) {
      command = command + Command{"-D", define};
    } else {
      later += fmt::format("#define {} {}\n", define.substr(0, equals),
                           equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
  }
  // An operator's host code shares classes that hold strings with jumar itself.
  if (unit.dialect == Dialect::op_host) command.emplace_back("-U_GLIBCXX_USE_CXX11_ABI");
  for (const Path& folder : unit.flags.includes) command = command + Command{"-I", folder};
  command = command + sdk_includes();
  if (unit.dialect != Dialect::plain) command = command + Command{"-include", prelude(unit, found)};
  if (!later.empty()) command = command + Command{"-include", cache_text("macros.h", later)};
  for (const Path& file : unit.before) command = command + Command{"-include", file};
  command = command + Command{"-x", "c++", unit.source};

  // Where each header is found is part of the recipe, as a new file may hide one that was read.
  Command reached = unit.stubs;
  if (unit.side == Side::cube_alone) reached.emplace_back("alone");
  if (unit.launches == Launches::drop) reached.emplace_back("without launches");
  reached.insert(reached.end(), found.files.begin(), found.files.end());
  return {command, recipe(command + reached),
          unit.dialect == Dialect::kernel && (found.has_launch || found.has_qualifier || special ||
                                              !unit.stubs.empty() || unit.side != Side::both),
          special,
          found.has_launch && unit.launches == Launches::keep &&
              (found.mentions("__CCE_AICORE__") || found.mentions("__NPU_ARCH__") ||
               found.mentions_prefix("__DAV_"))};
}

Paths preprocess_to(const Invocation& call, const Path& output) {
  Command command = call.command + Command{"-E", "-o", output};
  if (!compiler().is_clang) command.emplace_back("-fpch-preprocess");
  return run_tracked(command).inputs;
}

/// `unchecked` holds the lines whose ASSERT is left out.
Made compile_once(const Unit& unit, const Invocation& call, const Command& step,
                  std::span<const SourceLine> unchecked) {
  if (!call.needs_translation && unchecked.empty()) return run_tracked(call.command + step);
  const Scratch file(".ii");
  Paths inputs = preprocess_to(call, file.path());
  std::string text = read_file(file.path());
  if (!unchecked.empty()) drop_assertions(text, unchecked);
  if (call.has_special_addresses) text = translate_addresses(text, all_defines(unit.flags));
  if (unit.side == Side::vector || unit.side == Side::cube) text = introduce_twins(text, unit.side);
  write_file(file.path(), translate(text, unit.stubs, unit.launches));
  return {std::move(inputs), run(code_flags(unit) + Command{file.path()} + step)};
}

std::string preprocess_after(Unit unit, std::string_view macros) {
  unit.before.insert(unit.before.begin(), cache_text("view.h", macros));
  const Scratch file(".ii");
  preprocess_to(invocation(unit), file.path());
  return read_file(file.path());
}

/// A kernel's text with its device functions marked, which is made while the kernel compiles.
std::future<std::string> start_marking(const Unit& unit) {
  if (unit.dialect != Dialect::kernel) return {};
  return std::async([&unit, &settings = options()] {
    const UsingOptions callers(settings);
    return preprocess_after(unit, device_marks());
  });
}

/// What the user should hear about a unit that has compiled with this output, for `announce`.
std::string remarks_on(const Unit& unit, const Invocation& call, std::string_view output,
                       std::future<std::string>& marking) {
  const std::vector<Remark> warnings = warnings_in(output);
  std::vector<Remark> remarks = missing_returns(warnings);
  const auto add = [&](const std::vector<Remark>& more) {
    remarks.insert(remarks.end(), more.begin(), more.end());
  };
  if (marking.valid()) {
    const std::string marked = marking.get();
    add(broken_device_rules(marked, warnings));
    try {
      if (call.has_conditional_launch)
        add(launches_lost(marked, preprocess_after(unit, host_macros())));
    } catch (const BuildError& error) {
      log(LogLevel::info, "the host's side of this file does not build:\n{}", error.what());
    }
  }
  std::string text;
  for (const auto& [place, remark] : remarks)
    text += fmt::format("{} {}\n{}\n", place.line, place.file, remark);
  return text;
}

/// Reports the remarks as findings. Throws if the settings make errors of them.
void announce(const std::string& remarks) {
  std::vector<report::Finding> findings;
  std::istringstream lines(remarks);
  for (report::Finding next{report::Fault::kDeviceCompiler};
       lines >> next.place.line && std::getline(lines.ignore(), next.place.file) &&
       std::getline(lines, next.message);) {
    findings.push_back(next);
  }
  if (!findings.empty()) report::submit_or_fail("the build", findings, report::Policy(options()));
}

/// The lines with both a complaint and an ASSERT.
std::vector<SourceLine> broken_assertions(const Unit& unit, std::span<const Complaint> complaints) {
  std::vector<SourceLine> lines;
  for (const Complaint& complaint : complaints)
    lines.insert(lines.end(), complaint.places.begin(), complaint.places.end());
  std::string text = preprocess(unit);
  return drop_assertions(text, lines);
}

/// Makes further attempts at a kernel that only the vendor's compiler accepts as it is.
Made compile_with(const Unit& unit, const Invocation& call, const Command& step,
                  std::vector<SourceLine> unchecked = {}) {
  try {
    std::future<std::string> marking = start_marking(unit);
    Made made = compile_once(unit, call, step, unchecked);
    made.remarks = remarks_on(unit, call, made.remarks, marking);
    return made;
  } catch (const BuildError& error) {
    if (unit.dialect != Dialect::kernel) throw;
    const std::vector<Complaint> complaints = complaints_in(error.output());

    // ASSERT is empty on the device, so its argument and its place need not be valid.
    const size_t known = unchecked.size();
    for (const SourceLine& line : broken_assertions(unit, complaints)) {
      if (std::ranges::count(unchecked, line) == 0) unchecked.push_back(line);
    }
    if (unchecked.size() > known) return compile_with(unit, call, step, unchecked);

    // Finding `ReduceSum<float>(tensor, ...)` through its arguments is an extension before C++20.
    constexpr const char* kNewer = "-std=gnu++20";
    const auto lacks_scope = [](const Complaint& each) {
      return each.suggestion.starts_with("AscendC::");
    };
    if (std::ranges::none_of(complaints, lacks_scope) ||
        std::ranges::count(unit.flags.compile, kNewer) > 0) {
      throw;
    }
    log(LogLevel::info, "trying again with {}", kNewer);
    Unit lenient = unit;
    lenient.flags.compile.emplace_back(kNewer);
    return compile_with(lenient, invocation(lenient), step, unchecked);
  }
}

/// The build that holds the host's code and the kernels' symbols.
Unit main_build(const Unit& unit) {
  Unit vector = build_for(Side::vector, unit);
  return find_kernels(preprocess(vector)).empty() ? build_for(Side::cube_alone, unit) : vector;
}

/// One object, of which the cube build's symbols are all local.
Product compile_twins(const Unit& unit) {
  const Unit first = main_build(unit);
  Product product = compile(first);
  const bool alone = first.side == Side::cube_alone;
  const Product cube = alone ? product : compile(build_for(Side::cube, unit));
  product.inputs.insert(product.inputs.end(), cube.inputs.begin(), cube.inputs.end());
  product.path = cached(recipe({"twins", product.path, cube.path}), ".o", [&](const Path& draft) {
                   const Scratch hidden(".o");
                   const Scratch joined(".o");
                   if (!alone) {
                     run({"objcopy", "--keep-global-symbol=jumar_twins", "--remove-section=.group",
                          cube.path, hidden.path()});
                     run({compiler().path, "-r", "-nostdlib", product.path, hidden.path(), "-o",
                          joined.path()});
                   }
                   run({"objcopy", "--localize-symbol=jumar_twins",
                        alone ? product.path : joined.path(), draft});
                   return Paths{};
                 }).path;
  return product;
}

/// One build serves both kinds of core, if both branches of each test for them compile.
template <typename Result>
Result retry_with_constant_core(const Unit& unit, Result (*build)(const Unit&)) {
  const std::optional<Unit> constant = with_constant_core(unit);
  if (!constant) throw;
  log(LogLevel::info, "trying again with the kind of core as a constant");
  return build(*constant);
}

}  // namespace

std::string preprocess(const Unit& unit) {
  if (depends_on_core(unit)) return preprocess(main_build(unit));
  const Invocation call = invocation(unit);
  return read_file(cached(call.recipe, ".ii", [&](const Path& draft) {
                     return preprocess_to(call, draft);
                   }).path);
}

Product compile(const Unit& unit) {
  if (depends_on_core(unit)) return compile_twins(unit);
  const Invocation call = invocation(unit);
  try {
    Product product = cached(call.recipe, ".o", [&](const Path& draft) {
      log(LogLevel::info, "compiling {}",
          (unit.before.empty() ? unit.source : unit.before.back()).string());
      return compile_with(unit, call, {"-c", "-o", draft});
    });
    announce(product.remarks);
    return product;
  } catch (const BuildError&) {
    return retry_with_constant_core(unit, compile);
  }
}

void check_syntax(const Unit& unit) {
  if (depends_on_core(unit)) {
    const Unit first = main_build(unit);
    if (first.side == Side::vector) check_syntax(build_for(Side::cube, unit));
    return check_syntax(first);
  }
  const Invocation call = invocation(unit);
  try {
    const Product product = cached(call.recipe, ".checked", [&](const Path& draft) {
      write_file(draft, "");
      return compile_with(unit, call, {"-fsyntax-only"});
    });
    announce(product.remarks);
  } catch (const BuildError&) {
    retry_with_constant_core(unit, check_syntax);
  }
}

}  // namespace jumar::toolchain
