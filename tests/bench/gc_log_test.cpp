#include <gclab/bench/gc_log.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <sstream>

#include <gclab/bench/files.hpp>
#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/inputs.hpp"

namespace gclab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

GcLog read_log(const std::string& text, LogCollectors accepted = {}) {
  std::istringstream in(text);
  return read_gc_log(in, "gc.log", accepted);
}

void expect_log_refused(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { read_log(text); }, ThrowsMessage<BadInput>(HasSubstr(message)))
      << text.substr(0, 100);
}

const std::string recorded_logs = GCLAB_SOURCE_DIR "/tests/data/gc-logs/";
const std::string public_logs = GCLAB_SOURCE_DIR "/../shared/gc-logs/";

// Returns the number of logs.
int expect_totals_in(const std::string& folder) {
  std::istringstream lines(read_file(folder + "expected.json"));
  int checked = 0;
  for (std::string line; std::getline(lines, line);) {
    char name[100];
    std::size_t young = 0;
    std::size_t full = 0;
    double total_ms = 0;
    double max_ms = 0;
    if (std::sscanf(line.c_str(),
                    R"( "%99[^"]": {"young": %zu, "full": %zu, "total_ms": %lf, "max_ms": %lf)",
                    name, &young, &full, &total_ms, &max_ms) != 5) {
      continue;
    }
    SCOPED_TRACE(name);
    const RunSummary summary = summarise(read_log(read_file(folder + name)).run);
    EXPECT_EQ(summary.young.count, young);
    EXPECT_EQ(summary.full.count, full);
    EXPECT_NEAR(summary.stops.total_ms, total_ms, 0.01);
    EXPECT_NEAR(summary.stops.max_ms, max_ms, 0.01);
    ++checked;
  }
  return checked;
}

TEST(RecordedLogs, GiveTheExpectedTotals) { EXPECT_EQ(expect_totals_in(recorded_logs), 10); }

TEST(PublicLogs, GiveTheExpectedTotals) {
  if (!std::filesystem::exists(public_logs)) GTEST_SKIP() << public_logs << " is absent";
  EXPECT_GE(expect_totals_in(public_logs), 22);
}

TEST(RecordedLogs, AreRefusedIfMostCollectionsAreUnreadable) {
  for (const char* name : {"as-they-arrive/folded.log", "as-they-arrive/html-escaped.log"}) {
    const std::string text = read_file(recorded_logs + name);
    expect_log_refused(text, "cannot be read, and 0 that can");
    expect_log_refused("[GC 9K->1K(20K), 0.001 secs]\n" + text, "cannot be read, and 1 that can");
  }
  expect_log_refused("Using Serial\nGC(0) Pause Young (Ergonomics) 6M-&gt;1M(9M) 5.0ms", "escaped");
  expect_log_refused("Using Serial\nGC&#40;0&#41; Pause Young 6M->1M(9M) 5.0ms", "escaped");
  expect_log_refused(read_file(recorded_logs + "README.md"), "is no GC log");
}

TEST(RecordedLogs, ShowTheirLeaksAndNoOthers) {
  const auto findings_of = [](const char* name) {
    return diagnose(read_log(read_file(recorded_logs + name)).run);
  };
  for (const char* name :
       {"jdk25-serial-leak-program-output.log", "jdk8-serial-heap-at-gc-truncated.log"}) {
    EXPECT_THAT(findings_of(name), Contains(testing::Field(&Finding::id, "leak"))) << name;
    EXPECT_THAT(findings_of(name), Contains(testing::Field(&Finding::id, "thrashing")));
  }
  for (const char* name : {"jdk17-serial-age-safepoint.log", "jdk25-parallel-crlf-comma.log"}) {
    EXPECT_THAT(findings_of(name), Not(Contains(testing::Field(&Finding::id, "leak"))));
  }
}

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
  expect_log_refused("[GC pause (young) 7168K->2592K(49152K), 0.004 secs]", "G1");
  expect_log_refused("[GC (CMS Initial Mark)  31743K(47552K), 0.001 secs]", "CMS");
  expect_log_refused("GC(4) Garbage Collection (Warmup) 44M(69%)->36M(56%)", "ZGC");
  expect_log_refused("GC(1) Pause Init Mark 0.016ms", "Shenandoah");
  expect_log_refused("Using Serial\n" + std::string(MB + 1, 'x') + "\n", "1 MB (line 2)");
  EXPECT_EQ(read_log("Using Serial\n" + std::string(MB, 'x') + "\r\n").skipped_lines, 1U);
}

TEST(GcLog, ReadsG1OnlyWhenAskedTo) {
  const std::string text = R"(Using G1
GC(0) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure) 9M->2M(64M) 1.000ms
GC(1) Concurrent Mark Cycle
GC(1) Pause Remark 30M->30M(64M) 2.000ms
GC(1) Pause Cleanup 30M->30M(64M) 2.000ms
GC(1) Concurrent Mark Cycle 50.000ms
GC(2) Pause Full (G1 Compaction Pause) 60M->20M(64M) 8.000ms
)";
  expect_log_refused(text, "G1");
  const gclab::Run run = read_log(text, LogCollectors::g1_too).run;
  EXPECT_EQ(run.collector, "java-g1");
  EXPECT_EQ(summarise(run).young.total_ms, 5);
  EXPECT_EQ(summarise(run).full.total_ms, 8);
  EXPECT_EQ(run.pauses.at(0).cause, "G1 Evacuation Pause");
}

TEST(GcLog, IsReadFromAStandardInputThatIsASocket) {
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const std::string_view line = "[GC 9K->1K(20K), 0.001 secs]\n";
  ASSERT_EQ(write(ends[1], line.data(), line.size()), std::ssize(line));
  close(ends[1]);
  const int standard_input = dup(STDIN_FILENO);
  dup2(ends[0], STDIN_FILENO);
  EXPECT_EQ(read_inputs(find_inputs({"-"})).runs.at(0).pauses.size(), 1U);
  dup2(standard_input, STDIN_FILENO);
  close(standard_input);
  close(ends[0]);
}

}  // namespace
}  // namespace gclab
