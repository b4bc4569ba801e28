#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/options/policies.hpp>
#include <gclab/collectors/policy/adaptive_sizing.hpp>
#include <gclab/collectors/policy/guarantee.hpp>
#include <gclab/collectors/policy/overhead_limit.hpp>
#include <gclab/collectors/policy/placement.hpp>
#include <gclab/collectors/policy/serial_sizing.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::HasSubstr;

TEST(PaddedAverage, WeighsEarlySamplesMoreAndDoesNotPadZeros) {
  PaddedAverage average(10, 3);
  average.sample(100);
  EXPECT_DOUBLE_EQ(average.padded(), 100);
  average.sample(200);  // weight 50: average 150, deviation 25
  EXPECT_DOUBLE_EQ(average.padded(), 225);
  average.sample(0);  // weight 33
  EXPECT_DOUBLE_EQ(average.padded(), 100.5 + 75);
}

TEST(Tenuring, TheRunningTotalDecides) {
  const std::vector<std::size_t> ages{0, 200 * KB, 200 * KB, 112 * KB, 8};
  Survivors left{.bytes_by_age = ages, .desired_bytes = 512 * KB, .max_threshold = 15};
  EXPECT_EQ(tenure_by_age_table(left).value, 4U);
  EXPECT_THAT(tenure_by_age_table(left).reason,
              HasSubstr("take 524296 bytes, more than the 524288 bytes desired"));
  left.max_threshold = 2;
  EXPECT_EQ(tenure_by_age_table(left).value, 2U);
  left = {.bytes_by_age = ages, .desired_bytes = MB, .max_threshold = 15};
  EXPECT_EQ(tenure_by_age_table(left).value, 15U);
}

TEST(Guarantee, SerialCountsRoomToGrowAndParallelDoesNot) {
  PromotionOutlook outlook{.young_used = 8 * MB,
                           .expected_bytes = 6 * MB,
                           .old_used = 8 * MB,
                           .old_capacity = 10 * MB,
                           .old_max = 14 * MB};
  EXPECT_TRUE(serial_may_scavenge(outlook, true).value);
  EXPECT_FALSE(serial_may_scavenge(outlook, false).value);
  EXPECT_FALSE(parallel_may_scavenge(outlook).value);
  outlook.young_used = MB;
  EXPECT_TRUE(serial_may_scavenge(outlook, false).value);
  EXPECT_TRUE(parallel_may_scavenge(outlook).value);
  EXPECT_TRUE(parallel_needs_full(outlook).value);
  EXPECT_EQ(parallel_needs_full(outlook).reason,
            "the next scavenge is expected to promote 6.0 MB, and old has 2.0 MB free");
  outlook.to_space_used = 8;
  EXPECT_FALSE(serial_may_scavenge(outlook, true).value);
  EXPECT_FALSE(parallel_may_scavenge(outlook).value);
}

TEST(Placement, SerialTriesOldForLargeObjectsOrWhenTight) {
  SerialPlacement placement(3 * MB);
  EXPECT_TRUE(placement.tries_old(3 * MB, 8 * MB).value);
  EXPECT_FALSE(placement.tries_old(2 * MB, 2 * MB).value);
  EXPECT_TRUE(placement.tries_old(2 * MB + 8, 2 * MB).value);
  placement.set_tight(true);
  EXPECT_TRUE(placement.tries_old(16, 8 * MB).value);
}

TEST(Placement, ParallelTriesOldForHalfOfEdenOrOnTheMarch) {
  ParallelPlacement placement;
  EXPECT_TRUE(placement.tries_old(4 * MB, 8 * MB).value);
  EXPECT_FALSE(placement.tries_old(4 * MB - 8, 8 * MB).value);
  placement.collected_for(16, 8 * MB, false);
  int marched = 0;
  while (placement.tries_old(16, 8 * MB).value) ++marched;
  EXPECT_EQ(marched, 63);
}

TEST(SerialSizing, OldGrowsAtOnceAndShrinksInSteps) {
  SerialSizing sizing = serial_sizing_of(parse_options("-Xms15m -Xmx300m -Xmn5m"));
  EXPECT_EQ(sizing.old_capacity(30 * MB, 40 * MB, 0).value, 50 * MB);
  EXPECT_EQ(sizing.old_capacity(30 * MB, 50 * MB - 100 * KB, 0).value, 50 * MB - 100 * KB);
  EXPECT_EQ(sizing.old_capacity(200 * MB, 210 * MB, 0).value, 295 * MB);
  for (const std::size_t expected : {120U, 110U, 80U, 20U}) {
    EXPECT_EQ(sizing.old_capacity(6 * MB, 120 * MB, 0).value, expected * MB);
  }
  EXPECT_EQ(sizing.old_capacity(30 * MB, 60 * MB, 4 * MB).value, 56 * MB);
  EXPECT_EQ(sizing.old_capacity(6 * MB, 120 * MB, 0).value, 120 * MB);
}

TEST(SerialSizing, YoungFollowsOldAndShrinksOnlyWhenEmpty) {
  const SerialSizing sizing = serial_sizing_of(parse_options("-Xms30m -Xmx300m"));
  EXPECT_EQ(sizing.young_size(10 * MB, 60 * MB, false).value, 30 * MB + 64 * KB);
  EXPECT_EQ(sizing.young_size(50 * MB, 4 * MB, false).value, 50 * MB);
  EXPECT_EQ(sizing.young_size(50 * MB, 4 * MB, true).value, 10 * MB);
}

// The policy, fed with pauses of chosen lengths. Eden and promo start at 40 MB.
class Adaptive : public testing::Test {
 protected:
  void start(const std::string& flags) {
    const std::string heap = "-XX:InitialHeapSize=160m -Xmx1536m ";
    sizing = adaptive_sizing_of(parse_flags({heap + flags}, {.memory_bytes = 8 * GB}).options);
  }

  void scavenge(int times, double run_ms, double pause_ms, std::size_t eden = 40 * MB) {
    for (int i = 0; i < times; ++i) {
      now_ms += run_ms + pause_ms;
      sizing->record_scavenge(now_ms - pause_ms, now_ms, eden, left);
    }
  }

  void full(double pause_ms) {
    now_ms += pause_ms;
    sizing->record_full(now_ms - pause_ms, now_ms);
  }

  std::size_t eden(std::size_t now = 40 * MB) const { return sizing->eden_size(now, 2 * MB).value; }
  std::size_t old() { return sizing->old_capacity(100 * MB, 10 * MB, 40 * MB).value; }

  std::vector<std::size_t> ages{0, 3 * MB};
  Survivors left{.bytes_by_age = ages, .threshold = 7, .max_threshold = 15};
  std::optional<AdaptiveSizing> sizing;
  double now_ms = 0;
};

TEST_F(Adaptive, ThePauseGoalShrinksTheSpaceWithTheLongerPauses) {
  start("-XX:MaxGCPauseMillis=10");
  scavenge(1, 100, 20);
  EXPECT_EQ(eden(), 38 * MB);
  full(50);
  EXPECT_EQ(eden(), 40 * MB);
  EXPECT_EQ(old(), 148 * MB);
}

TEST_F(Adaptive, ThePauseGoalLeavesEdenAloneIfSmallerWasSlower) {
  start("-XX:MaxGCPauseMillis=10");
  scavenge(1, 100, 20, 40 * MB);
  scavenge(1, 100, 30, 38 * MB);
  EXPECT_EQ(eden(38 * MB), 38 * MB);
}

TEST_F(Adaptive, TheThroughputGoalDoublesEdenAtFirstAndThenSlows) {
  start("");
  scavenge(1, 90, 10);
  EXPECT_EQ(eden(), 80 * MB);
  EXPECT_EQ(eden(400 * MB), 510 * MB);
  scavenge(8, 90, 10);
  EXPECT_EQ(eden(), 64 * MB);
}

TEST_F(Adaptive, TheThroughputGoalSharesGrowthByCost) {
  start("");
  scavenge(1, 112, 16);
  full(128);  // costs of 1/8 and 1/2
  EXPECT_EQ(eden(), 48 * MB);
  EXPECT_EQ(old(), 182 * MB);
}

TEST_F(Adaptive, TheFootprintGoalShrinksFromTheFifthScavenge) {
  start("");
  scavenge(4, 1000, 1);
  EXPECT_EQ(eden(), 40 * MB);
  scavenge(1, 1000, 1);
  EXPECT_EQ(eden(), 39 * MB);
}

TEST_F(Adaptive, SurvivorsAndThresholdMoveFromTheFifthScavenge) {
  start("");
  scavenge(4, 90, 10);
  EXPECT_EQ(sizing->survivor_size(6 * MB).value, 6 * MB);
  EXPECT_EQ(sizing->threshold(left).value, 7U);
  scavenge(1, 90, 10);
  EXPECT_EQ(sizing->survivor_size(6 * MB).value, 3 * MB);
  EXPECT_EQ(sizing->threshold(left).value, 6U);
  full(500);
  EXPECT_EQ(sizing->threshold(left).value, 8U);
  left.overflowed = true;
  left.promoted_bytes = GB;
  scavenge(1, 90, 10);
  EXPECT_EQ(sizing->threshold(left).value, 6U);
  EXPECT_EQ(sizing->survivor_size(6 * MB).value, 170 * MB + 512 * KB);
}

TEST(OverheadLimit, TakesFiveStrikesInARow) {
  const Overhead strike{0.99, 99 * MB, 100 * MB, 199 * MB, 200 * MB};
  const auto strikes_until_exceeded = [&strike](OverheadLimit& limit) {
    int count = 1;
    while (count < 10 && !limit.exceeded(strike).value) ++count;
    return count;
  };
  OverheadLimit limit = overhead_limit_of(Options{});
  EXPECT_EQ(strikes_until_exceeded(limit), 5);
  for (const Overhead& relief : {Overhead{0.97, 99 * MB, 100 * MB, 199 * MB, 200 * MB},
                                 Overhead{0.99, 98 * MB, 100 * MB, 199 * MB, 200 * MB},
                                 Overhead{0.99, 99 * MB, 100 * MB, 196 * MB, 200 * MB}}) {
    limit.exceeded(strike);
    limit.exceeded(relief);
    EXPECT_EQ(strikes_until_exceeded(limit), 5);
  }
  OverheadLimit off = overhead_limit_of(parse_options("-XX:-UseGCOverheadLimit"));
  EXPECT_EQ(strikes_until_exceeded(off), 10);
}

}  // namespace
}  // namespace gclab
