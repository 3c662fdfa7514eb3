//! What a provider says of a person.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use super::{During, Failure};

/// Claims that anybody can fill in at will, each with the one that says that the provider has checked it.
const VERIFIED_BY: [(&str, &str); 2] = [("email", "email_verified"), ("phone_number", "phone_number_verified")];

/// The ID token's claims, and perhaps UserInfo's after them.
pub struct Claims(Vec<Value>);

impl Claims {
    pub(super) fn of_verified_token(token: &str) -> Result<Self, Failure> {
        let payload = URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap_or_default()).during("the ID token")?;
        Ok(Self(vec![serde_json::from_slice(&payload).during("the ID token")?]))
    }

    pub(super) fn add_user_info(&mut self, json: &[u8]) -> Result<(), Failure> {
        let info: Value = serde_json::from_slice(json).during("UserInfo")?;
        if info["sub"] != self.0[0]["sub"] {
            return Err(Failure("UserInfo is of somebody else than the ID token".into()));
        }
        self.0.push(info);
        Ok(())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A claim that is text, unless it is an address or a number that the provider has not verified.
    pub fn text(&self, name: &str) -> Option<&str> {
        let (document, value) = self.find(name)?;
        let flag = VERIFIED_BY.iter().find(|(claim, _)| *claim == name).map(|(_, flag)| &document[flag]);
        value.as_str().filter(|_| flag.is_none_or(|flag| *flag == true || *flag == "true"))
    }

    /// The texts in a claim that is a list, or the one text that it is.
    pub fn texts(&self, name: &str) -> Vec<String> {
        match self.find(name) {
            Some((_, Value::Array(items))) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            _ => self.text(name).map(str::to_owned).into_iter().collect(),
        }
    }

    /// A name is a claim's own, such as a URL, or else a path with dots into nested objects.
    fn find(&self, name: &str) -> Option<(&Value, &Value)> {
        self.0.iter().find_map(|document| {
            let nested = || name.split('.').try_fold(document, |value, step| value.get(step));
            Some((document, document.get(name).or_else(nested)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn claims_are_found_by_name_or_path() {
        let claims = Claims(vec![json!({"https://a.example/r": ["x", 1, "y"], "realm": {"roles": "z"}, "n": 1})]);
        assert_eq!(claims.texts("https://a.example/r"), ["x", "y"]);
        assert_eq!(claims.texts("realm.roles"), ["z"]);
        assert!(["realm", "n", "n.m", ""].iter().all(|name| claims.texts(name).is_empty()));
    }

    #[test]
    fn an_address_counts_only_where_it_is_verified() {
        let claims = |documents: &[Value]| Claims(documents.to_vec());
        assert_eq!(claims(&[json!({"email": "a@b", "email_verified": true})]).text("email"), Some("a@b"));
        assert!(claims(&[json!({"email": "a@b", "email_verified": false})]).texts("email").is_empty());
        let of_another = [json!({"email": "a@b"}), json!({"email": "c@d", "email_verified": true})];
        assert_eq!(claims(&of_another).text("email"), None);
    }

    #[test]
    fn user_info_must_be_of_the_same_person() {
        let mut claims = Claims(vec![json!({"sub": "1"})]);
        assert!(claims.add_user_info(br#"{"sub": "2", "groups": ["boss"]}"#).is_err());
        claims.add_user_info(br#"{"sub": "1", "groups": ["staff"]}"#).unwrap();
        assert_eq!(claims.texts("groups"), ["staff"]);
    }
}
