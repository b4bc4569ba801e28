// The commands of the gclab program. program.cpp lists them in the order of --help.
#pragma once

#include <memory>

#include "cli/command.hpp"

namespace gclab {

std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_min_heap_command();
std::unique_ptr<Command> make_list_command();

}  // namespace gclab
