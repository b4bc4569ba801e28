// What sets Immix apart. That it keeps the graph is the conformance suite's to check.
#include <gmock/gmock.h>

#include <gclab/collectors/policy/defragmentation.hpp>

#include "support/rig.hpp"

namespace gclab {
namespace {

class Immix : public testing::Test {
 protected:
  static constexpr std::size_t line_bytes = 256;

  // Fills that much with objects of 32 bytes, and keeps every `period`th.
  void scatter(std::size_t bytes, std::size_t period) {
    const std::size_t count = bytes / 32;
    kept_ = mutator_.make_refs(count / period);
    for (std::size_t i = 0; i < count; ++i) {
      const Ref<Bytes> object = mutator_.make_bytes(24);
      if (i % period == 0) mutator_.store(kept_->at(i / period), object);
    }
  }
  SpaceUsage usage(std::string_view space) { return *find_space(rig_.pauses.back().after, space); }
  double fragmentation() { return rig_.pauses.back().gauges.at(0).value; }
  std::byte* address_of(std::size_t index) {
    return mutator_.load(kept_->at(index)).object()->address();
  }

  Rig rig_{
      "--collector=immix -Xms8m -Xmx8m -XX:ImmixLineSize=256 -XX:ImmixDefragPercent=10 "
      "-XX:ParallelGCThreads=2"};
  Mutator<> mutator_{rig_.heap};
  Root<Refs<>> kept_{mutator_};
};

TEST_F(Immix, WastesTheRestOfALiveLineAndFillsTheHolesBetween) {
  scatter(2 * MB, 32);  // one object in every fourth line
  std::byte* const first = address_of(0);
  mutator_.collect();
  EXPECT_EQ(address_of(0), first);
  EXPECT_EQ(usage("blocks").used, 2048 * 32);
  EXPECT_EQ(usage("large").used, Refs<>::header(2048).size_bytes());
  EXPECT_EQ(usage("blocks").wasted / line_bytes, 2048 * (line_bytes - 32) / line_bytes);

  EXPECT_EQ(mutator_.make_bytes(line_bytes - 8).object()->address(), first + line_bytes);
  // One that is too long for the rest of the hole does not make the allocator leave it.
  EXPECT_GE(mutator_.make_bytes(3 * line_bytes).object()->address(), first + 2 * MB);
  EXPECT_EQ(mutator_.make_bytes(8).object()->address(), first + 2 * line_bytes);
}

TEST_F(Immix, EvacuatesSparseBlocksButNoLargeObject) {
  scatter(6 * MB, 32);
  Object* const large = kept_.get().object();
  mutator_.collect();
  EXPECT_GT(fragmentation(), 0.16);
  mutator_.collect();
  EXPECT_EQ(rig_.pauses.back().name, "Pause Full (Evacuating)");
  EXPECT_LT(fragmentation(), 0.01);
  EXPECT_EQ(usage("blocks").used, 6144 * 32);
  EXPECT_EQ(kept_.get().object(), large);
  EXPECT_EQ(rig_.heap.collector().space_of(large), "large");
}

TEST_F(Immix, LeavesInPlaceWhatItHasNoRoomToEvacuate) {
  scatter(6 * MB, 32);
  mutator_.collect();
  const Root<TestNode> list{mutator_, rig_.make_list(mutator_, 150'000)};  // in the holes
  const std::uint64_t digest = rig_.digest(kept_.get());
  mutator_.collect();
  EXPECT_EQ(rig_.pauses.back().name, "Pause Full (Evacuating)");
  EXPECT_TRUE(is_list_of(mutator_, list.get(), 150'000));
  EXPECT_EQ(rig_.digest(kept_.get()), digest);
}

TEST_F(Immix, CompactsWhenMostOfItsRoomIsWasted) {
  scatter(7 * MB, 8);  // one object in every line
  mutator_.collect();
  EXPECT_EQ(rig_.pauses.back().name, "Pause Full (Compacting)");
  EXPECT_LT(usage("blocks").wasted, line_bytes);
}

TEST_F(Immix, CompactsRatherThanRunOutOfMemory) {
  scatter(7 * MB, 32);
  EXPECT_NO_THROW(mutator_.make_bytes(6 * MB));
  EXPECT_EQ(rig_.pauses.back().name, "Pause Full (Compacting)");
  EXPECT_LT(usage("blocks").wasted, line_bytes);
}

TEST(ImmixHeap, GrowsOnlyAsItsLiveDataDoes) {
  Rig rig("--collector=immix -Xms4m -Xmx1g");
  Mutator mutator(rig.heap);
  for (int i = 0; i < 10'000; ++i) mutator.make_bytes(2000);
  EXPECT_EQ(total_capacity(rig.heap.occupancy()), 4 * MB);
  mutator.make_bytes(7 * MB);
  EXPECT_EQ(total_capacity(rig.heap.occupancy()), 22 * MB);  // 65% free, rounded up
}

TEST(ImmixHeap, GrowsByWholeBlocksForALargeObject) {
  Rig rig("--collector=immix -Xms2m -Xmx64m -XX:ImmixFreePercent=20 -XX:ImmixBlockSize=1m");
  Mutator mutator(rig.heap);
  const Root<Bytes> small{mutator, mutator.make_bytes(8)};
  EXPECT_EQ(mutator.make_bytes(3'200'000)->size(), 3'200'000);
}

TEST(ImmixFlags, ALineIsAtMostAQuarterOfABlock) {
  EXPECT_THAT([] { make_heap("--collector=immix -XX:ImmixBlockSize=4k -XX:ImmixLineSize=2k"); },
              testing::ThrowsMessage<BadInput>(testing::HasSubstr("over a quarter")));
}

TEST(Defragmentation, FollowsWhatIsWasted) {
  EXPECT_FALSE(is_fragmented({.live = 50, .wasted = 25, .free = 25}, 50).value);
  EXPECT_TRUE(is_fragmented({.live = 50, .wasted = 26, .free = 24}, 50).value);
}

}  // namespace
}  // namespace gclab
