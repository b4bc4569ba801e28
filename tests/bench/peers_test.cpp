// The peers in gclab's own process, the twin of `shapes`, and the model of ideal tracing.
#include <gmock/gmock.h>

#include <gclab/bench/run_json.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/mutator.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>

#include "bench/in_shell.hpp"
#include "run/inspect/inspector.hpp"

namespace gclab {
namespace {

class RunsInShell : public InShell {
 protected:
  gclab::Run result_of(const std::string& words, int status = 0) const {
    const ProcessResult process = shell("gclab run --json - " + words);
    EXPECT_EQ(process.exit_status, status) << words << '\n' << process.errors;
    return parse_run(process.output, words);
  }
};

class InProcessPeers : public RunsInShell {
 protected:
  void SetUp() override {
    if (sanitized_build) GTEST_SKIP() << "neither peer runs under a sanitizer";
  }
};

TEST_F(InProcessPeers, AgreeWithTheCollectorsOnEveryWorkload) {
  const std::vector<std::string> works{
      "trees depth=12",
      "gcbench depth=10",
      "cache entries=5000 ops=200000",
      "trie levels=3 ops=60000",
      "queue length=5000 ops=400000",
      "synthetic live_kb=512 ops=300000 references=3 large_percent=20 large_kb=16",
      "server rate=1000000 requests=3000 sessions=2000",
      "graph vertices=5000 ops=200000"};
  for (const std::string& work : works) {
    const std::string words = work + " mutators=2 -Xmx24m --collector ";
    const auto expected = result_of(words + "parallel").checksum;
    const gclab::Run boehm = result_of(words + "boehm");
    EXPECT_EQ(boehm.checksum, expected) << work;
    if (work.starts_with("graph")) continue;
    EXPECT_EQ(result_of(words + "jemalloc").checksum, expected) << work;
  }
}

TEST_F(InProcessPeers, JemallocIsGivenBackWhatAWorkloadDrops) {
  for (const std::string work :
       {"trees depth=17", "gcbench depth=15", "cache entries=1000 ops=1000000",
        "trie levels=3 ops=400000", "queue length=1000 ops=3000000",
        "synthetic live_kb=512 ops=1500000 large_percent=50",
        "server rate=1000000 requests=10000 sessions=100"}) {
    const gclab::Run run = result_of(work + " --collector jemalloc");
    EXPECT_GT(run.allocated_bytes, 100 * MB) << work;
    EXPECT_LT(run.peak_resident_bytes, 50 * MB) << work;
    EXPECT_TRUE(run.pauses.empty());
  }
}

TEST_F(InProcessPeers, JemallocRefusesWhatItCannotRun) {
  const ProcessResult graph = shell("gclab run graph --collector jemalloc");
  EXPECT_EQ(graph.exit_status, 2);
  EXPECT_THAT(graph.errors, testing::HasSubstr("no single owner"));

  const ProcessResult shadowed =
      shell("LD_PRELOAD=libc.so.6:libstdc++.so.6 gclab run trees --collector jemalloc");
  EXPECT_EQ(shadowed.exit_status, 2);
  EXPECT_THAT(shadowed.errors, testing::HasSubstr("malloc is another library's"));

  EXPECT_THAT(why_jemalloc_is_missing(), testing::HasSubstr("not linked"));  // to these tests
}

TEST_F(InProcessPeers, BoehmKeepsToItsHeapAndRecordsItsPauses) {
  const gclab::Run run =
      result_of("trees depth=14 --collector boehm -Xmx8m -XX:ParallelGCThreads=3");
  EXPECT_EQ(run.gc_threads, 3);
  ASSERT_GE(run.pauses.size(), run.allocated_bytes.value_or(0) / (8 * MB));
  ASSERT_FALSE(run.pauses.empty());
  double end_ms = 0;
  for (const Pause& pause : run.pauses) {
    EXPECT_GE(pause.start_ms, end_ms);
    EXPECT_EQ(total_capacity(pause.after), 8 * MB);
    EXPECT_LT(total_used(pause.after), total_used(pause.before));
    end_ms = pause.start_ms + pause.duration_ms;
  }
}

TEST_F(InProcessPeers, BoehmRunsOutOfMemoryWithStatus3) {
  for (const std::string work : {"trees mutators=3", "cache", "server", "shapes shape=3"}) {
    EXPECT_EQ(result_of(work + " --collector boehm -Xmx8m", 3).status, RunStatus::out_of_memory);
  }
}

using ShapesTwin = RunsInShell;

TEST_F(ShapesTwin, AgreesAndKeepsItsOwnCollections) {
  if (shell("command -v javac").exit_status != 0) GTEST_SKIP() << "there is no JDK";
  const std::string work = "shapes shape=1 mb=2 dead=50 rounds=3 -Xms64m -Xmx64m --collector ";
  const gclab::Run java = result_of(work + "java-serial");
  EXPECT_EQ(java.checksum, result_of(work + "serial").checksum);
  EXPECT_EQ(java.pauses.size(), 3);
  EXPECT_EQ(result_of(work + "java-serial -XX:+DisableExplicitGC").pauses.size(), 0);
}

using IdealTracing = RunsInShell;

TEST_F(IdealTracing, AQueueFlattensAtOnceAndTreesDoNot) {
  const auto queue = result_of("queue length=5000 ops=100 --predict-speed-up").predicted_speed_up;
  const auto trees = result_of("trees depth=13 --predict-speed-up").predicted_speed_up;
  ASSERT_FALSE(queue.empty() || trees.empty());
  EXPECT_EQ(queue.back().workers, 256);
  EXPECT_NEAR(queue.back().speed_up, 2, 0.01);  // a cell, and the message of the one before
  // The top 8 levels take a step each, and the other 16,128 nodes keep all workers busy.
  EXPECT_NEAR(trees.back().speed_up, 16383.0 / (8 + 16128 / 256.0), 0.01);
}

TEST_F(IdealTracing, IsMadeOnlyWhenAskedForOrWhenThreadsAreSwept) {
  EXPECT_TRUE(result_of("trees depth=8").predicted_speed_up.empty());
  const std::string compare = "gclab compare trees depth=12 --collectors parallel --runs 2 ";
  const auto has_prediction = testing::HasSubstr("Predicted speed-up limit");
  EXPECT_THAT(shell(compare + "--out plain").output, testing::Not(has_prediction));
  EXPECT_THAT(shell(compare + "--out swept --threads 1,2").output, has_prediction);
}

TEST_F(IdealTracing, SlicesArraysAndCountsOnlyWhatIsStronglyReachable) {
  const auto heap = make_heap("-Xmx16m");
  Mutator mutator{*heap};
  std::vector<PredictedSpeedUp> points;
  const auto predict = [&] {
    mutator.inspect([&](const HeapView& view) { points = predict_speed_up(view); });
  };
  predict();
  EXPECT_TRUE(points.empty());

  const Root<Refs<>> array{mutator, mutator.make_refs(8 * 256)};
  const Ref<void> weak = mutator.make_weak(mutator.make_bytes(8));
  for (Field<void>& slot : *array.get()) mutator.store(slot, weak);
  predict();
  // Ten tasks: the array, its eight slices, and the one weak reference that they share.
  EXPECT_DOUBLE_EQ(points.at(0).speed_up, 1);
  EXPECT_DOUBLE_EQ(points.at(1).speed_up, 10 / 6.0);
  EXPECT_DOUBLE_EQ(points.back().speed_up, 10 / 3.0);
}

}  // namespace
}  // namespace gclab
