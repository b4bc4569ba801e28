// Heaps of many gigabytes. These need 14 GB of memory, so ctest does not run them.
#include <gtest/gtest.h>

#include "support/checksums.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

class Large : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string with(const std::string& flags) {
    return "-XX:-VerifyBeforeGC -XX:ParallelGCThreads=4 --collector=" + GetParam() + " " + flags;
  }
};

INSTANTIATE_TEST_SUITE_P(Heaps, Large, ::testing::Values("serial", "parallel"),
                         [](const auto& test) { return test.param; });

TEST_P(Large, ListOfFiftyMillionNodes) {
  constexpr std::int64_t nodes = 50'000'000;
  Rig rig(with("-Xms3g -Xmx3g -Xmn1600m"));
  expect_list_survives(rig, nodes);
}

TEST_P(Large, ReferenceArrayOfTwoHundredMillionSlots) {
  constexpr std::size_t slots = 200'000'000;
  constexpr std::size_t run = 40;  // of slots that share a node
  Rig rig(with("-Xms3g -Xmx3g -Xmn1500m"));
  Mutator mutator(rig.heap);
  const Root<Refs<TestNode>> array{mutator, mutator.make_refs<TestNode>(slots)};
  for (const std::int64_t sign : {1, -1}) {
    EXPECT_EQ(rig.where(array.get()), sign == 1 ? "eden" : "old");
    const auto value_at = [sign](std::size_t i) {
      return sign * static_cast<std::int64_t>(i / run);
    };
    for (std::size_t first = 0; first < slots; first += run) {
      const Ref<TestNode> node = mutator.make(rig.node, nullptr, nullptr, value_at(first));
      for (std::size_t i = first; i < first + run; ++i) mutator.store(array->at(i), node);
    }
    collect_young(mutator);
    if (sign == -1) mutator.collect();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < slots; ++i)
      wrong += mutator.load(array->at(i))->value != value_at(i);
    EXPECT_EQ(wrong, 0);
  }
  EXPECT_EQ(rig.used(), Refs<>::header(slots).size_bytes() + slots / run * test_node_bytes);
}

// One object is over 2 GB, and it slides with all the rest once the first has died.
TEST_P(Large, TwelveGigabyteHeapWithEightAlive) {
  constexpr std::size_t giant_longs = 2200 * MB / word_bytes;
  constexpr std::size_t block_longs = 508;
  constexpr std::size_t link_bytes = test_node_bytes + Longs::header(block_longs).size_bytes();
  constexpr std::int64_t links = 6 * GB / link_bytes;
  Rig rig(with("-Xms12g -Xmx12g -Xmn2g"));
  Mutator mutator(rig.heap);
  const auto make_counting = [&mutator](std::size_t length, std::int64_t first) {
    const Ref<Longs> longs = mutator.make_array<std::int64_t>(length);
    for (std::int64_t& element : *longs) element = first++;
    return longs;
  };
  const auto counts_from = [](Ref<void> longs, std::int64_t first) {
    return std::ranges::all_of(*longs.as<Longs>(),
                               [&](std::int64_t each) { return each == first++; });
  };

  Root<TestNode> doomed{mutator, mutator.make(rig.node)};
  mutator.collect();
  const Root<Longs> giant{mutator, make_counting(giant_longs, 0)};
  Root<TestNode> list{mutator};
  for (std::int64_t i = 0; i < links; ++i) {
    const Ref<Longs> block = make_counting(block_longs, i);
    list = mutator.make(rig.node, list.get(), block, i);
  }
  doomed = nullptr;
  mutator.collect();

  EXPECT_EQ(rig.used(), Longs::header(giant_longs).size_bytes() + links * link_bytes);
  EXPECT_GT(rig.used(), 8 * GB);
  EXPECT_EQ(giant.get().object()->address(), rig.space("old").bottom());
  EXPECT_TRUE(counts_from(giant.get(), 0));
  EXPECT_TRUE(is_list_of(mutator, list.get(), links));
  for (Ref<TestNode> link = list.get(); link; link = mutator.load(link->left).as<TestNode>()) {
    ASSERT_TRUE(counts_from(mutator.load(link->right), link->value));
  }
}

// Young lies at the top of the reservation, of which next to nothing is committed.
TEST_P(Large, YoungAtTheTopOfThirtyOneGigabytes) {
  const ParsedFlags parsed =
      parse_flags({with("--verify -Xms16m -Xmx31g -Xmn4m")}, {.memory_bytes = 64 * GB});
  const std::unique_ptr<Heap> heap = builtin_collectors().make_heap(parsed.options);
  const Type<TestNode> node = heap->types().define<TestNode>("Node");
  Mutator mutator(*heap);
  Root<TestNode> list{mutator};
  for (std::int64_t i = 0; i < 1'000'000; ++i) list = mutator.make(node, list.get(), nullptr, i);
  EXPECT_GT(heap->collector().codec().encode(list.get().object()), (31 * GB - 4 * MB) / word_bytes);
  mutator.collect();
  EXPECT_TRUE(is_list_of(mutator, list.get(), 1'000'000));
}

TEST_P(Large, WorkloadsAtFullSizeGiveTheirChecksums) {
  int replayed = 0;
  for (const KnownRun& run : known_runs()) {
    if (!run.words.empty()) continue;
    EXPECT_EQ(Replay(run, "--collector=" + GetParam()).checksum, run.checksum) << run.line;
    ++replayed;
  }
  EXPECT_EQ(replayed, 6);
}

}  // namespace
}  // namespace gclab
