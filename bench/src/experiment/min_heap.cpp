#include "experiment/min_heap.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/support/machine.hpp>

#include "experiment/axes.hpp"
#include "experiment/progress.hpp"

namespace gclab {

std::optional<std::size_t> bisect_heap(std::size_t guess, std::size_t limit,
                                       const std::function<bool(std::size_t)>& fits) {
  limit = round_down(limit, heap_grain_bytes);
  std::size_t too_small = 0;
  std::size_t enough = std::min(round_up(guess, heap_grain_bytes), limit);
  while (!fits(enough)) {
    if (enough == limit) return std::nullopt;
    too_small = enough;
    enough = std::min(2 * enough, limit);
  }
  while (enough - too_small > heap_grain_bytes) {
    const std::size_t middle = round_down((too_small + enough) / 2, heap_grain_bytes);
    (fits(middle) ? enough : too_small) = middle;
  }
  return enough;
}

std::size_t find_minimum_heap(Job job) {
  if (!job.cannot_run.empty()) {
    throw BadInput(fmt::format("{} cannot run it: {}", job.collector, job.cannot_run));
  }
  StatusLine status;
  bool has_fitted = false;
  const auto fits = [&](std::size_t bytes) {
    status.show(fmt::format("Finding the minimum heap of {}: trying {}", job.target.name,
                            format_size(bytes)));
    job.trial.heap_bytes = bytes;
    Run run;
    try {
      run = perform(job);
    } catch (const BadInput&) {
      if (!has_fitted) throw;
      return false;  // the flags, good in a larger heap, do not go with this one
    }
    if (was_refused(run)) throw SystemRefusal(run.error);
    const bool is_verdict = run.status == RunStatus::done ||
                            run.status == RunStatus::out_of_memory ||
                            (run.status == RunStatus::timed_out && has_fitted);
    if (!is_verdict) throw std::runtime_error(fmt::format("{} failed: {}", run.command, run.error));
    has_fitted |= run.status == RunStatus::done;
    return run.status == RunStatus::done;
  };

  // Side tables and the system need room beside the heap.
  const std::size_t limit = std::min(available_memory_bytes() / 4 * 3, 31 * GB);
  const auto minimum = bisect_heap(job.default_heap_bytes.value_or(64 * MB), limit, fits);
  if (!minimum) {
    throw OutOfMemory(
        fmt::format("{} runs out of memory even in {}, the largest heap that this "
                    "machine allows",
                    job.target.name, format_size(limit)));
  }
  return *minimum;
}

}  // namespace gclab
