// --explain: a sentence and a picture of the spaces for each decision.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/events.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {

// A long run repeats a few sentences with other numbers. So after the first `shown_in_full`
// decisions of a kind, a sentence is shown only its 1st, 2nd, 4th, 8th, ... time.
class Explainer final : public Listener {
 public:
  static constexpr std::size_t shown_in_full = 40;

  explicit Explainer(TextSink sink) : sink_(std::move(sink)) {}

  void start(const std::string& collector, const std::vector<IneffectiveFlag>& ineffective,
             const Occupancy& spaces);
  void on_pause(const Pause& pause) override;
  void on_concurrent_phase(const ConcurrentPhase& phase) override;
  void on_stall(const Stall& stall) override;
  void on_notice(const Notice& notice) override;
  void finish(const Occupancy& spaces);

 private:
  bool is_worth_showing(const std::string& sentence, const std::string& kind);
  void show(const std::string& text);

  TextSink sink_;
  std::size_t collections_ = 0;
  std::map<std::string, std::size_t> decisions_;    // by kind
  std::map<std::string, std::size_t> times_seen_;   // by a sentence without its numbers
  std::map<std::string, std::size_t> passed_over_;  // by kind, since the last one shown
};

}  // namespace gclab
