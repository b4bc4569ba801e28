#include "experiment/job_list.hpp"

#include <filesystem>
#include <limits>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>

#include "system/shell.hpp"
#include "system/values.hpp"

namespace gclab {

JobNumber parse_job_number(const std::string& text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string::npos)
    throw BadInput(fmt::format("'{}' is not CELL.RUN, as in 0.1", text));
  constexpr int most = std::numeric_limits<int>::max();
  return {static_cast<unsigned>(parse_integer(text.substr(0, dot), 0, most)),
          static_cast<unsigned>(parse_integer(text.substr(dot + 1), 1, most))};
}

std::string job_command(const Job& job, const std::string& out_folder,
                        std::optional<double> timeout_seconds) {
  Target target = job.target;
  if (target.is_scenario()) target.name = std::filesystem::absolute(target.name);
  std::vector<std::string> words = target.words();
  words.insert(words.begin(), {program_path(), "compare"});
  const auto add = [&words](const char* option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };

  const Trial& trial = job.trial;
  add("--collectors", trial.contender);
  if (job.jvm) add("--java", job.jvm->words());
  if (trial.threads != 0) add("--threads", std::to_string(trial.threads));
  if (trial.heap_multiple != 0) {
    add("--heaps", fmt::format("{}x", trial.heap_multiple));
    add("--min-heap", size_as_flag(job.minimum_heap_bytes));
  } else if (trial.heap_bytes != 0) {
    add("--heaps", size_as_flag(trial.heap_bytes));
  }
  if (timeout_seconds) add("--timeout", fmt::format("{}", *timeout_seconds));
  add("--out", std::filesystem::absolute(out_folder));
  add("--job", fmt::format("{}.{}", trial.position, trial.repetition));

  std::string command = shell_command(words);
  if (command.find('\n') != std::string::npos) {
    throw BadInput("a job must fit one line, but a path or flag holds a line break; rename it");
  }
  return command;
}

}  // namespace gclab
