// The commands of the gclab program, each with what its command line gives it. The exceptions of
// errors.hpp become their exit statuses, and any other becomes `failed`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/files.hpp>
#include <gclab/bench/registry.hpp>

#include "experiment/matrix.hpp"
#include "run/request.hpp"
#include "system/process.hpp"

namespace gclab {

struct RunOptions {
  RunRequest request;
  std::string json;
  std::string html;
  std::string trace;
};

struct CompareOptions {
  Matrix matrix;
  std::size_t minimum_heap_bytes = 0;
  unsigned runs = 5;
  double precision = 0;  // the margin until which runs are added, or 0
  std::optional<unsigned> max_runs;
  std::string out = "gclab-out";
  std::vector<std::string> baseline;
  double tolerance = 0.05;
  std::optional<JobNumber> only_job;
  bool print_jobs = false;
  bool again = false;
  bool details = false;
};

struct ReportOptions {
  std::vector<std::string> paths;
  std::string json;
  std::string csv;
  std::string csv_per;  // "cell", "run" or "pause"
  std::string html;
  std::string trace;
  std::string figures;
  bool details = false;
};

inline void write_if_named(const std::string& path,
                           const std::function<void(std::ostream&)>& write) {
  if (!path.empty()) write_file(path, write);
}

// Throws if the runs of any work disagree on their checksum.
void require_equal_checksums(const Experiment& experiment);

ExitStatus run_command(const Registry& registry, RunOptions options);
ExitStatus compare_command(const Registry& registry, CompareOptions options);
ExitStatus report_command(const ReportOptions& options);
ExitStatus min_heap_command(const Registry& registry, Matrix matrix);

// Carries out the command that the words name, or prints the help or version that they ask for.
ExitStatus execute_command_line(const Registry& registry, std::vector<std::string> words);

}  // namespace gclab
