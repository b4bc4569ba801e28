// What the microbenchmarks share.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <benchmark/benchmark.h>

#include <gclab/collectors/registry.hpp>

namespace gclab::micro {

// Its spaces keep their sizes and its pages are touched, so that nothing measures page faults.
inline std::unique_ptr<Heap> make_steady_heap(const std::string& flags) {
  return make_heap("-XX:-UseAdaptiveSizePolicy -XX:+AlwaysPreTouch " + flags);
}

// Shows the time for each of an iteration's `count` things, as "4.2ns".
inline benchmark::Counter time_per(std::size_t count) {
  return {static_cast<double>(count),
          benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

// Of what one iteration handles.
inline void report_rates(benchmark::State& state, std::size_t objects, std::size_t bytes) {
  state.counters["per_object"] = time_per(objects);
  state.SetBytesProcessed(state.iterations() * static_cast<benchmark::IterationCount>(bytes));
}

inline void set_iteration_ms(benchmark::State& state, double ms) {
  state.SetIterationTime(ms / 1000);
}

}  // namespace gclab::micro
