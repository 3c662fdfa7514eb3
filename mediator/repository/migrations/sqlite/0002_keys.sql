CREATE TABLE mediator_keys (
    name   TEXT PRIMARY KEY NOT NULL,
    secret BLOB NOT NULL
);
