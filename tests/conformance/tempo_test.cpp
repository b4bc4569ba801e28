// The suite that every collector passes runs tempo without a goal. This runs it with one.
#include <gmock/gmock.h>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

TEST(TempoConformance, HoldsWithAPauseGoal) {
  for (const std::string goal : {"0.05", "2"}) {
    const conformance::Report report = conformance::check(
        builtin_collectors(), "tempo",
        {.programs = sanitized_build ? 6U : 15U, .flags = "-XX:MaxGCPauseMillis=" + goal});
    ASSERT_TRUE(report.passed()) << describe(report);
    EXPECT_GT(report.coverage.pauses_by_name.at("Pause Remark"), 10);
    EXPECT_GT(report.coverage.pauses_by_name.at("Pause Young (Concurrent Start)"), 10);
  }
}

}  // namespace
}  // namespace gclab
