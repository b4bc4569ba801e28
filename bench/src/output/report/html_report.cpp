#include <gclab/bench/html_report.hpp>

#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>

#include "output/report/page_data.hpp"
#include "system/process.hpp"

namespace gclab {
namespace embedded {
extern const std::string_view page_html;
extern const std::string_view page_style;
extern const std::string_view page_script;
extern const std::string_view export_script;
}  // namespace embedded

void write_html_report(std::ostream& out, std::span<const Run> runs,
                       std::span<const std::string> notes) {
  const std::string data = report::text_of(report::page_data(runs, notes));
  std::string_view rest = embedded::page_html;
  const auto fill = [&](std::string_view marker, std::string_view text) {
    const std::size_t at = rest.find(marker);
    out << rest.substr(0, at) << text;
    rest.remove_prefix(at + marker.size());
  };
  fill("@STYLE@", embedded::page_style);
  fill("@DATA@", boost::replace_all_copy(data, "<", "\\u003c"));  // so no text closes the script
  fill("@SCRIPTS@", embedded::page_script);
  out << rest;
}

std::map<std::string, std::string> figure_files(std::span<const Run> runs) {
  const std::string data = report::text_of(report::page_data(runs, {}));
  const std::string program = "globalThis.report = " + report::text_of(data) + ";\n";
  const ProcessResult node =
      run_process({"node", "-"}, {}, program + std::string(embedded::export_script));
  if (node.exit_status == not_started_status) {
    throw std::runtime_error(
        "figures are drawn by Node.js, and there is no 'node' on PATH; install the package nodejs");
  }
  if (node.exit_status != 0)
    throw std::runtime_error("cannot draw the figures: node " + node.describe_end());
  std::map<std::string, std::string> files;
  std::istringstream lines(node.output);
  for (std::string line; std::getline(lines, line);) {
    files.insert(report::Json::parse(line).get<std::pair<std::string, std::string>>());
  }
  return files;
}

}  // namespace gclab
