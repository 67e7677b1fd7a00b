//! The formats of a report agree with one another, and in each of them the user's text stays text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use quick_xml::events::Event as XmlEvent;

use crate::sandbox::Sandbox;
use crate::sweep::SUM;

/// What would end a script, a string, a cell, a fence or a section, and then begin markup.
const MARKUP: &str = r#"</script><img src=x>'|```]]>&amp;*a*[b](c)"#;
/// No file's name can hold a slash, so here `<` is a folder.
const FILE: &str = "</script>\"'|`x`\\|_y_\x1b[2J\n\u{ffff}#.c";
const FILE_AS_SHOWN: &str = "</script>\"'|`x`\\|_y_\u{fffd}[2J\u{fffd}\u{fffd}#.c";

/// A sweep with a finding in [`FILE`], whose source and output hold [`MARKUP`], and a skipped file.
fn swept() -> Sandbox {
    let sandbox = Sandbox::new();
    let source = format!(
        "#include <stdio.h>\nint main(void) {{ int x = 1, y = x; x = 2;\n\
         printf(\"%d{MARKUP}\\\"\", y); }}"
    );
    sandbox.write(FILE, source);
    sandbox.write("</bad`.c", "````\n</pre>\x1b[2J");
    sandbox.write("</sum.c", SUM);
    let passes = "--passes regalloc:all,isel,copyprop --fault copyprop-stale-source";
    let run = sandbox.run(&format!("sweep '<' {passes} --no-reduce --out '<|`'"));
    assert_eq!(run.status, 1, "{run:#?}");
    assert_is_plain(&run.stdout);
    sandbox
}

fn report(sandbox: &Sandbox, format: &str) -> String {
    assert_eq!(sandbox.run(&format!("report '<|`' --{format} report")).status, 1);
    let text = sandbox.read("report");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
    text
}

/// Checks the text that a reader of some format ends up with.
#[track_caller]
fn assert_is_plain(text: &str) {
    for wanted in [&format!("printf(\"%d{MARKUP}"), "output \"1</script><img src=x>", FILE_AS_SHOWN]
    {
        assert!(text.contains(wanted), "no {wanted} in {text}");
    }
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
}

#[test]
fn text_stays_text_in_the_terminal_and_in_json() {
    let sandbox = swept();
    assert_is_plain(&sandbox.run("report '<|`'").stdout);
    let json = sandbox.json("report '<|`'", 1);
    assert_eq!(json["scorecard"]["programs"][0]["program"], FILE);
    assert!(json["findings"][0]["source"].as_str().unwrap().contains(MARKUP));
}

#[test]
fn text_stays_text_in_markdown() {
    let markdown = report(&swept(), "markdown");
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let (mut text, mut cells) = (String::new(), Vec::new());
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text += &piece,
            Event::Html(tag) | Event::InlineHtml(tag) => {
                let ours = ["<code>", "</code>", "<details><summary>Show</summary>", "</details>"];
                assert!(ours.contains(&tag.trim()), "{tag}");
            }
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis)) => {
                panic!("{tag:?}")
            }
            Event::Start(Tag::TableCell) => text.push('\n'),
            Event::End(TagEnd::TableCell) => {
                cells.push(text.rsplit('\n').next().unwrap().to_owned())
            }
            _ => {}
        }
    }
    assert_is_plain(&text);
    assert!(text.contains("````"), "the skipped file's line is missing from {text}");
    assert!(cells.iter().any(|cell| cell == FILE_AS_SHOWN), "{cells:?}");
}

/// The names of the elements, and all the text between them.
fn parse_xml(xml: &str) -> (Vec<String>, String) {
    let (mut reader, mut elements, mut text) =
        (quick_xml::Reader::from_str(xml), Vec::new(), String::new());
    loop {
        match reader.read_event().unwrap() {
            XmlEvent::Start(tag) | XmlEvent::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                elements.push(String::from_utf8_lossy(tag.name().as_ref()).into());
            }
            XmlEvent::Text(piece) => text += &piece.decode().unwrap(),
            XmlEvent::GeneralRef(name) => text += &format!("&{};", name.decode().unwrap()),
            XmlEvent::Eof => return (elements, quick_xml::escape::unescape(&text).unwrap().into()),
            _ => {}
        }
    }
}

#[test]
fn text_stays_text_in_junit() {
    let (elements, text) = parse_xml(&report(&swept(), "junit"));
    assert_is_plain(&text);
    let ours = ["testsuites", "testsuite", "testcase", "failure", "skipped", "system-out"];
    assert!(elements.iter().all(|name| ours.contains(&name.as_str())), "{elements:?}");
}

/// What a browser makes of the page is checked in `fuzz/crosscheck`.
#[test]
fn text_stays_text_in_html() {
    let html = report(&swept(), "html");
    assert_eq!((html.matches("</script>").count(), html.matches("<img").count()), (2, 0));
    assert!(html.contains("&#60;/script&#62;&#60;img src=x&#62;"));
}

#[test]
fn every_format_gives_the_verdict_of_the_exit_status() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.c", SUM);
    sandbox.write("known", "dce-dead\n");
    sandbox.run("sweep sum.c --passes dce,isel --out clean");
    sandbox.run("sweep sum.c --passes dce,isel --fault dce-stores --no-reduce --out broken");
    sandbox.run("sweep --random 4 --size 10 --passes isel --seed 1 --shard 1/2 --out half");
    for (args, status, verdict, headline, elements) in [
        ("clean", 0, "clean", "No findings", [0, 0]),
        ("broken", 1, "found", "1 finding", [1, 0]),
        ("broken --known known", 0, "clean", "No findings but 1 known one", [0, 0]),
        ("broken --against clean", 1, "found", "1 finding (1 new)", [1, 0]),
        ("half", 2, "inconclusive", "Too little was checked to say anything", [0, 1]),
    ] {
        let run = sandbox.run(&format!("report {args} --html h --markdown m --junit x"));
        assert_eq!(run.status, status, "{run:#?}");
        assert!(run.stdout.lines().last().unwrap().starts_with(headline), "{run:#?}");
        assert!(sandbox.read("m").starts_with(&format!("# phasefuzz: {headline}\n")), "{args}");
        assert!(sandbox.read("h").contains(&format!("<h1>{headline}</h1>")), "{args}");
        assert_eq!(sandbox.json(&format!("report {args}"), status)["verdict"], verdict);
        let (names, _) = parse_xml(&sandbox.read("x"));
        let count = |name| names.iter().filter(|it| *it == name).count();
        assert_eq!([count("failure"), count("error")], elements, "{args}");
        let texts = [run.stdout, sandbox.read("m"), sandbox.read("h"), sandbox.read("x")];
        assert!(texts.iter().all(|it| it.contains("shard 2/2 is missing") == (args == "half")));
    }
}
