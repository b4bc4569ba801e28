// Flags as people paste them. What an @file gives was checked against OpenJDK 17.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Pasted : public testing::Test {
 protected:
  void TearDown() override {
    for (const std::string& path : files_) std::filesystem::remove(path);
  }

  std::string file_of(const std::string& text) {
    files_.push_back(testing::TempDir() + "gclab-pasted-" + std::to_string(getpid()) + '-' +
                     std::to_string(files_.size()));
    std::ofstream(files_.back(), std::ios::binary) << text;
    return files_.back();
  }

  // As an argument and as a file.
  void expect_flags(const std::string& text, const std::vector<std::string>& flags) {
    EXPECT_TRUE(is_jvm_flag(text)) << text;
    EXPECT_EQ(expand_flags({text}), flags) << text;
    EXPECT_EQ(expand_flags({"@" + file_of(text)}), flags) << text;
  }

 private:
  std::vector<std::string> files_;
};

TEST_F(Pasted, CommandLines) {
  for (const char* line : {
           "java -Xmx8m -jar a.jar",
           "nohup /usr/bin/java -Xmx8m \\\r\n  -jar a.jar --port 80 @args > out 2>&1 &",
           "exec \"$JAVA_HOME/bin/java\" -Xmx8m -jar a.jar \"$@\"",
           "app 4711 0.3 ? Sl 10:02 java -Xmx8m -jar a.jar --verify",
           "ExecStart=/opt/jdk/bin/java -Xmx8m -jar a.jar",
           R"(ENTRYPOINT ["java", "-Xmx8m", "-jar", "a.jar"])",
           "JAVA_OPTS=-Xmx8m\n$JAVA $JAVA_OPTS -jar a.jar",
           "-Xmx8m -jar a.jar --port 80",
       }) {
    expect_flags(line, {"-Xmx8m", "-jar=a.jar"});
  }
  expect_flags("java -cp lib -Xmx8m org.app.Main -v x", {"-cp=lib", "-Xmx8m"});
  expect_flags("java -p lib -m app/app.Main x", {"-p=lib", "-m=app/app.Main"});
  EXPECT_THAT(expand_flags({"-ea", "java", "-cp", "my lib", "-Xmx8m", "Main", "--port", "80"}),
              ElementsAre("-ea", "-cp=my lib", "-Xmx8m"));
}

TEST_F(Pasted, AFlagAfterTheProgramIsTheProgramsAndIsNamed) {
  const ParsedFlags flags = parse_flags({"java -Xmx8m -jar a.jar -Xmx16m"});
  EXPECT_EQ(flags.options.max_heap_bytes, 8 * MB);
  EXPECT_THAT(describe(flags.ineffective), HasSubstr("-Xmx16m (it follows the main class"));
}

TEST_F(Pasted, Variables) {
  for (const char* script : {
           "JAVA_OPTS=\"-Xms4m -Xmx8m\"",
           "JAVA_OPTS=-Xms4m -Xmx8m",
           "export CATALINA_OPTS='-Xms4m\n  -Xmx8m';",
           "#!/bin/sh\nJAVA_OPTS=\"$JAVA_OPTS -Xms4m\"\nJAVA_OPTS+=\" -Xmx8m\"\nexport JAVA_OPTS",
           "JAVA_OPTS=-Xmn1m\nJAVA_OPTS=\"-Xms4m \\\n -Xmx8m\"",
           "HEAP=8m\nMEM=\"-Xms${MIN:-4m} -Xmx$HEAP\"\nJAVA_OPTS=\"${MEM}\"",
           "CATALINA_OPTS=\"$CATALINA_OPTS -Xms4m -Xmx8m\"; export CATALINA_OPTS",
           "set JAVA_OPTS=%JAVA_OPTS% -Xms4m -Xmx8m",
           "set \"JAVA_OPTS=-Xms4m -Xmx8m\"",
           "ENV JAVA_OPTS \"-Xms4m -Xmx8m\"",
           "Environment=\"JAVA_OPTS=-Xms4m -Xmx8m\"",
           "  - \"ES_JAVA_OPTS=-Xms4m -Xmx8m\"",
           "JAVA_OPTS: \"-Xms4m -Xmx8m\"",
           "Picked up JAVA_TOOL_OPTIONS: -Xms4m -Xmx8m",
           "CommandLine flags: -Xms4m -Xmx8m",
       }) {
    expect_flags(script, {"-Xms4m", "-Xmx8m"});
  }
  expect_flags(R"(JAVA_OPTS="-XX:OnError=\"kill -9 %p\" -ea")", {"-XX:OnError=kill -9 %p", "-ea"});
}

TEST_F(Pasted, AVariableThatIsNotSetIsRefused) {
  for (const char* text : {"java $OPTS -jar a.jar", "-Xmx${HEAP}", "JAVA_OPTS=\"$GC -Xmx8m\""}) {
    EXPECT_THAT([&] { parse_options(text); }, ThrowsMessage<BadInput>(HasSubstr("not expanded")));
  }
}

TEST_F(Pasted, VariablesCannotExpandWithoutEnd) {
  std::string script = "A=-ea\n";
  for (int i = 0; i < 60; ++i) script += "A=\"$A $A\"\n";
  EXPECT_THAT([&] { parse_options(script); }, ThrowsMessage<BadInput>(HasSubstr("limit")));
}

TEST_F(Pasted, VersionRangesAreReadAsJdk17) {
  expect_flags("8-13:-XX:+UseConcMarkSweepGC\n14-:-Xms4m\n8:-Xmn1m\n17:-ea\n9-17:-Xmx8m\n18-:-da",
               {"-Xms4m", "-ea", "-Xmx8m"});
}

TEST_F(Pasted, HexadecimalNumbers) {
  const Options options = parse_options("-Xmx0x40m -Xms0X400000 -XX:NewRatio=0xA");
  EXPECT_EQ(options.max_heap_bytes, 64 * MB);
  EXPECT_EQ(options.initial_heap_bytes, 4 * MB);
  EXPECT_EQ(options.new_ratio, 10U);
  EXPECT_EQ(parse_size("0x"), std::nullopt);
}

TEST_F(Pasted, JavasQuotingInAFile) {
  const std::string file = file_of(R"(-Da="x\ty\\z\q" -Db='it"s' -Dc="one \
     two" -De=back\slash -Df="open
-Dg=a"b c"d "-Dh=#x" -Di="a\"b")");
  EXPECT_THAT(expand_flags({"@" + file}),
              ElementsAre("-Da=x\ty\\zq", "-Db=it\"s", "-Dc=one two", "-De=back\\slash", "-Df=open",
                          "-Dg=ab cd", "-Dh=#x", "-Di=a\"b"));
}

TEST_F(Pasted, FlagsWithinAValueStayThereWhenFlagsArePassedOn) {
  const std::vector<std::string> flags = expand_flags({"-Xmx8m -Dchild='-Xms4m -Xmx16m'"});
  EXPECT_EQ(parse_flags(flags).options.max_heap_bytes, 8 * MB);
  EXPECT_EQ(expand_flags(flags), flags);
  EXPECT_THAT(expand_flags({"@" + file_of(R"(-Da="x\ny")")}), ElementsAre("-Da=x y"));
}

TEST_F(Pasted, OptionsFiles) {
  const std::string settings = file_of("+UseSerialGC\n# young\nNewRatio=3\n");
  const std::string options = file_of("-Xmx8m -XX:Flags=" + settings);
  const std::string argfile = file_of("-Xmx4m -XX:VMOptionsFile=" + options + " -ea");
  std::vector<std::string> read;
  EXPECT_THAT(expand_flags({"@" + argfile}, &read),
              ElementsAre("-XX:+UseSerialGC", "-XX:NewRatio=3", "-Xmx4m", "-Xmx8m", "-ea"));
  EXPECT_THAT(read, ElementsAre(argfile, options, settings));

  EXPECT_THROW(expand_flags({"-XX:VMOptionsFile=" + argfile}), BadInput);
  EXPECT_THROW(expand_flags({"@" + file_of("@" + argfile)}), BadInput);
  EXPECT_THAT([&] { parse_flags({}, {.flags = {"-XX:VMOptionsFile=" + options}}); },
              ThrowsMessage<BadInput>(HasSubstr("no access to files")));
}

TEST_F(Pasted, EveryDocumentedTagCanStandAlone) {
  for (const std::string tags : {"gc+init", "gc+task", "gc+marking", "gc+heap+exit"}) {
    const ParsedFlags flags = parse_flags({"-Xlog:" + tags});
    EXPECT_EQ(flags.options.unified_logs.size(), 1U) << tags;
    EXPECT_THAT(flags.ineffective, testing::IsEmpty()) << tags;
  }
}

TEST_F(Pasted, FlagsThatTuneACollectorWithoutChoosingItNameTheFlagToAdd) {
  const ParsedFlags flags = parse_flags({"-XX:ConcGCThreads=1 -XX:G1HeapRegionSize=4m"});
  EXPECT_EQ(flags.options.collector, "parallel");
  EXPECT_THAT(flags.warnings, ElementsAre(testing::EndsWith("add -XX:+UseG1GC")));
  EXPECT_THAT(parse_flags({"-XX:ConcGCThreads=1"}).warnings,
              ElementsAre(HasSubstr("-XX:+UseConcMarkSweepGC or -XX:+UseG1GC")));
  for (const std::string quiet :
       {"-XX:G1HeapRegionSize=4m -XX:+UseParallelGC", "-XX:MaxGCPauseMillis=9"})
    EXPECT_THAT(parse_flags({quiet}).warnings, testing::IsEmpty()) << quiet;
}

TEST_F(Pasted, ALoggingFlagOfOneCollectorIsAcceptedUnderAny) {
  for (const std::string collector : {"parallel", "cms", "g1"}) {
    const ParsedFlags flags =
        parse_flags({"--collector=" + collector, "-XX:+PrintParallelOldGCPhaseTimes"});
    EXPECT_THAT(describe(flags.ineffective), HasSubstr("PhaseTimes (gclab does not log that)"));
  }
}

}  // namespace
}  // namespace gclab
