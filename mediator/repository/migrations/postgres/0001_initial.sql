CREATE TABLE mediator_repository (
    id     text PRIMARY KEY,
    format bigint NOT NULL
);

CREATE TABLE mediator_definitions (
    version text PRIMARY KEY,
    body    bytea NOT NULL
);

-- Keys are compared as bytes ("C"): it is faster, and no change of the system's locales can break an index.
CREATE TABLE mediator_instances (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    wftype      text COLLATE "C" NOT NULL,
    wfid        text COLLATE "C" NOT NULL,
    definition  text NOT NULL,
    revision    bigint NOT NULL,
    status      text NOT NULL,
    wake_at     bigint,
    hold_since  bigint,
    hold_token  text,
    hold_marked boolean,
    hold_body   bytea,
    state       bytea NOT NULL
);
CREATE UNIQUE INDEX mediator_instances_name ON mediator_instances (wftype, wfid);
CREATE INDEX mediator_instances_waking ON mediator_instances (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX mediator_instances_held ON mediator_instances (hold_since) WHERE hold_since IS NOT NULL;

CREATE TABLE mediator_parts (
    instance bigint NOT NULL,
    key      text COLLATE "C" NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (instance, key)
);

-- A closed activity without a performer was withdrawn.
CREATE TABLE mediator_activities (
    instance  bigint NOT NULL,
    pid       bigint NOT NULL,
    name      text NOT NULL,
    assignee  text COLLATE "C" NOT NULL,
    excluded  text NOT NULL,
    opened_at bigint NOT NULL,
    due_at    bigint,
    is_open   boolean NOT NULL,
    performer text,
    digest    text,
    answer    bytea,
    PRIMARY KEY (instance, pid)
);
CREATE INDEX mediator_activities_open ON mediator_activities (assignee, opened_at, instance, pid) WHERE is_open;

CREATE TABLE mediator_incidents (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    instance  bigint NOT NULL,
    branch    bigint NOT NULL,
    exception text NOT NULL,
    message   text NOT NULL,
    place     text NOT NULL,
    raised_at bigint NOT NULL
);
CREATE UNIQUE INDEX mediator_incidents_branch ON mediator_incidents (instance, branch);
CREATE INDEX mediator_incidents_instance ON mediator_incidents (instance, id);

-- Keyed in order of writing, so the newest step is the last row.
CREATE TABLE mediator_history (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    instance bigint NOT NULL,
    revision bigint NOT NULL,
    at       bigint NOT NULL,
    body     bytea NOT NULL
);
CREATE UNIQUE INDEX mediator_history_step ON mediator_history (instance, revision);
