// Heaps among the rest of a process: many Globals, other heaps, and forks.
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {
namespace {

TEST(Globals, ThatWereReleasedAreNotVisited) {
  Rig rig("-Xmx4m");
  Mutator mutator(rig.heap);
  std::vector<Global<TestNode>> kept;
  {
    std::vector<Global<TestNode>> all;
    all.reserve(100'000);
    for (int i = 0; i < 100'000; ++i) all.emplace_back(mutator);
    for (std::int64_t i = 0; i < 10; ++i) {
      kept.push_back(std::move(all[static_cast<std::size_t>(i) * 9973]));
      const Ref<TestNode> list = rig.make_list(mutator, i);
      kept.back().set(mutator, list);
    }
  }
  std::size_t visited = 0;
  mutator.globals().for_each_root([&visited](Object* /*root*/) { ++visited; });
  EXPECT_EQ(visited, 10);
  EXPECT_LT(mutator.globals().root_buffer().capacity(), 150'000);
  mutator.collect();
  for (std::size_t i = 0; i < 10; ++i)
    EXPECT_TRUE(is_list_of(mutator, kept[i].get(mutator), static_cast<std::int64_t>(i)));
}

// Each thread collects one heap and leaves the other alone, or turns from one to the other.
TEST(TwoHeaps, MayBeSharedByThreadsThatUseBoth) {
  for (const bool takes_turns : {false, true}) {
    std::array<Rig, 2> rigs{Rig("-Xmx4m -Xmn256k"), Rig("-Xmx4m -Xmn256k -XX:+UseSerialGC")};
    std::latch attached(4);
    std::mutex mutex;
    const auto work = [&](std::size_t own) {
      Mutator first(rigs[own].heap);
      Mutator second(rigs[1 - own].heap);
      const Root<TestNode> idle{second, rigs[1 - own].make_list(second, 100)};
      {
        const Blocking blocking(first);
        attached.arrive_and_wait();
      }
      for (int round = 0; round < 100; ++round) {
        const Root<TestNode> list{first, rigs[own].make_list(first, 100)};
        std::unique_lock turn(mutex, std::defer_lock);
        if (takes_turns) {
          const Blocking blocking(first);  // while the holder collects either heap
          turn.lock();
        }
        collect_young(takes_turns && round % 2 == 0 ? second : first);
        EXPECT_TRUE(is_list_of(first, list.get(), 100));
      }
      EXPECT_TRUE(is_list_of(second, idle.get(), 100));
    };
    {
      const std::array threads{std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 0),
                               std::jthread(work, 1)};
    }
    EXPECT_GE(rigs[0].pauses.size() + rigs[1].pauses.size(), 400);
  }
}

TEST(Mutators, MayBeMadeWhileTheirThreadIsEnding) {
  Rig rig("-Xmx4m");
  struct Farewell {
    Rig& rig;
    ~Farewell() { expect_list_survives(rig, 100); }
  };
  std::thread([&rig] {
    thread_local const Farewell farewell{rig};
    const Mutator first(rig.heap);
  }).join();
  EXPECT_FALSE(rig.pauses.empty());
}

// The child's exit status, or minus its signal. One that hangs gets SIGALRM.
int status_of_child(const std::function<int()>& child) {
  const pid_t id = fork();
  if (id == 0) {
    alarm(60);
    std::_Exit(child());
  }
  int status = 0;
  waitpid(id, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

class Fork : public testing::Test {
 protected:
  void SetUp() override {
    if (sanitized_build) GTEST_SKIP() << "sanitizers do not survive a fork among threads";
  }
};

TEST_F(Fork, TheChildGoesOnWithItsHeapAndMayMakeAnother) {
  for (int round = 0; round < 40; ++round) {
    auto rig = std::make_unique<Rig>("-Xms256m -Xmx256m -XX:ParallelGCThreads=2");
    auto mutator = std::make_unique<Mutator<>>(rig->heap);
    for (int i = 0; i < 40 + round; ++i)
      mutator->make_bytes(100 * KB);  // pages are being prefaulted
    const auto child = [&] {
      {
        const Root<TestNode> list{*mutator, rig->make_list(*mutator, 20'000)};
        mutator->collect();
        if (!is_list_of(*mutator, list.get(), 20'000)) return 1;
      }
      mutator.reset();
      rig.reset();
      Rig fresh("-Xmx8m -XX:ParallelGCThreads=2");
      expect_list_survives(fresh, 20'000);
      return HasFailure() ? 2 : 0;
    };
    ASSERT_EQ(status_of_child(child), 0);
  }
}

TEST_F(Fork, TheChildIsToldAtOnceIfOtherThreadsWereUsingTheHeap) {
  auto rig = std::make_unique<Rig>("-Xmx4m -Xmn256k");
  std::latch attached(1);
  const std::jthread other([&](const std::stop_token& stop) {
    Mutator mutator(rig->heap);
    attached.count_down();
    while (!stop.stop_requested()) rig->make_list(mutator, 1000);
  });
  attached.wait();
  const auto child = [&] {
    try {
      const Mutator mutator(rig->heap);
    } catch (const BadInput& error) {
      rig.reset();
      return std::string_view{error.what()}.find("forked") == std::string_view::npos ? 2 : 0;
    }
    return 1;
  };
  for (int round = 0; round < 40; ++round) ASSERT_EQ(status_of_child(child), 0);
}

}  // namespace
}  // namespace gclab
