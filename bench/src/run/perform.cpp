// One run of a workload or a scenario, in this process.
#include <pthread.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <iterator>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/collectors/work/simulator.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/mutator_thread.hpp>
#include <gclab/workloads/heap_dump.hpp>
#include <gclab/workloads/scenario.hpp>

#include "run/explainer.hpp"
#include "run/peers/java.hpp"
#include "run/peers/peers.hpp"
#include "run/recorder.hpp"
#include "run/request.hpp"
#include "system/process.hpp"
#include "system/text_table.hpp"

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

// -XX:+ExitOnOutOfMemoryError. It is no OutOfMemory, so that nothing catches it.
struct FatalOutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A run on gclab's own heap, with all that watches it: the record, logs, explanations and
// inspection. A simulated repetition prints nothing, and writes no file.
class HeapRun final : private Listener {
 public:
  HeapRun(const Registry& registry, const RunRequest& request, const Arguments& arguments,
          SimulatedRepetition* repetition = nullptr)
      : registry_(registry), request_(request), arguments_(arguments), repetition_(repetition) {}

  Run perform() && {
    try {
      if (request_.target.dump) {
        run_dump(*request_.target.dump);
      } else {
        request_.target.is_scenario() ? run_script() : run_workload();
      }
    } catch (const SystemRefusal&) {
      throw;  // it says nothing of the heap's size, so it is no result
    } catch (const OutOfMemory& error) {
      note_failure(RunStatus::out_of_memory, std::string("out of memory: ") + error.what());
    } catch (const FatalOutOfMemory& error) {
      note_failure(RunStatus::out_of_memory, std::string("out of memory: ") + error.what());
    } catch (const HeapDamaged& error) {
      note_failure(RunStatus::damaged, error.what());
    }
    if (recorder_) finish();
    return std::move(run_);
  }

 private:
  void note_failure(RunStatus status, std::string error) {
    run_.status = status;
    run_.error = std::move(error);
    run_.out_of_memory |= status == RunStatus::out_of_memory;
  }

  Heap& open_heap(const FlagDefaults& defaults) {
    ParsedFlags parsed = registry_.collectors.parse_flags(request_.target.flags, defaults);
    registry_.collectors.check(parsed.options);
    if (repetition_ != nullptr) return open_simulated_heap(parsed.options);
    if (request_.simulation.is_wanted()) require_threads(parsed.options.collector);
    check_files(request_, log_files(parsed.options));
    print_messages(parsed.warnings);
    if (request_.target.dump) {  // the user did not give it
      std::erase_if(parsed.ineffective,
                    [](const auto& each) { return each.flag == heap_dump_flag; });
    }
    if (!parsed.ineffective.empty()) print_messages({{describe(parsed.ineffective)}});
    run_.collector = parsed.options.collector;
    run_.flags = parsed.flags;
    run_.gc_threads = parsed.options.gc_threads;
    run_.max_heap_bytes = parsed.options.max_heap_bytes;
    options_ = parsed.options;
    if (request_.explain)
      options_.given_flags.emplace("--explain");  // a collector may measure more
    heap_ = registry_.collectors.make_heap(options_);
    add_listeners(parsed.ineffective);
    return *heap_;
  }

  void require_threads(const std::string& collector) const {
    if (registry_.collectors.find(collector).has_threads) return;
    throw BadInput(fmt::format("--simulate-threads needs a collector with GC threads; {} has none",
                               collector));
  }

  Heap& open_simulated_heap(const Options& options) {
    options_ = options;
    options_.launcher = repetition_->launcher();
    heap_ = registry_.collectors.make_heap(options_);
    repetition_->begin(heap_->clock(), options_.collector);
    heap_->add_listener(recorder_.emplace(*heap_, run_, /*keeps_pauses=*/false));
    heap_->add_listener(*this);
    return *heap_;
  }

  void add_listeners(const std::vector<IneffectiveFlag>& ineffective) {
    logs_ = open_logs(options_, *heap_, request_.console);
    inspector_.emplace(request_.inspection, options_, request_.console);
    heap_->add_listener(recorder_.emplace(*heap_, run_, request_.keeps_pauses));
    for (const auto& log : logs_) heap_->add_listener(*log);
    if (request_.explain) {
      explainer_.start(options_.collector, ineffective, heap_->occupancy());
      heap_->add_listener(explainer_);
    }
    heap_->add_listener(*inspector_);
    heap_->add_listener(*this);  // last, since it may end the run
  }

  void on_pause(const Pause& pause) override {
    if (repetition_ != nullptr && !recorder_->is_suspended()) repetition_->add(pause);
  }

  void on_notice(const Notice& notice) override {
    if (notice.kind == Notice::Kind::out_of_memory) out_of_memory_ = notice.text;
    if (notice.kind == Notice::Kind::slow_safepoint) std::cerr << "gclab: " + notice.text + '\n';
  }

  void on_out_of_memory(const HeapView& /*heap*/) override {
    if (!options_.exit_on_out_of_memory) return;
    const auto fatal = std::make_exception_ptr(
        FatalOutOfMemory(out_of_memory_ + " -XX:+ExitOnOutOfMemoryError ends the run here."));
    heap_->cancel(fatal);
    std::rethrow_exception(fatal);
  }

  // The workload is done, and still holds its data.
  void at_end(MutatorThread& mutator) {
    recorder_->stop_clocks();
    if (!request_.inspection.is_wanted()) return;
    mutator.inspect([this](const HeapView& view) {
      inspector_->at_end(view);
      if (request_.inspection.predict_speed_up) run_.predicted_speed_up = predict_speed_up(view);
    });
  }

  // No mutator is left, and the run has its status.
  void finish() {
    recorder_->finish();
    if (request_.explain) explainer_.finish(run_.final);
    for (const auto& log : logs_) {
      log->finish(heap_summary(*heap_, options_.log_dialect), heap_->clock().now_ms());
    }
    if (inspector_ && run_.status == RunStatus::out_of_memory)
      std::cerr << inspector_->out_of_memory_text();
  }

  void run_workload() {
    const Workload& workload = registry_.workloads.find(request_.target.name);
    Heap& heap = open_heap({.heap_bytes = workload.default_heap_bytes(arguments_)});
    const Interruption interruption([&heap] { cancel_if_interrupted(heap); });
    WorkloadResult result = with_stacks_of(options_.thread_stack_bytes, [&] {
      recorder_->start();
      return registry_.workloads.run(workload, arguments_, heap,
                                     [this](MutatorThread& first) { at_end(first); });
    });
    record_result(run_, std::move(result));
  }

  void run_dump(const HeapGraph& graph) {
    const std::size_t heap_bytes = heap_dump_workload(graph).default_heap_bytes(arguments_);
    Heap& heap = open_heap({.flags = {heap_dump_flag}, .heap_bytes = heap_bytes});
    const Interruption interruption([&heap] { cancel_if_interrupted(heap); });
    const auto measure = [this](const std::function<void()>& collect) {
      recorder_->resume();
      collect();
      recorder_->suspend();
    };
    recorder_->start();
    recorder_->suspend();
    run_.checksum = run_heap_dump(graph, arguments_, heap,
                                  {measure, [this](MutatorThread& mutator) { at_end(mutator); }});
  }

  void run_script() {
    ScenarioHost host{.open_heap = [this](const std::vector<std::string>& flags) -> Heap& {
      Heap& heap = open_heap({.flags = flags});
      recorder_->start();
      return heap;
    }};
    host.print = request_.console;
    host.poll = Interruption::check;
    host.seed = arguments_.at("seed");
    if (request_.inspection.is_wanted()) {
      host.at_end = [this](MutatorThread& mutator) {
        if (recorder_) at_end(mutator);
      };
    }
    const Interruption interruption;
    run_scenario_text(*request_.target.source, request_.target.name, host);
  }

  const Registry& registry_;
  const RunRequest& request_;
  const Arguments& arguments_;
  SimulatedRepetition* repetition_;
  Run run_;
  Options options_;
  std::unique_ptr<Heap> heap_;
  LogWriters logs_;
  Explainer explainer_{request_.console};
  std::optional<Inspector> inspector_;
  std::optional<Recorder> recorder_;  // from when the heap is open
  std::string out_of_memory_;         // the latest notice of it
};

Run run_on_heap(const Registry& registry, const RunRequest& request, const Arguments& arguments) {
  Run run = HeapRun(registry, request, arguments).perform();
  if (!request.simulation.is_wanted() || run.status != RunStatus::done) return run;
  simulate(run, request.simulation, [&](SimulatedRepetition& repetition) {
    RunRequest quiet;
    quiet.target = request.target;
    quiet.target.flags.push_back(fmt::format("-XX:ParallelGCThreads={}", repetition.workers()));
    quiet.console = [](std::string_view /*text*/) {};
    return HeapRun(registry, quiet, arguments, &repetition).perform();
  });
  return run;
}

Run run_on_peer(const Peer& peer, const Registry& registry, const RunRequest& request,
                const Arguments& arguments) {
  if (request.target.is_file()) {
    throw BadInput(fmt::format("{} is a peer and runs only workloads; a {} needs a collector",
                               peer.name, request.target.dump ? "heap dump" : "scenario"));
  }
  if (request.explain || request.inspection.is_wanted() || request.simulation.is_wanted()) {
    throw BadInput(peer.name +
                   " is a peer; --explain, --histogram, --heap-dump, --simulate-threads and "
                   "--predict-speed-up need a collector");
  }
  const Workload& workload = registry.workloads.find(request.target.name);
  if (const std::string reason = peer.why_cannot_run(workload); !reason.empty()) {
    throw BadInput(fmt::format("{} cannot run {}: {}", peer.name, workload.name, reason));
  }
  Run run = peer.run(registry, request, workload, arguments);
  run.collector = peer.name;
  return run;
}

}  // namespace

Workload workload_of(const Registry& registry, const Target& target) {
  if (target.dump) return heap_dump_workload(*target.dump);
  if (!target.is_scenario()) return registry.workloads.find(target.name);
  using Limits = std::numeric_limits<std::int64_t>;
  return {"a scenario", "", {{"seed", 1, Limits::min(), Limits::max(), ""}}, {}};
}

Arguments arguments_of(const Registry& registry, const Target& target) {
  return workload_of(registry, target).parse_arguments(target.assignments());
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
                 : run_on_heap(registry, request, arguments);
  std::vector<std::string> words = request.target.command("run");
  if (!request.java.empty()) words.insert(words.end(), {"--java", request.java});
  std::ranges::copy(request.simulation.words(), std::back_inserter(words));
  identify(run, request.target, arguments, shell_command(words));
  return run;
}

}  // namespace gclab
