// Pasted flags and the log files that they name, through the built program.
#include <gmock/gmock.h>

#include "bench/in_shell.hpp"

namespace gclab {
namespace {

class FlagsInShell : public InShell {
 protected:
  const std::string run = "gclab run cache entries=10 ops=10 ";
};

TEST_F(FlagsInShell, AnUnquotedJavaLineGivesItsFlags) {
  const ProcessResult result =
      shell(run + "java -XX:+UseSerialGC -Xlog:gc -cp lib org.Main --port=80 -v x --json r.json");
  EXPECT_THAT(result.output, testing::HasSubstr("Using Serial"));
  EXPECT_TRUE(exists("r.json"));
}

TEST_F(FlagsInShell, AnOlderLogIsKeptAndLogsOfOneFileShareIt) {
  save("gc.log", "older\n");
  const ProcessResult result =
      shell(run + "-Xloggc:gc.log -Xlog:gc:./gc.log:none >out && cat gc.log.* gc.log");
  EXPECT_EQ(result.output, "older\nUsing Parallel\n");
}

TEST_F(FlagsInShell, AnOlderLogNeverReplacesAnInput) {
  save("gc.log", "older\n");
  save("gc.log.0", "-Xmx8m\n");
  const ProcessResult result = shell(
      run +
      "-XX:VMOptionsFile=gc.log.0 -Xlog:gc:gc.log::filecount=1; echo $?; cat gc.log gc.log.0");
  EXPECT_EQ(result.output, "2\nolder\n-Xmx8m\n");
}

}  // namespace
}  // namespace gclab
