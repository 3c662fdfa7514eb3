// A plugin of the first version, which must load for good. A statement's answer is its first parameter.
#include "mediator_plugin.h"

#ifndef VERSION
#define VERSION 1
#endif
#ifndef FAMILY
#define FAMILY 0
#endif
#define TEXT(literal) {(const uint8_t *)literal, sizeof literal - 1}

static int handle;

static void succeed(MediatorConnection *connection, MediatorCompletion done) {
  MediatorReply reply = {.size = sizeof reply};
  done.complete(done.context, &reply);
}

static MediatorSource *open_source(const MediatorSettings *settings, MediatorCompletion done) {
  succeed(NULL, done);
  return (MediatorSource *)&handle;
}

static MediatorConnection *new_connection(MediatorSource *source, bool shared) { return (MediatorConnection *)&handle; }
static void close_source(MediatorSource *source) {}
static void cancel(MediatorConnection *connection) {}

// Without a parameter, the value ends beyond the text.
static void execute(MediatorConnection *connection, const MediatorRequest *request, MediatorCompletion done) {
  const MediatorStatement *statement = &request->statements[0];
  MediatorText text = statement->param_count ? statement->params[0].text : (MediatorText){0};
  uint32_t end = statement->param_count ? text.length : 1;
  MediatorColumn column = {.name = TEXT("echo"), .kind = MEDIATOR_KIND_TEXT};
  MediatorOutcome outcome = {.columns = &column, .column_count = 1, .row_count = 1, .text = text, .ends = &end};
  // A host that read past the reply's size would follow a wild pointer.
  struct {
    MediatorReply reply;
    uintptr_t beyond;
  } lent = {{.size = sizeof lent.reply, .outcomes = &outcome, .outcome_count = 1}, 1};
  done.complete(done.context, &lent.reply);
}

static void describe(MediatorConnection *connection, MediatorText name, MediatorCompletion done) {
  MediatorError error = {.size = sizeof error, .kind = MEDIATOR_ERROR_NO_SUCH_TABLE, .statement = -1, .message = name};
  MediatorReply reply = {.size = sizeof reply, .error = &error};
  done.complete(done.context, &reply);
}

const MediatorPlugin *mediator_plugin(void) {
  static const MediatorPlugin table = {
      .size = sizeof table,
      .version = VERSION,
      .capabilities = MEDIATOR_CAN_SQL | MEDIATOR_BLOCKS | FAMILY,
      .option_keys = TEXT("url"),
      .placeholder = TEXT("?"),
      .quote = TEXT("`"),
      .open = open_source,
      .close = close_source,
      .new_connection = new_connection,
      .connect = succeed,
      .cancel = cancel,
      .disconnect = succeed,
      .execute = execute,
      .fetch = succeed,
      .rollback = succeed,
      .describe = describe,
  };
  return &table;
}
