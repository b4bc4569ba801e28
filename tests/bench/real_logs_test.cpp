// Whole logs: of real JVMs, in the forms in which they arrive, and of gclab's own collectors.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include <gclab/bench/findings.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/bench/run_statistics.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/inputs.hpp"
#include "bench/in_shell.hpp"
#include "bench/logs.hpp"

namespace gclab {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

std::map<std::string, std::string> evidence_by_id(const Run& run) {
  std::map<std::string, std::string> found;
  for (const Finding& finding : diagnose(run)) found[finding.id] = finding.evidence;
  return found;
}

void expect_troubles(const Run& run, const nlohmann::json& counts) {
  auto found = evidence_by_id(run);
  for (const char* id :
       {"full-gc", "explicit-full-gc", "concurrent-mode-failure", "concurrent-mode-interrupted",
        "promotion-failed", "evacuation-failure", "humongous-allocation", "allocation-stall",
        "relocation-stall", "degenerated-gc"}) {
    if (counts.contains(id)) {
      EXPECT_THAT(found[id], HasSubstr(" " + counts[id].dump() + " ")) << id;
    } else {
      EXPECT_THAT(found, Not(Contains(Key(id))));
    }
  }
}

void expect_values(const Run& run, const nlohmann::json& expected) {
  const RunSummary summary = summarise(run);
  const std::map<std::string, double> values{{"pauses", summary.pauses},
                                             {"young", summary.young.count},
                                             {"full", summary.full.count},
                                             {"total_ms", summary.stops.total_ms},
                                             {"max_ms", summary.stops.max_ms}};
  for (const auto& [key, value] : values) {
    if (!expected.contains(key)) continue;
    EXPECT_NEAR(value, expected[key].get<double>(), 0.01) << key;
  }
  const double wall_ms = run.wall_ms.value_or(0);
  EXPECT_NEAR(expected.value("wall_ms_about", wall_ms), wall_ms, 0.2 * wall_ms);
  EXPECT_EQ(summary.pauses_logged,
            expected.value("pauses_logged", summary.pauses > 0 || run.stalls.empty()));
  EXPECT_EQ(run.log->caveats.empty(), summary.pauses_logged);
  if (expected.contains("collector")) {
    EXPECT_THAT(run.collector,
                testing::StrCaseEq("java-" + expected["collector"].get<std::string>()));
  }
  if (expected.contains("trouble")) expect_troubles(run, expected["trouble"]);
  for (const std::string& id : expected.value("findings", std::vector<std::string>{})) {
    EXPECT_THAT(evidence_by_id(run), Contains(Key(id)));
  }
  for (const std::string& id : expected.value("not_findings", std::vector<std::string>{})) {
    EXPECT_THAT(evidence_by_id(run), Not(Contains(Key(id))));
  }
}

// Returns the number of logs that were read.
int expect_values_in(const std::string& folder) {
  const std::map<std::string, std::string> refusals{
      {"folded.log", "folded"}, {"newest-first.log", "newest first"}, {"two-jvms.log", "two JVMs"}};
  const auto all = nlohmann::json::parse(read_file(folder + "expected.json"));
  int read = 0;
  for (const auto& log : all.items()) {
    SCOPED_TRACE(log.key());
    if (const auto refusal = refusals.find(log.key()); refusal != refusals.end()) {
      expect_log_refused(read_file(folder + log.key()), refusal->second);
      continue;
    }
    const Inputs inputs = read_inputs(find_inputs({folder + log.key()}));
    EXPECT_EQ(inputs.runs.size(), 1U);
    expect_values(inputs.runs.front(), log.value());
    ++read;
  }
  return read;
}

TEST(RecordedLogs, GiveTheExpectedValues) {
  const std::string folder = recorded_logs;
  EXPECT_EQ(expect_values_in(folder), 10);
  EXPECT_EQ(expect_values_in(folder + "concurrent/"), 14);
  EXPECT_EQ(expect_values_in(folder + "as-they-arrive/"), 12);
  EXPECT_EQ(expect_values_in(folder + "versions/"), 14);
}

TEST(PublicLogs, GiveTheExpectedValues) {
  const std::string folder = GCLAB_SOURCE_DIR "/../shared/gc-logs/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  EXPECT_GE(expect_values_in(folder), 22);
  EXPECT_GE(expect_values_in(folder + "concurrent/"), 19);
}

TEST(RecordedLogs, ShowTheirLeaksAndNoOthers) {
  const auto findings_of = [](const char* name) {
    return evidence_by_id(read_log(recorded_log(name)).run);
  };
  for (const char* name :
       {"jdk25-serial-leak-program-output.log", "jdk8-serial-heap-at-gc-truncated.log"}) {
    EXPECT_THAT(findings_of(name), testing::IsSupersetOf({Key("leak"), Key("thrashing")})) << name;
  }
  for (const char* name : {"jdk17-serial-age-safepoint.log", "jdk25-parallel-crlf-comma.log",
                           "concurrent/jdk17-g1-to-space-exhausted.log"}) {
    EXPECT_THAT(findings_of(name), Not(Contains(Key("leak")))) << name;
  }
}

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string text_of(const auto& lines) { return fmt::format("{}\n", fmt::join(lines, "\n")); }

std::string with_each_line(const std::string& text, const auto& change) {
  Lines lines = lines_of(text);
  for (std::string& line : lines) line = change(line);
  return text_of(lines);
}

// All that was read of the events, as text.
std::string events_of(Run run) {
  run.workload.clear();
  std::ostringstream json;
  write_json(json, run);
  return json.str();
}

struct Packing {
  int (*format)(archive*);
  int (*filter)(archive*);
};

std::string packed(const std::vector<std::pair<std::string, std::string>>& files, Packing packing) {
  std::string bytes(4 * MB, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  packing.format(writer);
  packing.filter(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(text));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

constexpr Packing gzip{archive_write_set_format_raw, archive_write_add_filter_gzip};
constexpr Packing zstd{archive_write_set_format_raw, archive_write_add_filter_zstd};
constexpr Packing zip{archive_write_set_format_zip, archive_write_add_filter_none};
constexpr Packing tar_xz{archive_write_set_format_ustar, archive_write_add_filter_xz};

// A log of each style and collector, in each form.
class ArrivingLog : public testing::TestWithParam<const char*> {
 protected:
  void expect_the_same(const std::string& changed, std::string_view form) const {
    EXPECT_TRUE(events_of(read_log(changed).run) == clean_events_) << form;
  }

  const std::string clean_ = recorded_log(GetParam());
  const std::string clean_events_ = events_of(read_log(clean_).run);
};

INSTANTIATE_TEST_SUITE_P(Each, ArrivingLog,
                         testing::Values("jdk17-serial-age-safepoint.log",
                                         "jdk8-serial-young-becomes-full.log",
                                         "jdk25-parallel-no-decorators.log",
                                         "concurrent/jdk8-cms-scavenge-before-remark.log",
                                         "concurrent/jdk8-g1-to-space-exhausted.log",
                                         "concurrent/jdk25-g1-healthy-safepoint.log",
                                         "concurrent/jdk25-shenandoah-upgraded-to-full.log",
                                         "concurrent/jdk25-zgc-generational-stalls.log"));

TEST_P(ArrivingLog, IsTheSameBehindAnyPrefix) {
  for (const char* prefix :
       {"\x1B[36mweb-1  | \x1B[0m", "[pod/web-5d8f/app] 2027-01-04T10:50:10.123456789Z ",
        "Jan 04 10:50:10 host java[1234]: ", "[2027-01-04T10:50:10.123Z] ", "10:50:10  ",
        "2027-01-04T10:50:10.123456789+01:00 stdout F ",
        "INFO   | jvm 1    | 2027/01/04 10:50:10 | "}) {
    expect_the_same(with_each_line(clean_, [&](auto& line) { return prefix + line; }), prefix);
  }
}

TEST_P(ArrivingLog, IsTheSameInAnyEncoding) {
  const auto in_json = [](const std::string& line) {
    return nlohmann::json{{"log", line + '\n'}, {"stream", "stdout"}}.dump();
  };
  expect_the_same(with_each_line(clean_, in_json), "JSON");
  expect_the_same(std::regex_replace(clean_, std::regex(">"), "&gt;"), "HTML");
  expect_the_same(std::string(100 * KB, '\0') + clean_, "a hole");
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : with_each_line(clean_, [](auto& line) { return line + '\r'; })) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  expect_the_same(little, "UTF-16LE");
  expect_the_same(big, "UTF-16BE");
}

TEST_P(ArrivingLog, IsTheSameInAnyPacking) {
  for (const Packing packing : {gzip, zstd, zip, tar_xz}) {
    expect_the_same(packed({{"gc.log", clean_}}, packing), "packed");
  }
  const std::string inner = packed({{"gc.log", clean_}}, gzip);
  expect_the_same(packed({{"gc.log.gz", inner}}, zip), "packed twice");
  expect_log_refused(inner.substr(0, inner.size() / 20), "cannot be unpacked");
}

TEST_P(ArrivingLog, IsOneRunWhenRotated) {
  const Lines lines = lines_of(clean_);
  const auto third = [&](std::size_t n) {
    const auto starts_event = [](const std::string& line) {
      return line.find("[GC ") < 60 ? line.find("GC Worker") == line.npos
                                    : line.find("GC(") != line.npos;
    };
    const auto at = [&](std::size_t i) {
      const auto from = lines.begin() + static_cast<std::ptrdiff_t>(i * lines.size() / 3);
      return i == 0 ? from : std::find_if(from, lines.end(), starts_event);
    };
    return text_of(Lines(at(n), at(n + 1)));
  };
  const RunSummary whole = summarise(read_log(clean_).run);
  for (const std::string& set :
       {packed({{"gc.log", third(2)}, {"gc.log.0", third(1)}, {"gc.log.7", third(0)}}, zip),
        third(2) + third(0) + third(1)}) {
    const RunSummary joined = summarise(read_log(set).run);
    EXPECT_EQ(joined.pauses, whole.pauses);
    EXPECT_NEAR(joined.stops.total_ms, whole.stops.total_ms, 1e-6);
    EXPECT_NEAR(joined.throughput.value_or(0), whole.throughput.value_or(0), 0.01);
  }
}

TEST_P(ArrivingLog, IsRefusedOrRightWhenFoldedOrReversed) {
  const RunSummary whole = summarise(read_log(clean_).run);
  Lines reversed = lines_of(clean_);
  std::ranges::reverse(reversed);
  EXPECT_THROW(read_log(text_of(reversed)), BadInput);
  for (const std::size_t width : {50, 72, 80, 100, 120, 160}) {
    const auto fold = [width](std::string line) {
      for (std::size_t at = width; at < line.size(); at += width) {
        if (const std::size_t space = line.rfind(' ', at); space != line.npos) line[space] = '\n';
      }
      return line;
    };
    try {
      const RunSummary folded = summarise(read_log(with_each_line(clean_, fold)).run);
      EXPECT_NEAR(folded.stops.total_ms, whole.stops.total_ms, 1e-6) << width;
      EXPECT_EQ(folded.full.count, whole.full.count) << width;
      EXPECT_EQ(folded.stalls.count, whole.stalls.count) << width;
    } catch (const BadInput& error) {
      EXPECT_THAT(error.what(), HasSubstr("folded")) << width;
    }
  }
}

TEST(ArrivingLogs, AreRefusedIfMostCollectionsAreUnreadable) {
  const std::string good = "GC(0) Pause Young (Ergonomics) 6M->1M(9M) 5.0ms\n";
  const std::string spoilt =
      std::regex_replace(recorded_log("jdk25-parallel-no-decorators.log"), std::regex(">"), "%3E");
  expect_log_refused(spoilt, "cannot be read, and 0 that can");
  expect_log_refused(good + spoilt, "cannot be read, and 1 that can");
  expect_log_refused("Using Serial\nGC&#40;0&#41; Pause Young 6M->1M(9M) 5.0ms", "escaped");
  expect_log_refused(std::regex_replace(good + good + good, std::regex("\n"), " "), "joined");
  const auto cut = [](const std::string& line) { return line.substr(0, 36); };
  expect_log_refused(with_each_line(recorded_log("concurrent/jdk8-g1-to-space-exhausted.log"), cut),
                     "cut short");
  expect_log_refused(std::regex_replace(recorded_log("jdk17-serial-age-safepoint.log"),
                                        std::regex("[(]"), "&#40;"),
                     "escaped");
  expect_log_refused(recorded_log("README.md"), "is no GC log");
}

TEST(ArrivingLogs, ForgiveOneLineOutOfPlace) {
  Lines lines = lines_of(recorded_log("as-they-arrive/heap-growth.log"));
  std::swap(lines[30], lines[31]);
  EXPECT_EQ(read_log(text_of(lines)).run.pauses.size(), 76U);
}

TEST(ArrivingLogs, AreRefusedIfTwoJvmsTakeTurns) {
  std::string text;
  for (int i = 1; i < 9; ++i) {
    text += fmt::format("{}.000: [GC 9K->1K(20K), 0.001 secs]\n", 5000 + i);
    text += fmt::format("{}.000: [GC 9K->1K(20K), 0.001 secs]\n", i);
  }
  expect_log_refused(text, "two JVMs");
}

TEST(ArrivingLogs, AreRefusedIfTwoJvmsStartTogetherAndBothGoOn) {
  const std::string g1 = "[0.003s][info][gc] Using G1\n";
  const std::string zgc = "[0.003s][info][gc] Using The Z Garbage Collector\n";
  const std::string pause =
      "[0.100s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 6M->1M(9M) ";
  expect_log_refused(g1 + g1 + pause + "1.000ms\n" + pause + "2.000ms\n", "two JVMs");
  expect_log_refused(g1 + zgc + pause + "1.000ms\n", "two JVMs");
  EXPECT_EQ(read_log(zgc + g1 + pause + "1.000ms\n").run.pauses.size(), 1U);
}

TEST(ArrivingLogs, AreUnwrappedFromJsonOrRefusedForIt) {
  const std::string text = R"("1.000: [GC 9K-\u003e1K(20K), 0.001 secs]"})";
  for (const char* start : {R"(web_1 | {"log":)", R"({"body":)"}) {
    EXPECT_EQ(total_used(read_log(start + text).run.pauses.at(0).after), KB);
  }
  expect_log_refused(R"({"other":)" + text, "JSON");
}

TEST(ArrivingLogs, TellTheirMaximumThroughPrintCommandLineFlags) {
  const GcLog log = read_log(
      "-XX:MaxHeapSize=445644800 -XX:+PrintCommandLineFlags\n[GC 9K->1K(20K), 0.001 secs]\n");
  EXPECT_EQ(log.run.max_heap_bytes, 425 * MB);
}

TEST(ArrivingLogs, AreRefusedIfTheyUnpackWithoutEnd) {
  std::string pauses;
  for (int i = 0; i < 60'000; ++i) pauses += "[GC 1K->1K(2K), 0.1 secs]\n";
  expect_log_refused(packed({{"gc.log", pauses}}, zstd), "one event for each");
  const std::string piece = packed({{"gc.log", std::string(MB - 1, 'x') + '\n'}}, zstd);
  std::string many;
  for (int i = 0; i < 5000; ++i) many += piece;
  expect_log_refused(packed({{"gc.log", many}}, gzip), "500 times its size");
  std::string nested = "[GC 9K->1K(20K), 0.001 secs]\n";
  for (int i = 0; i < 5; ++i) nested = packed({{"inner", nested}}, zip);
  expect_log_refused(nested, "more than 3 deep");
}

TEST(ArrivingLogs, AreReadFromAStandardInputThatIsASocket) {
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const std::string_view line = "[GC 9K->1K(20K), 0.001 secs]\n";
  ASSERT_EQ(write(ends[1], line.data(), line.size()), std::ssize(line));
  close(ends[1]);
  const int standard_input = dup(STDIN_FILENO);
  dup2(ends[0], STDIN_FILENO);
  EXPECT_EQ(read_inputs(find_inputs({"-"})).runs.at(0).pauses.size(), 1U);
  dup2(standard_input, STDIN_FILENO);
  close(standard_input);
  close(ends[0]);
}

class LogReports : public InShell {};

TEST_F(LogReports, OpenWithWhatIsNotUnderstood) {
  Lines lines = lines_of(recorded_log("as-they-arrive/heap-growth.log"));
  lines[20].resize(60);
  save("cut.log", text_of(lines));
  EXPECT_THAT(
      shell("gclab report cut.log").output,
      testing::StartsWith("Warning: cut.log: The log is only partly understood: 1 collection"));
  lines.erase(lines.begin() + 20, lines.begin() + 40);
  save("gap.log", text_of(lines));
  EXPECT_THAT(shell("gclab report gap.log --json -").errors, HasSubstr("about 20 collections"));
}

TEST_F(LogReports, AnswerWhatAnEngineerAsks) {
  save("gc.log", recorded_log("as-they-arrive/heap-growth.log"));
  const std::string report = shell("gclab report gc.log").output;
  for (const char* words : {"under java-serial", "grew from 7.0 MB to 264.0 MB, maximum 400.0 MB",
                            "109.0 MB at its peak", "allocation 10", "no OutOfMemoryError",
                            "474 ms  Pause Full (Allocation Failure) at 7.074 s", "\n  -Xms"}) {
    EXPECT_THAT(report, HasSubstr(words));
  }
  EXPECT_EQ(shell("gclab report gc.log --json gc.json >/dev/null; gclab report gc.json").output,
            report);
}

TEST_F(LogReports, WaitForANonBlockingPipe) {
  save("gc.log", recorded_log("as-they-arrive/heap-growth.log"));
  EXPECT_THAT(shell("(sleep 0.2; cat gc.log) | (dd iflag=nonblock count=0; gclab report -)").output,
              HasSubstr("69 young"));
}

TEST_F(LogReports, OfJavaPeersAreOfTheHeapThatWasAskedFor) {
  const ProcessResult process =
      shell("gclab compare cache --heaps 8m --collectors java-serial --java 'java -Xmx256m'");
  EXPECT_EQ(process.exit_status, 2);
  EXPECT_THAT(process.errors, HasSubstr("give the size only once"));
}

TEST_F(LogReports, KeepTheFilesOfTwoJvmsApart) {
  save("gc.log", recorded_log("as-they-arrive/heap-growth.log"));
  save("gc.log.0", recorded_log("as-they-arrive/code-cache.log"));
  save("gc.log.1", "");
  const auto inputs = find_inputs({folder_ / "gc.log", folder_ / "gc.log.0", folder_ / "gc.log.1"});
  EXPECT_EQ(read_inputs(inputs).runs.size(), 2U);
}

TEST_F(LogReports, SkipWhatTellsNothingBesideALog) {
  const std::string log = recorded_log("as-they-arrive/heap-growth.log");
  save("gc.log.0", log);
  save("gc.log",
       "[2027-01-04T14:07:47.167+0000] Old Pause: Pause Mark End 0.000 / 0.000\n"
       "[2027-01-04T14:07:47.167+0000]  ZHeap used 8M, capacity 64M, max capacity 64M\n");
  EXPECT_THAT(shell("gclab report gc.log").errors, HasSubstr("no collection that can be read"));
  EXPECT_THAT(shell("gclab report gc.log gc.log.0").output, HasSubstr("69 young"));
  save("all.zip", packed({{"gc.log", log}, {"big.json", "xxx"}}, zip));
  EXPECT_THAT(shell("gclab report all.zip").output, HasSubstr("69 young"));
}

TEST_F(LogReports, MissNothingWhereACycleEndsInALaterFile) {
  const auto pause = [](int second, int id, const char* name) {
    return fmt::format("[{}.000s][info][gc] GC({}) Pause {} 6M->1M(9M) 1.000ms\n", second, id,
                       name);
  };
  std::string first;
  for (int id = 0; id < 10; ++id) first += id == 1 ? "" : pause(id + 1, id, "Young (Normal)");
  save("gc.log.0", first);
  save("gc.log", pause(11, 1, "Remark") + pause(12, 10, "Young (Normal)"));
  const Inputs inputs = read_inputs(find_inputs({folder_ / "gc.log", folder_ / "gc.log.0"}));
  ASSERT_EQ(inputs.runs.size(), 1U);
  EXPECT_THAT(inputs.runs[0].log->caveats, IsEmpty());
}

std::map<PauseKind, std::size_t> kinds_of(const Run& run) {
  std::map<PauseKind, std::size_t> kinds;
  for (const Pause& pause : run.pauses) ++kinds[pause.kind];
  return kinds;
}

TEST_F(LogReports, OfEveryCollectorReadBackToItsResult) {
  const CollectorRegistry registry = builtin_collectors();
  for (const CollectorEntry& entry : registry.collectors()) {
    SCOPED_TRACE(entry.name);
    const ProcessResult process = shell(
        "rm -f *.log; gclab run cache entries=30000 ops=600000 -Xms20m -Xmx20m --json - "
        "-Xloggc:classic.log -XX:+PrintGCDetails '-Xlog:all=trace:unified.log' --collector " +
        entry.name);
    const gclab::Run run = parse_run(process.output, entry.name);
    const gclab::Run unified = read_log(read_file(folder_ / "unified.log")).run;
    const gclab::Run classic = read_log(read_file(folder_ / "classic.log")).run;
    ASSERT_TRUE(!run.pauses.empty() || run.out_of_memory) << process.errors;
    EXPECT_THAT(run.collector, testing::StartsWith(unified.collector));
    EXPECT_EQ(kinds_of(unified), kinds_of(run));
    if (entry.name == "serial" || entry.name == "parallel") {
      EXPECT_EQ(summarise(unified).stops.count, summarise(run).stops.count);
      EXPECT_NEAR(summarise(unified).stops.max_ms, summarise(run).stops.max_ms, 0.002);
    }
    // In G1's log, old includes the humongous regions, and one phase encloses those of marking.
    const bool is_g1 = entry.name == "g1";
    const auto is_logged_alike = [is_g1](const ConcurrentPhase& phase) {
      return !is_g1 ||
             (!phase.name.starts_with("Concurrent Mark") && phase.name != "Concurrent Preclean");
    };
    if (!run.pauses.empty()) {
      EXPECT_EQ(unified.pauses.back().name, run.pauses.back().name);
      EXPECT_EQ(unified.pauses.back().after.size() + (is_g1 ? 1 : 0),
                run.pauses.back().after.size());
    }
    EXPECT_EQ(std::ranges::count_if(unified.concurrent, is_logged_alike),
              std::ranges::count_if(run.concurrent, is_logged_alike));
    EXPECT_EQ(unified.stalls.size(), run.stalls.size());
    EXPECT_EQ(unified.log->safepoint_wait_ms, 0) << "its pauses include the wait";
    EXPECT_EQ(classic.pauses.size(), run.pauses.size());
    for (const gclab::Run* logged : {&unified, &classic}) {
      EXPECT_THAT(logged->log->caveats, IsEmpty());
      EXPECT_EQ(summarise(*logged).full.count, summarise(run).full.count);
      EXPECT_NEAR(summarise(*logged).stops.total_ms, summarise(run).stops.total_ms,
                  0.001 * static_cast<double>(logged->pauses.size()));
    }
  }
}

TEST_F(LogReports, OfConcurrentJavaPeersCountOnlyTheTimedRun) {
  for (const char* peer : {"java-zgc", "java-shenandoah"}) {
    const ProcessResult process = shell(fmt::format(
        "gclab run cache entries=20000 ops=2000000 -Xmx64m --json - --collector {}", peer));
    if (process.exit_status == 2) GTEST_SKIP() << process.errors;
    const gclab::Run run = parse_run(process.output, peer);
    EXPECT_GT(summarise(run).cycle.count, 0U) << peer;
    EXPECT_THAT(run.concurrent, Not(IsEmpty())) << peer;
    EXPECT_THAT(run.pauses, testing::Each(testing::Field(&Pause::cause, Not("System.gc()"))));
  }
}

}  // namespace
}  // namespace gclab
