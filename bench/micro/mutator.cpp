// What a program pays outside pauses: allocation and the write barriers.
#include <algorithm>
#include <cstdint>
#include <string>

#include <gclab/collectors/layout/card_table.hpp>
#include <gclab/heap/virtual_memory.hpp>
#include <gclab/workloads/model.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>

#include "micro.hpp"

namespace gclab::micro {
namespace {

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

BENCHMARK(store<DefaultBarrier, Store::young_to_young>)->Name("barrier/slot-log/young_to_young");
BENCHMARK(store<DefaultBarrier, Store::old_to_old>)->Name("barrier/slot-log/old_to_old");
BENCHMARK(store<DefaultBarrier, Store::old_to_young>)->Name("barrier/slot-log/old_to_young");
BENCHMARK(store<CardBarrier, Store::young_to_young>)->Name("barrier/card-table/young_to_young");
BENCHMARK(store<CardBarrier, Store::old_to_old>)->Name("barrier/card-table/old_to_old");
BENCHMARK(store<CardBarrier, Store::old_to_young>)->Name("barrier/card-table/old_to_young");

}  // namespace
}  // namespace gclab::micro
