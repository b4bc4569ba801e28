#include <gclab/bench/html_report.hpp>

#include <ostream>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>

#include <gclab/heap/errors.hpp>

#include "output/report/page_data.hpp"

namespace gclab {
namespace embedded {
extern const std::string_view page_html;
extern const std::string_view page_style;
extern const std::string_view page_scripts;
}  // namespace embedded

void write_html_report(std::ostream& out, std::span<const Run> runs,
                       std::span<const std::string> notes) {
  if (runs.empty()) throw BadInput("there are no runs to report");
  std::string_view rest = embedded::page_html;
  const auto fill = [&](std::string_view marker, std::string_view text) {
    const std::size_t at = rest.find(marker);
    out << rest.substr(0, at) << text;
    rest.remove_prefix(at + marker.size());
  };
  fill("@STYLE@", embedded::page_style);
  const std::string data = report::text_of(report::page_data(runs, notes));
  fill("@DATA@", boost::replace_all_copy(data, "<", "\\u003c"));  // so no text closes the script
  fill("@SCRIPTS@", embedded::page_scripts);
  out << rest;
}

}  // namespace gclab
