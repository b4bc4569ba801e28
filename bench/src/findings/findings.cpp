#include <gclab/bench/findings.hpp>

#include <ostream>
#include <sstream>
#include <utility>

#include "findings/checks.hpp"

namespace gclab {
namespace {

void print_indented_paragraph(std::ostream& out, const std::string& text) {
  constexpr std::size_t width = 80;
  std::istringstream words(text);
  std::string line = " ";
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() > 1 && line.size() + 1 + word.size() > width) {
      out << std::exchange(line, " ") << '\n';
    }
  }
  out << line << '\n';
}

}  // namespace

std::vector<Finding> diagnose(const Run& run) {
  using namespace findings;
  std::vector<Finding> found;
  for (const auto check :
       {leak, thrashing, premature_promotion, explicit_collections, metadata_collections,
        slow_safepoints, unbalanced_workers, too_many_threads}) {
    if (std::optional<Finding> finding = check(run)) found.push_back(std::move(*finding));
  }
  return found;
}

void print_findings(std::ostream& out, std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    out << "\nFinding: " << finding.title << '\n';
    print_indented_paragraph(out, finding.evidence);
    print_indented_paragraph(out, finding.remedy);
  }
}

}  // namespace gclab
