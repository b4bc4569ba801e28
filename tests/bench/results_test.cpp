// Stored results: their JSON, and how their files are written and found.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include <nlohmann/json.hpp>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>

#include "analysis/inputs.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

// These files are never edited: later releases must still read them.
std::string fixture(const std::string& name) {
  return read_file(GCLAB_SOURCE_DIR "/tests/bench/fixtures/" + name + ".json");
}
std::string format_1() { return fixture("format-1"); }

std::string json_of(const Run& run) {
  std::ostringstream text;
  write_json(text, run);
  return text.str();
}

void put_text(const std::string& path, const std::string& text) {
  write_file(path, [&](std::ostream& out) { out << text; });
}

TEST(ResultJson, ReadsFormat1) {
  const auto run = parse_run(format_1(), "fixture");
  EXPECT_EQ(run.checksum, 0x019ed265057dad20U);
  EXPECT_EQ(run.parameters.at("entries"), 2000);
  EXPECT_EQ(run.status, RunStatus::out_of_memory);
  EXPECT_EQ(run.machine.other.at("rack"), "b");
  ASSERT_EQ(run.pauses.size(), 2U);
  const SpaceUsage& survivor = run.pauses[0].after.at(1);
  EXPECT_EQ(std::tie(survivor.name, survivor.used, survivor.capacity),
            std::make_tuple("survivor", 4096U, 524288U));
  EXPECT_EQ(run.pauses[0].workers.at(0).spans.at(0).state, WorkerSpan::State::stealing);
}

TEST(ResultJson, WritesBackEveryKeyThatItRead) {
  for (const char* name :
       {"format-1", "format-1-concurrent", "0.1.0-serial", "0.1.0-parallel", "0.1.0-log"}) {
    const auto stored = nlohmann::json::parse(fixture(name));
    const auto written = nlohmann::json::parse(json_of(parse_run(fixture(name), name)));
    for (const auto& change : nlohmann::json::diff(stored, written)) {
      EXPECT_EQ(change["op"], "add") << name << ": " << change;
    }
    EXPECT_EQ(written["summary"]["pauses"], stored["pauses"].size());
  }
}

TEST(ResultJson, NamesThePausesOfEarlierReleases) {
  const auto run = parse_run(format_1(), "fixture");
  EXPECT_EQ(run.pauses.at(0).name, "Pause Young");
  EXPECT_EQ(run.pauses.at(1).name, "Pause Full");
}

TEST(ResultJson, KeepsNanosecondsAndAnyTextValid) {
  gclab::Run run;
  run.workload = "caf\xe9 \"\\\n\xe4\xb8\xad.lua";
  run.wall_ms = 86'400'000.000001;
  const auto read = parse_run(json_of(run), "text");
  EXPECT_EQ(read.workload, "caf\uFFFD \"\\\n\u4e2d.lua");
  EXPECT_EQ(read.wall_ms, run.wall_ms);
}

TEST(ResultJson, LeavesOutWhatALogDoesNotTell) {
  gclab::Run log;
  log.has_instants = false;
  log.pauses.emplace_back().duration_ms = 2;
  const std::string json = json_of(log);
  for (const char* key : {"machine", "flags", "wall_ms", "start_ms", "before", "workers"}) {
    EXPECT_THAT(json, Not(HasSubstr(key)));
  }
  EXPECT_FALSE(parse_run(json, "log").has_instants);
}

TEST(ResultJson, IgnoresKeysThatALaterReleaseAdds) {
  const auto run = parse_run(R"({"new": {"pauses": [{}]}, "pauses": [{"kind": "full", "new": [[1]],
                                "duration_ms": 3}], "format": 1})",
                             "later");
  ASSERT_EQ(run.pauses.size(), 1U);
  EXPECT_EQ(run.pauses[0].duration_ms, 3);
}

TEST(ResultJson, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"format": 2, "pauses": [{"kind": 7}]})", "use a newer gclab"},
      {R"({"format": 1, "pauses": [{"kind": "young"}]})", "\"duration_ms\" is missing"},
      {R"({"format": 1, "pauses": [{"kind": "old", "duration_ms": 1}]})", "\"kind\" should be"},
      {R"({"format": 1, "pauses": [{"kind": "full", "duration_ms": -1}]})", "0 or more"},
      {R"({"format": 1, "pauses": [3]})", "list of objects"},
      {R"({"format": 1, "pauses": [], "gc_threads": -1})", "\"gc_threads\" should be"},
      {R"({"format": 1, "pauses": [], "checksum": "xyz"})", "hexadecimal"},
      {R"({"format": 1, "pauses": 3})", "list of objects"},
      {R"({"format": 1, "pauses": [], "stalls": [{}]})", "\"duration_ms\" is missing"},
      {R"({"format": 1, "pauses": [], "gc_threads": 1.5})", "a whole number"},
      {R"({"format": 1, "pauses": [], "wall_ms": 1e999})", "too large"},
      {R"({"format": 1, "pauses": [{"kind": "full", "duration_ms": 1} {}]})", "at byte 61"},
      {R"({"format": 1, "pauses": []} {})", "broken at byte"},
      {R"({"pauses": []})", "\"format\" is missing"},
      {"", "cut short"},
      {"7", "not the result of a run"},
      {"[1]", "not the result of a run"},
      {std::string(100'000, '['), "cut short"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { parse_run(each.first, "a.json"); },
                ThrowsMessage<BadInput>(AllOf(HasSubstr("'a.json'"), HasSubstr(each.second))));
  }
}

TEST(ResultJson, ReadsTheSameHoweverItIsLaidOut) {
  const std::string stored = fixture("0.1.0-parallel");
  const auto tree = nlohmann::ordered_json::parse(stored);
  std::string on_windows;
  for (const char letter : stored) on_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string& text : {tree.dump(), tree.dump(2), "\xEF\xBB\xBF" + on_windows}) {
    EXPECT_EQ(json_of(parse_run(text, "other")), json_of(parse_run(stored, "stored")));
  }
}

TEST(ResultJson, NamesTheByteOfAFaultAmongThePauses) {
  std::string text = fixture("0.1.0-parallel");
  const std::size_t at = text.rfind("{\"kind\"");
  text[at] = '?';
  EXPECT_THAT([&] { parse_run(text, "a.json"); },
              ThrowsMessage<BadInput>(HasSubstr("at byte " + std::to_string(at + 1))));
}

TEST(ResultJson, RefusesEveryTruncation) {
  const std::string whole = format_1();
  for (std::size_t length = 0; length < whole.size() - 1; ++length) {
    EXPECT_THROW(parse_run(whole.substr(0, length), "cut"), BadInput) << length;
  }
}

TEST(ResultJson, ADigestTellsWhatThePausesWould) {
  const std::string json = fixture("format-1-concurrent");
  const auto digested = parse_digest(json, "digest");
  EXPECT_TRUE(digested.pauses.empty());
  EXPECT_EQ(nlohmann::json::parse(json_of(digested))["summary"],
            nlohmann::json::parse(json)["summary"]);
  EXPECT_EQ(digest_of(digested).utilisation, digest_of(parse_run(json, "whole")).utilisation);
}

TEST(OutputFile, IsWrittenWholeOrNotAtAll) {
  const TemporaryFolder folder;
  put_text(folder / "a", "old");
  const auto fail_halfway = [](std::ostream& out) {
    out << "new" << std::flush;
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(write_file(folder / "a", fail_halfway), std::runtime_error);
  EXPECT_EQ(read_file(folder / "a"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, KeepsLinksAndPermissions) {
  const TemporaryFolder folder;
  put_text(folder / "real", "old");
  std::filesystem::permissions(folder / "real", std::filesystem::perms::owner_all);
  std::filesystem::create_symlink("real", folder / "link");
  put_text(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "real"), "new");
  EXPECT_EQ(std::filesystem::status(folder / "real").permissions(),
            std::filesystem::perms::owner_all);
}

TEST(OutputFile, NamesTheCauseOfAFailure) {
  const TemporaryFolder folder;
  put_text(folder / "input", "");
  EXPECT_THAT([] { put_text("/dev/full", "x"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("No space")));
  EXPECT_THAT([&] { put_text(folder / "no/a", "x"); },
              ThrowsMessage<BadInput>(HasSubstr("No such")));
  EXPECT_THROW(check_writable(folder.path()), BadInput);
  EXPECT_THROW(check_outputs({"-", "-"}, {}), BadInput);
  EXPECT_THROW(check_outputs({folder / "a", folder / "./a"}, {}), BadInput);
  EXPECT_THROW(check_outputs({folder / "./input"}, {folder / "input"}), BadInput);
  EXPECT_TRUE(check_outputs({"", "-", folder / "a"}, {folder / "input"}));
}

TEST(Inputs, MergesAFolderOnceAndSaysWhatItSkipped) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "node");
  for (int i = 0; i < 250; ++i)
    put_text(folder / ("node/" + std::to_string(i) + ".json"), format_1());
  put_text(folder / "saved-on-windows.json", "\xEF\xBB\xBF" + format_1() + "\r\n");
  put_text(folder / "gc.log", "[GC (Allocation Failure)  512K->64K(1024K), 0.0020000 secs]\n");
  put_text(folder / "trace.json", R"({"traceEvents": []})");
  put_text(folder / "report.html", "<html>");

  const Inputs inputs = read_inputs(find_inputs({folder.path(), folder / "node/7.json"}));
  EXPECT_EQ(inputs.runs.size(), 252U);
  EXPECT_THAT(inputs.notes, Contains(HasSubstr("trace.json")));
  EXPECT_THROW(read_inputs(find_inputs({folder / "trace.json"})), BadInput);

  put_text(folder / "node/9.json", format_1().substr(0, 100));
  EXPECT_THAT([&] { read_inputs(find_inputs({folder.path()})); },
              ThrowsMessage<BadInput>(HasSubstr("9.json")));
}

}  // namespace
}  // namespace gclab
