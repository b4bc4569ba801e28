// The report: one HTML page that holds its data, its style and its scripts, and needs no network.
#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include <gclab/bench/run.hpp>

namespace gclab {

// Of one run, of several runs and logs side by side, or of an experiment's runs.
// `notes` are sentences to show with it, such as a GcLog's.
void write_html_report(std::ostream& out, std::span<const Run> runs,
                       std::span<const std::string> notes = {});

}  // namespace gclab
