// Experiments as a user makes them: with the built program, in an empty folder.
#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>

#include "analysis/inputs.hpp"
#include "bench/in_shell.hpp"
#include "experiment/job.hpp"
#include "experiment/matrix.hpp"
#include "output/tables/tables.hpp"

namespace gclab {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

namespace fs = std::filesystem;

const std::string small_cache = "cache entries=2000 ops=50000";
constexpr std::uint64_t small_cache_checksum = 0xf19ed265057dad20;

class Lab : public InShell {
 protected:
  std::string output_of(const std::string& command, int status = 0) const {
    const ProcessResult result = shell(command);
    EXPECT_EQ(result.exit_status, status) << command << '\n' << result.errors;
    return result.output;
  }

  std::string errors_of(const std::string& command, int status) const {
    return output_of(command + " 2>&1 >/dev/null", status);
  }

  std::vector<gclab::Run> results(const std::string& out = "gclab-out") const {
    return read_inputs(find_inputs({folder_ / out})).runs;
  }

  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> contents;
    for (const auto& file : fs::directory_iterator(folder_ / "gclab-out")) {
      contents[file.path()] = read_file(file.path());
    }
    return contents;
  }

  void edit_results(const std::string& out, const std::function<void(gclab::Run&)>& edit) const {
    Inputs inputs = read_inputs(find_inputs({folder_ / out}));
    for (std::size_t i = 0; i < inputs.runs.size(); ++i) {
      edit(inputs.runs[i]);
      write_file(inputs.paths[i], [&](std::ostream& file) { write_json(file, inputs.runs[i]); });
    }
  }
};

TEST_F(Lab, ComparesSerialAndParallelAndReportsTheSameFromTheFolder) {
  const std::string tables = output_of("gclab compare " + small_cache + " --runs 2");
  EXPECT_THAT(tables, AllOf(HasSubstr("parallel / serial"), HasSubstr("Total pause"),
                            HasSubstr("Throughput")));
  EXPECT_THAT(output_of("gclab report gclab-out"),
              testing::StartsWith(tables.substr(0, tables.find("Charts:"))));
  EXPECT_TRUE(exists("gclab-out/report.html"));

  const auto runs = results();
  ASSERT_THAT(runs, SizeIs(4));
  EXPECT_EQ(runs[0].checksum, small_cache_checksum);
  EXPECT_EQ(parse_run(output_of(runs[0].command + " --json -"), "repeated").flags, runs[0].flags);
}

TEST_F(Lab, RunsEachCellOfTheMatrixOnceAndGoesOnAfterOutOfMemory) {
  const std::string tables = output_of(
      "gclab compare cache entries=40000 ops=1000 --runs 1 --threads 1,2 --heaps 4m,32m "
      "--vary SurvivorRatio=2,8");
  EXPECT_THAT(tables, HasSubstr("parallel SurvivorRatio=2 (2 threads): out of memory"));
  const auto runs = results();
  EXPECT_THAT(runs, SizeIs(12));  // serial has no threads to vary
  for (const auto& run : runs) EXPECT_EQ(run.out_of_memory, run.trial->heap_bytes == 4 * MB);
}

TEST_F(Lab, ResumesAndLeavesOtherExperimentsAlone) {
  const std::string first = "gclab compare trees depth=6 --runs 2";
  output_of(first);
  const std::string lost = files().upper_bound(folder_ / "gclab-out/trees")->first;
  fs::remove(lost);
  auto kept = files();
  kept.erase(folder_ / "gclab-out/report.html");
  EXPECT_THAT(errors_of(first, 0), HasSubstr("3 of 4 runs"));
  EXPECT_TRUE(fs::exists(lost));
  EXPECT_THAT(files(), testing::IsSupersetOf(kept));

  kept = files();
  output_of("gclab compare trees depth=7 --runs 1");
  EXPECT_THAT(files(), AllOf(testing::IsSupersetOf(kept), SizeIs(kept.size() + 3)));
}

TEST_F(Lab, MeasuresAFinishedExperimentAgainOnlyInAnotherFolder) {
  const std::string compare = "gclab compare trees depth=6 --collectors serial --runs 2";
  output_of(compare + " --again");
  EXPECT_THAT(errors_of(compare, 0), HasSubstr("nothing was run"));
  EXPECT_THAT(results(), SizeIs(2));
  EXPECT_THAT(output_of(compare + " --again"), HasSubstr("gclab-out/again-2/report.html"));
  EXPECT_THAT(results(), SizeIs(4));
  // Nor are results ever their own baseline.
  edit_results("gclab-out", [](gclab::Run& run) { run.wall_ms = 1e6; });  // none is slower
  output_of(compare + " --baseline gclab-out --tolerance 1000");
  EXPECT_THAT(results("gclab-out/again-3"), SizeIs(2));
}

TEST_F(Lab, DigestsGiveTheSameFiguresAsWholeRuns) {
  output_of("gclab compare " + small_cache + " --runs 3 --collectors parallel,serial");
  const auto csv_of = [](const Inputs& inputs) {
    std::ostringstream csv;
    write_csv(csv, analyse(inputs.runs));
    return csv.str();
  };
  const std::vector<InputFile> stored = find_inputs({folder_ / "gclab-out"});
  Inputs digested = read_inputs(stored, Keep::digests);
  EXPECT_EQ(csv_of(digested), csv_of(read_inputs(stored)));

  const Experiment experiment = analyse(digested.runs);
  const std::size_t typical = experiment.studies[0].sweeps[0].comparisons[0].cells[0].typical_run;
  EXPECT_THAT(digested.runs[typical].pauses, SizeIs(0));
  restore_typical_runs(digested, experiment);
  EXPECT_FALSE(digested.runs[typical].pauses.at(0).workers.empty());
}

TEST_F(Lab, OptionsGoByName) {
  const std::string work = "synthetic ops=100 live_kb=64 ";
  const std::string json = output_of("gclab run " + work + "lifetimes=fixed --json -");
  EXPECT_EQ(parse_run(json, "run").parameters.at("lifetimes"), 0);
  EXPECT_THAT(output_of("gclab compare " + work + "--vary lifetimes=exponential,2 --print-jobs"),
              AllOf(HasSubstr("lifetimes=1"), HasSubstr("lifetimes=2")));
}

TEST_F(Lab, ShowsTimeoutsAndCrashes) {
  save("endless.lua", "while true do end");
  const std::string compare = "gclab compare endless.lua --runs 1 --collectors ";
  EXPECT_THAT(output_of(compare + "serial,epsilon --timeout 0.1"), HasSubstr("epsilon: timed out"));
  // The kernel kills the run after a second of CPU time.
  EXPECT_THAT(output_of("ulimit -t 1 && " + compare + "serial", 1),
              HasSubstr("serial: crashed: killed by signal"));
}

TEST_F(Lab, AScenarioThatFailsInOneCellStopsNoOther) {
  save("old.lua", "local x = bytes(8); gc(); assert(where(x) == 'old')");
  const std::string compare = "gclab compare old.lua --runs 1 --collectors ";
  EXPECT_THAT(errors_of(compare + "epsilon,serial", 2), HasSubstr("old.lua:1"));
  EXPECT_THAT(output_of(compare + "serial,epsilon,parallel", 1), HasSubstr("epsilon: crashed"));
  EXPECT_THAT(results(), SizeIs(3));
}

TEST_F(Lab, RefusesBadInputBeforeRunningAnything) {
  const std::map<std::string, std::string> cases = {
      {"cash", "cash"},
      {"all dept=3", "dept"},
      {"trees --collectors serial,paralel", "paralel"},
      {"trees --heaps 2", "2x"},
      {"trees --threads 1,0", "out of range"},
      {"trees --vary SurvivorRation=2,8", "SurvivorRation"},
      {"trees --vary depth=4,x", "whole number"},
      {"synthetic lifetimes=fxed", "0 fixed"},
      {"trees --vary depth=4 --vary depth=5", "twice"},
      {"trees --baseline nowhere", "nowhere"},
      {"trees --collectors jemalloc,boehm --vary SurvivorRatio=2,8", "peers ignore it"},
      {"trees --collectors epsilon --vary SurvivorRatio=2,8", "would change nothing"},
      {"trees --java /opt/jdk", "Java peer"},
      {"trees --collectors java-g1 --java /no/java", "apt-get install"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_THAT(errors_of("gclab compare " + arguments, 2), HasSubstr(cause));
  }
  EXPECT_FALSE(exists("gclab-out"));
}

TEST_F(Lab, FailsWhereChecksumsDisagree) {
  const std::string compare = "gclab compare trees depth=6 --runs 1";
  output_of(compare);
  edit_results("gclab-out", [](gclab::Run& run) { run.checksum = run.collector.size(); });
  EXPECT_THAT(errors_of(compare, 1), HasSubstr("disagree"));
}

TEST_F(Lab, BaselineSetsTheExitStatus) {
  const std::string compare = "gclab compare trees depth=6 --collectors serial --runs 2 --out ";
  const auto set_time = [this](const std::string& out, double wall_ms) {
    edit_results(out, [wall_ms](gclab::Run& run) {
      run.pauses.clear();
      run.wall_ms = wall_ms + run.trial->repetition;
    });
  };
  output_of(compare + "fast && cp -r fast slow");
  set_time("fast", 100);
  set_time("slow", 200);
  EXPECT_THAT(errors_of(compare + "slow --baseline fast", 1), HasSubstr("Run time of serial"));
  EXPECT_THAT(output_of(compare + "fast --baseline slow"), HasSubstr("No significant regression"));
  edit_results("fast", [](gclab::Run& run) { run.machine.cpu = "another"; });
  EXPECT_THAT(errors_of(compare + "slow --baseline fast", 2), HasSubstr("this machine"));
}

TEST_F(Lab, PrintedJobsRunUnderGnuParallelFromAnyFolder) {
  if (shell("parallel --version").exit_status != 0) GTEST_SKIP() << "GNU parallel is not installed";
  const std::string name = "it's $(a) {} \"b\"";
  save(name + ".lua", "gc()");
  const std::string compare = shell_command(
      {"gclab", "compare", name + ".lua", "--runs", "2", "--heaps", "8m", "--out", name});
  output_of(compare + " --print-jobs > jobs");
  EXPECT_FALSE(exists(name));
  output_of("mkdir elsewhere && cd elsewhere && HOME=$PWD parallel -j2 < ../jobs");
  EXPECT_THAT(results(name), SizeIs(4));
  EXPECT_THAT(output_of(shell_command({"gclab", "report", name})), HasSubstr("2 runs each"));
}

TEST_F(Lab, MinimumHeapFitsAndScalesASweep) {
  const std::string target = "queue length=100000 ops=100000 -XX:-UseAdaptiveSizePolicy";
  const std::size_t megabytes = std::stoul(output_of("gclab min-heap " + target));
  const auto run_in = [&](std::size_t size) {
    const std::string flag = std::to_string(size) + "m";
    return shell("gclab run " + target + " -Xms" + flag + " -Xmx" + flag).exit_status;
  };
  EXPECT_EQ(run_in(megabytes), 0);
  EXPECT_EQ(run_in(megabytes - 2), 3);
  output_of("gclab compare " + target + " --heaps 3x --runs 1");
  for (const auto& run : results()) EXPECT_EQ(run.trial->heap_bytes, 3 * megabytes * MB);
}

TEST_F(Lab, JavaPeersAgreeOnTheChecksumAndCountOnlyTheTimedRun) {
  if (shell("javac -version").exit_status != 0) GTEST_SKIP() << "no JDK is installed";
  output_of("gclab compare " + small_cache +
            " -Xms8m -Xmx8m --runs 1 --collectors serial,java-serial,java-g1");
  for (const auto& run : results()) {
    EXPECT_EQ(run.checksum, small_cache_checksum) << run.collector;
    ASSERT_FALSE(run.pauses.empty()) << run.collector;
    EXPECT_GE(run.pauses.front().start_ms, 0);
    for (const Pause& pause : run.pauses) EXPECT_NE(pause.cause, "System.gc()");
  }
  EXPECT_THAT(output_of("gclab compare cache --heaps 16m --runs 1 --collectors java-serial"),
              HasSubstr("java-serial: out of memory"));
}

TEST_F(Lab, APeerRunsOnceForAllBarriersAndWithItsJvmsOwnThreads) {
  if (shell("javac -version").exit_status != 0) GTEST_SKIP() << "no JDK is installed";
  output_of(
      "gclab compare trees depth=6 --runs 1 --threads 1,2 --vary barrier=slot-log,card-table "
      "--collectors serial,java-parallel --java 'java -XX:ParallelGCThreads=3'");
  std::multiset<unsigned> threads;
  for (const auto& run : results()) threads.insert(run.gc_threads);
  EXPECT_THAT(threads, ElementsAre(1, 1, 3));
}

TEST_F(Lab, ReportsALogFromStandardInputWithNothingElseOnStandardOutput) {
  const std::string log =
      "echo '1.000: [Full GC (Ergonomics)  512K->64K(1024K), 0.2500000 secs]' | ";
  const auto run = parse_run(output_of(log + "gclab report - --json /dev/stdout"), "log");
  EXPECT_EQ(run.pauses.at(0).duration_ms, 250);
  EXPECT_THAT(output_of(log + "gclab report -"),
              AllOf(HasSubstr("250 ms"), Not(HasSubstr("Machine"))));
  EXPECT_THAT(
      errors_of(log + "tee gc.log | gclab report - >/dev/null; gclab report gc.log --csv gc.log",
                2),
      HasSubstr("would be lost"));
  errors_of("echo hello | gclab report -", 2);
}

TEST(MinimumHeap, BisectionFindsTheLeastSizeThatFitsInFewTries) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const std::size_t needed = 1 + random() % GB;
    int tries = 0;
    const auto found = bisect_heap(1 + random() % GB, GB, [&](std::size_t bytes) {
      ++tries;
      return bytes >= needed;
    });
    EXPECT_EQ(found, round_up(needed, heap_grain_bytes));
    EXPECT_LE(tries, 20);
  }
  EXPECT_FALSE(bisect_heap(MB, GB, [](std::size_t) { return false; }));
}

TEST(Variations, SweepACollectorsOwnFlagAndRunTheOthersOnce) {
  static constexpr NumberFlag grain{"Grain", 4, {1, 64}, "A flag of this test"};
  Registry registry = built_ins();
  registry.collectors.add({.name = "mine",
                           .description = "",
                           .make = registry.collectors.find("epsilon").make,
                           .flags = {grain}});
  Matrix matrix;
  matrix.target.name = "trees";
  matrix.contenders = {"serial", "mine", "boehm"};
  matrix.vary(parse_variation("Grain=2,8"));
  std::vector<std::string> cells;
  for (const Job& job : plan_experiment(registry, matrix, nullptr)) {
    cells.push_back(job.collector + ':' + shell_command(job.flags()));
  }
  EXPECT_THAT(cells, ElementsAre("serial:", "mine:-XX:Grain=2", "mine:-XX:Grain=8", "boehm:"));

  matrix.variations = {parse_variation("Grain=2,65")};
  EXPECT_THROW(plan_experiment(registry, matrix, nullptr), BadInput);
}

TEST(Variations, BecomeFlagsOrParameters) {
  Target target;
  for (const char* text :
       {"Xmn=8m", "-XX:NewRatio=3", "UseTLAB=off", "barrier=card-table", "ops=2k"}) {
    const Variation variation = parse_variation(text);
    variation.apply(variation.values.at(0), target);
  }
  EXPECT_THAT(target.flags,
              ElementsAre("-Xmn8m", "-XX:NewRatio=3", "-XX:-UseTLAB", "--barrier=card-table"));
  EXPECT_EQ(target.parameters.at("ops"), 2048);
  EXPECT_THAT(parse_contenders("a,b,a,a"), ElementsAre("a", "b", "a#2", "a#3"));
}

}  // namespace
}  // namespace gclab
