// Each stated limit is refused by name, in too little memory to have tried.
#include <gmock/gmock.h>

#include <gclab/heap/checks.hpp>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

class Limits : public InShell {
 protected:
  void SetUp() override {
    if (sanitized_build) GTEST_SKIP() << "sanitizers cannot run under a memory cap";
  }

  void expect_end(const std::string& command, int status, const std::string& cause,
                  int cap_mb = 200) const {
    const ProcessResult result =
        shell("ulimit -v " + std::to_string(cap_mb * 1024) + "\n" + command);
    EXPECT_EQ(result.exit_status, status) << command << "\n" << result.errors;
    EXPECT_THAT(result.errors, testing::HasSubstr(cause)) << command;
  }
};

TEST_F(Limits, AreRefusedByName) {
  expect_end("gclab run cache -Xmx32g", 2, "32 GB less alignment");
  expect_end("gclab run cache -Xmx99999999999t", 2, "-Xmx");
  expect_end("gclab run cache -XX:ParallelGCThreads=257", 2, "256");
  expect_end("gclab run cache mutators=257", 2, "256");
  expect_end("gclab run cache entries=2147483648", 2, "2147483647");
  save("array.lua", "refs(1 << 31)");
  expect_end("gclab run array.lua -Xmx8m", 2, "2147483647");
  expect_end("truncate -s 10G long.lua && gclab run long.lua", 2, "16.0 MB");
  expect_end("ln -s /dev/zero endless.lua && gclab run endless.lua", 2, "16.0 MB");
  save("greedy.lua", "local text = ('x'):rep(2 * GB - 1)");
  expect_end("gclab run greedy.lua -Xmx8m", 2, "1.0 GB");
  expect_end("truncate -s 10G long.log && gclab report long.log", 2, "long.log");
}

TEST_F(Limits, OfTheProcessEndARunWithTheirCauseAndRemedy) {
  expect_end("gclab run trees depth=8 -Xmx1g", 3, "refused to reserve");
  expect_end("gclab run trees depth=8 -XX:ParallelGCThreads=256", 3, "ParallelGCThreads");
  expect_end("gclab run trees depth=8 mutators=256 -Xmx16m -XX:+UseSerialGC", 3, "mutator", 400);
}

// Threads, their stacks and the heap each give out at another cap.
TEST_F(Limits, OfAnySizeNeverCrashARun) {
  int passed = 0;
  for (int cap_mb = 60; cap_mb < 2000; cap_mb += cap_mb / 4) {
    const ProcessResult result =
        shell("ulimit -v " + std::to_string(cap_mb * 1024) +
              "\ngclab run graph vertices=20000 ops=50000 mutators=2 -XX:ParallelGCThreads=16");
    passed += result.exit_status == 0;
    if (result.exit_status == 0) continue;
    EXPECT_THAT(result.exit_status, testing::AnyOf(1, 3)) << cap_mb << " MB: " << result.errors;
    EXPECT_THAT(result.errors, testing::HasSubstr("limit")) << cap_mb << " MB";
  }
  EXPECT_GT(passed, 0);
}

}  // namespace
}  // namespace gclab
