// Tempo's decisions, on plain numbers.
#include <gmock/gmock.h>

#include <gclab/collectors/policy/nursery_planning.hpp>
#include <gclab/collectors/policy/pacing.hpp>
#include <gclab/collectors/policy/tempo_sizing.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::HasSubstr;
using Action = NurseryPlan::Action;

// Copying takes 1 ms for each MB, and a full collection of 50 MB takes 75 ms.
NurseryPlanner planner_after(std::size_t survivors_mb) {
  NurseryPlanner planner;
  planner.record_full({100 * MB, survivors_mb * MB, 75}, 50 * MB);
  return planner;
}

TEST(NurseryPlanner, KeepsHalfInReserveUntilSurvivalIsKnown) {
  NurseryPlanner planner;
  planner.record_scavenge({1 * MB, 0, 0.02}, false);  // the sample
  EXPECT_EQ(planner.plan(0, 160 * MB).value.bytes, 75 * MB);
  planner.record_scavenge({75 * MB, 40 * MB, 40}, false);
  EXPECT_EQ(planner.plan(40 * MB, 120 * MB).value.action, Action::scavenge);
}

// A program that keeps all of its first `data_bytes` and nothing after, until its first full
// collection or its first large nursery.
struct Builder {
  Builder(std::size_t data_bytes, std::size_t heap_bytes) {
    for (NurseryPlanner planner;; old_bytes += kept_bytes) {
      last = planner.plan(old_bytes, heap_bytes - old_bytes).value;
      if (last.bytes > (heap_bytes - old_bytes) / 4) return;
      if (last.action == Action::promote_in_place) {
        planner.record_promotion_in_place(kept_bytes = last.bytes);
      } else {
        copied_bytes += kept_bytes = old_bytes < data_bytes ? last.bytes : 0;
        planner.record_scavenge({last.bytes, kept_bytes, 1}, false);
      }
    }
  }

  std::size_t old_bytes = 0;
  std::size_t kept_bytes = 0;
  std::size_t copied_bytes = 0;
  NurseryPlan last;
};

TEST(NurseryPlanner, CopiesLittleOfWhatAProgramBuildsAndPromotesLittleGarbage) {
  const Builder builder(100 * MB, 256 * MB);
  EXPECT_LT(builder.copied_bytes, 10 * MB);
  EXPECT_LT(builder.old_bytes, 114 * MB);
  EXPECT_EQ(builder.last.action, Action::scavenge);
}

TEST(NurseryPlanner, EndsEndlessBuildingWithAFullCollectionOfALargeNursery) {
  const Builder builder(1 * GB, 256 * MB);
  EXPECT_EQ(builder.last.action, Action::compact);
  EXPECT_GT(builder.last.bytes, 40 * MB);
}

TEST(NurseryPlanner, GivesUpOnSamplesThatStayEmpty) {
  NurseryPlanner planner;
  int samples = 0;
  for (; samples < 100 && planner.plan(0, 160 * MB).value.bytes < 1 * MB; ++samples)
    planner.record_scavenge({0, 0, 0.02}, false);
  EXPECT_EQ(samples, 4);
}

TEST(NurseryPlanner, GivesTheNurseryNearlyAllWhenLittleSurvives) {
  const Decision<NurseryPlan> plan = planner_after(1).plan(50 * MB, 100 * MB);
  EXPECT_EQ(plan.value.action, Action::scavenge);
  EXPECT_GT(plan.value.bytes, 90 * MB);
  EXPECT_LT(plan.value.bytes, 99 * MB);
  EXPECT_THAT(plan.reason, HasSubstr("ending the round with a full collection 0.75"));
}

TEST(NurseryPlanner, GoesStraightToAFullCollectionWhenMuchSurvives) {
  const NurseryPlan plan = planner_after(50).plan(50 * MB, 100 * MB).value;
  EXPECT_EQ(plan.action, Action::compact);
  EXPECT_EQ(plan.bytes, 100 * MB);
}

TEST(NurseryPlanner, EndsTheRoundAsTheNurseryGetsTooSmallToPay) {
  NurseryPlanner planner = planner_after(4);
  std::size_t free = 100 * MB;
  for (NurseryPlan plan;
       (plan = planner.plan(150 * MB - free, free).value).action == Action::scavenge;) {
    ASSERT_GE(free - plan.bytes, 4 * MB);
    planner.record_scavenge({plan.bytes, 4 * MB, 4}, false);
    free -= 4 * MB;
  }
  // The best point is where 4 / (N - 4) reaches the round's average of about 0.14.
  EXPECT_GT(free, 24 * MB);
  EXPECT_LT(free, 48 * MB);
}

TEST(NurseryPlanner, TriesLessAndLessOftenWhileScavengesOverflow) {
  NurseryPlanner planner = planner_after(1);
  std::vector<int> tried_in;
  for (int round = 0; round < 20; ++round) {
    if (planner.plan(50 * MB, 100 * MB).value.action == Action::scavenge) {
      tried_in.push_back(round);
      planner.record_scavenge({90 * MB, 10 * MB, 500}, true);
    }
    planner.record_full({100 * MB, 1 * MB, 75}, 50 * MB);
  }
  EXPECT_THAT(tried_in, testing::ElementsAre(0, 1, 3, 7, 15));
}

TEST(CapacityThatPays, FollowsTheShareOfTimeWithinItsLimits) {
  const auto capacity_mb = [](double share) {
    return capacity_that_pays({100 * MB, 200 * MB, share}).value / MB;
  };
  EXPECT_EQ(capacity_mb(0.05), 200);
  EXPECT_EQ(capacity_mb(0.10), 300);
  EXPECT_EQ(capacity_mb(0.90), 432);
  EXPECT_EQ(capacity_mb(0.001), 154);
}

TEST(NurseryForGoal, GrowsSlowlyAndShrinksAtOnce) {
  NurseryForGoal sizer(1);
  const auto scavenge = [&](double ms_per_mb) {
    sizer.record({sizer.bytes(), 0, ms_per_mb * static_cast<double>(sizer.bytes()) / MB}, 64 * MB);
  };
  scavenge(0.125);
  EXPECT_EQ(sizer.bytes(), 640 * KB);
  for (int i = 0; i < 20; ++i) scavenge(0.125);
  EXPECT_NEAR(static_cast<double>(sizer.bytes()), 4 * MB, 1 * KB);
  scavenge(2);
  EXPECT_NEAR(static_cast<double>(sizer.bytes()), 256 * KB, 1 * KB);
  for (int i = 0; i < 12; ++i) scavenge(0.125);
  EXPECT_GT(sizer.bytes(), 2 * MB);  // one slow scavenge is soon forgotten
  for (int i = 0; i < 500; ++i) scavenge(0);
  EXPECT_EQ(sizer.bytes(), sizer.most_bytes());
}

TEST(Pacer, StartsEarlierForAProgramThatPromotesFaster) {
  const auto start_mb = [](std::size_t bytes_per_ms) {
    Pacer pacer;
    for (int ms = 1; ms <= 1000; ++ms) pacer.record_growth(bytes_per_ms, ms);
    return pacer.start_room_bytes(100 * MB, 400 * MB) / MB;
  };
  EXPECT_EQ(start_mb(1 * KB), 50);
  EXPECT_NEAR(static_cast<double>(start_mb(1 * MB)), 150, 5);  // three cycles of 50 ms
}

TEST(Pacer, StartsNoCycleUntilSomeOfTheLastOnesRoomIsUsed) {
  Pacer pacer;
  pacer.begin_cycle(390 * MB, 8 * MB);
  pacer.end_cycle(100, 8 * MB);
  EXPECT_EQ(pacer.start_room_bytes(390 * MB, 400 * MB), 7 * MB);
}

TEST(Pacer, ReleasesTheRoomAsTheCycleAdvancesButNeverAll) {
  Pacer pacer;
  pacer.begin_cycle(100 * MB, 40 * MB);
  EXPECT_EQ(pacer.least_room_bytes(0), 20 * MB);
  EXPECT_NEAR(static_cast<double>(pacer.least_room_bytes(25)), 10 * MB, 10 * KB);
  EXPECT_GT(pacer.least_room_bytes(500), pacer.least_room_bytes(501));
  EXPECT_GT(pacer.least_room_bytes(501), 0);
}

// The heap may have from 16 to 256 MB, and the goal allows a nursery of 8 MB.
PacedSizing sizing_at(std::size_t capacity) { return {{16 * MB, 256 * MB}, capacity, 8 * MB}; }

TEST(PacedSizing, AddsTheNurserysRoomToOldWithinTheLimits) {
  const auto wanted_mb = [](std::size_t old_mb) {
    PacedSizing sizing = sizing_at(64 * MB);
    sizing.want_for_old({old_mb * MB, "the reason"});
    EXPECT_EQ(sizing.wanted().reason, "the reason");
    return sizing.wanted().value / MB;
  };
  EXPECT_EQ(wanted_mb(1), 16);
  EXPECT_EQ(wanted_mb(32), 36);
  EXPECT_EQ(wanted_mb(101), 110);
  EXPECT_EQ(wanted_mb(300), 256);
}

TEST(PacedSizing, GrowsWhenOldIsShortOfRoomAndTheLimitAllows) {
  const PacedSizing sizing = sizing_at(72 * MB);
  EXPECT_TRUE(sizing.must_grow({72 * MB, 8 * MB}, 4 * MB));
  EXPECT_FALSE(sizing.must_grow({72 * MB, 8 * MB}, 5 * MB));
  EXPECT_FALSE(sizing.must_grow({256 * MB, 8 * MB}, 0));
}

TEST(PacedSizing, GrowsAtOnceAndGivesTheNurseryAnEighthOfTheGrowth) {
  PacedSizing sizing = sizing_at(64 * MB);
  sizing.want_growth(64 * MB, 1 * MB, 0);
  EXPECT_EQ(sizing.next({64 * MB, 1 * MB}), (HeapDivision{80 * MB, 3 * MB}));
  EXPECT_EQ(sizing.next({64 * MB, 8 * MB}), (HeapDivision{80 * MB, 8 * MB}));
  EXPECT_THAT(sizing.wanted().reason, HasSubstr("room for only"));
  sizing.want_growth(64 * MB, 1 * MB, 96 * MB);
  EXPECT_EQ(sizing.wanted().value, 200 * MB);
  EXPECT_THAT(sizing.wanted().reason, HasSubstr("no hole of"));
}

TEST(PacedSizing, ShrinksByAHugePageAtATimeAndThenStays) {
  PacedSizing sizing = sizing_at(32 * MB);
  sizing.want_for_old({1 * MB, {}});
  EXPECT_EQ(sizing.next({32 * MB, 4 * MB}), (HeapDivision{30 * MB, 30 * MB / 8}));
  EXPECT_EQ(sizing.next({16 * MB, 1 * MB}), (HeapDivision{16 * MB, 1 * MB}));
}

TEST(PacedSizing, LeavesOldHalfOfTheSpareMemoryInANearlyFullHeap) {
  const PacedSizing sizing = sizing_at(256 * MB);
  EXPECT_EQ(sizing.around(100 * MB).nursery_room, 8 * MB);
  EXPECT_EQ(sizing.around(254 * MB).nursery_room, 1 * MB);
  EXPECT_EQ(sizing.around(300 * MB).nursery_room, 0);
}

TEST(PacedSizing, GivesTheNurseryItsRoomBackOnceOldCanSpareIt) {
  const PacedSizing sizing = sizing_at(256 * MB);
  EXPECT_FALSE(sizing.may_regain_granule({256 * MB, 1 * MB}, 4 * MB));
  EXPECT_TRUE(sizing.may_regain_granule({256 * MB, 1 * MB}, 5 * MB));
  EXPECT_FALSE(sizing.may_regain_granule({256 * MB, 8 * MB}, 100 * MB));
}

TEST(PacedSizing, KeepsTheNurseryWithinItsRoomAndAQuarterOfOlds) {
  const HeapDivision heap{64 * MB, 4 * MB};
  EXPECT_EQ(PacedSizing::nursery_bytes(1 * MB + 1, heap, 40 * MB), 1 * MB);
  EXPECT_EQ(PacedSizing::nursery_bytes(8 * MB, heap, 40 * MB), 4 * MB);
  EXPECT_EQ(PacedSizing::nursery_bytes(8 * MB, heap, 8 * MB), 2 * MB);
  EXPECT_EQ(PacedSizing::nursery_bytes(8 * MB, heap, 0), NurseryForGoal::least_bytes);
}

}  // namespace
}  // namespace gclab
