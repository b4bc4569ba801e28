// The flags that a collector's entry brings.
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class CollectorFlags : public testing::Test {
 protected:
  static constexpr SizeFlag page{"PageSize", 4 * KB, {KB, MB, power_of_two}, "A page"};
  static constexpr NumberFlag trigger{"Trigger", -1, {-1, 100}, "When a cycle starts"};
  static constexpr ToggleFlag lazy{"LazyPages", true, "Sweep lazily"};
  static constexpr FractionFlag goal{"MaxGCPauseMillis", 0, {0.01, 1000}, "The pause goal"};

  CollectorFlags() {
    const auto make = [this](const Options& options) {
      made_with = options;
      return registry.find("epsilon").make(options);
    };
    registry.add({.name = "paged",
                  .description = "",
                  .make = make,
                  .chosen_by = {"-XX:+UseShenandoahGC"},
                  .flags = {page, trigger, lazy, goal},
                  .heeds = FlagGroups{FlagGroup::tenuring},
                  .complete = complete});
    registry.add({.name = "silent", .description = "", .make = make, .flags = {trigger}});
  }

  static void complete(Options& options, std::vector<std::string>& warnings) {
    if (!options.given("MaxTenuringThreshold")) options.max_tenuring_threshold = 6;
    if (options.given(trigger) && !options.get(lazy)) throw BadInput("Trigger needs LazyPages");
    if (options.get(page) == MB) warnings.emplace_back("large pages");
  }

  ParsedFlags parse(const std::string& flags) const { return registry.parse_flags({flags}); }
  std::string unheeded(const std::string& flags) const {
    return describe(parse(flags).ineffective);
  }

  CollectorRegistry registry = builtin_collectors();
  Options made_with;
};

TEST_F(CollectorFlags, HaveDefaultsAndTakeValues) {
  const Options usual = parse("-XX:+UseShenandoahGC").options;
  EXPECT_EQ(usual.collector, "paged");
  EXPECT_EQ(usual.get(page), 4 * KB);
  EXPECT_EQ(usual.get(trigger), -1);
  EXPECT_TRUE(usual.get(lazy));
  EXPECT_FALSE(usual.given(goal));

  const Options tuned = parse(
                            "-XX:PageSize=1k -XX:PageSize=8k -XX:-LazyPages "
                            "-XX:MaxGCPauseMillis=0.5 --collector=paged")
                            .options;
  EXPECT_EQ(tuned.get(page), 8 * KB);
  EXPECT_FALSE(tuned.get(lazy));
  EXPECT_EQ(tuned.get(goal), 0.5);
}

TEST_F(CollectorFlags, AreChecked) {
  const std::pair<const char*, const char*> cases[] = {
      {"--collector=paged -XX:PageSize=3k", "1k to 1m, a power of two"},
      {"--collector=serial -XX:PageSize=2m", "1k to 1m"},
      {"--collector=paged -XX:Trigger=-2", "-1 to 100"},
      {"--collector=paged -XX:MaxGCPauseMillis=nan", "0.01 to 1000"},
      {"--collector=parallel -XX:MaxGCPauseMillis=0.5", "whole number"},
      {"--collector=paged -XX:LazyPages=1", "write -XX:+LazyPages"},
      {"--collector=paged -XX:PageSise=1k", "did you mean -XX:PageSize=1k?"},
      {"--collector=paged -XX:Trigger=5 -XX:-LazyPages", "Trigger needs LazyPages"},
      {"-XX:+UseShenandoahGC -XX:+UseSerialGC", "conflicting"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { parse(each.first); }, ThrowsMessage<BadInput>(HasSubstr(each.second)));
  }
}

TEST_F(CollectorFlags, TheEntryCompletesTheOptions) {
  EXPECT_EQ(parse("--collector=paged").options.max_tenuring_threshold, 6U);
  EXPECT_EQ(parse("--collector=paged -XX:MaxTenuringThreshold=15").options.max_tenuring_threshold,
            15U);
  EXPECT_THAT(parse("--collector=paged -XX:PageSize=1m").warnings, ElementsAre("large pages"));
}

TEST_F(CollectorFlags, ThoseWithoutEffectAreNamed) {
  EXPECT_EQ(unheeded("-XX:Trigger=5"), "without effect: -XX:Trigger=5 (it tunes paged, silent)");
  EXPECT_EQ(unheeded("--collector=paged -Xmn4m -XX:SurvivorRatio=2 -XX:MaxGCPauseMillis=1"),
            "without effect: -Xmn4m (paged ignores it)");
  EXPECT_EQ(unheeded("--collector=silent -Xmn4m -XX:GCTimeRatio=2 -XX:Trigger=5"), "");
}

TEST_F(CollectorFlags, ReachTheFactoryFromAParserThatDidNotKnowThem) {
  Options options = parse_options("-Xmx4m --collector=paged -XX:PageSize=8k -XX:NewRatio=3");
  options.new_ratio = 5;
  registry.make_heap(options);
  EXPECT_EQ(made_with.get(page), 8 * KB);
  EXPECT_EQ(made_with.max_tenuring_threshold, 6U);
  EXPECT_EQ(made_with.new_ratio, 5U);
  EXPECT_THAT([&] { registry.make_heap(parse_options("--collector=paged -XX:+Nonsense")); },
              ThrowsMessage<BadInput>(HasSubstr("-XX:+Nonsense: unknown flag")));
}

TEST_F(CollectorFlags, AreListed) {
  EXPECT_THAT(flag_listing(registry.collectors()),
              testing::AllOf(HasSubstr("-XX:PageSize=SIZE"), HasSubstr("A page [4k]"),
                             HasSubstr("Choose paged")));
}

TEST_F(CollectorFlags, ThatCouldNotBeUsedAreRefused) {
  const auto add = [this](const std::string& chosen_by, const std::vector<CollectorFlag>& flags) {
    registry.add({"other", "", nullptr, true, {chosen_by}, flags});
  };
  EXPECT_THROW(add("UseOtherGC", {}), BadInput);
  EXPECT_THROW(add("-XX:+UseSerialGC", {}), BadInput);
  EXPECT_THROW(add("-XX:+UseOtherGC", {page, page}), BadInput);
  EXPECT_NO_THROW(add("-XX:+UseOtherGC", {page}));
}

}  // namespace
}  // namespace gclab
