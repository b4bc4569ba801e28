// HotSpot's collectors as peers: a JVM runs the Java twin of a workload, and its log is read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run.hpp>
#include <gclab/collectors/registry.hpp>

#include "run/request.hpp"

namespace gclab {

struct JavaPeer {
  std::string_view name;
  std::string_view description;
  std::string_view flag;
  bool has_threads = true;
  std::string_view log_tags = "gc,gc+heap,gc+cpu";  // no more than its record needs
};

inline constexpr auto java_peers = std::to_array<JavaPeer>({
    {"java-serial", "HotSpot's Serial collector, on the workload's Java twin", "-XX:+UseSerialGC",
     false},
    {"java-parallel", "HotSpot's Parallel collector, likewise", "-XX:+UseParallelGC"},
    {"java-g1", "HotSpot's G1 collector, likewise", "-XX:+UseG1GC"},
    {"java-cms", "HotSpot's CMS collector, likewise; it needs a JDK 8 or 11",
     "-XX:+UseConcMarkSweepGC"},
    {"java-zgc", "HotSpot's Z collector, likewise", "-XX:+UseZGC", true,
     "gc,gc+heap,gc+start,gc+phases"},
    {"java-shenandoah", "HotSpot's Shenandoah collector, likewise", "-XX:+UseShenandoahGC"},
});

const JavaPeer* find_java_peer(std::string_view name);  // or null

[[noreturn]] void refuse_unused_jvm();  // with BadInput

// Why no JVM can run this workload or scenario, or nothing.
std::string why_java_cannot_run(const std::string& workload);

struct JavaRequest {
  std::string peer;
  std::string workload;
  std::map<std::string, std::int64_t> parameters;
  std::vector<std::string> flags;                 // as for gclab's collectors
  std::optional<std::size_t> default_heap_bytes;  // used if no flag sizes the heap
  std::optional<double> timeout_seconds = {};
  std::string file_suffix = {};  // for with_own_files()
};

class Jvm {
 public:
  // `words` is a program or a JDK's folder, then any flags for this JVM alone, as in
  // "/opt/jdk/bin/java -XX:+UseCompactObjectHeaders". Throws BadInput unless it starts and
  // compiles the workloads.
  explicit Jvm(const std::string& words);

  // In the constructor's form, and good from any folder.
  std::string words() const;

  // "JDK 25.0.2 -XX:+UseCompactObjectHeaders".
  const std::string& name() const { return name_; }

  // What `java -version` says, which tells one vendor's build from another's.
  const std::string& banner() const { return banner_; }

  bool has_own_thread_count() const;

  // False for gclab's own settings, for a flag of one of its collectors that this JVM lacks, and
  // for a choice of collector, which the peer's name makes.
  bool heeds(const CollectorRegistry& collectors, std::string_view flag) const;

  // check_files(), with this JVM's own flags and files.
  void check_files_of(RunRequest request) const;

  // A run that fails is returned with its status, unless it throws SystemRefusal. It fills in the
  // flags and what came of the run.
  Run run(const CollectorRegistry& collectors, const JavaRequest& request) const;

 private:
  bool has_flag(std::string_view flag) const;
  bool is_jdk8() const { return has_flag("-XX:+PrintGCTimeStamps"); }
  std::vector<std::string> compiler() const;
  void compile() const;
  std::vector<std::string> log_flags(const JavaPeer& peer, const std::string& path) const;
  std::vector<std::string> flags_for(const CollectorRegistry& collectors,
                                     const JavaRequest& request) const;

  std::string program_;
  std::vector<std::string> own_flags_;
  std::vector<std::string> flag_files_;
  std::string name_;
  std::string banner_;
  std::string flag_table_;   // as -XX:+PrintFlagsFinal prints it
  TemporaryFolder classes_;  // and the log of the run in hand
};

}  // namespace gclab
