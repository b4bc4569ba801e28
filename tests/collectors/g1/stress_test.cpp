// G1's stress cases, which docs/testing.md lists. The verifier runs around every pause, and after
// Remark it refuses any reference from a live object to an unmarked one.
#include <latch>
#include <thread>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/heap_view.hpp>

#include "collectors/g1/fixture.hpp"

namespace gclab {
namespace {

// An old object that only `source` refers to, and an old weak reference that tells if it is marked.
struct Hidden {
  explicit Hidden(G1Rig& g1) : source(g1.m, g1.m.make_refs(2)), witness(g1.m) {
    const Ref<TestNode> hidden = g1.node(42);
    g1.m.store(source->at(0), hidden);
    witness = g1.m.make_weak(g1.m.load(source->at(0)));
    g1.m.collect();
  }
  bool has_survived() const { return *witness.get().object()->first_slot() != 0; }

  Root<Refs<>> source;
  Root<Weak<void>> witness;
};

TEST(G1Stress, AnObjectThatIsDroppedBeforeACycleIsFoundDead) {
  G1Rig g1;
  const Hidden hidden(g1);
  g1.m.store(hidden.source->at(0), nullptr);
  g1.start_cycle(rebuilding);
  EXPECT_FALSE(hidden.has_survived());
}

TEST(G1Stress, HidingFailsByEveryKindOfStore) {
  for (const std::string_view refuge : {"scanned", "new", "root"}) {
    for (const bool by_copy : {false, true}) {
      G1Rig g1;
      const Hidden hidden(g1);
      Root<Refs<>> holder{g1.m, g1.m.make_refs(1)};
      g1.start_cycle(marking);
      if (refuge == "new") holder = g1.m.make_refs(1);
      ASSERT_EQ(g1.where(holder.get()), refuge == "new" ? "eden" : "survivor");
      Field<void>* const slot = &hidden.source->at(0);
      const Root<void> root{g1.m, refuge == "root" ? g1.m.load(*slot) : nullptr};
      if (refuge != "root") g1.m.copy(&holder->at(0), slot, 1);
      g1.m.copy(slot, slot + 1, 0);
      by_copy ? g1.m.copy(slot, slot + 1, 1) : g1.m.store(*slot, nullptr);
      g1.m.settle();
      EXPECT_TRUE(hidden.has_survived()) << refuge << by_copy;
    }
  }
}

TEST(G1Stress, AWeakReferentThatIsReadDuringMarkingIsRevived) {
  for (const char* phase : {marking, before_remark}) {
    G1Rig g1;
    const Hidden hidden(g1);
    g1.m.store(hidden.source->at(0), nullptr);
    g1.start_cycle(phase);
    g1.m.store(hidden.source->at(1), g1.m.load(hidden.witness->referent));
    g1.m.settle();
    EXPECT_TRUE(hidden.has_survived());
    EXPECT_EQ(g1.value_in(hidden.source->at(1)), 42);
  }
}

// The thread attaches during marking, and leaves one entry in each of its buffers.
TEST(G1Stress, PartFilledBuffersOfAThreadThatBlocksOrExitsAreDrained) {
  for (const bool blocks : {false, true}) {
    G1Rig g1;
    const Hidden hidden(g1);
    const Global<Refs<>> source{g1.m, hidden.source.get()};
    g1.start_cycle(marking);
    std::latch has_stored(1);
    std::latch may_end(1);
    std::jthread other([&] {
      std::optional<Mutator<>> m(g1.rig.heap);
      const Ref<TestNode> young = m->make(g1.rig.node, m->load(source.get(*m)->at(0)), nullptr, 7);
      m->store(source.get(*m)->at(0), young);
      std::optional<Blocking> blocking;
      blocks ? void(blocking.emplace(*m)) : m.reset();
      has_stored.count_down();
      may_end.wait();
    });
    has_stored.wait();
    g1.m.settle();
    collect_young(g1.m);
    may_end.count_down();
    EXPECT_TRUE(hidden.has_survived());
    EXPECT_EQ(g1.value_in(hidden.source->at(0)), 7);
  }
}

TEST(G1Stress, AHeapMayEndInAnyPhase) {
  for (const char* phase : g1_phases) {
    G1Rig g1;
    const Hidden hidden(g1);
    g1.start_cycle(phase);
    EXPECT_EQ(g1.phase(), phase);
    g1.m.store(hidden.source->at(0), nullptr);
    g1.rig.heap.hold_cycles(false);
  }
}

// A survivor holds the only reference to an old object, and moves before or after it is scanned.
TEST(G1Stress, YoungPausesComeInEveryPhase) {
  bool is_scanned = false;
  for (const char* phase : g1_phases) {
    G1Rig g1;
    const Hidden hidden(g1);
    const Root<TestNode> young{g1.m, g1.node(0)};
    g1.m.store(young->left, g1.m.load(hidden.source->at(0)));
    g1.m.store(hidden.source->at(0), nullptr);
    g1.start_cycle(phase);
    collect_young(g1.m);
    is_scanned |= phase == std::string_view(marking);
    EXPECT_EQ(g1.last().phases[0].name, is_scanned ? "prepare" : "root regions") << phase;
    EXPECT_EQ(g1.phase(), phase);
    g1.m.settle();
    EXPECT_TRUE(hidden.has_survived()) << phase;
  }
}

// At the first of these phases the array is queued for the marker, or in the barrier's buffer; at
// the second it is marked.
TEST(G1Stress, AnArrayIsReclaimedEagerlyDuringMarkingAndItsRegionsReused) {
  for (const char* phase : {marking, before_remark}) {
    for (const bool is_root : {false, true}) {
      G1Rig g1("-XX:MaxTenuringThreshold=0");
      const Hidden hidden(g1);
      Root<void> array{g1.m, g1.m.make_bytes(3 * MB / 2)};
      const Object* const place = array.get().object();
      g1.m.store(hidden.source->at(1), array.get());
      if (!is_root) array = nullptr;
      g1.start_cycle(phase);
      array = nullptr;
      g1.m.store(hidden.source->at(1), nullptr);
      collect_young(g1.m);
      EXPECT_EQ(g1.regions_marked('H'), 0);
      const Root<Refs<>> successor{g1.m, g1.m.make_refs(MB / 8)};
      EXPECT_EQ(successor.get().object(), place);
      const Ref<TestNode> young = g1.node(9);
      g1.m.store(successor->at(0), young);
      collect_young(g1.m);
      g1.m.settle();
      EXPECT_EQ(g1.value_in(successor->at(0)), 9);
    }
  }
}

TEST(G1Stress, AnArrayWhoseOnlyReferenceIsStillInABufferIsNotReclaimed) {
  G1Rig g1;
  const Hidden hidden(g1);
  const Ref<Bytes> array = g1.m.make_bytes(MB / 2);
  g1.m.store(hidden.source->at(1), array);
  for (int pause = 0; pause < 3; ++pause) collect_young(g1.m);
  EXPECT_EQ(g1.regions_marked('H'), 1);
  g1.m.store(hidden.source->at(1), nullptr);
  collect_young(g1.m);
  EXPECT_EQ(g1.regions_marked('H'), 0);
}

TEST(G1Stress, EvacuationFailsAtAnyCopyInEachKindOfPause) {
  for (const int copies : {0, 1, 2, 64, 65}) {
    G1Rig g1(
        "-XX:MaxTenuringThreshold=0 -XX:G1MixedGCCountTarget=2 -XX:+PromotionFailureALot "
        "-XX:PromotionFailureALotInterval=1 -XX:PromotionFailureALotCount=" +
        std::to_string(copies));
    const Root<Refs<>> old{g1.m, g1.sparse_old(2)};
    std::size_t next = 1;
    const auto fail = [&](Request::Scope scope, const char* name) {
      const Ref<Refs<>> mesh = g1.rig.make_mesh(g1.m, 500);
      g1.m.store(old->at(next), mesh);
      g1.m.store(g1.m.load(mesh->at(0)).as<TestNode>()->left, g1.m.load(old->at(20 * next)));
      const Root<Weak<void>> to_live{g1.m, g1.m.make_weak(g1.m.load(old->at(next)))};
      const Root<Weak<TestNode>> to_dead{g1.m, g1.m.make_weak(g1.node(0))};
      const std::uint64_t digest = g1.rig.digest(old.get());
      g1.m.collect({scope});
      EXPECT_EQ(g1.last().name, name);
      EXPECT_TRUE(g1.last().promotion_failed) << name << copies;
      EXPECT_EQ(g1.rig.digest(old.get()), digest);
      EXPECT_EQ(g1.m.load(to_live->referent), g1.m.load(old->at(next)));
      EXPECT_FALSE(g1.m.load(to_dead->referent));
      next += 2;
    };
    fail(Request::Scope::young, "Pause Young (Normal)");
    fail(Request::Scope::cycle, "Pause Young (Concurrent Start)");
    for (const char* phase : {marking, rebuilding}) {
      g1.advance_to(phase);
      fail(Request::Scope::young, "Pause Young (Normal)");
    }
    g1.m.settle();
    fail(Request::Scope::young, "Pause Young (Prepare Mixed)");
    fail(Request::Scope::young, "Pause Young (Mixed)");
    fail(Request::Scope::young, "Pause Young (Mixed)");
  }
}

// The array's slots are remembered when Remark frees it, and then plain data takes their place.
TEST(G1Stress, RememberedSlotsOfAFreedRegionAreForgotten) {
  G1Rig g1;
  const Root<void> young{g1.m, g1.node(1)};
  const Ref<Refs<>> dead = g1.m.make_refs(MB / 8);
  const Object* const place = dead.object();
  for (Field<void>& slot : *dead) g1.m.store(slot, young.get());
  g1.start_cycle(rebuilding);
  EXPECT_EQ(g1.regions_marked('H'), 0);
  const Root<Bytes> data{g1.m, g1.m.make_bytes(MB / 2)};
  ASSERT_EQ(data.get().object(), place);
  const std::span words(data.get().object()->first_slot(), MB / 8);
  const Narrow lookalike = g1.rig.heap.collector().codec().encode(young.get().object());
  std::ranges::fill(words, lookalike);
  collect_young(g1.m);
  EXPECT_EQ(std::ranges::count(words, lookalike), words.size());
}

TEST(G1Stress, StoresRaceWithTheRealBackgroundThread) {
  G1Rig g1("-XX:MaxTenuringThreshold=1 -XX:ConcGCThreads=2");
  const Root<Refs<>> old{g1.m, g1.sparse_old(2)};
  g1.rig.heap.hold_cycles(false);
  const std::size_t count = old->size() / 2;
  std::size_t turn = 0;
  std::size_t beside_rebuild = 0;
  std::size_t mixed = 0;
  EXPECT_TRUE(eventually([&] {
    g1.m.collect({Request::Scope::cycle});
    for (; !g1.phase().empty(); ++turn) {  // swaps two nodes, and renews one of them
      const Ref<TestNode> fresh = g1.node(0);
      Field<void>& one = old->at(2 * (turn % count));
      Field<void>& other = old->at(2 * (turn * 7919 % count));
      fresh->value = g1.value_in(one);
      g1.m.store(one, g1.m.load(other));
      g1.m.store(other, fresh);
      beside_rebuild += g1.phase() == rebuilding;
      g1.m.poll();
    }
    g1.m.settle();
    mixed += g1.collect_candidates();
    return mixed != 0 && beside_rebuild != 0;
  }));
  std::size_t sum = 0;
  for (std::size_t i = 0; i < count; ++i)
    sum += static_cast<std::size_t>(g1.value_in(old->at(2 * i)));
  EXPECT_EQ(sum, count * (count - 1));
}

TEST(G1Stress, DeadObjectsThatReferIntoFreedRegionsAreSkipped) {
  G1Rig g1;
  const Root<Refs<>> old{g1.m, g1.sparse_old(2)};
  const Ref<Bytes> array = g1.m.make_bytes(MB);
  g1.m.store(g1.m.load(old->at(0)).as<TestNode>()->left, array);
  g1.m.store(old->at(0), nullptr);
  g1.start_cycle();
  EXPECT_EQ(g1.regions_marked('H'), 2) << "a dead object is a root of a young pause";
  g1.advance_to(rebuilding);
  EXPECT_EQ(g1.regions_marked('H'), 0);
  for (const char* phase : {rebuilding, before_cleanup, ""}) {
    g1.advance_to(phase);
    std::size_t objects = 0;
    g1.m.inspect([&](const HeapView& view) { view.for_each_object([&](Object*) { ++objects; }); });
    EXPECT_EQ(objects, old->size() - 1);  // the array, and two for each even index but 0
  }
  EXPECT_GT(g1.collect_candidates(), 0);
}

TEST(G1Stress, ReferencesToCandidatesAppearBehindTheRebuild) {
  G1Rig g1("-XX:MaxTenuringThreshold=0");
  const Root<Refs<>> old{g1.m, g1.sparse_old(4)};
  g1.start_cycle(before_cleanup);
  const auto node_at = [&](std::size_t index) { return g1.m.load(old->at(index)).as<TestNode>(); };
  const std::size_t far = old->size() / 4 * 2;
  const Object* const place = node_at(far).object();
  g1.m.store(node_at(0)->left, node_at(far));
  const Root<TestNode> promoted{g1.m, g1.m.make(g1.rig.node, node_at(far), nullptr, 0)};
  const Root<Refs<>> humongous{g1.m, g1.m.make_refs(MB / 4)};
  g1.m.store(humongous->at(MB / 4 - 1), node_at(far));
  collect_young(g1.m);
  EXPECT_EQ(g1.where(promoted.get()), "old");
  g1.m.settle();
  EXPECT_GT(g1.collect_candidates(), 2);
  EXPECT_NE(node_at(far).object(), place);
  for (const Field<void>* slot : {&node_at(0)->left, &promoted->left, &humongous->at(MB / 4 - 1)})
    EXPECT_EQ(g1.m.load(*slot).object(), node_at(far).object());
}

// Each link leaves a leaf on the stack, which takes a 64th of the heap: 16,384 tasks.
TEST(G1Stress, TheMarkStackOverflowsWhileMarkingAndInRemark) {
  constexpr std::int64_t links = 20'000;
  for (const bool in_remark : {false, true}) {
    G1Rig g1("-Xms8m -Xmx8m -Xmn2m -XX:ParallelGCThreads=1");
    Root<TestNode> comb{g1.m};
    for (std::int64_t i = 0; i < links; ++i) {
      const Ref<TestNode> leaf = g1.node(i);
      comb = g1.m.make(g1.rig.node, leaf, comb.get(), i);
    }
    const Root<Weak<TestNode>> weak{g1.m, g1.m.make_weak(comb.get())};
    g1.m.collect();
    const std::uint64_t digest = g1.rig.digest(comb.get());
    if (in_remark) comb = nullptr;
    g1.start_cycle(before_remark);
    comb = g1.m.load(weak->referent);
    g1.advance_to(rebuilding);
    EXPECT_EQ(g1.last().workers[0].objects, in_remark ? 2 * links : 0);
    g1.m.settle();
    EXPECT_EQ(g1.rig.digest(comb.get()), digest);
  }
}

// The verifier finds any mark, top at mark start or remembered slot that is left over.
TEST(G1Stress, AFullCollectionAbortsEveryPhaseAndANewCycleFollows) {
  for (const char* phase : g1_phases) {
    G1Rig g1;
    const Hidden hidden(g1);
    const Root<Refs<>> old{g1.m, g1.sparse_old(2)};
    g1.start_cycle(phase);
    g1.m.store(hidden.source->at(1), g1.m.load(hidden.source->at(0)));
    g1.m.store(hidden.source->at(0), nullptr);
    g1.m.collect();
    EXPECT_EQ(g1.phase(), "");
    EXPECT_EQ(g1.regions_marked('C'), 0);
    EXPECT_TRUE(hidden.has_survived());
    g1.m.store(hidden.source->at(1), nullptr);
    g1.start_cycle(rebuilding);
    EXPECT_FALSE(hidden.has_survived()) << phase;
  }
}

TEST(G1Stress, AnUndoneCycleLeavesNothing) {
  G1Rig g1("-XX:InitiatingHeapOccupancyPercent=20");
  const Hidden hidden(g1);
  g1.m.make_bytes(3 * MB);
  g1.m.make_bytes(3 * MB);
  EXPECT_EQ(g1.last().name, "Pause Young (Concurrent Start)");
  EXPECT_EQ(g1.phase(), g1_phases.back());
  g1.m.settle();
  EXPECT_EQ(g1.count("Pause Remark"), 0);
  g1.m.store(hidden.source->at(0), nullptr);
  g1.start_cycle(rebuilding);
  EXPECT_FALSE(hidden.has_survived());
}

TEST(G1Stress, SystemGcWaitsOutARunningCycleAndThenRunsItsOwn) {
  G1Rig g1("-XX:+ExplicitGCInvokesConcurrent");
  g1.start_cycle(marking);
  g1.m.collect();
  EXPECT_EQ(g1.count("Pause Cleanup"), 2);
  EXPECT_EQ(g1.phase(), "");
}

TEST(G1Stress, SeveralThreadsInSystemGcAllReturn) {
  Rig rig("-XX:+UseG1GC -Xmx16m -XX:+ExplicitGCInvokesConcurrent");
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&rig] {
        Mutator mutator(rig.heap);
        for (int round = 0; round < 5; ++round) mutator.collect();
      });
    }
  }
  EXPECT_GE(std::ranges::count(rig.pauses, "Pause Cleanup", &Pause::name), 5);
  EXPECT_EQ(std::ranges::count(rig.pauses, PauseKind::full, &Pause::kind), 0);
}

TEST(G1Stress, SizesAroundHalfARegionAndWholeOnes) {
  for (const std::size_t edge : {MB / 2, MB}) {
    for (const std::size_t bytes : {edge - 8, edge, edge + 8}) {
      G1Rig g1;
      const Root<Bytes> one{g1.m, g1.m.make_bytes(bytes - sizeof(Object))};
      one->at(0) = one->at(one->size() - 1) = 1;
      const Root<Refs<>> other{g1.m, g1.m.make_refs((bytes - sizeof(Object)) / sizeof(Narrow))};
      g1.m.store(other->at(0), one.get());
      const Ref<TestNode> young = g1.node(5);
      g1.m.store(other->at(other->size() - 1), young);
      const std::uint64_t digest = g1.rig.digest(one.get());
      for (const auto scope :
           {Request::Scope::young, Request::Scope::cycle, Request::Scope::full}) {
        g1.m.collect({scope});
        g1.m.settle();
        EXPECT_EQ(g1.regions_marked('H'), bytes > MB / 2 ? 2 * divide_up(bytes, MB) : 0);
        EXPECT_EQ(g1.rig.digest(g1.m.load(other->at(0))), digest);
        EXPECT_EQ(g1.value_in(other->at(other->size() - 1)), 5);
      }
    }
  }
}

TEST(G1Stress, FreeRegionsThatAreNotAdjacentTakeNoLargerObject) {
  G1Rig g1;
  const Root<Refs<>> arrays{g1.m, g1.m.make_refs(30)};
  g1.m.collect();
  for (std::size_t i = 0; i < arrays->size(); ++i) {
    const Ref<Bytes> array = g1.m.make_bytes(MB / 2);
    g1.m.store(arrays->at(i), array);
  }
  for (std::size_t i = 0; i < arrays->size(); i += 2) g1.m.store(arrays->at(i), nullptr);
  EXPECT_THROW(g1.m.make_bytes(MB), OutOfMemory);
  EXPECT_EQ(g1.last().region_map.roles, "O.H.H.H.H.H.H.H.H.H.H.H.H.H.H.H.");
  EXPECT_NO_THROW(g1.m.make_bytes(MB / 2));
}

TEST(G1Stress, AHeapOfOneRegionWorksUntilSomethingSurvives) {
  G1Rig one("-Xms2m -Xmx2m -XX:G1HeapRegionSize=2m");
  for (int i = 0; i < 1000; ++i) one.m.make_bytes(10 * KB);
  EXPECT_EQ(one.last().region_map.roles, ".");
  const Root<TestNode> kept{one.m, one.node(3)};
  EXPECT_THROW(one.m.make_bytes(MB + 8), OutOfMemory);
  EXPECT_EQ(one.last().region_map.roles, "O");
  EXPECT_EQ(kept->value, 3);
}

TEST(G1Stress, AHeapOfTwoRegionsKeepsAList) {
  G1Rig two("-Xms2m -Xmx2m");
  const Root<TestNode> list{two.m, two.rig.make_list(two.m, 2000)};
  for (int i = 0; i < 1000; ++i) two.m.make_bytes(10 * KB);
  EXPECT_EQ(two.last().region_map.roles.size(), 2);
  EXPECT_TRUE(is_list_of(two.m, list.get(), 2000));
}

TEST(G1Stress, TheHeapShrinksAtRemarkWhileTheRebuildIsPending) {
  G1Rig g1("-Xms2m -Xmx128m");
  Root<void> ballast{g1.m, g1.m.make_bytes(24 * MB)};
  const Root<Refs<>> old{g1.m, g1.sparse_old(2)};
  g1.m.settle();
  const std::uint64_t digest = g1.rig.digest(old.get());
  ballast = nullptr;
  g1.start_cycle(rebuilding);
  EXPECT_LT(total_capacity(g1.last().after), total_capacity(g1.last().before) / 2);
  g1.m.settle();
  EXPECT_GT(g1.collect_candidates(), 0);
  EXPECT_EQ(g1.rig.digest(old.get()), digest);
}

}  // namespace
}  // namespace gclab
