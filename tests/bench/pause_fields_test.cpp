// The types that keep a Pause small must act as the strings and optionals that they stand for.
#include <string>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <gclab/heap/events.hpp>

namespace gclab {
namespace {

TEST(Name, ReadsLikeItsText) {
  const Name eden = std::string{"eden"};
  EXPECT_EQ(eden, "eden");
  EXPECT_NE(eden, Name{"old"});
  EXPECT_EQ(Name{}, Name{""});
  EXPECT_EQ(fmt::format("{:<5}|", eden), "eden |");
  EXPECT_EQ("in " + eden, "in eden");
}

TEST(Name, StoresEachTextOnceForAllThreads) {
  const auto make = [](std::vector<Name>& names) {
    for (int i = 0; i < 1000; ++i) names.emplace_back(std::to_string(i));
  };
  std::vector<Name> ours;
  std::vector<Name> theirs;
  std::thread other([&] { make(theirs); });
  make(ours);
  other.join();
  for (std::size_t i = 0; i < ours.size(); ++i) {
    EXPECT_EQ(ours[i], std::to_string(i));
    EXPECT_TRUE(ours[i].view().data() == theirs[i].view().data());
  }
}

TEST(Boxed, IsCopiedWithItsPause) {
  Pause pause;
  pause.tenuring.emplace().threshold = 7;
  const Pause copy = pause;
  pause.tenuring->threshold = 1;
  EXPECT_EQ(copy.tenuring->threshold, 7U);
  EXPECT_FALSE(copy.young_attempt);
}

}  // namespace
}  // namespace gclab
