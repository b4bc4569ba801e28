// gclab report: tables, findings and files from stored results and GC logs.
#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/findings.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/trace.hpp>

#include "analysis/inputs.hpp"
#include "cli/commands.hpp"
#include "output/tables/tables.hpp"
#include "record/outcome.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

// Of each cell's typical run.
void print_sweep_findings(const Sweep& sweep, std::span<const Run> runs) {
  for (const Comparison& comparison : sweep.comparisons) {
    for (const Cell& cell : comparison.cells) {
      const Run& run = runs[cell.typical_run];
      const std::vector<Finding> findings = diagnose(run);
      if (findings.empty()) continue;
      std::string name = is_from_log(run) ? cell.label : sweep.title + " under " + cell.label;
      if (!comparison.heap_label.empty()) name += ", heap " + comparison.heap_label;
      std::cout << "\nFindings for " << printable(name) << '\n';
      print_findings(std::cout, findings);
    }
  }
}

class ReportCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax;
    syntax.name = "report";
    syntax.summary = "Report on stored results and on HotSpot's GC logs";
    syntax.examples = {"gclab report gc.log --html report.html", "gclab report gclab-out --csv -",
                       "zcat gc.log.gz | gclab report - --json -"};
    syntax.operands = {{"FILE_OR_DIR",
                        "A result, a GC log, a folder of them, or - for standard input",
                        append_to(paths_), Syntax::Count::at_least_one}};
    syntax.options = {
        {"--json", "FILE", "Write the run, or for several runs the cells", store_in(json_)},
        {"--csv", "FILE", "Write a row for each cell", store_in(csv_)},
        {"--html", "FILE", "Write a page with charts", store_in(html_)},
        {"--trace", "FILE", "Write one run as a trace for Perfetto", store_in(trace_)}};
    syntax.switches = {{"--details", "Show every table and verdict", &details_}};
    return syntax;
  }

  ExitStatus execute(const Registry& /*registry*/) override {
    Inputs inputs = read_inputs(find_inputs(paths_), Keep::digests);
    const std::vector<Run>& runs = inputs.runs;
    print_messages(inputs.notes);
    if (!trace_.empty() && runs.size() != 1) {
      throw BadInput(
          fmt::format("a trace shows one run, and there are {}; name one file", runs.size()));
    }
    std::vector<std::string> sources = inputs.paths;
    std::ranges::replace(sources, std::string("-"), std::string("/dev/stdin"));
    const bool prints_tables = !check_outputs({json_, csv_, html_, trace_}, sources);

    const Experiment experiment = analyse(runs);
    restore_typical_runs(inputs, experiment);
    write(json_, [&](std::ostream& out) {
      runs.size() == 1 ? write_json(out, runs.front()) : write_cells_json(out, experiment);
    });
    write(csv_, [&](std::ostream& out) { write_csv(out, experiment); });
    write(html_, [&](std::ostream& out) { write_html_report(out, runs, inputs.notes); });
    write(trace_, [&](std::ostream& out) { write_trace(out, runs.front()); });
    if (prints_tables) {
      print_tables(std::cout, experiment, details_);
      for (const Study& study : experiment.studies) {
        for (const Sweep& sweep : study.sweeps) print_sweep_findings(sweep, runs);
      }
    }
    require_equal_checksums(experiment);
    return ExitStatus::done;
  }

 private:
  static void write(const std::string& path, const std::function<void(std::ostream&)>& content) {
    if (!path.empty()) write_file(path, content);
  }

  std::string json_;
  std::string csv_;
  std::string html_;
  std::string trace_;
  std::vector<std::string> paths_;
  bool details_ = false;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace gclab
