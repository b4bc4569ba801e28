#include <gclab/conformance/conformance.hpp>

#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

#include "interpreter.hpp"
#include "program.hpp"
#include "shadow.hpp"

namespace gclab::conformance {
namespace {

// Small pages make a heap cheap to create, and programs that do little but collect would meet the
// overhead limit.
constexpr const char* common_flags =
    "--verify --space-alignment=64k -XX:-UseTransparentHugePages -XX:-UseGCOverheadLimit";

Options options_for(const CollectorRegistry& registry, const Program& program,
                    const std::string& collector, const Settings& settings) {
  std::string flags = common_flags;
  for (const std::string& flag : program.flags) flags += " " + flag;
  return registry.parse_flags({flags, settings.flags, "--collector=" + collector}).options;
}

}  // namespace

Report check(const CollectorRegistry& registry, const std::string& collector,
             const Settings& settings) {
  Report report;
  const Trial trial = [&](const Program& program) -> std::string {
    const Options options = options_for(registry, program, collector, settings);
    const std::unique_ptr<Heap> heap = registry.make_heap(options);
    try {
      interpret(program, *heap, options.max_heap_bytes, report.coverage);
    } catch (const Mismatch& mismatch) {
      return mismatch.what();
    } catch (const HeapDamaged& damage) {
      return damage.what();
    }
    return {};
  };
  for (; report.programs < settings.programs && report.passed(); ++report.programs) {
    const std::uint64_t seed = settings.seed + report.programs;
    const std::string fault = try_and_shrink(seed, settings.shrink_trials, trial);
    if (!fault.empty()) report.failure = fmt::format("{}, seed {}: {}", collector, seed, fault);
  }
  for (const auto& [name, program] : directed_programs()) {
    if (!report.passed()) break;
    const std::string fault = try_and_shrink(program, settings.shrink_trials, trial);
    if (!fault.empty())
      report.failure = fmt::format("{}, directed program \"{}\": {}", collector, name, fault);
  }
  return report;
}

std::string describe(const Report& report) {
  const Coverage& reached = report.coverage;
  std::string text = fmt::format(
      "{}: {} programs, {} young, {} mixed and {} full collections, {} pauses of cycles, {} "
      "allocation failures, {} promotion failures, {} heaps filled, {} stalls, {} references "
      "cleared, {} objects compared\n",
      report.passed() ? "passed" : "FAILED", report.programs, reached.young_collections,
      reached.mixed_collections, reached.full_collections, reached.cycle_pauses,
      reached.allocation_failures, reached.promotion_failures, reached.heaps_filled, reached.stalls,
      reached.cleared_references, reached.objects_compared);
  for (const auto& [name, count] : reached.pauses_by_name)
    text += fmt::format("  {}: {} times\n", name, count);
  for (const auto& [phase, done] : reached.by_phase) {
    text += fmt::format("  in {}: {} allocations, {} stores, {} copies, {} weak loads\n", phase,
                        done.allocations, done.stores, done.copies, done.weak_loads);
  }
  return report.passed() ? text : text + report.failure + "\n";
}

}  // namespace gclab::conformance
