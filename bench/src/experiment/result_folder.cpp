#include "experiment/result_folder.hpp"

#include <algorithm>
#include <ostream>
#include <set>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/bench/run_json.hpp>
#include <gclab/collectors/options/flags.hpp>

#include "system/process.hpp"
#include "system/values.hpp"

namespace gclab {
namespace {

namespace fs = std::filesystem;

// The path of a result without its repetition, which is the same for all of a cell.
std::string cell_of(const std::string& result) { return result.substr(0, result.rfind('-')); }

}  // namespace

ResultFolder::ResultFolder(const std::string& path)
    : folder_(path), machine_(describe(this_machine())) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) {
    throw BadInput(fmt::format("cannot create the folder '{}': {}; choose another with --out", path,
                               error.message()));
  }
  check_writable(folder_ / "result");
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() == ".json") earlier_results_.push_back(file.path());
  }
}

std::string ResultFolder::stem_of(const Job& job) const {
  const Trial& trial = job.trial;
  const std::string identity =
      fmt::format("{} {} {} {} {} {} {} {} {}", machine_, trial.fingerprint, job.target.name,
                  shell_command(trial.setting), trial.contender, job.jvm ? job.jvm->name() : "",
                  trial.threads, trial.heap_bytes, trial.heap_multiple);
  return folder_ /
         (job.name() + '-' + fingerprint_of(identity + shell_command(job.simulation.words())));
}

std::string ResultFolder::path_of(const Job& job) const {
  return fmt::format("{}-{}.json", stem_of(job), job.trial.repetition);
}

bool ResultFolder::has_result(const Job& job) const {
  const std::string path = path_of(job);
  if (!fs::exists(path)) return false;
  try {
    const Run run = parse_digest(read_file(path), path);
    if (was_refused(run)) return false;
    return run.status != RunStatus::timed_out ||
           (job.timeout && run.error == timeout_message(*job.timeout));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}; delete it to have it run again", error.what()));
  }
}

std::size_t ResultFolder::minimum_heap(const Job& job) const {
  std::string path = stem_of(job) + ".min-heap";
  // A time limit counts slow heaps as too small, so what it finds holds under that limit alone.
  if (job.timeout && !fs::exists(path)) path = with_suffix(path, fmt::format("{}s", *job.timeout));
  if (!fs::exists(path)) {
    const std::size_t found = find_minimum_heap(job);
    write_file(path, [found](std::ostream& out) { out << size_as_flag(found) << '\n'; });
  }
  const std::string text = read_file(path);
  const std::size_t bytes = parse_size(text.substr(0, text.find_first_of("\r\n"))).value_or(0);
  if (bytes == 0)
    throw BadInput(fmt::format("'{}' holds no size; delete it to search again", path));
  return bytes;
}

std::string ResultFolder::report_path(const std::vector<Job>& jobs) const {
  std::set<std::string> cells;
  for (const Job& job : jobs) cells.insert(stem_of(job));
  const auto is_ours = [&](const std::string& result) { return cells.contains(cell_of(result)); };
  const fs::path usual = folder_ / "report.html";
  if (create_new_file(usual) ||
      (!earlier_results_.empty() && std::ranges::all_of(earlier_results_, is_ours))) {
    return usual;
  }
  std::string identity;
  for (const std::string& cell : cells) identity += fs::path(cell).filename();
  return folder_ / fmt::format("report-{}.html", fingerprint_of(identity));
}

}  // namespace gclab
