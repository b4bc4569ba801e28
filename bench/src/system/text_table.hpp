// Text for a terminal: tables, paragraphs, messages and a status line.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <span>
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

// Writes each to standard error, as a line of gclab's.
void print_messages(std::span<const std::string> messages);

// On standard error. On a terminal it is redrawn in place and erased at the end. Elsewhere, as in a
// job's log, it is a plain line every ten seconds at most.
class StatusLine {
 public:
  StatusLine() = default;
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  bool on_terminal() const { return on_terminal_; }
  void show(const std::string& text);

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace gclab
