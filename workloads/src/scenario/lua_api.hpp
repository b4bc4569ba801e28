// Lua's API, with the linkage that the library has. <lua.hpp> is only for a Lua built as C. One
// built as C++ may have mangled names, as on Debian 13, and its own headers know whether it does.
#pragma once

#ifdef GCLAB_LUA_BUILT_AS_CXX
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#else
#include <lua.hpp>
#endif
