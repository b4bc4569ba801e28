#include "experiment/job.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iterator>
#include <stdexcept>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/support/machine.hpp>

#include "system/process.hpp"
#include "system/text_table.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

std::string as_file_name(std::string text) {
  constexpr std::size_t longest = 40;
  std::ranges::replace_if(
      text, [](unsigned char c) { return !std::isalnum(c); }, '-');
  return text.substr(0, longest);
}

// The command that makes this run, with logs and dumps of its own.
std::vector<std::string> run_words(const Job& job, const std::string& file_suffix) {
  Target target = job.target;
  target.flags = with_own_files(job.flags(), file_suffix);
  std::vector<std::string> words = target.command("run");
  words.insert(words.end(), {"--collector", job.collector});
  if (job.predicts_speed_up && job.trial.repetition == 1) words.emplace_back("--predict-speed-up");
  std::ranges::copy(job.simulation.words(), std::back_inserter(words));
  if (job.jvm) words.insert(words.end(), {"--java", job.jvm->words()});
  return words;
}

// All that is known of a run that left no result.
Run without_result(const Job& job, RunStatus status, const std::string& error) {
  Run run;
  run.flags = job.flags();
  run.runtime = job.jvm ? job.jvm->name() : "";
  run.status = status;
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

Run perform_with_gclab(const Job& job, std::vector<std::string> words) {
  words.front() = "/proc/self/exe";  // this very program, even if it is rebuilt
  words.insert(words.end(), {"--json=-", "--scenario-text=/dev/stdin"});
  if (!job.needs_pauses) words.emplace_back("--no-pauses");
  const ProcessResult process = run_process(
      words, job.timeout, job.target.source ? *job.target.source : std::string_view(""));
  const auto ended = [&](ExitStatus status) {
    return process.exit_status == static_cast<int>(status);
  };
  if (process.timed_out) {
    return without_result(job, RunStatus::timed_out, timeout_message(job.timeout.value_or(0)));
  }
  if (ended(ExitStatus::bad_input)) throw BadInput(last_message(process.errors));
  if (process.output.empty() || !(ended(ExitStatus::done) || ended(ExitStatus::out_of_memory) ||
                                  ended(ExitStatus::damaged))) {
    return without_result(
        job, ended(ExitStatus::damaged) ? RunStatus::damaged : RunStatus::crashed,
        process.exit_status ? last_message(process.errors) : process.describe_end());
  }
  Run run = parse_run(process.output, "the output of " + job.collector);
  if (!run.peak_resident_bytes) run.peak_resident_bytes = process.peak_resident_bytes;
  return run;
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

std::string Job::name() const {
  std::string name = as_file_name(std::filesystem::path(target.name).stem());
  name += '-' + as_file_name(trial.contender);
  if (trial.threads != 0) name += fmt::format("-t{}", trial.threads);
  if (trial.heap_bytes != 0) name += '-' + size_as_flag(trial.heap_bytes);
  return name;
}

Run perform(const Job& job, bool input_is_proven) {
  const std::string suffix =
      fmt::format("{}-{}-{}", job.name(), job.trial.repetition, unique_word());
  const std::vector<std::string> words = run_words(job, suffix);
  Run run;
  try {
    if (!job.cannot_run.empty()) {
      run = without_result(job, RunStatus::unsupported, job.cannot_run);
    } else if (job.jvm) {
      run = job.jvm->run(job.registry->collectors,
                         {job.collector, job.target.name, job.parameters, job.flags(),
                          job.default_heap_bytes, job.timeout, suffix});
    } else {
      run = perform_with_gclab(job, words);
    }
  } catch (const SystemRefusal& refusal) {
    run = without_result(job, RunStatus::crashed, refusal.what());
  } catch (const BadInput& refusal) {
    if (!input_is_proven) throw;
    run = without_result(job, RunStatus::crashed, refusal.what());
  }
  identify(run, job.target, job.parameters, shell_command(words));
  run.collector = job.collector;
  run.trial = job.trial;
  return run;
}

bool was_refused(const Run& run) {
  return run.status == RunStatus::crashed &&
         run.error.find("the system refused") != std::string::npos;
}

std::string job_command(const Job& job, const std::string& out_folder) {
  Target target = job.target;
  if (target.is_file()) target.name = std::filesystem::absolute(target.name);
  std::vector<std::string> words = target.command("compare");
  const auto add = [&words](const char* option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };

  const Trial& trial = job.trial;
  add("--collectors", trial.contender);
  if (job.jvm) add("--java", job.jvm->words());
  if (trial.threads != 0) add("--threads", std::to_string(trial.threads));
  std::ranges::copy(job.simulation.words(), std::back_inserter(words));
  if (trial.heap_multiple != 0) {
    add("--heaps", fmt::format("{}x", trial.heap_multiple));
    add("--min-heap", size_as_flag(job.minimum_heap_bytes));
  } else if (trial.heap_bytes != 0) {
    add("--heaps", size_as_flag(trial.heap_bytes));
  }
  if (job.timeout) add("--timeout", fmt::format("{}", *job.timeout));
  add("--out", std::filesystem::absolute(out_folder));
  add("--job", fmt::format("{}.{}", trial.position, trial.repetition));

  std::string command = shell_command(words);
  if (command.find('\n') != std::string::npos) {
    throw BadInput("a job must fit one line, but a path or flag holds a line break; rename it");
  }
  return command;
}

std::optional<std::size_t> bisect_heap(std::size_t guess, std::size_t limit,
                                       const std::function<bool(std::size_t)>& fits) {
  limit = round_down(limit, heap_grain_bytes);
  std::size_t too_small = 0;
  std::size_t enough = std::min(round_up(guess, heap_grain_bytes), limit);
  while (!fits(enough)) {
    if (enough == limit) return std::nullopt;
    too_small = enough;
    enough = std::min(2 * enough, limit);
  }
  while (enough - too_small > heap_grain_bytes) {
    const std::size_t middle = round_down((too_small + enough) / 2, heap_grain_bytes);
    (fits(middle) ? enough : too_small) = middle;
  }
  return enough;
}

std::size_t find_minimum_heap(Job job) {
  job.needs_pauses = false;
  if (!job.cannot_run.empty()) {
    throw BadInput(fmt::format("{} cannot run it: {}", job.collector, job.cannot_run));
  }
  StatusLine status;
  bool has_fitted = false;
  const auto fits = [&](std::size_t bytes) {
    status.show(fmt::format("Finding the minimum heap of {}: trying {}", job.target.name,
                            format_size(bytes)));
    job.trial.heap_bytes = bytes;
    Run run;
    try {
      run = perform(job);
    } catch (const BadInput&) {
      if (!has_fitted) throw;
      return false;  // the flags, good in a larger heap, do not go with this one
    }
    if (was_refused(run)) throw SystemRefusal(run.error);
    const bool is_verdict = run.status == RunStatus::done ||
                            run.status == RunStatus::out_of_memory ||
                            (run.status == RunStatus::timed_out && has_fitted);
    if (!is_verdict) throw std::runtime_error(fmt::format("{} failed: {}", run.command, run.error));
    has_fitted |= run.status == RunStatus::done;
    return run.status == RunStatus::done;
  };

  // Side tables and the system need room beside the heap.
  const std::size_t limit = std::min(available_memory_bytes() / 4 * 3, 31 * GB);
  const auto minimum = bisect_heap(job.default_heap_bytes.value_or(64 * MB), limit, fits);
  if (!minimum) {
    throw OutOfMemory(
        fmt::format("{} runs out of memory even in {}, the largest heap that this "
                    "machine allows",
                    job.target.name, format_size(limit)));
  }
  return *minimum;
}

}  // namespace gclab
