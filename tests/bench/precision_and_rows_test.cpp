// `compare --precision`, and the CSV's rows for runs and pauses, as a user runs them.
#include <algorithm>

#include <gmock/gmock.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

using testing::HasSubstr;

class Precision : public InShell {
 protected:
  ProcessResult compare(const std::string& options) const {
    return shell("gclab compare cache entries=2000 ops=12000 -Xmx2m " + options);
  }
  std::string results() const { return shell("ls gclab-out/*.json | wc -l").output; }
};

TEST_F(Precision, AddsRoundsUpToTheLimitAndResumes) {
  const ProcessResult first = compare("--precision 0.01 --runs 2 --max-runs 4");
  EXPECT_EQ(first.exit_status, 0) << first.errors;
  EXPECT_THAT(first.output, HasSubstr("4 runs each"));
  EXPECT_THAT(first.errors, HasSubstr("wider than 0.01% after 4 runs"));
  EXPECT_EQ(results(), "8\n");
  EXPECT_THAT(compare("--precision 0.01% --max-runs 4").errors, HasSubstr("nothing was run"));
}

TEST_F(Precision, StopsOnceTheMarginsAreNarrow) {
  ASSERT_EQ(compare("--collectors serial,serial").exit_status, 0);
  // Every run of serial has the same number of pauses.
  shell(R"(sed -i -E 's/"(duration|wall)_ms": ?[0-9.e-]+/"\1_ms": 7/g' gclab-out/*.json)");
  EXPECT_THAT(compare("--collectors serial,serial --precision 1").errors,
              HasSubstr("nothing was run"));
  EXPECT_EQ(results(), "10\n");
}

TEST_F(Precision, RefusesWhatCannotWork) {
  for (const char* options : {"--precision 0", "--precision 5 --print-jobs", "--max-runs 9"}) {
    const ProcessResult result = compare(options);
    EXPECT_EQ(result.exit_status, 2) << options;
    EXPECT_THAT(result.errors, HasSubstr("--precision"));
  }
}

using CsvRows = InShell;

TEST_F(CsvRows, AreForEachRunOrEachPause) {
  const std::string fixtures = GCLAB_SOURCE_DIR "/tests/bench/fixtures/";
  const std::string report = "gclab report " + fixtures + "0.1.0-serial.json " + fixtures +
                             "format-1-concurrent.json --csv - --csv-per ";
  const std::string runs = shell(report + "run").output;
  EXPECT_EQ(std::ranges::count(runs, '\n'), 3);
  EXPECT_THAT(runs, HasSubstr(R"(,1,"done",1,0,6,2,3,3,0.94,100,130,)"));

  const std::string pauses = shell(report + "pause").output;
  const auto serial = parse_run(read_file(fixtures + "0.1.0-serial.json"), "serial");
  EXPECT_EQ(std::ranges::count(pauses, '\n'), 1 + std::ssize(serial.pauses) + 3);
  EXPECT_THAT(pauses, HasSubstr(",before_eden_bytes,after_eden_bytes,"));
  EXPECT_THAT(pauses, HasSubstr(R"x("mixed","Pause Young (Mixed)",,60,3,,,0,8192,4096,)x"));
  EXPECT_THAT(shell(report + "heap").errors, HasSubstr("--csv-per"));
  EXPECT_THAT(shell("gclab report --help").output, HasSubstr("--csv-per run|pause "));
}

}  // namespace
}  // namespace gclab
