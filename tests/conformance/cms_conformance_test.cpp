// The suite under the flags that take CMS off its usual paths.
#include <gmock/gmock.h>

#include <gclab/conformance/conformance.hpp>
#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

TEST(CmsConformance, HoldsInEveryPhase) {
  for (const std::string flags :
       {"-XX:CMSInitiatingOccupancyFraction=5 -XX:CMSWaitDuration=1 -XX:ConcGCThreads=2",
        "-XX:+CMSScavengeBeforeRemark -XX:MaxTenuringThreshold=0 -XX:CMSBootstrapOccupancy=1"}) {
    const conformance::Report report = conformance::check(
        builtin_collectors(), "cms",
        {.programs = sanitized_build ? 8U : 25U,
         .flags = "-XX:CMSScheduleRemarkEdenSizeThreshold=0 -XX:CMSMaxAbortablePrecleanLoops=2 "
                  "-XX:CMSMaxAbortablePrecleanTime=1 " +
                  flags});
    ASSERT_TRUE(report.passed()) << describe(report);
    EXPECT_GT(report.coverage.pauses_by_name.at("CMS Final Remark"), 10);
    for (const char* phase :
         {"Concurrent Mark", "Concurrent Abortable Preclean", "Concurrent Sweep"})
      EXPECT_GT(report.coverage.by_phase.at(phase).stores, 0) << phase;
  }
}

}  // namespace
}  // namespace gclab
