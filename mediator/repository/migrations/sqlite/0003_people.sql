CREATE TABLE mediator_passwords (
    agent  TEXT PRIMARY KEY NOT NULL,
    hash   TEXT NOT NULL,
    set_at INTEGER NOT NULL
);

CREATE TABLE mediator_tokens (
    digest     TEXT PRIMARY KEY NOT NULL,
    agent      TEXT NOT NULL,
    label      TEXT NOT NULL,
    issued_at  INTEGER NOT NULL,
    expires_at INTEGER
);

-- `agent` is NULL for a person whom only an OpenID provider knows.
CREATE TABLE mediator_sign_ins (
    digest     TEXT PRIMARY KEY NOT NULL,
    agent      TEXT,
    started_at INTEGER NOT NULL,
    seen_at    INTEGER NOT NULL,
    proof      BLOB NOT NULL
);

-- The agents in each node's configuration.
CREATE TABLE mediator_rosters (
    node       TEXT PRIMARY KEY NOT NULL,
    agents     TEXT NOT NULL,
    since      INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);

ALTER TABLE mediator_activities ADD COLUMN subject TEXT;
ALTER TABLE mediator_activities ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mediator_activities ADD COLUMN holder TEXT;
CREATE INDEX mediator_activities_claimed ON mediator_activities (holder, assignee) WHERE is_open AND holder IS NOT NULL;

-- The activities whose place on the worklists the step has changed, with spaces between them.
ALTER TABLE mediator_history ADD COLUMN pids TEXT;

-- Earlier formats kept the starter only inside the state, and the server fills it in.
ALTER TABLE mediator_instances ADD COLUMN starter TEXT;
-- The wfid as it is searched, where that is not simply its ASCII letters in lower case.
ALTER TABLE mediator_instances ADD COLUMN folded_wfid TEXT;
CREATE INDEX mediator_instances_started ON mediator_instances (starter);

-- A file gets its digest once it has arrived, and stops expiring once an instance takes it.
-- AUTOINCREMENT keeps a late removal from meeting another file under the same id.
CREATE TABLE mediator_files (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    digest     TEXT,
    uploader   TEXT NOT NULL,
    size       INTEGER NOT NULL,
    expires_at INTEGER
);
CREATE UNIQUE INDEX mediator_files_digest ON mediator_files (digest);
CREATE INDEX mediator_files_expiring ON mediator_files (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX mediator_files_unused ON mediator_files (uploader, size) WHERE expires_at IS NOT NULL;

CREATE TABLE mediator_file_chunks (
    file  INTEGER NOT NULL,
    start INTEGER NOT NULL,
    body  BLOB NOT NULL,
    PRIMARY KEY (file, start)
);
