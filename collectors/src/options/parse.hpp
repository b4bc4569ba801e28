// What the registry needs of the parser.
#pragma once

#include <string_view>

#include <gclab/collectors/options/flags.hpp>

namespace gclab::flags {

ParsedFlags parse(Collectors collectors, const std::vector<std::string>& arguments,
                  const FlagDefaults& defaults);

// Under a collector that is not among `collectors`, an unknown -XX flag is no error yet.
Options parse_deferring(Collectors collectors, std::string_view flags);

// Does for options.deferred_flags, if there are any, what parsing had to leave undone.
void read_deferred_flags(Collectors collectors, Options& options);

// Throws BadInput if the entry declares a flag that could not be used beside `others`.
void check_entry(Collectors others, const CollectorEntry& entry);

}  // namespace gclab::flags
