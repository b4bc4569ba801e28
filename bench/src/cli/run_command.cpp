// gclab run: one workload or scenario under one collector.
#include <iostream>
#include <stdexcept>

#include <gclab/bench/files.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/trace.hpp>

#include "cli/commands.hpp"
#include "jvm_logs/writer/gc_logs.hpp"
#include "run/perform.hpp"
#include "run/run_text.hpp"
#include "system/interruption.hpp"

namespace gclab {
namespace {

class RunCommand final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax;
    syntax.name = "run";
    syntax.summary = "Run a workload or a scenario under one collector";
    syntax.examples = {
        "gclab run cache --collector serial -Xmx256m -verbose:gc",
        "gclab run examples/scenarios/cache-clear.lua --explain",
        "gclab run graph mutators=2 '-Xlog:gc*:file=gc.log' --html graph.html",
        "gclab run trees @production.flags --json -",
    };
    syntax.options = {
        {"--collector", "NAME", "A collector or peer from `gclab list collectors`",
         request_.target.as_flag("--collector"), true},
        {"--java", "PATH", "The JVM of a java-* peer", store_in(request_.java)},
        {"--json", "FILE", "Write the result; - is standard output", store_in(json_)},
        {"--html", "FILE", "Write a report", store_in(html_)},
        {"--trace", "FILE", "Write a trace for Perfetto", store_in(trace_)},
        {"--heap-dump", "FILE", "Write an HPROF dump at the end, or when memory first runs out",
         store_in(request_.inspection.heap_dump)},
    };
    syntax.switches = {
        {"--explain", "Give the reason for each decision", &request_.explain},
        {"--histogram", "Count objects and bytes by type", &request_.inspection.histogram},
        {"--predict-speed-up", "Model how far the live heap's shape lets tracing scale",
         &request_.inspection.predict_speed_up},
    };
    request_.target.declare_in(syntax);
    return syntax;
  }

  ExitStatus execute(const Registry& registry) override {
    request_.target.resolve_choices(registry.workloads);
    request_.outputs = {json_, html_, trace_, request_.inspection.heap_dump};
    const bool output_is_taken = check_outputs(request_.outputs, request_.target.files());
    request_.console = output_is_taken ? sink_to(std::cerr, "standard error")
                                       : sink_to(std::cout, "standard output");
    const Run run = perform_run(registry, request_);
    write_results(run);
    const bool began = run.wall_ms || !run.pauses.empty();
    if (began && !output_is_taken) request_.console(run_text(run));
    return status_after(run);
  }

 private:
  void write_results(const Run& run) const {
    const Interruption deferred;  // so that Ctrl-C leaves no half-written file behind
    if (!json_.empty()) write_file(json_, [&](std::ostream& out) { write_json(out, run); });
    if (!trace_.empty()) write_file(trace_, [&](std::ostream& out) { write_trace(out, run); });
    if (!html_.empty()) {
      write_file(html_, [&](std::ostream& out) { write_html_report(out, {&run, 1}); });
    }
  }

  static ExitStatus status_after(const Run& run) {
    switch (run.status) {
      case RunStatus::done:
        return ExitStatus::done;
      case RunStatus::out_of_memory:
        throw OutOfMemory(run.error);
      case RunStatus::damaged:
        throw HeapDamaged(run.error);
      case RunStatus::unsupported:
        throw BadInput(run.error);
      default:
        throw std::runtime_error(run.error);
    }
  }

  RunRequest request_;
  std::string json_;
  std::string html_;
  std::string trace_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace gclab
