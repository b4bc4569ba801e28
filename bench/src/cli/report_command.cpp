// gclab report: tables, findings and files from stored results and GC logs.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/findings.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/trace.hpp>

#include "analysis/caveats.hpp"
#include "analysis/inputs.hpp"
#include "cli/commands.hpp"
#include "output/tables/tables.hpp"
#include "run/run_text.hpp"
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

void write_rows(std::ostream& out, const std::string& per, const Experiment& experiment,
                const Inputs& inputs) {
  if (per == "run") return write_runs_csv(out, experiment, inputs.runs);
  if (per != "pause") return write_csv(out, experiment);
  write_pauses_csv(out, experiment, inputs.runs, [&inputs](std::size_t index) {
    if (!inputs.runs[index].digest) return inputs.runs[index];
    return std::move(read_inputs({{inputs.paths[index]}}).runs.front());
  });
}

// None is written unless all can be, and none replaces an input.
void write_figures(const std::filesystem::path& folder, std::span<const Run> runs,
                   const std::vector<std::string>& inputs) {
  const std::map<std::string, std::string> files = figure_files(runs);
  for (const auto& [name, text] : files) {
    std::error_code error;
    std::filesystem::create_directories((folder / name).parent_path(), error);
    if (error)
      throw BadInput(
          fmt::format("cannot make the folder '{}': {}", folder.string(), error.message()));
    check_outputs({folder / name}, inputs);
  }
  for (const auto& file : files)
    write_file(folder / file.first, [&](std::ostream& out) { out << file.second; });
}

void print_caveats_and_logs(std::span<const Run> runs) {
  for (const std::string& caveat : caveats_of(runs)) {
    print_paragraph(std::cout, "Warning: ", printable(caveat));
  }
  for (const Run& run : runs) {
    if (run.log && !run.digest) std::cout << log_text(run) << '\n';
  }
}

}  // namespace

ExitStatus report_command(const ReportOptions& options) {
  const std::vector<InputFile> files = find_inputs(options.paths);
  std::vector<std::string> sources(files.size());
  std::ranges::transform(files, sources.begin(), &InputFile::path);
  const bool prints_tables =
      !check_outputs({options.json, options.csv, options.html, options.trace}, sources);
  Inputs inputs = read_inputs(files, Keep::digests);
  const std::vector<Run>& runs = inputs.runs;
  print_messages(inputs.notes);
  if (!options.trace.empty() && runs.size() != 1) {
    throw BadInput(
        fmt::format("a trace shows one run, and there are {}; name one file", runs.size()));
  }

  const Experiment experiment = analyse(runs);
  restore_typical_runs(inputs, experiment);
  write_if_named(options.json, [&](std::ostream& out) {
    runs.size() == 1 ? write_json(out, runs.front()) : write_cells_json(out, experiment);
  });
  write_if_named(options.csv,
                 [&](std::ostream& out) { write_rows(out, options.csv_per, experiment, inputs); });
  write_if_named(options.html,
                 [&](std::ostream& out) { write_html_report(out, runs, inputs.notes); });
  write_if_named(options.trace, [&](std::ostream& out) { write_trace(out, runs.front()); });
  if (!options.figures.empty()) write_figures(options.figures, runs, sources);
  if (prints_tables) {
    print_caveats_and_logs(runs);
    const bool nothing_to_add = runs.size() == 1 && runs[0].log && !runs[0].log->pauses_logged;
    if (!nothing_to_add) print_tables(std::cout, experiment, options.details);
    for (const Study& study : experiment.studies) {
      for (const Sweep& sweep : study.sweeps) print_sweep_findings(sweep, runs);
    }
  } else {
    print_messages(caveats_of(runs));
  }
  require_equal_checksums(experiment);
  return ExitStatus::done;
}

}  // namespace gclab
