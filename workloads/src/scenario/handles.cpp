#include "scenario/handles.hpp"

#include <new>
#include <utility>

namespace gclab {
namespace {

using Handle = Global<void>;  // null once released

constexpr const char* handle_type = "object";
constexpr const char* index_name = "handles by address";

Ref<void> held_by(lua_State* lua, int index, const Mutator<>& mutator) {
  const auto* handle = static_cast<Handle*>(lua_touserdata(lua, index));
  return handle != nullptr ? handle->get(mutator) : nullptr;
}

// These two work on the table on top of the stack.

void make_values_weak(lua_State* lua) {
  lua_newtable(lua);
  lua_pushliteral(lua, "v");
  lua_setfield(lua, -2, "__mode");
  lua_setmetatable(lua, -2);
}

// All old addresses go before any new one is entered, since one object may take another's place.
void follow_moved_objects(lua_State* lua, const Mutator<>& mutator) {
  const int index = lua_gettop(lua);
  const int moved = index + 1;
  lua_newtable(lua);
  lua_Integer count = 0;
  for (lua_pushnil(lua); lua_next(lua, index) != 0;) {
    const void* address = lua_touserdata(lua, -2);
    if (held_by(lua, -1, mutator).object() == address) {
      lua_pop(lua, 1);
      continue;
    }
    lua_rawseti(lua, moved, ++count);
    lua_pushnil(lua);
    lua_rawsetp(lua, index, address);
  }
  for (; count > 0; --count) {
    lua_rawgeti(lua, moved, count);
    lua_rawsetp(lua, index, held_by(lua, -1, mutator).object());
  }
  lua_pop(lua, 1);
}

}  // namespace

void Handles::push_metatable(lua_State* lua) {
  luaL_newmetatable(lua, handle_type);
  lua_pushcfunction(lua, release);
  lua_setfield(lua, -2, "__gc");
  lua_pushboolean(lua, 0);
  lua_setfield(lua, -2, "__metatable");  // so that no script can change it
}

Handle& Handles::push_empty(lua_State* lua) {
  auto* handle = new (lua_newuserdatauv(lua, sizeof(Handle), 0)) Handle;
  luaL_setmetatable(lua, handle_type);
  return *handle;
}

bool Handles::is_handle(lua_State* lua, int index) {
  return luaL_testudata(lua, index, handle_type) != nullptr;
}

Ref<void> Handles::object_at(lua_State* lua, int index, const Mutator<>& mutator) {
  luaL_checkudata(lua, index, handle_type);
  const Ref<void> object = held_by(lua, index, mutator);
  if (!object) luaL_error(lua, "the object has been released");
  return object;
}

int Handles::release(lua_State* lua) {
  *static_cast<Handle*>(luaL_checkudata(lua, 1, handle_type)) = {};
  return 0;
}

void Handles::remember(lua_State* lua, int index, Ref<void> object, const Mutator<>& mutator) {
  lua_pushvalue(lua, index);
  push_index(lua, mutator);
  lua_insert(lua, -2);
  lua_rawsetp(lua, -2, object.object());
  lua_pop(lua, 1);
}

void Handles::push(lua_State* lua, Ref<void> object, Mutator<>& mutator) {
  push_index(lua, mutator);
  lua_rawgetp(lua, -1, object.object());
  if (held_by(lua, -1, mutator)) return;
  push_empty(lua).set(mutator, object);
  remember(lua, -1, object, mutator);
}

// The index has the handles of the objects that were stored in the heap, since only those can be
// reached a second way. It keeps none of them alive.
void Handles::push_index(lua_State* lua, const Mutator<>& mutator) {
  if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, index_name) == 0) make_values_weak(lua);
  if (std::exchange(addresses_are_stale_, false)) follow_moved_objects(lua, mutator);
}

}  // namespace gclab
