#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include <gclab/bench/files.hpp>

#include "system/process.hpp"

namespace gclab {

// A test that uses the built program through a shell, in a folder of its own.
class InShell : public testing::Test {
 protected:
  InShell() { std::filesystem::create_symlink(GCLAB_PROGRAM, folder_ / "gclab"); }

  ProcessResult shell(const std::string& script) const {
    const std::string enter = shell_command({"cd", folder_.path()}) + " && PATH=$PWD:$PATH\n";
    return run_process({"bash", "-c", enter + script}, 120);
  }

  void save(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name) << text;
  }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  TemporaryFolder folder_;
};

}  // namespace gclab
