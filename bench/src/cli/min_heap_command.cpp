// gclab min-heap: the smallest fixed heap in which a target finishes.
#include <fmt/format.h>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

#include "cli/commands.hpp"
#include "experiment/matrix.hpp"
#include "experiment/min_heap.hpp"
#include "record/outcome.hpp"
#include "system/interruption.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

class MinHeapCommand : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax;
    syntax.name = "min-heap";
    syntax.summary = "Find the smallest heap in which a workload finishes";
    syntax.examples = {"gclab min-heap cache", "gclab min-heap trees depth=16 --collector serial"};
    matrix_.target.declare_in(syntax);
    syntax.operands.front().help += ", or `all` for the whole suite";
    syntax.options.push_back({"--collector", "NAME", "A collector or peer (default parallel)",
                              append_to(matrix_.contenders)});
    syntax.options.push_back({"--java", "PATH",
                              "The JVM for a Java peer, then any flags of its own",
                              append_to(matrix_.jvms)});
    syntax.options.push_back(
        {"--timeout", "SECONDS", "Count a heap as too small if a run in it takes longer",
         [this](const std::string& seconds) { timeout_ = parse_timeout(seconds); }});
    return syntax;
  }

  ExitStatus execute(const Registry& registry) override {
    const Interruption interruption;
    if (matrix_.contenders.empty()) {
      matrix_.contenders = {parse_flags(matrix_.target.flags).options.collector};
    }
    const Plan plan = plan_experiment(registry, matrix_, nullptr);
    print_messages(plan.warnings);
    for (const Job& job : plan.cells) {
      if (job.trial.any_heap) {
        throw BadInput(
            fmt::format("{} has no heap size to search; choose a collector", job.collector));
      }
      const std::size_t bytes = find_minimum_heap(job, timeout_);
      fmt::print("{} MB (-Xmx{}) is the minimum heap of {} under {}\n", bytes / MB,
                 size_as_flag(bytes), describe(Work{job.target.name, job.target.parameters}),
                 job.collector);
    }
    return ExitStatus::done;
  }

 private:
  Matrix matrix_;
  std::optional<double> timeout_;  // seconds
};

}  // namespace

std::unique_ptr<Command> make_min_heap_command() { return std::make_unique<MinHeapCommand>(); }

}  // namespace gclab
