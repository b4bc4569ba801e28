#include "run/perform.hpp"

#include <pthread.h>

#include <future>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/errors.hpp>
#include <gclab/workloads/scenario.hpp>

#include "analysis/outcome.hpp"
#include "run/observed_heap.hpp"
#include "run/peers/java.hpp"
#include "run/peers/peers.hpp"
#include "system/interruption.hpp"
#include "system/process.hpp"
#include "system/version.hpp"

namespace gclab {
namespace {

// -Xss. The first mutator would otherwise have the main thread's stack, so it gets a thread too.
WorkloadResult with_stacks_of(std::optional<std::size_t> bytes,
                              const std::function<WorkloadResult()>& work) {
  if (!bytes) return work();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, *bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  return std::async(std::launch::async, work).get();
}

void cancel_if_interrupted(Heap& heap) {
  try {
    Interruption::check();
  } catch (const Interrupted&) {
    heap.cancel(std::current_exception());
  }
}

// A run on gclab's own heap.
class HeapRun {
 public:
  HeapRun(const Registry& registry, const RunRequest& request, const Arguments& arguments)
      : registry_(registry), request_(request), arguments_(arguments) {}

  Run perform() && {
    try {
      request_.target.is_scenario() ? run_script() : run_workload();
    } catch (const SystemRefusal&) {
      throw;  // it says nothing of the heap's size, so it is no result
    } catch (const OutOfMemory& error) {
      note_failure(RunStatus::out_of_memory, std::string("out of memory: ") + error.what());
    } catch (const FatalOutOfMemory& error) {
      note_failure(RunStatus::out_of_memory, std::string("out of memory: ") + error.what());
    } catch (const HeapDamaged& error) {
      note_failure(RunStatus::damaged, error.what());
    }
    if (observed_) observed_->finish();
    return std::move(run_);
  }

 private:
  void note_failure(RunStatus status, std::string error) {
    run_.status = status;
    run_.error = std::move(error);
    run_.out_of_memory |= status == RunStatus::out_of_memory;
  }

  ObservedHeap& open_heap(const FlagDefaults& defaults) {
    ParsedFlags parsed = registry_.collectors.parse_flags(request_.target.flags, defaults);
    registry_.collectors.check(parsed.options);
    check_files(request_, log_files(parsed.options));
    print_messages(parsed.warnings);
    if (!parsed.ineffective.empty()) print_messages({{describe(parsed.ineffective)}});
    run_.collector = parsed.options.collector;
    run_.flags = parsed.flags;
    run_.gc_threads = parsed.options.gc_threads;
    std::unique_ptr<Heap> heap = registry_.collectors.make_heap(parsed.options);
    return observed_.emplace(std::move(heap), std::move(parsed), request_, run_);
  }

  void run_workload() {
    const Workload& workload = registry_.workloads.find(request_.target.name);
    ObservedHeap& observed = open_heap({.heap_bytes = workload.default_heap_bytes(arguments_)});
    const Interruption interruption([&observed] { cancel_if_interrupted(observed.heap()); });
    WorkloadResult result = with_stacks_of(observed.options().thread_stack_bytes, [&] {
      observed.start();
      return registry_.workloads.run(workload, arguments_, observed.heap(),
                                     [&observed](MutatorThread& first) { observed.at_end(first); });
    });
    record_result(run_, std::move(result));
  }

  void run_script() {
    ScenarioHost host{.open_heap = [this](const std::vector<std::string>& flags) -> Heap& {
      ObservedHeap& observed = open_heap({.flags = flags});
      observed.start();
      return observed.heap();
    }};
    host.print = request_.console;
    host.poll = Interruption::check;
    host.seed = arguments_.at("seed");
    if (request_.inspection.is_wanted()) {
      host.at_end = [this](MutatorThread& mutator) {
        if (observed_) observed_->at_end(mutator);
      };
    }
    const Interruption interruption;
    run_scenario_text(*request_.target.source, request_.target.name, host);
  }

  const Registry& registry_;
  const RunRequest& request_;
  const Arguments& arguments_;
  Run run_;
  std::optional<ObservedHeap> observed_;
};

Run run_on_peer(const Peer& peer, const Registry& registry, const RunRequest& request,
                const Arguments& arguments) {
  if (request.target.is_scenario()) {
    throw BadInput(peer.name + " is a peer and runs only workloads; a scenario needs a collector");
  }
  if (request.explain || request.inspection.is_wanted()) {
    throw BadInput(
        peer.name +
        " is a peer; --explain, --histogram, --heap-dump and --predict-speed-up need a collector");
  }
  const Workload& workload = registry.workloads.find(request.target.name);
  if (const std::string reason = peer.why_cannot_run(workload); !reason.empty()) {
    throw BadInput(fmt::format("{} cannot run {}: {}", peer.name, workload.name, reason));
  }
  Run run = peer.run(registry, request, workload, arguments);
  run.collector = peer.name;
  return run;
}

std::string command_for(const RunRequest& request) {
  std::vector<std::string> words = request.target.words();
  words.insert(words.begin(), {program_path(), "run"});
  if (!request.java.empty()) words.insert(words.end(), {"--java", request.java});
  return shell_command(words);
}

}  // namespace

Arguments arguments_of(const Registry& registry, const Target& target) {
  if (!target.is_scenario()) {
    return registry.workloads.find(target.name).parse_arguments(target.assignments());
  }
  using Limits = std::numeric_limits<std::int64_t>;
  const Workload script{"a scenario", "", {{"seed", 1, Limits::min(), Limits::max(), ""}}, {}};
  return script.parse_arguments(target.assignments());
}

void require_contender(const Registry& registry, const std::string& name) {
  if (registry.collectors.contains(name) || find_peer(name) != nullptr) return;
  std::vector<std::string> known;
  for (const CollectorEntry& each : registry.collectors.collectors()) known.push_back(each.name);
  for (const Peer& each : all_peers()) known.push_back(each.name);
  throw BadInput(fmt::format("there is no collector or peer named '{}'; choose from {}", name,
                             fmt::join(known, ", ")));
}

void identify(Run& run, const Target& target, const Arguments& arguments, std::string command) {
  run.workload = target.name;
  run.source_hash = target.source_hash;
  run.parameters = arguments;
  run.version = version();
  run.build = build_description();
  run.command = std::move(command);
  run.machine = this_machine();
}

Run perform_run(const Registry& registry, const RunRequest& request) {
  const Arguments arguments = arguments_of(registry, request.target);
  const std::string collector = request.target.collector();
  if (!collector.empty()) require_contender(registry, collector);
  if (!request.java.empty() && find_java_peer(collector) == nullptr) refuse_unused_jvm();
  const Peer* peer = find_peer(collector);
  Run run = peer ? run_on_peer(*peer, registry, request, arguments)
                 : HeapRun(registry, request, arguments).perform();
  identify(run, request.target, arguments, command_for(request));
  return run;
}

}  // namespace gclab
