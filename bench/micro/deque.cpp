// The work-stealing deque, with and without a rival.
#include <array>
#include <thread>

#include <gclab/collectors/work/deque.hpp>

#include "micro.hpp"

namespace gclab::micro {
namespace {

constexpr std::size_t batch_tasks = 64;
using SmallDeque = Deque<4 * batch_tasks>;

template <auto Take>
void push_and_take(benchmark::State& state, SmallDeque& deque) {
  const std::array<Task, batch_tasks> batch{};
  for ([[maybe_unused]] auto iteration : state) {
    deque.push(batch);
    while ((deque.*Take)()) continue;
  }
  state.counters["per_task"] = time_per(batch_tasks);
}

template <auto Take>
void take_alone(benchmark::State& state) {
  SmallDeque deque;
  push_and_take<Take>(state, deque);
}

void pop_beside_a_thief(benchmark::State& state) {
  SmallDeque deque;
  const std::jthread thief([&deque](const std::stop_token& stop) {
    while (!stop.stop_requested()) deque.steal();
  });
  push_and_take<&SmallDeque::pop>(state, deque);
}

BENCHMARK(take_alone<&SmallDeque::pop>)->Name("deque/pop");
BENCHMARK(take_alone<&SmallDeque::steal>)->Name("deque/steal");
BENCHMARK(pop_beside_a_thief)->Name("deque/pop_beside_a_thief")->UseRealTime();

}  // namespace
}  // namespace gclab::micro
