//! The tables, as both folders of `migrations/` create them.

use diesel::{allow_tables_to_appear_in_same_query, table};

table! {
    #[sql_name = "mediator_repository"]
    repository {
        id -> Text,
        format -> BigInt,
    }
}

table! {
    #[sql_name = "mediator_files"]
    files {
        id -> BigInt,
        digest -> Nullable<Text>,
        uploader -> Text,
        size -> BigInt,
        expires_at -> Nullable<BigInt>,
    }
}

table! {
    #[sql_name = "mediator_file_chunks"]
    file_chunks (file, start) {
        file -> BigInt,
        start -> BigInt,
        body -> Binary,
    }
}

table! {
    #[sql_name = "mediator_definitions"]
    definitions (version) {
        version -> Text,
        body -> Binary,
    }
}

table! {
    #[sql_name = "mediator_instances"]
    instances {
        id -> BigInt,
        wftype -> Text,
        wfid -> Text,
        definition -> Text,
        revision -> BigInt,
        status -> Text,
        wake_at -> Nullable<BigInt>,
        hold_since -> Nullable<BigInt>,
        hold_token -> Nullable<Text>,
        hold_marked -> Nullable<Bool>,
        hold_body -> Nullable<Binary>,
        state -> Binary,
        starter -> Nullable<Text>,
        folded_wfid -> Nullable<Text>,
    }
}

table! {
    #[sql_name = "mediator_parts"]
    parts (instance, key) {
        instance -> BigInt,
        key -> Text,
        body -> Binary,
    }
}

table! {
    #[sql_name = "mediator_activities"]
    activities (instance, pid) {
        instance -> BigInt,
        pid -> BigInt,
        name -> Text,
        assignee -> Text,
        excluded -> Text,
        opened_at -> BigInt,
        due_at -> Nullable<BigInt>,
        is_open -> Bool,
        performer -> Nullable<Text>,
        digest -> Nullable<Text>,
        answer -> Nullable<Binary>,
        subject -> Nullable<Text>,
        priority -> BigInt,
        holder -> Nullable<Text>,
    }
}

table! {
    #[sql_name = "mediator_incidents"]
    incidents {
        id -> BigInt,
        instance -> BigInt,
        branch -> BigInt,
        exception -> Text,
        message -> Text,
        place -> Text,
        raised_at -> BigInt,
    }
}

table! {
    #[sql_name = "mediator_history"]
    history {
        id -> BigInt,
        instance -> BigInt,
        revision -> BigInt,
        at -> BigInt,
        body -> Binary,
        pids -> Nullable<Text>,
    }
}

table! {
    #[sql_name = "mediator_keys"]
    keys (name) {
        name -> Text,
        secret -> Binary,
    }
}

allow_tables_to_appear_in_same_query!(instances, parts);
