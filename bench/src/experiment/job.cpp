#include "experiment/job.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <gclab/bench/run_json.hpp>

#include "system/process.hpp"
#include "system/shell.hpp"
#include "system/values.hpp"
#include "system/version.hpp"

namespace gclab {
namespace {

// All that is known of a run that left no result.
Run without_result(const Job& job, RunStatus status, const std::string& error) {
  Run run;
  run.collector = job.collector;
  run.workload = job.target.name;
  run.parameters = job.facts.parameters;
  run.flags = job.flags();
  run.version = version();
  run.build = build_description();
  run.runtime = job.jvm ? job.jvm->name() : "";
  run.machine = this_machine();
  run.status = status;
  run.out_of_memory = status == RunStatus::out_of_memory;
  run.error = error;
  return run;
}

// The message with which gclab ended, without the warnings and logs before it.
std::string last_message(const std::string& errors) {
  const std::string_view prefix = "gclab: ";
  const std::size_t at = errors.rfind(prefix);
  const std::string message = errors.substr(at == std::string::npos ? 0 : at + prefix.size());
  return message.substr(0, message.find_last_not_of('\n') + 1);
}

RunStatus status_of(std::optional<int> exit_status) {
  if (exit_status == static_cast<int>(ExitStatus::done)) return RunStatus::done;
  if (exit_status == static_cast<int>(ExitStatus::out_of_memory)) return RunStatus::out_of_memory;
  if (exit_status == static_cast<int>(ExitStatus::damaged)) return RunStatus::damaged;
  return RunStatus::crashed;
}

Run perform_with_gclab(const Job& job, std::optional<double> timeout_seconds) {
  std::vector<std::string> words = job.arguments();
  words.insert(words.begin(), "/proc/self/exe");  // this very program, even if it is rebuilt
  words.emplace_back("--json=-");
  const ProcessResult process = run_process(words, timeout_seconds);
  if (process.timed_out) {
    return without_result(job, RunStatus::timed_out, timeout_message(timeout_seconds.value_or(0)));
  }
  if (process.exit_status == static_cast<int>(ExitStatus::bad_input)) {
    throw BadInput(last_message(process.errors));
  }
  const RunStatus status = status_of(process.exit_status);
  if (status == RunStatus::crashed || process.output.empty()) {
    return without_result(
        job, status == RunStatus::done ? RunStatus::crashed : status,
        process.exit_status ? last_message(process.errors) : process.describe_end());
  }
  Run run = parse_run(process.output, "the output of " + job.collector);
  run.status = status;
  if (!run.peak_resident_bytes) run.peak_resident_bytes = process.peak_resident_bytes;
  return run;
}

Run perform_anywhere(const Job& job, std::optional<double> timeout_seconds) {
  if (!job.cannot_run.empty()) return without_result(job, RunStatus::unsupported, job.cannot_run);
  if (!job.jvm) return perform_with_gclab(job, timeout_seconds);
  return job.jvm->run({job.collector, job.target.name, job.facts.parameters, job.flags(),
                       job.facts.default_heap_bytes, timeout_seconds});
}

}  // namespace

std::vector<std::string> Job::flags() const {
  std::vector<std::string> all = target.flags;
  if (trial.threads != 0) all.push_back(fmt::format("-XX:ParallelGCThreads={}", trial.threads));
  if (trial.heap_bytes != 0) {
    all.push_back("-Xms" + size_as_flag(trial.heap_bytes));
    all.push_back("-Xmx" + size_as_flag(trial.heap_bytes));
  }
  return all;
}

std::vector<std::string> Job::arguments() const {
  std::vector<std::string> words = Target{target.name, target.parameters, flags()}.words();
  words.insert(words.begin(), "run");
  words.insert(words.end(), {"--collector", collector});
  if (predicts_speed_up && trial.repetition == 1) words.emplace_back("--predict-speed-up");
  if (jvm) words.insert(words.end(), {"--java", jvm->words()});
  return words;
}

Run perform(const Job& job, std::optional<double> timeout_seconds, bool input_is_proven) {
  Run run;
  try {
    run = perform_anywhere(job, timeout_seconds);
  } catch (const BadInput& refusal) {
    if (!input_is_proven) throw;
    run = without_result(job, RunStatus::crashed, refusal.what());
  }
  run.command = shell_command({program_path()}) + ' ' + shell_command(job.arguments());
  run.trial = job.trial;
  return run;
}

std::string program_path() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

std::string fingerprint_of(std::string_view text) {
  return fmt::format("{:012x}", std::hash<std::string_view>{}(text) >> 16);
}

}  // namespace gclab
