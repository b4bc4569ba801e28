// The techniques of the hot loops, and what their switches change.
#include <gclab/collectors/trace/claims.hpp>
#include <gclab/collectors/trace/plab.hpp>
#include <gclab/collectors/trace/slot_filter.hpp>

#include <random>

#include "collectors/stress.hpp"

namespace gclab {
namespace {

TEST(SlotFilter, PicksWhatAPlainLoopWould) {
  std::mt19937 random{1};
  for (const Narrow least : {1U, 1000U, 0x80000001U}) {  // the last is negative as an int
    const std::array<Narrow, 5> values{0, least - 1, least, least + 1, ~Narrow{0}};
    for (std::size_t round = 0; round < 2000; ++round) {
      std::array<Narrow, 4 * filter_slots_at_once> slots;
      for (Narrow& slot : slots) slot = values[random() % values.size()];
      const std::size_t count = round % (slots.size() + 1);
      std::vector<Narrow> expected;
      std::copy_if(slots.data(), slots.data() + count, std::back_inserter(expected),
                   [least](Narrow value) { return value >= least; });

      std::array<Narrow, slots.size()> picked;
      Narrow* end = picked.data();
      filter_slots(slots.data(), count, least, [&](const Narrow* first, SlotMask mask) {
        end = append_values(first, mask, end);
      });
      ASSERT_EQ(std::vector(picked.data(), end), expected);
    }
  }
}

// Of a hundred nodes, each made just after its first child and `gap_bytes` of garbage: how many a
// scavenge leaves directly before that child.
std::size_t nodes_beside_their_child(const std::string& flags, std::size_t gap_bytes) {
  Rig rig("-Xms16m -Xmx16m -XX:ParallelGCThreads=1 -XX:MaxTenuringThreshold=0 " + flags);
  Mutator mutator(rig.heap);
  const Root<Refs<TestNode>> nodes{mutator, mutator.make_refs<TestNode>(100)};
  for (std::size_t i = 0; i < nodes->size(); ++i) {
    const Root<void> child{mutator, mutator.make_bytes(8)};
    mutator.make_bytes(gap_bytes);
    const Ref<TestNode> node = mutator.make(rig.node, child.get());
    mutator.store(nodes->at(i), node);
  }
  collect_young(mutator);
  return static_cast<std::size_t>(std::ranges::count_if(*nodes.get(), [&](const auto& element) {
    const Ref<TestNode> node = mutator.load(element);
    return node.object()->end() == mutator.load(node->left).object()->address();
  }));
}

// The end of a buffer or of a batch may part a pair.
TEST(Techniques, ThePrefetchQueuePartsAFirstChildFromItsParentOnlyIfItLayFarAway) {
  EXPECT_GE(nodes_beside_their_child("-XX:TraversalOrder=prefetching", 32), 95);
  EXPECT_LE(nodes_beside_their_child("-XX:TraversalOrder=prefetching", KB), 5);
  EXPECT_GE(nodes_beside_their_child("-XX:TraversalOrder=prefetching -XX:PrefetchQueueSize=1", KB),
            95);
  EXPECT_GE(nodes_beside_their_child("-XX:TraversalOrder=streaming", 16 * KB), 95);
}

TEST(Techniques, WithoutLeasesEveryGranuleIsContested) {
  for (const bool grants_leases : {true, false}) {
    Granules granules(Granules::words, grants_leases);
    EXPECT_EQ(granules.enter(1, Granules::State::leased),
              grants_leases ? Granules::State::leased : Granules::State::contested);
  }
}

TEST(Techniques, APlabDoublesUpToItsLimit) {
  std::vector<std::byte> memory(MB);
  Space space;
  space.place(memory);
  SpaceDestination destination{space};
  Plab plab{6 * KB + 1};
  plab.open(&destination, 1);
  for (const std::size_t bytes : {2 * KB, 4 * KB, 6 * KB, 6 * KB}) {
    plab.reserve(word_bytes);
    EXPECT_EQ(word_bytes + plab.free(), bytes);
    plab.reserve(plab.free());
  }
  unpoison(memory.data(), memory.data() + memory.size());
}

TEST_P(Stress, ObjectsWithAnyNumberOfSlotsAreMarkedWhole) {
  Rig rig(with("-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC"));
  Mutator mutator(rig.heap);
  const Root<Refs<>> arrays{mutator, mutator.make_refs(Header::irregular)};
  std::size_t bytes = arrays.get().object()->header().size_bytes();
  for (std::size_t length = 0; length < arrays->size(); ++length) {
    const Root<Refs<>> array{mutator, mutator.make_refs(length)};
    // A marker that read past the array's end would take this for references.
    std::ranges::fill(*mutator.make_bytes(64), 0xFF);
    for (std::size_t i = length % 2; i < length; i += 1 + length % 3) {
      const Ref<void> leaf = make_patterned(mutator, 2 * word_bytes);
      mutator.store(array->at(i), leaf);
      bytes += 2 * word_bytes;
    }
    mutator.store(arrays->at(length), array.get());
    bytes += array.get().object()->header().size_bytes();
  }
  const std::uint64_t before = rig.digest(arrays.get());
  mutator.collect();
  EXPECT_EQ(rig.digest(arrays.get()), before);
  EXPECT_EQ(rig.used(), bytes);
}

// Each node refers to the one before it and to one far away, which may lie on either side.
TEST_P(Stress, TheDensePrefixFollowsWhatMovesWhereverItEnds) {
  constexpr std::size_t count = 8000;
  constexpr std::size_t array_bytes = sizeof(Object) + count * sizeof(Narrow);
  constexpr std::size_t straddler = (2 * granule_bytes - array_bytes) / test_node_bytes;
  for (const std::size_t doomed : {std::size_t{0}, straddler, straddler + 1, count - 2}) {
    Rig rig(with("-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC -XX:-UseTLAB"));
    Mutator mutator(rig.heap);
    const Root<Refs<TestNode>> nodes{mutator, mutator.make_refs<TestNode>(count)};
    for (std::size_t i = 0; i < count; ++i) {
      const Ref<TestNode> node =
          mutator.make(rig.node, nullptr, nullptr, static_cast<std::int64_t>(i));
      mutator.store(nodes->at(i), node);
    }
    mutator.collect();
    mutator.store(nodes->at(doomed), nullptr);
    for (std::size_t i = 1; i < count; ++i) {
      if (const Ref<TestNode> node = mutator.load(nodes->at(i))) {
        mutator.store(node->left, mutator.load(nodes->at(i - 1)));
        mutator.store(node->right, mutator.load(nodes->at(count - i)));
      }
    }
    const std::uint64_t before = rig.digest(nodes.get());
    mutator.collect();
    EXPECT_EQ(rig.digest(nodes.get()), before);
    EXPECT_EQ(rig.used(), array_bytes + (count - 1) * test_node_bytes);
  }
}

}  // namespace
}  // namespace gclab
