// The simulator, under clocks that only the tests advance.
#include <gclab/collectors/work/simulator.hpp>

#include <sched.h>

#include <atomic>
#include <cmath>
#include <thread>

#include <gmock/gmock.h>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/collectors/work/gang.hpp>

#include "support/rig.hpp"

namespace gclab {
namespace {

constexpr CoordinationCosts free_of_cost{0, {0, 0}, {0, 0}};

// Time passes when a job spends it.
class SimulatedGang {
 public:
  explicit SimulatedGang(unsigned size, const CoordinationCosts& costs = free_of_cost)
      : simulator(std::make_shared<Simulator>(costs)), gang(size, simulator) {
    simulator->use_clocks([this] { return real_ms; }, [this] { return real_ms; });
  }

  void spend(double ms) { real_ms += ms; }

  // Of a job in which every worker takes part.
  double duration_ms(const std::function<void(unsigned)>& job) {
    const double start_ms = gang.now_ms();
    unsigned arrived = 0;
    gang.run([&](unsigned worker) {
      for (unsigned helper = 1; worker == 0 && helper < gang.size(); ++helper) gang.summon();
      ++arrived;
      wait_until([&] { return arrived == gang.size(); });
      job(worker);
    });
    return gang.now_ms() - start_ms;
  }

  double real_ms = 0;
  std::shared_ptr<Simulator> simulator;
  Gang gang;
};

TEST(Simulator, AJobLastsAsLongAsItsSlowestWorker) {
  for (const unsigned size : {1U, 2U, 256U}) {
    SimulatedGang simulated(size);
    EXPECT_EQ(simulated.duration_ms([&](unsigned worker) { simulated.spend(worker + 1); }), size);
    EXPECT_EQ(simulated.real_ms, size * (size + 1) / 2);
  }
}

TEST(Simulator, WorkersThatWaitInAChainGainNothing) {
  SimulatedGang simulated(8);
  unsigned next = 0;
  const auto pass_on = [&](unsigned worker) {
    wait_until([&] { return next == worker; });
    simulated.spend(1);
    simulation::end_turn();
    ++next;
  };
  EXPECT_EQ(simulated.duration_ms(pass_on), 8);
}

TEST(Simulator, AHelperThatSpinsComesSoonerThanOneThatSleeps) {
  SimulatedGang simulated(2, {0, {0.25, 0.5}, {2, 8}, /*spinning_ms=*/1});
  const auto nothing = [](unsigned /*worker*/) {};
  EXPECT_EQ(simulated.duration_ms(nothing), 8);
  EXPECT_EQ(simulated.duration_ms(nothing), 0.5);
  simulated.spend(2);
  EXPECT_EQ(simulated.duration_ms(nothing), 8);
}

TEST(Simulator, WritersQueueForACacheLineAndReadersDoNot) {
  constexpr unsigned size = 16;
  SimulatedGang simulated(size, {1, {0, 0}, {0, 0}});
  const int shared = 0;
  const auto longest_wait_ms = [&](void (*access)(const void*)) {
    double longest_ms = 0;
    simulated.duration_ms([&](unsigned /*worker*/) {
      const double together_ms = std::ceil(simulated.gang.now_ms() / 4096 + 0.25) * 4096;
      simulated.spend(together_ms - simulated.gang.now_ms());
      simulation::end_turn();
      access(&shared);
      access(&shared);  // which finds the line at hand
      longest_ms = std::max(longest_ms, simulated.gang.now_ms() - together_ms);
    });
    return longest_ms;
  };
  EXPECT_EQ(longest_wait_ms(simulation::note_read), 1);
  EXPECT_EQ(longest_wait_ms(simulation::note_write), size - 1);  // the leader had it already
}

TEST(Simulator, OnlyHelpersAreSlowedDown) {
  for (const unsigned size : {1U, 4U}) {
    SimulatedGang simulated(size, {0, {0, 0}, {0, 0}, 0, /*helper_slowdown=*/1.5});
    const auto work = [&](unsigned /*worker*/) { simulated.spend(2); };
    EXPECT_EQ(simulated.duration_ms(work), size == 1 ? 2 : 3);
  }
}

TEST(Simulator, APauseKeepsItsSerialTimeAndGetsItsJobsVirtualTime) {
  SimulatedGang simulated(4);
  for (const double virtual_start_ms : {100, 213}) {
    simulated.spend(100);
    Pause pause;
    pause.start_ms = simulated.real_ms;
    simulated.spend(1);
    simulated.duration_ms([&](unsigned /*worker*/) { simulated.spend(10); });
    simulated.spend(2);
    pause.duration_ms = 43;
    pause.phases = {{"parallel", pause.start_ms + 1, 40}, {"serial", pause.start_ms + 41, 2}};

    pause = simulated.simulator->on_virtual_clock(pause);
    EXPECT_EQ(pause.start_ms, virtual_start_ms);
    EXPECT_EQ(pause.duration_ms, 13);
    EXPECT_EQ(pause.phases[0].duration_ms, 10);
    EXPECT_EQ(pause.phases[1].start_ms, virtual_start_ms + 11);
    EXPECT_EQ(pause.phases[1].duration_ms, 2);
  }
}

TEST(CoordinationCosts, AreAssumedWhileEveryCoreHasOtherWork) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  std::atomic<std::size_t> started = 0;
  std::atomic<bool> is_over = false;
  const auto hold = [&](int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    for (++started; !is_over;) spin_hint();
  };
  std::vector<std::thread> rivals;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    for (int rival = 0; CPU_ISSET(cpu, &allowed) && rival < 3; ++rival)
      rivals.emplace_back(hold, cpu);
  }
  wait_until([&] { return started == rivals.size(); });
  CoordinationCosts costs;
  EXPECT_TRUE(eventually([&costs] {  // the scheduler may keep the rivals waiting for a while
    costs = CoordinationCosts::measure();
    return !costs.are_measured;
  }));
  is_over = true;
  for (std::thread& rival : rivals) rival.join();
  EXPECT_EQ(costs.sleeping_helper.arrival_ms, CoordinationCosts{}.sleeping_helper.arrival_ms);
}

// Each reading of the clock takes a microsecond, so all batches take the same time.
std::shared_ptr<Simulator> ticking_simulator() {
  auto simulator = std::make_shared<Simulator>(free_of_cost);
  simulator->use_clocks([] { return 0.0; }, [ms = 0.0]() mutable { return ms += 1. / 1024; });
  return simulator;
}

std::size_t workers_that_traced(const Pause& pause) {
  return static_cast<std::size_t>(std::ranges::count_if(
      pause.workers, [](const WorkerRecord& worker) { return worker.objects != 0; }));
}

TEST(Simulator, EveryCollectorWithThreadsLeavesTheSameGraph) {
  const CollectorRegistry registry = builtin_collectors();
  for (const CollectorEntry& entry : registry.collectors()) {
    if (!entry.has_threads) continue;
    for (const char* workers : {"2", "256"}) {
      SCOPED_TRACE(entry.name + " with " + workers);
      Rig rig("-Xms32m -Xmx32m --collector=" + entry.name + " -XX:ParallelGCThreads=" + workers,
              ticking_simulator());
      Mutator mutator(rig.heap);
      const Root<Refs<>> mesh{mutator, rig.make_mesh(mutator, 40'000)};
      const std::uint64_t before = rig.digest(mesh.get());
      collect_young(mutator);
      collect_maximal(mutator);
      EXPECT_EQ(rig.digest(mesh.get()), before);
      EXPECT_TRUE(rig.has_shared(PauseKind::young) || rig.has_shared(PauseKind::full));
    }
  }
}

// The most objects that one of 16 workers marks, of a long array's leaves.
std::uint64_t largest_share(const std::string& flags, std::size_t leaves) {
  Rig rig("-Xms64m -Xmx64m -XX:ParallelGCThreads=16 " + flags, ticking_simulator());
  Mutator mutator(rig.heap);
  const Root<Refs<>> array{mutator, mutator.make_refs(leaves)};
  for (std::size_t index = 0; index < leaves; ++index) {
    const Ref<TestNode> leaf = rig.make_list(mutator, 1);
    mutator.store(array->at(index), leaf);
  }
  const std::uint64_t before = rig.digest(array.get());
  collect_maximal(mutator);
  EXPECT_EQ(rig.digest(array.get()), before);
  EXPECT_GT(workers_that_traced(rig.pauses.back()), 1);
  return std::ranges::max(rig.pauses.back().workers, {}, &WorkerRecord::objects).objects;
}

TEST(Stealing, SpreadsALongArrayOverAllWorkersWhicheverTheFirstVictim) {
  constexpr std::size_t leaves = 1 << 18;
  for (const std::string victim : {"next", "random", "best-of-two"})
    EXPECT_LT(largest_share("-XX:StealVictim=" + victim, leaves), leaves / 8) << victim;
}

TEST(Stealing, HalfADequePassesAnArrayFromThiefToThiefAndTheOtherAmountsDoNot) {
  const auto steals = [](const std::string& amount) {
    Rig rig("-Xms32m -Xmx32m -XX:ParallelGCThreads=4 -XX:StealAmount=" + amount,
            ticking_simulator());
    Mutator mutator(rig.heap);
    const Root<Refs<>> mesh{mutator, rig.make_mesh(mutator, 200'000)};
    collect_maximal(mutator);
    std::uint64_t total = 0;
    for (const WorkerRecord& worker : rig.pauses.back().workers) total += worker.steals;
    return total;
  };
  EXPECT_GT(steals("half"), 2 * steals("adaptive"));
  EXPECT_GT(steals("half"), 2 * steals("one"));
}

// With one dead node at the bottom, every granule's destination is the one before it.
TEST(Compaction, MovesAChainOfGranulesThroughShadowBuffers) {
  constexpr std::int64_t nodes = 100'000;
  Rig rig("-Xms32m -Xmx32m -XX:ParallelGCThreads=8", ticking_simulator());
  Mutator mutator(rig.heap);
  Root<TestNode> garbage{mutator, rig.make_list(mutator, 1)};
  collect_maximal(mutator);
  const Root<TestNode> list{mutator, rig.make_list(mutator, nodes)};
  collect_maximal(mutator);
  garbage = nullptr;
  const Object* before = list.get().object();
  collect_maximal(mutator);
  EXPECT_NE(list.get().object(), before);
  EXPECT_TRUE(is_list_of(mutator, list.get(), nodes));
}

}  // namespace
}  // namespace gclab
