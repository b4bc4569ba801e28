// The commands that run a matrix. `compare` runs what its folder lacks, and reports on it.
// `min-heap` finds the smallest fixed heap in which a target finishes.
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/run_json.hpp>

#include "analysis/baseline.hpp"
#include "analysis/inputs.hpp"
#include "cli/commands.hpp"
#include "experiment/min_heap.hpp"
#include "experiment/progress.hpp"
#include "experiment/result_folder.hpp"
#include "output/tables/tables.hpp"
#include "record/outcome.hpp"
#include "system/interruption.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

constexpr std::size_t max_runs = 1'000'000;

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

class CompareCommand {
 public:
  CompareCommand(const Registry& registry, CompareOptions options)
      : registry_(registry), options_(std::move(options)) {}

  ExitStatus execute() {
    const Interruption interruption;
    if (!options_.baseline.empty() && options_.print_jobs)
      throw BadInput("--baseline cannot go with --print-jobs");
    const std::vector<InputFile> baseline_files = find_inputs(options_.baseline);
    const Plan plan = plan_experiment(registry_, options_.matrix, [this](const Job& job) {
      return options_.minimum_heap_bytes != 0
                 ? options_.minimum_heap_bytes
                 : folder().minimum_heap(registry_, job, options_.timeout);
    });
    print_messages(plan.warnings);

    const std::vector<Job> jobs = interleaved(plan.cells);
    if (options_.again || !options_.baseline.empty()) move_past_used_folders(jobs, baseline_files);
    if (options_.print_jobs) {
      for (const Job& job : jobs)
        std::cout << job_command(job, options_.out, options_.timeout) << '\n';
      return ExitStatus::done;
    }
    const bool measured = run_missing(jobs, plan.cells.size());
    Inputs results = read_results(jobs);
    const std::vector<Run>& runs = results.runs;
    if (options_.only_job) return status_of_faults(runs);

    report(results, jobs);
    if (!measured) {
      print_messages(
          {{fmt::format("nothing was run: these are the earlier results in '{}'. Add "
                        "--again to measure afresh",
                        options_.out)}});
    }
    const ExitStatus status = status_of_faults(runs);
    const bool regressed = !options_.baseline.empty() && has_regressed(runs, baseline_files);
    return status == ExitStatus::done && regressed ? ExitStatus::failed : status;
  }

 private:
  const ResultFolder& folder() { return folder_ ? *folder_ : folder_.emplace(options_.out); }

  // To the first of DIR, DIR/again-2, ... where the experiment is neither its own baseline nor,
  // under --again, finished. An interrupted one thus resumes where it was.
  void move_past_used_folders(const std::vector<Job>& jobs,
                              const std::vector<InputFile>& baseline) {
    namespace fs = std::filesystem;
    std::set<fs::path> baseline_paths;
    for (const InputFile& file : baseline) baseline_paths.insert(fs::weakly_canonical(file.path));
    const auto is_baseline = [&](const Job& job) {
      return baseline_paths.contains(fs::weakly_canonical(folder().path_of(job)));
    };
    const auto is_done = [&](const Job& job) { return folder().has_result(job, options_.timeout); };
    const fs::path top = options_.out;
    for (unsigned number = 2; std::ranges::any_of(jobs, is_baseline) ||
                              (options_.again && std::ranges::all_of(jobs, is_done));
         ++number) {
      options_.out = top / fmt::format("again-{}", number);
      folder_.reset();
    }
  }

  // Every cell runs once before any runs again, so that a drifting machine affects all alike.
  std::vector<Job> interleaved(const std::vector<Job>& cells) const {
    if (cells.size() * options_.runs > max_runs) {
      throw BadInput(fmt::format("the experiment has over {} runs; make it in parts", max_runs));
    }
    std::vector<Job> jobs;
    for (unsigned round = 0; round < (options_.only_job ? 1 : options_.runs); ++round) {
      for (const Job& cell : cells) {
        Trial& trial = jobs.emplace_back(cell).trial;
        trial.repetition = options_.only_job ? options_.only_job->repetition : round + 1;
        trial.position += options_.only_job ? options_.only_job->position : 0;
      }
    }
    return jobs;
  }

  // Returns whether any was. Keeps no run in memory: a child's peak resident size starts from its
  // parent's.
  bool run_missing(const std::vector<Job>& jobs, std::size_t cells) {
    std::vector<std::size_t> missing;
    std::vector<unsigned> wanted(cells);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (folder().has_result(jobs[i], options_.timeout)) continue;
      missing.push_back(i);
      ++wanted[i % cells];
    }
    if (missing.empty()) return false;
    if (missing.size() != jobs.size()) {
      print_messages({{fmt::format("resuming with the {} of {} runs that are already in '{}'",
                                   jobs.size() - missing.size(), jobs.size(), options_.out)}});
    }
    Progress progress(wanted);
    bool input_is_proven = missing.size() != jobs.size();
    for (const std::size_t i : missing) {
      progress.begin_run(fmt::format("{} under {}", jobs[i].target.name, jobs[i].trial.contender));
      const Run run = perform(registry_, jobs[i], options_.timeout, input_is_proven);
      write_file(folder().path_of(jobs[i]), [&run](std::ostream& out) { write_json(out, run); });
      input_is_proven |= run.status == RunStatus::done;
      progress.end_run(i % cells);
    }
    return true;
  }

  Inputs read_results(const std::vector<Job>& jobs) {
    std::vector<InputFile> files;
    files.reserve(jobs.size());
    for (const Job& job : jobs) files.push_back({folder().path_of(job)});
    Inputs results = read_inputs(files, Keep::digests);
    // The stored positions are those of the matrix in which each run was made.
    for (std::size_t i = 0; i < jobs.size(); ++i) results.runs[i].trial = jobs[i].trial;
    return results;
  }

  void report(Inputs& results, const std::vector<Job>& jobs) {
    const Experiment experiment = analyse(results.runs);
    restore_typical_runs(results, experiment);
    const std::string page = folder().report_path(jobs);
    check_outputs({page}, options_.matrix.target.files);
    write_file(page, [&results](std::ostream& out) { write_html_report(out, results.runs); });
    print_tables(std::cout, experiment, options_.details);
    std::cout << fmt::format("Charts: {}\n", page) << std::flush;
    require_equal_checksums(experiment);
  }

  bool has_regressed(std::span<const Run> runs, const std::vector<InputFile>& files) const {
    const BaselineCheck check =
        check_baseline(runs, read_inputs(files, Keep::digests).runs, options_.tolerance);
    print_messages(check.notes);
    if (check.cells_compared == 0) {
      throw BadInput(
          fmt::format("no cell of this experiment can be compared with the baseline '{}'; "
                      "record one on this machine with the same command and --runs 2 "
                      "or more",
                      options_.baseline.front()));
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

  const Registry& registry_;
  CompareOptions options_;
  std::optional<ResultFolder> folder_;
};

}  // namespace

ExitStatus compare_command(const Registry& registry, CompareOptions options) {
  Matrix& matrix = options.matrix;
  matrix.target.read_scenario(matrix.target.name);
  if (matrix.contenders.empty()) matrix.contenders = {"serial", "parallel"};
  return CompareCommand(registry, std::move(options)).execute();
}

ExitStatus min_heap_command(const Registry& registry, Matrix matrix,
                            std::optional<double> timeout) {
  matrix.target.read_scenario(matrix.target.name);
  const Interruption interruption;
  if (matrix.contenders.empty()) {
    matrix.contenders = {registry.collectors.parse_flags(matrix.target.flags).options.collector};
  }
  const Plan plan = plan_experiment(registry, matrix, nullptr);
  print_messages(plan.warnings);
  for (const Job& job : plan.cells) {
    if (job.trial.any_heap) {
      throw BadInput(
          fmt::format("{} has no heap size to search; choose a collector", job.collector));
    }
    const std::size_t bytes = find_minimum_heap(registry, job, timeout);
    fmt::print("{} MB (-Xmx{}) is the minimum heap of {} under {}\n", bytes / MB,
               size_as_flag(bytes), describe(Work{job.target.name, job.target.parameters}),
               job.collector);
  }
  return ExitStatus::done;
}

}  // namespace gclab
