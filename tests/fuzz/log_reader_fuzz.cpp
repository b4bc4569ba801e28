// Any bytes are either refused as bad input, or read into a run that makes sense.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/gc_log.hpp>
#include <gclab/heap/errors.hpp>

#include "run/run_text.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gclab;
  std::istringstream in(std::string(data, data + size));
  try {
    const GcLog log = read_gc_log(in, "fuzz.log");
    require(log.skipped_lines <= log.lines);
    double start_ms = 0;
    for (const Pause& pause : log.run.pauses) {
      require(std::isfinite(pause.duration_ms) && pause.duration_ms >= 0);
      require(std::isfinite(pause.start_ms) && pause.start_ms >= start_ms);
      start_ms = pause.start_ms;
    }
    require(log.run.wall_ms.value_or(start_ms) >= start_ms);
    for (const Stall& stall : log.run.stalls)
      require(std::isfinite(stall.start_ms + stall.duration_ms));
    for (const ConcurrentPhase& phase : log.run.concurrent) require(phase.start_ms >= 0);
    for (const Finding& finding : diagnose(log.run)) {
      for (const std::size_t index : finding.pauses) require(index < log.run.pauses.size());
    }
    log_text(log.run);
  } catch (const BadInput&) {
  }
  return 0;
}
