// Takes the histograms and dumps of a run: when memory first runs out, and at its end.
#pragma once

#include <optional>
#include <string>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/heap_view.hpp>

#include "jvm_logs/writer/log_writer.hpp"
#include "run/inspect/histogram.hpp"
#include "run/inspect/inspection.hpp"

namespace gclab {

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
