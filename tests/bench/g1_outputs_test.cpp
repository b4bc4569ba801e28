// What a run under G1 leaves in its log, its result and its trace.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/run_json.hpp>
#include <gclab/heap/units.hpp>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

class G1Outputs : public InShell {
 protected:
  std::string run_mixed(const std::string& options) {
    return shell("gclab run " GCLAB_SOURCE_DIR "/examples/scenarios/g1-mixed.lua " + options)
        .output;
  }
};

TEST_F(G1Outputs, TheLogHasHotSpotsLinesForACycle) {
  const std::string log = run_mixed("'-Xlog:gc,gc+marking,gc+task,gc+heap+exit::none'");
  std::string pattern = "Concurrent Mark Cycle\n";
  for (const std::string line :
       {"Concurrent Clear Claimed Marks", "Concurrent Clear Claimed Marks .*ms",
        "Concurrent Scan Root Regions", "Concurrent Scan Root Regions .*ms", "Concurrent Mark",
        "Concurrent Mark From Roots", "Using [0-9]+ workers of [0-9]+ for marking",
        "Concurrent Mark From Roots .*ms", "Concurrent Preclean", "Concurrent Preclean .*ms",
        "Pause Remark 15M->15M.32M. .*ms", "Concurrent Mark .*ms",
        "Concurrent Rebuild Remembered Sets", "Concurrent Rebuild Remembered Sets .*ms",
        "Pause Cleanup .*ms", "Concurrent Cleanup for Next Mark",
        "Concurrent Cleanup for Next Mark .*ms", "Concurrent Mark Cycle .*ms"})
    pattern += "GC.6. " + line + "\n";
  EXPECT_THAT(log, testing::ContainsRegex(pattern));
  EXPECT_THAT(log,
              testing::ContainsRegex(
                  "garbage-first heap   total 32768K, used [0-9]+K .0x[0-9a-f]+, 0x[0-9a-f]+."));
}

TEST_F(G1Outputs, TheLogAnnouncesEachAttemptAtCompaction) {
  EXPECT_THAT(shell("gclab run " GCLAB_SOURCE_DIR "/examples/scenarios/fill-up.lua "
                    "--collector g1 -Xlog:gc+ergo::none")
                  .output,
              testing::HasSubstr("Attempting full compaction\n"
                                 "Attempting maximum full compaction clearing soft references\n"));
}

TEST_F(G1Outputs, EachLogReadsBackWithItsMixedPauses) {
  for (const std::string flags :
       {"-Xlog:gc:g1.log", "-Xloggc:g1.log",
        "-Xloggc:g1.log -XX:+PrintGCDetails -XX:+PrintTenuringDistribution"}) {
    run_mixed(flags);
    EXPECT_THAT(shell("gclab report g1.log").output,
                testing::HasSubstr("6 young, 1 full, 2 mixed, 1 Pause Cleanup, 1 Pause Remark"))
        << flags;
  }
}

TEST_F(G1Outputs, AFailureIsBlamedOnPromotionFailureALotOnlyIfThatCausedIt) {
  const std::string run = "gclab run " GCLAB_SOURCE_DIR
                          "/examples/scenarios/g1-exhausted.lua --explain "
                          "-XX:+PromotionFailureALot -XX:PromotionFailureALotInterval=";
  EXPECT_THAT(shell(run + "1").output, testing::HasSubstr("PromotionFailureALot allowed no more"));
  EXPECT_THAT(shell(run + "100").output, testing::HasSubstr("was copied, no region was free"));
}

TEST_F(G1Outputs, TheResultAndTheTraceHaveTheMapOfTheRegions) {
  const gclab::Run run = parse_run(run_mixed("--json - -XX:ParallelGCThreads=1"), "g1");
  const auto cleanup = std::ranges::find(run.pauses, "Pause Cleanup", &Pause::name);
  ASSERT_NE(cleanup, run.pauses.end());
  const RegionMap& map = cleanup->region_map;
  EXPECT_EQ(map.region_bytes, MB);
  // The full collection has left the four dense regions of young where they were.
  EXPECT_EQ(map.roles, "CCCCCCCCCCCC...............ECCCO");
  EXPECT_EQ(map.liveness, "22222222222200000000000000022222");
  EXPECT_THAT(run_mixed("--trace - -XX:ParallelGCThreads=1"), testing::HasSubstr(map.roles));
}

}  // namespace
}  // namespace gclab
