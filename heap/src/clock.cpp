#include <gclab/heap/clock.hpp>

#include <sys/resource.h>

#include <ctime>

namespace gclab {

CpuTime CpuTime::now() {
  const auto in_ms = [](timeval time) {
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {in_ms(usage.ru_utime), in_ms(usage.ru_stime)};
}

double thread_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

}  // namespace gclab
