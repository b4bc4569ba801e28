// The three programs and `server` on the peers, and heap dumps as targets of the gclab program.
#include <fstream>
#include <string>

#include <gmock/gmock.h>

#include <gclab/bench/run_json.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/units.hpp>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;

class WithResults : public InShell {
 protected:
  std::string output_of(const std::string& script) const {
    const ProcessResult process = shell(script);
    EXPECT_EQ(process.exit_status, 0) << script << '\n' << process.errors;
    return process.output;
  }
  gclab::Run result_of(const std::string& words) const {
    return parse_run(output_of("gclab run --json - " + words), words);
  }
  std::string refusal_of(const std::string& script) const {
    const ProcessResult process = shell(script);
    EXPECT_EQ(process.exit_status, 2) << script;
    return process.errors;
  }
  bool has_jdk() const { return shell("command -v javac").exit_status == 0; }
};

using ProgramsOnPeers = WithResults;

TEST_F(ProgramsOnPeers, AgreeWithBoehmAndGiveJemallocBackWhatTheyDrop) {
  if (sanitized_build) GTEST_SKIP() << "neither peer runs under a sanitizer";
  for (const std::string work :
       {"dictionary words=300 ops=", "compiler functions=20 ops=", "index documents=10 ops="}) {
    const std::string ops = work.starts_with("dictionary") ? "300000" : "12000";
    const std::string words = work + ops + " --collector ";
    const gclab::Run freed = result_of(words + "jemalloc");
    EXPECT_EQ(freed.checksum, result_of(words + "parallel").checksum) << work;
    EXPECT_EQ(freed.checksum, result_of(words + "boehm").checksum) << work;
    const gclab::Run brief = result_of(work + "100 --collector jemalloc");
    EXPECT_GT(freed.allocated_bytes, 64 * MB) << work;
    EXPECT_LT(freed.peak_resident_bytes, brief.peak_resident_bytes.value_or(0) + 6 * MB) << work;
  }
}

TEST_F(ProgramsOnPeers, AgreeWithTheirJavaTwins) {
  if (!has_jdk()) GTEST_SKIP() << "there is no JDK";
  for (const std::string work : {"dictionary words=900 ops=9000 mutators=2",
                                 "compiler functions=70 ops=300", "index documents=30 ops=300"}) {
    EXPECT_EQ(result_of(work + " --collector java-serial").checksum, result_of(work).checksum)
        << work;
  }
}

TEST_F(ProgramsOnPeers, TheJavaServerKeepsItsScheduleAndReportsEveryRequest) {
  if (!has_jdk()) GTEST_SKIP() << "there is no JDK";
  const std::string work = "server rate=2000 requests=401 sessions=500";
  const gclab::Run java = result_of(work + " --collector java-parallel");
  EXPECT_EQ(java.checksum, result_of(work).checksum);
  EXPECT_GE(java.wall_ms, 200);  // when the last request is due
  const RequestLatency latency = java.latency.value_or(RequestLatency{});
  EXPECT_EQ(latency.requests, 401);
  EXPECT_GT(latency.p50_ms, 0);
  EXPECT_LE(latency.max_ms, java.wall_ms);
}

class DumpAsTarget : public WithResults {
 protected:
  DumpAsTarget() { output_of("gclab run compiler functions=100 ops=200 --heap-dump app.hprof"); }
};

TEST_F(DumpAsTarget, OnlyTheMeasuredCollectionsAreInTheResult) {
  const gclab::Run run = result_of("app.hprof young=2 full=3");
  std::string kinds;
  for (const Pause& pause : run.pauses) {
    kinds += pause.kind == PauseKind::young ? 'y' : 'f';
    EXPECT_GE(pause.start_ms, 0);
    EXPECT_LE(pause.start_ms + pause.duration_ms, run.wall_ms.value_or(0) + 0.01);
  }
  EXPECT_EQ(kinds, "yyfff");
  EXPECT_EQ(shell("gclab run app.hprof --collector serial").errors, "");
}

TEST_F(DumpAsTarget, ItsOwnDumpAndGzippedCopiesHaveTheSameGraph) {
  const gclab::Run first = result_of("app.hprof --heap-dump again.hprof");
  // HotSpot compresses a dump in pieces.
  output_of("gzip -k app.hprof && split -b 100000 --filter=gzip app.hprof >pieces.HPROF");
  for (const std::string copy : {"again.hprof", "app.hprof.gz", "pieces.HPROF"}) {
    const gclab::Run run = result_of(copy + " --collector serial");
    EXPECT_EQ(run.checksum, first.checksum) << copy;
    EXPECT_EQ(run.source_hash, first.source_hash) << copy;
  }
}

TEST_F(DumpAsTarget, HasTheBytesThatWereAlive) {
  save("big.lua", "a = bytes(1000); b = bytes(3000); b = nil");
  output_of("gclab run big.lua --heap-dump big.hprof");
  EXPECT_EQ(total_used(result_of("big.hprof").final), 1008);
}

TEST_F(DumpAsTarget, IsComparedAndToldFromAnotherOfItsName) {
  const std::string compare = "gclab compare app.hprof --collectors serial,boehm --runs 1 --out r ";
  EXPECT_THAT(output_of(compare + "2>&1"), HasSubstr("a peer runs only"));
  const std::string before = result_of("app.hprof").source_hash;
  output_of("gclab run trees depth=4 --heap-dump app.hprof");
  EXPECT_NE(result_of("app.hprof").source_hash, before);
}

TEST_F(DumpAsTarget, IsRefusedWithTheCause) {
  output_of("gzip <app.hprof | head -c -4 >cut.hprof.gz && gzip <app.hprof >bad.hprof.gz");
  std::fstream(folder_ / "bad.hprof.gz").seekp(-8, std::ios::end) << "0000";  // its CRC
  EXPECT_THAT(refusal_of("gclab run cut.hprof.gz"), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of("gclab compare bad.hprof.gz"), HasSubstr("gzip stream is corrupt"));
  EXPECT_THAT(refusal_of("gclab run none.hprof"), HasSubstr("No such file"));
  EXPECT_THAT(refusal_of("mkdir d.hprof; gclab run d.hprof"), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal_of("gclab run app.hprof --collector boehm"), HasSubstr("is a peer"));
  EXPECT_THAT(refusal_of("gclab run app.hprof --heap-dump app.hprof"), HasSubstr("app.hprof"));
}

TEST_F(DumpAsTarget, AJvmsDumpHasItsObjects) {
  if (!has_jdk()) GTEST_SKIP() << "there is no JDK";
  save("App.java", R"(
    public class App {
      static class Base { Object next; }
      static class Link extends Base { long a, b; }
      static Object list;
      public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1234; i++) { Link link = new Link(); link.next = list; list = link; }
        java.lang.management.ManagementFactory.getPlatformMXBean(
            com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap("jvm.hprof", true);
      }
    })");
  EXPECT_THAT(output_of("javac App.java && java -XX:+UseG1GC App && gclab run jvm.hprof --verify "
                        "young=1 full=1 --histogram"),
              testing::ContainsRegex(" 1234 +39488 +App.Link"));
}

}  // namespace
}  // namespace gclab
