// The text of the trace and of the page. tests/browser/ runs the page.
#include <gclab/bench/html_report.hpp>
#include <gclab/bench/trace.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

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
           R"("name":"Pause Young","pid":1,"tid":1,"ts":5000,"dur":2000)",
           R"("name":"copy","pid":1,"tid":2,"ts":5500,"dur":1500)",
           R"("name":"stealing","pid":1,"tid":1001,"ts":6000,"dur":250)",
           R"("name":"stopped","pid":1,"tid":2001,"ts":5000,"dur":2000)",
           R"("name":"running","pid":1,"tid":2001,"ts":7000,"dur":3000)",
           R"("name":"eden","pid":1,"ts":5000,"args":{"bytes":1048576})",
       }) {
    EXPECT_THAT(out.str(), HasSubstr(event));
  }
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
  EXPECT_NE(page.find(R"([["safepoint",0,0.5],["copy",0.5,1.5]])"), std::string::npos);
  EXPECT_NE(page.find(R"([["young","safepoint",1],["young","copy",3]])"), std::string::npos);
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
