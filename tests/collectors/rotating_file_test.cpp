// The names and the order of archives are those that OpenJDK 17 gives.
#include <gclab/support/rotating_file.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <gmock/gmock.h>

#include <gclab/heap/units.hpp>
#include <gclab/support/text_file.hpp>

namespace gclab {
namespace {

class Rotating : public testing::Test {
 protected:
  using Contents = std::map<std::string, std::string>;

  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    path = folder + "/log";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  Contents contents() const {
    Contents files;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      files[file.path().filename()] = read_text_file(file.path(), "log", KB);
    }
    return files;
  }

  std::string folder = testing::TempDir() + "gclab-logs-XXXXXX";
  std::string path;
};

TEST_F(Rotating, KeepsOlderFilesAndThenReplacesTheOldest) {
  for (const char* text : {"a", "b", "c"}) RotatingFile(path, {2}).write(text);
  EXPECT_EQ(contents(), (Contents{{"log", "c"}, {"log.0", "a"}, {"log.1", "b"}}));
  std::filesystem::last_write_time(
      path + ".1", std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  RotatingFile(path, {2}).write("d");
  EXPECT_EQ(contents(), (Contents{{"log", "d"}, {"log.0", "a"}, {"log.1", "c"}}));
}

TEST_F(Rotating, TheCountGivesTheDigitsAndZeroOverwrites) {
  RotatingFile(path, {}).write("older");
  RotatingFile(path, {11}).write("newer");
  RotatingFile(path, {0}).write("c");
  EXPECT_EQ(contents(), (Contents{{"log", "c"}, {"log.00", "older"}}));
}

TEST_F(Rotating, StartsANewFileAtItsSize) {
  RotatingFile file(path, {5, 3});
  for (const char* text : {"ab", "cd", "efg", "h"}) file.write(text);
  EXPECT_EQ(contents(), (Contents{{"log", "h"}, {"log.0", "abcd"}, {"log.1", "efg"}}));
}

TEST_F(Rotating, NeverOverwritesAFileThatIsBeingWritten) {
  RotatingFile first(path, {1});
  RotatingFile second(path, {1});
  RotatingFile third(path, {1});
  RotatingFile fourth(path, {0});
  first.write("1");
  second.write("2");
  third.write("3");
  fourth.write("4");
  EXPECT_EQ(contents(), (Contents{{"log", "4"}, {"log.0", "1"}, {"log.1", "2"}, {"log.2", "3"}}));
}

TEST_F(Rotating, AppendsToADescriptor) {
  std::ofstream(path) << "a";
  const int descriptor = open(path.c_str(), O_WRONLY);
  RotatingFile("/dev/fd/" + std::to_string(descriptor), {5, 1}).write("b");
  close(descriptor);
  EXPECT_EQ(contents(), (Contents{{"log", "ab"}}));
}

TEST_F(Rotating, NamesTheFilesAtRisk) {
  EXPECT_THAT(rotated_files(path, {2}), testing::ElementsAre(path));
  EXPECT_THAT(rotated_files(path, {1, KB}), testing::ElementsAre(path, path + ".0"));
  std::ofstream(path) << "a";
  EXPECT_THAT(rotated_files(path, {2}), testing::ElementsAre(path, path + ".0", path + ".1"));
  EXPECT_THAT(rotated_files("/dev/null", {}), testing::ElementsAre("/dev/null"));
}

}  // namespace
}  // namespace gclab
