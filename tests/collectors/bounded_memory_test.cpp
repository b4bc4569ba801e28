// No graph makes a collection take much memory beside the heap, or ask the system for any.
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

#include <gmock/gmock.h>

#include <gclab/collectors/work/task.hpp>
#include <gclab/heap/virtual_memory.hpp>

#include "support/memory.hpp"
#include "support/rig.hpp"

namespace gclab {
namespace {

// Each graph is a list whose links leave many tasks waiting, or many objects to list.
enum class Graph { shared_cells, shared_head, long_rows, weak_references };

// Returns its length.
std::size_t build(Graph graph, Mutator<>& mutator, Root<Refs<>>& list, std::size_t bytes) {
  const std::size_t slots = std::array{200U, 2U, 255U, 2U}[static_cast<std::size_t>(graph)];
  const bool is_weak = graph == Graph::weak_references;
  const std::size_t length = bytes / (Refs<>::header(slots).size_bytes() + (is_weak ? 16 : 0));
  const Root<void> shared{mutator, mutator.make_bytes(8)};
  for (std::size_t i = 0; i < length; ++i) {
    Ref<void> cell = is_weak ? Ref<void>{mutator.make_weak(list.get())} : shared.get();
    const Ref<Refs<>> row = mutator.make_array<Field<void>>(slots, cell);
    for (Field<void>& slot : *row) mutator.store(slot, cell);
    // The slot that is traced first.
    mutator.store(row->at(graph == Graph::long_rows ? 0 : slots - 1), list.get());
    list = row;
  }
  return length;
}

bool is_whole(Graph graph, Mutator<>& mutator, Ref<Refs<>> row, std::size_t length) {
  const std::size_t link = graph == Graph::long_rows ? 0 : row->size() - 1;
  const Ref<void> shared = mutator.load(row->at(link == 0 ? 1 : 0));
  for (; row; --length) {
    const Ref<void> next = mutator.load(row->at(link));
    for (std::size_t index = 0; index < row->size(); ++index) {
      const Ref<void> cell = mutator.load(row->at(index));
      if (index != link &&
          (graph == Graph::weak_references ? mutator.load(cell.as<Weak<void>>()->referent) != next
                                           : cell != shared))
        return false;
    }
    row = next.as<Refs<>>();
  }
  return length == 0;
}

class AnyGraph : public testing::TestWithParam<std::tuple<Graph, std::string>> {
 protected:
  static constexpr std::size_t heap_bytes = 32 * MB;
  const Graph graph_ = std::get<0>(GetParam());
  const std::string flags_ =
      "-Xms32m -Xmx32m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC " + std::get<1>(GetParam());

  bool survives_collections(Rig& rig, const std::function<void()>& before_collecting) {
    Mutator mutator(with_cycles_held(rig.heap));
    Root<Refs<>> list{mutator};
    const std::size_t length = build(graph_, mutator, list, (sanitized_build ? 2 : 14) * MB);
    const Request young{Request::Scope::young};
    before_collecting();
    for (int round = 0; round < 2; ++round) {
      mutator.collect(young);
      mutator.collect();
    }
    if (rig.heap.collector().is_concurrent()) mutator.collect({Request::Scope::cycle});
    mutator.settle();
    for (std::size_t bytes = 0; bytes < heap_bytes; bytes += 4 * KB) mutator.make_bytes(4 * KB);
    return is_whole(graph_, mutator, list.get(), length);
  }
};

INSTANTIATE_TEST_SUITE_P(
    Tables, AnyGraph,
    testing::Combine(
        testing::Values(Graph::shared_cells, Graph::shared_head, Graph::long_rows,
                        Graph::weak_references),
        testing::Values("-XX:+UseSerialGC -Xmn18m", "-XX:ParallelGCThreads=4 -Xmn18m",
                        "-XX:ParallelGCThreads=2 -Xmn18m -XX:+PromotionFailureALot "
                        "-XX:PromotionFailureALotInterval=1",
                        "--collector=immix -XX:ImmixDefragPercent=0 -XX:ParallelGCThreads=2",
                        "--collector=g1 -XX:ParallelGCThreads=2",
                        "--collector=cms -XX:ParallelGCThreads=2 -Xmn18m")));

TEST_P(AnyGraph, StayUnderATenthOfTheHeap) {
  Rig rig(flags_);
  EXPECT_TRUE(survives_collections(rig, [] {}));
  // Each table and stack becomes resident in whole pages, so larger pages take more.
  const std::size_t rounding = 32 * (static_cast<std::size_t>(getpagesize()) - 4 * KB);
  EXPECT_LT(rig.heap.collector().side_table_bytes(), heap_bytes / 10 + rounding);
}

// Forbids any new mapping, and takes all that malloc has left.
void exhaust_memory() {
  const rlimit none{0, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &none);
  static void* volatile taken;
  for (std::size_t bytes = 1 * MB; bytes != 0; bytes /= 2) {
    do {
      taken = std::malloc(bytes);
    } while (taken != nullptr);
  }
}

TEST_P(AnyGraph, SufficeWhenTheSystemGivesNoMore) {
  if (sanitized_build) GTEST_SKIP() << "sanitizers need memory of their own";
  if (!limits_on_memory_hold()) GTEST_SKIP() << "this system ignores a memory cap";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto collect_without_memory = [this] {
    Rig rig(flags_);
    rig.heap.remove_listener(rig);
    std::_Exit(survives_collections(rig, exhaust_memory) ? 0 : 1);
  };
  EXPECT_EXIT(collect_without_memory(), testing::ExitedWithCode(0), "");
}

TEST(TaskStack, ReturnsTheMemoryThatItHasStoppedUsing) {
  const SideTable<Task> storage(1 * MB, {.huge_pages = false});
  TaskStack stack({storage.data(), 1 * MB});
  while (stack.top() < stack.limit()) stack.push(1);
  stack.set_top(stack.top());
  stack.set_top(stack.bottom());
  stack.shrink();
  EXPECT_GT(storage.resident_bytes(), 7 * MB);
  stack.shrink();
  EXPECT_LE(storage.resident_bytes(), 64 * KB);
}

}  // namespace
}  // namespace gclab
