// Where an experiment keeps its results. A file's name holds a fingerprint of all that decides the
// run: program, machine, workload, parameters and flags. So a file that exists is this very run,
// which is how an experiment resumes, and no other experiment's file is ever written to.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "experiment/job.hpp"

namespace gclab {

class ResultFolder {
 public:
  // Creates the folder if need be. Throws BadInput if it cannot be written to.
  explicit ResultFolder(const std::string& path);

  std::string path() const { return folder_; }
  std::string path_of(const Job& job) const;

  // False too for a run that met another time limit, or the system's limits: it is tried again.
  bool has_result(const Job& job) const;

  // Searches the first time only, so that a resumed sweep has the same heaps.
  std::size_t minimum_heap(const Job& job) const;

  // "report.html", unless that is another experiment's.
  std::string report_path(const std::vector<Job>& jobs) const;

 private:
  std::string stem_of(const Job& job) const;

  std::filesystem::path folder_;
  std::string machine_;
  std::vector<std::string> earlier_results_;  // those that were here at the start
};

}  // namespace gclab
