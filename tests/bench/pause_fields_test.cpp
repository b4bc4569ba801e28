// The types that keep a Pause small must act as the strings and optionals that they stand for.
#include <string>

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

TEST(Name, SharesACommonTextAndOwnsAnyOther) {
  EXPECT_TRUE(Name{"eden"}.view().data() == Name{"eden"}.view().data());
  Name rare = std::string(40, 'x');
  const Name copy = rare;
  EXPECT_FALSE(copy.view().data() == rare.view().data());
  rare = "old";
  EXPECT_EQ(copy, std::string(40, 'x'));
  EXPECT_EQ(rare, "old");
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
