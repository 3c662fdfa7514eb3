// A plugin with SQL and a page action: the library INNER, and the handler `run`, which executes its element's text.
#include <dlfcn.h>
#include <stdlib.h>

#include "mediator_plugin.h"

static MediatorPlugin table;

// The inner plugin blocks, so it is done with the request when it returns.
static void act(MediatorConnection *connection, const MediatorAction *action, MediatorCompletion done) {
  MediatorStatement statement = {.sql = action->text};
  MediatorRequest request = {.size = sizeof request, .scope = action->scope, .statements = &statement, .statement_count = 1};
  table.execute(connection, &request, done);
}

const MediatorPlugin *mediator_plugin(void) {
  void *inner = dlopen(getenv("INNER"), RTLD_NOW | RTLD_LOCAL);
  if (!inner) return NULL;
  table = *((const MediatorPlugin *(*)(void))dlsym(inner, "mediator_plugin"))();
  table.capabilities |= MEDIATOR_CAN_ACT;
  table.action_names = (MediatorText){(const uint8_t *)"run", 3};
  table.act = act;
  return &table;
}
