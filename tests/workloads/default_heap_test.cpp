// A workload fits the heap that it gets by default, whatever its parameters.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/collectors/registry.hpp>
#include <gclab/heap/checks.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/registry.hpp>

namespace gclab {
namespace {

class DefaultHeap : public ::testing::Test {
 protected:
  std::unique_ptr<Heap> make_heap(const Workload& workload, const Arguments& arguments,
                                  const std::string& collector) const {
    const FlagDefaults defaults{.heap_bytes = workload.default_heap_bytes(arguments)};
    return collectors_.make_heap(parse_flags({"--collector=" + collector}, defaults).options);
  }

  // Half, so that the data fits an old generation or a semispace.
  void expect_half_is_enough(const Workload& workload, const Arguments& arguments,
                             const std::string& collector) const {
    SCOPED_TRACE(fmt::format("{} {} under {}", workload.name, arguments, collector));
    const std::unique_ptr<Heap> heap = make_heap(workload, arguments, collector);
    std::size_t live_bytes = 0;
    const auto measure = [&](MutatorThread& mutator) {
      mutator.collect({Request::Scope::maximal});
      for (const SpaceUsage& space : heap->occupancy()) live_bytes += space.used;
    };
    EXPECT_NO_THROW(workloads_.run(workload, arguments, *heap, measure));
    EXPECT_LE(live_bytes, workload.default_heap_bytes(arguments) / 2);
  }

  std::vector<std::string> collecting_collectors() const {
    std::vector<std::string> names;
    for (const CollectorEntry& entry : collectors_.collectors()) {
      if (entry.name != "epsilon") names.push_back(entry.name);
    }
    return names;
  }

  // An end of its range, or a value of any magnitude between. What only adds time stays small.
  std::int64_t any_value(const Parameter& parameter) {
    if (parameter.name == "seed" || parameter.name == "rate") return parameter.max;
    std::int64_t max = parameter.max;
    if (parameter.max == max_operations) max = 300;
    if (parameter.name == "mutations" || parameter.name == "requests") max = 100;
    if (parameter.name == "rounds") max = 2;
    const double share = std::clamp(static_cast<double>(random_.below(160)) / 100 - 0.3, 0.0, 1.0);
    const auto span = static_cast<double>(max - parameter.min + 1);
    return parameter.min + std::llround(std::pow(span, share)) - 1;
  }

  Arguments any_small_arguments(const Workload& workload) {
    Arguments arguments;
    do {
      for (const Parameter& each : workload.parameters) arguments[each.name] = any_value(each);
    } while (workload.default_heap_bytes(arguments) > 12 * MB);
    return arguments;
  }

  const WorkloadRegistry workloads_ = builtin_workloads();
  const CollectorRegistry collectors_ = builtin_collectors();
  Random random_{1};
};

TEST_F(DefaultHeap, HoldsWhatEachOfManyMutatorsKeepsBesideItsMainData) {
  const Workload& cache = workloads_.find("cache");
  const Workload& synthetic = workloads_.find("synthetic");
  for (const std::string& collector : collecting_collectors()) {
    expect_half_is_enough(cache, cache.parse_arguments({"entries=100", "ops=2000", "mutators=128"}),
                          collector);
    expect_half_is_enough(synthetic,
                          synthetic.parse_arguments({"live_kb=1", "short_kb=1", "bytes=65536",
                                                     "references=0", "ops=20", "mutators=64"}),
                          collector);
  }
}

TEST_F(DefaultHeap, HoldsEveryWorkloadAtRandomParameters) {
  const std::vector<std::string> collectors = collecting_collectors();
  for (const Workload& workload : workloads_.workloads()) {
    const std::size_t trials = (sanitized_build ? 1 : 3) * workload.parameters.size();
    for (std::size_t trial = 0; trial < trials; ++trial) {
      expect_half_is_enough(workload, any_small_arguments(workload),
                            collectors[trial % collectors.size()]);
    }
  }
}

TEST_F(DefaultHeap, IsRefusedWhereNoMachineHoldsIt) {
  for (const Workload& workload : workloads_.workloads()) {
    Arguments largest;
    for (const Parameter& each : workload.parameters) largest[each.name] = each.max;
    EXPECT_THAT([&] { make_heap(workload, largest, "parallel"); },
                ::testing::ThrowsMessage<BadInput>(::testing::HasSubstr("past the limit")))
        << workload.name;
  }
}

}  // namespace
}  // namespace gclab
