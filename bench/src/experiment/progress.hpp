// How far an experiment has come, on standard error.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "experiment/job.hpp"

namespace gclab {

// On a terminal, one line that is redrawn in place and erased at the end. Elsewhere, as in a job's
// log, a plain line every ten seconds at most.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  bool on_terminal() const { return on_terminal_; }
  void show(const std::string& text);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point last_shown_;
};

// Cells may differ a hundredfold in length, so the time left is estimated cell by cell.
class Progress {
 public:
  explicit Progress(const std::vector<Job>& jobs);

  void begin_run(const Job& job);
  void end_run(const Job& job);

 private:
  struct CellTime {
    unsigned wanted = 0;
    unsigned done = 0;
    double seconds = 0;
  };

  double seconds_left() const;

  std::map<unsigned, CellTime> cells_;  // by position
  CellTime all_;
  std::chrono::steady_clock::time_point run_began_;
  StatusLine line_;
};

}  // namespace gclab
