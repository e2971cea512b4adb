#include "aicore/machine/report.h"

#include <algorithm>

#include "aicore/machine/describe.h"
#include "aicore/machine/grid.h"
#include "aicore/machine/source.h"
#include "core/error.h"
#include "jumar/hooks.h"
#include "report/sink.h"
#include "report/source.h"

[[gnu::noinline]] void jumar_finding(const char* message) { asm volatile("" : : "r"(message)); }

namespace jumar::aicore {
namespace {

bool is_at(const Finding& finding, Fault fault, Loc loc, bool warning) {
  return finding.fault == fault && finding.loc == loc && finding.warning == warning;
}

report::Finding resolve(const Grid& grid, const Finding& finding) {
  report::Finding resolved{
      .fault = finding.fault,
      .message = finding.message,
      .severity = finding.warning ? report::Severity::kWarning : report::Severity::kError,
      .survived = finding.survived || grid.completed(),
      .launch = grid.launch.name,
      .core = finding.core};
  for (const Note& note : finding.notes) resolved.notes.push_back({place_of(note.loc), note.text});
  if (const auto lines = kernel_lines(finding.loc, finding.calls); !lines.empty()) {
    resolved.place = lines.front();
    resolved.callers.assign(lines.begin() + 1, lines.end());
  }
  return resolved;
}

void record(Finding finding) {
  Core& core = this_core();
  if (finding.calls.empty()) finding.calls = current_calls();
  finding.core = core_name(core);
  jumar_finding(finding.message.c_str());
  core.findings.push_back(std::move(finding));
}

}  // namespace

void publish(const Grid& grid, std::vector<Finding> findings) {
  std::vector<report::Finding> resolved;
  for (auto finding = findings.begin(); finding != findings.end(); ++finding) {
    // Finding the callers is slow, and most cores repeat the first one's faults.
    const auto repeats = [&](const Finding& earlier) {
      return is_at(earlier, finding->fault, finding->loc, finding->warning) &&
             earlier.survived == finding->survived;
    };
    if (finding->loc.file != nullptr && std::any_of(findings.begin(), finding, repeats)) continue;
    resolved.push_back(resolve(grid, *finding));
  }
  submit_or_fail(fmt::format("kernel {}", grid.launch.name), std::move(resolved), grid.policy);
}

std::vector<void*> current_calls() { return report::current_calls(); }

bool is_reported(Fault fault, Loc loc, bool warning) {
  return std::ranges::any_of(this_core().findings, [&](const Finding& finding) {
    return is_at(finding, fault, loc, warning);
  });
}

void report(Finding finding) {
  finding.survived |=
      finding.warning || class_of(finding.fault).behaviour != report::Behaviour::kStops;
  if (!is_reported(finding.fault, finding.loc, finding.warning)) record(std::move(finding));
}

void stop(Finding finding) {
  finding.survived = false;
  record(std::move(finding));
  throw Stopped();
}

void stop(Fault fault, Loc loc, std::string message, std::string mend) {
  Finding finding{fault, loc, std::move(message)};
  if (!mend.empty()) finding.notes.push_back({{}, std::move(mend)});
  stop(std::move(finding));
}

bool carries_on(Fault fault, Loc loc) {
  const Grid& grid = this_core().grid;
  // Finding the line of an address is slow.
  const bool has_rules = !grid.settings.suppress.empty() || !grid.settings.baseline.empty();
  return grid.settings.keep_going || (has_rules && grid.policy.carries_on(fault, place_of(loc)));
}

void stop_unless_suppressed(Finding finding) {
  if (is_reported(finding.fault, finding.loc)) return;  // and the core went on
  if (!carries_on(finding.fault, finding.loc)) stop(std::move(finding));
  finding.survived = true;
  record(std::move(finding));
}

void soc_lacks(std::string_view what, Loc loc) {
  stop(Fault::kUnsupported, loc,
       fmt::format("{} is not available on {}", what, this_core().soc.name));
}

void not_implemented(std::string_view what, Loc loc) {
  stop(Fault::kUnsupported, loc, fmt::format("jumar does not implement {}", what));
}

void fail_outside_kernel() {
  fail(
      "this Ascend C call works only inside a kernel; start one with <<<>>>, ACLRT_LAUNCH_KERNEL "
      "or ICPU_RUN_KF");
}

}  // namespace jumar::aicore
