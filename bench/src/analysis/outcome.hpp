// What `compare` and `report` both say at the end.
#pragma once

#include <span>
#include <string>

#include <gclab/bench/experiment.hpp>

namespace gclab {

// Writes each to standard error, as a line of gclab's.
void print_messages(std::span<const std::string> messages);

// Throws if the runs of any work disagree on their checksum.
void require_equal_checksums(const Experiment& experiment);

}  // namespace gclab
