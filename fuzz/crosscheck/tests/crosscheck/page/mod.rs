//! The HTML report in a real browser: its controls work, it is silent, and it asks for nothing.

mod browser;

use std::fs;
use std::path::{Path, PathBuf};

use phasefuzz_harness::back::emit::{self, SourceLines};
use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::examine::Examiner;
use phasefuzz_harness::plan::{Orders, Plan, Request};
use phasefuzz_harness::program::{Runtime, Specimen};
use phasefuzz_harness::report::{Recorded, Report};
use phasefuzz_harness::shard::Shard;
use phasefuzz_harness::sweep::{Outcome, Search, Sweep};
use phasefuzz_harness::toolchain;
use phasefuzz_harness::triage::Triage;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::browser::Browser;

const PASSES: &str = "regalloc:all,isel,copyprop,dce";
const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--'|`";
/// No file's name can hold a slash, so here `<` is a folder.
const FILE: &str = "</script><img src=x>\"'|`.c";

fn program() -> String {
    format!(
        "#include <stdio.h>
        static int twice(int n) {{ return n + n; }}
        int main(void) {{
            int x = 1, y = x;
            x = 2;
            printf(\"%d{MARKUP}\", y);
            for (; x < 9; x++) if (x & 1) putchar(48 + twice(x));
        }}"
    )
}

fn sweep(folder: PathBuf, files: &[PathBuf], faults: Faults) -> Recorded {
    let mut subject = BuiltIn::new(faults);
    let passes = subject.enlist(&PASSES.parse().unwrap());
    let request =
        Request { passes, orders: Some(Orders::All), score_every: 1, ..Request::default() };
    let sweep = Sweep {
        examiner: Examiner::new(&subject),
        plan: Plan::new(request).unwrap(),
        files: files.to_vec(),
        c_options: Default::default(),
        generation: None,
        seed: 0,
        fail_fast: false,
    };
    let Search { mut summary, groups } = sweep.search(&());
    fs::create_dir(&folder).unwrap();
    let triage = Triage { subject: &subject, folder: folder.clone(), reduction: None };
    triage.investigate_all(groups, &mut summary, &()).unwrap();
    let outcome = Outcome { summary, tallies: Default::default() };
    Recorded { folder, setup: None, shard: Shard::WHOLE, outcome, is_finished: true }
}

/// The report of a correct compiler on two files, and of a faulty one on the first of them.
fn report_in(folder: &Path) -> Report {
    let files = [folder.join(FILE), folder.join("z.c")];
    fs::create_dir(folder.join("<")).unwrap();
    fs::write(&files[0], program()).unwrap();
    fs::write(&files[1], "int main(void) { int a = 4; return a * a; }").unwrap();
    let fault = Fault::named("copyprop-stale-source").into_iter().collect();
    let correct = sweep(folder.join("correct"), &files, Faults::default());
    Report::of(&[correct, sweep(folder.join("faulty"), &files[..1], fault)]).unwrap()
}

#[test]
fn the_page_works_offline_and_in_silence() {
    let folder = TempDir::new().unwrap();
    let (report, page) = (report_in(folder.path()), folder.path().join("report.html"));
    phasefuzz_render::write_report_html(fs::File::create(&page).unwrap(), &report).unwrap();
    let browser = &mut Browser::start();
    resize(browser, 1280);
    browser.open(&page);

    findings_come_first_and_stay_text(browser, &report);
    tables_sort(browser);
    the_heat_map_explains_a_pair(browser, &report);
    the_histogram_counts_orders(browser);
    the_tour_shows_each_step(browser, &folder.path().join(FILE));
    both_themes_can_be_read(browser);
    browser.choose("#sweeps select", 1);
    assert_eq!(browser.texts("#tour .stops li").last().unwrap(), "copyprop breaks the program");
    a_narrow_window_does_not_scroll_sideways(browser);
    assert_eq!(browser.disturbances(), [] as [Value; 0]);
}

#[test]
fn the_browser_notices_errors_and_requests() {
    let (folder, mut browser) = (TempDir::new().unwrap(), Browser::start());
    for (html, method) in [
        ("<script>missing()</script>", "Runtime.exceptionThrown"),
        ("<script>console.error(1)</script>", "Runtime.consoleAPICalled"),
        ("<img src=beside.png>", "Network.requestWillBeSent"),
    ] {
        let page = folder.path().join(format!("{method}.html"));
        fs::write(&page, html).unwrap();
        browser.open(&page);
        assert!(browser.disturbances().iter().any(|event| event["method"] == method), "{html}");
    }
}

fn resize(browser: &mut Browser, width: u32) {
    let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", screen);
}

fn findings_come_first_and_stay_text(browser: &mut Browser, report: &Report) {
    let [finding] = &report.summary.findings[..] else { panic!("{:?}", report.summary.findings) };
    assert_eq!(browser.texts("h1"), ["1 finding"]);
    assert_eq!(browser.value("one('main section').id"), "findings");
    assert!(finding.source.contains(MARKUP) && finding.origin.ends_with(FILE));
    let listings = [finding.source.as_str(), finding.diff.as_deref().unwrap()];
    assert_eq!(browser.texts(".finding pre"), listings);
    assert_eq!(browser.texts("[data-fact='found in']"), [finding.origin.as_str()]);
    assert_eq!(browser.texts("[data-fact=actual]"), [finding.actual.as_str()]);
    assert_eq!(browser.value("[all('img').length, all('script').length]"), json!([0, 2]));

    browser.click(".copy");
    let command = format!("phasefuzz replay {}", finding.case);
    assert_eq!(browser.value("String(getSelection())"), command);
    browser.click(".finding summary");
    assert_eq!(browser.value("one('.finding').open"), false);
}

fn tables_sort(browser: &mut Browser) {
    let table = "#passes > .sheet";
    browser.click(&format!("{table} th:first-child button"));
    let names = browser.texts(&format!("{table} td:first-child"));
    assert_eq!(names, ["copyprop", "dce", "isel", "regalloc:all"]);
    let mut click_size = || {
        browser.click(&format!("{table} th:nth-child(2) button"));
        let cells = browser.texts(&format!("{table} td:nth-child(2)"));
        Vec::<f64>::from_iter(cells.iter().map(|it| it.trim_end_matches('%').parse().unwrap()))
    };
    let (down, up) = (click_size(), click_size());
    assert!(
        down[0] > down[3] && down.iter().rev().is_sorted() && up.is_sorted(),
        "{down:?} {up:?}"
    );
}

fn the_heat_map_explains_a_pair(browser: &mut Browser, report: &Report) {
    // Under and beside the headings, the passes are in the order of their names.
    let square = "#pairs .heat tr:nth-child(2) td:nth-child(3)";
    let pair = report.sweeps[0].summary.scorecard.pairs["copyprop"]["dce"];
    browser.click(square);
    let lines = browser.texts("#pairs output > *");
    assert_eq!(lines[0], "copyprop then dce");
    let enables = format!("Enables: {} of {} distinct program", pair.enabled, pair.idle);
    assert!(pair.enabled > 0 && lines[1].starts_with(&enables), "{lines:?}");
    let colour = format!("getComputedStyle(one({square:?})).background");
    let when_enabling = browser.value(&colour);
    browser.choose("#pairs select", 1);
    assert_ne!(browser.value(&colour), when_enabling);
}

fn the_histogram_counts_orders(browser: &mut Browser) {
    let orders = |browser: &mut Browser| -> u64 {
        let count = |title: &String| title.split(' ').nth(1).unwrap().parse::<u64>().unwrap();
        browser.texts("#sizes rect title").iter().map(count).sum()
    };
    // Four passes have 65 ordered subsets.
    assert_eq!(orders(browser), 2 * 65);
    browser.choose("#sizes select", 1);
    assert_eq!(orders(browser), 65);
    let heights = "all('#sizes rect').map((it) => it.getAttribute('height'))";
    let logarithmic = browser.value(heights);
    browser.click("#sizes [name=logarithmic]");
    assert_ne!(browser.value(heights), logarithmic);
}

fn the_tour_shows_each_step(browser: &mut Browser, file: &Path) {
    assert!(browser.texts("#tour [name=program] option")[0].ends_with(FILE));
    let typed =
        Specimen::from_file(file, &Default::default(), Runtime::NONE).unwrap().program.typed;
    let faults = Faults::default();
    let after =
        |passes: &str| toolchain::optimise(&typed, &passes.parse().unwrap(), &faults).unwrap();
    let shown = |browser: &mut Browser, lines: &str| {
        String::from_iter(browser.texts(&format!("#tour pre {lines}")).iter().map(|it| &it[2..]))
    };
    browser.click("#tour [name=next]");
    assert!(browser.texts("#tour .step")[0].starts_with("After step 2, isel"));
    assert!(!shown(browser, ".removed").is_empty() && !shown(browser, ".added").is_empty());
    browser.click("#tour [name=whole]");
    let assembly = emit::assembly(&after("regalloc:all,isel"), &faults, SourceLines::Omitted);
    assert_eq!(shown(browser, "span"), assembly.unwrap().replace('\t', "    "));
    browser.choose("#tour [name=form]", 1);
    browser.click("#tour [name=back]");
    assert_eq!(shown(browser, "span"), after("regalloc:all").to_string());
    browser.click("#tour .stops li:last-child button");
    assert_eq!(shown(browser, "span"), after(PASSES).to_string());

    assert_eq!(browser.texts("#tour [name=function] option"), ["twice", "main"]);
    browser.choose("#tour [name=function]", 1);
    let main = after(PASSES).functions.pop().unwrap();
    let edges: usize = main.blocks.values().map(|it| it.terminator.successors().len()).sum();
    let drawn = "['.block', '.edge', '.edge.back'].map((it) => all(`#tour ${it}`).length)";
    assert_eq!(browser.value(drawn), json!([main.blocks.len(), edges, 1]));
    browser.choose("#tour [name=program]", 1);
    assert_eq!(browser.texts("#tour [name=function] option"), ["main"]);
}

fn both_themes_can_be_read(browser: &mut Browser) {
    let is_dark = |browser: &mut Browser| {
        let mut brightness = |part| {
            let green = format!("+getComputedStyle(document.body).{part}.split(',')[1]");
            browser.value(&green).as_i64().unwrap()
        };
        let (ink, paper) = (brightness("color"), brightness("backgroundColor"));
        assert!(ink.abs_diff(paper) > 150);
        ink > paper
    };
    for scheme in ["light", "dark"] {
        let preference = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.call("Emulation.setEmulatedMedia", json!({"features": preference}));
        assert_eq!(is_dark(browser), scheme == "dark");
    }
    browser.click("#theme");
    assert!(!is_dark(browser));
}

fn a_narrow_window_does_not_scroll_sideways(browser: &mut Browser) {
    resize(browser, 360);
    browser.value("all('details').forEach((it) => (it.open = true))");
    let [needed, given] = ["scrollWidth", "clientWidth"]
        .map(|width| browser.value(&format!("document.documentElement.{width}")));
    assert_eq!(needed, given);
}
