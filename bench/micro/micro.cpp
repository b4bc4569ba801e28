// Microbenchmarks: allocation and the write barriers; pauses as the heap itself times them, by heap
// shape, when empty, and the wait for a safepoint; and the work-stealing deque.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <gclab/collectors/layout/card_table.hpp>
#include <gclab/collectors/layout/slot_set.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/collectors/work/deque.hpp>
#include <gclab/heap/virtual_memory.hpp>
#include <gclab/support/machine.hpp>
#include <gclab/workloads/model.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>
#include <gclab/workloads/programs/shapes.hpp>

namespace gclab::micro {
namespace {

// Its spaces keep their sizes and its pages are touched, so that nothing measures page faults.
std::unique_ptr<Heap> make_steady_heap(const std::string& flags) {
  return make_heap("-XX:-UseAdaptiveSizePolicy -XX:+AlwaysPreTouch " + flags);
}

// Shows the time for each of an iteration's `count` things, as "4.2ns".
benchmark::Counter time_per(std::size_t count) {
  return {static_cast<double>(count),
          benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

// Of what one iteration handles.
void report_rates(benchmark::State& state, std::size_t objects, std::size_t bytes) {
  state.counters["per_object"] = time_per(objects);
  state.SetBytesProcessed(state.iterations() * static_cast<benchmark::IterationCount>(bytes));
}

void set_iteration_ms(benchmark::State& state, double ms) { state.SetIterationTime(ms / 1000); }

// Enough to fill eden several times, and to dwarf the start of a thread.
constexpr std::size_t objects_per_mutator = 40'000'000;
constexpr std::size_t pair_bytes = 16;  // under both models

// Allocates pairs, each of which dies when the next is made.
template <class M>
class Churn {
 public:
  Churn(M& model, const Member& /*member*/) : m_(model) {}

  std::uint64_t run() {
    for (std::size_t i = 0; i < objects_per_mutator; ++i) {
      const RefIn<M, Pair> pair = m_.make(pair_);
      benchmark::DoNotOptimize(&pair->first);
      m_.release(pair);
    }
    return 0;
  }

 private:
  struct Pair {
    FieldIn<M, Pair> first, second;
  };

  M& m_;
  const TypeIn<M, Pair> pair_ = m_.template define<Pair>("Pair");
};

// The time is the wall clock's, collections included, over the objects of all mutators.
template <class M>
void churn(benchmark::State& state, Heap* heap) {
  for ([[maybe_unused]] auto iteration : state) {
    Team team{{{"mutators", state.range(0)}}, heap};
    set_iteration_ms(state, team.run(run_program<Churn, M>).wall_ms);
  }
  const std::size_t objects = objects_per_mutator * static_cast<std::size_t>(state.range(0));
  report_rates(state, objects, objects * pair_bytes);
}

void allocate_in_heap(benchmark::State& state, const std::string& young) {
  churn<Managed<DefaultBarrier>>(state, make_steady_heap("-Xms128m -Xmx128m -Xmn" + young).get());
}

void allocate_with_jemalloc(benchmark::State& state) {
  const std::string missing = why_jemalloc_is_missing();
  if (!missing.empty()) return state.SkipWithError(missing.c_str());
  churn<JemallocModel>(state, nullptr);
}

// The limit for the above: as many bare stores, which go round as large an eden.
void store_without_allocating(benchmark::State& state) {
  constexpr std::size_t eden_bytes = 64 * MB;
  const auto threads = static_cast<std::size_t>(state.range(0));
  const Mapping eden{eden_bytes, Mapping::Access::read_write, {.pre_touch = true}};
  const auto fill_own_share = [&](const Member& member) {
    const std::size_t words = eden_bytes / threads / word_bytes;
    auto* const share =
        reinterpret_cast<volatile std::uint64_t*>(eden.begin()) + member.index * words;
    for (std::size_t left = objects_per_mutator * pair_bytes / word_bytes; left != 0;) {
      const std::size_t lap = std::min(left, words);
      for (std::size_t word = 0; word < lap; word += 2) {
        __builtin_prefetch(const_cast<std::uint64_t*>(share + word + 4 * KB / word_bytes), 1);
        share[word] = word;
        share[word + 1] = 0;
      }
      left -= lap;
    }
  };
  for ([[maybe_unused]] auto iteration : state) {
    const Clock clock;
    Team{{{"mutators", state.range(0)}}, nullptr}.run(fill_own_share);
    set_iteration_ms(state, clock.now_ms());
  }
  report_rates(state, objects_per_mutator * threads, objects_per_mutator * threads * pair_bytes);
}

void by_mutators(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("mutators")->Arg(1)->Arg(2)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(allocate_in_heap, large, "80m")
    ->Name("allocate/gclab/young_mb:80")
    ->Apply(by_mutators);
BENCHMARK_CAPTURE(allocate_in_heap, cached, "10m")
    ->Name("allocate/gclab/young_mb:10")
    ->Apply(by_mutators);
BENCHMARK(store_without_allocating)->Name("allocate/bare_stores")->Apply(by_mutators);
BENCHMARK(allocate_with_jemalloc)->Name("allocate/jemalloc")->Apply(by_mutators);

enum class Store : std::uint8_t { young_to_young, old_to_old, old_to_young };

// Stores into scattered slots of an array that fits the cache. Only old_to_young is recorded.
template <class Barrier, Store Kind>
void store(benchmark::State& state) {
  constexpr std::size_t slots = 64 * KB;
  constexpr std::size_t stride = 1021;  // odd, so that it comes to every slot
  const std::string barrier = std::is_same_v<Barrier, CardBarrier> ? "card-table" : "slot-log";
  const auto heap = make_steady_heap("-Xms32m -Xmx32m --barrier=" + barrier);
  Mutator<Barrier> mutator{*heap};
  const Root<Refs<>> array{mutator, mutator.make_refs(slots)};
  Root<void> value{mutator, mutator.make_bytes(0)};
  if (Kind != Store::young_to_young) mutator.collect();
  if (Kind == Store::old_to_young) value = mutator.make_bytes(0);
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t i = 0; i < slots; ++i) {
      mutator.store(array->at(i * stride % slots), value.get());
      benchmark::ClobberMemory();
    }
  }
  state.counters["per_store"] = time_per(slots);
}

BENCHMARK(store<SlotLogBarrier, Store::young_to_young>)->Name("barrier/slot-log/young_to_young");
BENCHMARK(store<SlotLogBarrier, Store::old_to_old>)->Name("barrier/slot-log/old_to_old");
BENCHMARK(store<SlotLogBarrier, Store::old_to_young>)->Name("barrier/slot-log/old_to_young");
BENCHMARK(store<DefaultBarrier, Store::young_to_young>)->Name("barrier/default/young_to_young");
BENCHMARK(store<DefaultBarrier, Store::old_to_old>)->Name("barrier/default/old_to_old");
BENCHMARK(store<DefaultBarrier, Store::old_to_young>)->Name("barrier/default/old_to_young");
BENCHMARK(store<CardBarrier, Store::young_to_young>)->Name("barrier/card-table/young_to_young");
BENCHMARK(store<CardBarrier, Store::old_to_old>)->Name("barrier/card-table/old_to_old");
BENCHMARK(store<CardBarrier, Store::old_to_young>)->Name("barrier/card-table/old_to_young");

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
