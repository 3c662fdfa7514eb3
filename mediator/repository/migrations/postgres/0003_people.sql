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

ALTER TABLE mediator_activities ADD COLUMN subject text;
ALTER TABLE mediator_activities ADD COLUMN priority bigint NOT NULL DEFAULT 0;
ALTER TABLE mediator_activities ADD COLUMN holder text COLLATE "C";
CREATE INDEX mediator_activities_claimed ON mediator_activities (holder, assignee) WHERE is_open AND holder IS NOT NULL;

-- The activities whose place on the worklists the step has changed, with spaces between them.
ALTER TABLE mediator_history ADD COLUMN pids text;

-- Earlier formats kept the starter only inside the state, and the server fills it in.
ALTER TABLE mediator_instances ADD COLUMN starter text COLLATE "C";
-- The wfid as it is searched, where that is not simply its ASCII letters in lower case.
ALTER TABLE mediator_instances ADD COLUMN folded_wfid text COLLATE "C";
CREATE INDEX mediator_instances_started ON mediator_instances (starter, id);

-- A file gets its digest once it has arrived, and stops expiring once an instance takes it.
CREATE TABLE mediator_files (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest     text COLLATE "C",
    uploader   text COLLATE "C" NOT NULL,
    size       bigint NOT NULL,
    expires_at bigint
);
CREATE UNIQUE INDEX mediator_files_digest ON mediator_files (digest);
CREATE INDEX mediator_files_expiring ON mediator_files (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX mediator_files_unused ON mediator_files (uploader, size) WHERE expires_at IS NOT NULL;

CREATE TABLE mediator_file_chunks (
    file  bigint NOT NULL,
    start bigint NOT NULL,
    body  bytea NOT NULL,
    PRIMARY KEY (file, start)
);
-- Most attachments are compressed already.
ALTER TABLE mediator_file_chunks ALTER COLUMN body SET STORAGE EXTERNAL;
