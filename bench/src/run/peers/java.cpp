#include "run/peers/java.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/gc_log.hpp>
#include <gclab/collectors/options/flags.hpp>
#include <gclab/heap/errors.hpp>

#include "java_sources.hpp"
#include "run/recorder.hpp"
#include "system/process.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

constexpr std::string_view how_to_get_java =
    "install a JDK 8 or later (on Debian: sudo apt-get install default-jdk-headless), or name one "
    "with --java PATH, which takes the java program or the JDK's top folder";

// Or two JVMs with one process id, as in two containers, would map one file in /tmp.
constexpr const char* no_shared_counters = "-XX:+PerfDisableSharedMem";

std::string with_flags(const std::string& start, const std::vector<std::string>& flags) {
  return flags.empty() ? start : fmt::format("{} {}", start, fmt::join(flags, " "));
}

bool sets_threads(std::string_view flag) { return flag.starts_with("-XX:ParallelGCThreads="); }

bool sizes_heap(std::string_view flag) {
  return flag.starts_with("-Xmx") || flag.starts_with("-Xms") ||
         flag.starts_with("-XX:MaxHeapSize=") || flag.starts_with("-XX:InitialHeapSize=");
}

// The two options that gclab must know of. A JVM's own flags may include some that it cannot parse.
Options threads_and_explicit_gc(std::vector<std::string> flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return !sets_threads(flag) && !flag.ends_with("DisableExplicitGC");
  });
  return parse_flags(flags).options;
}

// Takes the events after the System.gc() that ends the warm-up, with instants counted from its end.
// Under ZGC that is a concurrent cycle, which ends some time after its last pause.
void take_timed_events(Run& run, Run logged) {
  std::vector<const Pause*> requested;
  for (const Pause& pause : logged.pauses) {
    const bool ends_it = pause.kind == PauseKind::full || pause.name == "Pause Relocate Start";
    if (ends_it && pause.cause == "System.gc()") requested.push_back(&pause);
  }
  if (requested.empty()) {
    throw std::runtime_error("the JVM's log lacks the System.gc() that ends its warm-up");
  }
  const Pause& marker = *requested[requested.size() / 2];  // the workload's own lie on both sides
  double origin_ms = marker.start_ms + marker.duration_ms;
  const std::vector<CycleEnd>& cycles = logged.log->cycles;
  const auto cycle = std::ranges::lower_bound(cycles, origin_ms, {}, &CycleEnd::time_ms);
  if (marker.kind == PauseKind::cycle && cycle != cycles.end()) origin_ms = cycle->time_ms;
  run.initial = marker.after;

  const auto timed = [origin_ms](auto& events) {
    std::erase_if(events, [&](const auto& event) { return event.start_ms < origin_ms; });
    for (auto& event : events) event.start_ms -= origin_ms;
    return std::move(events);
  };
  run.pauses = timed(logged.pauses);
  run.concurrent = timed(logged.concurrent);
  run.stalls = timed(logged.stalls);
  for (std::uint64_t stop = 0; Pause & pause : run.pauses) {
    pause.stop = stop++;
    for (Phase& phase : pause.phases) phase.start_ms -= origin_ms;
  }
}

void read_timed_events(Run& run, const std::string& log_path) {
  std::ifstream log(log_path);
  take_timed_events(run, read_gc_log(log, log_path).run);
}

std::string_view flag_name(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find('='));
  return name.substr(name.find_last_of(":+-") + 1);
}

// Reads the line that Peer.java ends with.
bool read_peer_line(Run& run, const std::string& output) {
  std::istringstream line(output.substr(std::min(output.rfind("checksum "), output.size())));
  std::string key;
  std::uint64_t checksum = 0;
  double wall_us = 0;
  double cpu_us = 0;
  if (!(line >> key >> std::hex >> checksum >> key >> wall_us >> key >> cpu_us)) return false;
  run.checksum = checksum;
  run.wall_ms = wall_us / 1000;
  run.cpu_ms = cpu_us / 1000;
  return true;
}

// Peer.java writes them as this machine's doubles.
void read_latencies(Run& run, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  WorkloadResult result;
  result.checksum = run.checksum.value_or(0);
  for (double ms = 0; file.read(reinterpret_cast<char*>(&ms), sizeof ms);)
    result.latencies_ms.push_back(ms);
  record_result(run, std::move(result));
}

bool says_any(const ProcessResult& process, std::initializer_list<const char*> phrases) {
  const std::string said = process.errors + process.output;
  return std::ranges::any_of(phrases,
                             [&](const char* each) { return said.find(each) != said.npos; });
}

void note_failure(Run& run, const ProcessResult& process) {
  run.error = "the JVM ended with " + process.describe_end();
  if (says_any(process,
               {"Could not reserve", "Could not allocate", "insufficient memory", "native thread",
                "pthread_create failed", "OutOfMemoryError: Metaspace"})) {
    throw SystemRefusal("the system refused the JVM memory or a thread; raise its limits: " +
                        run.error);
  }
  // Either phrase means a heap too small for the JVM to start in.
  run.out_of_memory =
      process.exit_status == 3 || says_any(process, {"Too small", "GC triggered before VM init"});
  run.status = run.out_of_memory ? RunStatus::out_of_memory : RunStatus::crashed;
}

}  // namespace

const JavaPeer* find_java_peer(std::string_view name) {
  const auto* peer = std::ranges::find(java_peers, name, &JavaPeer::name);
  return peer == java_peers.end() ? nullptr : peer;
}

void refuse_unused_jvm() {
  throw BadInput("--java needs a Java peer, such as java-parallel, among the collectors");
}

std::string why_java_cannot_run(const std::string& workload) {
  for (const std::string_view source : {embedded::workloads_java, embedded::peer_java}) {
    if (source.find("case \"" + workload + "\":") != std::string_view::npos) return "";
  }
  return "it has no twin written in Java";
}

Jvm::Jvm(const std::string& words) {
  // A JVM adds the flags in these to its command line, where no result would show them.
  for (const char* name : {"_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"})
    unsetenv(name);
  const std::size_t flags_at = words.find(" -");  // a path may hold spaces
  std::filesystem::path program = words.substr(0, flags_at);
  if (flags_at != std::string::npos)
    own_flags_ = expand_flags({words.substr(flags_at + 1)}, &flag_files_);
  if (program.has_parent_path() || std::filesystem::exists(program / "bin/java")) {
    if (std::filesystem::is_directory(program)) program /= "bin/java";
    program = std::filesystem::absolute(program);
  }
  program_ = program;

  std::vector<std::string> probe{program_, no_shared_counters};
  std::ranges::copy_if(own_flags_, std::back_inserter(probe),
                       [](const std::string& flag) { return !flag.starts_with("-Xlog"); });
  probe.insert(probe.end(),
               {"-XX:+UnlockExperimentalVMOptions", "-XX:+PrintFlagsFinal", "-version"});
  const ProcessResult process = run_process(probe);
  banner_ = process.errors;
  flag_table_ = process.output;
  const std::string_view opening = "version \"";
  const std::size_t at = banner_.find(opening);
  const int status = process.exit_status.value_or(-1);
  if (status != 0 && status != not_started_status) {
    throw BadInput(fmt::format("the JVM '{}' does not start: {}", words, process.describe_end()));
  }
  if (status != 0 || at == std::string::npos) {
    throw BadInput(fmt::format("there is no working JVM at '{}'; {}", program_, how_to_get_java));
  }
  const std::size_t start = at + opening.size();
  name_ = with_flags("JDK " + banner_.substr(start, banner_.find('"', start) - start), own_flags_);
  compile();
}

bool Jvm::has_own_thread_count() const { return std::ranges::any_of(own_flags_, sets_threads); }

std::string Jvm::words() const { return with_flags(program_, own_flags_); }

bool Jvm::has_flag(std::string_view flag) const {
  return flag_table_.find(fmt::format(" {} ", flag_name(flag))) != std::string::npos;
}

bool Jvm::heeds(const CollectorRegistry& collectors, std::string_view flag) const {
  if (flag.starts_with("--") || chooses_collector(collectors.collectors(), flag)) return false;
  // These are of a pasted line's own program.
  if (flag == "-version" || takes_next_word(flag.substr(0, flag.find('=')))) return false;
  if (!flag.starts_with("-XX:")) return true;
  const auto brings_it = [name = flag_name(flag)](const CollectorEntry& entry) {
    return std::ranges::count(entry.flags, name, &CollectorFlag::name) != 0;
  };
  return has_flag(flag) || std::ranges::none_of(collectors.collectors(), brings_it);
}

std::vector<std::string> Jvm::flags_for(const CollectorRegistry& collectors,
                                        const JavaRequest& request) const {
  std::vector<std::string> flags = request.flags;
  std::erase_if(flags, [&](const std::string& flag) { return !heeds(collectors, flag); });
  const ParsedFlags parsed =
      collectors.parse_flags(flags, {.heap_bytes = request.default_heap_bytes});
  if (parsed.heap_sized && std::ranges::any_of(own_flags_, sizes_heap)) {
    throw BadInput(
        "--java sizes the heap, and so do the run's flags, --heaps or min-heap; give the size only "
        "once");
  }
  if (!parsed.heap_sized) {
    flags.push_back("-Xms" + size_as_flag(parsed.options.initial_heap_bytes));
    flags.push_back("-Xmx" + size_as_flag(parsed.options.max_heap_bytes));
  }
  flags.emplace_back(find_java_peer(request.peer)->flag);
  flags.insert(flags.end(), own_flags_.begin(), own_flags_.end());
  return with_own_files(flags, request.file_suffix);
}

void Jvm::check_files_of(RunRequest request) const {
  Target& target = request.target;
  target.flags.insert(target.flags.end(), own_flags_.begin(), own_flags_.end());
  target.files.insert(target.files.end(), flag_files_.begin(), flag_files_.end());
  check_files(request, logs_named_by(target.flags));
}

// JDK 8 keeps it in a jar beside the runtime, and later ones in a module.
std::vector<std::string> Jvm::compiler() const {
  if (!is_jdk8()) return {"-m", "jdk.compiler/com.sun.tools.javac.Main"};
  const std::string settings =
      run_process({program_, no_shared_counters, "-XshowSettings:properties", "-version"}).errors;
  const std::string_view key = "java.home = ";
  const std::size_t start = settings.find(key) + key.size();
  const std::string home = settings.substr(start, settings.find('\n', start) - start);
  return {"-cp", home + "/../lib/tools.jar", "com.sun.tools.javac.Main"};
}

std::vector<std::string> Jvm::log_flags(const JavaPeer& peer, const std::string& path) const {
  if (is_jdk8()) return {"-Xloggc:" + path, "-XX:+PrintGCDetails", "-XX:+PrintGCTimeStamps"};
  return {
      fmt::format("-Xlog:{}:file=\"{}\":uptimenanos,level,tags:filecount=0", peer.log_tags, path)};
}

// In a process of its own: the launcher's source mode would leave the compiler in the heap.
void Jvm::compile() const {
  std::vector<std::string> words{program_, no_shared_counters, "-XX:+UseSerialGC",
                                 "-XX:TieredStopAtLevel=1"};
  std::ranges::move(compiler(), std::back_inserter(words));
  words.insert(words.end(), {"-d", classes_.path()});
  for (const auto& source : embedded::java_sources) {
    words.push_back(classes_ / source.first);
    write_file(words.back(), [&source](std::ostream& out) { out << *source.second; });
  }
  const ProcessResult javac = run_process(words);
  if (javac.exit_status != 0) {
    throw BadInput(fmt::format("'{}' cannot compile the Java workloads; {}\n{}", program_,
                               how_to_get_java, javac.describe_end()));
  }
}

Run Jvm::run(const CollectorRegistry& collectors, const JavaRequest& request) const {
  const JavaPeer& peer = *find_java_peer(request.peer);
  Run run;
  run.flags = flags_for(collectors, request);
  const Options options = threads_and_explicit_gc(run.flags);
  run.gc_threads = peer.has_threads ? options.gc_threads : 1;
  run.runtime = name_;
  if (!has_flag(peer.flag)) {
    run.status = RunStatus::unsupported;
    run.error = fmt::format("{} has no {}; name a JDK that has with --java", name_, peer.flag);
    return run;
  }

  const std::string log = classes_ / "gc.log";
  const std::string latencies = classes_ / "latencies";
  // The latencies lie outside the heap, and may well be larger.
  std::vector<std::string> words{program_, no_shared_counters, "-XX:MaxDirectMemorySize=1g",
                                 "-Dlatencies=" + latencies};
  words.emplace_back("-XX:+UnlockExperimentalVMOptions");  // ZGC and Shenandoah, up to JDK 14
  words.insert(words.end(), run.flags.begin(), run.flags.end());
  std::ranges::move(log_flags(peer, log), std::back_inserter(words));
  words.insert(words.end(), {"-XX:-DisableExplicitGC",
                             "-XX:-ExplicitGCInvokesConcurrent",  // the marker must be there
                             fmt::format("-DskipExplicitGC={}", options.disable_explicit_gc), "-cp",
                             classes_.path(), "Peer", request.workload});
  for (const auto& [key, value] : request.parameters)
    words.push_back(fmt::format("{}={}", key, value));

  const ProcessResult process = run_process(words, request.timeout_seconds);
  run.peak_resident_bytes = process.peak_resident_bytes;
  if (process.timed_out) {
    run.status = RunStatus::timed_out;
    run.error = timeout_message(request.timeout_seconds.value_or(0));
  } else if (process.exit_status == 0 && read_peer_line(run, process.output)) {
    read_timed_events(run, log);
    read_latencies(run, latencies);
  } else {
    note_failure(run, process);
  }
  return run;
}

}  // namespace gclab
