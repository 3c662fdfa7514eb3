// A plugin without SQL. It keeps a number in memory, which `add` changes within a transaction and `total` reads.
// `raw` answers with its element's text, well-formed or not.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mediator_plugin.h"

#define TEXT(literal) {(const uint8_t *)literal, sizeof literal - 1}

struct MediatorSource {
  _Atomic long committed;
};

struct MediatorConnection {
  MediatorSource *source;
  long pending;
};

static void succeed(MediatorConnection *connection, MediatorCompletion done) {
  MediatorReply reply = {.size = sizeof reply};
  done.complete(done.context, &reply);
}

static MediatorSource *open_source(const MediatorSettings *settings, MediatorCompletion done) {
  succeed(NULL, done);
  return calloc(1, sizeof(MediatorSource));
}

static MediatorConnection *new_connection(MediatorSource *source, bool shared) {
  MediatorConnection *connection = calloc(1, sizeof *connection);
  if (connection) connection->source = source;
  return connection;
}

static void close_source(MediatorSource *source) { free(source); }
static void cancel(MediatorConnection *connection) {}

static void disconnect(MediatorConnection *connection, MediatorCompletion done) {
  free(connection);
  succeed(NULL, done);
}

static void rollback(MediatorConnection *connection, MediatorCompletion done) {
  connection->pending = 0;
  succeed(connection, done);
}

static void commit(MediatorConnection *connection, MediatorCompletion done) {
  connection->source->committed += connection->pending;
  rollback(connection, done);
}

static bool is(MediatorText text, const char *word) {
  return text.length == strlen(word) && memcmp(text.data, word, text.length) == 0;
}

static void act(MediatorConnection *connection, const MediatorAction *action, MediatorCompletion done) {
  MediatorError error = {.size = sizeof error, .kind = MEDIATOR_ERROR_READ_ONLY, .statement = -1,
                         .message = TEXT("add may not write")};
  MediatorOutcome outcome = {.text = action->text};
  MediatorReply reply = {.size = sizeof reply, .outcomes = &outcome, .outcome_count = 1};
  char total[48];
  if (is(action->handler, "add")) {
    if (action->may_write) connection->pending++;
    else reply.error = &error;
  }
  if (!is(action->handler, "raw")) {
    int length = snprintf(total, sizeof total, "<total>%ld</total>", connection->source->committed + connection->pending);
    outcome.text = (MediatorText){(const uint8_t *)total, length};
  }
  done.complete(done.context, &reply);
}

const MediatorPlugin *mediator_plugin(void) {
  static const MediatorPlugin table = {
      .size = sizeof table,
      .version = 1,
      .capabilities = MEDIATOR_CAN_ACT | MEDIATOR_CAN_TRANSACT | MEDIATOR_BLOCKS | MEDIATOR_ONE_WRITER,
      .option_keys = TEXT("url"),
      .open = open_source,
      .close = close_source,
      .new_connection = new_connection,
      .connect = succeed,
      .cancel = cancel,
      .disconnect = disconnect,
      .commit = commit,
      .rollback = rollback,
      .action_names = TEXT("add total raw"),
      .act = act,
  };
  return &table;
}
