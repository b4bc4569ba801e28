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

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gclab;
  const auto accepted = size % 2 == 0 ? LogCollectors::serial_and_parallel : LogCollectors::g1_too;
  std::istringstream in(std::string(data, data + size));
  try {
    const GcLog log = read_gc_log(in, "fuzz.log", accepted);
    require(log.skipped_lines <= log.lines);
    double start_ms = 0;
    for (const Pause& pause : log.run.pauses) {
      require(std::isfinite(pause.duration_ms) && pause.duration_ms >= 0);
      require(std::isfinite(pause.start_ms) && pause.start_ms >= start_ms);
      start_ms = pause.start_ms;
    }
    require(log.run.wall_ms.value_or(start_ms) >= start_ms);
    diagnose(log.run);
  } catch (const BadInput&) {
  }
  return 0;
}
