// gclab compare: plans a matrix, runs what its folder lacks, and reports on it.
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
#include "experiment/job_list.hpp"
#include "experiment/matrix.hpp"
#include "experiment/progress.hpp"
#include "experiment/result_folder.hpp"
#include "output/tables/tables.hpp"
#include "record/outcome.hpp"
#include "system/interruption.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

constexpr unsigned max_repetitions = 10'000;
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

class CompareCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax;
    syntax.name = "compare";
    syntax.summary = "Compare collectors over repeated runs, with confidence intervals";
    syntax.examples = {
        "gclab compare cache", "gclab compare all --heaps 1.5x,2x,4x --threads 1,2",
        "gclab compare trees --collectors parallel,java-parallel,jemalloc -Xms256m -Xmx256m",
        "gclab compare cache --collectors parallel --vary SurvivorRatio=2,8",
        "gclab compare all --print-jobs | parallel -j1 && gclab report gclab-out"};
    matrix_.target.declare_in(syntax);
    syntax.operands.front().help += ", or `all` for the whole suite";
    declare_matrix(syntax);
    declare_conduct(syntax);
    return syntax;
  }

  ExitStatus execute(const Registry& registry) override {
    const Interruption interruption;
    if (!baseline_.empty() && print_jobs_) throw BadInput("--baseline cannot go with --print-jobs");
    if (matrix_.contenders.empty()) matrix_.contenders = {"serial", "parallel"};
    const std::vector<InputFile> baseline_files = find_inputs(baseline_);
    const Plan plan = plan_experiment(registry, matrix_, [this](const Job& job) {
      return minimum_heap_bytes_ != 0 ? minimum_heap_bytes_ : folder().minimum_heap(job, timeout_);
    });
    print_messages(plan.warnings);

    const std::vector<Job> jobs = interleaved(plan.cells);
    if (again_ || !baseline_.empty()) move_past_used_folders(jobs, baseline_files);
    if (print_jobs_) {
      for (const Job& job : jobs) std::cout << job_command(job, out_, timeout_) << '\n';
      return ExitStatus::done;
    }
    const bool measured = run_missing(jobs, plan.cells.size());
    Inputs results = read_results(jobs);
    const std::vector<Run>& runs = results.runs;
    if (only_job_) return status_of_faults(runs);

    report(results, jobs);
    if (!measured) {
      print_messages(
          {{fmt::format("nothing was run: these are the earlier results in '{}'. Add "
                        "--again to measure afresh",
                        out_)}});
    }
    const ExitStatus status = status_of_faults(runs);
    const bool regressed = !baseline_.empty() && has_regressed(runs, baseline_files);
    return status == ExitStatus::done && regressed ? ExitStatus::failed : status;
  }

 private:
  using Word = const std::string&;

  void declare_matrix(Syntax& syntax) {
    syntax.options.insert(
        syntax.options.end(),
        {{"--collectors", "A,B", "Collectors and peers (default serial,parallel)",
          [this](Word list) { matrix_.contenders = parse_contenders(list); }},
         {"--collector", "A,B", "The same",
          [this](Word list) { matrix_.contenders = parse_contenders(list); }},
         {"--threads", "1,2", "Numbers of GC threads",
          [this](Word list) { matrix_.threads = parse_threads(list); }},
         {"--heaps", "256m,2x", "Heap sizes, or multiples of the minimum heap",
          [this](Word list) { matrix_.heaps = parse_heaps(list); }},
         {"--vary", "NAME=V1,V2", "A flag or workload parameter to vary; repeatable",
          [this](Word text) { matrix_.vary(parse_variation(text)); }, true},
         {"--java", "PATH", "A JVM for the Java peers, then any flags of its own; repeatable",
          append_to(matrix_.jvms), true},
         {"--min-heap", "SIZE", "The minimum heap, instead of searching for it",
          [this](Word size) { minimum_heap_bytes_ = parse_heap_bytes(size); }}});
  }

  void declare_conduct(Syntax& syntax) {
    syntax.options.insert(
        syntax.options.end(),
        {{"--runs", "N", "Runs of each cell (default 5)",
          [this](Word n) { runs_ = static_cast<unsigned>(parse_integer(n, 1, max_repetitions)); }},
         {"--timeout", "SECONDS", "Stop a run that takes longer, and go on",
          [this](Word seconds) { timeout_ = parse_timeout(seconds); }},
         {"--out", "DIR", "The folder for results and report (default gclab-out)", store_in(out_)},
         {"--baseline", "DIR", "End with status 1 if significantly worse than these results",
          append_to(baseline_)},
         {"--tolerance", "PERCENT", "The loss that --baseline lets pass (default 5)",
          [this](Word percent) { tolerance_ = parse_real(percent, 0, 1000) / 100; }},
         {"--job", "CELL.RUN", "Make one run and no report; --print-jobs uses it",
          [this](Word text) { only_job_ = parse_job_number(text); }}});
    syntax.switches.push_back(
        {"--print-jobs", "Print a command for each run instead of running it", &print_jobs_});
    syntax.switches.push_back(
        {"--again", "Measure a finished experiment afresh, in a subfolder", &again_});
    syntax.switches.push_back({"--details", "Show every table and verdict", &details_});
  }

  const ResultFolder& folder() { return folder_ ? *folder_ : folder_.emplace(out_); }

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
    const auto is_done = [&](const Job& job) { return folder().has_result(job, timeout_); };
    const fs::path top = out_;
    for (unsigned number = 2;
         std::ranges::any_of(jobs, is_baseline) || (again_ && std::ranges::all_of(jobs, is_done));
         ++number) {
      out_ = top / fmt::format("again-{}", number);
      folder_.reset();
    }
  }

  // Every cell runs once before any runs again, so that a drifting machine affects all alike.
  std::vector<Job> interleaved(const std::vector<Job>& cells) const {
    if (cells.size() * runs_ > max_runs) {
      throw BadInput(fmt::format("the experiment has over {} runs; make it in parts", max_runs));
    }
    std::vector<Job> jobs;
    for (unsigned round = 0; round < (only_job_ ? 1 : runs_); ++round) {
      for (const Job& cell : cells) {
        Trial& trial = jobs.emplace_back(cell).trial;
        trial.repetition = only_job_ ? only_job_->repetition : round + 1;
        trial.position += only_job_ ? only_job_->position : 0;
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
      if (folder().has_result(jobs[i], timeout_)) continue;
      missing.push_back(i);
      ++wanted[i % cells];
    }
    if (missing.empty()) return false;
    if (missing.size() != jobs.size()) {
      print_messages({{fmt::format("resuming with the {} of {} runs that are already in '{}'",
                                   jobs.size() - missing.size(), jobs.size(), out_)}});
    }
    Progress progress(wanted);
    bool input_is_proven = missing.size() != jobs.size();
    for (const std::size_t i : missing) {
      progress.begin_run(fmt::format("{} under {}", jobs[i].target.name, jobs[i].trial.contender));
      const Run run = perform(jobs[i], timeout_, input_is_proven);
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
    write_file(page, [&results](std::ostream& out) { write_html_report(out, results.runs); });
    print_tables(std::cout, experiment, details_);
    std::cout << fmt::format("Charts: {}\n", page) << std::flush;
    require_equal_checksums(experiment);
  }

  bool has_regressed(std::span<const Run> runs, const std::vector<InputFile>& files) const {
    const BaselineCheck check =
        check_baseline(runs, read_inputs(files, Keep::digests).runs, tolerance_);
    print_messages(check.notes);
    if (check.cells_compared == 0) {
      throw BadInput(
          fmt::format("no cell of this experiment can be compared with the baseline '{}'; "
                      "record one on this machine with the same command and --runs 2 "
                      "or more",
                      baseline_.front()));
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

  Matrix matrix_;
  std::size_t minimum_heap_bytes_ = 0;
  unsigned runs_ = 5;
  std::optional<double> timeout_;  // seconds
  std::string out_ = "gclab-out";
  std::vector<std::string> baseline_;
  double tolerance_ = 0.05;
  std::optional<JobNumber> only_job_;
  bool print_jobs_ = false;
  bool again_ = false;
  bool details_ = false;
  std::optional<ResultFolder> folder_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace gclab
