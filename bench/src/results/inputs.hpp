// Runs from stored results and from GC logs.
#pragma once

#include <string>
#include <vector>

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

// The files themselves and, at any depth of the folders, *.json, *.log and *.log.N; each once.
// Throws BadInput for a path that does not exist, or a folder that has none.
std::vector<InputFile> find_inputs(const std::vector<std::string>& paths);

// Throws BadInput for the first file that is damaged, or if there is no run at all.
Inputs read_inputs(const std::vector<InputFile>& files);

}  // namespace gclab
