#include "snapshot.hpp"

#include <gtest/gtest.h>

#include <gclab/conformance/conformance.hpp>

TEST(Snapshot, Conforms) {
  gclab::CollectorRegistry registry;
  registry.add(Snapshot::entry());
  const gclab::conformance::Report report = gclab::conformance::check(registry, "snapshot");
  ASSERT_TRUE(report.passed()) << describe(report);
  EXPECT_GT(report.coverage.cycle_pauses, 0U);
  EXPECT_GT(report.coverage.by_phase.at("Concurrent Mark").copies, 0U);
}
