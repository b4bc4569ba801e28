// The scavenger at its edges.
#include <gclab/collectors/layout/card_table.hpp>
#include <gclab/collectors/work/traversal.hpp>

#include "collectors/stress.hpp"

namespace gclab {
namespace {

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

Type<void> define_node(Rig& rig, std::size_t bytes) {
  return rig.heap.types().define({"Pair", {"next", "item"}, bytes - 2 * word_bytes});
}

TEST_P(Stress, RunsOfNodesKeepSharedLeavesAndMixedAges) {
  constexpr std::size_t count = 1400;
  constexpr std::array<std::size_t, 7> leaf_bytes{8, 16, 72, 80, 256, 264, 272};
  for (std::size_t node_bytes = 16; node_bytes <= 48; node_bytes += word_bytes) {
    Rig rig(with("-Xms16m -Xmx16m -Xmn8m -XX:SurvivorRatio=2 -XX:MaxTenuringThreshold=3"));
    Mutator mutator(rig.heap);
    const Type<void> type = define_node(rig, node_bytes);
    Root<void> list{mutator};
    for (std::size_t i = 0; i < count; ++i) {
      list = mutator.make(type, list.get());
      std::ranges::fill(data(list.get()), static_cast<std::byte>(i));
    }
    collect_young(mutator);

    // The leaves are younger than their nodes. Some are shared, and some are of the nodes' type.
    Root<void> leaf{mutator};
    Root<void> node{mutator, list.get()};
    for (std::size_t i = 0; i < count; ++i, node = mutator.load(field(node.get(), 0))) {
      if (i % 11 == 0) {
        leaf = mutator.make(type);
      } else if (i % 5 != 0) {
        leaf = make_patterned(mutator, leaf_bytes[i % leaf_bytes.size()]);
      }
      mutator.store(field(node.get(), 1), leaf.get());
      if (i % 3 != 0) continue;
      const Ref<void> peer = mutator.make(type, mutator.load(field(node.get(), 0)), leaf.get());
      mutator.store(field(node.get(), 0), peer);  // as young as the leaf, and given the next one
    }
    const std::uint64_t before = rig.digest(list.get());
    collect_young(mutator);
    const std::size_t live_bytes = rig.pauses.back().tenuring->bytes_by_age[1];
    collect_young(mutator);
    EXPECT_THAT(std::span(rig.pauses.back().tenuring->bytes_by_age).first(4),
                ::testing::ElementsAre(0, 0, live_bytes, count * node_bytes));
    for (int i = 0; i < 2; ++i) collect_young(mutator);
    EXPECT_EQ(rig.space("survivor").used(), 0);
    EXPECT_EQ(rig.digest(list.get()), before);
  }
}

TEST(NodeRun, OfPromotedNodesLeavesToSpacesLastScrapToASmallerLeaf) {
  Rig rig("-Xms8m -Xmx8m -Xmn640k -XX:SurvivorRatio=8 -XX:+UseSerialGC");
  Mutator mutator(rig.heap);
  const Type<void> type = define_node(rig, 40);
  const std::size_t capacity = rig.space("survivor").capacity();
  const std::size_t fitting = capacity / 40;
  ASSERT_EQ(capacity % 40, 16);
  Root<void> list{mutator};
  for (std::size_t i = 0; i < fitting + 100; ++i) {
    // Ten nodes past the overflow, and so in the middle of a run.
    const Ref<void> leaf = i == 90 ? make_patterned(mutator, 16) : Ref<void>{};
    list = mutator.make(type, list.get(), leaf);
  }
  collect_young(mutator);
  EXPECT_EQ(rig.pauses.at(0).promoted_bytes, 100 * 40);
  EXPECT_EQ(rig.space("survivor").used(), capacity);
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
  expect_edges_remembered<DefaultBarrier>(with("--barrier=slot-log"));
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

}  // namespace
}  // namespace gclab
