// G1's flags, its policies on plain numbers, and the rules that no recorded scenario reaches.
#include <chrono>
#include <thread>

#include <gclab/collectors/policy/region_policies.hpp>
#include <gclab/heap/errors.hpp>

#include "collectors/g1/fixture.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;

std::size_t eden_capacity(const Heap& heap) { return heap.occupancy()[0].capacity; }

TEST(G1Flags, RegionsAreRoundedUpAndTheHeapToThem) {
  const auto region_of = [](const std::string& flags) {
    const Options options =
        parse_flags({"-XX:+UseG1GC " + flags}, {.memory_bytes = 64 * GB}).options;
    EXPECT_EQ(options.max_heap_bytes % options.log_dialect.region_bytes, 0);
    return options.log_dialect.region_bytes / MB;
  };
  EXPECT_EQ(region_of("-Xmx2g"), 1);
  EXPECT_EQ(region_of("-Xmx2049m"), 2);
  EXPECT_EQ(region_of("-Xmx31g"), 16);
  EXPECT_EQ(region_of("-Xmx50m -XX:G1HeapRegionSize=5m"), 8);
  EXPECT_EQ(region_of("-Xmx50m -XX:G1HeapRegionSize=1k"), 1);
}

TEST(G1Flags, ThoseThatHotSpotRefusesAreRefused) {
  for (const std::string flags :
       {"-XX:G1HeapRegionSize=64m", "-XX:G1NewSizePercent=70", "-XX:MaxGCPauseMillis=0",
        "-XX:MaxGCPauseMillis=50 -XX:GCPauseIntervalMillis=50", "-XX:G1ReservePercent=51"})
    EXPECT_THROW(parse_flags({"-XX:+UseG1GC " + flags}), BadInput) << flags;
}

TEST(G1Flags, ThoseOfWhatIsLeftOutAreNamed) {
  const ParsedFlags parsed =
      parse_flags({"-XX:+UseG1GC -XX:-G1UsePreventiveGC -XX:G1ConcRefinementThreads=2 "
                   "-XX:G1ReservePercent=20 -XX:MaxGCPauseMillis=5"});
  ASSERT_EQ(parsed.ineffective.size(), 2);
  EXPECT_EQ(parsed.ineffective[0].flag, "-XX:-G1UsePreventiveGC");
}

TEST(G1Young, StartsAsHotSpotsDoes) {
  const auto first_eden = [](const std::string& flags) {
    return eden_capacity(*make_heap("-XX:+UseG1GC -Xms64m -Xmx64m " + flags)) / MB;
  };
  EXPECT_EQ(first_eden("-XX:ParallelGCThreads=2"), 6);
  EXPECT_EQ(first_eden("-XX:MaxGCPauseMillis=1"), 3);
  EXPECT_EQ(first_eden("-XX:NewRatio=3"), 16);
  EXPECT_EQ(first_eden("-XX:NewSize=40m"), 40);
  EXPECT_EQ(first_eden("-XX:MaxNewSize=2m"), 2);
  EXPECT_EQ(first_eden("-Xmn100k"), 1);
}

TEST(G1Prediction, DoubtsFewSamplesAndThenFollowsTheirSpread) {
  Prediction prediction(0.3, 0.5);
  prediction.sample(10);
  EXPECT_DOUBLE_EQ(prediction.value(), 20);
  for (int i = 0; i < 4; ++i) prediction.sample(10);
  EXPECT_DOUBLE_EQ(prediction.value(), 10);
  prediction.sample(20);
  EXPECT_DOUBLE_EQ(prediction.value(), 13 + 0.5 * std::sqrt(0.7 * 0.3 * 100));
}

// A tenth survives, a megabyte takes 1 ms, and 1 ms is fixed.
PauseModel measured_model() {
  PauseModel model(MB, 2, 0.5);
  for (int i = 0; i < 5; ++i)
    model.sample({.young_regions = 10, .copied_bytes = MB, .copy_ms = 1, .total_ms = 2});
  return model;
}

TEST(G1Young, IsBoundByTheGoalTheRoomAndItsLimits) {
  const auto target = [](YoungLimits limits) {
    limits.copy_margin = 2.2;
    return predicted_young_target(measured_model(), limits);
  };
  const auto by_goal = target({.high = 600, .room = 900, .goal_ms = 5.05});
  EXPECT_EQ(by_goal.value, 40);
  EXPECT_THAT(by_goal.reason, HasSubstr("more would take too long"));
  EXPECT_EQ(target({.high = 600, .room = 100, .goal_ms = 200}).value, 81);
  EXPECT_EQ(target({.high = 60, .room = 900, .goal_ms = 200}).value, 60);
  EXPECT_EQ(target({.low = 50, .high = 600, .room = 9, .goal_ms = 1}).value, 50);
  EXPECT_EQ(target({.survivors = 7, .high = 5, .goal_ms = 1}).value, 8);
}

TEST(G1Young, CountsForTheIhopAsItWasBeforeTheReserveCutIt) {
  const YoungLimits limits{
      .survivors = 30, .high = 600, .room = 100, .goal_ms = 200, .copy_margin = 2.2};
  EXPECT_EQ(predicted_young_target(measured_model(), limits).value, 100);
  EXPECT_EQ(uncut_young_target(measured_model(), limits), 30 + 81);
}

TEST(G1Pauses, WaitUntilTheyFitTheInterval) {
  PauseBudget budget(10, 100);
  budget.note(0, 8);
  EXPECT_DOUBLE_EQ(budget.wait_ms(20, 2), 0);
  EXPECT_DOUBLE_EQ(budget.wait_ms(20, 5), 78);
  EXPECT_DOUBLE_EQ(budget.wait_ms(99, 5), 0);
}

// Young pauses that follow each other at once leave nothing of the goal.
TEST(G1Pauses, OfACycleAreNotPutOffForEverByYoungOnes) {
  Rig rig("-XX:+UseG1GC -Xms16m -Xmx16m -XX:MaxGCPauseMillis=1 -XX:GCPauseIntervalMillis=100");
  rig.heap.hold_cycles();
  Mutator m(rig.heap);
  const auto paused_ms = [&rig] { return rig.pauses.back().duration_ms; };
  for (double ms = 0; ms < 2; ms += paused_ms()) collect_young(m);
  m.collect({Request::Scope::cycle});
  EXPECT_TRUE(eventually([&] {
    for (double ms = 0; ms < 1; ms += paused_ms()) collect_young(m);
    m.step_cycle();
    return rig.pauses.back().name == before_cleanup;
  }));
}

TEST(G1Pauses, OfACycleDoNotWaitIfYoungIsFixed) {
  G1Rig g1("-XX:MaxGCPauseMillis=1 -XX:GCPauseIntervalMillis=100000000");
  for (double ms = 0; ms < 2; ms += g1.last().duration_ms) collect_young(g1.m);
  g1.start_cycle(before_remark);
  g1.m.step_cycle();
  EXPECT_EQ(g1.last().name, before_remark);
}

TEST(G1Ihop, AdaptsAfterThreeSamples) {
  Ihop ihop({.max_heap_bytes = 1000 * MB, .confidence = 0});
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(ihop.threshold(1000 * MB, 100 * MB), 450 * MB);
    ihop.sample_marking(50);
    ihop.sample_growth(20 * MB, 10);
  }
  EXPECT_EQ(ihop.threshold(1000 * MB, 100 * MB), (850 - 100 - 100) * MB);
  EXPECT_EQ(ihop.threshold(500 * MB, 100 * MB), (475 - 100 - 100) * MB);
  EXPECT_EQ(ihop.threshold(200 * MB, 100 * MB), 0);
}

TEST(G1Mixed, PrunesTheWorstAndTakesWhatFits) {
  const MixedRules rules{MB};
  const std::vector<std::size_t> live(20, MB / 2);
  EXPECT_EQ(rules.prune(live, 100).value, 10);
  EXPECT_EQ(rules.prune(live, 1000).value, 2);
  EXPECT_EQ(rules.prune(std::span(live).first(2), 1000).value, 0);
  EXPECT_EQ(rules.prune(std::span(live).first(1), 1000).value, 1);
  EXPECT_EQ(rules.take(live, 20, 100, measured_model(), 0).value, 3);
  EXPECT_EQ(rules.take(live, 20, 100, measured_model(), 2.6).value, 5);
  EXPECT_EQ(rules.take(live, 20, 100, measured_model(), 200).value, 10);
}

TEST(G1Sizing, FollowsTheFreeRatiosAndTheTimeInPauses) {
  RegionHeapSizing sizing({.min = 8, .initial = 100, .max = 1000});
  EXPECT_EQ(sizing.after_marking(100, 90).value, 150);
  EXPECT_EQ(sizing.after_marking(100, 50).value, 100);
  EXPECT_EQ(sizing.after_marking(100, 15).value, 50);
  EXPECT_EQ(sizing.after_marking(100, 1).value, 8);
  for (int pause = 0; pause < 20; ++pause) EXPECT_EQ(sizing.after_pause(100, 1, 100).value, 100);
  for (int pause = 0; pause < 3; ++pause) EXPECT_EQ(sizing.after_pause(100, 50, 100).value, 100);
  EXPECT_EQ(sizing.after_pause(100, 50, 100).value, 300);
}

TEST(G1References, AYoungPauseClearsOnlyThoseWithinItsSet) {
  G1Rig g1;
  const Root<Weak<TestNode>> to_young{g1.m, g1.m.make_weak(g1.node(1))};
  const Root<Weak<Bytes>> to_humongous{g1.m, g1.m.make_weak(g1.m.make_bytes(MB))};
  const Root<Soft<TestNode>> soft{g1.m, g1.m.make_soft(g1.node(2))};
  collect_young(g1.m);
  EXPECT_FALSE(g1.m.load(to_young->referent));
  EXPECT_TRUE(g1.m.load(to_humongous->referent));
  g1.m.collect();
  EXPECT_FALSE(g1.m.load(to_humongous->referent));
  EXPECT_TRUE(g1.m.load(soft->referent));
  collect_maximal(g1.m);
  EXPECT_FALSE(g1.m.load(soft->referent));
}

TEST(G1EagerReclaim, WaitsForACycleAfterAFullCollectionOrTooManyCards) {
  for (const bool by_cards : {false, true}) {
    G1Rig g1;
    const Root<Refs<>> holder{g1.m, g1.m.make_refs(10'000)};
    g1.m.collect();
    Root<Bytes> array{g1.m, g1.m.make_bytes(MB / 2)};
    for (Field<void>& slot : *holder.get()) g1.m.store(slot, by_cards ? array.get() : nullptr);
    by_cards ? collect_young(g1.m) : g1.m.collect();
    for (Field<void>& slot : *holder.get()) g1.m.store(slot, nullptr);
    g1.m.store(holder->at(0), array.get());
    array = nullptr;
    g1.start_cycle(rebuilding);
    g1.m.store(holder->at(0), nullptr);
    collect_young(g1.m);
    EXPECT_EQ(g1.regions_marked('H'), 1);
    g1.m.settle();
    collect_young(g1.m);
    EXPECT_EQ(g1.regions_marked('H'), 0);
  }
}

TEST(G1Full, LeavesADenseRegionUnlessItIsMaximal) {
  G1Rig g1;
  const Root<Refs<>> old{g1.m, g1.sparse_old(4)};
  collect_maximal(g1.m);
  const std::size_t used = g1.rig.used();
  for (std::size_t i = 0; i < old->size(); i += 256) g1.m.store(old->at(i), nullptr);
  const std::uint64_t digest = g1.rig.digest(old.get());
  g1.m.collect();
  EXPECT_GT(g1.rig.used(), used - 8 * KB) << "only the part-filled region is compacted";
  collect_maximal(g1.m);
  EXPECT_EQ(g1.rig.used(), used - 16 * KB);
  EXPECT_EQ(g1.rig.digest(old.get()), digest);
}

TEST(G1Metadata, StartsACycleAtItsMarkAndTwoFullCollectionsAtItsMaximum) {
  G1Rig g1("-XX:MetaspaceSize=1m -XX:MaxMetaspaceSize=4m");
  const Root<void> kept{g1.m, g1.m.make_metadata(2 * MB)};
  EXPECT_EQ(g1.last().cause, "Metadata GC Threshold");
  EXPECT_EQ(g1.phase(), g1_phases[0]);
  EXPECT_THROW(g1.m.make_metadata(3 * MB), OutOfMemory);
  ASSERT_EQ(g1.rig.pauses.size(), 3);
  EXPECT_EQ(g1.rig.pauses[1].name + g1.rig.pauses[1].cause, "Pause FullMetadata GC Threshold");
  EXPECT_EQ(g1.last().cause, "Metadata GC Clear Soft References");
}

TEST(G1Periodic, CollectsAnIdleHeap) {
  for (const std::string sign : {"+", "-"}) {
    G1Rig g1("-XX:G1PeriodicGCInterval=5 -XX:" + sign + "G1PeriodicGCInvokesConcurrent");
    while (!g1.m.step_cycle()) std::this_thread::yield();
    EXPECT_EQ(g1.last().cause, "G1 Periodic Collection");
    EXPECT_EQ(g1.last().name, sign == "+" ? "Pause Young (Concurrent Start)" : "Pause Full");
  }
}

TEST(G1Periodic, SettleReturnsThoughTheNextCycleIsDueWhenOneEnds) {
  struct Delay : Listener {
    void on_concurrent_phase_start(const ConcurrentPhase& /*phase*/) override {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } delay;
  G1Rig g1("-XX:G1PeriodicGCInterval=1");
  g1.rig.heap.add_listener(delay);
  g1.start_cycle();
  g1.m.settle();
  EXPECT_EQ(g1.count(before_cleanup), 1);
}

}  // namespace
}  // namespace gclab
