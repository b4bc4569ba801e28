// Simulated experiments, whose right answers are known.
#include <random>
#include <sstream>

#include <gmock/gmock.h>

#include <gclab/bench/experiment.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/metrics.hpp"
#include "output/tables/tables.hpp"

namespace gclab {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;
using testing::SizeIs;

class Analysis : public testing::Test {
 protected:
  // Runs like `model`, each with one pause of about this length and 100 ms of other work.
  void simulate(const std::string& collector, double pause_ms, double noise = 0.02) {
    for (unsigned i = 1; i <= repetitions; ++i) {
      gclab::Run& run = runs.emplace_back(model);
      run.trial->repetition = i;
      run.collector = run.trial->contender = collector;
      const double duration_ms = pause_ms * std::exp(noise * std::normal_distribution()(random));
      run.pauses.emplace_back().duration_ms = duration_ms;
      run.wall_ms = 100 + duration_ms;
    }
  }

  Study study() const { return analyse(runs).studies.at(0); }
  Sweep sweep() const { return study().sweeps.at(0); }
  Comparison comparison() const { return sweep().comparisons.at(0); }
  Verdict total_pause_verdict() const { return comparison().verdicts.at(0); }

  std::vector<std::string> labels() const {
    std::vector<std::string> labels;
    for (const Cell& cell : comparison().cells) labels.push_back(cell.label);
    return labels;
  }

  void SetUp() override {
    model.workload = "cache";
    model.machine.cores = 2;
    model.checksum = 1;
    model.trial.emplace();
  }

  std::string tables(bool details = false) const {
    std::ostringstream text;
    print_tables(text, analyse(runs), details);
    return text.str();
  }

  // The last row of the CSV, by column. No field of it may hold a comma.
  std::map<std::string, std::string> last_csv_row() const {
    std::stringstream csv;
    write_csv(csv, analyse(runs));
    std::vector<std::istringstream> lines;
    for (std::string line; std::getline(csv, line);) lines.emplace_back(line);
    std::map<std::string, std::string> row;
    for (std::string key; std::getline(lines.front(), key, ',');)
      std::getline(lines.back(), row[key], ',');
    return row;
  }

  unsigned repetitions = 5;
  gclab::Run model;
  std::vector<gclab::Run> runs;
  std::mt19937_64 random{1};
};

TEST_F(Analysis, NamesAClearWinner) {
  simulate("serial", 100);
  simulate("parallel", 50);
  EXPECT_EQ(total_pause_verdict().winner, 1U);
  EXPECT_THAT(total_pause_verdict().text, HasSubstr("parallel wins"));
  EXPECT_TRUE(comparison().cells[1].ratios[Metric::total_pause].interval.value().contains(0.5));
  for (const Verdict& verdict : comparison().verdicts)
    EXPECT_EQ(verdict.winner, 1U) << verdict.text;
}

TEST_F(Analysis, ACollectorTiesWithItself19TimesIn20) {
  int ties = 0;
  for (int experiment = 0; experiment < 600; ++experiment) {
    runs.clear();
    simulate("serial", 100, 0.1);
    simulate("serial#2", 100, 0.1);
    ties += total_pause_verdict().outcome == "too close to call";
  }
  EXPECT_NEAR(ties, 570, 16);
}

TEST_F(Analysis, AWinnerMustBeatANoisyThirdToo) {
  simulate("best", 100, 0);
  simulate("second", 110, 0);
  simulate("noisy", 90, 0);
  runs.back().pauses[0].duration_ms = 300;
  EXPECT_THAT(total_pause_verdict().text, HasSubstr("too close to call: best against noisy"));
}

TEST_F(Analysis, OneRunDecidesNothing) {
  simulate("serial", 100);
  simulate("parallel", 1);
  runs.resize(6);
  EXPECT_EQ(total_pause_verdict().outcome, "too few runs to call");
}

TEST_F(Analysis, ACellThatFailedCannotWin) {
  simulate("serial", 100);
  simulate("parallel", 50);
  simulate("epsilon", 1);
  runs.back().status = RunStatus::out_of_memory;
  EXPECT_EQ(comparison().cells[2].failure, "out of memory in 1 of 5 runs");
  EXPECT_EQ(total_pause_verdict().winner, 1U);
}

TEST_F(Analysis, FindsWhereTheWinnerChangesAndTheOverhead) {
  for (const double megabytes : {40, 10, 20}) {
    model.trial->heap_bytes = static_cast<std::size_t>(megabytes) * MB;
    simulate("serial", 50, 0);
    simulate("parallel", 1000 / megabytes, 0);
  }
  EXPECT_EQ(sweep().crossovers.at(0),
            "Total pause: the winner changes from serial to parallel between heaps of 10.0 MB and "
            "40.0 MB.");
  EXPECT_DOUBLE_EQ(comparison().cells[1].metrics[Metric::wall_overhead].value, 2);
}

TEST_F(Analysis, AContenderWithoutAHeapSizeStandsInEveryComparison) {
  for (const std::size_t bytes : {10 * MB, 0 * MB, 20 * MB}) {
    model.trial->heap_bytes = bytes;
    model.trial->any_heap = bytes == 0;
    simulate(bytes == 0 ? "jemalloc" : "serial", bytes == 0 ? 0 : 50);
  }
  EXPECT_THAT(sweep().comparisons, SizeIs(2));
  for (const Comparison& each : sweep().comparisons) {
    EXPECT_EQ(each.cells.at(1).label, "jemalloc");
    ASSERT_THAT(each.verdicts, SizeIs(1));  // it has no pauses to compete with
    EXPECT_EQ(each.verdicts[0].metric, Metric::wall_time);
  }
}

TEST_F(Analysis, TheHigherUtilisationWins) {
  simulate("serial", 80);
  simulate("parallel", 40);
  const std::vector<Verdict> verdicts = comparison().further_verdicts;
  const auto verdict = std::ranges::find(verdicts, Metric::mmu_100ms, &Verdict::metric);
  ASSERT_NE(verdict, verdicts.end());
  EXPECT_EQ(verdict->outcome, "parallel wins");
}

TEST_F(Analysis, FindsWhereTheWinnerOfTheSuiteChanges) {
  for (const char* workload : {"cache", "trees"}) {
    for (const double multiple : {2, 4}) {
      model.workload = workload;
      model.trial->heap_multiple = multiple;
      simulate("serial", 50);
      simulate("parallel", 140 / multiple);
    }
  }
  EXPECT_THAT(study().crossovers.at(0), HasSubstr("serial to parallel between heaps of 2x and 4x"));
}

TEST_F(Analysis, MarksSpeedUpsWithMoreThreadsThanCores) {
  model.predicted_speed_up = {{1, 1}, {2, 1.75}};
  for (const unsigned threads : {1U, 2U, 4U}) {
    model.trial->threads = threads;
    simulate("parallel", threads == 1 ? 90 : 60, 0);
  }
  const std::vector<SpeedUp> points = sweep().speed_ups;
  ASSERT_THAT(points, SizeIs(2));
  EXPECT_NEAR(points[0].efficiency, 0.75, 1e-9);
  EXPECT_FALSE(points[0].oversubscribed);
  EXPECT_EQ(points[0].limit, 1.75);
  EXPECT_NEAR(points[1].speed_up.value, 1.5, 1e-9);
  EXPECT_TRUE(points[1].oversubscribed);
}

TEST_F(Analysis, GeometricMeansCoverOnlyWhatAllFinished) {
  for (const auto& [workload, pause_ms] : {std::pair{"cache", 50}, {"trees", 200}, {"graph", 1}}) {
    model.workload = workload;
    simulate("serial", 400, 0);
    simulate("parallel", pause_ms, 0);
  }
  runs.back().status = RunStatus::crashed;
  SuiteMean mean = study().means.at(0);
  EXPECT_THAT(mean.workloads, ElementsAre("cache", "trees"));
  EXPECT_NEAR(mean.comparison.cells[1].ratios[Metric::total_pause].value, 0.25, 1e-9);
}

TEST_F(Analysis, PoolsNeitherMachinesNorParametersNorFlagsNorBuilds) {
  model.trial->fingerprint = "a";
  model.trial->setting = {"-Xmn8m"};
  simulate("serial", 10);
  model.trial->setting.emplace_back("-XX:SurvivorRatio=2");
  simulate("serial", 10);
  model.trial->fingerprint = "b";
  simulate("serial", 10);
  model.parameters["seed"] = 2;
  simulate("serial", 10);
  model.machine.cores = 64;
  simulate("serial", 10);
  EXPECT_THAT(analyse(runs).studies, SizeIs(2));
  EXPECT_EQ(study().sweeps.at(1).title, "cache seed=2");
  EXPECT_THAT(labels(), ElementsAre("serial build a", "serial SurvivorRatio=2 build a",
                                    "serial SurvivorRatio=2 build b"));
}

TEST_F(Analysis, PoolsNoScriptsThatOnlyShareAName) {
  model.workload = "my.lua";
  for (const char* hash : {"aaaa", "bbbb", ""}) {
    model.source_hash = hash;
    simulate("serial", 10);
  }
  std::vector<std::string> titles;
  for (const Sweep& each : study().sweeps) titles.push_back(each.title);
  EXPECT_THAT(titles, ElementsAre("my.lua (script aaaa)", "my.lua (script bbbb)", "my.lua"));
}

TEST_F(Analysis, BaselineIsOfTheSameScriptOrOfAnUnknownOne) {
  const auto runs_of = [this](const char* hash) {
    model.source_hash = hash;
    simulate("serial", 10);
    return std::exchange(runs, {});
  };
  EXPECT_EQ(check_baseline(runs_of("aaaa"), runs_of("aaaa"), 1).cells_compared, 1U);
  EXPECT_EQ(check_baseline(runs_of("aaaa"), runs_of(""), 1).cells_compared, 1U);
  EXPECT_THAT(check_baseline(runs_of("aaaa"), runs_of("bbbb"), 1).notes,
              ElementsAre(HasSubstr("another script")));
}

TEST_F(Analysis, CountsACopiedResultOnce) {
  simulate("serial", 10);
  const std::vector<gclab::Run> copies = runs;
  runs.insert(runs.end(), copies.begin(), copies.end());
  simulate("serial", 10);  // the same repetitions, measured again
  EXPECT_THAT(comparison().cells.at(0).runs, SizeIs(10));
  EXPECT_THAT(tables(), HasSubstr("Left out 5 of the results"));
}

TEST_F(Analysis, OverheadIsBoundedWithinEachRuntime) {
  simulate("serial", 50, 0);
  model.runtime = "JDK 17 -Xint";
  simulate("java-serial", 0, 0);
  for (gclab::Run& run : std::span(runs).last(repetitions)) run.wall_ms = 8300;
  EXPECT_DOUBLE_EQ(comparison().cells[0].metrics[Metric::wall_overhead].value, 1.5);
  EXPECT_DOUBLE_EQ(comparison().cells[1].metrics[Metric::wall_overhead].value, 1);
  const auto on_overhead = Contains(testing::Field(&Verdict::metric, Metric::wall_overhead));
  EXPECT_THAT(comparison().further_verdicts, Not(on_overhead));
  runs.resize(repetitions);
  model.runtime.clear();
  simulate("parallel", 20, 0);
  EXPECT_THAT(comparison().further_verdicts, on_overhead);
}

TEST_F(Analysis, CoarseClocksNameFewWinnersBetweenEquals) {
  constexpr int experiments = 400;
  for (repetitions = 2; repetitions <= 5; ++repetitions) {
    std::map<Metric, int> winners;
    for (int experiment = 0; experiment < experiments; ++experiment) {
      runs.clear();
      simulate("serial", 10);
      simulate("serial#2", 10);
      for (gclab::Run& run : runs) {
        run.cpu_ms = random() % 2 == 0 ? 20 : 30;
        run.peak_resident_bytes = (random() % 2 == 0 ? 100 : 102) * MB;
      }
      for (const Verdict& verdict : comparison().verdicts)
        winners[verdict.metric] += verdict.winner.has_value();
    }
    EXPECT_LE(winners[Metric::cpu_time], experiments / 20) << repetitions;
    EXPECT_LE(winners[Metric::peak_resident], experiments / 20) << repetitions;
  }
}

TEST_F(Analysis, IntervalsStayWithinTheRangeOfTheirFigure) {
  repetitions = 2;
  for (const char* workload : {"cache", "trees"}) {
    model.workload = workload;
    simulate("serial", 50, 1);
  }
  for (const Comparison& each : {comparison(), study().means.at(0).comparison}) {
    for (const auto& [metric, estimate] : each.cells.at(0).metrics) {
      const Interval ends = estimate.interval.value_or(Interval{1, 1});
      EXPECT_GE(ends.low, info(metric).unit == Unit::multiple ? 1 : 0) << info(metric).key;
      EXPECT_TRUE(info(metric).unit != Unit::share || ends.high <= 1) << info(metric).key;
    }
  }
}

TEST_F(Analysis, ShowsWorkBesideTheProgramWhereverThereIsAny) {
  for (const char* workload : {"cache", "trees"}) {
    model.workload = workload;
    simulate("serial", 10);
    simulate("concurrent", 1);
  }
  EXPECT_THAT(tables(true),
              Not(AnyOf(HasSubstr("Concurrent CPU"), HasSubstr("Stalls"), HasSubstr("Cycle"))));
  for (gclab::Run& run : std::span(runs).last(repetitions)) {
    run.concurrent = {{"Concurrent Mark", 0, 50, 40}};
    run.stalls = {{10, 6}};
    run.pauses[0].kind = PauseKind::cycle;
  }
  const std::string text = tables();
  EXPECT_THAT(text.substr(text.find("trees")), AllOf(HasSubstr("40.0 ms"), HasSubstr("Cycle")));
  EXPECT_THAT(text.substr(text.find("Geometric")),
              AllOf(HasSubstr("Concurrent CPU"), HasSubstr("20.0 ms")));
  EXPECT_EQ(last_csv_row().at("concurrent_cpu_ms"), "20");
  EXPECT_EQ(last_csv_row().at("stall_ms"), "3");
}

TEST_F(Analysis, ShowsACollectorsOwnGaugesAndWaste) {
  simulate("immix", 10);
  for (gclab::Run& run : runs) {
    run.pauses[0].after = {{"blocks", 8 * MB, 16 * MB, 2 * MB}};
    run.pauses[0].gauges = {{"fragmentation", 0.25, Gauge::Unit::share}};
  }
  EXPECT_THAT(tables(), AllOf(HasSubstr("fragmentation"), HasSubstr("25.0%"), HasSubstr("2.0 MB")));
  EXPECT_EQ(last_csv_row().at("gauge_fragmentation"), "0.25");
}

TEST_F(Analysis, GivesTheReasonAsObjectsTimesCost) {
  const auto trace = [this](const char* collector, unsigned threads, std::uint64_t objects,
                            double ms) {
    model.gc_threads = threads;
    simulate(collector, ms, 0);
    for (gclab::Run& run : std::span(runs).last(repetitions)) {
      if (objects != 0) run.pauses[0].workers = {{objects, 7, 0.75 * ms, 0.25 * ms, {}}};
    }
  };
  trace("boehm", 1, 0, 500);
  trace("serial", 1, 1'000'000, 100);
  trace("parallel", 2, 1'500'000, 90);
  const std::string reason =
      "parallel traced 1.50 times as many objects as serial, at 0.60 times the cost each with 2 "
      "threads against 1, so it paused 0.90 times as long.";
  EXPECT_THAT(comparison().reasons, ElementsAre(reason));
  EXPECT_THAT(tables(), HasSubstr("parallel traced 1.50 times"));
  EXPECT_THAT(last_csv_row(),
              IsSupersetOf({Pair("objects_traced", "1500000"), Pair("ns_per_object", "60"),
                            Pair("steals", "7"), Pair("worker_idle_share", "0.25")}));
  for (const Comparison compared = comparison(); const Cell& cell : compared.cells) {
    EXPECT_EQ(cell.metrics.contains(Metric::wasted), cell.contender != "boehm") << cell.label;
  }

  for (gclab::Run& run : std::span(runs).last(repetitions)) run.concurrent = {{"Mark", 0, 50, 40}};
  EXPECT_THAT(comparison().reasons,
              ElementsAre(HasSubstr("leaves out the 40.0 ms of CPU time that parallel")));
}

// Two threads take 2 x 100 ms for what one did in 100 ms.
TEST_F(Analysis, SplitsWhatIsLostFromAPerfectSpeedUp) {
  using State = WorkerSpan::State;
  for (const unsigned threads : {1U, 2U}) {
    model.trial->threads = threads;
    simulate("parallel", 100, 0);
    for (gclab::Run& run : std::span(runs).last(repetitions)) {
      Pause& pause = run.pauses[0];
      pause.phases = {{"summary", 0, 20}, {"compact", 20, 80}};
      pause.workers = {{1000, 0, 100, 0, {{State::busy, 0, 100}}}};
      if (threads == 2)
        pause.workers.push_back(
            {100, 1, 40, 60, {{State::stealing, 20, 4}, {State::busy, 24, 40}}});
    }
  }
  const SpeedUp point = sweep().speed_ups.at(0);
  const Losses lost = point.losses.value();
  EXPECT_NEAR(point.efficiency, 0.5, 1e-9);
  EXPECT_NEAR(lost.serial_phases, 0.10, 1e-9);
  EXPECT_NEAR(lost.idle_workers, 0.18, 1e-9);
  EXPECT_NEAR(lost.stealing, 0.02, 1e-9);
  EXPECT_NEAR(lost.slower_work, 0.15, 1e-9);
  EXPECT_NEAR(lost.more_objects, 0.05, 1e-9);
  EXPECT_THAT(tables(), ContainsRegex("1 to 2 +10% +18% +2% +15% +5%"));
}

TEST_F(Analysis, ShowsSimulatedSpeedUpBesideTheMeasuredAndTheIdeal) {
  model.predicted_speed_up = {{1, 1}, {2, 2}, {32, 30}};
  model.simulated_speed_up = {{2, 1.75}, {32, 20}};
  for (const unsigned threads : {1U, 2U}) {
    model.trial->threads = threads;
    simulate("parallel", threads == 1 ? 90 : 60, 0);
  }
  EXPECT_EQ(sweep().speed_ups.at(0).simulated, 1.75);
  EXPECT_THAT(tables(), ContainsRegex("Workers +2 +32\n"
                                      "Measured speed-up of parallel +1.50x +-\n"
                                      "Simulated speed-up of parallel +1.75x +20.0x\n"
                                      "Predicted speed-up limit +2.00x +30.0x\n"));
}

TEST_F(Analysis, RunsThatStoppedAtAPrecisionGetWiderIntervals) {
  simulate("serial", 100);
  const double margin = relative_margin(comparison().cells[0].metrics[Metric::total_pause]).value();
  EXPECT_TRUE(is_precise(comparison(), margin));
  runs.back().trial->precision = margin;
  EXPECT_FALSE(is_precise(comparison(), 1.28 * margin));
  EXPECT_TRUE(is_precise(comparison(), 1.3 * margin));  // by the root of 5/3
}

TEST_F(Analysis, ChecksumsMustAgree) {
  simulate("serial", 10);
  simulate("parallel", 10);
  EXPECT_THAT(analyse(runs).checksum_conflicts, IsEmpty());
  runs.back().checksum = 2;
  EXPECT_THAT(analyse(runs).checksum_conflicts,
              ElementsAre(HasSubstr("0000000000000002 from parallel")));
}

TEST_F(Analysis, TextStaysTextInSpreadsheetsAndTerminals) {
  model.workload = "=cmd|\"x\",\x1b[2J.lua";
  simulate("serial", 10);
  std::ostringstream csv;
  write_csv(csv, analyse(runs));
  EXPECT_THAT(csv.str(), HasSubstr("\n\"'=cmd|\"\"x\"\",\x1b[2J.lua\",\"serial\","));
  EXPECT_THAT(tables(), HasSubstr("=cmd|\"x\",?[2J.lua"));
}

TEST_F(Analysis, BaselineCatchesSlowdownsAndNewFailuresButNotGains) {
  for (const char* collector : {"slower", "faster", "failing"}) simulate(collector, 100);
  const auto baseline = std::exchange(runs, {});
  model.trial->fingerprint = "rebuilt";
  simulate("faster", 50);
  simulate("new", 500);
  EXPECT_THAT(check_baseline(runs, baseline, 0.05).regressions, IsEmpty());
  EXPECT_THAT(check_baseline(runs, baseline, 0.05).notes, ElementsAre(HasSubstr("new on cache")));

  simulate("slower", 130);
  EXPECT_THAT(check_baseline(runs, baseline, 0.05).regressions,
              Contains(HasSubstr("Total pause of slower")));
  EXPECT_THAT(check_baseline(runs, baseline, 0.5).regressions, IsEmpty());

  simulate("failing", 100);
  runs.back().status = RunStatus::out_of_memory;
  EXPECT_THAT(check_baseline(runs, baseline, 0.5).regressions,
              ElementsAre(HasSubstr("out of memory")));
}

// Testing each of 20 cells at 5% would raise an alarm in about two experiments of three.
TEST_F(Analysis, BaselineRaisesFewFalseAlarmsHoweverManyCells) {
  const auto experiment = [this] {
    for (int cell = 0; cell < 20; ++cell) simulate(std::to_string(cell), 100, 0.1);
    return std::exchange(runs, {});
  };
  int alarms = 0;
  for (int i = 0; i < 60; ++i)
    alarms += !check_baseline(experiment(), experiment(), 0).regressions.empty();
  EXPECT_LE(alarms, 6);
}

}  // namespace
}  // namespace gclab
