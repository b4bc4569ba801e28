// G1 against what a real JVM did (tests/data/g1).
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/workloads/scenario.hpp>

#include "support/scenario_names.hpp"

namespace gclab {
namespace {

const std::filesystem::path g1_recordings = GCLAB_SOURCE_DIR "/tests/data/g1";

class RecordedG1Scenario : public testing::TestWithParam<std::string>, Listener {
 protected:
  void replay() {
    std::unique_ptr<Heap> heap;
    const auto open_heap = [&](const std::vector<std::string>& flags) -> Heap& {
      heap = builtin_collectors().make_heap(parse_flags({"--verify"}, {.flags = flags}).options);
      heap->add_listener(*this);
      return *heap;
    };
    run_scenario(g1_recordings / (GetParam() + ".lua"), {.open_heap = open_heap});
  }

  static void expect_counts(const std::vector<RegionCount>& counts,
                            const nlohmann::json& expected) {
    ASSERT_EQ(counts.size(), expected.size());
    for (std::size_t role = 0; role < counts.size(); ++role) {
      if (expected[role].is_null()) continue;
      EXPECT_EQ(counts[role].regions, expected[role].get<std::size_t>()) << counts[role].role;
    }
  }

  std::vector<Pause> pauses;
  std::vector<bool> is_undone;  // by pause
  bool is_out_of_memory = false;

 private:
  void on_pause(const Pause& pause) override {
    pauses.push_back(pause);
    is_undone.push_back(false);
  }
  void on_notice(const Notice& notice) override {
    is_out_of_memory |= notice.kind == Notice::Kind::out_of_memory;
    if (notice.text.starts_with("The cycle is undone")) is_undone.back() = true;
  }
};

TEST_P(RecordedG1Scenario, DoesWhatTheJvmDid) {
  const auto recorded =
      nlohmann::json::parse(std::ifstream(g1_recordings / (GetParam() + ".json")));
  replay();
  EXPECT_EQ(is_out_of_memory, recorded["out_of_memory"].get<bool>());
  EXPECT_EQ(pauses.size(), recorded["pauses"].size());
  for (std::size_t i = 0; i < std::min(pauses.size(), recorded["pauses"].size()); ++i) {
    const Pause& pause = pauses[i];
    const nlohmann::json& expected = recorded["pauses"][i];
    SCOPED_TRACE(testing::Message() << "pause " << i << ": " << pause.reason);
    ASSERT_EQ(pause.name, expected["name"].get<std::string>());
    EXPECT_EQ(pause.cause, expected["cause"].is_null() ? "" : expected["cause"].get<std::string>());
    EXPECT_EQ(pause.promotion_failed, expected.value("to_space_exhausted", false));
    EXPECT_EQ(is_undone[i], expected.value("undo", false));
    EXPECT_EQ(pause.region_map.region_bytes, recorded["region_kb"].get<std::size_t>() * KB);
    expect_counts(pause.regions_before, expected["before"]);
    expect_counts(pause.regions_after, expected["after"]);
  }
}

INSTANTIATE_TEST_SUITE_P(HotSpot, RecordedG1Scenario,
                         testing::ValuesIn(scenario_names(g1_recordings)), [](const auto& test) {
                           std::string name = test.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace gclab
