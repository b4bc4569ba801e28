// Follows a file's clocks and collection numbers, and cuts it into parts where they step back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "jvm_logs/reader/log_file.hpp"

namespace gclab::gc_log {

// The readings of the clocks on one line. Outputs that share a file may each have another.
struct Stamp {
  std::array<std::optional<double>, 3> ms;  // by Part::Clock, the best first

  std::optional<double>& operator[](Part::Clock clock) {
    return ms[static_cast<std::size_t>(clock)];
  }
};

class Timeline {
 public:
  explicit Timeline(LogFile& file) : file_(file) {}

  // Of the line being read.
  void stamp(const Stamp& stamp);
  // The latest reading of the part's clock, or 0 if there is none.
  double now_ms();

  void jvm_starts(Part::Start certainty);
  bool at_start() const { return events_ == 0; }

  // Whether two JVMs started together, and the events then stepped back.
  bool mixes_jvms() const { return mixes_jvms_; }

  // A pause or a cycle is logged now. Only collections that end in order give their number.
  // Returns false if the file evidently has its newest lines first.
  bool event(std::optional<std::uint64_t> id);
  // The last event turns out to lie inside the next.
  void forget_last_event() { last_ = last_but_one_; }
  // Something with this number has been read to its end.
  void completed(std::uint64_t id);

  void finish() {
    commit_stamp();
    end_part();
  }

 private:
  struct Event {
    double time_ms = 0;
    std::optional<std::uint64_t> id;
  };
  struct Range {
    std::optional<double> first_ms;
    double last_ms = 0;
  };

  void choose_clock();
  void commit_stamp();
  bool forgive_last_event(const Event& event);
  void end_part();
  Part::Start start_after(const Part& previous) const;

  LogFile& file_;
  Part part_;
  Stamp stamp_;   // not yet in the ranges, since its line may begin the next part
  Stamp latest_;  // of each clock
  std::array<Range, 3> ranges_;
  std::size_t events_ = 0;
  std::size_t forgiven_ = 0;
  std::size_t brief_steps_back_ = 0;  // in a row
  Event first_;
  Event last_;
  Event last_but_one_;
  bool started_twice_ = false;  // with no event between
  bool mixes_jvms_ = false;
  std::array<std::uint64_t, 64> recent_ids_{};  // each plus one
};

}  // namespace gclab::gc_log
