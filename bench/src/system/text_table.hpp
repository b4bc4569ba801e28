// Columns of text for a terminal.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

namespace gclab {

// The first column holds labels and is aligned left; the others are aligned right. Where the
// table would pass 100 columns, long labels take a line of their own.
class TextTable {
 public:
  // `remark` follows the last cell that is given, and belongs to no column.
  void add_row(std::vector<std::string> cells, std::string remark = "");
  void print(std::ostream& out) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<std::size_t> column_widths() const;

  std::vector<Row> rows_;
};

// `lead` and then `text`, whose further lines are indented as far.
void print_paragraph(std::ostream& out, const std::string& lead, const std::string& text);

// With control characters replaced, since names and messages come from files.
std::string printable(std::string text);

}  // namespace gclab
