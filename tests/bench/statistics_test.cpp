// The expected intervals come from integrating Student's density numerically, without Boost.
#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include <gclab/bench/estimate.hpp>
#include <gclab/bench/run_statistics.hpp>

namespace gclab {
namespace {

Estimate mean(const std::vector<double>& samples) { return mean_of(samples); }
Estimate slow_sample() { return mean({102, 98, 105, 110, 95}); }
Estimate fast_sample() { return mean({61, 70, 58, 66, 73, 64, 59}); }

void expect_estimate(const std::optional<Estimate>& estimate, double value, double low,
                     double high) {
  ASSERT_TRUE(estimate && estimate->interval);
  EXPECT_NEAR(estimate->value, value, 1e-5);
  EXPECT_NEAR(estimate->interval->low, low, 1e-5);
  EXPECT_NEAR(estimate->interval->high, high, 1e-5);
}

TEST(Estimates, Mean) { expect_estimate(slow_sample(), 102, 94.706875, 109.293125); }

TEST(Estimates, Difference) {
  const Estimate difference = difference_of(slow_sample(), fast_sample());
  expect_estimate(difference, 37.571429, 29.861337, 45.281521);
  EXPECT_NEAR(difference.degrees_of_freedom, 8.517777, 1e-5);
  EXPECT_NEAR(one_sided_p_value(difference), 1.15699e-6, 1e-10);
}

TEST(Estimates, Ratio) {
  expect_estimate(ratio_of(slow_sample(), fast_sample()), 1.583149, 1.442165, 1.737914);
}

TEST(Estimates, GeometricMean) {
  const std::vector factors{slow_sample(), mean({10, 12, 11})};
  expect_estimate(geometric_mean_of(factors), 33.496268, 30.516492, 36.767004);
}

TEST(Estimates, ClaimNothingThatTheSamplesDoNotTell) {
  EXPECT_FALSE(mean({3}).interval);
  EXPECT_FALSE(ratio_of(mean({3}), slow_sample()).value().interval);
  EXPECT_FALSE(ratio_of(slow_sample(), mean({0, 0})));
  EXPECT_EQ(one_sided_p_value(difference_of(mean({1000}), slow_sample())), 1);
  EXPECT_FALSE(ratio_of(mean({4, 4}), mean({2, 2, 2})).value().interval);
  expect_estimate(ratio_of(mean({4, 4, 4}), mean({2, 2, 2})), 2, 2, 2);
}

TEST(Estimates, RatioIntervalsCoverTheTruth19TimesIn20) {
  std::mt19937_64 random(1);
  const auto measure = [&](double true_mean, double deviation) {
    std::vector<double> samples(5);
    for (double& sample : samples) sample = std::normal_distribution(true_mean, deviation)(random);
    return mean(samples);
  };
  int covered = 0;
  for (int i = 0; i < 2000; ++i) {
    covered += ratio_of(measure(300, 30), measure(100, 3)).value().interval.value().contains(3);
  }
  EXPECT_NEAR(covered, 1900, 40);
}

// Two equal collectors are run until both margins are 5%, with the noise for which that is worst.
TEST(Estimates, StoppingAtAPrecisionNamesNoMoreFalseWinners) {
  constexpr int experiments = 6000;
  const auto false_winners = [](const auto& correct) {
    std::mt19937_64 random(1);
    int winners = 0;
    for (int i = 0; i < experiments; ++i) {
      std::array<std::vector<double>, 2> samples;
      const auto estimate = [&](std::size_t cell) -> Estimate {
        return correct(mean(samples.at(cell)));
      };
      const auto is_narrow = [&](std::size_t cell) {
        return relative_margin(estimate(cell)).value_or(1) <= 0.05;
      };
      while (samples[0].size() < 5 || (samples[0].size() < 50 && !(is_narrow(0) && is_narrow(1)))) {
        for (auto& each : samples) each.push_back(std::normal_distribution(100.0, 6.5)(random));
      }
      winners += !ratio_of(estimate(0), estimate(1)).value().interval.value().contains(1);
    }
    return winners;
  };
  EXPECT_GT(false_winners(std::identity()), experiments / 20);
  EXPECT_LE(false_winners(after_sequential_stopping), experiments / 20);
}

TEST(Percentile, IsTheNearestRank) {
  std::vector<double> values(1000);
  std::iota(values.begin(), values.end(), 1);
  EXPECT_EQ(percentile(values, 0), 1);
  EXPECT_EQ(percentile(values, 50), 500);
  EXPECT_EQ(percentile(values, 99.9), 999);
  EXPECT_EQ(percentile(values, 99.99), 1000);
  EXPECT_EQ(percentile({}, 50), 0);
}

TEST(RunSummary, CountsCollectionsButRanksStops) {
  gclab::Run run;
  const auto add = [&](PauseKind kind, std::uint64_t stop, double duration_ms) {
    Pause& pause = run.pauses.emplace_back();
    std::tie(pause.kind, pause.stop, pause.duration_ms) = std::tie(kind, stop, duration_ms);
    pause.promoted_bytes = 100;
  };
  add(PauseKind::young, 0, 2);
  add(PauseKind::young, 1, 3);
  add(PauseKind::full, 1, 10);
  add(PauseKind::young, 2, 5);
  run.wall_ms = 200;
  run.allocated_bytes = 1000;

  const RunSummary summary = summarise(run);
  EXPECT_EQ(summary.young.count, 3U);
  EXPECT_EQ(summary.young.p50_ms, 3);
  EXPECT_EQ(summary.full.max_ms, 10);
  EXPECT_EQ(summary.stops.p50_ms, 5);
  EXPECT_EQ(summary.stops.max_ms, 13);
  EXPECT_EQ(summary.throughput, 0.9);
  EXPECT_EQ(summary.allocation_rate, 5000);
  EXPECT_EQ(summary.promotion_rate, 2000);
}

// A pause of a log, one second after the one before.
Pause& add_pause(gclab::Run& log, PauseKind kind, Occupancy before, Occupancy after) {
  Pause& pause = log.pauses.emplace_back();
  pause.kind = kind;
  pause.stop = log.pauses.size();
  pause.start_ms = 1000 * static_cast<double>(log.pauses.size());
  pause.before = std::move(before);
  pause.after = std::move(after);
  return pause;
}

TEST(RunSummary, ASweepOfOldHidesNoAllocation) {
  gclab::Run log;
  add_pause(log, PauseKind::young, {{"eden", 100}, {"old", 0}}, {{"eden", 0}, {"old", 90}});
  add_pause(log, PauseKind::cycle, {}, {});
  add_pause(log, PauseKind::young, {{"eden", 200}, {"old", 10}}, {{"eden", 0}, {"old", 10}});
  EXPECT_EQ(summarise(log).allocation_rate, 100);
}

TEST(RunSummary, AProgramKeepsItsPaceWhileTheWholeHeapShrinks) {
  gclab::Run log;
  add_pause(log, PauseKind::cycle, {{"heap", 100}}, {{"heap", 100}});
  add_pause(log, PauseKind::cycle, {{"heap", 200}}, {{"heap", 200}});
  add_pause(log, PauseKind::cycle, {{"heap", 120}}, {{"heap", 120}});
  EXPECT_EQ(summarise(log).allocation_rate, 100);
}

TEST(RunSummary, WhatARotatedLogBeginsWithIsNoAllocation) {
  gclab::Run log;
  log.log.emplace();
  log.initial = {{"heap", 900}};
  add_pause(log, PauseKind::young, {{"heap", 1000}}, {{"heap", 900}});
  EXPECT_EQ(summarise(log).allocation_rate, 100);
}

TEST(RunSummary, SpacesThatAreNoGenerationsTellNoPromotion) {
  gclab::Run log;
  add_pause(log, PauseKind::full, {{"blocks", 9}, {"large", 9}}, {{"blocks", 1}, {"large", 1}});
  EXPECT_FALSE(summarise(log).promotion_rate);
}

// Stops lie on whole milliseconds, so trying every such window finds the worst.
TEST(MutatorUtilisation, EqualsTheWorstOfAllWindows) {
  constexpr int elapsed = 120;
  std::mt19937 random(1);
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  for (int round = 0; round < 100; ++round) {
    std::vector<StopInterval> stops;
    std::vector<int> stopped(elapsed);
    for (int at = below(20), length = 0; at + (length = 1 + below(9)) <= elapsed;
         at += length + below(25)) {
      stops.push_back({static_cast<double>(at), static_cast<double>(length)});
      std::fill_n(stopped.begin() + at, length, 1);
    }
    for (const int asked : {1, 4, 10, 33, 119, 120, 500}) {
      const int window = std::min(asked, elapsed);
      double worst = 0;
      for (auto from = stopped.begin(); stopped.end() - from >= window; ++from) {
        worst = std::max(worst, std::accumulate(from, from + window, 0.0));
      }
      EXPECT_NEAR(minimum_mutator_utilisation(stops, elapsed, asked), 1 - worst / window, 1e-12);
    }
  }
}

}  // namespace
}  // namespace gclab
