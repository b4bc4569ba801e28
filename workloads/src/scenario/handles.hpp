// A script holds an object through a handle: a Lua userdata with a Global in it. An object has at
// most one handle, so scripts may compare objects and use them as table keys.
#pragma once

#include <gclab/heap/mutator.hpp>

#include "scenario/lua_api.hpp"

namespace gclab {

class Handles {
 public:
  // Pushes the handles' metatable, for the caller to add methods to.
  static void push_metatable(lua_State* lua);

  // Pushes a handle that holds nothing yet. That may raise an error, so it comes before the object.
  static Global<void>& push_empty(lua_State* lua);

  static bool is_handle(lua_State* lua, int index);
  // Raises an error unless the value at `index` is a handle that still holds its object.
  static Ref<void> object_at(lua_State* lua, int index, const Mutator<>& mutator);
  // Lets go of the object of the first argument.
  static int release(lua_State* lua);

  // The handle at `index` holds `object`, which the script is about to store in the heap.
  void remember(lua_State* lua, int index, Ref<void> object, const Mutator<>& mutator);
  // Pushes the handle of an object that the script has loaded from the heap.
  void push(lua_State* lua, Ref<void> object, Mutator<>& mutator);
  void note_that_objects_move() { addresses_are_stale_ = true; }

 private:
  void push_index(lua_State* lua, const Mutator<>& mutator);

  bool addresses_are_stale_ = false;
};

}  // namespace gclab
