#include <gclab/bench/findings.hpp>

#include <ostream>
#include <utility>

#include "analysis/findings/checks.hpp"
#include "system/text_table.hpp"

namespace gclab {

Diagnosis::Diagnosis() : history_(std::make_unique<findings::History>()) {}
Diagnosis::~Diagnosis() = default;

void Diagnosis::add(const Pause& pause) { history_->add(pause); }

std::vector<Finding> Diagnosis::findings(const Run& run) const {
  using namespace findings;
  std::vector<Finding> found;
  for (const auto check :
       {leak, thrashing, premature_promotion, explicit_collections, metadata_collections,
        slow_safepoints, unbalanced_workers, too_many_threads}) {
    if (std::optional<Finding> finding = check(run, *history_))
      found.push_back(std::move(*finding));
  }
  return found;
}

std::vector<Finding> diagnose(const Run& run) {
  if (run.diagnosis) return run.diagnosis->findings(run);
  Diagnosis diagnosis;
  for (const Pause& pause : run.pauses) diagnosis.add(pause);
  return diagnosis.findings(run);
}

void print_findings(std::ostream& out, std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    out << "\nFinding: " << finding.title << '\n';
    print_paragraph(out, "  ", finding.evidence);
    print_paragraph(out, "  ", finding.remedy);
  }
}

}  // namespace gclab
