// The report: one HTML page that holds its data, its style and its scripts, and needs no network.
#pragma once

#include <iosfwd>
#include <map>
#include <span>
#include <string>

#include <gclab/bench/run.hpp>

namespace gclab {

// Of one run, of several runs and logs side by side, or of an experiment's runs.
// `notes` are sentences to show with it, such as a GcLog's.
void write_html_report(std::ostream& out, std::span<const Run> runs,
                       std::span<const std::string> notes = {});

// Each of that page's charts as an SVG figure, and its data as CSV: the files' text by their
// relative paths. Node.js draws them; without it, this throws.
std::map<std::string, std::string> figure_files(std::span<const Run> runs);

}  // namespace gclab
