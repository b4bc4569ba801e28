// What the reader makes of single lines and collections.
#include <gclab/bench/gc_log.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

#include "bench/logs.hpp"

namespace gclab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

TEST(GcLog, ReadsAllThatAUnifiedCollectionTells) {
  const GcLog log = read_log(R"([0.010s][info][gc] Using Serial
[0.011s][info][gc,init] CPUs: 8 total, 4 available
[0.059s][info][gc,start    ] GC(0) Pause Young (Allocation Failure)
[0.065s][debug][gc,age] GC(0) Desired survivor size 524288 bytes, new threshold 2 (max threshold 15)
[0.065s][trace][gc,age] GC(0) - age   2:     458752 bytes,     458752 total
[0.065s][info][gc,heap     ] GC(0) DefNew: 7127K(9216K)->448K(9216K) Eden: 7127K(8192K)->0K(8192K) From: 0K(1024K)->448K(1024K)
[0.065s][info][gc,heap     ] GC(0) Tenured: 0K(10240K)->6144K(10240K)
[0.065s][info][gc          ] GC(0) Pause Young (Allocation Failure) 6M->6M(19M) 6.000ms
[0.065s][info][gc,cpu      ] GC(0) User=0.02s Sys=0.01s Real=0.01s
[0.065s][info][safepoint] Safepoint "GenCollect", Time since last: 5 ns, Reaching safepoint: 250000 ns
[0.090s][info][gc,phases   ] GC(1) Phase 1: Mark live objects 2.500ms
[0.095s][info][gc          ] GC(1) Pause Full (System.gc()) 8M->2M(19M) 7.000ms
)");
  const gclab::Run& run = log.run;
  EXPECT_EQ(log.skipped_lines, 0U);
  EXPECT_EQ(run.collector, "java-serial");
  EXPECT_EQ(run.machine.cores, 4U);
  EXPECT_EQ(run.wall_ms, 95);
  ASSERT_EQ(run.pauses.size(), 2U);
  const Pause& young = run.pauses[0];
  EXPECT_EQ(young.start_ms, 59);
  EXPECT_EQ(young.safepoint_ms, 0.25);
  EXPECT_EQ(young.user_ms + young.system_ms, 30);
  EXPECT_EQ(young.promoted_bytes, 6 * MB);
  EXPECT_THAT(young.after, ElementsAre(FieldsAre("eden", 0, 8 * MB, 0),
                                       FieldsAre("survivor", 448 * KB, 1 * MB, 0),
                                       FieldsAre("old", 6 * MB, 10 * MB, 0)));
  ASSERT_TRUE(young.tenuring);
  EXPECT_THAT(*young.tenuring, FieldsAre(ElementsAre(0, 0, 458752), 524288, 2, 15));
  EXPECT_EQ(run.pauses[1].cause, "System.gc()");
  EXPECT_THAT(run.pauses[1].phases, ElementsAre(FieldsAre("Phase 1: Mark live objects", 88, 2.5)));
}

TEST(GcLog, ReadsAYoungCollectionThatTurnsFullAroundAHistogram) {
  const gclab::Run run =
      read_log(
          "1,500: #3: [GC (Allocation Failure) 1,500: [DefNew (promotion failed) : 90K->95K(100K), "
          "0,0020000 secs]1,502: [Class Histogram (before full gc): \r\n"
          "------\r\n   1:  10  240  [B\r\n[GC monitor] 5K of work\r\n, 0,0010000 secs]\r\n"
          "[Tenured: 200K->120K(200K), 0,0050000 secs] 240K->130K(300K), "
          "[Metaspace: 7K->6K(9K)], 0,0090000 secs")
          .run;
  ASSERT_EQ(run.pauses.size(), 1U);
  const Pause& pause = run.pauses[0];
  EXPECT_EQ(pause.kind, PauseKind::full);
  EXPECT_EQ(pause.start_ms, 1500);
  EXPECT_EQ(pause.duration_ms, 9);
  EXPECT_TRUE(pause.promotion_failed);
  EXPECT_THAT(pause.before, ElementsAre(FieldsAre("young", 90 * KB, 100 * KB, 0),
                                        FieldsAre("old", 150 * KB, 200 * KB, 0)));
  EXPECT_EQ(total_used(pause.after), 130 * KB);
  EXPECT_EQ(pause.metadata_after->used, 6 * KB);
}

TEST(GcLog, TakesTimeFromAnyDecorator) {
  const std::pair<std::string, std::string> stamps[] = {
      {"[1.000s]", "[3.000s]"},
      {"[1798879414631ms][1000000000ns][host][7]", "[1798879416631ms][3000000000ns][host][7]"},
      {"[1000ms][753945438441ns]", "[3000ms][755945438441ns]"},
      {"[2026-12-31T23:59:59.000+0000]", "[2027-01-01T01:00:01.000+0100]"},
      {"no newline[1.000s][gc]", "web | [3.000s][gc]"}};
  for (const auto& [first, second] : stamps) {
    std::string log = first + " GC(0) Pause Young (Ergonomics) 6M->1M(9M) 5.000ms\n";
    log += second + " GC(1) Pause Young (Ergonomics) 6M->1M(9M) 5.000ms\n";
    const gclab::Run run = read_log(log).run;
    ASSERT_EQ(run.pauses.size(), 2U) << first;
    EXPECT_NEAR(run.pauses[1].start_ms - run.pauses[0].start_ms, 2000, 0.01) << first;
    EXPECT_LE(run.wall_ms, 3000) << first;
  }
  EXPECT_FALSE(read_log("GC(0) Pause Young (Ergonomics) 6M->1M(9M) 5.0ms").run.has_instants);
}

TEST(GcLog, LaysRestartsEndToEnd) {
  const std::string one =
      "\xEF\xBB\xBF"
      "0.100: [GC 9K->1K(20K), 0.001 secs]\n"
      "2.000: [GC 9K->1K(20K), 0.001 secs]\n";
  const GcLog log = read_log(one + one);
  EXPECT_EQ(log.run.wall_ms, 2 * 2001);
  EXPECT_THAT(log.notes, Contains(HasSubstr("starts again 1 time")));
}

TEST(GcLog, CountsACollectionOnlyOnceItsDurationAndUnitAreComplete) {
  for (const std::string line :
       {"[GC (Allocation Failure) [DefNew: 68K->2K(92K), 0.005 secs] 68K->64K(194K), 0.006 secs",
        "[0.065s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->6M(19M) 5.894ms"}) {
    for (std::size_t length = 0; length <= line.size(); ++length) {
      EXPECT_EQ(
          read_log("[GC 9K->1K(20K), 0.001 secs]\n" + line.substr(0, length)).run.pauses.size(),
          length == line.size() ? 2U : 1U);
    }
  }
}

TEST(GcLog, CountsTheLinesItSkips) {
  const GcLog log = read_log(
      "[main] no Full GC here\n[GC 9K->1K(20K), 0.001 secs]\n\n"
      "java.lang.OutOfMemoryError: Java heap space\n[Full GC [Tenured");
  EXPECT_EQ(log.notes.front(), "gc.log: skipped 3 of 5 lines.");
  EXPECT_TRUE(log.run.out_of_memory);
  EXPECT_FALSE(
      read_log("Using Serial\n 45:  8  256  java.lang.OutOfMemoryError").run.out_of_memory);
}

TEST(GcLog, TellsTheProgramsOutputFromTheJvmsWhereTheyShareALine) {
  const GcLog log = read_log(
      "[GC-monitor] idle, 9.0 secs\n[GCwriting\n 9K->1K(20K), 0.001 secs]\n"
      "50% doneGC(1) Pause Young (Allocation Failure) 6M->6M(19M) 2.000ms\n");
  EXPECT_EQ(summarise(log.run).stops.total_ms, 3);
  EXPECT_EQ(log.skipped_lines, 1U);
}

TEST(GcLog, RefusesWhatItCannotRead) {
  expect_log_refused("", "is no GC log");
  expect_log_refused("[main] INFO started\n[0.1s][info][os] CPUs: 2 total, 2", "is no GC log");
  expect_log_refused("GC(0) Tenured: 0K->1K(9K)\nGC(1) Tenured: 1K->2K(9K)", "not how long");
  expect_log_refused("<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\">", "OpenJ9");
  expect_log_refused("Using Serial\nGC(0) Pause Young (Ergonomics) 6M->1", "cut off");
  expect_log_refused("Using Serial\n" + std::string(MB + 1, 'x') + "\n", "1 MB (line 2)");
  EXPECT_EQ(read_log("Using Serial\n" + std::string(MB, 'x') + "\r\n").skipped_lines, 1U);
}

TEST(GcLog, ReadsG1sRegionsAndCycles) {
  const gclab::Run run = read_log(R"([0.1s] Using G1
[0.2s] GC(0) Eden regions: 6->0(5)
[0.2s] GC(0) Survivor regions: 0->1(2)
[0.2s] GC(0) Old regions: 10->12
[0.2s] GC(0) Pause Young (Prepare Mixed) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 31M->26M(64M) 1.000ms
[0.2s] GC(1) Concurrent Mark Cycle
[0.3s] GC(1) Concurrent Mark From Roots 90.000ms
[0.3s] GC(1) Pause Remark 30M->28M(64M) 2.000ms
[0.3s] GC(1) Concurrent Mark 100.000ms
[0.4s] GC(1) Concurrent Mark Cycle 200.000ms
[0.5s] GC(2) Pause Young (Mixed) (G1 Evacuation Pause) 40M->20M(64M) 8.000ms
[0.6s] GC(3) Concurrent Undo Cycle 5.000ms
)")
                             .run;
  EXPECT_EQ(run.collector, "java-g1");
  ASSERT_EQ(run.pauses.size(), 3U);
  const Pause& young = run.pauses[0];
  EXPECT_EQ(young.name, "Pause Young (Prepare Mixed)");
  EXPECT_EQ(young.cause, "G1 Evacuation Pause");
  EXPECT_TRUE(young.promotion_failed);
  EXPECT_THAT(young.regions_after, Contains(FieldsAre("old", 12)));
  EXPECT_THAT(young.after, ElementsAre(FieldsAre("eden", 0, 10 * MB, 0),
                                       FieldsAre("survivor", 2 * MB, 4 * MB, 0),
                                       FieldsAre("old", 24 * MB, 50 * MB, 0)));
  EXPECT_EQ(run.pauses[1].kind, PauseKind::cycle);
  EXPECT_EQ(run.pauses[1].after.back().used, 22 * MB);
  EXPECT_EQ(run.pauses[2].kind, PauseKind::mixed);
  EXPECT_THAT(run.concurrent, ElementsAre(FieldsAre("Concurrent Mark", 200, 100, 0),
                                          FieldsAre("Concurrent Undo Cycle", 595, 5, 0)));
}

TEST(GcLog, ReadsTheOlderFormsOfG1AndShenandoah) {
  const gclab::Run g1 = read_log(R"(1.000: [GC pause (young) (initial-mark), 0.00100000 secs]
   [ 8192K->1024K(20M)]
2.000: [GC pause (partial) (to-space overflow) 19M->18M(20M), 0.0020000 secs]
[3.000s] GC(2) Pause Initial Mark (G1 Evacuation Pause) 9M->2M(20M) 1.000ms
)")
                            .run;
  ASSERT_EQ(g1.pauses.size(), 3U);
  EXPECT_EQ(total_used(g1.pauses[0].after), 1 * MB);
  EXPECT_EQ(g1.pauses[1].kind, PauseKind::mixed);
  EXPECT_TRUE(g1.pauses[1].promotion_failed);
  EXPECT_EQ(g1.pauses[2].name, g1.pauses[0].name);

  const gclab::Run shenandoah = read_log(R"(1.000: [Pause Init Mark, start]
1.000: [Pause Init Mark, 0.250 ms]
1.001: [Concurrent marking 10M->11M(64M), 5.000 ms]
1.100: [Pause Degenerated GC (Mark) 60M->30M(64M), 20.000 ms]
)")
                                    .run;
  EXPECT_EQ(shenandoah.collector, "java-shenandoah");
  EXPECT_EQ(summarise(shenandoah).stops.total_ms, 20.25);
  EXPECT_EQ(shenandoah.concurrent.size(), 1U);
}

TEST(GcLog, ReadsZgcsStallsAndLiveData) {
  const gclab::Run run = read_log(recorded_log("concurrent/jdk17-zgc-allocation-stalls.log")).run;
  EXPECT_EQ(run.stalls.size(), 119U + 4);
  EXPECT_EQ(run.max_heap_bytes, 128 * MB);
  EXPECT_EQ(run.pauses.at(0).cause, "System.gc()");
  EXPECT_THAT(run.pauses.at(0).after, ElementsAre(FieldsAre("heap", 4 * MB, 128 * MB, 0)));
  EXPECT_EQ(run.log->cycles.size(), 11U);
}

TEST(GcLog, CountsWaitsForSafepointsInThroughputButNotInPauses) {
  const gclab::Run run = read_log(R"(
0.400: [GC 9K->1K(20K), 0.100 secs]
0.500: Total time for which application threads were stopped: 0.4 seconds, Stopping threads took: 0.3 seconds
1.000: Total time for which application threads were stopped: 0.25 seconds, Stopping threads took: 0.2 seconds
)")
                             .run;
  EXPECT_EQ(summarise(run).stops.total_ms, 100);
  EXPECT_NEAR(summarise(run).throughput.value_or(0), 0.4, 1e-9);
  EXPECT_NEAR(run.log->other_stops_ms, 50, 1e-9);
}

}  // namespace
}  // namespace gclab
