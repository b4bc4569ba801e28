// Runs from stored results and from GC logs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>
#include <gclab/bench/run.hpp>

namespace gclab {

struct Inputs {
  std::vector<Run> runs;
  std::vector<std::string> paths;  // of each run
  std::vector<std::string> notes;  // sentences on what was skipped
};

struct InputFile {
  std::string path;          // "-" is standard input
  bool from_folder = false;  // then it is skipped, with a note, if it is neither result nor log
};

// The files themselves and, at any depth of the folders, results, logs and archives; each once.
// Throws BadInput for a path that does not exist, or a folder that has none.
std::vector<InputFile> find_inputs(const std::vector<std::string>& paths);

// A digest is enough to analyse a run, and takes a small part of the time and memory. Logs, pipes
// and very long results keep their pauses either way.
enum class Keep : std::uint8_t { pauses, digests };

// Results come first, then logs; the rotated files of one JVM make one run.
// Throws BadInput for the first file that is damaged, or if there is no run at all.
Inputs read_inputs(const std::vector<InputFile>& files, Keep keep = Keep::pauses);

// Gives each cell's typical run its pauses back, for findings and charts.
void restore_typical_runs(Inputs& inputs, const Experiment& experiment);

}  // namespace gclab
