// The gclab program as a user meets it: through a shell, in a folder of its own.
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/gc_log.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/heap/units.hpp>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Gclab : public InShell {
 protected:
  using Record = gclab::Run;  // Run is also a member of testing::Test

  Gclab() {
    std::filesystem::create_symlink(GCLAB_SOURCE_DIR "/examples", folder_ / "examples");
    std::filesystem::copy(GCLAB_SOURCE_DIR "/examples/scenarios", folder_.path());
  }

  Record json_of(const std::string& arguments, int status = 0) const {
    const ProcessResult result = shell("gclab run --json - " + arguments);
    EXPECT_EQ(result.exit_status, status) << result.errors;
    return parse_run(result.output, arguments);
  }

  void expect_page_holds(const std::string& page) const;
};

TEST_F(Gclab, SaysWhatItOffers) {
  EXPECT_THAT(shell("gclab --help").output, AllOf(HasSubstr("list"), HasSubstr("Examples:")));
  EXPECT_THAT(shell("gclab run --help").output, HasSubstr("--explain"));
  EXPECT_THAT(shell("gclab --version").output, StartsWith("gclab "));
  EXPECT_THAT(shell("gclab list").output,
              AllOf(HasSubstr("parallel-serial-old"), HasSubstr("java-g1"), HasSubstr("seed=1"),
                    HasSubstr("default heap")));
  EXPECT_THAT(shell("gclab list flags").output, HasSubstr("SurvivorRatio"));
}

TEST_F(Gclab, RefusesBadInputByName) {
  save("bad.lua", "\nflags('-XX:NewRatio=abc')");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no command"},
      {"rnu", "'rnu'"},
      {"list things", "'things'"},
      {"run", "TARGET"},
      {"run cahce", "'cahce'"},
      {"run cache colour=1", "'colour'"},
      {"run cache mutators=257", "256"},
      {"run cache seed=1.5", "seed"},
      {"run cache seed=99999999999999999999999", "out of range"},
      {"run cache trees", "'trees'"},
      {"run cache opts=-Xmx1g", "without the opts="},
      {"run cache --thraeds 2", "--thraeds"},
      {"run cache --explian", "--explain?"},
      {"run cache --json a --json b", "--json is given more than once"},
      {"run cache --java /opt/jdk", "Java peer"},
      {"run cache --json", "--json needs a value"},
      {"run cache --json= --explain", "--json needs a value"},
      {"run cache --collector zgc", "zgc"},
      {"run cache --collect-every -1", "collect-every"},
      {"run cache -XX:+UseSerailGC", "UseSerialGC"},
      {"run cache @missing", "missing"},
      {"run missing.lua", "missing.lua"},
      {"run bad.lua", "bad.lua:2:"},
      {"run ageing.lua --collector java-g1", "scenario"},
      {"run ageing.lua --json no/such/folder.json", "no/such/folder.json"},
      {"run ageing.lua -Xloggc:no/such/folder.log", "no/such/folder.log"},
      {"run ageing.lua --json ageing.lua", "is an input"},
      {"run ageing.lua --json - --html -", "two outputs"},
      {"run ageing.lua --json same -Xloggc:same", "two outputs"},
  };
  for (const auto& [arguments, cause] : cases) {
    const ProcessResult result = shell("gclab " + arguments);
    EXPECT_EQ(result.exit_status, 2) << arguments;
    EXPECT_THAT(result.errors, HasSubstr(cause)) << arguments;
    EXPECT_THAT(result.output, IsEmpty()) << arguments;
  }
}

TEST_F(Gclab, RecordsARunAndTheCommandThatRepeatsIt) {
  save("my flags", "\xEF\xBB\xBF# young\r\n-Xmn2m\r\n");
  const Record run = json_of(
      "-Xmx16m gcbench '@my flags' depth=12 seed=7 -Xss1m --collector serial mutators=2 --verify");
  EXPECT_EQ(run.collector, "serial");
  EXPECT_EQ(run.parameters.at("seed"), 7);
  EXPECT_THAT(run.flags, testing::IsSupersetOf({"-Xmx16m", "-Xmn2m", "--verify"}));
  EXPECT_GT(run.allocated_bytes, 2 * MB);
  EXPECT_GT(run.peak_resident_bytes, MB);
  ASSERT_THAT(run.pauses, Not(IsEmpty()));
  EXPECT_GT(run.pauses.front().start_ms, 0);
  EXPECT_LT(run.pauses.back().start_ms + run.pauses.back().duration_ms, run.wall_ms);

  const Record again = parse_run(shell("cd /; " + run.command + " --json -").output, "again");
  EXPECT_EQ(again.flags, run.flags);
  EXPECT_EQ(again.checksum, run.checksum);
}

TEST_F(Gclab, TheCommandLineBeatsAScenariosFlags) {
  EXPECT_EQ(json_of("eden-first.lua").collector, "serial");
  EXPECT_EQ(json_of("eden-first.lua --collector serial --collector epsilon").collector, "epsilon");
  EXPECT_THAT(shell("gclab -XX:+UseParallelGC run eden-first.lua").output, HasSubstr("parallel"));
  const Record run = json_of("eden-first.lua -XX:+UseParallelGC -Xmn5m");
  EXPECT_EQ(run.collector, "parallel");
  EXPECT_EQ(run.initial.front().capacity, 4 * MB);
}

TEST_F(Gclab, SettlingCollectsNothingWhereNoCycleCanRun) {
  save("settle.lua", "local x = bytes(8); settle(); assert(where(x) == 'eden')");
  EXPECT_THAT(json_of("settle.lua --collector serial").pauses, IsEmpty());
}

TEST_F(Gclab, AResultOnStandardOutputIsAloneThere) {
  const ProcessResult result =
      shell("gclab run ageing.lua --json - --explain --histogram -Xlog:gc -server --trace t.json");
  EXPECT_EQ(parse_run(result.output, "the output").pauses.size(), 4);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("-server"), HasSubstr("survivor\t1"),
                                   HasSubstr("Using Serial"), HasSubstr("byte[]")));
  EXPECT_THAT(read_file(folder_ / "t.json"), HasSubstr("traceEvents"));
}

TEST_F(Gclab, OutOfMemoryLeavesAResultAHistogramAndADump) {
  const ProcessResult result = shell(
      "gclab run fill-up.lua -Xms8m -Xmx8m --json r.json -XX:+HeapDumpOnOutOfMemoryError "
      "-XX:HeapDumpPath=d.hprof");
  EXPECT_EQ(result.exit_status, 3);
  EXPECT_THAT(result.errors,
              AllOf(HasSubstr("fill-up.lua:6: Java heap space"), HasSubstr("byte[]")));
  EXPECT_TRUE(parse_run(read_file(folder_ / "r.json"), "r.json").out_of_memory);
  EXPECT_GT(std::filesystem::file_size(folder_ / "d.hprof"), 6 * MB);

  save("d.hprof", "earlier");
  EXPECT_THAT(
      shell("gclab run doubling.lua -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=d.hprof")
          .errors,
      HasSubstr("exists"));
  EXPECT_EQ(read_file(folder_ / "d.hprof"), "earlier");
  EXPECT_EQ(json_of("cache mutators=3 -Xmx4m", 3).status, RunStatus::out_of_memory);
}

TEST_F(Gclab, ExitOnOutOfMemoryErrorGoesPastPcall) {
  EXPECT_TRUE(json_of("doubling.lua").out_of_memory);
  EXPECT_TRUE(json_of("doubling.lua -XX:+ExitOnOutOfMemoryError", 3).out_of_memory);
}

TEST_F(Gclab, ItsOwnLogsReadBackToItsOwnPauses) {
  for (const char* collector : {"serial", "parallel"}) {
    for (const char* style : {"", "-XX:+PrintGCDetails -XX:+PrintGCDateStamps"}) {
      const Record run =
          json_of(std::string("fill-up.lua -Xms8m -Xmx8m -Xloggc:classic.log ") +
                      "-XX:+PrintTenuringDistribution '-Xlog:all=trace:unified.log' " + style +
                      " --collector " + collector,
                  3);
      const RunSummary recorded = summarise(run);
      for (const char* name : {"classic.log", "unified.log"}) {
        SCOPED_TRACE(run.command + ": " + name);
        std::ifstream file(folder_ / name);
        const GcLog log = read_gc_log(file, name);
        EXPECT_NEAR(summarise(log.run).stops.total_ms, recorded.stops.total_ms, 0.02);
        EXPECT_EQ(summarise(log.run).full.count, recorded.full.count);
        EXPECT_EQ(log.skipped_lines, 0);
      }
    }
  }
}

TEST_F(Gclab, AFullDiskIsAFailure) {
  for (const char* output : {">/dev/full", "--json /dev/full", "-Xloggc:/dev/full"}) {
    const ProcessResult result = shell(std::string("gclab run ageing.lua ") + output);
    EXPECT_EQ(result.exit_status, 1) << output;
    EXPECT_THAT(result.errors, HasSubstr("No space left")) << output;
  }
}

TEST_F(Gclab, AClosedPipeEndsAnEndlessRunQuietly) {
  save("endless.lua", "while true do pcall(print, 'more') end");
  const ProcessResult result = shell("set -o pipefail; gclab run endless.lua | head -1");
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.errors, IsEmpty());
}

TEST_F(Gclab, CtrlCStopsAnythingAndLeavesNoResult) {
  save("loop.lua", "print(); while true do pcall(function() while true do end end) end");
  save("match.lua", "print(); ('a'):rep(100):find(('a*'):rep(50) .. 'b')");
  for (const char* target : {"loop.lua", "match.lua", "cache ops=100t mutators=2 -verbose:gc"}) {
    // The first line of output shows that the run is under way.
    const ProcessResult result =
        shell(std::string("rm -f out; mkfifo out; env --default-signal gclab run --json r.json ") +
              target + " >out & exec <out; read -r; kill -INT $!; cat >/dev/null; wait $!");
    EXPECT_EQ(result.exit_status, 130) << target;
    EXPECT_EQ(result.errors, "gclab: interrupted\n") << target;
    EXPECT_FALSE(exists("r.json")) << target;
  }
}

// A line without the figures that change from run to run: times and addresses.
std::string without_measurements(const std::string& line) {
  std::istringstream words(line);
  const bool starts_with_uptime = line.starts_with('[') && line.find_first_of("0123456789") == 1;
  std::string kept;
  for (std::string word; words >> word;) {
    if (word.find("0x") != std::string::npos) break;
    const bool timed =
        line.find("secs") != std::string::npos || starts_with_uptime || word.ends_with("ms");
    if (!timed || word.find('.') == std::string::npos) kept += word + ' ';
  }
  return kept;
}

// In a `console` block, the lines after a command must come in its output in that order. A line of
// three dots stands for what is left out.
void Gclab::expect_page_holds(const std::string& page) const {
  std::ifstream text(GCLAB_SOURCE_DIR "/docs/" + page);
  std::istringstream output;
  int commands = 0;
  bool in_console = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      output = std::istringstream(shell(line.substr(2) + " 2>&1").output);
      ++commands;
    } else if (in_console && line != "...") {
      std::string printed;
      while (std::getline(output, printed) &&
             without_measurements(printed) != without_measurements(line)) {
      }
      ASSERT_TRUE(output) << page << " shows\n" << line << "\nwhich is not in\n" << output.str();
    }
  }
  EXPECT_GT(commands, 0);
}

TEST_F(Gclab, PrintsWhatTheTutorialShows) { expect_page_holds("tutorial.md"); }
TEST_F(Gclab, PrintsWhatThePageOnLogsShows) { expect_page_holds("logs.md"); }
TEST_F(Gclab, PrintsWhatThePageOnScenariosShows) { expect_page_holds("scenarios.md"); }

}  // namespace
}  // namespace gclab
