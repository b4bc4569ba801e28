// The workloads synthetic, server and shapes do what their parameters say.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include <gtest/gtest.h>

#include <gclab/collectors/registry.hpp>
#include <gclab/heap/heap_view.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {
namespace {

// What is alive at the end of a run.
struct Census {
  std::map<std::size_t, std::size_t> objects_by_size;  // of the types named Object...
  std::set<std::size_t> reference_counts;              // likewise
  std::size_t object_bytes = 0;
  std::size_t objects = 0;
  std::size_t references = 0;           // that are not null
  std::size_t references_to_later = 0;  // to an object with a later stamp
  std::size_t byte_array_bytes = 0;
  std::size_t total_bytes = 0;

  void count(const HeapView& heap, Object* object) {
    const Header header = object->header();
    if (header.type() != builtin::filler) total_bytes += header.size_bytes();
    if (header.type() == builtin::bytes) byte_array_bytes += header.size_bytes();
    if (header.type() < builtin::count || !heap.types()[header.type()].name.starts_with("Object"))
      return;
    ++objects;
    ++objects_by_size[header.size_bytes()];
    object_bytes += header.size_bytes();
    reference_counts.insert(header.slot_count());
    for (const Narrow reference : object->slots()) {
      if (reference == 0) continue;
      ++references;
      references_to_later += stamp_of(heap.codec().decode(reference)) > stamp_of(object);
    }
  }

  static Narrow stamp_of(Object* object) { return object->first_slot()[object->slots().size()]; }
};

double share(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

class DialledRun final : private Listener {
 public:
  DialledRun(const std::string& command, const std::string& flags)
      : DialledRun(command, *make_heap(flags)) {}

  DialledRun(const std::string& command, Heap& heap) {
    std::istringstream text(command);
    const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    static const WorkloadRegistry registry = builtin_workloads();
    const Workload& workload = registry.find(words.front());
    heap.add_listener(*this);
    result = registry.run(workload, workload.parse_arguments({words.begin() + 1, words.end()}),
                          heap, [this](MutatorThread& mutator) { take_census(mutator); });
  }

  // The share of eden that young collections found alive. The heap must promote all of it at once.
  double survival() const {
    std::size_t survived = 0;
    std::size_t collected = 0;
    for (const Pause& pause : std::span(pauses).subspan(1)) {
      if (pause.kind != PauseKind::young) continue;
      survived += pause.promoted_bytes;
      collected += find_space(pause.before, "eden")->used;
    }
    return share(survived, collected);
  }

  WorkloadResult result;
  std::vector<Pause> pauses;
  Census live;

 private:
  void on_pause(const Pause& pause) override { pauses.push_back(pause); }

  void take_census(MutatorThread& mutator) {
    mutator.heap().remove_listener(*this);
    mutator.collect();
    mutator.inspect([this](const HeapView& heap) {
      heap.for_each_object([&](Object* object) { live.count(heap, object); });
    });
  }
};

const std::string roomy_heap = "-Xms32m -Xmx32m -XX:+UseSerialGC";

// With an eden of 1 MB.
double survival_of(const std::string& dials) {
  return DialledRun("synthetic ops=150000 mutations=0 " + dials,
                    roomy_heap + " -Xmn1280k --space-alignment=64k -XX:MaxTenuringThreshold=0")
      .survival();
}

// Of the bytes allocated evenly over the last `eden`, with exponential lifetimes.
double exponential_survival(double mean, double eden) {
  return mean / eden * (1 - std::exp(-eden / mean));
}

TEST(Synthetic, SurvivalFollowsTheLifetimes) {
  EXPECT_NEAR(survival_of("lifetimes=0 live_kb=256"), 0.25, 0.01);
  EXPECT_NEAR(survival_of("lifetimes=0 live_kb=256 references=0"), 0.25, 0.02);
  EXPECT_NEAR(survival_of("lifetimes=0 live_kb=768"), 0.75, 0.01);
  EXPECT_NEAR(survival_of("lifetimes=0 live_kb=2048"), 1, 0.01);
  EXPECT_NEAR(survival_of("lifetimes=1 live_kb=768"), exponential_survival(768, 1024), 0.03);
  EXPECT_NEAR(survival_of("lifetimes=1 live_kb=2048"), exponential_survival(2048, 1024), 0.03);
  for (const int percent : {50, 90}) {
    const double young = percent / 100.0;
    const double expected = young * exponential_survival(32, young * 1024) +
                            (1 - young) * exponential_survival(2048, (1 - young) * 1024);
    EXPECT_NEAR(survival_of("live_kb=2048 short_kb=32 short_percent=" + std::to_string(percent)),
                expected, 0.02);
  }
}

TEST(Synthetic, TheLiveSizeFollowsItsDialWhateverTheOthersSay) {
  for (const std::string dials : {"lifetimes=0", "lifetimes=1", "short_percent=30 short_kb=1",
                                  "lifetimes=1 references=8 mutations=100 bytes=200"}) {
    const DialledRun run("synthetic live_kb=1024 ops=150000 " + dials, roomy_heap);
    EXPECT_NEAR(share(run.live.object_bytes, MB), 1, 0.08) << dials;
  }
}

TEST(Synthetic, SizesAndReferencesFollowTheirDials) {
  const Census even = DialledRun("synthetic ops=20000 bytes=48 spread=0", roomy_heap).live;
  EXPECT_EQ(even.objects_by_size, (std::map<std::size_t, std::size_t>{{48, even.objects}}));

  const Census varied =
      DialledRun("synthetic ops=30000 lifetimes=0 live_kb=2048 bytes=400 spread=60 references=6",
                 roomy_heap)
          .live;
  EXPECT_EQ(varied.objects_by_size.begin()->first, 160);
  EXPECT_EQ(varied.objects_by_size.rbegin()->first, 640);
  EXPECT_NEAR(share(varied.object_bytes, varied.objects), 400, 8);
  EXPECT_EQ(varied.reference_counts, std::set<std::size_t>{6});
  EXPECT_GT(share(varied.references, varied.objects), 5.5);
}

TEST(Synthetic, LargeArraysTakeTheirShare) {
  const std::string command = "synthetic ops=100000 lifetimes=0 live_kb=4096 large_kb=32 ";
  for (const int percent : {0, 30, 80}) {
    const Census live =
        DialledRun(command + "large_percent=" + std::to_string(percent), roomy_heap).live;
    EXPECT_NEAR(share(live.byte_array_bytes, 4 * MB), percent / 100.0, 0.02);
  }
}

TEST(Synthetic, MutationsMakeOlderObjectsReferToYoungerOnes) {
  const auto reversed_share = [](const std::string& mutations) {
    const Census live =
        DialledRun("synthetic ops=50000 lifetimes=1 live_kb=512 mutations=" + mutations, roomy_heap)
            .live;
    return share(live.references_to_later, live.objects);
  };
  EXPECT_EQ(reversed_share("0"), 0);
  // Some find a cohort with no link yet, and some undo the one before.
  for (const int percent : {2, 10}) {
    const double reversed = reversed_share(std::to_string(percent));
    EXPECT_GT(reversed, 0.6 * percent / 100);
    EXPECT_LT(reversed, 1.1 * percent / 100);
  }
}

TEST(Shapes, TheDeadShareIsWhatACollectionFrees) {
  for (int shape = 0; shape < 5; ++shape) {
    for (const int dead : {0, 50, 100}) {
      const std::string command =
          "shapes mb=2 rounds=1 shape=" + std::to_string(shape) + " dead=" + std::to_string(dead);
      // The table of a graph or an array is a seventh of it, and stays whole.
      EXPECT_NEAR(share(DialledRun(command, roomy_heap).live.total_bytes, 2 * MB), 1 - dead / 100.0,
                  dead == 50 ? 0.08 : 0.01)
          << command;
    }
  }
}

TEST(Server, TheChecksumDoesNotDependOnWhoServes) {
  const std::string command = "server rate=1000000 requests=3000 sessions=50 request_kb=4 ";
  const std::string heap = "-Xmx8m -Xmn2m --verify ";
  const DialledRun alone(command + "mutators=1", heap + "-XX:+UseSerialGC");
  const DialledRun four(command + "mutators=4", heap + "-XX:ParallelGCThreads=2");
  EXPECT_GT(four.pauses.size(), 3);
  EXPECT_EQ(four.result.checksum, alone.result.checksum);
  EXPECT_NE(DialledRun(command + "seed=2", heap).result.checksum, alone.result.checksum);
}

TEST(Server, RequestsDoNotComeBeforeTheyAreDue) {
  const WorkloadResult result =
      DialledRun("server rate=2000 requests=101 sessions=10", roomy_heap).result;
  EXPECT_GE(result.wall_ms, 50);
  ASSERT_EQ(result.latencies_ms.size(), 101);
  EXPECT_GT(std::ranges::min(result.latencies_ms), 0);
}

// Makes the first collection of another collector take longer.
class SlowToStart final : public Collector {
 public:
  SlowToStart(Collector& real, std::chrono::milliseconds delay) : real_(real), delay_(delay) {}

  Codec codec() const override { return real_.codec(); }
  std::vector<NamedSpace> spaces() const override { return real_.spaces(); }
  Space& nursery() override { return real_.nursery(); }
  RememberedSet* remembered_set() override { return real_.remembered_set(); }
  void collect(Stop& stop, const Request& request) override { real_.collect(stop, request); }
  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override {
    std::this_thread::sleep_for(std::exchange(delay_, {}));
    return real_.collect_and_allocate(stop, bytes);
  }

 private:
  Collector& real_;
  std::chrono::milliseconds delay_;
};

// Timed from when its service began, only one request for each mutator would be late. A slow
// machine can only add to the count.
TEST(Server, APauseChargesTheRequestsQueuedBehindIt) {
  const auto real = make_heap("-Xms8m -Xmx8m -Xmn2m -XX:+UseSerialGC");
  Heap heap{std::make_unique<SlowToStart>(real->collector(), std::chrono::milliseconds{60})};
  const DialledRun run("server rate=5000 requests=600 sessions=10", heap);
  for (const int late_ms : {10, 30, 50}) {
    const auto is_late = [&](double ms) { return ms >= late_ms; };
    EXPECT_GE(std::ranges::count_if(run.result.latencies_ms, is_late), 5 * (60 - late_ms) - 2);
  }
}

}  // namespace
}  // namespace gclab
