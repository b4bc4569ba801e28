// All the GC logs that a run's flags ask for.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include <gclab/collectors/options/options.hpp>
#include <gclab/heap/heap.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {

// Writes and flushes, so that a log can be followed, and is whole up to a crash.
TextSink sink_to(std::ostream& out, std::string name);

// With %p replaced by the process id and %t by the local time, as a JVM does.
std::string expand_file_name(std::string pattern);

// The files that the logs may write or overwrite, each once.
std::vector<std::string> log_files(const Options& options);

class GcLogs final : public Listener {
 public:
  // What a JVM would print on standard output goes to `console`.
  GcLogs(const Options& options, const Heap& heap, const TextSink& console);

  void on_pause(const Pause& pause) override;
  void on_concurrent_phase_start(const ConcurrentPhase& phase) override;
  void on_concurrent_phase(const ConcurrentPhase& phase) override;
  void on_stall(const Stall& stall) override;
  void finish();

 private:
  const Options& options_;
  const Heap& heap_;
  std::vector<std::unique_ptr<LogWriter>> writers_;
};

}  // namespace gclab
