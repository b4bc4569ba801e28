// The rules that the recorded scenarios do not reach, on real heaps.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/collectors/generations.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/mutator.hpp>

#include "support/memory.hpp"

namespace gclab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A program that keeps byte arrays in numbered places, and what its heap told it.
class Program : public Listener {
 public:
  explicit Program(const std::string& flags,
                   const CollectorRegistry& registry = builtin_collectors())
      : heap(registry.make_heap(parse_options(flags))) {
    heap->add_listener(*this);
  }

  void keep(std::size_t place, std::size_t bytes) {
    const Ref<Bytes> array = mutator.make_bytes(bytes);
    mutator.store(kept->at(place), array);
  }
  void drop(std::size_t place) { mutator.store(kept->at(place), nullptr); }
  void scavenge(int times = 1) {
    for (int i = 0; i < times; ++i)
      mutator.collect({Request::Scope::young, "Test", "a test asked"});
  }
  SpaceUsage space(const char* name) const { return *find_space(heap->occupancy(), name); }

  void on_pause(const Pause& pause) override {
    pauses.push_back((pause.kind == PauseKind::full ? "full: " : "young: ") + pause.cause);
    reasons.push_back(pause.reason);
  }
  void on_notice(const Notice& notice) override { notices.push_back(notice.text); }

  std::vector<std::string> pauses;
  std::vector<std::string> reasons;
  std::vector<std::string> notices;
  std::unique_ptr<Heap> heap;
  Mutator<> mutator{*heap};
  Root<Refs<void>> kept{mutator, mutator.make_refs(256)};
};

TEST(Rules, PlacementAndThresholdAreExplained) {
  Program program("-XX:+UseSerialGC -Xmx20m -Xmn10m -XX:PretenureSizeThreshold=3m");
  program.keep(0, 4 * MB);
  program.keep(1, 600 * KB);
  program.scavenge();
  EXPECT_THAT(program.notices,
              ElementsAre("An object of 4.0 MB goes to old: it is at least "
                          "PretenureSizeThreshold, 3.0 MB.",
                          "The tenuring threshold falls from 15 to 1: survivors up to age 1 take "
                          "601.0 KB, more than the 512.0 KB desired."));
}

TEST(Rules, WithoutHandlePromotionFailureSerialNeedsRoomForAllOfYoung) {
  const auto pauses_with = [](const std::string& flag) {
    Program program("-XX:+UseSerialGC -Xmx20m -Xmn10m -XX:PretenureSizeThreshold=3m " + flag);
    program.keep(0, 6 * MB);
    for (int i = 0; i < 4; ++i) program.keep(1, 2 * MB);
    return program.pauses;
  };
  EXPECT_THAT(pauses_with(""), ElementsAre("young: Allocation Failure"));
  EXPECT_THAT(pauses_with("-XX:-HandlePromotionFailure"), ElementsAre("full: Allocation Failure"));
}

TEST(Rules, SerialReturnsMemoryWhenItShrinks) {
  Program program("-XX:+UseSerialGC -Xms12m -Xmx96m");
  for (std::size_t i = 0; i < 40; ++i) program.keep(i, MB);
  program.mutator.collect();
  const auto spaces = program.heap->collector().spaces();
  std::byte* old = std::ranges::find(spaces, "old", &NamedSpace::name)->space->bottom();
  EXPECT_GE(resident_bytes_in({old, 64 * MB}), 40 * MB);

  for (std::size_t i = 0; i < 40; ++i) program.drop(i);
  for (int i = 0; i < 4; ++i) program.mutator.collect();
  EXPECT_EQ(program.space("old").capacity, 8 * MB);
  EXPECT_LE(resident_bytes_in({old, 64 * MB}), 10 * MB);
  EXPECT_THAT(program.notices, Contains(HasSubstr("Old shrinks")));
  EXPECT_THAT(program.notices, Contains(HasSubstr("Eden shrinks")));
}

// Goals that no machine meets, or that every one does, so that no test depends on speed.
TEST(Rules, AThroughputGoalGrowsEden) {
  Program program("-Xms16m -Xmx192m -XX:GCTimeRatio=1g");
  const std::size_t start = program.space("eden").capacity;
  program.scavenge(2);
  EXPECT_EQ(program.space("eden").capacity, 4 * start);
  EXPECT_THAT(program.notices, Contains(HasSubstr("GCTimeRatio allows")));
}

TEST(Rules, ATightPauseGoalShrinksEden) {
  Program program("-XX:InitialHeapSize=300m -Xmx300m -XX:MaxGCPauseMillis=1");
  const std::size_t start = program.space("eden").capacity;
  for (std::size_t i = 0; i < 64; ++i) program.keep(i, MB);
  program.scavenge();
  EXPECT_LT(program.space("eden").capacity, start);
  EXPECT_THAT(program.notices, Contains(HasSubstr("MaxGCPauseMillis is 1")));
}

TEST(Rules, MetGoalsShrinkEden) {
  Program program("-XX:InitialHeapSize=300m -Xmx300m -XX:GCTimeRatio=0");
  const std::size_t start = program.space("eden").capacity;
  program.scavenge(20);
  EXPECT_LT(program.space("eden").capacity, start * 8 / 10);
}

TEST(Generations, SurvivorSpacesThatHoldObjectsReachANewSizeAndLeaveEdenTheRest) {
  constexpr std::size_t young = 90 * MB;
  Generations heap({.eden_bytes = 70 * MB,
                    .survivor_bytes = 10 * MB,
                    .old_bytes = MB,
                    .young_max_bytes = young,
                    .old_max_bytes = MB});
  std::size_t largest = 0;
  for (const std::size_t survivor : {27 * MB, 28 * MB, 29 * MB, 30 * MB, MB, 20 * MB}) {
    largest = std::max(largest, survivor);
    for (int scavenge = 0; scavenge < 3; ++scavenge) {
      heap.to().allocate(word_bytes);
      heap.from().clear();
      heap.swap_survivors();
      heap.resize_young(young, survivor);
      EXPECT_GE(heap.eden().capacity(), young - 2 * largest);
      EXPECT_LE(heap.eden().end(), std::min(heap.from().bottom(), heap.to().bottom()));
      EXPECT_TRUE(heap.to().end() <= heap.from().bottom() ||
                  heap.from().end() <= heap.to().bottom());
    }
    EXPECT_EQ(heap.to().capacity(), survivor);
    EXPECT_EQ(heap.from().capacity(), survivor);
  }
}

TEST(Rules, TheOverheadLimitEndsAThrashingProgram) {
  const auto thrash = [](const std::string& flags) {
    Program program("-Xms8m -Xmx8m -XX:GCTimeLimit=0 -XX:GCHeapFreeLimit=50 " + flags);
    for (std::size_t i = 0; i < 104; ++i) program.keep(i, 64 * KB);
    for (int i = 0; i < 400; ++i) program.keep(200, 16 * KB);
  };
  EXPECT_THAT([&] { thrash(""); }, ThrowsMessage<OutOfMemory>(HasSubstr("GC overhead limit")));
  EXPECT_NO_THROW(thrash("-XX:-UseGCOverheadLimit"));
}

TEST(Rules, MetadataCausesFullCollectionsAndRunsOut) {
  Program program("-Xmx8m -XX:PermSize=1m -XX:MaxPermSize=4m -XX:+DisableExplicitGC");
  program.mutator.collect();
  const Root<void> loaded{program.mutator, program.mutator.make_metadata(3 * MB)};
  EXPECT_THAT(program.pauses,
              ElementsAre("young: Metadata GC Threshold", "full: Metadata GC Threshold"));
  EXPECT_THAT([&] { program.mutator.make_metadata(2 * MB); },
              ThrowsMessage<OutOfMemory>(HasSubstr("Metaspace")));
  EXPECT_EQ(program.pauses.back(), "full: Last ditch collection");
}

TEST(Rules, EpsilonNeverCollects) {
  Program program("--collector epsilon -Xmx4m");
  program.mutator.collect();
  for (int i = 0; i < 3; ++i) program.keep(0, MB);
  EXPECT_THROW(program.keep(0, MB), OutOfMemory);
  EXPECT_THAT(program.pauses, ElementsAre());
}

TEST(CollectorRegistry, TakesAnotherTenuringRule) {
  CollectorRegistry registry = builtin_collectors();
  registry.add_tenuring("eager", [](const Survivors&) { return Decision<unsigned>{1, "why not"}; });
  for (const std::string collector : {"serial", "parallel"}) {
    Program program("-Xmx20m --tenuring eager --collector " + collector, registry);
    program.keep(0, 100 * KB);
    program.scavenge(2);
    EXPECT_GT(program.space("old").used, 100 * KB) << collector;
    EXPECT_THAT(program.notices, Contains("The tenuring threshold falls from 15 to 1: why not."));
  }
}

TEST(CollectorRegistry, NamesWhatItLacks) {
  EXPECT_THAT([] { make_heap("--collector paralel"); },
              ThrowsMessage<BadInput>(HasSubstr("did you mean parallel?")));
  EXPECT_THAT([] { make_heap("--tenuring x"); }, ThrowsMessage<BadInput>(HasSubstr("age-table")));
  EXPECT_THROW(builtin_collectors().add({"serial", "", {}}), BadInput);
}

}  // namespace
}  // namespace gclab
