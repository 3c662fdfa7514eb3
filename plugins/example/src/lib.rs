//! Serves two page actions: `greet`, and `inspect`, which shows all that a handler is given.

use mediator_plugin_sdk::handlers::{Handlers, Plugin};
use mediator_plugin_sdk::{Action, Error, ErrorKind, Result, Settings, escape};

pub struct Example {
    greeting: String,
}

impl Plugin for Example {
    const OPTION_KEYS: &str = "greeting";
    const ACTIONS: &str = "greet inspect";

    fn open(settings: &Settings<'_>) -> Result<Example> {
        Ok(Example { greeting: settings.get("greeting").unwrap_or("Hello").to_owned() })
    }

    fn act(&self, action: &Action<'_>) -> Result<String> {
        if action.handler == "greet" { self.greet(action) } else { Ok(inspect(action)) }
    }
}

impl Example {
    fn greet(&self, action: &Action<'_>) -> Result<String> {
        let name = action.attribute("name").filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::new(ErrorKind::InvalidValue, "a greeting needs a name"))?;
        Ok(format!("<greeting>{}, {}</greeting>", escape(&self.greeting), escape(name)))
    }
}

fn inspect(action: &Action<'_>) -> String {
    let parameter =
        |(name, value): &(&str, &str)| format!("<parameter name='{}'>{}</parameter>", escape(name), escape(value));
    format!(
        "<agent>{}</agent><element>{}</element><text>{}</text>{}<posted>{}</posted>",
        escape(action.agent.unwrap_or_default()),
        action.element,
        escape(action.text),
        action.parameters.iter().map(parameter).collect::<String>(),
        action.posted.unwrap_or_default(),
    )
}

mediator_plugin_sdk::export!(Handlers<Example>);
