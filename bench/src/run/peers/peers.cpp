#include "run/peers/peers.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/workloads/peers/boehm.hpp>
#include <gclab/workloads/peers/jemalloc.hpp>

#include "run/peers/java.hpp"
#include "run/recorder.hpp"
#include "system/process.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace {

// The request's flags, without any choice of collector. Names those that the peer ignores.
ParsedFlags parse_peer_flags(const Registry& registry, const RunRequest& request,
                             const Workload& workload, const Arguments& arguments) {
  std::vector<std::string> flags = request.target.flags;
  std::erase_if(flags, [&registry](const std::string& flag) {
    return chooses_collector(registry.collectors.collectors(), flag);
  });
  ParsedFlags parsed = registry.collectors.parse_flags(
      flags, {.heap_bytes = workload.default_heap_bytes(arguments)});
  print_messages(parsed.warnings);
  const Peer& peer = *find_peer(request.target.collector());
  std::vector<IneffectiveFlag> unheeded;
  for (const std::string& flag : parsed.flags) {
    if (!peer.heeds(flag)) unheeded.push_back({flag, peer.name + " ignores it"});
  }
  if (!unheeded.empty()) print_messages({{describe(unheeded)}});
  return parsed;
}

bool jemalloc_heeds(std::string_view flag) {
  return flag.find("UseTransparentHugePages") != flag.npos;
}

bool boehm_heeds(std::string_view flag) {
  const auto names = {
      "-Xms", "-Xmx", "InitialHeapSize", "MaxHeapSize", "ParallelGCThreads", "AlwaysPreTouch"};
  return jemalloc_heeds(flag) ||
         std::ranges::any_of(names, [flag](auto name) { return flag.find(name) != flag.npos; });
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
  } catch (const SystemRefusal&) {
    throw;
  } catch (const OutOfMemory& error) {
    run.wall_ms = clock.now_ms();
    run.status = RunStatus::out_of_memory;
    run.out_of_memory = true;
    run.error = std::string("out of memory: ") + error.what();
  }
  return run;
}

Run run_on_jemalloc(const Registry& registry, const RunRequest& request, const Workload& workload,
                    const Arguments& arguments) {
  const ParsedFlags parsed = parse_peer_flags(registry, request, workload, arguments);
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

Run run_on_boehm(const Registry& registry, const RunRequest& request, const Workload& workload,
                 const Arguments& arguments) {
  const ParsedFlags parsed = parse_peer_flags(registry, request, workload, arguments);
  const Options& options = parsed.options;
  unset_variables("GC_");  // libgc would let them overrule the flags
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

// `missing` tells why the peer's library is not there, if so.
std::string why_cannot_run(const std::string& missing, const Program& program) {
  if (!missing.empty() || program) return missing;
  return "it has not opted in; call compile_for_peers() where it is registered";
}

std::string why_jemalloc_cannot_run(const Workload& workload) {
  if (!workload.needs_collector.empty()) return workload.needs_collector;
  return why_cannot_run(why_jemalloc_is_missing(), workload.peer_programs.jemalloc);
}

std::string why_boehm_cannot_run(const Workload& workload) {
  return why_cannot_run(why_boehm_is_missing(), workload.peer_programs.boehm);
}

Run run_on_java(const Registry& registry, const RunRequest& request, const Workload& workload,
                const Arguments& arguments) {
  const Interruption interruption;
  const Jvm jvm(request.java.empty() ? "java" : request.java);
  jvm.check_files_of(request);
  return jvm.run(registry.collectors,
                 {request.target.collector(), workload.name, arguments, request.target.flags,
                  workload.default_heap_bytes(arguments)});
}

std::vector<Peer> make_peers() {
  std::vector<Peer> peers{
      {.name = "jemalloc",
       .description = "malloc and free, by jemalloc",
       .run = run_on_jemalloc,
       .why_cannot_run = why_jemalloc_cannot_run,
       .heeds = jemalloc_heeds,
       .has_threads = false,
       .has_heap_size = false},
      {"boehm", "Boehm's conservative mark-sweep collector, with parallel marking", run_on_boehm,
       why_boehm_cannot_run, boehm_heeds}};
  for (const JavaPeer& java : java_peers) {
    peers.push_back({std::string(java.name), std::string(java.description), run_on_java,
                     [](const Workload& workload) { return why_java_cannot_run(workload.name); },
                     nullptr, java.has_threads});
  }
  return peers;
}

}  // namespace

const std::vector<Peer>& all_peers() {
  static const std::vector<Peer> peers = make_peers();
  return peers;
}

const Peer* find_peer(std::string_view name) {
  const auto found = std::ranges::find(all_peers(), name, &Peer::name);
  return found == all_peers().end() ? nullptr : &*found;
}

}  // namespace gclab
