// --simulate-threads, as a user meets it. No test looks at how large a speed-up is.
#include <gmock/gmock.h>

#include <gclab/bench/run_json.hpp>
#include <gclab/collectors/work/simulator.hpp>
#include <gclab/heap/clock.hpp>
#include <gclab/heap/errors.hpp>

#include "bench/in_shell.hpp"
#include "run/run_text.hpp"
#include "run/simulation.hpp"

namespace gclab {
namespace {

using SimulatedThreads = InShell;
using testing::HasSubstr;

TEST_F(SimulatedThreads, AreStoredBesideTheMeasuredRunAndLeaveItsLogAlone) {
  const ProcessResult process = shell(
      "gclab run trees depth=12 -XX:ParallelGCThreads=1 --simulate-threads 16,2 -Xlog:gc:gc.log "
      "--json -");
  ASSERT_EQ(process.exit_status, 0) << process.errors;
  const gclab::Run run = parse_run(process.output, "the run");
  EXPECT_EQ(run.gc_threads, 1);
  EXPECT_EQ(shell("grep -c Pause gc.log").output, std::to_string(run.pauses.size()) + '\n');

  ASSERT_TRUE(run.simulation);
  const std::vector<SimulatedRun>& runs = run.simulation->runs;
  ASSERT_EQ(runs.size(), 3);
  ASSERT_EQ(run.simulated_speed_up.size(), 2);
  EXPECT_EQ(run.simulated_speed_up[0].workers, 2);
  EXPECT_EQ(run.simulated_speed_up[1].workers, 16);
  EXPECT_NEAR(run.simulated_speed_up[1].speed_up, runs[0].total_pause_ms / runs[2].total_pause_ms,
              1e-3);
  EXPECT_EQ(runs[2].longest.workers.size(), 16);
}

TEST_F(SimulatedThreads, AScenarioPrintsOnce) {
  save("once.lua", "print('hello') gc()");
  const std::string output = shell("gclab run once.lua --simulate-threads 4").output;
  EXPECT_THAT(output, HasSubstr("simulated, of total pause"));
  EXPECT_EQ(output.find("hello"), output.rfind("hello"));
}

TEST_F(SimulatedThreads, AreAddedToAComparisonThatWasMadeWithout) {
  const std::string compare = "gclab compare trees depth=12 --runs 1 ";
  EXPECT_THAT(shell(compare).output, testing::Not(HasSubstr("Simulated")));
  const std::string output = shell(compare + "--simulate-threads 4 --simulate-bandwidth 7").output;
  EXPECT_THAT(output, HasSubstr("Simulated speed-up of parallel"));
  EXPECT_THAT(output, HasSubstr("if memory moves 7 GB/s at most"));
  EXPECT_THAT(output, HasSubstr("Predicted speed-up limit"));
  EXPECT_THAT(output, testing::Not(HasSubstr("Simulated speed-up of serial")));
}

TEST_F(SimulatedThreads, AreListedInTheOrderOfTheCells) {
  const std::string output =
      shell(
          "gclab compare trees depth=12 --runs 1 --collectors parallel --simulate-threads 2 "
          "--vary PrefetchQueueSize=4,16")
          .output;
  EXPECT_THAT(output,
              testing::ContainsRegex("Simulated speed-up of parallel PrefetchQueueSize=4 .*"
                                     "Simulated speed-up of parallel PrefetchQueueSize=16"));
}

TEST_F(SimulatedThreads, ComeWithAWarningIfTheMachineWasBusy) {
  const std::string warning = "Other programs held the cores";
  gclab::Run run =
      parse_run(shell("gclab run trees depth=12 --simulate-threads 2 --json -").output, "the run");
  ASSERT_TRUE(run.simulation);
  for (const auto& [cores, are_measured, warns] :
       {std::tuple(2U, false, true), std::tuple(2U, true, false), std::tuple(1U, false, false)}) {
    run.machine.cores = cores;
    run.simulation->costs_are_measured = are_measured;
    write_file(folder_ / "run.json", [&run](std::ostream& out) { write_json(out, run); });
    for (const std::string& text : {run_text(run), shell("gclab report run.json").output,
                                    shell("gclab report run.json --html -").output}) {
      EXPECT_EQ(text.find(warning) != std::string::npos, warns) << cores << " cores";
    }
  }
}

TEST_F(SimulatedThreads, SayWhyTheyAreMissingIfThereIsNoPause) {
  const std::string why = "No simulated speed-up for trees under parallel, as the run has no pause";
  const std::string work = " trees depth=4 -Xmx64m --simulate-threads 2";
  EXPECT_THAT(shell("gclab run" + work).output, HasSubstr(why));
  const std::string errors = shell("gclab compare" + work + " --runs 2").errors;
  EXPECT_THAT(errors, HasSubstr(why));
  EXPECT_EQ(errors.find(why), errors.rfind(why));
}

TEST_F(SimulatedThreads, AreRefusedWhereThereAreNone) {
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"run trees --simulate-threads 257", "256"},
           {"run trees --simulate-bandwidth 50", "requires --simulate-threads"},
           {"run trees --simulate-threads 2 --collector serial", "serial has none"},
           {"run trees --simulate-threads 2 --collector jemalloc", "is a peer"},
           {"compare trees --simulate-threads 2 --collectors serial", "with GC threads"}}) {
    const ProcessResult process = shell("gclab " + words);
    EXPECT_EQ(process.exit_status, 2) << words;
    EXPECT_THAT(process.errors, HasSubstr(message));
  }
}

TEST(SimulatedRepetition, RefusesACollectorThatMakesNoGangWithItsLauncher) {
  SimulatedRepetition repetition(8, {}, 100);
  EXPECT_THROW(repetition.begin(Clock{}, "mine"), BadInput);
}

TEST(SimulatedRepetition, NoPauseMovesItsBytesFasterThanTheBandwidth) {
  SimulatedRepetition repetition(8, {}, /*bandwidth_gb_per_s=*/1);
  Pause pause;
  pause.duration_ms = 3;
  pause.workers.resize(8);
  pause.after = {{"survivor", 1'000'000}, {"old", 9'000'000}};
  repetition.add(pause);  // whose 2 MB of traffic take 2 ms
  pause.promoted_bytes = 1'000'000;
  repetition.add(pause);
  Pause in_place = pause;
  in_place.workers.clear();
  repetition.add(in_place);
  pause.kind = PauseKind::full;
  repetition.add(pause);
  const SimulatedRun run = std::move(repetition).take();
  EXPECT_EQ(run.total_pause_ms, 12);
  EXPECT_EQ(run.with_ceiling_ms, 3 + 4 + 3 + 20);
}

}  // namespace
}  // namespace gclab
