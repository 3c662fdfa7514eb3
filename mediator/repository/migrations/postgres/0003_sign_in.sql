CREATE TABLE mediator_passwords (
    agent  text COLLATE "C" PRIMARY KEY,
    hash   text NOT NULL,
    set_at bigint NOT NULL
);

CREATE TABLE mediator_tokens (
    digest     text COLLATE "C" PRIMARY KEY,
    agent      text NOT NULL,
    label      text NOT NULL,
    issued_at  bigint NOT NULL,
    expires_at bigint
);

-- `agent` is NULL for a person whom only an OpenID provider knows.
CREATE TABLE mediator_sign_ins (
    digest     text COLLATE "C" PRIMARY KEY,
    agent      text,
    started_at bigint NOT NULL,
    seen_at    bigint NOT NULL,
    proof      bytea NOT NULL
);

-- The agents in each node's configuration.
CREATE TABLE mediator_rosters (
    node       text COLLATE "C" PRIMARY KEY,
    agents     text NOT NULL,
    since      bigint NOT NULL,
    expires_at bigint NOT NULL
);
