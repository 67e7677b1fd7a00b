//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use phasefuzz_crosscheck::Tool;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Long enough that only a hang reaches it, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// A browser with one tab.
pub struct Browser {
    child: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Browser {
        // This names the package if the browser is missing.
        Tool::CHROMIUM.args(["--version"]).succeed().unwrap();
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // The protocol is spoken on descriptors 3 and 4.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args([Tool::CHROMIUM.program(), "--remote-debugging-pipe"])
            .args(Tool::CHROMIUM.flags())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Chromium does not start as root with its sandbox.
            .args(is_root.then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut messages = BufReader::new(output).split(0).map_while(Result::ok);
            messages.try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let mut browser =
            Browser { child, messages, session: None, calls: 0, events: vec![], _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes())
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).unwrap();
        let id = self.calls;
        let mut reply = self.wait_for(|message| message["id"] == id);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.events.iter().position(&is_wanted) {
                return self.events.remove(at);
            }
            self.events.push(self.messages.recv_timeout(PATIENCE).expect("Chromium is silent"));
        }
    }

    /// Loads a file, and forgets the request for it.
    pub fn open(&mut self, path: &Path) {
        let url = format!("file://{}", path.display());
        self.events.retain(|event| event["method"] != "Page.loadEventFired");
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for(|event| event["params"]["request"]["url"] == url);
        self.wait_for(|event| event["method"] == "Page.loadEventFired");
    }

    /// The value of an expression, in which `one` and `all` find elements by selector.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!(
            "((one, all) => {expression})((it) => document.querySelector(it), \
             (it) => [...document.querySelectorAll(it)])"
        );
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that `selector` finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.value(&format!("all({selector:?}).map((it) => it.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    /// Clicks with the mouse, so an element that is hidden or covered does not get the click.
    pub fn click(&mut self, selector: &str) {
        let scroll = "scrollIntoView({block: 'center', inline: 'center'})";
        self.value(&format!("one({selector:?}).{scroll}"));
        let area = self.value(&format!("one({selector:?}).getBoundingClientRect().toJSON()"));
        let middle =
            |from, to| f64::midpoint(area[from].as_f64().unwrap(), area[to].as_f64().unwrap());
        let (x, y) = (middle("left", "right"), middle("top", "bottom"));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Chooses the option of a `select` that has this position.
    pub fn choose(&mut self, selector: &str, option: usize) {
        self.value(&format!("one({selector:?}).options[{option}].selected = true"));
        self.value(&format!("one({selector:?}).dispatchEvent(new Event('change'))"));
    }

    /// The exceptions, console messages, dialogs and requests since the last call.
    pub fn disturbances(&mut self) -> Vec<Value> {
        self.value("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
        let kinds = [
            "Runtime.exceptionThrown",
            "Runtime.consoleAPICalled",
            "Log.entryAdded",
            "Page.javascriptDialogOpening",
            "Network.requestWillBeSent",
        ];
        self.events.drain(..).filter(|it| kinds.iter().any(|kind| it["method"] == *kind)).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // A browser that closes itself takes its helper processes with it.
        self.session = None;
        let _ = self.send("Browser.close", json!({}));
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
