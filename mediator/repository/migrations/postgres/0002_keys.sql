CREATE TABLE mediator_keys (
    name   text PRIMARY KEY,
    secret bytea NOT NULL
);
