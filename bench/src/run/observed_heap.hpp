// A heap with all that watches it during one run: the record, logs, explanations and inspection.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include <gclab/bench/run.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/mutator_thread.hpp>

#include "jvm_logs/writer/gc_logs.hpp"
#include "run/explainer.hpp"
#include "run/inspect/inspector.hpp"
#include "run/recorder.hpp"
#include "run/request.hpp"

namespace gclab {

// -XX:+ExitOnOutOfMemoryError. It is no OutOfMemory, so that nothing catches it.
struct FatalOutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class ObservedHeap final : private Listener {
 public:
  ObservedHeap(std::unique_ptr<Heap> heap, ParsedFlags flags, const RunRequest& request, Run& run);

  Heap& heap() const { return *heap_; }
  const Options& options() const { return flags_.options; }

  void start() { recorder_.start(); }
  void suspend() { recorder_.suspend(); }
  void resume() { recorder_.resume(); }

  // The workload is done, and still holds its data.
  void at_end(MutatorThread& mutator);

  // No mutator is left, and the run has its status.
  void finish();

 private:
  void on_notice(const Notice& notice) override;
  void on_out_of_memory(const HeapView& heap) override;

  std::unique_ptr<Heap> heap_;
  ParsedFlags flags_;
  const RunRequest& request_;
  Run& run_;
  GcLogs logs_;
  Inspector inspector_;
  std::optional<Explainer> explainer_;
  Recorder recorder_;
  std::string out_of_memory_;  // the latest notice of it
};

}  // namespace gclab
