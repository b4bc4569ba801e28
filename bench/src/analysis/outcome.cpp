#include "analysis/outcome.hpp"

#include <iostream>
#include <stdexcept>

#include "system/text_table.hpp"

namespace gclab {

void print_messages(std::span<const std::string> messages) {
  for (const std::string& message : messages) std::cerr << "gclab: " + printable(message) + '\n';
}

void require_equal_checksums(const Experiment& experiment) {
  if (experiment.checksum_conflicts.empty()) return;
  print_messages(experiment.checksum_conflicts);
  throw std::runtime_error(
      "the comparison is void, since a contender computed a wrong result; run it with --verify");
}

}  // namespace gclab
