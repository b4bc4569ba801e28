// A command of the gclab program: it declares its syntax, and is then executed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace gclab {

struct Registry;

enum class ExitStatus : std::uint8_t { done, failed, bad_input, out_of_memory, damaged };

// Receives one word of the command line. It refuses the word by throwing BadInput, whose message
// is shown after the name of the option.
using Accept = std::function<void(const std::string&)>;

inline Accept store_in(std::string& text) {
  return [&text](const std::string& word) { text = word; };
}
inline Accept append_to(std::vector<std::string>& list) {
  return [&list](const std::string& word) { list.push_back(word); };
}

struct Syntax {
  enum class Count : std::uint8_t { one, at_most_one, any, at_least_one };

  struct Operand {
    std::string name;  // "TARGET"
    std::string help;
    Accept accept;
    Count count = Count::one;
  };
  struct Option {
    std::string name;   // "--json"
    std::string value;  // "FILE"
    std::string help;
    Accept accept;
    bool repeatable = false;
  };
  struct Switch {
    std::string name;  // "--explain"
    std::string help;
    bool* given = nullptr;  // if null, the switch joins the JVM flags
  };

  std::string name;
  std::string summary;
  std::vector<std::string> examples;  // whole command lines
  std::vector<Operand> operands;
  std::vector<Option> options;
  std::vector<Switch> switches;
  std::vector<std::string>* jvm_flags = nullptr;  // gets them in order, with @files read; or none
};

class Command {
 public:
  virtual ~Command() = default;

  // The syntax stores what it is given in this command.
  virtual Syntax syntax() = 0;

  // The exceptions of errors.hpp become their exit statuses, and any other becomes `failed`.
  virtual ExitStatus execute(const Registry& registry) = 0;
};

}  // namespace gclab
