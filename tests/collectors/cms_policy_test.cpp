// The flags of CMS, and its decisions on plain numbers. The sizes are those that OpenJDK 8 chose.
#include <gmock/gmock.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/options/geometry.hpp>
#include <gclab/collectors/policy/cms_schedule.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

ParsedFlags parse_for_cms(const std::string& flags) {
  return parse_flags({"-XX:ParallelGCThreads=2 " + flags}, {.memory_bytes = 64 * GB});
}

std::vector<std::size_t> cms_sizes_kb(const std::string& flags) {
  const Geometry geometry =
      geometry_of(parse_for_cms("-XX:+UseConcMarkSweepGC " + flags).options, Family::serial);
  const YoungSplit young = geometry.split(geometry.young.initial);
  return {young.eden / KB, young.survivor / KB, geometry.old.initial / KB};
}

TEST(CmsFlags, CapYoungByTheNumberOfThreads) {
  EXPECT_THAT(cms_sizes_kb("-Xms1g -Xmx1g"), ElementsAre(136320, 17024, 878208));
  EXPECT_THAT(cms_sizes_kb("-Xms1g -Xmx1g -XX:NewSize=20m"), ElementsAre(136320, 17024, 878208));
  EXPECT_THAT(cms_sizes_kb("-Xms100m -Xmx1g"), ElementsAre(27328, 3392, 68288));
  EXPECT_THAT(cms_sizes_kb("-Xms400m -Xmx1g"), ElementsAre(136320, 17024, 239232));
  EXPECT_THAT(cms_sizes_kb("-Xms60m -Xmx120m"), ElementsAre(32768, 4096, 20480));
  EXPECT_THAT(cms_sizes_kb("-Xms20m -Xmx120m"), ElementsAre(5504, 640, 13696));
  EXPECT_THAT(cms_sizes_kb("-Xms300m -Xmx300m -XX:MaxTenuringThreshold=0"),
              ElementsAre(102272, 64, 204800));
}

TEST(CmsFlags, FromStartScriptsRunAndNameWhatIsObsolete) {
  const std::pair<const char*, std::vector<std::string>> scripts[] = {
      {"-XX:+UseParNewGC -XX:+UseConcMarkSweepGC -XX:+CMSParallelRemarkEnabled -XX:SurvivorRatio=8 "
       "-XX:MaxTenuringThreshold=1 -XX:CMSInitiatingOccupancyFraction=75 "
       "-XX:+UseCMSInitiatingOccupancyOnly -XX:CMSWaitDuration=10000 "
       "-XX:+CMSParallelInitialMarkEnabled -XX:+CMSEdenChunksRecordAlways "
       "-XX:+CMSClassUnloadingEnabled",
       {"-XX:+CMSParallelRemarkEnabled", "-XX:+CMSParallelInitialMarkEnabled",
        "-XX:+CMSEdenChunksRecordAlways"}},
      {"-XX:NewRatio=3 -XX:SurvivorRatio=4 -XX:TargetSurvivorRatio=90 -XX:MaxTenuringThreshold=8 "
       "-XX:+UseConcMarkSweepGC -XX:ConcGCThreads=4 -XX:+CMSScavengeBeforeRemark "
       "-XX:PretenureSizeThreshold=64m -XX:CMSMaxAbortablePrecleanTime=6000 "
       "-XX:+ParallelRefProcEnabled",
       {"-XX:+ParallelRefProcEnabled"}},
      {"JAVA_OPTS=\"-Xmx2g -XX:+UseConcMarkSweepGC -XX:+CMSIncrementalMode "
       "-XX:CMSIncrementalDutyCycleMin=0 -XX:+CMSPermGenSweepingEnabled -XX:ParallelCMSThreads=2 "
       "-XX:+ExplicitGCInvokesConcurrentAndUnloadsClasses -XX:CMSInitiatingOccupancyFraction=101\"",
       {"-XX:+CMSIncrementalMode", "-XX:CMSIncrementalDutyCycleMin=0",
        "-XX:+CMSPermGenSweepingEnabled", "-XX:ParallelCMSThreads=2"}}};
  for (const auto& [script, obsolete] : scripts) {
    const ParsedFlags parsed = parse_flags({script}, {.memory_bytes = 64 * GB});
    EXPECT_EQ(parsed.options.collector, "cms");
    std::vector<std::string> named;
    for (const IneffectiveFlag& each : parsed.ineffective) named.push_back(each.flag);
    EXPECT_EQ(named, obsolete);
  }
}

TEST(CmsFlags, ForCompactionAreDeprecated) {
  EXPECT_THAT(parse_for_cms("--collector=cms -XX:+UseCMSCompactAtFullCollection").warnings,
              ElementsAre("UseCMSCompactAtFullCollection is deprecated and will likely be removed "
                          "in a future release."));
}

TEST(CmsFlags, ParNewNeedsCms) {
  EXPECT_THAT([] { parse_for_cms("-XX:+UseParNewGC"); },
              testing::ThrowsMessage<BadInput>(HasSubstr("does not have ParNew without")));
  EXPECT_EQ(parse_for_cms("-XX:+UseParNewGC -XX:+UseConcMarkSweepGC --collector=serial")
                .options.collector,
            "serial");
  const Options alone = parse_for_cms("-XX:+UseConcMarkSweepGC -XX:-UseParNewGC").options;
  EXPECT_EQ(alone.gc_threads, 1U);
  EXPECT_EQ(alone.log_dialect.young.name, "DefNew");
}

TEST(CmsTrigger, GoesByTimingsOnceItHasThem) {
  using enum CmsTrigger::Cause;
  CmsTrigger trigger({});
  const auto cause_at = [&](std::size_t used_mb) {
    return trigger.cause(
        {.old_used = used_mb * MB, .old_capacity = 100 * MB, .expected_bytes = 10 * MB});
  };
  EXPECT_EQ(cause_at(49), none);
  EXPECT_EQ(cause_at(50), bootstrap);
  trigger.record_young(100, 9 * MB);
  EXPECT_EQ(cause_at(50), bootstrap);
  // 20 MB to spare last 222 ms, and nine tenths of that is a cycle and a young period.
  trigger.record_cycle(100);
  EXPECT_EQ(cause_at(69), none);
  EXPECT_EQ(cause_at(71), pace);
  EXPECT_EQ(cause_at(92), pace);
  EXPECT_EQ(cause_at(93), occupancy);
}

TEST(CmsRemark, WaitsForEdenOrForALimit) {
  const RemarkRules rules{.max_ms = 5000, .max_rounds = 9};
  const PrecleanProgress waiting{.eden_used = 60, .eden_capacity = 100, .elapsed_ms = 5000};
  const auto with = [&](auto PrecleanProgress::*member, auto value) {
    PrecleanProgress progress = waiting;
    progress.*member = value;
    return why_preclean_ends(rules, progress);
  };
  EXPECT_EQ(why_preclean_ends(rules, waiting), std::nullopt);
  EXPECT_THAT(with(&PrecleanProgress::watches_eden, true), Optional(HasSubstr("60% full")));
  EXPECT_THAT(with(&PrecleanProgress::young_is_safe, false), Optional(HasSubstr("not be safe")));
  EXPECT_THAT(with(&PrecleanProgress::rounds, 9U), Optional(HasSubstr("9 rounds")));
  EXPECT_THAT(with(&PrecleanProgress::elapsed_ms, 5001), Optional(HasSubstr("5000 ms")));
  EXPECT_TRUE(is_early_in_eden(rules, 9, 100));
  EXPECT_FALSE(is_early_in_eden(rules, 10, 100));
}

}  // namespace
}  // namespace gclab
