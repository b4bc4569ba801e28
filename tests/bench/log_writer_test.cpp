// The expected lines have the forms that OpenJDK 8 and 17 print.
#include "jvm_logs/writer/log_writer.hpp"

#include <algorithm>
#include <string>

#include <gmock/gmock.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/units.hpp>

#include "run/explainer.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Outcome = YoungAttempt::Outcome;

Occupancy kilobytes_in(std::size_t eden, std::size_t survivor, std::size_t old) {
  return {{"eden", eden * KB, 8 * MB}, {"survivor", survivor * KB, MB}, {"old", old * KB, 10 * MB}};
}

Pause a_young_pause() {
  Pause pause;
  pause.cause = "Allocation Failure";
  pause.reason = "eden is full";
  pause.start_ms = 51;
  pause.duration_ms = 4;
  pause.user_ms = 10;
  pause.before = kilobytes_in(6815, 0, 0);
  pause.after = kilobytes_in(0, 256, 6144);
  pause.metadata_before = pause.metadata_after = {"metadata", 2 * KB, 20 * MB};
  pause.tenuring = {{0, 200, 0, 30}, 524288, 1, 15};
  return pause;
}

Pause a_full_pause(std::optional<Outcome> attempt = {}) {
  Pause pause = a_young_pause();
  pause.kind = PauseKind::full;
  pause.after = kilobytes_in(0, 0, 2303);
  pause.tenuring.reset();
  pause.phases = {{"mark", 52, 2}};
  if (attempt) pause.young_attempt = {*attempt, 1, pause.before};
  return pause;
}

Pause a_failed_scavenge() {
  Pause pause = a_young_pause();
  pause.promotion_failed = true;
  pause.after = kilobytes_in(6815, 0, 100);
  pause.tenuring.reset();
  return pause;
}

std::string log_of(const std::string& flags, const std::vector<Pause>& pauses) {
  const Options options = parse_options("-Xmx20m " + flags);
  std::string text;
  const TextSink sink = [&text](const std::string& lines) { text += lines; };
  const auto writer = options.unified_logs.empty()
                          ? make_classic_log(options, {}, sink)
                          : make_unified_log(options, options.unified_logs[0], {}, sink);
  for (const Pause& pause : pauses) writer->on_pause(pause);
  writer->finish({}, 100);
  return text;
}

const std::string cpu_times = " [Times: user=0.01 sys=0.00, real=0.00 secs] \n";

TEST(ClassicLog, Brief) {
  const std::string serial = "-XX:+UseSerialGC -verbose:gc";
  EXPECT_EQ(log_of(serial, {a_young_pause(), a_full_pause(Outcome::skipped)}),
            "[GC (Allocation Failure)  6815K->6400K(19456K), 0.0040000 secs]\n"
            "[Full GC (Allocation Failure)  6815K->2303K(19456K), 0.0040000 secs]\n");
  EXPECT_EQ(log_of(serial, {a_full_pause(Outcome::failed)}),
            "[GC (Allocation Failure) , 0.0010000 secs]\n"
            "[Full GC (Allocation Failure)  6815K->2303K(19456K), 0.0030000 secs]\n");
  EXPECT_EQ(log_of("-XX:+UseParallelGC -verbose:gc", {a_failed_scavenge()}),
            "[GC (Allocation Failure) -- 6815K->6915K(19456K), 0.0040000 secs]\n");
}

TEST(ClassicLog, SerialDetails) {
  const auto line = [](const Pause& pause, const std::string& more_flags = "") {
    return log_of("-XX:+UseSerialGC -XX:+PrintGCDetails " + more_flags, {pause});
  };
  const std::string ending =
      " 6815K->2303K(19456K), [Metaspace: 2K->2K(20480K)], 0.0040000 secs]" + cpu_times;
  EXPECT_EQ(line(a_full_pause(Outcome::failed)),
            "[GC (Allocation Failure) [DefNew (promotion failed) : 6815K->6815K(9216K), 0.0010000 "
            "secs][Tenured: 0K->2303K(10240K), 0.0030000 secs]" +
                ending);
  EXPECT_EQ(line(a_full_pause(Outcome::not_tried)),
            "[GC (Allocation Failure) [Tenured: 0K->2303K(10240K), 0.0040000 secs]" + ending);
  EXPECT_THAT(line(a_full_pause()), StartsWith("[Full GC (Allocation Failure) [Tenured: "));
  EXPECT_EQ(line(a_young_pause(), "-XX:+PrintGCTimeStamps -XX:+PrintTenuringDistribution"),
            "0.051: [GC (Allocation Failure) 0.051: [DefNew\n"
            "Desired survivor size 524288 bytes, new threshold 1 (max 15)\n"
            "- age   1:        200 bytes,        200 total\n"
            "- age   3:         30 bytes,        230 total\n"
            ": 6815K->256K(9216K), 0.0040000 secs] 6815K->6400K(19456K), 0.0040000 secs]" +
                cpu_times);
}

TEST(ClassicLog, ParallelDetails) {
  const std::string flags = "-XX:+UseParallelGC -XX:+PrintGCDetails -XX:+PrintTenuringDistribution";
  EXPECT_EQ(log_of(flags, {a_young_pause()}),
            "[GC (Allocation Failure) \n"
            "Desired survivor size 524288 bytes, new threshold 1 (max 15)\n"
            "[PSYoungGen: 6815K->256K(9216K)] 6815K->6400K(19456K), 0.0040000 secs]" +
                cpu_times);
  EXPECT_THAT(log_of(flags + " -XX:-UseAdaptiveSizePolicy", {a_young_pause()}),
              Not(HasSubstr("Desired")));
  EXPECT_THAT(log_of(flags, {a_failed_scavenge()}),
              StartsWith("[GC (Allocation Failure) --[PSYoungGen: 6815K->6815K(9216K)] "));
  EXPECT_THAT(log_of(flags + " -XX:-UseParallelOldGC", {a_full_pause()}),
              StartsWith("[Full GC (Allocation Failure) [PSYoungGen: 6815K->0K(9216K)] [PSOldGen: "
                         "0K->2303K(10240K)] 6815K->2303K(19456K), [Metaspace: "));
}

TEST(UnifiedLog, APauseThatTurnsFullIsTwoCollections) {
  EXPECT_EQ(log_of("-XX:+UseSerialGC -Xlog:gc", {a_full_pause(Outcome::skipped)}),
            "[0.000s][info][gc] Using Serial\n"
            "[0.052s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->6M(19M) 1.000ms\n"
            "[0.055s][info][gc] GC(1) Pause Full (Allocation Failure) 6M->2M(19M) 3.000ms\n");
}

TEST(UnifiedLog, BracketsKeepTheirWidestWidth) {
  EXPECT_THAT(log_of("-XX:+UseParallelGC -Xlog:gc*", {a_full_pause()}),
              testing::EndsWith(
                  "[0.051s][info][gc,start] GC(0) Pause Full (Allocation Failure)\n"
                  "[0.052s][info][gc,phases,start] GC(0) Marking Phase\n"
                  "[0.054s][info][gc,phases      ] GC(0) Marking Phase 2.000ms\n"
                  "[0.055s][info][gc,heap        ] GC(0) PSYoungGen: 6815K(9216K)->0K(9216K) "
                  "Eden: 6815K(8192K)->0K(8192K) From: 0K(1024K)->0K(1024K)\n"
                  "[0.055s][info][gc,heap        ] GC(0) ParOldGen: 0K(10240K)->2303K(10240K)\n"
                  "[0.055s][info][gc,metaspace   ] GC(0) Metaspace: 2K(20480K)->2K(20480K)\n"
                  "[0.055s][info][gc             ] GC(0) Pause Full (Allocation Failure) "
                  "6M->2M(19M) 4.000ms\n"
                  "[0.055s][info][gc,cpu         ] GC(0) User=0.01s Sys=0.00s Real=0.00s\n"));
}

TEST(UnifiedLog, AgesFollowTheirLevel) {
  const std::string threshold =
      "GC(0) Desired survivor size 524288 bytes, new threshold 1 (max threshold 15)\n";
  EXPECT_EQ(log_of("-XX:+UseSerialGC -Xlog:gc+age=debug::none", {a_young_pause()}), threshold);
  EXPECT_THAT(log_of("-XX:+UseSerialGC -Xlog:gc+age=trace::utctime,level", {a_young_pause()}),
              HasSubstr("[1970-01-01T00:00:00.055+0000][trace] GC(0) - age   3:         30 bytes"));
}

TEST(UnifiedLog, CollectionsBackToBackShareASafepoint) {
  Pause young = a_young_pause();
  young.safepoint_ms = 1;
  Pause full = a_full_pause();
  full.start_ms = 55;
  EXPECT_EQ(log_of("-XX:+UseParallelGC -Xlog:safepoint::none", {young, full}),
            "Safepoint \"ParallelGCFailedAllocation\", Time since last: 51000000 ns, Reaching "
            "safepoint: 1000000 ns, At safepoint: 7000000 ns, Total: 8000000 ns\n");
}

TEST(Explainer, GivesTheReasonAndDrawsTheSpaces) {
  std::string text;
  Explainer([&text](const std::string& lines) { text += lines; }).on_pause(a_young_pause());
  EXPECT_THAT(text, StartsWith("Young collection: eden is full.\n"));
  EXPECT_THAT(text, HasSubstr("  eden     [#############...]    6.7 MB -> "
                              "[................]   0 bytes of 8.0 MB\n"));
}

TEST(Explainer, FoldsALongRunButShowsWhatIsNewInIt) {
  std::string text;
  Explainer explainer([&text](const std::string& lines) { text += lines; });
  Pause pause = a_young_pause();
  for (std::size_t i = 0; i < 10'000; ++i) {
    pause.reason = "eden has " + format_size(i * 1000) + " free";
    explainer.on_pause(pause);
  }
  explainer.on_notice({Notice::Kind::resize, "Old grows.", 0, pause.after});
  EXPECT_LT(std::ranges::count(text, '\n'), 500);
  EXPECT_THAT(text, HasSubstr("1808 young collections.\n\nOld grows.\n"));  // since the 8192nd
}

}  // namespace
}  // namespace gclab
