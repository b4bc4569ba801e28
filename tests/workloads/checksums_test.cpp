// Each workload gives its Java twin's checksum, whatever collects it.
#include "support/checksums.hpp"

#include <gtest/gtest.h>

#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

// The table has a small and a middling run of each workload, and then two with several mutators.
bool is_small(std::size_t row) { return row < 18 && row % 2 == 0; }
bool has_several_mutators(std::size_t row) { return row == 18 || row == 19; }

class Checksums : public ::testing::TestWithParam<std::string> {};

// Sanitizers are slow, and most of what they can find needs several workers.
INSTANTIATE_TEST_SUITE_P(Workloads, Checksums,
                         ::testing::ValuesIn(std::vector(collectors_and_threads.begin(),
                                                         sanitized_build
                                                             ? collectors_and_threads.begin() + 1
                                                             : collectors_and_threads.end())));

TEST_P(Checksums, HoldInTheDefaultHeap) {
  const std::vector<KnownRun> runs = known_runs();
  ASSERT_EQ(runs.size(), 29);
  std::size_t pauses = 0;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    if (runs[row].words.empty() || (sanitized_build && !is_small(row))) continue;
    const Replay replay(runs[row], GetParam());
    EXPECT_EQ(replay.checksum, runs[row].checksum) << runs[row].line;
    pauses += replay.pauses;
  }
  EXPECT_GT(pauses, 0);
}

TEST_P(Checksums, HoldUnderTheVerifierInATightHeapWithEitherBarrier) {
  const std::vector<KnownRun> runs = known_runs();
  for (const std::string barrier : {"slot-log", "card-table"}) {
    const std::string flags = GetParam() + " --barrier=" + barrier +
                              " --verify --space-alignment=64k -Xms2m -Xmx8m -XX:MaxNewSize=1m"
                              " -XX:-UseGCOverheadLimit -XX:+PromotionFailureALot"
                              " -XX:PromotionFailureALotCount=100";
    std::size_t promotion_failures = 0;
    for (std::size_t row = 0; row < runs.size(); ++row) {
      if (!is_small(row)) continue;
      const Replay replay(runs[row], flags);
      EXPECT_EQ(replay.checksum, runs[row].checksum) << runs[row].line << " " << barrier;
      promotion_failures += replay.promotion_failures;
    }
    EXPECT_GT(promotion_failures, 0);
  }
}

TEST(ChecksumsOfThePrograms, HoldWhenEveryAllocationMovesTheHeap) {
  const std::vector<KnownRun> runs{{"", 0, "dictionary", {"words=20", "ops=200"}},
                                   {"", 0, "compiler", {"functions=2", "ops=8"}},
                                   {"", 0, "index", {"documents=2", "ops=4"}}};
  for (const KnownRun& run : runs) {
    const Replay moved(run, "--collector=serial --collect-every=1 -XX:+VerifyBeforeGC");
    EXPECT_EQ(moved.checksum, Replay(run, "--collector=serial").checksum) << run.workload;
    EXPECT_GT(moved.pauses, 1000);
  }
}

TEST(ChecksumsOfSeveralMutators, HoldUnderTheVerifierWithEitherBarrier) {
  const std::vector<KnownRun> runs = known_runs();
  for (std::size_t row = 0; row < runs.size(); ++row) {
    if (!has_several_mutators(row)) continue;
    const std::string barrier = row % 2 == 0 ? "slot-log" : "card-table";
    const Replay replay(runs[row],
                        "-XX:+VerifyAfterGC -XX:ParallelGCThreads=3 --barrier=" + barrier);
    EXPECT_EQ(replay.checksum, runs[row].checksum) << runs[row].line;
    EXPECT_GT(replay.pauses, 0);
  }
}

}  // namespace
}  // namespace gclab
