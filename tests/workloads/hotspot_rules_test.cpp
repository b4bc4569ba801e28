// The collectors against what a real JVM did (tests/data/hotspot), and under resizing.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/workloads/registry.hpp>
#include <gclab/workloads/scenario.hpp>

namespace gclab {
namespace {

using nlohmann::json;

const std::filesystem::path recordings = GCLAB_SOURCE_DIR "/tests/data/hotspot";

struct Observed : Listener {
  void on_pause(const Pause& pause) override { pauses.push_back(pause); }
  void on_notice(const Notice& notice) override {
    out_of_memory |= notice.kind == Notice::Kind::out_of_memory;
    resizes += notice.kind == Notice::Kind::resize ? 1 : 0;
  }

  Occupancy initial;
  Occupancy final;
  std::vector<Pause> pauses;
  bool out_of_memory = false;
  int resizes = 0;
};

Observed replay(const std::string& name, const std::string& flags) {
  Observed observed;
  std::unique_ptr<Heap> heap;
  const auto open_heap = [&](const std::vector<std::string>& defaults) -> Heap& {
    heap = builtin_collectors().make_heap(parse_flags({flags}, {.flags = defaults}).options);
    heap->add_listener(observed);
    observed.initial = heap->occupancy();
    return *heap;
  };
  run_scenario(recordings / (name + ".lua"), {.open_heap = open_heap});
  observed.final = heap->occupancy();
  return observed;
}

double used_kb(const Occupancy& spaces, const std::string& name) {
  return static_cast<double>(find_space(spaces, name)->used) / KB;
}

std::size_t capacity_kb(const Occupancy& spaces, const std::string& name) {
  return find_space(spaces, name)->capacity / KB;
}

std::vector<std::string> recorded_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::recursive_directory_iterator(recordings)) {
    if (file.path().extension() != ".lua") continue;
    names.push_back(file.path().lexically_relative(recordings).replace_extension());
  }
  std::ranges::sort(names);
  return names;
}

void expect_same(const Pause& pause, const json& expected, double tolerance_kb) {
  SCOPED_TRACE(pause.reason);
  EXPECT_EQ(pause.kind == PauseKind::full ? "full" : "young", expected["kind"].get<std::string>());
  EXPECT_EQ(pause.cause, expected["cause"].get<std::string>());
  EXPECT_EQ(pause.promotion_failed, expected.value("promotion_failed", false));
  EXPECT_NEAR(used_kb(pause.after, "eden") + used_kb(pause.after, "survivor"),
              expected["young_after_kb"].get<double>(), tolerance_kb);
  EXPECT_NEAR(used_kb(pause.after, "old"), expected["old_after_kb"].get<double>(), tolerance_kb);
}

class RecordedScenario : public testing::TestWithParam<std::tuple<std::string, int>> {};

TEST_P(RecordedScenario, DoesWhatTheJvmDid) {
  const auto& [name, threads] = GetParam();
  const json expected = json::parse(std::ifstream(recordings / (name + ".json")));
  const Observed observed =
      replay(name, "--verify -XX:ParallelGCThreads=" + std::to_string(threads));

  for (const char* space : {"eden", "survivor", "old"}) {
    EXPECT_EQ(capacity_kb(observed.initial, space),
              expected["capacity_kb"][space].get<std::size_t>());
  }
  EXPECT_EQ(observed.out_of_memory, expected["out_of_memory"].get<bool>());
  if (expected.contains("illustrative")) return;

  const auto tolerance_kb = expected["tolerance_kb"].get<double>();
  const json& collections = expected["collections"];
  EXPECT_EQ(observed.pauses.size(), collections.size());
  for (std::size_t i = 0; i < std::min(observed.pauses.size(), collections.size()); ++i) {
    SCOPED_TRACE("collection " + std::to_string(i));
    expect_same(observed.pauses[i], collections[i], tolerance_kb);
  }
  for (const char* space : {"eden", "survivor", "old"}) {
    EXPECT_NEAR(used_kb(observed.final, space), expected["final_kb"][space].get<double>(),
                tolerance_kb)
        << space;
  }
}

INSTANTIATE_TEST_SUITE_P(HotSpot, RecordedScenario,
                         testing::Combine(testing::ValuesIn(recorded_names()),
                                          testing::Values(1, 4)),
                         [](const auto& test) {
                           std::string name = std::get<0>(test.param);
                           std::ranges::replace(name, '-', '_');
                           std::ranges::replace(name, '/', '_');
                           return name + "_threads_" + std::to_string(std::get<1>(test.param));
                         });

TEST(HotSpot, CacheClearHasJdk6sGeometryWithASmallerGrain) {
  const Observed observed = replay("textbook/cache-clear-parallel", "--space-alignment 64k");
  EXPECT_EQ(capacity_kb(observed.final, "eden"), 7680U);
  EXPECT_NEAR(100 * used_kb(observed.final, "eden") / 7680, 41, 1);
  EXPECT_EQ(std::ranges::count(observed.pauses, PauseKind::young, &Pause::kind), 3);
  EXPECT_EQ(std::ranges::count(observed.pauses, PauseKind::full, &Pause::kind), 2);
}

TEST(HotSpot, ChecksumsHoldWhileTheHeapIsResized) {
  const WorkloadRegistry workloads = builtin_workloads();
  const std::tuple<std::string, std::vector<std::string>, std::uint64_t> runs[] = {
      {"cache", {"entries=20000", "ops=400000", "mutators=4"}, 0xda2c3cbfb19d707b},
      {"graph", {"vertices=30000", "ops=300000", "mutators=3"}, 0x9cc11e41f7866e8a},
  };
  for (const std::string collector : {"serial", "parallel", "parallel-serial-old"}) {
    for (const auto& [name, words, checksum] : runs) {
      SCOPED_TRACE(testing::Message() << name << " under " << collector);
      Observed observed;
      const auto heap = make_heap("-Xms2m -Xmx128m --collector " + collector);
      heap->add_listener(observed);
      const Workload& workload = workloads.find(name);
      EXPECT_EQ(workloads.run(workload, workload.parse_arguments(words), *heap).checksum, checksum);
      EXPECT_GT(observed.resizes, 0);
    }
  }
}

}  // namespace
}  // namespace gclab
