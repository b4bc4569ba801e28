// The commands that run a matrix. `compare` runs what its folder lacks, and reports on it.
// `min-heap` finds the smallest fixed heap in which a target finishes.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>

#include "analysis/caveats.hpp"
#include "analysis/inputs.hpp"
#include "analysis/metrics.hpp"
#include "cli/commands.hpp"
#include "experiment/job.hpp"
#include "experiment/result_folder.hpp"
#include "output/tables/tables.hpp"
#include "system/process.hpp"
#include "system/text_table.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_runs = 1'000'000;

unsigned most_runs_of_a_cell(const CompareOptions& options) {
  constexpr unsigned by_default = 50;
  return options.precision == 0 ? options.runs
                                : options.max_runs.value_or(std::max(options.runs, by_default));
}

// Running out of memory or time is a finding about a configuration; these are faults.
ExitStatus status_of_faults(std::span<const Run> runs) {
  for (const RunStatus fault : {RunStatus::damaged, RunStatus::crashed}) {
    const auto run = std::ranges::find(runs, fault, &Run::status);
    if (run == runs.end()) continue;
    std::cerr << fmt::format("gclab: a run failed: {}\nTo repeat it: {}\n", run->error,
                             run->command);
    return fault == RunStatus::damaged ? ExitStatus::damaged : ExitStatus::failed;
  }
  return ExitStatus::done;
}

// The first of DIR, DIR/again-2, ... where the experiment is neither its own baseline nor, under
// --again, finished. An interrupted one thus resumes where it was.
std::string unused_folder(const CompareOptions& options, const std::vector<Job>& jobs,
                          const std::vector<InputFile>& baseline) {
  std::set<fs::path> baseline_paths;
  for (const InputFile& file : baseline) baseline_paths.insert(fs::weakly_canonical(file.path));
  std::string out = options.out;
  for (unsigned number = 2; options.again || !baseline.empty(); ++number) {
    const ResultFolder folder(out);
    const auto is_baseline = [&](const Job& job) {
      return baseline_paths.contains(fs::weakly_canonical(folder.path_of(job)));
    };
    const auto is_done = [&](const Job& job) { return options.again && folder.has_result(job); };
    if (std::ranges::none_of(jobs, is_baseline) && !std::ranges::all_of(jobs, is_done)) break;
    out = fs::path(options.out) / fmt::format("again-{}", number);
  }
  return out;
}

// Every cell runs once before any runs again, so that a drifting machine affects all alike.
std::vector<Job> interleaved(const std::vector<Job>& cells, const CompareOptions& options) {
  if (cells.size() * most_runs_of_a_cell(options) > max_runs) {
    throw BadInput(fmt::format("the experiment has over {} runs; make it in parts", max_runs));
  }
  const JobNumber first = options.only_job.value_or(JobNumber{0, 1});
  std::vector<Job> jobs;
  for (unsigned round = 0;
       round < (options.only_job ? 1 : std::min(options.runs, most_runs_of_a_cell(options)));
       ++round) {
    for (const Job& cell : cells) {
      Trial& trial = jobs.emplace_back(cell).trial;
      trial.repetition = first.repetition + round;
      trial.position += first.position;
      trial.precision = options.precision;
    }
  }
  return jobs;
}

std::string duration_in_words(double seconds) {
  if (seconds < 100) return fmt::format("{} s", std::ceil(seconds));
  if (seconds < 100 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

// Cells may differ a hundredfold in length, so the time left is estimated cell by cell.
class Progress {
 public:
  explicit Progress(const std::vector<Job>& jobs) : all_{static_cast<unsigned>(jobs.size())} {
    for (const Job& job : jobs) ++cells_[job.trial.position].wanted;
  }

  void begin_run(const Job& job) {
    constexpr std::size_t bar_width = 24;
    const std::string bar(bar_width * all_.done / all_.wanted, '#');
    std::string text = line_.on_terminal() ? fmt::format("[{:.<{}}] ", bar, bar_width) : "";
    text += fmt::format("run {} of {}", all_.done + 1, all_.wanted);
    if (all_.done != 0) text += fmt::format(", {} left", duration_in_words(seconds_left()));
    line_.show(fmt::format("{}: {} under {}", text, job.target.name, job.trial.contender));
  }

  void end_run(const Job& job, double seconds) {
    for (CellTime* time : {&cells_[job.trial.position], &all_}) {
      ++time->done;
      time->seconds += seconds;
    }
  }

 private:
  struct CellTime {
    unsigned wanted = 0;
    unsigned done = 0;
    double seconds = 0;
  };

  double seconds_left() const {
    double seconds = 0;
    for (const auto& [position, cell] : cells_) {
      const CellTime& known = cell.done != 0 ? cell : all_;
      seconds += (cell.wanted - cell.done) * known.seconds / known.done;
    }
    return seconds;
  }

  std::map<unsigned, CellTime> cells_;  // by position
  CellTime all_;
  StatusLine line_;
};

// Returns whether any was. Keeps no run in memory: a child's peak resident size starts from its
// parent's.
bool run_missing(const std::vector<Job>& jobs, const ResultFolder& folder,
                 bool input_is_proven = false) {
  std::vector<Job> missing = jobs;
  std::erase_if(missing, [&](auto& job) { return folder.has_result(job); });
  if (missing.empty()) return false;
  if (missing.size() != jobs.size()) {
    input_is_proven = true;
    print_messages({{fmt::format("resuming with the {} of {} runs that are already in '{}'",
                                 jobs.size() - missing.size(), jobs.size(), folder.path())}});
  }
  Progress progress(missing);
  for (const Job& job : missing) {
    progress.begin_run(job);
    const Clock clock;
    const Run run = perform(job, input_is_proven);
    write_file(folder.path_of(job), [&run](std::ostream& out) { write_json(out, run); });
    input_is_proven |= run.status == RunStatus::done;
    progress.end_run(job, clock.now_ms() / 1000);
  }
  return true;
}

Inputs read_results(const std::vector<Job>& jobs, const ResultFolder& folder) {
  std::vector<InputFile> files;
  files.reserve(jobs.size());
  for (const Job& job : jobs) files.push_back({folder.path_of(job)});
  Inputs results = read_inputs(files, Keep::digests);
  // The stored positions are those of the matrix in which each run was made.
  for (std::size_t i = 0; i < jobs.size(); ++i) results.runs[i].trial = jobs[i].trial;
  return results;
}

// The last run of each cell of a comparison that is not precise enough. The cells of a comparison
// go on together, so that a drifting machine affects all alike.
std::set<std::size_t> last_runs_of_imprecise(std::span<const Run> runs, double precision) {
  std::set<std::size_t> last_runs;
  for (const Study& study : analyse(runs).studies) {
    for (const Sweep& sweep : study.sweeps) {
      for (const Comparison& comparison : sweep.comparisons) {
        if (is_precise(comparison, precision)) continue;
        for (const Cell& cell : comparison.cells) {
          if (cell.failures == 0) last_runs.insert(cell.runs.back());
        }
      }
    }
  }
  return last_runs;
}

// Adds rounds to `jobs` and `results`, and returns whether any had to be run. It never looks at who
// is winning: stopping on a verdict would make false ones.
bool repeat_until_precise(std::vector<Job>& jobs, Inputs& results, const ResultFolder& folder,
                          const CompareOptions& options) {
  const unsigned limit = most_runs_of_a_cell(options);
  for (bool measured = false;;) {
    const std::set<std::size_t> imprecise = last_runs_of_imprecise(results.runs, options.precision);
    std::vector<Job> round;
    for (const std::size_t last : imprecise) {
      if (jobs[last].trial.repetition < limit) ++round.emplace_back(jobs[last]).trial.repetition;
    }
    if (round.empty()) {
      if (imprecise.empty()) return measured;
      print_messages({{fmt::format(
          "some margins are still wider than {:g}% after {} runs each; raise --max-runs to go on, "
          "or use a quieter machine or a longer workload",
          100 * options.precision, limit)}});
      return measured;
    }
    measured |= run_missing(round, folder, true);
    Inputs more = read_results(round, folder);
    std::ranges::move(more.runs, std::back_inserter(results.runs));
    std::ranges::move(more.paths, std::back_inserter(results.paths));
    std::ranges::move(round, std::back_inserter(jobs));
  }
}

void report(Inputs& results, const std::string& page, const CompareOptions& options) {
  const Experiment experiment = analyse(results.runs);
  restore_typical_runs(results, experiment);
  check_outputs({page}, options.matrix.target.files);
  write_file(page, [&results](std::ostream& out) { write_html_report(out, results.runs); });
  print_tables(std::cout, experiment, options.details);
  std::cout << fmt::format("Charts: {}\n", page) << std::flush;
  print_messages(simulation_caveats(results.runs));
  require_equal_checksums(experiment);
}

bool has_regressed(std::span<const Run> runs, const std::vector<InputFile>& files,
                   const CompareOptions& options) {
  const BaselineCheck check =
      check_baseline(runs, read_inputs(files, Keep::digests).runs, options.tolerance);
  print_messages(check.notes);
  if (check.cells_compared == 0) {
    throw BadInput(
        fmt::format("no cell of this experiment can be compared with the baseline '{}'; "
                    "record one on this machine with the same command and --runs 2 "
                    "or more",
                    options.baseline.front()));
  }
  if (check.regressions.empty()) {
    std::cout << fmt::format(
        "No significant regression in the {} cells compared with the baseline.\n",
        check.cells_compared);
  }
  for (const std::string& text : check.regressions)
    std::cerr << "gclab: regression: " + text + '\n';
  return !check.regressions.empty();
}

}  // namespace

ExitStatus compare_command(const Registry& registry, CompareOptions options) {
  Matrix& matrix = options.matrix;
  matrix.target.read_file();
  if (matrix.contenders.empty()) matrix.contenders = {"serial", "parallel"};
  const Interruption interruption;
  if (!options.baseline.empty() && options.print_jobs) {
    throw BadInput("--baseline cannot go with --print-jobs");
  }
  if (options.precision > 0 && (options.print_jobs || options.only_job)) {
    throw BadInput("--precision cannot go with --print-jobs or --job: it decides as the runs end");
  }
  if (options.max_runs && options.precision == 0) {
    throw BadInput("--max-runs is the limit of --precision; for a fixed number use --runs");
  }
  const std::vector<InputFile> baseline = find_inputs(options.baseline);
  const std::vector<Job> cells = plan_experiment(registry, matrix, [&options](const Job& job) {
    const std::size_t given = options.minimum_heap_bytes;
    return given != 0 ? given : ResultFolder(options.out).minimum_heap(job);
  });
  std::vector<Job> jobs = interleaved(cells, options);
  const std::string out = unused_folder(options, jobs, baseline);
  if (options.print_jobs) {
    for (const Job& job : jobs) std::cout << job_command(job, out) << '\n';
    return ExitStatus::done;
  }
  const ResultFolder folder(out);
  bool measured = run_missing(jobs, folder);
  Inputs results = read_results(jobs, folder);
  if (options.only_job) return status_of_faults(results.runs);
  if (options.precision > 0) measured |= repeat_until_precise(jobs, results, folder, options);

  report(results, folder.report_path(jobs), options);
  if (!measured) {
    print_messages({{"nothing was run: these are the earlier results in '" + out +
                     "'. Add --again to measure afresh"}});
  }
  const ExitStatus status = status_of_faults(results.runs);
  const bool regressed = !baseline.empty() && has_regressed(results.runs, baseline, options);
  return status == ExitStatus::done && regressed ? ExitStatus::failed : status;
}

void require_equal_checksums(const Experiment& experiment) {
  if (experiment.checksum_conflicts.empty()) return;
  print_messages(experiment.checksum_conflicts);
  throw std::runtime_error(
      "the comparison is void, since a contender computed a wrong result; run it with --verify");
}

ExitStatus min_heap_command(const Registry& registry, Matrix matrix) {
  matrix.target.read_file();
  const Interruption interruption;
  if (matrix.contenders.empty()) {
    matrix.contenders = {registry.collectors.parse_flags(matrix.target.flags).options.collector};
  }
  for (const Job& job : plan_experiment(registry, matrix, nullptr)) {
    if (job.trial.any_heap) {
      throw BadInput(
          fmt::format("{} has no heap size to search; choose a collector", job.collector));
    }
    const std::size_t bytes = find_minimum_heap(job);
    fmt::print("{} MB (-Xmx{}) is the minimum heap of {} under {}\n", bytes / MB,
               size_as_flag(bytes), describe(Work{job.target.name, job.target.parameters}),
               job.collector);
  }
  return ExitStatus::done;
}

}  // namespace gclab
