//! The profiles in `~/.aws`, which AWS's own tools read and object_store does not.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use crate::error::{InputError, Result};

/// Settings that get keys by running a program or by signing in.
const INDIRECT: [&str; 5] =
    ["role_arn", "sso_session", "sso_start_url", "credential_process", "login_session"];

pub(super) struct Profile {
    name: String,
    settings: BTreeMap<String, String>,
}

/// A variable that is set. Compose and systemd pass on one that is not as an empty one, and
/// a file of variables that was saved on Windows leaves a carriage return on each.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

impl Profile {
    /// The one that `AWS_PROFILE` names, or else the default.
    pub fn current() -> Profile {
        let name = variable("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
        let text = |named_by: &str, usual: &str| {
            let usual = || Some(env::home_dir()?.join(".aws").join(usual));
            let path = variable(named_by).map(PathBuf::from).or_else(usual);
            path.and_then(|it| fs::read_to_string(it).ok()).unwrap_or_default()
        };
        let mut settings = section(&text("AWS_CONFIG_FILE", "config"), &name);
        settings.append(&mut section(&text("AWS_SHARED_CREDENTIALS_FILE", "credentials"), &name));
        Profile { name, settings }
    }

    pub fn get(&self, setting: &str) -> Option<String> {
        self.settings.get(setting).cloned()
    }

    /// Refuses a profile whose keys cannot be had here, rather than read as someone else.
    pub fn check(&self) -> Result<()> {
        let name = &self.name;
        if self.settings.is_empty() && name != "default" {
            return Err(InputError::new(format!("there is no AWS profile {name}")));
        }
        match INDIRECT.iter().find(|&&it| self.settings.contains_key(it)) {
            Some(setting) => Err(InputError::new(format!(
                "the AWS profile {name} gets its keys by {setting}, which only AWS's tools follow"
            ))
            .hint("the variables that aws configure export-credentials prints")),
            None => Ok(()),
        }
    }
}

/// The settings under `[name]` or `[profile name]`.
fn section(text: &str, name: &str) -> BTreeMap<String, String> {
    let (mut settings, mut is_wanted) = (BTreeMap::new(), false);
    for line in text.lines().map(str::trim).filter(|it| !it.starts_with(['#', ';'])) {
        if let Some((title, _)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            is_wanted = title.strip_prefix("profile ").unwrap_or(title).trim() == name;
        } else if is_wanted && let Some((setting, value)) = line.split_once('=') {
            settings.insert(setting.trim().to_lowercase(), value.trim().to_owned());
        }
    }
    settings
}
