// Generates programs and shrinks those that fail. The only file that includes RapidCheck.
#include <array>
#include <utility>

#include <fmt/format.h>
#include <rapidcheck.h>

#include "program.hpp"

namespace gclab::conformance {
namespace {

struct OperationInfo {
  const char* name;
  unsigned weight;
};

// In the order of Step::Operation.
constexpr std::array<OperationInfo, 22> operations{{{"drop", 2},
                                                    {"make_node", 6},
                                                    {"make_bytes", 3},
                                                    {"make_longs", 1},
                                                    {"make_refs", 4},
                                                    {"make_weak", 3},
                                                    {"make_soft", 2},
                                                    {"make_cluster", 4},
                                                    {"link", 16},
                                                    {"unlink", 2},
                                                    {"load", 5},
                                                    {"copy", 4},
                                                    {"rewrite", 1},
                                                    {"litter", 2},
                                                    {"collect_young", 6},
                                                    {"collect_full", 1},
                                                    {"collect_maximal", 1},
                                                    {"churn", 1},
                                                    {"fill", 1},
                                                    {"begin_cycle", 2},
                                                    {"advance_cycle", 5},
                                                    {"hide", 4}}};

// A program takes one of each line. Shrinking tends to the first.
const std::vector<std::vector<std::string>> flag_choices{
    {"-Xms8m -Xmx8m -Xmn1m", "-Xms2m -Xmx8m -Xmn256k", "-Xms2m -Xmx2m -Xmn1792k", "-Xms2m -Xmx4m"},
    {"--barrier=slot-log", "--barrier=card-table"},
    {"-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=2", "-XX:ParallelGCThreads=3",
     "-XX:ParallelGCThreads=8"},
    {"", "-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=1"},
    {"", "-XX:-UseAdaptiveSizePolicy"},
    {"", "-XX:-ScavengeBeforeFullGC"},
    {"", "", "-XX:+PromotionFailureALot -XX:PromotionFailureALotCount=20"},
    {"", "", "-XX:-UseTLAB", "-XX:PretenureSizeThreshold=1k", "--collect-every=997"}};

constexpr std::array mutator_choices{1U, 1U, 2U, 4U};

rc::Gen<unsigned> below(std::size_t bound) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, static_cast<unsigned>(bound)));
}

rc::Gen<Step> any_step() {
  std::vector<Step::Operation> urn;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    urn.insert(urn.end(), operations[i].weight, static_cast<Step::Operation>(i));
  }
  const auto assemble = [urn](unsigned pick, unsigned a, unsigned b, unsigned x, unsigned y) {
    return Step{urn[pick], a, b, x, y};
  };
  return rc::gen::apply(assemble, below(urn.size()), below(register_count), below(register_count),
                        below(1 << 16), below(1 << 16));
}

rc::Gen<Program> any_program() {
  std::size_t setups = 3 * mutator_choices.size();
  for (const auto& choices : flag_choices) setups *= choices.size();
  const auto assemble = [](std::vector<Step> steps, std::size_t setup) {
    Program program{{}, 1, std::move(steps)};
    for (const auto& choices : flag_choices) {
      const std::string& flags = choices[setup % choices.size()];
      if (!flags.empty()) program.flags.push_back(flags);
      setup /= choices.size();
    }
    // Pretenured objects may go only to old, and this one is under a quarter of its heap.
    if (program.flags.front().ends_with("-Xmn1792k"))
      std::erase(program.flags, "-XX:PretenureSizeThreshold=1k");
    program.holds_cycles = setup % 3 != 2;
    program.mutators = mutator_choices[setup / 3];
    return program;
  };
  return rc::gen::apply(assemble, rc::gen::container<std::vector<Step>>(any_step()), below(setups));
}

rc::Seq<Program> with_fewer_steps(const Program& program) {
  return rc::seq::map(rc::shrink::removeChunks(program.steps), [program](std::vector<Step> steps) {
    return Program{program.flags, program.mutators, std::move(steps), program.holds_cycles};
  });
}

std::string fault_of_smallest(rc::Shrinkable<Program> smallest, unsigned shrink_trials,
                              const Trial& trial) {
  std::string fault = trial(smallest.value());
  if (fault.empty()) return {};

  // RapidCheck's findLocalMin has no budget, and would build every remaining candidate.
  for (auto candidates = smallest.shrinks(); shrink_trials != 0; --shrink_trials) {
    const auto smaller = candidates.next();
    if (!smaller) break;
    if (std::string found = trial(smaller->value()); !found.empty()) {
      fault = std::move(found);
      smallest = *smaller;
      candidates = smallest.shrinks();
    }
  }
  const Program program = smallest.value();
  return fmt::format("{}\nThe program, in {} steps: {}", fault, program.steps.size(),
                     describe(program));
}

}  // namespace

std::string describe(const Program& program) {
  std::string text = fmt::format("mutators={}", program.mutators);
  if (program.holds_cycles) text += " (cycles held)";
  for (const std::string& flag : program.flags) text += " " + flag;
  for (const Step& step : program.steps) {
    text += fmt::format("\n  {} a={} b={} x={} y={}",
                        operations[static_cast<std::size_t>(step.operation)].name, step.a, step.b,
                        step.x, step.y);
  }
  return text;
}

std::string try_and_shrink(const Program& program, unsigned shrink_trials, const Trial& trial) {
  return fault_of_smallest(rc::shrinkable::shrinkRecur(program, &with_fewer_steps), shrink_trials,
                           trial);
}

std::string try_and_shrink(std::uint64_t seed, unsigned shrink_trials, const Trial& trial) {
  constexpr int most_steps = 200;
  return fault_of_smallest(any_program()(rc::Random(seed), most_steps), shrink_trials, trial);
}

}  // namespace gclab::conformance
