// Which gclab this is.
#include "system/process.hpp"

namespace gclab {

std::string version() { return GCLAB_VERSION; }

std::string build_description() {
  std::string text = GCLAB_BUILD;
#ifdef __AVX2__
  text += ", AVX2";
#endif
#ifdef GCLAB_CHECKED
  text += ", checked";
#endif
#ifdef __SANITIZE_ADDRESS__
  text += ", AddressSanitizer";
#endif
#ifdef __SANITIZE_THREAD__
  text += ", ThreadSanitizer";
#endif
  return text;
}

}  // namespace gclab
