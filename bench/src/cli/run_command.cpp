// gclab run: one workload or scenario under one collector.
#include <iostream>
#include <stdexcept>

#include <gclab/bench/files.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/trace.hpp>

#include "cli/commands.hpp"
#include "jvm_logs/writer/log_writer.hpp"
#include "run/request.hpp"
#include "run/run_text.hpp"
#include "system/process.hpp"

namespace gclab {
namespace {

void write_results(const Run& run, const RunOptions& options) {
  const Interruption deferred;  // so that Ctrl-C leaves no half-written file behind
  write_if_named(options.json, [&](std::ostream& out) { write_json(out, run); });
  write_if_named(options.trace, [&](std::ostream& out) { write_trace(out, run); });
  write_if_named(options.html, [&](std::ostream& out) { write_html_report(out, {&run, 1}); });
}

}  // namespace

ExitStatus run_command(const Registry& registry, RunOptions options) {
  RunRequest& request = options.request;
  request.target.resolve_choices(registry.workloads);
  request.outputs = {options.json, options.html, options.trace, request.inspection.heap_dump};
  if ((options.json + options.html + options.trace).empty()) request.keeps_pauses = false;
  const bool output_is_taken = check_outputs(request.outputs, request.target.files);
  request.console = output_is_taken ? sink_to(std::cerr, "standard error")
                                    : sink_to(std::cout, "standard output");
  const Run run = perform_run(registry, request);
  write_results(run, options);
  const bool began = run.wall_ms || !run.pauses.empty();
  if (began && !output_is_taken) request.console(run_text(run));
  if (run.status == RunStatus::done) return ExitStatus::done;
  if (run.status == RunStatus::out_of_memory) throw OutOfMemory(run.error);
  if (run.status == RunStatus::damaged) throw HeapDamaged(run.error);
  if (run.status == RunStatus::unsupported) throw BadInput(run.error);
  throw std::runtime_error(run.error);
}

}  // namespace gclab
