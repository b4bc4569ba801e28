// Workers, deques and termination, on real threads. docs/testing.md lists the stress cases.
#include <sched.h>

#include <atomic>
#include <cstdlib>

#include <gmock/gmock.h>
#include <oneapi/tbb/task_group.h>

#include <gclab/collectors/work/backoff.hpp>
#include <gclab/collectors/work/work_pool.hpp>

#include <gclab/collectors/trace/claims.hpp>
#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;

std::string with_workers(unsigned count) {
  return "-Xms16m -Xmx16m -XX:ParallelGCThreads=" + std::to_string(count);
}

// Takes a fresh graph through both kinds of collection.
void expect_graph_survives(Rig& rig) {
  constexpr std::size_t nodes = 20'000;
  Mutator mutator(rig.heap);
  const Root<Refs<>> mesh{mutator, rig.make_mesh(mutator, nodes)};
  const std::uint64_t before = rig.digest(mesh.get());
  collect_young(mutator);
  collect_maximal(mutator);
  EXPECT_EQ(rig.digest(mesh.get()), before);
  EXPECT_EQ(rig.used(), nodes * test_node_bytes + Refs<>::header(nodes).size_bytes());
}

void expect_graph_survives_sharing(Rig& rig) {
  EXPECT_TRUE(eventually([&rig] {
    expect_graph_survives(rig);
    return rig.has_shared(PauseKind::young) && rig.has_shared(PauseKind::full);
  }));
}

class WorkerCount : public ::testing::TestWithParam<unsigned> {};

TEST_P(WorkerCount, LeavesTheSameGraphOnTbbAndOnPlainThreads) {
  const std::array<std::shared_ptr<Launcher>, 2> launchers{
      std::make_shared<CourteousLauncher>(GetParam()), std::make_shared<ThreadLauncher>()};
  for (const std::shared_ptr<Launcher>& launcher : launchers) {
    Rig rig(with_workers(GetParam()), launcher);
    GetParam() == 1 ? expect_graph_survives(rig) : expect_graph_survives_sharing(rig);
    EXPECT_EQ(rig.pauses.back().workers.size(), GetParam());
  }
}

INSTANTIATE_TEST_SUITE_P(Workers, WorkerCount, ::testing::Values(1, 2, 3, 8, 64));

TEST(Workers, ShareOneCpu) {
  std::jthread([] {  // whose affinity its helpers inherit
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    Rig rig(with_workers(8), std::make_shared<ThreadLauncher>());
    EXPECT_TRUE(eventually([&rig] {
      expect_graph_survives(rig);
      return rig.has_shared(PauseKind::young) || rig.has_shared(PauseKind::full);
    }));
  });
}

TEST(Workers, ThatNeverComeAreNotWaitedFor) {
  const auto launcher = std::make_shared<AbsentLauncher>();
  Rig rig(with_workers(8), launcher);
  expect_graph_survives(rig);
  EXPECT_EQ(launcher->calls(), 7);
  EXPECT_FALSE(rig.has_shared(PauseKind::young) || rig.has_shared(PauseKind::full));
}

TEST(Workers, ThatComeLateJoinWhateverIsUnderWay) {
  Rig rig(with_workers(4), std::make_shared<ThreadLauncher>(300us));
  expect_graph_survives_sharing(rig);
}

TEST(Workers, ServeACollectionFromATbbTaskEvenIfItIsCancelled) {
  for (const bool cancels : {false, true}) {
    Rig rig(with_workers(3), std::make_shared<CourteousLauncher>(2));
    tbb::task_group group;
    const tbb::task_group_status status = group.run_and_wait([&] {
      if (cancels) group.cancel();
      expect_graph_survives_sharing(rig);
    });
    EXPECT_EQ(status, cancels ? tbb::canceled : tbb::complete);
    EXPECT_FALSE(rig.pauses.empty());
  }
}

TEST(Deque, PopsTheNewestAndGivesThievesTheOldestAcrossWrapArounds) {
  Deque<4> deque;
  EXPECT_EQ(deque.pop(), std::nullopt);  // at index 0
  EXPECT_EQ(deque.steal(), std::nullopt);
  for (Task first = 0; first < 40; first += 4) {
    deque.push(std::array{first, first + 1, first + 2, first + 3});
    EXPECT_EQ(deque.size(), 4);
    EXPECT_EQ(deque.steal(), first);
    EXPECT_EQ(deque.pop(), first + 3);
    EXPECT_EQ(deque.steal(), first + 1);
    EXPECT_EQ(deque.pop(), first + 2);
    EXPECT_EQ(deque.pop(), std::nullopt);
    EXPECT_EQ(deque.size(), 0);
  }
}

TEST(Deque, HandsOutEachTaskOnceWhileThievesFightForTheLast) {
  constexpr Task round_tasks = 1024;
  Deque<2> deque;
  std::vector<std::atomic<int>> taken(round_tasks);
  std::atomic<int> steals = 0;
  const auto steal = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (const auto task = deque.steal()) ++taken[*task], ++steals;
    }
  };
  int rounds = 0;
  {
    const std::array thieves{std::jthread(steal), std::jthread(steal)};
    for (; steals < 2000; ++rounds) {
      for (Task task = 0; task < round_tasks; task += 2) {
        deque.push(std::array{task, task + 1});
        if (task == 0) std::this_thread::yield();  // or one CPU would see few steals
        while (const auto own = deque.pop()) ++taken[*own];
      }
    }
  }
  EXPECT_THAT(std::vector<int>(taken.begin(), taken.end()), Each(rounds));
}

// Runs one task to a batch, and counts it. Task 0 has many children, and each of them has two.
class Family final : public Tracer {
 public:
  explicit Family(Task parents) : runs(3 * parents + 1), parents_(parents) {}

  void run_batch(unsigned worker, TaskStack& stack, bool is_alone) override {
    const int others = inside_++;
    const Task task = stack.top()[-1];
    stack.set_top(stack.top() - 1);
    ++runs[task];
    if (task <= parents_ && task % 100 == 0) {  // the next hundred parents, the last on top
      for (Task next = task + 1; next <= std::min(task + 100, parents_); ++next) stack.push(next);
    }
    if (task != 0 && task <= parents_) {
      const Task first_child = parents_ + 2 * task - 1;
      stack.push(first_child);
      stack.push(first_child + 1);
      stolen_parents += worker != 0;
    }
    if (task % 512 == 0) std::this_thread::sleep_for(worker == 0 ? 200us : 20us);
    const int others_at_end = --inside_;
    EXPECT_FALSE(is_alone && others + others_at_end != 0);
  }
  bool spill(Task task, SparseBitSet::Inserter& overflow) override {
    overflow.insert(task);
    ++spilt;
    return true;
  }
  Task restore(std::size_t number) const override { return number; }

  std::vector<int> runs;
  std::atomic<Task> stolen_parents = 0;
  std::atomic<Task> spilt = 0;

 private:
  const Task parents_;
  std::atomic<int> inside_ = 0;
};

TEST(SparseBitSet, GivesUpItsOldestStripeFirst) {
  constexpr std::size_t stripe = SparseBitSet::stripe_bits;
  SparseBitSet set(3 * stripe);
  SparseBitSet::Inserter(set).insert(0);
  std::vector<std::uintptr_t> taken(stripe);
  for (std::size_t turn = 0; turn < 10; ++turn) {
    SparseBitSet::Inserter(set).insert((turn + 1) % 3 * stripe);
    ASSERT_EQ(set.take(taken.data()), &taken[1]);
    EXPECT_EQ(taken[0], turn % 3 * stripe);
  }
}

TEST(WorkPool, SharesWorkAndEndsOnlyWhenAllIsDone) {
  const auto launcher = std::make_shared<ThreadLauncher>();
  const Reservation heap(2 * MB, {});
  EXPECT_TRUE(eventually([&] {
    Workers workers(4, launcher, heap);  // freed while helpers are on their way
    Family family(5000);
    workers.pool.leader_stack().push(0);
    workers.pool.drain(family);
    EXPECT_THAT(family.runs, Each(1));
    return family.stolen_parents > 1024;  // two deques full
  }));
}

TEST(WorkPool, SpillsWhatAStackCannotHoldAndRunsItOnce) {
  const Reservation heap(2 * MB, {});
  Workers workers(1, nullptr, heap);
  Family family(30'000);
  workers.pool.leader_stack().push(0);
  workers.pool.drain(family);
  EXPECT_THAT(family.runs, Each(1));
  EXPECT_GT(family.spilt, 10'000);
}

TEST(WorkPool, GoesOnWhereItsWorkersYielded) {
  const auto launcher = std::make_shared<ThreadLauncher>();
  const Reservation heap(2 * MB, {});
  EXPECT_TRUE(eventually([&] {
    Workers workers(4, launcher, heap);
    Family family(5000);
    workers.pool.leader_stack().push(0);
    int drains = 1;
    std::atomic<int> batches = 0;
    for (; !workers.pool.drain(family, {4, [&] { return ++batches > 1000; }}); batches = 0)
      ++drains;
    EXPECT_THAT(family.runs, Each(1));
    EXPECT_GT(drains, 10);
    return family.stolen_parents > 0;
  }));
}

TEST(Gang, DealsEachIndexOnce) {
  Gang gang(4, std::make_shared<ThreadLauncher>());
  EXPECT_TRUE(eventually([&gang] {
    std::vector<int> visits(1001);
    std::atomic<bool> was_helped = false;
    gang.for_each_item(std::span(visits), 10, [&](unsigned worker, int& count) {
      ++count;
      if (worker != 0) was_helped = true;
      if (&count == &visits[500]) std::this_thread::sleep_for(100us);
    });
    EXPECT_THAT(visits, Each(1));
    return was_helped.load();
  }));
}

TEST(Gang, CallsAHelperAwayFromAnIdleTaskThatNeverEnds) {
  Gang gang(2);
  std::atomic<bool> has_begun = false;
  gang.set_idle_task([&has_begun] { return has_begun = true; });
  wait_until([&] {
    gang.start_idle_task();
    return has_begun.load();
  });
  std::atomic<unsigned> helper = 0;
  gang.run([&](unsigned worker) {
    if (worker != 0) helper = worker;
    wait_until([&] {
      gang.summon();
      return helper != 0;
    });
  });
  gang.set_idle_task({});
  EXPECT_EQ(helper, 1);
}

// Two workers lease and one contests. Each dozes between reading a header and claiming it, which
// is when a rival that ignored a lease would claim it too.
TEST(Claims, GiveEachObjectToOneWorkerHoweverTheyMix) {
  constexpr Narrow granule_objects = 16;
  constexpr Narrow count = 16 * granule_objects;
  const auto reference_to = [](Narrow index) {
    return Granules::words + index * (Granules::words / granule_objects);
  };
  Granules granules(reference_to(count));
  std::vector<Object> objects(count, Object{Bytes::header(0).bits()});
  std::vector<std::atomic<int>> wins(count);
  const auto claim_from = [&](auto claims, Narrow first) {
    for (Narrow index = first; index < count; ++index) {
      Header seen = claims.load(&objects[index], reference_to(index));
      if (seen.is_claimed()) continue;
      std::this_thread::sleep_for(20us);
      wins[index] += claims.claim(&objects[index], seen, seen.kept());
    }
    claims.let_go();
  };
  {
    const std::jthread lessee(claim_from, LeasedClaims{granules}, 0);
    const std::jthread rival(claim_from, LeasedClaims{granules}, 0);
    claim_from(AtomicClaims{granules}, granule_objects);
  }
  EXPECT_THAT(std::vector<int>(wins.begin(), wins.end()), Each(1));
  EXPECT_FALSE(granules.is_contested(reference_to(0)));
  EXPECT_TRUE(granules.is_contested(reference_to(count - 1)));
  granules.reset();
  EXPECT_FALSE(granules.is_contested(reference_to(count - 1)));
}

#ifdef __SANITIZE_THREAD__
// oneTBB is kept out of ThreadSanitizer's sight. This shows that its workers are not.
TEST(PlantedRaceDeathTest, IsReportedOnTbbWorkers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto race = [] {
    Gang gang(2);
    int shared = 0;
    std::atomic<int> steps = 0;  // relaxed, so that meeting orders nothing
    const auto meet = [&steps](int count, const std::function<void()>& meanwhile) {
      steps.fetch_add(1, std::memory_order_relaxed);
      while (steps.load(std::memory_order_relaxed) < count) meanwhile();
    };
    gang.run([&](unsigned worker) {
      meet(2, [&gang] { gang.summon(); });
      // In turn, since the sanitizer can miss two accesses at the same instant.
      while (worker != 0 && steps.load(std::memory_order_relaxed) < 3) std::this_thread::yield();
      ++shared;
      meet(4, std::this_thread::yield);
    });
    std::exit(0);
  };
  EXPECT_EXIT(race(), ::testing::ExitedWithCode(66), "data race");
}
#endif

}  // namespace
}  // namespace gclab
