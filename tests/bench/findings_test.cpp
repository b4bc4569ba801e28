#include <gclab/bench/findings.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A run in a heap of 20 MB of eden and 100 MB of old, built a pause at a time.
class Findings : public testing::Test {
 protected:
  Pause& add(PauseKind kind, std::size_t old_after_mb, double gap_ms = 100) {
    Pause& pause = run_.pauses.emplace_back();
    pause.kind = kind;
    pause.cause = "Allocation Failure";
    pause.start_ms = now_ms_ + gap_ms;
    pause.duration_ms = 10;
    pause.before = {{"eden", 20 * MB, 20 * MB}, {"old", old_mb_ * MB, 100 * MB}};
    pause.after = {{"eden", 0, 20 * MB}, {"old", old_after_mb * MB, 100 * MB}};
    if (kind == PauseKind::young) pause.promoted_bytes = (old_after_mb - old_mb_) * MB;
    old_mb_ = old_after_mb;
    now_ms_ = pause.start_ms + pause.duration_ms;
    return pause;
  }

  void add_fulls(std::initializer_list<std::size_t> live_mb, double gap_ms = 100) {
    for (const std::size_t each : live_mb) add(PauseKind::full, each, gap_ms);
  }

  std::vector<std::string> ids() const {
    std::vector<std::string> found;
    for (const Finding& finding : diagnose(run_)) found.push_back(finding.id);
    return found;
  }

  std::string evidence() const { return diagnose(run_).at(0).evidence; }

  gclab::Run run_;

 private:
  std::size_t old_mb_ = 0;
  double now_ms_ = 0;
};

TEST_F(Findings, AreNoneForAProgramThatWarmsUpAndHoldsSteady) {
  EXPECT_THAT(ids(), IsEmpty());
  run_.allocated_bytes = 10 * GB;
  add_fulls({5, 20, 40, 41, 39, 60, 40, 42, 41, 40, 43, 55});
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(Findings, SeeALeakThroughNoise) {
  add_fulls({10, 25, 18, 22, 40, 30, 35, 41});
  EXPECT_THAT(ids(), IsEmpty()) << "it keeps much of what it allocates, as a compiler does";
  run_.allocated_bytes = 10 * GB;
  EXPECT_THAT(ids(), ElementsAre("leak"));
  EXPECT_THAT(diagnose(run_).at(0).pauses, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(evidence(), HasSubstr("8 collections"));
  EXPECT_THAT(evidence(), HasSubstr("from 10.0 MB to 41.0 MB, of 120.0 MB"));
  run_.max_heap_bytes = 4 * GB;
  EXPECT_THAT(ids(), IsEmpty()) << "the maximum is far off";
}

TEST_F(Findings, SeeNoLeakInBlocksThatFragment) {
  run_.allocated_bytes = 10 * GB;
  add_fulls({47, 50, 52, 54, 56, 58, 59, 60});
  EXPECT_THAT(ids(), ElementsAre("leak"));
  run_.collector = "boehm";
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(Findings, SeeALeakThatRunsOutOfMemoryAfterFewFullCollections) {
  for (const std::size_t old_mb : {20, 40, 60, 80, 100}) add(PauseKind::young, old_mb);
  add_fulls({100, 100, 1});
  EXPECT_THAT(ids(), IsEmpty());
  run_.out_of_memory = true;
  EXPECT_THAT(ids(), ElementsAre("out-of-memory", "leak"));
}

TEST_F(Findings, CallAFullHeapThrashingOnlyIfPausesTakeOver) {
  add_fulls({95, 95, 95, 95, 95, 95});
  add(PauseKind::young, 96);
  add(PauseKind::full, 80);
  EXPECT_THAT(ids(), IsEmpty());
  add_fulls({95, 95, 95, 95, 95, 95}, 1);
  EXPECT_THAT(ids(), ElementsAre("thrashing"));
  EXPECT_THAT(evidence(), HasSubstr("6 full collections in a row"));
}

TEST_F(Findings, SeeThrashingThroughYoungCollectionsThatFreeNothing) {
  for (int i = 0; i < 6; ++i) {
    add(PauseKind::young, 80, 1);
    add(PauseKind::full, 80, 0);
  }
  run_.pauses.erase(run_.pauses.begin());
  EXPECT_THAT(ids(), IsEmpty());
  for (Pause& pause : run_.pauses) {
    if (pause.kind == PauseKind::young) pause.after = pause.before;
  }
  EXPECT_THAT(ids(), ElementsAre("thrashing"));
}

TEST_F(Findings, ExpectNoYoungCollectionsOfAHeapWithoutGenerations) {
  add_fulls({60, 60, 60, 60, 60, 60}, 1);
  EXPECT_THAT(ids(), ElementsAre("thrashing"));
  for (Pause& pause : run_.pauses) {
    pause.before = pause.after = {{"blocks", 60 * MB, 100 * MB}, {"large", 0, 0}};
  }
  EXPECT_THAT(ids(), IsEmpty());
  for (Pause& pause : run_.pauses) pause.after[0].wasted = 30 * MB;
  EXPECT_THAT(ids(), ElementsAre("thrashing"));
}

TEST_F(Findings, CallPromotionPrematureOnlyIfItDiesSoon) {
  const auto cycle_around = [this](std::size_t live_mb) {
    run_.pauses.clear();
    for (int cycle = 0; cycle < 4; ++cycle) {
      add(PauseKind::full, live_mb);
      for (std::size_t i = 1; i <= 8; ++i) add(PauseKind::young, live_mb + 4 * i);
    }
  };
  run_.collector = "serial";
  cycle_around(60);
  EXPECT_THAT(ids(), IsEmpty());
  cycle_around(2);
  EXPECT_THAT(ids(), ElementsAre("premature-promotion"));
  run_.collector = "tempo";  // which has no flag that would help
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(Findings, NameTheCausesOfNeedlessFullCollections) {
  add(PauseKind::young, 5).cause = "System.gc()";
  add(PauseKind::full, 5).cause = "System.gc()";
  add(PauseKind::full, 5).cause = "Metadata GC Threshold";
  EXPECT_THAT(ids(), ElementsAre("explicit-full-gc", "metadata"));
  EXPECT_THAT(evidence(), HasSubstr("1 full collection, which took 10.0 ms, 33%"));
}

TEST_F(Findings, AdviseOneSetOfSizesWithinTheMaximumAndTheMachine) {
  run_.collector = "java-serial";
  for (int i = 0; i < 40; ++i) add(PauseKind::young, 10, 10).before[0].used = 2 * MB;
  ASSERT_THAT(ids(), ElementsAre("small-young"));
  const auto advice = [this] { return advised_flags(diagnose(run_)); };
  EXPECT_THAT(advice(), ElementsAre("-Xms576m", "-Xmx576m", "-Xmn512m"));
  std::ostringstream text;
  print_findings(text, diagnose(run_));
  EXPECT_THAT(text.str(), HasSubstr("-Xmn512m\nThe log does not tell -Xmx"));
  run_.max_heap_bytes = 400 * MB;
  EXPECT_THAT(advice(), ElementsAre("-Xms400m", "-Xmx400m", "-Xmn370m")) << "it may be 399m";
  run_.max_heap_bytes = 600 * MB;
  EXPECT_THAT(advice(), ElementsAre("-Xms576m", "-Xmx600m", "-Xmn512m"));
  run_.max_heap_bytes = GB;
  EXPECT_THAT(advice(), ElementsAre("-Xms576m", "-Xmn512m"));
  run_.max_heap_bytes = 120 * MB;
  run_.machine.memory_bytes = 256 * MB;
  EXPECT_THAT(advice(), ElementsAre("-Xms192m", "-Xmx192m", "-Xmn162m"));
  run_.collector = "immix";
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(Findings, BlameALogsPausesOnATightHeapOnlyIfItIsOne) {
  run_.collector = "java-serial";
  const auto cycle_around = [this](std::size_t live_mb) {
    run_.pauses.clear();
    for (int i = 0; i < 20; ++i) add(PauseKind::full, live_mb, 50);
    return ids();
  };
  EXPECT_THAT(cycle_around(30), IsEmpty());
  run_.log.emplace();
  run_.wall_ms = 1200;
  EXPECT_THAT(cycle_around(30), ElementsAre("low-throughput"));
  EXPECT_THAT(cycle_around(70), ElementsAre("tight-heap"));
}

TEST_F(Findings, NeedMoreOfACyclesUpperBoundToCallAHeapTight) {
  run_.collector = "java-g1";
  run_.log.emplace();
  const auto cycle_around = [this](std::size_t live_mb) {
    for (int i = 0; i < 4; ++i) {
      add(PauseKind::cycle, live_mb).name = "Pause Remark";
      add(PauseKind::mixed, live_mb);
    }
    return ids();
  };
  EXPECT_THAT(cycle_around(65), IsEmpty());
  EXPECT_THAT(cycle_around(90), ElementsAre("tight-heap"));
  EXPECT_THAT(diagnose(run_).at(0).remedy, HasSubstr("at most 90.0 MB"));
}

TEST_F(Findings, AdviseOnlyLargerRegions) {
  run_.collector = "java-g1";
  Pause& pause = add(PauseKind::young, 10);
  pause.cause = "G1 Humongous Allocation";
  pause.before[0] = {"eden", 16 * MB, 48 * MB};
  EXPECT_EQ(advised_flags(diagnose(run_)).back(), "-XX:G1HeapRegionSize=32m");
  pause.before[0] = {"eden", 32 * MB, 96 * MB};
  EXPECT_THAT(advised_flags(diagnose(run_)), testing::Each(testing::StartsWith("-Xm")));
}

TEST_F(Findings, KeepG1sConcurrentThreadsWithinItsParallelOnes) {
  run_.collector = "java-g1";
  run_.log.emplace();
  run_.gc_threads = 8;
  run_.machine.cores = 2;
  EXPECT_THAT(advised_flags(diagnose(run_)),
              ElementsAre("-XX:ParallelGCThreads=2", "-XX:ConcGCThreads=1"));
}

TEST_F(Findings, KnowThePermanentGenerationByItsCauseAlone) {
  add(PauseKind::full, 10).cause = "Permanent Generation Full";
  EXPECT_THAT(advised_flags(diagnose(run_)),
              ElementsAre("-XX:PermSize=256m", "-XX:MaxPermSize=256m"));
}

TEST_F(Findings, TellALongPauseFromOneThatWaitedForACore) {
  run_.log.emplace();
  Pause& pause = add(PauseKind::full, 5);
  pause.duration_ms = pause.user_ms = 403'000;
  EXPECT_THAT(ids(), ElementsAre("long-pause"));
  pause.user_ms = 900;
  EXPECT_THAT(ids(), ElementsAre("starved"));
  EXPECT_THAT(evidence(), HasSubstr("took 403.0 s and used 900.0 ms of CPU"));
  EXPECT_THAT(diagnose(run_).at(0).instants_ms, ElementsAre(100));
}

TEST_F(Findings, AdviseNoLargerHeapWhenOtherMemoryRanOut) {
  for (const std::size_t old_mb : {20, 40, 60, 80, 100, 100}) add(PauseKind::young, old_mb);
  add(PauseKind::full, 100).cause = "System.gc()";
  run_.out_of_memory = true;
  run_.log.emplace().exhausted =
      "Cannot reserve 8 bytes of direct buffer memory (allocated: 33554432, limit: 33554432)";
  EXPECT_THAT(ids(), ElementsAre("out-of-memory", "explicit-full-gc"));
  EXPECT_THAT(advised_flags(diagnose(run_)), ElementsAre("-XX:MaxDirectMemorySize=64m"));
}

TEST_F(Findings, NameTheMutatorThatWasSlowToStop) {
  add(PauseKind::young, 1).safepoint_ms = 2;
  EXPECT_THAT(ids(), IsEmpty());
  Pause& slow = add(PauseKind::young, 1);
  slow.duration_ms = 50;
  slow.safepoint_ms = 45;
  slow.workers.resize(1);
  EXPECT_THAT(ids(), IsEmpty());
  slow.last_to_stop = "mutator 3";
  EXPECT_THAT(ids(), ElementsAre("slow-safepoints"));
  EXPECT_THAT(evidence(), HasSubstr("45.0 ms for mutator 3"));
}

TEST_F(Findings, BlameImbalanceOnTheShapeWhereThievesFindNothing) {
  for (int i = 0; i < 5; ++i) add(PauseKind::young, 1).workers = {{50'000, 0, 9, 1, {}}, {}};
  EXPECT_THAT(diagnose(run_).at(0).remedy, HasSubstr("may hold the cores"));
  for (Pause& pause : run_.pauses) pause.workers[1].spans = {{WorkerSpan::State::stealing, 0, 1}};
  EXPECT_THAT(diagnose(run_).at(0).remedy, HasSubstr("The heap's shape is the cause"));
}

TEST_F(Findings, BlameImbalanceOnTheCoresWhereTheyAreTooFew) {
  run_.gc_threads = run_.machine.cores = 2;
  const auto share_out = [this](std::uint64_t first, std::uint64_t second) {
    for (Pause& pause : run_.pauses) pause.workers = {{first, 0, 9, 1, {}}, {second, 0, 7, 3, {}}};
    return ids();
  };
  for (int i = 0; i < 5; ++i) add(PauseKind::young, 1);
  EXPECT_THAT(share_out(50'000, 30'000), IsEmpty());
  EXPECT_THAT(share_out(2, 0), IsEmpty());
  share_out(50'000, 100);
  EXPECT_THAT(ids(), ElementsAre("unbalanced-workers"));
  run_.machine.cores = 1;
  EXPECT_THAT(ids(), ElementsAre("too-many-threads"));

  std::ostringstream text;
  print_findings(text, diagnose(run_));
  EXPECT_THAT(text.str(), HasSubstr("cores [too-many-threads]\n  2 GC threads share 1 core,"));
}

}  // namespace
}  // namespace gclab
