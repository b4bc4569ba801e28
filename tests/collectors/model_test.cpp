// Every interleaving of three workers over the real Deque and Terminator. The workers' loop is
// WorkPool's without its clocks. Helpers start at any time, so one may come after the end.
#include <iostream>

#include <gmock/gmock.h>

#include <gclab/collectors/work/deque.hpp>
#include <gclab/collectors/work/terminator.hpp>
#include <gclab/heap/checks.hpp>

#include "support/interleaver.hpp"

namespace gclab {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

enum class Flaw { none, counts_before_reading_deque, steals_before_activating };

// A task is the set of the leaves that it stands for. Doing it splits off the lowest.
template <template <class> class Atomic>
class Trace {
 public:
  // Each worker looks once in the deque of its victim.
  struct Plan {
    std::vector<Task> first_tasks;
    std::array<unsigned, 3> victims;
    Flaw flaw = Flaw::none;
  };
  struct Reached {
    bool steal_from_helper = false;
    bool lost_steal = false;
    bool lost_pop = false;
    bool helper_alone = false;
    bool too_late = false;
  };

  explicit Trace(Plan plan) : plan_(std::move(plan)) { terminator_.begin(); }

  Reached explore() {
    for (const Task task : plan_.first_tasks) all_leaves_ += static_cast<int>(task);
    const std::size_t states = interleaver_.explore(
        [this](unsigned worker) { work(worker); },
        [this](const Interleaver::Memory& memory, bool have_all_ended) {
          require(inside_.in(memory) <= solo, "a worker without atomics had company");
          if (!have_all_ended && endings_.in(memory) == 0) return;
          require(done_.in(memory) == all_leaves_,
                  "the trace ended with a task lost or done twice");
          require(endings_.in(memory) == 1, "the trace did not end exactly once");
        });
    std::cout << states << " states\n";
    return reached_;
  }

 private:
  using Stack = std::vector<Task>;
  static constexpr int solo = 8;  // in `inside_`, where a sharing worker counts 1

  static void require(bool condition, const char* violation) {
    if (!condition) throw Interleaver::Violation(violation);
  }

  void work(unsigned worker) {
    if (worker == 0) work_off(worker, plan_.first_tasks);
    if (const auto task = steal(worker)) work_off(worker, {*task});
  }

  void work_off(unsigned worker, Stack stack) {
    auto& deque = deques_[worker];
    for (bool has_shared = false;;) {
      while (!stack.empty()) {
        if (stack.size() > 1 && !std::exchange(has_shared, true)) {
          deque.push({stack.data(), stack.size() - 1});
          stack.erase(stack.begin(), stack.end() - 1);
        }
        batch(worker, stack);
      }
      if (!has_shared) break;
      const bool had_tasks = deque.size() != 0;
      const auto task = deque.pop();
      reached_.lost_pop |= had_tasks && !task;
      if (!task) break;
      stack.push_back(*task);
    }
    deactivate();
  }

  void batch(unsigned worker, Stack& stack) {
    const bool is_alone = plan_.flaw == Flaw::counts_before_reading_deque
                              ? terminator_.active() == 1 && deques_[worker].size() == 0
                              : terminator_.is_alone(deques_[worker]);
    reached_.helper_alone |= is_alone && worker != 0;
    inside_.note(is_alone ? solo : 1);
    inside_.note(is_alone ? -solo : -1);

    const Task task = stack.back();
    stack.pop_back();
    if (std::has_single_bit(task)) {
      done_.note(static_cast<int>(task));
    } else {
      stack.insert(stack.end(), {task & (task - 1), task & -task});
    }
  }

  std::optional<Task> steal(unsigned thief) {
    if (plan_.victims[thief] == thief) return std::nullopt;
    auto& victim = deques_[plan_.victims[thief]];
    if (victim.size() == 0) return std::nullopt;
    if (plan_.flaw == Flaw::steals_before_activating) {
      const auto task = victim.steal();
      return task && terminator_.try_activate() ? task : std::nullopt;
    }
    if (!terminator_.try_activate()) {
      reached_.too_late = true;
      return std::nullopt;
    }
    const auto task = victim.steal();
    reached_.lost_steal |= !task;
    reached_.steal_from_helper |= task && plan_.victims[thief] != 0;
    if (!task) deactivate();
    return task;
  }

  void deactivate() {
    if (terminator_.deactivate()) endings_.note(1);
  }

  const Plan plan_;
  int all_leaves_ = 0;
  Reached reached_;
  Interleaver interleaver_;
  std::array<Deque<2, Atomic>, 3> deques_;
  Terminator<ModelAtomic> terminator_;
  ModelAtomic<int> inside_;
  ModelAtomic<int> done_;
  ModelAtomic<int> endings_;
};

class ModelCheck : public ::testing::Test {
  void SetUp() override {
    if (sanitized_build) GTEST_SKIP() << "it runs on one thread, and takes minutes when sanitized";
  }
};

TEST_F(ModelCheck, TwoThievesAndTheOwnerFightOverOneDeque) {
  const auto reached = Trace<ModelAtomic>({{1, 2, 4}, {0, 0, 0}}).explore();
  EXPECT_TRUE(reached.lost_steal && reached.lost_pop && reached.helper_alone && reached.too_late);
}

TEST_F(ModelCheck, StolenWorkIsSharedAgainWithTheLeaderAndALateHelper) {
  const auto reached = Trace<ModelAtomic>({{1 | 2, 4}, {1, 0, 1}}).explore();
  EXPECT_TRUE(reached.steal_from_helper && reached.helper_alone && reached.too_late);
}

template <template <class> class Atomic>
void expect_caught(Flaw flaw, const char* violation) {
  const auto explore = [flaw] { Trace<Atomic>({{1, 2, 4}, {0, 0, 0}, flaw}).explore(); };
  EXPECT_THAT(explore, ThrowsMessage<Interleaver::Violation>(HasSubstr(violation)));
}

TEST_F(ModelCheck, CatchesADequeWithoutItsFence) {
  expect_caught<UnfencedAtomic>(Flaw::none, "done twice");
}

TEST_F(ModelCheck, CatchesASoloTestThatReadsInTheWrongOrder) {
  expect_caught<ModelAtomic>(Flaw::counts_before_reading_deque, "had company");
}

TEST_F(ModelCheck, CatchesAThiefThatStealsBeforeItIsCounted) {
  expect_caught<ModelAtomic>(Flaw::steals_before_activating, "had company");
}

}  // namespace
}  // namespace gclab
