//! Passwords, issued tokens and the sign-ins of browsers. No secret is stored, only hashes of them.

use diesel::prelude::*;
use diesel::{delete, insert_into, update};
use futures_util::{FutureExt, TryFutureExt};

use crate::Repository;
use crate::columns::is_storable;
use crate::error::Result;
use crate::session::{Reply, Session};
use crate::write::{Started, Write};

table! {
    #[sql_name = "mediator_passwords"]
    passwords (agent) {
        agent -> Text,
        hash -> Text,
        set_at -> BigInt,
    }
}

table! {
    #[sql_name = "mediator_tokens"]
    tokens (digest) {
        digest -> Text,
        agent -> Text,
        label -> Text,
        issued_at -> BigInt,
        expires_at -> Nullable<BigInt>,
    }
}

table! {
    #[sql_name = "mediator_sign_ins"]
    sign_ins (digest) {
        digest -> Text,
        agent -> Nullable<Text>,
        started_at -> BigInt,
        seen_at -> BigInt,
        proof -> Binary,
    }
}

table! {
    #[sql_name = "mediator_rosters"]
    rosters (node) {
        node -> Text,
        agents -> Text,
        since -> BigInt,
        expires_at -> BigInt,
    }
}

#[derive(Queryable)]
pub struct StoredPassword {
    pub agent: String,
    pub hash: String,
    pub set_at: i64,
}

#[derive(Queryable)]
pub struct IssuedToken {
    pub digest: String,
    pub agent: String,
    pub label: String,
    pub issued_at: i64,
    pub expires_at: Option<i64>,
}

#[derive(Queryable)]
pub struct StoredSignIn {
    pub digest: String,
    /// `None` for somebody who is not in the configuration.
    pub agent: Option<String>,
    pub started_at: i64,
    pub seen_at: i64,
    /// What the person showed to get in.
    pub proof: Vec<u8>,
}

/// The agents in one node's configuration.
#[derive(Clone, Queryable)]
pub struct Roster {
    pub node: String,
    /// One name a line, in order.
    pub agents: String,
    /// When the first node with just these agents started.
    pub since: i64,
    /// After this, the node counts as stopped.
    pub expires_at: i64,
}

pub enum CredentialChange {
    SetPassword(StoredPassword),
    RemovePassword { agent: String },
    IssueToken(IssuedToken),
    RevokeToken { digest: String },
    RevokeTokensOf { agent: String },
    SignIn(StoredSignIn),
    Seen { digest: String, at: i64 },
    SignOut { digest: String },
    SignOutEverywhere { agent: String },
    ForgetSignIns { started_before: i64 },
    SetRoster(Roster),
    ForgetRoster { node: String },
}

impl Repository {
    pub async fn change_credentials(&self, change: CredentialChange) -> Result<()> {
        self.write(Write::Credential(change)).await.map(drop)
    }

    pub async fn password(&self, agent: &str) -> Result<Option<StoredPassword>> {
        if !is_storable(agent) {
            return Ok(None);
        }
        let query = passwords::table.find(agent.to_owned());
        self.read(|session| session.row(query)).await
    }

    pub async fn agents_with_passwords(&self) -> Result<Vec<String>> {
        self.read(|session| session.rows(passwords::table.select(passwords::agent))).await
    }

    pub async fn token(&self, digest: String) -> Result<Option<IssuedToken>> {
        self.read(|session| session.row(tokens::table.find(digest))).await
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<IssuedToken>> {
        self.read(|session| session.rows(tokens::table.order(tokens::issued_at))).await
    }

    /// With the time at which its agent's present password was set.
    pub async fn sign_in(&self, digest: String) -> Result<Option<(StoredSignIn, Option<i64>)>> {
        let password_set_at = diesel::dsl::sql::<diesel::sql_types::Nullable<diesel::sql_types::BigInt>>(
            "(SELECT set_at FROM mediator_passwords WHERE mediator_passwords.agent = mediator_sign_ins.agent)",
        );
        self.read(|session| session.row(sign_ins::table.find(digest).select((sign_ins::all_columns, password_set_at))))
            .await
    }

    /// Those of people whom only a provider knows. It reads every sign-in.
    pub async fn provider_sign_ins(&self) -> Result<Vec<StoredSignIn>> {
        self.read(|session| session.rows(sign_ins::table.filter(sign_ins::agent.is_null()))).await
    }

    pub async fn rosters(&self) -> Result<Vec<Roster>> {
        self.read(|session| session.rows(rosters::table.select(rosters::all_columns))).await
    }

    /// It reads every sign-in.
    pub async fn signed_in_agents(&self) -> Result<Vec<String>> {
        let named = sign_ins::table.filter(sign_ins::agent.is_not_null());
        self.read(move |session| session.rows(named.select(sign_ins::agent.assume_not_null()).distinct())).await
    }
}

impl CredentialChange {
    pub(crate) fn apply<'c>(&self, session: &mut Session<'c>) -> Reply<'c, Started> {
        let reply = match self {
            Self::SetPassword(password) => set_password(session, password),
            Self::RemovePassword { agent } => session.execute(delete(passwords::table.find(agent))),
            Self::IssueToken(token) => issue_token(session, token),
            Self::RevokeToken { digest } => session.execute(delete(tokens::table.find(digest))),
            Self::RevokeTokensOf { agent } => session.execute(delete(tokens::table.filter(tokens::agent.eq(agent)))),
            Self::SignIn(sign_in) => record_sign_in(session, sign_in),
            Self::Seen { digest, at } => {
                session.execute(update(sign_ins::table.find(digest)).set(sign_ins::seen_at.eq(at)))
            }
            Self::SignOut { digest } => session.execute(delete(sign_ins::table.find(digest))),
            Self::SignOutEverywhere { agent } => {
                session.execute(delete(sign_ins::table.filter(sign_ins::agent.eq(agent))))
            }
            Self::ForgetSignIns { started_before } => {
                session.execute(delete(sign_ins::table.filter(sign_ins::started_at.lt(started_before))))
            }
            Self::SetRoster(roster) => set_roster(session, roster),
            Self::ForgetRoster { node } => session.execute(delete(rosters::table.find(node))),
        };
        reply.map_ok(|()| None).boxed()
    }

    /// The name of the row, or of the rows.
    pub(crate) fn key(&self) -> &str {
        match self {
            Self::SetPassword(StoredPassword { agent, .. })
            | Self::RemovePassword { agent }
            | Self::RevokeTokensOf { agent }
            | Self::SignOutEverywhere { agent } => agent,
            Self::IssueToken(IssuedToken { digest, .. })
            | Self::RevokeToken { digest }
            | Self::SignIn(StoredSignIn { digest, .. })
            | Self::Seen { digest, .. }
            | Self::SignOut { digest } => digest,
            Self::SetRoster(Roster { node, .. }) | Self::ForgetRoster { node } => node,
            Self::ForgetSignIns { .. } => "",
        }
    }
}

fn set_password<'c>(session: &mut Session<'c>, password: &StoredPassword) -> Reply<'c, ()> {
    let values = (passwords::hash.eq(&password.hash), passwords::set_at.eq(password.set_at));
    let insert = insert_into(passwords::table).values((passwords::agent.eq(&password.agent), values));
    session.execute(insert.on_conflict(passwords::agent).do_update().set(values))
}

fn issue_token<'c>(session: &mut Session<'c>, token: &IssuedToken) -> Reply<'c, ()> {
    session.execute(insert_into(tokens::table).values((
        tokens::digest.eq(&token.digest),
        tokens::agent.eq(&token.agent),
        tokens::label.eq(&token.label),
        tokens::issued_at.eq(token.issued_at),
        tokens::expires_at.eq(token.expires_at),
    )))
}

fn record_sign_in<'c>(session: &mut Session<'c>, sign_in: &StoredSignIn) -> Reply<'c, ()> {
    session.execute(insert_into(sign_ins::table).values((
        sign_ins::digest.eq(&sign_in.digest),
        sign_ins::agent.eq(&sign_in.agent),
        sign_ins::started_at.eq(sign_in.started_at),
        sign_ins::seen_at.eq(sign_in.seen_at),
        sign_ins::proof.eq(&sign_in.proof),
    )))
}

fn set_roster<'c>(session: &mut Session<'c>, roster: &Roster) -> Reply<'c, ()> {
    let expiry = rosters::expires_at.eq(roster.expires_at);
    let row = (rosters::node.eq(&roster.node), rosters::agents.eq(&roster.agents), rosters::since.eq(roster.since));
    session
        .execute(insert_into(rosters::table).values((row, expiry)).on_conflict(rosters::node).do_update().set(expiry))
}
