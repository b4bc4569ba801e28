// Logs of concurrent collectors, from a dialect and events alone. The expected lines have the forms
// that OpenJDK 8 and 17 print.
#include <string>

#include <gmock/gmock.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/units.hpp>

#include "jvm_logs/writer/log_writer.hpp"

namespace gclab {
namespace {

class Dialect : public testing::Test {
 protected:
  void open(const LogDialect& dialect, const std::string& flags) {
    Options options = parse_options("-Xmx64m " + flags);
    options.log_dialect = dialect;
    options.log_dialect.region_bytes = MB;
    const TextSink sink = [this](const std::string& lines) { text_ += lines; };
    log = options.unified_logs.empty()
              ? make_classic_log(options, {}, sink)
              : make_unified_log(options, options.unified_logs[0], {}, sink);
    written();
  }

  void run_phase(const ConcurrentPhase& phase) const {
    log->on_concurrent_phase_start(phase);
    log->on_concurrent_phase(phase);
  }

  std::string written() { return std::exchange(text_, {}); }

  static Pause pause(PauseKind kind, std::string name, double start_ms, std::string cause = "") {
    Pause made;
    made.kind = kind;
    made.name = std::move(name);
    made.cause = std::move(cause);
    made.start_ms = start_ms;
    made.duration_ms = 2;
    made.before = {{"eden", 6 * MB, 6 * MB}, {"survivor", 0, MB}, {"old", 8 * MB, 57 * MB}};
    made.after = {{"eden", 0, 3 * MB}, {"survivor", MB, MB}, {"old", 9 * MB, 60 * MB}};
    made.metadata_before = made.metadata_after = {"metadata", 2 * KB, MB};
    return made;
  }

  const std::string no_time = " [Times: user=0.00 sys=0.00, real=0.00 secs] \n";
  std::unique_ptr<LogWriter> log;

 private:
  std::string text_;
};

TEST_F(Dialect, G1YoungPause) {
  open(g1_dialect(), "-Xlog:gc*::tags");
  Pause young = pause(PauseKind::mixed, "Pause Young (Mixed)", 10, "G1 Evacuation Pause");
  young.promotion_failed = true;
  young.workers.resize(2);
  young.phases = {{"copy", 10, 1.5}};
  young.regions_before = {{"eden", 6}, {"survivor", 0}, {"old", 8}, {"humongous", 1}};
  young.regions_after = {{"eden", 0}, {"survivor", 1}, {"old", 9}, {"humongous", 0}};
  log->on_pause(young);
  EXPECT_EQ(written(),
            "[gc,start] GC(0) Pause Young (Mixed) (G1 Evacuation Pause)\n"
            "[gc,task ] GC(0) Using 2 workers of 2 for evacuation\n"
            "[gc      ] GC(0) To-space exhausted\n"
            "[gc,phases] GC(0)   Evacuate Collection Set: 1.5ms\n"
            "[gc,phases] GC(0)   Other: 0.5ms\n"
            "[gc,heap  ] GC(0) Eden regions: 6->0(3)\n"
            "[gc,heap  ] GC(0) Survivor regions: 0->1(1)\n"
            "[gc,heap  ] GC(0) Old regions: 8->9\n"
            "[gc,heap  ] GC(0) Archive regions: 0->0\n"
            "[gc,heap  ] GC(0) Humongous regions: 1->0\n"
            "[gc,metaspace] GC(0) Metaspace: 2K(1024K)->2K(1024K)\n"
            "[gc          ] GC(0) Pause Young (Mixed) (G1 Evacuation Pause) 14M->10M(64M) 2.000ms\n"
            "[gc,cpu      ] GC(0) User=0.00s Sys=0.00s Real=0.00s\n");
}

TEST_F(Dialect, AG1CycleHasANumberOfItsOwn) {
  open(g1_dialect(), "-Xlog:gc,gc+marking::none");
  log->on_concurrent_phase_start({"Concurrent Mark", 1});
  log->on_pause(pause(PauseKind::young, "Pause Young (Normal)", 2, "G1 Evacuation Pause"));
  log->on_pause(pause(PauseKind::cycle, "Pause Remark", 5));
  log->on_concurrent_phase({"Concurrent Mark", 1, 6});
  run_phase({"Concurrent Cleanup for Next Mark", 8, 1});
  run_phase({"Concurrent Cleanup for Next Mark", 20, 1});
  EXPECT_EQ(written(),
            "GC(0) Concurrent Mark Cycle\n"
            "GC(0) Concurrent Mark\n"
            "GC(1) Pause Young (Normal) (G1 Evacuation Pause) 14M->10M(64M) 2.000ms\n"
            "GC(0) Pause Remark 14M->10M(64M) 2.000ms\n"
            "GC(0) Concurrent Mark 6.000ms\n"
            "GC(0) Concurrent Cleanup for Next Mark\n"
            "GC(0) Concurrent Cleanup for Next Mark 1.000ms\n"
            "GC(0) Concurrent Mark Cycle 8.000ms\n"
            "GC(2) Concurrent Undo Cycle\n"
            "GC(2) Concurrent Cleanup for Next Mark\n"
            "GC(2) Concurrent Cleanup for Next Mark 1.000ms\n"
            "GC(2) Concurrent Undo Cycle 1.000ms\n");
}

TEST_F(Dialect, AFullPauseAbortsAG1Cycle) {
  open(g1_dialect(), "-Xlog:gc,gc+marking::none");
  log->on_concurrent_phase_start({"Concurrent Mark", 1});
  log->on_pause(pause(PauseKind::full, "Pause Full", 2, "System.gc()"));
  EXPECT_THAT(written(), testing::EndsWith("GC(1) Pause Full (System.gc()) 14M->10M(64M) 2.000ms\n"
                                           "GC(0) Concurrent Mark Abort\n"
                                           "GC(0) Concurrent Mark Cycle 3.000ms\n"));
  log->on_concurrent_phase({"Concurrent Mark", 1, 4});
  log->on_concurrent_phase_start({"Concurrent Mark", 9});
  EXPECT_EQ(written(),
            "GC(0) Concurrent Mark 4.000ms\nGC(2) Concurrent Mark Cycle\nGC(2) Concurrent Mark\n");
}

TEST_F(Dialect, G1InJdk8sBriefLog) {
  open(g1_dialect(), "-verbose:gc");
  Pause start = pause(PauseKind::young, "Pause Young (Concurrent Start)", 1, "G1 Evacuation Pause");
  start.promotion_failed = true;
  log->on_pause(start);
  run_phase({"Concurrent Mark From Roots", 3, 4});
  run_phase({"Concurrent Preclean", 7, 1});
  log->on_pause(pause(PauseKind::cycle, "Pause Remark", 8));
  log->on_pause(pause(PauseKind::cycle, "Pause Cleanup", 10));
  log->on_pause(pause(PauseKind::full, "Pause Full", 12, "System.gc()"));
  EXPECT_EQ(written(),
            "[GC pause (G1 Evacuation Pause) (young) (initial-mark)-- 14336K->10240K(65536K), "
            "0.0020000 secs]\n"
            "[GC concurrent-mark-start]\n"
            "[GC concurrent-mark-end, 0.0040000 secs]\n"
            "[GC remark, 0.0020000 secs]\n"
            "[GC cleanup 14336K->10240K(65536K), 0.0020000 secs]\n"
            "[Full GC (System.gc())  14336K->10240K(65536K), 0.0020000 secs]\n");
}

TEST_F(Dialect, G1InJdk8sDetailedLog) {
  open(g1_dialect(), "-XX:+PrintGCDetails");
  const std::string sizes =
      "   [Eden: 6144.0K(6144.0K)->0.0B(3072.0K) Survivors: 0.0B->1024.0K "
      "Heap: 14336.0K(65536.0K)->10240.0K(65536.0K)]";
  Pause mixed = pause(PauseKind::mixed, "Pause Young (Mixed)", 1, "G1 Evacuation Pause");
  mixed.promotion_failed = true;
  log->on_pause(mixed);
  EXPECT_EQ(written(),
            "[GC pause (G1 Evacuation Pause) (mixed) (to-space exhausted), 0.0020000 secs]\n" +
                sizes + "\n" + no_time);
  log->on_concurrent_phase_start({"Concurrent Scan Root Regions", 3});
  log->on_pause(pause(PauseKind::full, "Pause Full", 4, "System.gc()"));
  EXPECT_EQ(written(),
            "[GC concurrent-root-region-scan-start]\n"
            "[Full GC (System.gc())  14336K->10240K(65536K), 0.0020000 secs]\n" +
                sizes + ", [Metaspace: 2K->2K(1024K)]\n" + no_time +
                "[GC concurrent-mark-abort]\n");
}

TEST_F(Dialect, CmsCycle) {
  open(cms_dialect(), "-XX:+PrintGCDetails");
  log->on_pause(pause(PauseKind::cycle, "CMS Initial Mark", 1));
  EXPECT_EQ(written(),
            "[GC (CMS Initial Mark) [1 CMS-initial-mark: 9216K(61440K)] 10240K(65536K), "
            "0.0020000 secs]" +
                no_time);
  run_phase({"Concurrent Mark", 3, 4, 1});
  EXPECT_EQ(written(),
            "[CMS-concurrent-mark-start]\n[CMS-concurrent-mark: 0.001/0.004 secs]" + no_time);
  Pause remark = pause(PauseKind::cycle, "CMS Final Remark", 8);
  remark.phases = {{"rescan", 8, 1}};
  log->on_pause(remark);
  EXPECT_EQ(written(),
            "[GC (CMS Final Remark) [YG occupancy: 6144 K (7168 K)][Rescan (parallel) , 0.0010000 "
            "secs][1 CMS-remark: 9216K(61440K)] 10240K(65536K), 0.0020000 secs]" +
                no_time);
}

TEST_F(Dialect, OnlyAFullPauseDuringACmsCycleIsAConcurrentModeFailure) {
  open(cms_dialect(), "-XX:+PrintGCDetails");
  const Pause initial_mark = pause(PauseKind::cycle, "CMS Initial Mark", 1);
  Pause full = pause(PauseKind::full, "Pause Full", 5, "Allocation Failure");
  full.young_attempt = {YoungAttempt::Outcome::failed, 1, full.before};
  log->on_pause(initial_mark);
  log->on_pause(full);
  EXPECT_THAT(written(),
              testing::HasSubstr("[ParNew (promotion failed): 6144K->6144K(7168K), 0.0010000 secs]"
                                 "[CMS (concurrent mode failure): 8192K->9216K(61440K), "));
  log->on_pause(full);
  EXPECT_THAT(written(), testing::HasSubstr("[CMS: 8192K"));
  log->on_pause(initial_mark);
  run_phase({"Concurrent Reset", 3, 1});
  log->on_pause(full);
  EXPECT_THAT(written(), testing::HasSubstr("[CMS: 8192K"));
}

TEST_F(Dialect, TheDefaultKeepsACollectorsOwnNames) {
  open({}, "-Xlog:gc::none");
  log->on_pause(pause(PauseKind::cycle, "Pause Snapshot", 1));
  run_phase({"Concurrent Trace", 3, 4});
  log->on_stall({5, 3});
  log->on_pause(pause(PauseKind::cycle, "Pause Snapshot", 10));
  EXPECT_EQ(written(),
            "GC(0) Pause Snapshot 14M->10M(64M) 2.000ms\n"
            "GC(0) Concurrent Trace\n"
            "GC(0) Concurrent Trace 4.000ms\n"
            "Allocation Stall (mutator) 3.000ms\n"
            "GC(1) Pause Snapshot 14M->10M(64M) 2.000ms\n");
}

}  // namespace
}  // namespace gclab
