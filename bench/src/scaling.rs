//! How the time of each stage and pass grows when one dimension of a program grows tenfold.
//!
//! Each pass is timed on three forms of the program, since what it has to do depends on what ran
//! before: the baseline, the code in virtual registers, and the code after `-O1`.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use phasefuzz_crosscheck::own_cpu_time;
use phasefuzz_harness::back::emit::{self, SourceLines};
use phasefuzz_harness::back::ir::Program;
use phasefuzz_harness::back::passes::{Order, PASSES, Settings, Step};
use phasefuzz_harness::back::{self, Faults};
use phasefuzz_harness::program::{Runtime, Specimen};
use phasefuzz_harness::toolchain;
use phasefuzz_render::{Align, Table, grouped};

const GROWTH: usize = 10;
/// A stage may take this many times as long on the larger program.
const LIMIT: f64 = 15.0;
/// Each stage is timed this often, and the least CPU time counts.
const REPEATS: usize = 5;
/// A stage that is quicker than this on the larger program shows the clock and the caches, and
/// not its own growth.
const NEGLIGIBLE: Duration = Duration::from_millis(1);

#[derive(clap::Args)]
pub struct Args {
    /// Dimensions to grow [default: all]
    dimensions: Vec<String>,

    /// Multiplies both sizes
    #[arg(long, default_value_t = 1)]
    scale: usize,
}

/// One way in which a program can be large.
struct Dimension {
    name: &'static str,
    /// A size that real programs often reach.
    usual: usize,
    program: fn(usize) -> String,
}

const DIMENSIONS: [Dimension; 8] = [
    Dimension { name: "functions", usual: 200, program: functions },
    Dimension { name: "blocks", usual: 100, program: branches },
    Dimension { name: "loops", usual: 30, program: loops },
    Dimension { name: "instructions", usual: 100, program: straight_line },
    Dimension { name: "locals", usual: 50, program: locals },
    Dimension { name: "globals", usual: 200, program: globals },
    Dimension { name: "macros", usual: 500, program: macros },
    Dimension { name: "cases", usual: 100, program: cases },
];

pub fn run(args: Args) -> Result<()> {
    let names = DIMENSIONS.map(|dimension| dimension.name);
    for name in &args.dimensions {
        ensure!(names.contains(&name.as_str()), "`{name}` is none of {}", names.join(", "));
    }
    let is_wanted = |it: &&Dimension| {
        args.dimensions.is_empty() || args.dimensions.iter().any(|name| name == it.name)
    };
    let numbers = ["size", "ms", "ms at ten times", "ratio"].map(|it| (it, Align::Right));
    let words = ["dimension", "stage"].map(|it| (it, Align::Left));
    let mut table = Table::new(words.into_iter().chain(numbers));
    let (mut measured, mut too_steep) = (0, 0);
    for dimension in DIMENSIONS.iter().filter(is_wanted) {
        let size = dimension.usual * args.scale;
        let mut growths = growths(dimension, size).context(dimension.name)?;
        let total = Growth {
            stage: "all together".into(),
            small: growths.iter().map(|growth| growth.small).sum(),
            large: growths.iter().map(|growth| growth.large).sum(),
        };
        growths.retain(|growth| growth.large >= NEGLIGIBLE);
        growths.sort_by(|a, b| b.ratio().total_cmp(&a.ratio()));
        let steep = growths.iter().take_while(|growth| growth.ratio() > LIMIT).count();
        (measured, too_steep) = (measured + growths.len(), too_steep + steep);
        for growth in [&total].into_iter().chain(growths.iter().take(steep.max(1))) {
            let millis = |time: Duration| format!("{:.2}", time.as_secs_f64() * 1e3);
            table.row([
                dimension.name.into(),
                growth.stage.clone(),
                grouped(size as u64),
                millis(growth.small),
                millis(growth.large),
                format!("{:.1}", growth.ratio()),
            ]);
        }
    }
    Ok(writeln!(
        io::stdout(),
        "{table}\nOf {measured} stages that took {NEGLIGIBLE:?} or more, {too_steep} grew more than {LIMIT} times."
    )?)
}

struct Growth {
    stage: String,
    small: Duration,
    large: Duration,
}

impl Growth {
    fn ratio(&self) -> f64 {
        self.large.div_duration_f64(self.small)
    }
}

fn growths(dimension: &Dimension, size: usize) -> Result<Vec<Growth>> {
    let [small, large] = [size, GROWTH * size].map(|size| time_stages(&(dimension.program)(size)));
    let pairs = small?.0.into_iter().zip(large?.0);
    Ok(pairs.map(|((stage, small), (_, large))| Growth { stage, small, large }).collect())
}

#[derive(Default)]
struct Times(Vec<(String, Duration)>);

impl Times {
    fn of<T>(&mut self, stage: impl Into<String>, mut work: impl FnMut() -> T) -> T {
        let once = |_| {
            let started = own_cpu_time();
            (work(), own_cpu_time() - started)
        };
        let (result, time) = (0..REPEATS).map(once).min_by_key(|run| run.1).expect("it ran");
        self.0.push((stage.into(), time));
        result
    }
}

fn time_stages(source: &str) -> Result<Times> {
    let mut times = Times::default();
    let specimen = times.of("front end", || {
        let (path, options) = (Path::new("large.c"), Default::default());
        Specimen::from_text(path, source.as_bytes(), &options, Arc::default(), Runtime::NONE)
    })?;
    let baseline = times.of("baseline", || back::lower(&specimen.program.typed, &Faults::NONE))?;
    let forms = [
        ("the baseline", Order::default()),
        ("virtual registers", "mem2reg,globalcopy,constfold,isel,dce,cmpfuse".parse()?),
        ("-O1", Order::named("O1").context("there is no -O1")?),
    ];
    for (form, order) in forms {
        let faults = &Faults::NONE;
        let program =
            toolchain::run_passes(baseline.clone(), &order, Settings::new(faults), |_, _, _| {})?;
        time_back_end(&program, form, &mut times)?;
    }
    Ok(times)
}

fn time_back_end(program: &Program, form: &str, times: &mut Times) -> Result<()> {
    let faults = &Faults::NONE;
    let stage = |name: &str| format!("{name} on {form}");
    for &pass in PASSES {
        times.of(stage(pass.name), || Step::new(pass).run(program, Settings::new(faults)))?;
    }
    times.of(stage("verify"), || back::verify_program(program))?;
    let text =
        times.of(stage("finalize"), || emit::assembly(program, faults, SourceLines::Omitted))?;
    times.of(stage("assemble"), || toolchain::link_one(&text))?;
    Ok(())
}

/// `each` for every number below `count`, a line each.
fn lines(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, number| {
        _ = writeln!(text, "{}", each(number));
        text
    })
}

/// A program whose `main` has three variables, an array and an unknown input.
fn with_main(outside: &str, body: &str) -> String {
    format!(
        "int printf(const char *, ...);\nint table[64];\n{outside}
        int main(int input, char **words) {{
            unsigned a = input, b = input + 1, c = 2;\n{body}
            return printf(\"%u\\n\", a + b + c) < 0;\n}}\n"
    )
}

/// A chain of calls, of which every fourth link is also called from `main`.
fn functions(count: usize) -> String {
    let function = |n: usize| {
        let callee = n.checked_sub(1).map_or("y".into(), |last| format!("f{last}(y, x / 2)"));
        format!(
            "static unsigned f{n}(unsigned x, unsigned y) {{
                for (int i = 0; i < 3; i++) table[(x + i) % 64] += y;
                return x > {n} ? {callee} + x : y * {n};\n}}"
        )
    };
    with_main(&lines(count, function), &lines(count / 4, |n| format!("a += f{}(a, b);", 4 * n + 3)))
}

fn branches(count: usize) -> String {
    let statement = |n: usize| match n % 4 {
        0 => format!("if (a % 7 < {} && b > c) a += b; else c ^= {n};", n % 7),
        1 => format!("b = a < c ? table[{}] : b + {n};", n % 64),
        2 => format!("if (c == {n}) return a;"),
        _ => format!("if (b & 1) table[a % 64] = printf(\"{n}\");"),
    };
    with_main("", &lines(count, statement))
}

fn loops(count: usize) -> String {
    let statement = |n: usize| match n % 3 {
        0 => format!("for (int i = 0; i < input; i++) table[i] += a * {n};"),
        1 => format!("while (b > {n}) {{ b /= 2; table[3] += c; if (b == a) break; }}"),
        _ => {
            "for (int i = 0; i < 8; i++) for (int j = 0; j < i; j++) c += table[i * 8 + j];".into()
        }
    };
    with_main("", &lines(count, statement))
}

fn straight_line(count: usize) -> String {
    let statement = |n: usize| match n % 4 {
        0 => format!("a = a * {n} + (b >> 3);"),
        1 => format!("table[{}] = a ^ c;", n % 61),
        2 => "b += table[a % 64] / 5 + (unsigned char) c;".into(),
        _ => format!("c -= printf(\"%d\", table[{}]);", n % 59),
    };
    with_main("", &lines(count, statement))
}

/// Each lives past a few of the next ones, and one in five to the end.
fn locals(count: usize) -> String {
    let declaration = |n: usize| {
        let earlier = n.checked_sub(3).map_or("b".into(), |earlier| format!("v{earlier}"));
        format!("unsigned v{n} = {earlier} * a + {n}; if (v{n} < c) a++;")
    };
    with_main("", &(lines(count, declaration) + &lines(count / 5, |n| format!("c += v{};", 5 * n))))
}

fn globals(count: usize) -> String {
    let definition = |n: usize| match n % 3 {
        0 => format!("static int g{n}[1] = {{{n}}};"),
        1 => format!("int g{n}[8];"),
        _ => format!("static int *g{n} = g{};", n - 1),
    };
    let user = |n: usize| {
        let statements = lines(5, |k| format!("x += g{0}[0]; g{0}[0] ^= {k} * x;", 5 * n + k));
        format!("int use{n}(int x) {{ {statements} return x; }}")
    };
    with_main(&(lines(count, definition) + &lines(count / 5, user)), "a += use0(b);")
}

fn macros(count: usize) -> String {
    let definition = |n: usize| match n % 5 {
        0 => format!("#define M{n}(x) ((x) + {n})"),
        _ => format!("#if !defined M{n}\n#define M{n}(x) (M{}(x) ^ {n})\n#endif", n - 1),
    };
    let user = |n: usize| format!("int use{n}(int x) {{ return M{}(x); }}", 5 * n + 4);
    with_main(&(lines(count, definition) + &lines(count / 5, user)), "a += use0(b);")
}

/// The first half of the cases are dense, and the others sparse.
fn cases(count: usize) -> String {
    let case = |n: usize| {
        let value = if n < count / 2 { n } else { n * n };
        format!("case {value}: a += b * {n}; {}", ["break;", "c++; break;", "", "continue;"][n % 4])
    };
    with_main("", &format!("while (b--) {{ switch (a) {{ {} }} c ^= a; }}", lines(count, case)))
}
