// The sentences with which the page opens.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/bench/experiment.hpp>

namespace gclab::report {

// How much the run paused, its worst stop, and how it ended. `name` is the subject.
std::string answer_for(const Run& run, const std::string& name);

// The verdicts that matter most.
std::vector<std::string> answers_for(const Comparison& comparison);

// Why the figures may be wrong: checksums that disagree, and logs that were understood in part.
std::vector<std::string> warnings_on(const Experiment& experiment, std::span<const Run> runs);

// Who ran out of memory or failed otherwise, and in which heaps. One run's own answer tells that.
std::vector<std::string> failures_in(const Experiment& experiment, std::span<const Run> runs);

}  // namespace gclab::report
