//! Real Chromium, driven through chromedriver.

use super::{Daemon, PASSWORD, wait_until};
use std::process::Command;
use thirtyfour::prelude::*;

pub struct Chromium {
    url: String,
    driver: WebDriver,
    runtime: tokio::runtime::Runtime,
    _chromedriver: Daemon,
}

impl Chromium {
    pub fn start(url: &str) -> Self {
        let mut chromedriver = Daemon::start(Command::new("chromedriver").arg("--port=0"));
        let port = chromedriver.line_with("started successfully on port").rsplit(' ').next().unwrap().replace('.', "");
        let mut capabilities = DesiredCapabilities::chrome();
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --lang=en --window-size=1280,900";
        let as_root = nix::unistd::geteuid().is_root().then_some("--no-sandbox");
        for flag in flags.split(' ').chain(as_root).chain(["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
        {
            capabilities.add_arg(flag).unwrap();
        }
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let driver =
            runtime.block_on(async { WebDriver::new(format!("http://127.0.0.1:{port}"), capabilities).await }).unwrap();
        Self { url: url.into(), driver, runtime, _chromedriver: chromedriver }
    }

    pub fn open(&self, path: &str) {
        self.runtime.block_on(self.driver.goto(format!("{}{path}", self.url))).unwrap();
    }

    pub fn reload(&self) {
        self.runtime.block_on(self.driver.refresh()).unwrap();
    }

    pub fn sign_in(&self, user: &str) {
        self.open("/sign-in");
        self.type_in("[name=name]", user);
        self.type_in("[name=password]", &format!("{PASSWORD}\n"));
        self.wait_for(".me a", user);
    }

    pub fn script(&self, script: &str, arguments: &[&str]) -> serde_json::Value {
        let arguments: Vec<_> = arguments.iter().map(|argument| serde_json::json!(argument)).collect();
        self.runtime
            .block_on(self.driver.execute(script, arguments))
            .map(|reply| reply.json().clone())
            .unwrap_or_default()
    }

    /// The visible text of everything that a selector matches.
    pub fn text(&self, selector: &str) -> String {
        let script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText).join('\\n')";
        self.script(script, &[selector]).as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub fn wait_for(&self, selector: &str, text: &str) {
        wait_until(&format!("{selector} shows {text:?}"), || self.text(selector).contains(text));
    }

    /// Tries again while the page is being replaced.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        wait_until(&format!("{selector} can be clicked"), || {
            self.script("document.querySelector(arguments[0])?.scrollIntoView({ block: 'center' })", &[selector]);
            self.runtime.block_on(async { self.driver.find(By::Css(selector)).await?.click().await }).is_ok()
        });
    }

    #[track_caller]
    pub fn type_in(&self, selector: &str, text: &str) {
        wait_until(&format!("{selector} takes text"), || {
            let typed = async {
                let element = self.driver.find(By::Css(selector)).await?;
                element.clear().await?;
                element.send_keys(text).await
            };
            self.runtime.block_on(typed).is_ok()
        });
    }

    /// For inputs whose keys depend on the browser's locale.
    pub fn set_value(&self, selector: &str, value: &str) {
        self.script("document.querySelector(arguments[0]).value = arguments[1]", &[selector, value]);
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.driver.clone().quit());
    }
}
