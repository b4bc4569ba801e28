// The flags in what people paste: java command lines, variables such as JAVA_OPTS, and
// Elasticsearch's jvm.options. Nothing is run, and the environment is not read.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "options/quoting.hpp"

namespace gclab::flags {

struct PastedFlags {
  Words words;              // what was not understood is among them, for the parser to refuse
  bool recognised = false;  // as one of the forms above
};

// Throws BadInput if variables expand past the limit.
PastedFlags read_start_script(std::string_view text, Quoting quoting);

// The flags among the words that follow `java`. They end at the main class, -jar or --module.
Words launcher_flags(std::span<const std::string> words);

}  // namespace gclab::flags
