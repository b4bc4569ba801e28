#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/options/geometry.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

ParsedFlags parsed(const std::string& flags, const std::string& scenario = "") {
  return parse_flags({flags}, {.flags = {scenario}, .memory_bytes = 64 * GB, .cpus = 4});
}

Options options_of(const std::string& flags, const std::string& scenario = "") {
  return parsed(flags, scenario).options;
}

std::string errors_of(const std::string& flags, const std::string& scenario = "") {
  try {
    parsed(flags, scenario);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "accepted";
}

Words without_effect(const std::string& flags, const std::string& scenario = "") {
  Words names;
  for (const IneffectiveFlag& flag : parsed(flags, scenario).ineffective)
    names.push_back(flag.flag);
  return names;
}

// Eden, one survivor space and old at the start, in KB.
std::vector<std::size_t> spaces_kb(const std::string& flags, Family family) {
  const Geometry geometry = geometry_of(options_of(flags), family);
  const YoungSplit young = geometry.split(geometry.young.initial);
  return {young.eden / KB, young.survivor / KB, geometry.old.initial / KB};
}

Words flags_in_file(const std::string& text) {
  const std::string path = testing::TempDir() + "gclab flags " + std::to_string(getpid());
  std::ofstream(path, std::ios::binary) << text;
  Words flags = expand_flags({"@" + path});
  std::filesystem::remove(path);
  return flags;
}

TEST(Flags, TheLastValueWins) {
  EXPECT_EQ(options_of("-Xmx1g -XX:MaxHeapSize=20M").max_heap_bytes, 20 * MB);
  EXPECT_EQ(options_of("-Xmx20m -Xms30m -Xmx31m").max_heap_bytes, 32 * MB);
  EXPECT_FALSE(options_of("-XX:+DisableExplicitGC -XX:-DisableExplicitGC").disable_explicit_gc);
}

TEST(Flags, ChooseTheCollector) {
  EXPECT_EQ(options_of("").collector, "parallel");
  EXPECT_EQ(options_of("-XX:+UseSerialGC").collector, "serial");
  EXPECT_EQ(options_of("-XX:+UseParallelOldGC").collector, "parallel");
  EXPECT_EQ(options_of("-XX:+UseParallelGC -XX:-UseParallelOldGC").collector,
            "parallel-serial-old");
  EXPECT_EQ(options_of("--collector epsilon -XX:+UseSerialGC").collector, "epsilon");
  EXPECT_EQ(options_of("-XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseParallelGC").collector,
            "parallel");
}

TEST(Flags, DefaultsFollowTheMachine) {
  EXPECT_EQ(options_of("").max_heap_bytes, 16 * GB);
  EXPECT_EQ(options_of("").initial_heap_bytes, GB);
  EXPECT_EQ(options_of("-Xms20g").max_heap_bytes, 20 * GB);
  EXPECT_EQ(options_of("-XX:MaxRAM=72m").initial_heap_bytes, 8 * MB);
  EXPECT_EQ(options_of("-XX:MaxRAM=72m").max_heap_bytes, 36 * MB);
  EXPECT_EQ(options_of("-XX:MaxRAM=1t").max_heap_bytes, 32 * GB - 4 * MB);
  EXPECT_EQ(options_of("-XX:MaxRAM=1g -XX:MaxRAMPercentage=62.5").max_heap_bytes, 640 * MB);
  EXPECT_EQ(options_of("").gc_threads, 4U);
  EXPECT_EQ(parse_flags({}, {.cpus = 32}).options.gc_threads, 23U);
  EXPECT_EQ(options_of("-XX:MaxTenuringThreshold=3").initial_tenuring_threshold, 3U);
}

TEST(Flags, AWorkloadsHeapAppliesOnlyWhereNoFlagSizesIt) {
  const auto heap = [](const char* flags) {
    return parse_flags({flags}, {.heap_bytes = 48 * MB, .memory_bytes = GB}).options.max_heap_bytes;
  };
  EXPECT_EQ(heap("-Xmn16m"), 48 * MB);
  EXPECT_EQ(heap("-Xmn64m"), 112 * MB);
  EXPECT_EQ(heap("-Xms16m"), 256 * MB);
  EXPECT_EQ(heap("-XX:MaxRAMPercentage=50"), 512 * MB);
}

TEST(Flags, TheCommandLineBeatsAScenario) {
  const std::string scenario = "-Xms20m -Xmx20m -XX:NewRatio=3 -XX:+UseSerialGC";
  EXPECT_EQ(options_of("", scenario).collector, "serial");
  EXPECT_EQ(options_of("-XX:+UseParallelGC", scenario).collector, "parallel");
  EXPECT_EQ(options_of("-XX:+UseParallelGC", "-XX:-UseParallelOldGC").collector, "parallel");
  EXPECT_EQ(options_of("-XX:+UseSerialGC", "--collector=epsilon").collector, "serial");
  EXPECT_EQ(options_of("-XX:NewRatio=1", scenario).new_ratio, 1U);
  EXPECT_EQ(options_of("-Xmx10m", scenario).initial_heap_bytes, 10 * MB);
  EXPECT_EQ(options_of("-Xms40m", scenario).max_heap_bytes, 40 * MB);
  EXPECT_THAT(without_effect("--collector=serial", scenario), ElementsAre());
}

TEST(Flags, AScenarioNamesNoFile) {
  for (const char* flag : {"-Xloggc:x", "-Xlog:gc:x", "-XX:HeapDumpPath=x"}) {
    EXPECT_THAT(errors_of("", flag), HasSubstr("no access to files"));
  }
  EXPECT_THAT(errors_of("", "@x"), HasSubstr("only on the command line"));
}

TEST(Flags, EachErrorNamesItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"-Xmx20q", "-Xmx20q: a size is"},
      {"-Xmx20mb", "a size is"},
      {"-Xms1.5g", "a size is"},
      {"-Xmx99999999999t", "a size is"},
      {"-Xmx0", "at least 1m"},
      {"-Xmn0", "at least 1"},
      {"-Xfoo", "-Xfoo: unknown flag"},
      {"-XX:", "unknown flag"},
      {"-xmx1g", "did you mean -Xmx?"},
      {"-XX:+UseSerialGc", "did you mean -XX:+UseSerialGC?"},
      {"-XX+UseSerialGC", "did you mean -XX:+UseSerialGC?"},
      {"-XX:SurviverRatio=4", "did you mean -XX:SurvivorRatio=4?"},
      {"NewRatio", "did you mean -XX:NewRatio=VALUE?"},
      {"-XX:UseSerialGC", "write -XX:+UseSerialGC"},
      {"-XX:+NewRatio", "write -XX:NewRatio=VALUE"},
      {"-XX:NewRatio=-1", "whole number"},
      {"-XX:NewRatio=0", "1 to"},
      {"-XX:MaxTenuringThreshold=16", "0 to 15"},
      {"-XX:MaxRAMPercentage=62,5", "0 to 100"},
      {"-XX:MinHeapFreeRatio=80 -XX:MaxHeapFreeRatio=50", "MinHeapFreeRatio (80)"},
      {"-XX:+UseSerialGC -XX:+UseParallelGC", "conflicting"},
      {"-Xms30m -Xmx20m", "larger than the maximum"},
      {"-XX:ParallelGCThreads=0", "at least 1 thread"},
      {"-XX:ParallelGCThreads=257", "256"},
      {"-Xmx32g", "32 GB less alignment"},
      {"-XX:+UseZGC -XX:+IgnoreUnrecognizedVMOptions", "does not have ZGC"},
      {"--space-alignment=96k", "power of two"},
      {"--space-alignment=32k", "64k to"},
      {"--space-alignment=8m -Xmx16m", "do not fit"},
      {"--barrier=cards", "slot-log or card-table"},
      {"-XX:TraversalOrder=dfs", "one of adaptive, streaming, prefetching"},
      {"-XX:PrefetchQueueSize=0", "1 to 64"},
      {"-XX:MaxPLABSize=1k", "2k to 16m"},
      {"-Xlog:gc=loud", "no level"},
      {"-Xlog:gc::colour", "no decorator"},
      {"\u2013Xmx1g", "typographic dash"},
      {"$JAVA_OPTS", "not expanded"},
      {"@/no/such/file", "/no/such/file"},
  };
  for (const auto& [flags, cause] : cases) EXPECT_THAT(errors_of(flags), HasSubstr(cause)) << flags;
}

TEST(Flags, ErrorsComeAllAtOnce) {
  EXPECT_THAT(errors_of("-Xmx1q -XX:+Foo -XX:+UseZGC"),
              testing::AllOf(HasSubstr("-Xmx1q"), HasSubstr("Foo"), HasSubstr("ZGC")));
}

TEST(Flags, TheHeapAndItsSideTablesMustFitMemory) {
  EXPECT_NO_THROW(parse_flags({"-Xmx940m"}, {.memory_bytes = 1000 * MB}));
  EXPECT_THROW(parse_flags({"-Xmx960m"}, {.memory_bytes = 1000 * MB}), BadInput);
}

TEST(Flags, APastedOptionStringNamesWhatHasNoEffect) {
  const std::string pasted =
      "-server -Xmx64m -Dname='a b' \\\n -XX:-OmitStackTraceInFastThrow --add-opens a/b=ALL "
      "-XX:GCLogFileSize=10M -XX:-UseZGC -XX:PretenureSizeThreshold=1m";
  EXPECT_THAT(
      without_effect(pasted),
      ElementsAre("-server", "-Dname=a b", "-XX:-OmitStackTraceInFastThrow", "--add-opens=a/b=ALL",
                  "-XX:GCLogFileSize=10M", "-XX:-UseZGC", "-XX:PretenureSizeThreshold=1m"));
  EXPECT_THAT(describe(parsed(pasted).ineffective), HasSubstr("=1m (parallel ignores it)"));
  EXPECT_EQ(expand_flags(parsed(pasted).flags), parsed(pasted).flags);
  EXPECT_THAT(without_effect("-XX:+Foo -XX:+IgnoreUnrecognizedVMOptions"), ElementsAre("-XX:+Foo"));
  EXPECT_THAT(without_effect("-XX:-UseAdaptiveSizePolicy -XX:GCTimeRatio=9 -Xmn8m -XX:NewRatio=1"),
              ElementsAre("-XX:GCTimeRatio=9", "-XX:NewRatio=1"));
}

TEST(Flags, AValueMayHoldSpaces) {
  EXPECT_EQ(options_of("-Xloggc:my logs/gc.log").classic_log.file, "my logs/gc.log");
  EXPECT_THAT(expand_flags({"-XX:OnError=kill -9 %p"}), ElementsAre("-XX:OnError=kill -9 %p"));
  EXPECT_THAT(expand_flags({"-Da=b -ea"}), ElementsAre("-Da=b", "-ea"));
}

TEST(Flags, ComeFromFilesAsPeopleSaveThem) {
  EXPECT_THAT(flags_in_file("\xEF\xBB\xBF# it's the heap\r\n-Xmx8m  # small\r\n\r\n"
                            "-Xloggc:\"a b#c\" \\\r\n\t-ea"),
              ElementsAre("-Xmx8m", "-Xloggc:a b#c", "-ea"));
  EXPECT_THAT(flags_in_file(""), ElementsAre());
}

TEST(Flags, AreToldFromOtherWords) {
  for (const char* word : {"-Xmx1g", "-verbose:gc", "-Da=b", "@f", "-server -Xmx1g", "--add-opens",
                           "java -Xmx1g -jar a.jar", "JAVA_OPTS=", "ARGS=-Xmx1g", "8:-Xmx1g"}) {
    EXPECT_TRUE(is_jvm_flag(word)) << word;
  }
  for (const char* word : {"cache", "-h", "--json", "--collector", "-", "n=1", "N=-1",
                           "runtime=java", "my java notes.lua", ""}) {
    EXPECT_FALSE(is_jvm_flag(word)) << word;
  }
}

TEST(Logging, ClassicFlagsImplyEachOther) {
  EXPECT_TRUE(options_of("-XX:+PrintGCDetails").classic_log.enabled);
  EXPECT_TRUE(options_of("-verbosegc").classic_log.enabled);
  EXPECT_TRUE(options_of("-Xloggc:gc.log").classic_log.time_stamps);
  EXPECT_FALSE(options_of("-verbose:gc -XX:-PrintGC").classic_log.enabled);
}

TEST(Logging, SelectorsPickLines) {
  const ParsedFlags flags = parsed(
      "-Xlog:gc -Xlog:disable -Xlog:gc*,gc+cpu=off,class+load:file=gc.log:tags,t:filecount=5 "
      "-Xlog:gc+age=trace:gc.log:tags,t -Xlog:safepoint:stderr -Xlog:jit:file=jit.log");
  ASSERT_EQ(flags.options.unified_logs.size(), 2U);
  const UnifiedLog& log = flags.options.unified_logs[0];
  EXPECT_EQ(log.file, "gc.log");
  EXPECT_THAT(log.decorators, ElementsAre(LogDecorator::time, LogDecorator::tags));
  EXPECT_TRUE(log.wants("gc,heap,exit"));
  EXPECT_TRUE(log.wants("gc,age", LogLevel::trace));
  EXPECT_FALSE(log.wants("gc,heap", LogLevel::debug));
  EXPECT_FALSE(log.wants("gc,cpu"));
  EXPECT_FALSE(log.wants("safepoint"));
  EXPECT_EQ(flags.ineffective.size(), 2U);
}

TEST(Geometry, MatchesTheJvm) {
  EXPECT_THAT(spaces_kb("-Xms30m -Xmx30m -Xmn10m", Family::serial), ElementsAre(8192, 1024, 20480));
  EXPECT_THAT(spaces_kb("-Xms30m -Xmx30m -Xmn10m", Family::parallel),
              ElementsAre(8192, 1024, 20480));
  EXPECT_THAT(spaces_kb("-Xms100m -Xmx100m", Family::serial), ElementsAre(27328, 3392, 68288));
  EXPECT_THAT(spaces_kb("-Xms100m -Xmx100m", Family::parallel), ElementsAre(25600, 4096, 68608));
  EXPECT_THAT(spaces_kb("-Xms20m -Xmx20m -Xmn10m --space-alignment 64k", Family::parallel),
              ElementsAre(7680, 1280, 10240));
  EXPECT_EQ(spaces_kb("-Xms100m -Xmx100m -XX:NewSize=2m", Family::serial),
            spaces_kb("-Xms100m -Xmx100m", Family::serial));
}

TEST(Geometry, WarnsOfSizesItCannotKeep) {
  EXPECT_THAT(parsed("-Xmx20m -Xmn20m -XX:+UseSerialGC").warnings,
              ElementsAre(HasSubstr("20416k")));
  EXPECT_THAT(parsed("-XX:NewSize=20m -XX:MaxNewSize=10m").warnings,
              ElementsAre(HasSubstr("greater than MaxNewSize")));
}

TEST(Geometry, EveryAcceptedCombinationIsConsistent) {
  for (const char* heap : {"-Xmx1m", "-Xms1m -Xmx64m", "-Xmx64m", "-Xms62m -Xmx64m", "-Xmx1g"}) {
    for (const char* young : {"", "-Xmn1", "-Xmn40m", "-Xmn1t", "-XX:NewSize=1t",
                              "-XX:MaxNewSize=0", "-XX:NewRatio=1000", "-XX:SurvivorRatio=1"}) {
      for (const Family family : {Family::serial, Family::parallel}) {
        const std::string flags = std::string(heap) + " " + young;
        const Options options = options_of(flags);
        const Geometry g = geometry_of(options, family);
        EXPECT_EQ(g.young.max + g.old.max, options.max_heap_bytes) << flags;
        for (const GenerationSizes& sizes : {g.young, g.old}) {
          EXPECT_TRUE(g.grain <= sizes.min && sizes.min <= sizes.initial &&
                      sizes.initial <= sizes.max)
              << flags;
        }
        EXPECT_GE(g.young.min, 2 * g.split(g.young.min).survivor + g.grain) << flags;
      }
    }
  }
}

TEST(FlagReference, PageIsCurrent) {
  const std::string path = GCLAB_SOURCE_DIR "/docs/flags.md";
  const std::string reference = flag_reference_page(builtin_collectors().collectors());
  if (std::getenv("GCLAB_UPDATE_DOCS") != nullptr) std::ofstream(path) << reference;
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  EXPECT_EQ(page.str(), reference) << "run this test with GCLAB_UPDATE_DOCS=1";
}

}  // namespace
}  // namespace gclab
