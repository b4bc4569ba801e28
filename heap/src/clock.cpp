#include <gclab/heap/clock.hpp>

#include <sys/resource.h>

namespace gclab {

CpuTime CpuTime::now() {
  const auto in_ms = [](timeval time) {
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {in_ms(usage.ru_utime), in_ms(usage.ru_stime)};
}

}  // namespace gclab
