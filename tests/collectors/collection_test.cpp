// The scavenger and the compactor at their edges. docs/testing.md lists the stress cases.
#include <numeric>

#include <gmock/gmock.h>

#include <gclab/collectors/work/traversal.hpp>
#include <gclab/heap/card_table.hpp>

#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

using ::testing::HasSubstr;

constexpr std::size_t region_bytes = 64 * KB;

struct Variant {
  const char* name;
  const char* flags;
  bool is_shared;
};

class Stress : public ::testing::TestWithParam<Variant> {
 protected:
  static std::string with(const std::string& flags) {
    return std::string("-XX:-UseAdaptiveSizePolicy ") + GetParam().flags + " " + flags;
  }

  // Runs `round` once, or until several workers have shared a collection of that kind.
  template <class Round>
  static void until_shared(PauseKind kind, const std::string& flags, Round round) {
    EXPECT_TRUE(eventually([&] {
      Rig rig(with(flags), std::make_shared<CourteousLauncher>(3));
      Mutator mutator(rig.heap);
      round(rig, mutator);
      return HasFailure() || !GetParam().is_shared || rig.has_shared(kind);
    }));
  }
};

INSTANTIATE_TEST_SUITE_P(
    Collectors, Stress,
    ::testing::Values(Variant{"serial", "--collector=serial --barrier=card-table", false},
                      Variant{"parallel", "--collector=parallel -XX:ParallelGCThreads=4", true},
                      Variant{"parallel_cards",
                              "--collector=parallel -XX:ParallelGCThreads=2 --barrier=card-table",
                              true}),
    [](const auto& test) { return test.param.name; });

Ref<Bytes> make_patterned(Mutator<>& mutator, std::size_t object_bytes) {
  const Ref<Bytes> bytes = mutator.make_bytes(object_bytes - sizeof(Object));
  std::iota(bytes->begin(), bytes->end(), static_cast<std::uint8_t>(object_bytes / word_bytes));
  return bytes;
}

// Every worker's slots lead to the same few objects, small and large.
Ref<Refs<>> make_funnel(Mutator<>& mutator, std::size_t slots, std::size_t targets) {
  const Root<Refs<>> funnel{mutator, mutator.make_refs(slots)};
  for (std::size_t i = 0; i < slots; ++i) {
    const Ref<void> target = i < targets ? make_patterned(mutator, i % 100 == 0 ? 8 * KB : 32)
                                         : mutator.load(funnel->at(i % targets));
    mutator.store(funnel->at(i), target);
  }
  return funnel.get();
}

TEST_P(Stress, RacingWorkersMakeOneCopyOfEachObject) {
  constexpr std::size_t targets = 4096;
  until_shared(PauseKind::young, "-Xms16m -Xmx16m -Xmn8m", [](Rig& rig, Mutator<>& mutator) {
    const Root<Refs<>> funnel{mutator, make_funnel(mutator, 16 * targets, targets)};
    const std::uint64_t before = rig.digest(funnel.get());
    collect_young(mutator);
    EXPECT_EQ(rig.digest(funnel.get()), before);
    const Pause& pause = rig.pauses.at(0);
    std::uint64_t copies = 0;
    for (const WorkerRecord& worker : pause.workers) copies += worker.objects;
    EXPECT_EQ(copies, 1 + targets);
    EXPECT_EQ(total_used(pause.after), total_used(pause.before));
  });
}

std::string failing_after(unsigned promotions) {
  return "-Xms16m -Xmx16m -Xmn2m -XX:+PromotionFailureALot -XX:PromotionFailureALotInterval=1 "
         "-XX:PromotionFailureALotCount=" +
         std::to_string(promotions);
}

TEST_P(Stress, PromotionMayFailAtAnyCopy) {
  for (unsigned promotions = 0; promotions < 300; promotions += promotions < 8 ? 1 : 41) {
    Rig rig(with("-XX:MaxTenuringThreshold=0 " + failing_after(promotions)));
    Mutator mutator(rig.heap);
    const Root<Refs<>> mesh{mutator, rig.make_mesh(mutator, 3 * Traversal::slice_slots)};
    const Root<Weak<void>> weak{mutator, mutator.make_weak(mutator.load(mesh->at(7)))};
    const std::uint64_t before = rig.digest(mesh.get());
    collect_young(mutator);
    EXPECT_EQ(rig.promotion_failures(), 1);
    EXPECT_EQ(rig.pauses.back().kind, PauseKind::full);
    EXPECT_EQ(rig.digest(mesh.get()), before);
    EXPECT_EQ(mutator.load(weak->referent), mutator.load(mesh->at(7)));
  }
}

TEST_P(Stress, FailedPromotionsRaceWithCopiesThatSucceed) {
  const std::string flags = "-XX:SurvivorRatio=30 " + failing_after(2000);
  until_shared(PauseKind::young, flags, [](Rig& rig, Mutator<>& mutator) {
    const Root<Refs<>> funnel{mutator, make_funnel(mutator, 64'000, 8000)};
    const std::uint64_t before = rig.digest(funnel.get());
    collect_young(mutator);
    EXPECT_EQ(rig.promotion_failures(), 1);
    EXPECT_EQ(rig.digest(funnel.get()), before);
  });
}

TEST_P(Stress, AnObjectKeptInPlaceKeepsItsAge) {
  Rig rig(with("-XX:MaxTenuringThreshold=2 " + failing_after(0)));
  Mutator mutator(rig.heap);
  const Root<TestNode> node{mutator, mutator.make(rig.node)};
  for (int i = 0; i < 3; ++i) collect_young(mutator);
  EXPECT_EQ(rig.promotion_failures(), 1);
  EXPECT_EQ(node.get().object()->header(), rig.node.header().older().older());
}

TEST_P(Stress, OldGrowsWhileWorkersPromote) {
  const std::string flags =
      "-Xms4m -Xmx32m -Xmn3840k -XX:MaxTenuringThreshold=0 -XX:MinHeapDeltaBytes=0";
  until_shared(PauseKind::young, flags, [](Rig& rig, Mutator<>& mutator) {
    const Root<Refs<>> mesh{mutator, rig.make_mesh(mutator, 80'000)};
    const std::uint64_t before = rig.digest(mesh.get());
    const std::size_t capacity = rig.space("old").capacity();
    collect_young(mutator);
    EXPECT_GT(rig.pauses.at(0).promoted_bytes, 8 * capacity);
    EXPECT_EQ(rig.promotion_failures(), 0);
    EXPECT_EQ(rig.digest(mesh.get()), before);
  });
}

template <class Barrier>
void expect_edges_remembered(const std::string& flags) {
  constexpr std::size_t slots = 5 * RememberedSet::stripe_slots + 3;
  Rig rig(flags + " -Xms8m -Xmx8m -XX:MaxTenuringThreshold=2");
  Mutator<Barrier> mutator(rig.heap);
  const Root<Refs<>> table{mutator, mutator.make_refs(slots)};
  mutator.collect();
  ASSERT_EQ(rig.where(table.get()), "old");
  const RememberedSet& set = *rig.heap.collector().remembered_set();
  const auto slot = [&table](std::size_t index) { return &table.get().object()->slots()[index]; };

  // The array's last card also takes the first promotions.
  std::vector<std::size_t> edges{0, slots - 1};
  for (std::size_t i = 0; i < slots; ++i) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(slot(i)) % CardTable::card_bytes;
    const bool is_in_every_other_stripe = i / RememberedSet::stripe_slots % 2 == 0;
    if (is_in_every_other_stripe && (offset == 0 || offset == CardTable::card_bytes - 4)) {
      edges.push_back(i);
    }
  }
  const auto fill_edges = [&] {
    for (const std::size_t i : edges) {
      const Ref<TestNode> young = mutator.make(rig.node, nullptr, nullptr, std::int64_t(i));
      mutator.store(table->at(i), young);
    }
  };
  const auto expect_edges_in = [&](const std::string& space) {
    for (const std::size_t i : edges) {
      const Ref<void> target = mutator.load(table->at(i));
      ASSERT_EQ(rig.where(target), space);
      ASSERT_EQ(target.as<TestNode>()->value, i);
      ASSERT_TRUE(space == "old" || set.contains(slot(i)));
    }
  };

  fill_edges();
  for (const char* space : {"survivor", "survivor", "old"}) {
    collect_young(mutator);
    expect_edges_in(space);
    const Ref<TestNode> younger = mutator.make(rig.node);  // so a promoted node refers to young
    mutator.store(mutator.load(table->at(0)).template as<TestNode>()->left, younger);
  }
  collect_young(mutator);
  EXPECT_FALSE(set.contains(slot(0)));

  fill_edges();
  mutator.collect();
  expect_edges_in("old");
  for (const std::size_t i : edges) ASSERT_FALSE(set.contains(slot(i)));
}

TEST_P(Stress, SlotsAtTheEdgesOfCardsAndStripesAreRememberedWhileTheirTargetsAreYoung) {
  expect_edges_remembered<SlotLogBarrier>(with("--barrier=slot-log"));
  expect_edges_remembered<CardBarrier>(with("--barrier=card-table"));
}

TEST_P(Stress, ReferenceArraysOfEveryAwkwardLengthAreScannedWholeInYoungAndOld) {
  Rig rig(with("-Xms16m -Xmx16m -Xmn8m -XX:SurvivorRatio=2"));
  Mutator mutator(rig.heap);
  std::vector<std::size_t> lengths{0, 1};
  for (const std::size_t edge :
       {std::size_t{Header::irregular}, Traversal::slice_slots, RememberedSet::stripe_slots}) {
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  }
  const Root<Refs<Refs<>>> arrays{mutator, mutator.make_refs<Refs<>>(lengths.size())};
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const Ref<Refs<>> array = mutator.make_refs(lengths[i]);
    mutator.store(arrays->at(i), array);
  }
  for (const char* home : {"survivor", "old"}) {
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const Ref<Refs<>> mesh = rig.make_mesh(mutator, lengths[i]);
      mutator.copy(mutator.load(arrays->at(i))->begin(), mesh->begin(), lengths[i]);
    }
    const std::uint64_t before = rig.digest(arrays.get());
    collect_young(mutator);
    const Ref<Refs<>> longest = mutator.load(arrays->at(lengths.size() - 1));
    EXPECT_EQ(rig.where(longest), home);
    EXPECT_EQ(mutator.load(longest->at(lengths.back() - 1)).object()->header().age(), 1);
    mutator.collect();
    EXPECT_EQ(rig.digest(arrays.get()), before);
  }
}

TEST_P(Stress, OneHugeArrayIsSharedOutWhetherSparseOrDenseAndYoungOrOld) {
  constexpr std::size_t slots = sanitized_build ? 100'000 : 400'000;
  for (const bool is_old : {false, true}) {
    for (const std::size_t stride : {3, 211}) {
      if (sanitized_build && stride != 3) continue;  // too little work for a helper to arrive
      until_shared(PauseKind::young, "-Xms32m -Xmx32m -Xmn16m", [=](Rig& rig, Mutator<>& mutator) {
        const Root<Refs<TestNode>> array{mutator, mutator.make_refs<TestNode>(slots)};
        if (is_old) mutator.collect();
        for (std::size_t i = 0; i < slots; i += stride) {
          const Ref<TestNode> node = mutator.make(rig.node, nullptr, nullptr, std::int64_t(i));
          mutator.store(array->at(i), node);
        }
        ASSERT_EQ(rig.where(array.get()), is_old ? "old" : "eden");
        collect_young(mutator);
        for (std::size_t i = 0; i < slots; i += stride) {
          ASSERT_EQ(mutator.load(array->at(i))->value, i);
        }
      });
    }
  }
}

TEST_P(Stress, ALongListNeedsNoDeepStack) {
  constexpr std::int64_t nodes = sanitized_build ? 200'000 : 10'000'000;
  Rig rig(with("-Xms600m -Xmx600m -Xmn300m -XX:-VerifyBeforeGC -XX:-ScavengeBeforeFullGC"));
  Mutator mutator(rig.heap);
  const Root<TestNode> list{mutator, rig.make_list(mutator, nodes)};
  collect_young(mutator);
  mutator.collect();
  EXPECT_TRUE(is_list_of(mutator, list.get(), nodes));
  EXPECT_EQ(rig.used(), nodes * test_node_bytes);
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
