#include <gclab/bench/findings.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "analysis/findings/checks.hpp"
#include "system/text_table.hpp"

namespace gclab {
namespace findings {
namespace {

// The gravest first.
std::vector<Symptom> symptoms_of(const Profile& profile) {
  std::vector<Symptom> found;
  const auto run = [&](std::initializer_list<std::optional<Symptom> (*)(const Profile&)> checks) {
    for (const auto check : checks) {
      if (std::optional<Symptom> symptom = check(profile)) found.push_back(std::move(*symptom));
    }
  };
  run({out_of_memory, leak, thrashing});
  std::ranges::move(collector_troubles(profile), std::back_inserter(found));
  run({heap_growth, small_young, premature_promotion});
  for (const auto check : {tight_heap, low_throughput}) {  // unless an earlier finding explains it
    if (std::ranges::count(found, Need::nothing, &Symptom::need) == std::ssize(found)) run({check});
  }
  run({explicit_collections, diagnostic_collections, metadata_collections, code_cache_collections,
       starved, long_pauses, slow_safepoints, unbalanced_workers, too_many_threads});
  return found;
}

void add_sizes(std::vector<Symptom>& symptoms, const Profile& profile) {
  // A larger heap leaves less memory outside it, and frees what its objects hold there later.
  if (profile.exhausted != Exhausted::nothing && profile.exhausted != Exhausted::heap) {
    std::erase_if(symptoms, [](const Symptom& symptom) {
      return symptom.need == Need::larger_young || symptom.need == Need::larger_start;
    });
    return;
  }
  std::vector<Need> needs(symptoms.size());
  std::ranges::transform(symptoms, needs.begin(), &Symptom::need);
  Sizing sizing = size_heap(profile, needs);
  for (auto& [finding, need] : symptoms) {
    if (need == Need::nothing || sizing.flags.empty()) continue;
    finding.flags.insert(finding.flags.begin(), sizing.flags.begin(), sizing.flags.end());
    if (!sizing.reasoning.empty()) finding.remedy += ' ' + std::exchange(sizing.reasoning, {});
  }
}

}  // namespace
}  // namespace findings

Diagnosis::Diagnosis() : history_(std::make_unique<findings::History>()) {}
Diagnosis::~Diagnosis() = default;

void Diagnosis::add(const Pause& pause) { history_->add(pause); }

std::vector<Finding> Diagnosis::findings(const Run& run) const {
  // A heap dump, the one file that takes these counts, has no program to advise.
  if (!run.source_hash.empty() && run.parameters.contains("full")) return {};
  const findings::Profile profile(run, *history_);
  std::vector<findings::Symptom> symptoms = findings::symptoms_of(profile);
  findings::add_sizes(symptoms, profile);
  std::vector<Finding> found(symptoms.size());
  std::ranges::transform(symptoms, found.begin(), &findings::Symptom::finding);
  return found;
}

std::vector<Finding> diagnose(const Run& run) {
  if (run.diagnosis) return run.diagnosis->findings(run);
  Diagnosis diagnosis;
  for (const Pause& pause : run.pauses) diagnosis.add(pause);
  return diagnosis.findings(run);
}

std::vector<std::string> advised_flags(std::span<const Finding> findings) {
  std::vector<std::string> flags;
  for (const Finding& finding : findings) {
    for (const std::string& flag : finding.flags) {
      if (std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

void print_findings(std::ostream& out, std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    out << "\nFinding: " << finding.title << " [" << finding.id << "]\n";
    print_paragraph(out, "  ", printable(finding.evidence));
    print_paragraph(out, "  ", finding.remedy);
  }
  if (const std::vector<std::string> flags = advised_flags(findings); !flags.empty()) {
    out << fmt::format("\nFlags to add, after the others:\n  {}\n", fmt::join(flags, " "));
  }
  const auto may_lower_maximum = [](const Finding& finding) {
    return finding.remedy.ends_with(findings::unknown_maximum);
  };
  if (std::ranges::any_of(findings, may_lower_maximum)) out << findings::unknown_maximum << '\n';
}

}  // namespace gclab
