//! The environment that every command of a case starts from.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use nix::unistd::{Uid, User};

use crate::which;

type Variables = BTreeMap<OsString, OsString>;

/// Taken from the caller as they are, like every `LC_*`.
const INHERITED: &[&str] = &[
    "LANG",
    "LANGUAGE",
    "TZ",
    "USER",
    "LOGNAME",
    "RUSTUP_TOOLCHAIN",
    "PYENV_VERSION",
    "RBENV_VERSION",
    "NODENV_VERSION",
    "NVM_BIN",
    "JAVA_HOME",
    "GOROOT",
    "DOTNET_ROOT",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "DEVELOPER_DIR",
    "SDKROOT",
    "LD_LIBRARY_PATH",
];

/// Toolchain managers that look in HOME unless their variable is set, and where they look.
const TOOLCHAINS: &[(&str, &str)] = &[
    ("RUSTUP_HOME", ".rustup"),
    ("CARGO_HOME", ".cargo"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
    ("NODENV_ROOT", ".nodenv"),
    ("NVM_DIR", ".nvm"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("SDKMAN_DIR", ".sdkman"),
];

const XDG_FOLDERS: &[(&str, &str)] = &[
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// Nobody is there to page, answer or edit. `true` as the editor accepts the text on offer.
const UNATTENDED: &[(&str, &str)] = &[
    ("TERM", "dumb"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_CONFIG_SYSTEM", "/dev/null"),
    ("GH_PROMPT_DISABLED", "1"),
    ("ACT_DISABLE_VERSION_CHECK", "1"),
    ("GH_TELEMETRY", "false"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_NO_EXTENSION_UPDATE_NOTIFIER", "1"),
];

const STANDARD_PATH: &[&str] = &["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// The caller's allow-listed variables, with `home` and `tmp` in place of the caller's folders.
///
/// Tokens, proxies, certificate authorities and git, gh or agent settings are never on the list.
pub fn base_env(home: &Path, tmp: &Path) -> Vec<(OsString, OsString)> {
    build(&std::env::vars_os().collect(), home, tmp).into_iter().collect()
}

fn build(caller: &Variables, home: &Path, tmp: &Path) -> Variables {
    let get = |name: &str| caller.get(OsStr::new(name)).filter(|value| !value.is_empty());
    let mut env = caller.clone();
    env.retain(|name, _| {
        name.to_str().is_some_and(|name| INHERITED.contains(&name) || name.starts_with("LC_"))
    });
    let mut set = |name: &str, value: &OsStr| env.insert(name.into(), value.into());

    for (name, folder) in TOOLCHAINS {
        let usual = || get("HOME").map(|home| Path::new(home).join(folder)).filter(|f| f.is_dir());
        if let Some(folder) = get(name).map(PathBuf::from).or_else(usual) {
            set(name, folder.as_ref());
        }
    }
    for (name, value) in UNATTENDED {
        set(name, value.as_ref());
    }
    if let Some(user) = get("USER").or(get("LOGNAME")).cloned().or_else(account_name) {
        set("USER", &user);
        set("LOGNAME", get("LOGNAME").unwrap_or(&user));
    }
    let path = search_path(get("PATH"));
    set("SHELL", which("bash", &path).unwrap_or_else(|| "/bin/sh".into()).as_ref());
    set("PATH", &path);
    env.extend(home_env(home, tmp));
    env
}

/// The variables that say where a program keeps its settings and its temporary files.
pub fn home_env(home: &Path, tmp: &Path) -> Vec<(OsString, OsString)> {
    let inside = XDG_FOLDERS.iter().map(|(name, folder)| (*name, home.join(folder)));
    let own = [("HOME", home), ("TMPDIR", tmp), ("XDG_RUNTIME_DIR", tmp)];
    let all = inside.chain(own.map(|(name, folder)| (name, folder.to_owned())));
    all.map(|(name, folder)| (name.into(), folder.into())).collect()
}

fn account_name() -> Option<OsString> {
    Some(User::from_uid(Uid::effective()).ok()??.name.into())
}

/// Relative entries are made absolute, because commands run in another folder than the caller.
fn search_path(caller: Option<&OsString>) -> OsString {
    let inherited = caller.into_iter().flat_map(std::env::split_paths);
    let mut folders = Vec::new();
    for folder in inherited.chain(STANDARD_PATH.iter().map(PathBuf::from)) {
        if let Ok(folder) = std::path::absolute(folder).map(PathBuf::into_os_string)
            && !folders.contains(&folder)
        {
            folders.push(folder);
        }
    }
    folders.join(OsStr::new(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn built(caller: &[(&str, &str)]) -> BTreeMap<String, String> {
        let caller = caller.iter().map(|(name, value)| (name.into(), value.into())).collect();
        build(&caller, Path::new("/s/home"), Path::new("/s/tmp"))
            .into_iter()
            .map(|(name, value)| (name.into_string().unwrap(), value.into_string().unwrap()))
            .collect()
    }

    #[test]
    fn credentials_and_settings_stay_out() {
        let private = [
            "GH_TOKEN",
            "GITHUB_TOKEN",
            "OPENAI_API_KEY",
            "HTTPS_PROXY",
            "SSL_CERT_FILE",
            "SSH_AUTH_SOCK",
            "GIT_DIR",
            "GH_CONFIG_DIR",
            "XDG_CONFIG_HOME",
            "BASH_ENV",
            "EDITOR",
            "HOME",
        ];
        let env = built(&private.map(|name| (name, "private")));
        assert!(env.values().all(|value| !value.contains("private")), "{env:?}");
        assert_eq!(env["XDG_CONFIG_HOME"], "/s/home/.config");
    }

    #[test]
    fn locale_and_path_carry_over() {
        let env = built(&[("LC_TIME", "C"), ("USER", "ada"), ("PATH", "/opt/bin::/bin")]);
        assert_eq!((&*env["LC_TIME"], &*env["LOGNAME"]), ("C", "ada"));
        assert_eq!(env["PATH"], "/opt/bin:/bin:/usr/local/bin:/usr/bin:/usr/sbin:/sbin");
    }

    #[test]
    fn toolchains_are_found_in_the_real_home() {
        let home = tempfile::tempdir().unwrap();
        for folder in [".rustup", ".cargo"] {
            std::fs::create_dir(home.path().join(folder)).unwrap();
        }
        let env = built(&[("HOME", home.path().to_str().unwrap()), ("CARGO_HOME", "/opt/cargo")]);
        assert_eq!(Path::new(&env["RUSTUP_HOME"]), home.path().join(".rustup"));
        assert_eq!(env["CARGO_HOME"], "/opt/cargo");
        assert!(!env.contains_key("PYENV_ROOT"));
    }
}
