// What the record and --explain make of the events of a collector that bench/ has never heard of.
#include <gmock/gmock.h>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/units.hpp>

#include "bench/in_shell.hpp"
#include "run/explainer.hpp"
#include "run/recorder.hpp"
#include "run/run_text.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// The record of a leak, a concurrent cycle and a stall.
Run record(bool keeps_pauses) {
  const auto heap = make_heap("-Xmx8m");
  Run run;
  Recorder recorder(*heap, run, keeps_pauses);
  for (std::size_t i = 1; i <= 40; ++i) {
    Pause pause;
    pause.kind = i % 2 == 0 ? PauseKind::full : PauseKind::cycle;
    pause.stop = i;
    pause.duration_ms = static_cast<double>(i % 7);
    pause.start_ms = 100 * static_cast<double>(i);
    pause.before = {{"blocks", 60 * MB, 60 * MB}};
    pause.after = {{"blocks", i * MB, 60 * MB}};
    recorder.on_pause(pause);
  }
  recorder.on_concurrent_phase({"Concurrent Mark", 110, 30, 25});
  recorder.on_stall({120, 4});
  run.wall_ms = 5000;
  recorder.finish();
  run.allocated_bytes = 1600 * MB;
  return run;
}

TEST(Recording, KeepsEveryKindOfEvent) {
  const auto run = record(true);
  EXPECT_EQ(run.pauses.at(1).name, "Pause Full");
  EXPECT_EQ(summarise(run).cycle.count, 20U);
  EXPECT_EQ(summarise(run).concurrent_cpu_ms, 25);
  EXPECT_EQ(summarise(run).stalls.total_ms, 4);
}

TEST(Recording, TellsTheTerminalTheSameWithoutThePauses) {
  const auto digested = record(false);
  EXPECT_TRUE(digested.pauses.empty());
  EXPECT_THAT(run_text(digested), HasSubstr("Probable leak"));
  EXPECT_EQ(run_text(digested), run_text(record(true)));
}

using PlainRun = InShell;

// The records of its 40,000 pauses would take 80 MB.
TEST_F(PlainRun, KeepsNoPauses) {
  if (sanitized_build) GTEST_SKIP() << "sanitizers hold on to freed memory";
  const std::string output =
      shell("gclab run cache entries=10 ops=20000 --collect-every 1 -Xmx8m --collector serial")
          .output;
  const std::string_view lead = "at most ";
  EXPECT_LT(std::stod(output.substr(output.find(lead) + lead.size())), 40) << output;
  EXPECT_THAT(output, HasSubstr(" MB resident"));
}

class Explaining : public testing::Test {
 protected:
  std::string text;
  Explainer explainer{[this](const std::string& lines) { text += lines; }};
};

TEST_F(Explaining, ShowsWasteAndGauges) {
  Pause pause;
  pause.kind = PauseKind::full;
  pause.reason = "no block is free";
  pause.after = {{"blocks", 4 * MB, 16 * MB, 1 * MB}, {"large", 0, 16 * MB}};
  pause.gauges = {{"fragmentation", 0.25, Gauge::Unit::share}};
  explainer.on_pause(pause);
  EXPECT_THAT(text, StartsWith("Full collection: no block is free.\n"));
  EXPECT_THAT(text, HasSubstr("4.0 MB of 16.0 MB, 1.0 MB wasted\n  large "));
  EXPECT_THAT(text, HasSubstr("  fragmentation: 25.0%\n"));
}

TEST_F(Explaining, FollowsAConcurrentCycle) {
  Pause remark;
  remark.kind = PauseKind::cycle;
  remark.name = "Pause Remark";
  explainer.on_notice({Notice::Kind::policy, "A cycle starts", 0, {}});
  explainer.on_concurrent_phase({"Concurrent Mark", 0, 30, 25});
  explainer.on_stall({10, 4});
  explainer.on_pause(remark);
  EXPECT_EQ(text,
            "A cycle starts.\n\n"
            "Concurrent Mark ran beside the program for 30.0 ms, and took 25.0 ms of CPU time.\n\n"
            "A mutator stalled for 4.00 ms, waiting for memory.\n\n"
            "Pause Remark.\n  #1\n\n");
}

}  // namespace
}  // namespace gclab
