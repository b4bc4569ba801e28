// No file is lost and no result is wrong, whatever the names, the environment or the limits.
#include <filesystem>

#include <gmock/gmock.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/heap/checks.hpp>

#include "analysis/inputs.hpp"
#include "bench/in_shell.hpp"
#include "run/request.hpp"

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class Safety : public InShell {
 protected:
  ProcessResult expect_status(const std::string& command, int status = 0) const {
    ProcessResult result = shell(command);
    EXPECT_EQ(result.exit_status, status) << command << '\n' << result.errors;
    return result;
  }

  std::vector<gclab::Run> stored(const std::string& out = "gclab-out") const {
    return read_inputs(find_inputs({folder_ / out})).runs;
  }

  int count(const std::string& pattern) const {
    return std::stoi(shell("find . -size +0 -name '" + pattern + "' | wc -l").output);
  }

  bool has_jdk() const { return shell("command -v javac").exit_status == 0; }
};

TEST_F(Safety, NoOutputReplacesAnInputUnderAnyName) {
  save("f.flags", "-Xmx16m\n");
  save("s.lua", "gc()\n");
  expect_status("mkdir sub; ln -s f.flags soft; ln f.flags hard; ln -s .. sub/up; ln s.lua twin");
  for (const std::string output :
       {"--json ", "--html ", "--trace ", "--heap-dump ", "-Xloggc:", "-Xlog:gc:file="}) {
    for (const char* name : {"f.flags", "soft", "hard", "sub/up/sub/../f.flags", "twin"}) {
      EXPECT_THAT(expect_status("gclab run s.lua '-Xss1m @f.flags' " + output + name, 2).errors,
                  HasSubstr("is an input"));
    }
  }
  expect_status("gclab run s.lua --json - >> s.lua", 2);
  expect_status("gclab run s.lua --json /dev/fd/3 3>> s.lua", 2);
  EXPECT_EQ(read_file(folder_ / "f.flags"), "-Xmx16m\n");
  EXPECT_EQ(read_file(folder_ / "s.lua"), "gc()\n");

  expect_status(
      "gclab run s.lua --json r.json && mkdir all && cp r.json all && cp s.lua all/x.log");
  expect_status("gclab report - --csv r.json < r.json", 2);
  expect_status("gclab report all --csv all/x.log", 2);
  expect_status("cp -L gclab copy && ./copy run s.lua --json copy", 2);
}

TEST_F(Safety, NoOutputReplacesAnother) {
  expect_status("ln -s new dangling; touch one; ln one two");
  for (const char* outputs :
       {"--json new --html ./new", "--json new --trace dangling", "-Xloggc:one -Xlog:gc:two",
        "--json new -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=new"}) {
    EXPECT_THAT(expect_status(std::string("gclab run trees depth=4 ") + outputs, 2).errors,
                HasSubstr("two outputs"));
  }
  expect_status("gclab run trees depth=4 --json /dev/null --html /dev/null");
}

TEST_F(Safety, AJvmReplacesNoInputEither) {
  if (!has_jdk()) GTEST_SKIP() << "no JDK is installed";
  save("own", "-Xint\n");
  const std::string run = "gclab run trees --collector java-serial --java 'java -Xloggc:own @own'";
  EXPECT_THAT(expect_status(run, 2).errors, HasSubstr("is an input"));
  EXPECT_EQ(read_file(folder_ / "own"), "-Xint\n");
}

// A writer inside another has the same process id and thread id.
TEST_F(Safety, WritersWithOneProcessIdKeepTheirResultsApart) {
  write_file(folder_ / "outer", [this](std::ostream& outer) {
    outer << "outer" << std::flush;
    write_file(folder_ / "inner", [](std::ostream& inner) { inner << "inner"; });
  });
  EXPECT_EQ(read_file(folder_ / "outer"), "outer");
  EXPECT_EQ(read_file(folder_ / "inner"), "inner");
}

TEST_F(Safety, ADumpTakesAnotherNameIfItsProcessIdHasOne) {
  save("full.lua", "bytes(64 * MB)");
  expect_status(
      "echo older > java_pid$$.hprof\n"
      "exec gclab run full.lua -Xmx8m -XX:+HeapDumpOnOutOfMemoryError",
      3);
  EXPECT_EQ(count("*.hprof"), 2);
  expect_status("grep -qx older *.hprof");
}

TEST_F(Safety, EachRunOfAnExperimentKeepsItsLogAndItsDump) {
  save("full.lua", "gc(); bytes(5 * MB)");
  expect_status(
      "gclab compare full.lua --runs 4 --heaps 4m -Xlog:gc:file=gc.log::filecount=0 "
      "-Xloggc:old.log -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=d.hprof");
  EXPECT_EQ(count("gc-full-*.log"), 8);
  EXPECT_EQ(count("old-full-serial-4m-*.log"), 4);
  EXPECT_EQ(count("d-full-*.hprof"), 8);
  expect_status("gclab min-heap full.lua -Xloggc:search.log");
  EXPECT_GE(count("search-*.log"), 5);
  if (!has_jdk()) return;
  expect_status(
      "gclab compare trees depth=4 --runs 2 --collectors java-serial -Xlog:gc:jvm.log "
      "--java 'java -Xlog:gc:own.log'");
  EXPECT_EQ(count("jvm*"), 2);
  EXPECT_EQ(count("own*"), 2);
}

TEST(OwnFiles, RenameFilesAndNothingElse) {
  EXPECT_THAT(
      with_own_files({"-Xlog:gc*:file=\"a:b.log\":time", "-Xlog::a/gc", "-Xloggc:%p.log"}, "x"),
      ElementsAre("-Xlog:gc*:file=\"a:b-x.log\":time", "-Xlog::a/gc-x", "-Xloggc:%p-x.log"));
  const std::vector<std::string> shared{
      "-Xlog",           "-Xlog:gc",          "-Xlog:gc::time",
      "-Xlog:gc:stderr", "-Xloggc:/dev/null", "-XX:HeapDumpPath=/",
      "-Xmx8m"};
  EXPECT_EQ(with_own_files(shared, "x"), shared);
}

// The first run cannot open its log, a pipe, until the files have been edited.
TEST_F(Safety, AnExperimentRunsTheFilesWithWhichItBegan) {
  save("s.lua", "gc()");
  save("f.flags", "-Xmx16m -Xloggc:pipe");
  const std::string compare = "gclab compare s.lua @f.flags --collectors epsilon,serial --runs 2";
  expect_status("mkfifo pipe; " + compare + R"( &
      until [ -d gclab-out ] || ! kill -0 $!; do sleep 0.01; done
      echo 'gc(); gc()' > s.lua; echo -Xmx32m > f.flags; exec 3<>pipe; wait $!)");
  const std::vector<gclab::Run> first = stored();
  ASSERT_THAT(first, SizeIs(4));
  for (const gclab::Run& run : first) {
    EXPECT_THAT(run.pauses, SizeIs(run.collector == "serial" ? 1 : 0));
    EXPECT_THAT(run.flags, testing::Contains("-Xmx16m"));
  }
  save("f.flags", "-Xmx16m -Xloggc:pipe");
  expect_status("exec 3<>pipe; " + compare);
  EXPECT_THAT(stored(), SizeIs(8));
}

TEST_F(Safety, AMinimumHeapFoundUnderATimeLimitServesOnlyThatLimit) {
  const std::string jobs = "gclab compare trees depth=4 --heaps 1x --print-jobs";
  expect_status(jobs + " --timeout 100 && echo 998m > gclab-out/*.min-heap");
  EXPECT_THAT(expect_status(jobs + " --timeout 100").output, HasSubstr("998m"));
  EXPECT_THAT(expect_status(jobs + " --timeout 101").output, testing::Not(HasSubstr("998m")));
  EXPECT_THAT(expect_status(jobs).output, testing::Not(HasSubstr("998m")));
}

TEST_F(Safety, ARefusalByTheSystemIsNeverAHeapTooSmall) {
  if (sanitized_build) GTEST_SKIP() << "sanitizers cannot run under a memory cap";
  const std::string cap = "ulimit -v 600000; ";
  const std::string compare =
      "gclab compare trees depth=4 --runs 1 --heaps 1g --collectors serial,boehm";
  EXPECT_THAT(expect_status(cap + compare, 1).errors, HasSubstr("the system refused"));
  for (const gclab::Run& run : stored()) EXPECT_FALSE(run.out_of_memory) << run.collector;
  expect_status(compare);
  for (const gclab::Run& run : stored()) EXPECT_EQ(run.status, RunStatus::done) << run.collector;

  save("caught.lua", "pcall(bytes, 8)");
  expect_status(cap + "gclab run caught.lua -Xmx1g --json r.json", 3);
  EXPECT_FALSE(exists("r.json"));
  save("large.lua", "bytes(GB)");
  EXPECT_THAT(expect_status(cap + "gclab compare large.lua --heaps 2x", 3).errors,
              HasSubstr("the system refused"));
  EXPECT_EQ(count("*.min-heap"), 0);
}

TEST_F(Safety, AJvmThatIsRefusedAThreadHasNotRunOutOfHeap) {
  if (!has_jdk()) GTEST_SKIP() << "no JDK is installed";
  save("jvm", R"(#!/bin/sh
case "$*" in *" Peer "*) echo "java.lang.OutOfMemoryError: unable to create native thread"; exit 3; esac
exec java "$@")");
  expect_status("chmod +x jvm; gclab compare trees --collectors java-g1 --java ./jvm --runs 1", 1);
  EXPECT_EQ(stored().at(0).status, RunStatus::crashed);
}

TEST_F(Safety, TheEnvironmentDoesNotTuneAPeer) {
  if (sanitized_build) GTEST_SKIP() << "these peers do not run under a sanitizer";
  const std::string run = " gclab run trees depth=12 -Xms16m -Xmx16m --json - --collector ";
  const gclab::Run boehm = parse_run(
      expect_status("GC_ENABLE_INCREMENTAL=1 GC_MARKERS=5 GC_DONT_GC=1 GC_INITIAL_HEAP_SIZE=64M" +
                    run + "boehm -XX:ParallelGCThreads=2")
          .output,
      "boehm");
  EXPECT_EQ(boehm.gc_threads, 2);
  EXPECT_EQ(total_capacity(boehm.final), 16 * MB);
  EXPECT_EQ(expect_status("MALLOC_CONF=stats_print:true" + run + "jemalloc").errors.find("Arenas"),
            std::string::npos);
  if (!has_jdk()) return;
  const gclab::Run java =
      parse_run(expect_status("_JAVA_OPTIONS='-Xms99m -Xmx99m' JAVA_TOOL_OPTIONS=-XX:+UseG1GC "
                              "JDK_JAVA_OPTIONS=-XX:+NoSuchFlag" +
                              run + "java-serial")
                    .output,
                "java");
  EXPECT_LE(total_capacity(java.initial), 16 * MB);
}

TEST_F(Safety, AnIgnoredSignalStaysIgnored) {
  // More than a pipe holds, so the run cannot end before the signals have come.
  save("talk.lua", "for i = 1, 20000 do print(('x'):rep(99)) end");
  expect_status(
      "trap '' INT HUP TERM; mkfifo out; gclab run talk.lua --json r.json >out & exec <out\n"
      "read -r; kill -INT $!; kill -HUP $!; kill -TERM $!; cat >/dev/null; wait $!");
  EXPECT_TRUE(exists("r.json"));
  expect_status("env --ignore-signal=CHLD gclab compare cache --heaps 4m --runs 1");
  EXPECT_EQ(stored().at(0).status, RunStatus::out_of_memory);
}

TEST_F(Safety, NoScenarioOverflowsTheStack) {
  const auto chain = [](const std::string& close) {
    return R"(local last
      for _ = 1, 50000 do
        local previous = last
        last = coroutine.create(function()
          local guard <close> = setmetatable({}, {__close = function()
            if previous then )" +
           close + R"( end
          end})
          coroutine.yield()
        end)
        coroutine.resume(last)
      end
      assert(coroutine.close(last))
      assert(not failure, failure))";
  };
  for (const std::string& script :
       {chain("assert(coroutine.close(previous))"),
        chain("bytes(8); assert(select(2, pcall(coroutine.close, previous)))"),
        chain("xpcall(error, function() "
              "local _, why = coroutine.close(previous); failure = failure or why end)"),
        std::string("local function f() ('x'):gsub('.', f) end f()"),
        std::string("local function f() coroutine.wrap(f)() end f()")}) {
    save("deep.lua", script);
    for (const std::string limit : {"", "ulimit -s 256; "}) {
      EXPECT_THAT(expect_status(limit + "gclab run deep.lua --collector epsilon", 2).errors,
                  HasSubstr("stack overflow"));
    }
  }
}

}  // namespace
}  // namespace gclab
