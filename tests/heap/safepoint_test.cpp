// Stopping the world, with mutators that come, go, block, throw and dawdle.
#include <atomic>
#include <latch>
#include <list>
#include <thread>

#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class Body>
void on_threads(int count, Body body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
}

TEST(Safepoint, MutatorsThatFailToAllocateAtOnceShareOneCollection) {
  constexpr int count = 8;
  for (int round = 0; round < 20; ++round) {
    Rig rig("-Xms8m -Xmx8m -Xmn2m -XX:-UseAdaptiveSizePolicy -XX:-UseTLAB");
    {
      Mutator filler(rig.heap);
      filler.make_bytes(rig.space("eden").free() - sizeof(Object));
    }
    std::latch attached(count);  // no stop can end until all have failed, or polled
    on_threads(count, [&](int /*index*/) {
      Mutator mutator(rig.heap);
      attached.arrive_and_wait();
      mutator.make_bytes(KB);
    });
    EXPECT_EQ(rig.pauses.size(), 1);
    EXPECT_EQ(rig.space("eden").used(), count * (KB + sizeof(Object)));
  }
}

TEST(Safepoint, TheRequesterIsServedBeforeOthersCanFillEden) {
  Rig rig("-Xms4m -Xmx4m -Xmn3m -XX:+UseSerialGC");
  const std::size_t most_of_eden = rig.space("eden").capacity() - KB;
  ASSERT_GT(most_of_eden, rig.space("old").capacity());
  std::atomic<bool> is_done = false;
  on_threads(4, [&](int index) {
    Mutator mutator(rig.heap, "m" + std::to_string(index));
    while (index != 0 && !is_done) mutator.make_bytes(KB);
    for (int i = 0; index == 0 && i < 20; ++i) EXPECT_NO_THROW(mutator.make_bytes(most_of_eden));
    is_done = true;
  });
  EXPECT_GE(rig.pauses.size(), 19);
}

TEST(Safepoint, ThreadsAttachLeaveBlockThrowAndCollectDuringStops) {
  constexpr int rounds = 100;
  Rig rig("-Xms4m -Xmx4m -Xmn256k -XX:ParallelGCThreads=2");
  on_threads(6, [&](int index) {
    for (int round = 0; round < rounds; ++round) {
      try {
        Mutator mutator(rig.heap);
        const Root<TestNode> list{mutator, rig.make_list(mutator, 200)};
        if (index % 3 == 0) {
          const Blocking blocking(mutator);
          std::this_thread::sleep_for(50us);
        } else {
          mutator.collect({index % 3 == 1 ? Request::Scope::young : Request::Scope::full});
        }
        EXPECT_TRUE(is_list_of(mutator, list.get(), 200));
        if (round % 2 == 0) mutator.make_bytes(max_array_length + 1);
      } catch (const BadInput&) {
        continue;
      }
      EXPECT_EQ(round % 2, 1);
    }
  });
  EXPECT_GE(rig.pauses.size(), 4 * rounds);
  EXPECT_TRUE(std::ranges::is_sorted(rig.pauses, {}, &Pause::stop));
}

// Or a mutator that had resumed could tell them of a later event first.
TEST(Safepoint, TheWorldResumesOnlyOnceTheListenersAreFreeToHearOfTheStop) {
  struct Busy : Listener {
    void on_notice(const Notice& notice) override {
      if (notice.text != "earlier") return;
      has_begun.count_down();
      std::this_thread::sleep_for(100ms);
      has_ended = true;
    }
    std::latch has_begun{1};
    std::atomic<bool> has_ended = false;
  } busy;
  Rig rig("-Xmx4m -XX:+UseSerialGC");
  rig.heap.add_listener(busy);
  const std::jthread earlier([&rig] { rig.heap.notice(Notice::Kind::policy, "earlier"); });
  busy.has_begun.wait();
  std::latch attached(2);
  on_threads(2, [&](int index) {
    Mutator mutator(rig.heap);
    attached.arrive_and_wait();
    if (index == 0) collect_young(mutator);
    while (rig.heap.stops() == 0) mutator.poll();
    EXPECT_TRUE(busy.has_ended);
  });
}

TEST(Safepoint, BlockingScopesNest) {
  Rig rig("-Xmx4m");
  Mutator mutator(rig.heap);
  const auto collect_elsewhere = [&rig] {
    on_threads(1, [&rig](int /*index*/) { collect_young(*std::make_unique<Mutator<>>(rig.heap)); });
  };
  const Blocking outer(mutator);
  {
    const Blocking inner(mutator);
    collect_elsewhere();
  }
  collect_elsewhere();
  EXPECT_EQ(rig.pauses.size(), 2);
}

TEST(Safepoint, AThreadThatNeverPollsIsNamed) {
  struct Complaints : Listener {
    void on_notice(const Notice& notice) override {
      if (notice.kind != Notice::Kind::slow_safepoint) return;
      text = notice.text;
      heard.count_down();
    }
    std::string text;
    std::latch heard{1};
  } complaints;
  Heap heap(builtin_collectors().collectors().front().make(parse_options("-Xmx4m")),
            {.safepoint_patience = 1ms});
  heap.add_listener(complaints);
  std::latch attached(1);
  const std::jthread sleeper([&] {
    const Mutator mutator(heap, "the sleeper");
    attached.count_down();
    complaints.heard.wait();
  });
  attached.wait();
  Mutator(heap).collect();
  EXPECT_THAT(complaints.text, HasSubstr("the sleeper"));
}

TEST(Safepoint, CancellingReachesEveryMutator) {
  Rig rig("-Xmx4m");
  std::latch attached(4);
  on_threads(4, [&](int index) {
    Mutator mutator(rig.heap);
    attached.arrive_and_wait();
    if (index == 0) rig.heap.cancel(std::make_exception_ptr(std::logic_error("enough")));
    EXPECT_THROW(for (;;) index % 2 == 0 ? mutator.poll() : void(mutator.make(rig.node)),
                 std::logic_error);
  });
}

TEST(Safepoint, MutatorsPastTheLimitAreRefused) {
  Rig rig("-Xmx4m");
  struct Parked {
    explicit Parked(Heap& heap) : mutator(heap) {}
    Mutator<> mutator;
    Blocking blocking{mutator};
  };
  const auto attach = [&rig] { const Mutator another(rig.heap); };
  {
    const Mutator running(rig.heap);
    EXPECT_THAT(attach, ThrowsMessage<BadInput>(HasSubstr("already runs a mutator")));
  }
  std::list<Parked> parked;
  while (parked.size() < Safepoint::max_mutators) parked.emplace_back(rig.heap);
  EXPECT_THAT(attach, ThrowsMessage<BadInput>(HasSubstr("at most 256")));
}

}  // namespace
}  // namespace gclab
