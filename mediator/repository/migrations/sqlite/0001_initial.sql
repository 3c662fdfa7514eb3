CREATE TABLE mediator_repository (
    id     TEXT PRIMARY KEY NOT NULL,
    format INTEGER NOT NULL
);

CREATE TABLE mediator_definitions (
    version TEXT PRIMARY KEY NOT NULL,
    body    BLOB NOT NULL
);

-- The large columns come last, so that reading the others never follows overflow pages.
CREATE TABLE mediator_instances (
    id          INTEGER PRIMARY KEY,
    wftype      TEXT NOT NULL,
    wfid        TEXT NOT NULL,
    definition  TEXT NOT NULL,
    revision    INTEGER NOT NULL,
    status      TEXT NOT NULL,
    wake_at     INTEGER,
    hold_since  INTEGER,
    hold_token  TEXT,
    hold_marked INTEGER,
    hold_body   BLOB,
    state       BLOB NOT NULL
);
CREATE UNIQUE INDEX mediator_instances_name ON mediator_instances (wftype, wfid);
CREATE INDEX mediator_instances_waking ON mediator_instances (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX mediator_instances_held ON mediator_instances (hold_since) WHERE hold_since IS NOT NULL;

CREATE TABLE mediator_parts (
    instance INTEGER NOT NULL,
    key      TEXT NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (instance, key)
);

-- A closed activity without a performer was withdrawn.
CREATE TABLE mediator_activities (
    instance  INTEGER NOT NULL,
    pid       INTEGER NOT NULL,
    name      TEXT NOT NULL,
    assignee  TEXT NOT NULL,
    excluded  TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    due_at    INTEGER,
    is_open   INTEGER NOT NULL,
    performer TEXT,
    digest    TEXT,
    answer    BLOB,
    PRIMARY KEY (instance, pid)
) WITHOUT ROWID;
CREATE INDEX mediator_activities_open ON mediator_activities (assignee, opened_at, instance, pid) WHERE is_open;

-- AUTOINCREMENT keeps the id of a deleted incident from coming back.
CREATE TABLE mediator_incidents (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    instance  INTEGER NOT NULL,
    branch    INTEGER NOT NULL,
    exception TEXT NOT NULL,
    message   TEXT NOT NULL,
    place     TEXT NOT NULL,
    raised_at INTEGER NOT NULL
);
CREATE UNIQUE INDEX mediator_incidents_branch ON mediator_incidents (instance, branch);
CREATE INDEX mediator_incidents_instance ON mediator_incidents (instance, id);

-- Keyed in order of writing: bodies are appended, and the newest step is the last row.
CREATE TABLE mediator_history (
    id       INTEGER PRIMARY KEY,
    instance INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    body     BLOB NOT NULL
);
CREATE UNIQUE INDEX mediator_history_step ON mediator_history (instance, revision);
