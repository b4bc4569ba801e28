// Shapes, sizes and kinds of reference, through both kinds of collection.
#include "collectors/stress.hpp"

namespace gclab {
namespace {

using ::testing::HasSubstr;

INSTANTIATE_TEST_SUITE_P(
    Collectors, Stress,
    ::testing::Values(
        Variant{"serial", "--collector=serial --barrier=card-table", false},
        Variant{"parallel", "--collector=parallel -XX:ParallelGCThreads=4", true},
        Variant{"parallel_cards",
                "--collector=parallel -XX:ParallelGCThreads=2 --barrier=card-table", true},
        Variant{"streaming_without_leases",
                "-XX:ParallelGCThreads=3 -XX:TraversalOrder=streaming -XX:-UseLeases "
                "-XX:-UseSoloBatches -XX:-UseNodeRuns -XX:MaxPLABSize=2k",
                true},
        Variant{"prefetching",
                "-XX:ParallelGCThreads=3 -XX:TraversalOrder=prefetching -XX:PrefetchQueueSize=64",
                true}),
    [](const auto& test) { return test.param.name; });

TEST_P(Stress, ALongListNeedsNoDeepStack) {
  constexpr std::int64_t nodes = sanitized_build ? 200'000 : 10'000'000;
  Rig rig(with("-Xms600m -Xmx600m -Xmn300m -XX:-VerifyBeforeGC -XX:-ScavengeBeforeFullGC"));
  expect_list_survives(rig, nodes);
}

TEST_P(Stress, CyclesDuplicateRootsAndNoRootsAtAll) {
  Rig rig(with("-Xms8m -Xmx8m"));
  Mutator mutator(rig.heap);
  const auto expect_after_both_kinds = [&](std::size_t nodes) {
    collect_young(mutator);
    mutator.collect();
    EXPECT_EQ(rig.used(), nodes * test_node_bytes);
  };
  expect_after_both_kinds(0);

  Root<TestNode> ring{mutator, mutator.make(rig.node)};
  mutator.store(ring->right, ring.get());
  Ref<TestNode> last = ring.get();
  for (int i = 1; i < 100; ++i) last = mutator.make(rig.node, last);
  mutator.store(ring->left, last);
  std::vector<Global<TestNode>> duplicates;
  duplicates.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) duplicates.emplace_back(mutator, ring.get());
  const std::uint64_t before = rig.digest(ring.get());
  expect_after_both_kinds(100);
  EXPECT_EQ(rig.digest(ring.get()), before);
  for (const Global<TestNode>& each : duplicates) ASSERT_EQ(each.get(mutator), ring.get());

  duplicates.clear();
  ring = nullptr;
  expect_after_both_kinds(0);
}

TEST_P(Stress, MemoryRunsOutOnlyInAFullHeapWhichStaysUsable) {
  for (const char* policy : {"", "-XX:+UseAdaptiveSizePolicy"}) {
    Rig rig(with(std::string("-Xms2m -Xmx8m -XX:-UseGCOverheadLimit ") + policy));
    Mutator mutator(rig.heap);
    const Ref<Bytes> cached = mutator.make_bytes(256 * KB);
    const Root<Soft<Bytes>> cache{mutator, mutator.make_soft(cached)};
    Root<TestNode> list{mutator};
    try {
      for (;;) {
        const Ref<Bytes> bytes = mutator.make_bytes(1000);
        list = mutator.make(rig.node, list.get(), bytes);
      }
    } catch (const OutOfMemory& error) {
      EXPECT_THAT(error.what(), HasSubstr("Java heap space"));
    }
    EXPECT_FALSE(mutator.load(cache->referent));
    EXPECT_EQ(rig.space("old").capacity(), rig.heap.collector().spaces().back().reserved.size());
    EXPECT_LT(rig.space("old").free() + rig.space("eden").free(), 4 * KB);
    EXPECT_LT(rig.pauses.size(), 60);

    list = nullptr;
    EXPECT_TRUE(is_list_of(mutator, rig.make_list(mutator, 100'000), 100'000));
  }
}

TEST_P(Stress, WeakReferencesClearAtTheFirstChanceAndSoftOnesAtTheLast) {
  Rig rig(with("-Xms8m -Xmx8m"));
  Mutator mutator(rig.heap);
  Root<TestNode> held{mutator, mutator.make(rig.node)};
  const Root<Weak<TestNode>> to_held{mutator, mutator.make_weak(held.get())};
  const Root<Weak<TestNode>> to_dead{mutator, mutator.make_weak(mutator.make(rig.node))};
  const Root<Soft<TestNode>> soft{mutator, mutator.make_soft(mutator.make(rig.node))};
  const Root<Weak<TestNode>> to_soft{mutator, mutator.make_weak(mutator.load(soft->referent))};

  collect_young(mutator);
  EXPECT_FALSE(mutator.load(to_dead->referent));
  EXPECT_EQ(mutator.load(to_held->referent), held.get());
  held = nullptr;
  mutator.collect();
  EXPECT_FALSE(mutator.load(to_held->referent));
  EXPECT_TRUE(mutator.load(to_soft->referent));
  collect_maximal(mutator);
  EXPECT_FALSE(mutator.load(soft->referent));
  EXPECT_FALSE(mutator.load(to_soft->referent));
}

TEST_P(Stress, ObjectsOfEachSpacesSizeFitOrAreRefused) {
  Rig rig(with("-Xms4m -Xmx4m -Xmn1m"));
  Mutator mutator(rig.heap);
  const std::size_t old_bytes = rig.space("old").capacity();
  for (const std::size_t edge : {2 * word_bytes, rig.space("survivor").capacity(),
                                 rig.space("eden").capacity(), old_bytes}) {
    for (const std::size_t bytes : {edge - word_bytes, edge, edge + word_bytes}) {
      if (bytes > old_bytes) {
        EXPECT_THROW(make_patterned(mutator, bytes), OutOfMemory);
        continue;
      }
      const Root<Bytes> object{mutator, make_patterned(mutator, bytes)};
      const std::uint64_t before = rig.digest(object.get());
      collect_young(mutator);
      mutator.collect();
      EXPECT_EQ(rig.digest(object.get()), before);
      EXPECT_EQ(rig.used(), bytes);
    }
  }
  EXPECT_THROW(mutator.make_array<std::int64_t>(max_array_length), OutOfMemory);
  EXPECT_THROW(mutator.make_refs(max_array_length + 1), BadInput);
  EXPECT_THROW(mutator.make_array<std::int64_t>(std::size_t{1} << 61), BadInput);
}

}  // namespace
}  // namespace gclab
