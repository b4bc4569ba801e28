// What sets tempo apart. That it keeps the graph is the conformance suite's to check.
#include <algorithm>
#include <thread>

#include <gmock/gmock.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap_view.hpp>

#include "support/rig.hpp"

namespace gclab {
namespace {

// No pause comes near this goal, so eden takes all of its room however slow the machine.
constexpr const char* endless_goal = " -XX:MaxGCPauseMillis=1000000";

class TempoRig final : public Listener {
 public:
  explicit TempoRig(const std::string& flags)
      : rig("--collector=tempo -XX:ParallelGCThreads=2 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC " +
            flags) {
    rig.heap.add_listener(*this);
    rig.heap.hold_cycles(true);  // so that this thread takes every step
  }

  void on_stall(const Stall& /*stall*/) override { ++stalls; }

  // Keeps `count` arrays of mixed sizes, and replaces that many of them at random.
  void churn(std::size_t count, std::size_t replacements) {
    if (!table.get()) table = mutator.make_refs(count);
    for (std::size_t i = 0; i < replacements; ++i) {
      random = random * 6364136223846793005 + 1442695040888963407;
      const Ref<Bytes> fresh = mutator.make_bytes(16 + (random >> 56));
      mutator.store(table->at((random >> 20) % count), fresh);
    }
  }
  void make_garbage(std::size_t bytes) {
    for (std::size_t i = 0; i < bytes / KB; ++i) mutator.make_bytes(KB - 8);
  }
  void run_cycle() {
    mutator.collect({Request::Scope::cycle});
    mutator.settle();
  }
  void verify() {
    mutator.inspect(
        [](const HeapView& view) { EXPECT_THAT(gclab::verify(view), testing::IsEmpty()); });
  }
  std::ptrdiff_t count(PauseKind kind) const {
    return std::ranges::count(rig.pauses, kind, &Pause::kind);
  }
  std::size_t capacity() const { return total_capacity(rig.heap.occupancy()); }

  Rig rig;
  Mutator<> mutator{rig.heap};
  Root<Refs<>> table{mutator};
  std::uint64_t random = 1;
  std::size_t stalls = 0;
};

TEST(Tempo, CompactsInTheSameStopWhenABurstOverflowsTheReserve) {
  TempoRig tempo("-Xms32m -Xmx32m");
  tempo.churn(8000, 8000);  // so that no full collection is cheaper than an empty scavenge
  tempo.make_garbage(60 * MB);
  tempo.mutator.collect({Request::Scope::young});
  ASSERT_GT(tempo.rig.space("eden").capacity(), 24 * MB);
  const Root<TestNode> list{tempo.mutator, tempo.rig.make_list(tempo.mutator, 1'000'000)};
  tempo.make_garbage(8 * MB);
  const auto failed = std::ranges::find(tempo.rig.pauses, true, &Pause::promotion_failed);
  ASSERT_NE(failed, tempo.rig.pauses.end());
  EXPECT_EQ(failed[1].kind, PauseKind::full);
  EXPECT_EQ(failed[1].stop, failed->stop);
  EXPECT_TRUE(is_list_of(tempo.mutator, list.get(), 1'000'000));
  tempo.verify();
}

TEST(Tempo, LeavesWhatAProgramBuildsWhereItIs) {
  TempoRig tempo("-Xms64m -Xmx64m --verify");
  constexpr std::int64_t nodes = 8 * MB / test_node_bytes;
  const Root<TestNode> list{tempo.mutator, tempo.rig.make_list(tempo.mutator, nodes)};
  tempo.churn(1000, 100'000);  // stores young references into what was promoted in place
  std::uint64_t traced = 0;
  for (const Pause& pause : tempo.rig.pauses) {
    for (const auto& worker : pause.workers) traced += worker.objects;
  }
  EXPECT_LT(traced, nodes / 4);
  EXPECT_THAT(tempo.rig.pauses,
              testing::Contains(testing::Field(&Pause::name, "Pause Young (In Place)")));
  tempo.mutator.collect({Request::Scope::young});
  EXPECT_TRUE(is_list_of(tempo.mutator, list.get(), nodes));
  tempo.verify();
}

TEST(Tempo, CountsTheWholeHeapWhileItPromotesInPlace) {
  TempoRig tempo("-Xms64m -Xmx64m");
  tempo.rig.make_list(tempo.mutator, 4 * MB / test_node_bytes);
  ASSERT_THAT(tempo.rig.pauses,
              testing::Contains(testing::Field(&Pause::name, "Pause Young (In Place)")));
  for (const Pause& pause : tempo.rig.pauses) EXPECT_EQ(total_capacity(pause.before), 64 * MB);
}

TEST(Tempo, CountsNoUnusedBufferAsPromotedInPlace) {
  TempoRig tempo("-Xms64m -Xmx64m");
  Root<TestNode> list{tempo.mutator};
  const auto add_node = [&](Mutator<>& mutator, Root<TestNode>& to) {
    to = mutator.make(tempo.rig.node, to.get(), nullptr, std::int64_t{0});
  };
  while (tempo.rig.pauses.empty()) add_node(tempo.mutator, list);
  add_node(tempo.mutator, list);
  {
    const Blocking waiting{tempo.mutator};  // its buffer stays, under those of the other thread
    std::jthread([&] {
      Mutator<> other{tempo.rig.heap};
      Root<TestNode> others_list{other};
      while (tempo.rig.pauses.size() == 1) add_node(other, others_list);
    }).join();
  }
  const Pause& pause = tempo.rig.pauses[1];
  ASSERT_EQ(pause.name, "Pause Young (In Place)");
  ASSERT_GT(find_space(pause.before, "eden")->wasted, 0);
  EXPECT_EQ(total_used(pause.after), total_used(pause.before));
}

TEST(Tempo, NeedsNoFullCollectionForAnArrayThatIsLargerThanItsSample) {
  TempoRig tempo("-Xms64m -Xmx64m");
  tempo.table = tempo.mutator.make_refs(1'000'000);
  EXPECT_EQ(tempo.count(PauseKind::full), 0);
}

TEST(Tempo, StartsWithTheInitialHeapIfOneIsGiven) {
  EXPECT_GT(TempoRig("-XX:InitialHeapSize=64m -Xmx1g").capacity(), 63 * MB);
}

TEST(Tempo, RefusesAGoalThatIsNoTime) {
  EXPECT_THROW(make_heap("--collector=tempo -XX:MaxGCPauseMillis=0"), BadInput);
}

class TempoInBothModes : public testing::TestWithParam<std::string> {};

TEST_P(TempoInBothModes, FillsNearlyAllOfTheHeap) {
  TempoRig tempo("-Xms8m -Xmx8m " + GetParam());
  constexpr std::int64_t nodes = 8 * MB / 100 * 97 / test_node_bytes;
  const Root<TestNode> list{tempo.mutator, tempo.rig.make_list(tempo.mutator, nodes)};
  tempo.make_garbage(1 * MB);
  EXPECT_TRUE(is_list_of(tempo.mutator, list.get(), nodes));
  EXPECT_THROW(tempo.mutator.make_bytes(1 * MB), OutOfMemory);
  tempo.verify();
}

TEST_P(TempoInBothModes, TakesAnArrayOfNearlyTheWholeHeap) {
  TempoRig tempo("-Xmx32m " + GetParam());
  tempo.churn(1000, 10'000);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(tempo.mutator.make_bytes(31 * MB)->size(), 31 * MB);
  tempo.verify();
}

TEST_P(TempoInBothModes, GrowsForLiveDataAndGivesItBack) {
  TempoRig tempo("-Xmx1g " + GetParam());
  EXPECT_LE(tempo.capacity(), 16 * MB);
  tempo.table = tempo.mutator.make_refs(60'000);
  for (std::size_t i = 0; i < 60'000; ++i) {
    const Ref<Bytes> fresh = tempo.mutator.make_bytes(1000);
    tempo.mutator.store(tempo.table->at(i), fresh);
  }
  EXPECT_GT(tempo.capacity(), 60'000'000);
  EXPECT_LT(tempo.capacity(), 300 * MB);
  tempo.table = nullptr;
  tempo.run_cycle();
  tempo.run_cycle();
  // A pause that starts a cycle gives nothing back, and the clock decides which do.
  EXPECT_TRUE(eventually([&] {
    tempo.mutator.collect({Request::Scope::young});
    tempo.mutator.settle();
    return tempo.capacity() <= 40 * MB;
  }));
  tempo.verify();
}

INSTANTIATE_TEST_SUITE_P(, TempoInBothModes, testing::Values("", "-XX:MaxGCPauseMillis=0.5"),
                         [](const auto& test) { return test.index == 0 ? "Throughput" : "Paced"; });

// The held thread does nothing, so the program outruns every cycle.
TEST(PacedTempo, StallsAProgramThatOutrunsItAndNeedsNoFullCollection) {
  TempoRig tempo("-Xms16m -Xmx16m -XX:MaxGCPauseMillis=0.5");
  tempo.churn(40'000, 400'000);
  EXPECT_GT(tempo.count(PauseKind::cycle), 3);
  EXPECT_GT(tempo.stalls, tempo.count(PauseKind::cycle));
  for (const Pause& pause : tempo.rig.pauses)
    EXPECT_NE(pause.kind, PauseKind::full) << pause.reason;
  tempo.verify();
}

TEST(PacedTempo, StaysSmallUnderALongGoal) {
  TempoRig tempo(std::string("-Xmx1g") + endless_goal);
  tempo.churn(2000, 1'000'000);
  EXPECT_LE(tempo.capacity(), 64 * MB);
}

TEST(PacedTempo, GrowsForLongSurvivorsThatFitNoHole) {
  TempoRig tempo(std::string("-Xmx1g") + endless_goal);
  const Root<Refs<>> buffers{tempo.mutator, tempo.mutator.make_refs(400)};
  for (std::size_t i = 0; i < 400; ++i) {
    const Ref<Bytes> fresh = tempo.mutator.make_bytes(33 * KB);
    tempo.mutator.store(buffers->at(i), fresh);
    tempo.churn(1000, 10);
  }
  EXPECT_EQ(tempo.count(PauseKind::full), 0);
  tempo.verify();
}

TEST(PacedTempo, PromotesIntoHolesAndMovesNothingInOld) {
  TempoRig tempo("-Xms16m -Xmx16m -XX:MaxGCPauseMillis=0.5");
  tempo.table = tempo.mutator.make_refs(200);
  for (std::size_t i = 0; i < 200; ++i) {
    const Ref<Bytes> fresh = tempo.mutator.make_bytes(4 * KB - 8);
    tempo.mutator.store(tempo.table->at(i), fresh);
  }
  tempo.mutator.collect();
  const auto address_of = [&](std::size_t index) {
    return tempo.mutator.load(tempo.table->at(index)).object();
  };
  Object* const kept = address_of(101);
  Object* const last = address_of(199);
  for (std::size_t i = 0; i < 200; i += 2) tempo.mutator.store(tempo.table->at(i), nullptr);
  const std::size_t used = tempo.rig.used();
  tempo.run_cycle();
  EXPECT_EQ(tempo.rig.used(), used - 400 * KB);

  const Root<Bytes> fresh{tempo.mutator, tempo.mutator.make_bytes(2 * KB)};
  tempo.mutator.collect({Request::Scope::young});
  EXPECT_LT(fresh.get().object(), last);
  EXPECT_EQ(address_of(101), kept);
  tempo.verify();
}

TEST(PacedTempo, CutsShortARemarkThatWouldOverrun) {
  TempoRig tempo("-Xms32m -Xmx32m -XX:MaxGCPauseMillis=0.01");
  Root<TestNode> list{tempo.mutator};
  const Root<Weak<TestNode>> weak{tempo.mutator, [&] {
                                    list = tempo.rig.make_list(tempo.mutator, 200'000);
                                    return tempo.mutator.make_weak(list.get());
                                  }()};
  tempo.mutator.collect();
  list = nullptr;
  tempo.mutator.collect({Request::Scope::cycle});
  list = tempo.mutator.load(weak->referent);  // only this thread's barrier knows
  tempo.rig.pauses.clear();
  tempo.mutator.settle();
  EXPECT_THAT(tempo.rig.pauses.front().reason, testing::HasSubstr("marking goes on"));
  EXPECT_EQ(tempo.count(PauseKind::cycle), 2);
  EXPECT_TRUE(is_list_of(tempo.mutator, list.get(), 200'000));
  tempo.verify();
}

}  // namespace
}  // namespace gclab
