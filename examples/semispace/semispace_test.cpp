#include "semispace.hpp"

#include <gtest/gtest.h>

#include <gclab/conformance/conformance.hpp>

TEST(Semispace, Conforms) {
  gclab::CollectorRegistry registry;
  registry.add(Semispace::entry());
  const gclab::conformance::Report report = gclab::conformance::check(registry, "semispace");
  ASSERT_TRUE(report.passed()) << describe(report);
  EXPECT_GT(report.coverage.full_collections, 0U);
  EXPECT_GT(report.coverage.cleared_references, 0U);
}
