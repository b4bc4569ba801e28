// Looking into a stopped heap, through its objects and roots alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/run.hpp>
#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/heap_view.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {

// What the user wants to see of the heap's contents.
struct Inspection {
  bool histogram = false;
  bool predict_speed_up = false;
  std::string heap_dump;  // a file, or none

  bool is_wanted() const { return histogram || predict_speed_up || !heap_dump.empty(); }
};

struct TypeCount {
  std::string type;
  std::size_t objects = 0;
  std::size_t bytes = 0;
};

using Histogram = std::vector<TypeCount>;  // most bytes first

// As `jmap -histo` counts: every object that the collector can walk, dead or alive.
Histogram histogram_of(const HeapView& heap);

// The total covers the rows that are left out too.
std::string histogram_text(const Histogram& histogram, std::size_t max_rows = SIZE_MAX);

// A dump in the JVM's format, HPROF 1.0.2, for VisualVM, MAT and jhat: the histogram's objects, and
// every root. It follows no reference, so a dead object's may dangle. Plain data appears as `int`s.
void write_hprof(std::ostream& out, const HeapView& heap);

// How far the live graph's shape lets 1 to 256 workers scale. Empty if nothing is alive.
std::vector<PredictedSpeedUp> predict_speed_up(const HeapView& heap);

// Takes the histograms and dumps of a run: when memory first runs out, and at its end.
class Inspector final : public Listener {
 public:
  Inspector(Inspection wanted, const Options& options, TextSink console);

  void on_out_of_memory(const HeapView& heap) override;
  void at_end(const HeapView& heap);

  // For a run that died of it: the largest types, unless the whole histogram has been shown.
  std::string out_of_memory_text() const;

 private:
  void dump_as_a_jvm_does(const HeapView& heap);
  void dump_once(const HeapView& heap);

  Inspection wanted_;
  std::string jvm_dump_path_;  // empty without -XX:+HeapDumpOnOutOfMemoryError
  TextSink console_;
  std::optional<Histogram> at_out_of_memory_;  // the latest time
};

}  // namespace gclab
