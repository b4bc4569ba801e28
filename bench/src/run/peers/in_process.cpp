#include "run/peers/in_process.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/peers/boehm.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>

#include "analysis/configuration.hpp"
#include "record/outcome.hpp"
#include "run/recorder.hpp"

namespace gclab {
namespace {

// The request's flags, without any choice of collector.
ParsedFlags parse_peer_flags(const RunRequest& request, const Workload& workload,
                             const Arguments& arguments) {
  std::vector<std::string> flags = request.target.flags;
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("--collector=") || is_collector_switch(flag);
  });
  ParsedFlags parsed = parse_flags(flags, {.heap_bytes = workload.default_heap_bytes(arguments)});
  print_messages(parsed.warnings);
  return parsed;
}

bool jemalloc_heeds(std::string_view flag) {
  return flag.find("UseTransparentHugePages") != flag.npos;
}

bool boehm_heeds(std::string_view flag) {
  constexpr std::array heeded{"-Xms",
                              "-Xmx",
                              "InitialHeapSize",
                              "MaxHeapSize",
                              "ParallelGCThreads",
                              "UseTransparentHugePages",
                              "AlwaysPreTouch"};
  return std::ranges::any_of(heeded,
                             [flag](const char* name) { return flag.find(name) != flag.npos; });
}

void name_unheeded_flags(const ParsedFlags& parsed, const std::string& peer,
                         bool (*heeds)(std::string_view)) {
  std::vector<IneffectiveFlag> unheeded;
  for (const std::string& flag : parsed.flags) {
    if (!heeds(flag)) unheeded.push_back({flag, peer + " ignores it"});
  }
  if (!unheeded.empty()) print_messages({{describe(unheeded)}});
}

Run run_without_heap(const ParsedFlags& parsed, const Arguments& arguments,
                     const Program& program) {
  Run run;
  run.flags = parsed.flags;
  const Clock clock;
  try {
    WorkloadResult result = Team{arguments, nullptr}.run(program);
    run.wall_ms = result.wall_ms;
    run.cpu_ms = result.cpu_ms;
    run.peak_resident_bytes = peak_resident_bytes();
    record_result(run, std::move(result));
  } catch (const OutOfMemory& error) {
    run.wall_ms = clock.now_ms();
    run.status = RunStatus::out_of_memory;
    run.out_of_memory = true;
    run.error = std::string("out of memory: ") + error.what();
  }
  return run;
}

Run run_on_jemalloc(const RunRequest& request, const Workload& workload,
                    const Arguments& arguments) {
  const ParsedFlags parsed = parse_peer_flags(request, workload, arguments);
  name_unheeded_flags(parsed, "jemalloc", jemalloc_heeds);
  std::atomic<std::size_t> allocated_bytes = 0;
  Run run = run_without_heap(parsed, arguments, [&](const Member& member) {
    use_own_jemalloc_arena(parsed.options.huge_pages);
    const std::size_t before = jemalloc_allocated_bytes();
    workload.peer_programs.jemalloc(member);
    allocated_bytes += jemalloc_allocated_bytes() - before;
  });
  if (run.status == RunStatus::done) run.allocated_bytes = allocated_bytes;
  return run;
}

Run run_on_boehm(const RunRequest& request, const Workload& workload, const Arguments& arguments) {
  const ParsedFlags parsed = parse_peer_flags(request, workload, arguments);
  name_unheeded_flags(parsed, "boehm", boehm_heeds);
  const Options& options = parsed.options;
  const BoehmHeap heap{
      {options.max_heap_bytes, options.gc_threads, options.huge_pages, options.pre_touch}};
  Occupancy initial = BoehmHeap::occupancy();
  Run run = run_without_heap(parsed, arguments, workload.peer_programs.boehm);
  run.gc_threads = BoehmHeap::markers();
  run.allocated_bytes = heap.allocated_bytes();
  run.initial = std::move(initial);
  run.final = BoehmHeap::occupancy();
  run.pauses = BoehmHeap::take_pauses();
  return run;
}

std::string why_not_compiled(const Program& program) {
  return program ? "" : "it has not opted in; call compile_for_peers() where it is registered";
}

std::string why_jemalloc_cannot_run(const Workload& workload) {
  if (!workload.needs_collector.empty()) return workload.needs_collector;
  const std::string missing = why_jemalloc_is_missing();
  return missing.empty() ? why_not_compiled(workload.peer_programs.jemalloc) : missing;
}

std::string why_boehm_cannot_run(const Workload& workload) {
  const std::string missing = why_boehm_is_missing();
  return missing.empty() ? why_not_compiled(workload.peer_programs.boehm) : missing;
}

}  // namespace

Peer jemalloc_peer() {
  return {.name = "jemalloc",
          .description = "malloc and free, by jemalloc",
          .run = run_on_jemalloc,
          .why_cannot_run = why_jemalloc_cannot_run,
          .heeds = jemalloc_heeds,
          .has_threads = false,
          .has_heap_size = false};
}

Peer boehm_peer() {
  return {"boehm", "Boehm's conservative mark-sweep collector, with parallel marking", run_on_boehm,
          why_boehm_cannot_run, boehm_heeds};
}

}  // namespace gclab
