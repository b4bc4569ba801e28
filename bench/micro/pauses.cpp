// Pauses, as the heap itself times them: by heap shape, when empty, and the wait for a safepoint.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <stdexcept>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include <gclab/support/machine.hpp>
#include <gclab/workloads/programs/shapes.hpp>

#include "micro.hpp"

namespace gclab::micro {
namespace {

using Model = Managed<DefaultBarrier>;
using Shapes = programs::Shapes<Model>;

constexpr std::size_t shape_bytes = 32 * MB;

// Asks for collections, and returns their records.
class Collections final : private Listener {
 public:
  explicit Collections(MutatorThread& mutator) : mutator_(mutator) {
    mutator.heap().add_listener(*this);
  }
  ~Collections() override { mutator_.heap().remove_listener(*this); }

  const Pause& collect(PauseKind kind) {
    mutator_.collect({kind == PauseKind::young ? Request::Scope::young : Request::Scope::full});
    if (last_.kind != kind) throw std::logic_error("the collector chose another kind of pause");
    return last_;
  }

 private:
  void on_pause(const Pause& pause) override {
    if (pause.mutator == mutator_.number()) last_ = pause;
  }

  MutatorThread& mutator_;
  Pause last_;
};

// The limit for all that follow, as if it moved the shapes' 24-byte nodes.
void copy_with_memcpy(benchmark::State& state) {
  const std::vector<char> from(shape_bytes, 1);
  std::vector<char> to(shape_bytes);
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(to.data(), from.data(), shape_bytes);
    benchmark::DoNotOptimize(to.data());
    benchmark::ClobberMemory();
  }
  report_rates(state, shape_bytes / 24, shape_bytes);
}

BENCHMARK(copy_with_memcpy)->Name("memcpy")->Unit(benchmark::kMillisecond);

// The shape lies in eden, in the order of its making. Rates count all of it, dead or alive.
void collect_shape(benchmark::State& state, PauseKind kind, std::int64_t shape) {
  const auto heap = make_steady_heap(
      fmt::format("-Xms256m -Xmx256m -Xmn160m -XX:SurvivorRatio=2 -XX:-ScavengeBeforeFullGC "
                  "-XX:ParallelGCThreads={}",
                  state.range(1)));
  Team team{{{"shape", shape},
             {"mb", shape_bytes / MB},
             {"dead", state.range(0)},
             {"rounds", 1},
             {"seed", 1},
             {"mutators", 1}},
            heap.get()};
  const Member member{team, 0};
  Model model{member};
  Collections collections{model};
  std::size_t objects = 0;
  const auto build_and_collect = [&] {
    collections.collect(PauseKind::full);  // empties the heap
    Shapes shapes{model, member};
    objects = shapes.build();
    shapes.drop_dead();
    return collections.collect(kind);
  };

  build_and_collect();  // starts the workers, and touches the side tables
  std::map<std::string, double> phase_ms;
  for ([[maybe_unused]] auto iteration : state) {
    const Pause pause = build_and_collect();
    set_iteration_ms(state, pause.duration_ms);
    for (const Phase& phase : pause.phases) phase_ms[phase.name] += phase.duration_ms;
  }
  report_rates(state, objects, shape_bytes);
  if (kind == PauseKind::young) return;
  for (const char* phase : {"mark", "compact"}) {
    state.counters[fmt::format("{}_per_object", phase)] = {
        phase_ms.at(phase) / 1000 / static_cast<double>(objects),
        benchmark::Counter::kAvgIterations};
  }
}

std::vector<std::int64_t> thread_counts() {
  return benchmark::CreateRange(1, std::max(available_cpus(), 2U), available_cpus() > 4 ? 4 : 2);
}

[[maybe_unused]] const bool shapes_are_registered = [] {
  for (const PauseKind kind : {PauseKind::young, PauseKind::full}) {
    std::int64_t shape = 0;
    for (const std::string& shape_name : Shapes::names()) {
      const std::string name =
          (kind == PauseKind::young ? "scavenge/" : "mark_compact/") + shape_name;
      benchmark::RegisterBenchmark(name.c_str(), collect_shape, kind, shape++)
          ->ArgNames({"dead", "threads"})
          ->ArgsProduct({{0, 50, 100}, thread_counts()})
          ->Iterations(5)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}();

// Old is full of live reference arrays, and none of their slots is remembered.
void empty_young_pause(benchmark::State& state, const char* barrier) {
  constexpr std::size_t array_mb = 4;
  const auto old_mb = static_cast<std::size_t>(state.range(0));
  if (available_memory_bytes() < old_mb * MB * 3 / 2) {
    return state.SkipWithError("this machine has too little memory");
  }
  const auto heap =
      make_steady_heap(fmt::format("-Xms{0}m -Xmx{0}m -Xmn4m --barrier={1}", old_mb + 32, barrier));
  Mutator mutator{*heap};
  const Root<Refs<>> arrays{mutator, mutator.make_refs(old_mb / array_mb)};
  for (std::size_t i = 0; i < arrays->size(); ++i) {
    const Ref<void> array = mutator.make_refs(array_mb * MB / sizeof(Narrow));  // too big for eden
    mutator.store(arrays->at(i), array);
  }
  Collections collections{mutator};
  for (unsigned age = 0; age <= max_age; ++age) collections.collect(PauseKind::young);
  for ([[maybe_unused]] auto iteration : state) {
    set_iteration_ms(state, collections.collect(PauseKind::young).duration_ms);
  }
}

void by_old_size(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("old_mb")->Arg(100)->Arg(4096)->Iterations(2000);
  benchmark->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(empty_young_pause, slot_log, "slot-log")->Apply(by_old_size);
BENCHMARK_CAPTURE(empty_young_pause, card_table, "card-table")->Apply(by_old_size);

// One other mutator runs `step` over and over, and is known to be running before each stop.
void time_to_safepoint(benchmark::State& state, void (*step)(Mutator<>&)) {
  const auto heap = make_steady_heap("-Xms64m -Xmx64m -XX:+UseSerialGC");
  std::atomic<bool> has_run = false;
  const std::jthread other([&](const std::stop_token& stop) {
    Mutator mutator{*heap};
    while (!stop.stop_requested()) {
      step(mutator);
      if (!has_run.load(std::memory_order_relaxed)) has_run = true;
    }
  });
  Mutator mutator{*heap};
  Collections collections{mutator};
  for ([[maybe_unused]] auto iteration : state) {
    for (has_run = false; !has_run;) mutator.poll();
    set_iteration_ms(state, collections.collect(PauseKind::young).safepoint_ms);
  }
}

void as_safepoint(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(200)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(time_to_safepoint, polling, [](Mutator<>& other) {
  other.poll();
})->Apply(as_safepoint);
BENCHMARK_CAPTURE(time_to_safepoint, allocating, [](Mutator<>& other) {
  other.make_bytes(8);
})->Apply(as_safepoint);

}  // namespace
}  // namespace gclab::micro
