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
