// The text of the trace and of the page. tests/browser/ runs the page.
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/trace.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::HasSubstr;

// Each pause takes 2 ms of every 10, with one worker that is busy and one that steals.
Run run_with_pauses(std::size_t count) {
  Run run;
  run.collector = "parallel";
  run.workload = "trees";
  run.version = "1";
  run.parameters["mutators"] = 2;
  run.wall_ms = 10.0 * static_cast<double>(count);
  run.pauses.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    Pause& pause = run.pauses[i];
    pause.stop = i;
    pause.start_ms = 10.0 * static_cast<double>(i) + 5;
    pause.duration_ms = 2;
    pause.before = {{"eden", MB, MB}};
    pause.after = {{"eden", 0, MB}};
    pause.phases = {{"copy", pause.start_ms + 0.5, 1.5}};
    pause.workers = {{10, 0, 1, 1, {{WorkerSpan::State::busy, pause.start_ms + 0.5, 1}}},
                     {0, 0, 0, 2, {{WorkerSpan::State::stealing, pause.start_ms + 1, 0.25}}}};
  }
  return run;
}

std::string page_of(std::span<const Run> runs) {
  std::ostringstream page;
  write_html_report(page, runs);
  return page.str();
}

TEST(Trace, HasATrackForEachWorkerAndMutatorInMicroseconds) {
  std::ostringstream out;
  write_trace(out, run_with_pauses(1));
  for (const char* event : {
           R"("tid":1001,"args":{"name":"GC worker 1"})",
           R"("tid":2001,"args":{"name":"Mutator 1"})",
           R"("name":"Pause Young","pid":1,"tid":1,"ts":5000.0,"dur":2000.0)",
           R"("name":"copy","pid":1,"tid":2,"ts":5500.0,"dur":1500.0)",
           R"("name":"stealing","pid":1,"tid":1001,"ts":6000.0,"dur":250.0)",
           R"("name":"stopped","pid":1,"tid":2001,"ts":5000.0,"dur":2000.0)",
           R"("name":"running","pid":1,"tid":2001,"ts":7000.0,"dur":3000.0)",
           R"("name":"eden","pid":1,"ts":5000.0,"args":{"bytes":1048576})",
       }) {
    EXPECT_THAT(out.str(), HasSubstr(event));
  }
}

TEST(Trace, TakesNamesAndCountersFromTheRecord) {
  gclab::Run run = run_with_pauses(1);
  Pause& pause = run.pauses[0];
  pause.kind = PauseKind::cycle;
  pause.name = "Pause Remark";
  pause.after = {{"blocks", 7, MB, 3}};
  pause.regions_after = {{"humongous", 2}};
  pause.gauges = {{"fragmentation", 0.25, Gauge::Unit::share}};
  run.concurrent = {{"Concurrent Mark", 1, 3, 2}, {"Concurrent Sweep", 4, 1, 1}};
  run.stalls = {{2, 2}, {1, 2}};
  std::ostringstream out;
  write_trace(out, run);
  for (
      const char* event : {
          R"("name":"Pause Remark","pid":1,"tid":1,"ts":5000.0,"dur":2000.0,"args":{"kind":"cycle")",
          R"("name":"blocks wasted","pid":1,"ts":7000.0,"args":{"bytes":3})",
          R"("name":"humongous regions","pid":1,"ts":7000.0,"args":{"count":2})",
          R"("name":"fragmentation","pid":1,"ts":7000.0,"args":{"value":0.25})",
          R"("name":"Concurrent Mark","pid":1,"tid":100,"ts":1000.0,"dur":3000.0,"args":{"cpu_ms":2.0})",
          R"("name":"Concurrent Sweep","pid":1,"tid":100,)",
          R"("name":"stall","pid":1,"tid":3000,"ts":1000.0)",
          R"("name":"stall","pid":1,"tid":3001,"ts":2000.0)",  // it overlaps the first
      }) {
    EXPECT_THAT(out.str(), HasSubstr(event));
  }
}

TEST(Page, OfAnExperimentOpensWithEveryKindOfFailure) {
  std::vector<gclab::Run> runs(5, run_with_pauses(1));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].trial.emplace();
    runs[i].trial->contender = "parallel";
    runs[i].trial->heap_bytes = (1 + i) * MB;
  }
  runs[0].status = runs[1].status = RunStatus::out_of_memory;
  runs[2].status = RunStatus::timed_out;
  runs[3].out_of_memory = true;
  const std::string page = page_of(runs);
  EXPECT_THAT(page, HasSubstr("under parallel in 1.0 MB, 2.0 MB: out of memory."));
  EXPECT_THAT(page, HasSubstr("under parallel in 3.0 MB: timed out"));
  EXPECT_THAT(page, HasSubstr("under parallel in 4.0 MB: out of memory, but went on."));
}

TEST(Page, OfManyStallsStaysSmallAndKeepsTheLongest) {
  gclab::Run run = run_with_pauses(1);
  for (int i = 0; i < 300'000; ++i) run.stalls.push_back({1.0 * i, i == 123'456 ? 0.75 : 0.5});
  const std::string page = page_of({&run, 1});
  EXPECT_LT(page.size(), 2 * MB);
  EXPECT_NE(page.find(R"(["stall",123456.0,0.75])"), std::string::npos);
}

TEST(Page, LetsNoTextCloseItsScript) {
  gclab::Run run = run_with_pauses(1);
  run.workload = run.pauses[0].cause = "</script><!--@SCRIPTS@\xff";
  const std::string page = page_of({&run, 1});
  EXPECT_EQ(page.find("<!--"), std::string::npos);
  EXPECT_NE(page.find(R"(\u003c/script>\u003c!--@SCRIPTS@)"), std::string::npos);
}

TEST(Page, ShowsTheWaitForMutatorsAsAPhase) {
  gclab::Run run = run_with_pauses(2);
  run.pauses[0].safepoint_ms = run.pauses[1].safepoint_ms = 0.5;
  const std::string page = page_of({&run, 1});
  EXPECT_NE(page.find(R"([["safepoint",0.0,0.5],["copy",0.5,1.5]])"), std::string::npos);
  EXPECT_NE(page.find(R"([["young","safepoint",1.0],["young","copy",3.0]])"), std::string::npos);
}

TEST(Page, OfALongRunStaysSmallAndKeepsItsWorstPauses) {
  gclab::Run run = run_with_pauses(60'000);
  for (std::size_t i = 0; i < 100; ++i) run.pauses[31'000 + i].duration_ms = 7;
  const std::string page = page_of({&run, 1});
  EXPECT_LT(page.size(), 6 * MB);
  std::size_t at = 0;
  for (std::size_t i = 31'000; i < 31'100; ++i) {
    at = page.find("{\"number\":" + std::to_string(i) + ',', at);
    ASSERT_NE(at, std::string::npos) << i;
  }
}

TEST(Page, KeepsTheLongestStopThoughItsCollectionsAreShort) {
  gclab::Run run = run_with_pauses(20'000);
  for (std::size_t i = 12'000; i < 12'003; ++i) {
    run.pauses[i].stop = 12'000;
    run.pauses[i].duration_ms = 1;
  }
  const std::string page = page_of({&run, 1});
  EXPECT_NE(page.find(R"("longest":12000,)"), std::string::npos);
  EXPECT_NE(page.find(R"("stop":{"count":3,"start":120005.0,"duration":3.0})"), std::string::npos);
}

TEST(Page, OfALogWithoutItsPausesDoesNotSayThatThereWereNone) {
  gclab::Run run;
  run.log.emplace().caveats = {"The log does not show pauses."};
  const std::string page = page_of({&run, 1});
  EXPECT_NE(page.find(R"("warnings":["The log does not show pauses."])"), std::string::npos);
  EXPECT_EQ(page.find("never paused"), std::string::npos);
}

TEST(Figures, HaveTheirTitlesUnitsAndAllTheirData) {
  const gclab::Run run = run_with_pauses(1000);
  const auto files = figure_files({&run, 1});
  const std::string& figure = files.at("trees-under-parallel-pauses.svg");
  for (const char* text : {">Pauses<", ">trees under parallel<", ">Duration (ms)<", ">Time (s)<"}) {
    EXPECT_NE(figure.find(text), std::string::npos) << text;
  }
  const std::string& data = files.at("trees-under-parallel-pauses.csv");
  EXPECT_EQ(std::ranges::count(data, '\n'), 1 + 1000);
  EXPECT_THAT(data, testing::StartsWith("Series,Name,Time (s),\"Time (s), end\",Duration (ms)\n"
                                        "young,#0 Pause Young,0.005,0.007,2\n"));
}

TEST(Figures, KeepNamesAsText) {
  gclab::Run run = run_with_pauses(2);
  run.workload = "../<a>\x01\xff";
  for (Pause& pause : run.pauses) pause.before[0].name = pause.after[0].name = "=1+1";
  const auto files = figure_files({&run, 1});
  EXPECT_THAT(files.at("a-under-parallel-occupancy-of-each-space.svg"),
              HasSubstr("&lt;a&gt;\uFFFD\uFFFD under"));
  EXPECT_THAT(files.at("a-under-parallel-occupancy-of-each-space.csv"), HasSubstr("\n'=1+1,"));
}

TEST(Page, OfManyConfigurationsStaysSmall) {
  std::vector<gclab::Run> runs(3000, run_with_pauses(10));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].trial.emplace();
    runs[i].trial->contender = i % 2 == 0 ? "serial" : "parallel";
    runs[i].trial->heap_bytes = (1 + i / 2) * MB;
  }
  const std::string page = page_of(runs);
  EXPECT_LT(page.size(), 6 * MB);
  EXPECT_NE(page.find("cover the first 300 configurations"), std::string::npos);
}

}  // namespace
}  // namespace gclab
