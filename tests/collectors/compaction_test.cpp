// The compactor at its edges.
#include "collectors/stress.hpp"

namespace gclab {
namespace {

constexpr std::size_t region_bytes = 64 * KB;

// Old holds a dead gap and then objects that end on, straddle and cover regions.
TEST_P(Stress, ObjectsSlideOverRegionEdgesByAnyDistance) {
  constexpr std::size_t word = word_bytes;
  for (const std::size_t gap :
       {word, 2 * word, region_bytes - word, region_bytes, 3 * region_bytes}) {
    Rig rig(with("-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC -XX:-UseTLAB"));
    Mutator mutator(rig.heap);
    const Root<void> prefix{mutator, make_patterned(mutator, region_bytes - word)};
    Root<void> doomed{mutator, make_patterned(mutator, gap)};
    Root<void> chain{mutator, prefix.get()};
    for (const std::size_t bytes : {region_bytes, word, region_bytes - word, 3 * region_bytes,
                                    2 * region_bytes + word, region_bytes - test_node_bytes}) {
      const Ref<void> bytes_object = make_patterned(mutator, bytes);
      chain = mutator.make(rig.node, bytes_object, chain.get());
      const Ref<Refs<>> array = mutator.make_refs((bytes + word) / sizeof(Narrow));
      for (Field<void>& element : *array) mutator.store(element, chain.get());
      chain = array;
    }
    mutator.collect();
    ASSERT_EQ(prefix.get().object()->address(), rig.space("old").bottom());
    const std::byte* const address = chain.get().object()->address();
    const std::uint64_t before = rig.digest(chain.get());
    doomed = nullptr;
    mutator.collect();
    EXPECT_EQ(chain.get().object()->address(), address - gap);
    EXPECT_EQ(rig.digest(chain.get()), before);
  }
}

TEST_P(Stress, WorkersCompactAHeapThatIsHalfDead) {
  const std::string flags = "-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC";
  until_shared(PauseKind::full, flags, [](Rig& rig, Mutator<>& mutator) {
    constexpr std::size_t slots = 40'000;
    const Root<Refs<>> table{mutator, mutator.make_refs(slots)};
    for (std::size_t i = 0; i < slots; ++i) {
      const Ref<void> bytes = make_patterned(mutator, word_bytes * (1 + i % 23));
      mutator.store(table->at(i), bytes);
    }
    mutator.collect();
    for (std::size_t i = 0; i < slots; i += 2) mutator.store(table->at(i), nullptr);
    const std::uint64_t before = rig.digest(table.get());
    const std::size_t used = rig.used();
    mutator.collect();
    EXPECT_EQ(rig.digest(table.get()), before);
    EXPECT_LT(rig.used(), used * 6 / 10);
  });
}

TEST_P(Stress, LiveDataLargerThanOldStaysInYoung) {
  Rig rig(with("-Xms4m -Xmx4m -Xmn3584k"));
  Mutator mutator(rig.heap);
  const Root<TestNode> first{mutator, mutator.make(rig.node)};
  const Ref<Refs<>> mesh = rig.make_mesh(mutator, 40'000);
  mutator.store(first->left, mesh);
  const std::uint64_t before = rig.digest(first.get());
  for (int i = 0; i < 2; ++i) {
    mutator.collect();
    EXPECT_FALSE(rig.space("eden").is_empty());
    EXPECT_LT(rig.space("old").free(), 200 * KB);
    EXPECT_EQ(rig.digest(first.get()), before);
    collect_young(mutator);
    EXPECT_EQ(rig.digest(first.get()), before);
  }

  mutator.store(first->left, nullptr);
  mutator.collect();
  EXPECT_EQ(rig.used(), test_node_bytes);
}

}  // namespace
}  // namespace gclab
