// An experiment as independent shell commands, for GNU parallel or a Slurm job array.
#pragma once

#include <optional>
#include <string>

#include "experiment/job.hpp"

namespace gclab {

// Where a run stood in the experiment that it was printed from.
struct JobNumber {
  unsigned position = 0;
  unsigned repetition = 0;
};

JobNumber parse_job_number(const std::string& text);  // "3.1"; throws BadInput

// `gclab compare`, narrowed to this one run, on one line and good from any folder. Like any
// `compare` it records a failure as a result, and skips a run that is already there.
std::string job_command(const Job& job, const std::string& out_folder,
                        std::optional<double> timeout_seconds);

}  // namespace gclab
