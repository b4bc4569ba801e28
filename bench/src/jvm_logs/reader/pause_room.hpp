// Makes room for a log's pauses. Those of a terse log take three times its size, and the first
// touch of that memory costs as much as all the parsing. So the pauses move seldom, lie on huge
// pages, and another core touches each stretch before they reach it.
#pragma once

#include <future>
#include <vector>

#include <gclab/heap/events.hpp>

namespace gclab::gc_log {

class PauseRoom {
 public:
  // How much of the log has been read, from 0 to 1, where its size is known.
  void progress_is(double share) { progress_ = share; }

  void make_for_one_more(std::vector<Pause>& pauses);

 private:
  void grow(std::vector<Pause>& pauses) const;

  double progress_ = 1;
  std::future<void> touching_;
};

}  // namespace gclab::gc_log
