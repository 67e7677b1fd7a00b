//! The one table of the library's functions: name, signature and implementation.

use crate::ctype::{self, Class};
use crate::math::{self, Real, checked};
use crate::memory::NULL;
use crate::number::Signedness::{Signed, Unsigned};
use crate::scanner::Text;
use crate::sort::Array;
use crate::state::Object;
use crate::stdio::{self, STDIN, STDOUT};
use crate::string::{self, Span, UNLIMITED};
use crate::{Guest, Result, Signature, Stop, Type, Value};
use crate::{errno, number, printf, random, scanf, stdlib};
use std::cmp::Ordering;

/// Maps the types of the table onto [`Type`] and [`Value`]. `Size` is a `Long` seen as unsigned.
macro_rules! scalar {
    (type) => { Type::Void };
    (type Size) => { Type::Long };
    (type $type:ident) => { Type::$type };
    (wrap $value:expr;) => {{ let () = $value; Value::Void }};
    (wrap $value:expr; Size) => {{ let size: u64 = $value; Value::Long(size as i64) }};
    (wrap $value:expr; IntPair) => {{ let (a, b) = $value; Value::IntPair(a, b) }};
    (wrap $value:expr; LongPair) => {{ let (a, b) = $value; Value::LongPair(a, b) }};
    (wrap $value:expr; $type:ident) => { Value::$type($value) };
    (unwrap $value:expr; Size) => { scalar!(unwrap $value; Long) as u64 };
    (unwrap $value:expr; $type:ident) => {
        match $value {
            Value::$type(value) => value,
            _ => unreachable!("the guest passes what the signature lists"),
        }
    };
}

/// Defines [`Row`] and [`ROWS`]. An implementation may use the guest, the variable arguments and `?`.
macro_rules! table {
    (
        |$guest:ident, $rest:ident|
        $($name:ident($($parameter:ident: $type:ident),* $(; $dots:tt)?) $(-> $result:ident)? = $body:expr;)*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(non_camel_case_types, reason = "these are C's names")]
        pub(crate) enum Row { $($name),* }

        pub(crate) static ROWS: &[(Row, &str, Signature)] = &[$((
            Row::$name,
            stringify!($name),
            Signature {
                parameters: &[$(scalar!(type $type)),*],
                variadic: !stringify!($($dots)?).is_empty(),
                result: scalar!(type $($result)?),
            },
        )),*];

        impl Row {
            pub(crate) fn run<G: Guest>(
                self,
                $guest: &mut G,
                arguments: &[Value],
                $rest: G::VaList,
            ) -> Result<Value, G> {
                Ok(match (self, arguments) {
                    $((Self::$name, &[$($parameter),*]) => {
                        $(let $parameter = scalar!(unwrap $parameter; $type);)*
                        scalar!(wrap $body; $($result)?)
                    })*
                    _ => unreachable!("the guest passes what the signature lists"),
                })
            }
        }
    };
}

table! {
    |g, rest|

    // stdio.h
    printf(format: Pointer; ...) -> Int = printf::fprintf(g, STDOUT, format, rest)?;
    fprintf(stream: Pointer, format: Pointer; ...) -> Int =
        printf::fprintf(g, stream, format, rest)?;
    sprintf(to: Pointer, format: Pointer; ...) -> Int =
        printf::snprintf(g, to, UNLIMITED, format, rest)?;
    snprintf(to: Pointer, size: Size, format: Pointer; ...) -> Int =
        printf::snprintf(g, to, size, format, rest)?;
    vprintf(format: Pointer, list: Pointer) -> Int =
        printf::fprintf(g, STDOUT, format, g.va_list(list)?)?;
    vfprintf(stream: Pointer, format: Pointer, list: Pointer) -> Int =
        printf::fprintf(g, stream, format, g.va_list(list)?)?;
    vsprintf(to: Pointer, format: Pointer, list: Pointer) -> Int =
        printf::snprintf(g, to, UNLIMITED, format, g.va_list(list)?)?;
    vsnprintf(to: Pointer, size: Size, format: Pointer, list: Pointer) -> Int =
        printf::snprintf(g, to, size, format, g.va_list(list)?)?;
    scanf(format: Pointer; ...) -> Int = scanf::fscanf(g, STDIN, format, rest)?;
    fscanf(stream: Pointer, format: Pointer; ...) -> Int = scanf::fscanf(g, stream, format, rest)?;
    sscanf(text: Pointer, format: Pointer; ...) -> Int =
        scanf::scan(g, Text::String(text), format, rest)?;
    vscanf(format: Pointer, list: Pointer) -> Int =
        scanf::fscanf(g, STDIN, format, g.va_list(list)?)?;
    vfscanf(stream: Pointer, format: Pointer, list: Pointer) -> Int =
        scanf::fscanf(g, stream, format, g.va_list(list)?)?;
    vsscanf(text: Pointer, format: Pointer, list: Pointer) -> Int =
        scanf::scan(g, Text::String(text), format, g.va_list(list)?)?;
    putchar(c: Int) -> Int = stdio::fputc(g, c, STDOUT)?;
    putc(c: Int, stream: Pointer) -> Int = stdio::fputc(g, c, stream)?;
    fputc(c: Int, stream: Pointer) -> Int = stdio::fputc(g, c, stream)?;
    puts(text: Pointer) -> Int = stdio::puts(g, text)?;
    fputs(text: Pointer, stream: Pointer) -> Int = stdio::fputs(g, text, stream)?;
    fwrite(from: Pointer, size: Size, count: Size, stream: Pointer) -> Size =
        stdio::fwrite(g, from, size, count, stream)?;
    perror(prefix: Pointer) = stdio::perror(g, prefix)?;
    getchar() -> Int = stdio::fgetc(g, STDIN)?;
    getc(stream: Pointer) -> Int = stdio::fgetc(g, stream)?;
    fgetc(stream: Pointer) -> Int = stdio::fgetc(g, stream)?;
    ungetc(c: Int, stream: Pointer) -> Int = stdio::ungetc(g, c, stream)?;
    fgets(to: Pointer, size: Int, stream: Pointer) -> Pointer = stdio::fgets(g, to, size, stream)?;
    fread(to: Pointer, size: Size, count: Size, stream: Pointer) -> Size =
        stdio::fread(g, to, size, count, stream)?;
    feof(stream: Pointer) -> Int = stdio::feof(g, stream);
    clearerr(stream: Pointer) = stdio::clearerr(g, stream);
    // The streams are never buffered, and never fail.
    ferror(_stream: Pointer) -> Int = 0;
    fflush(_stream: Pointer) -> Int = 0;
    setbuf(_stream: Pointer, _buffer: Pointer) = ();
    setvbuf(_stream: Pointer, _buffer: Pointer, _mode: Int, _size: Size) -> Int = 0;

    // string.h, strings.h and wchar.h
    memcpy(to: Pointer, from: Pointer, size: Size) -> Pointer = string::memcpy(g, to, from, size)?;
    mempcpy(to: Pointer, from: Pointer, size: Size) -> Pointer =
        string::memcpy(g, to, from, size)? + size;
    memmove(to: Pointer, from: Pointer, size: Size) -> Pointer =
        string::memmove(g, to, from, size)?;
    memset(to: Pointer, byte: Int, size: Size) -> Pointer = string::memset(g, to, byte, size)?;
    bzero(to: Pointer, size: Size) = string::memset(g, to, 0, size).map(drop)?;
    memcmp(a: Pointer, b: Pointer, size: Size) -> Int = string::memcmp(g, a, b, size)?;
    bcmp(a: Pointer, b: Pointer, size: Size) -> Int = string::memcmp(g, a, b, size)?;
    memchr(from: Pointer, byte: Int, size: Size) -> Pointer = string::memchr(g, from, byte, size)?;
    strlen(s: Pointer) -> Size = string::strnlen(g, s, UNLIMITED)?;
    strnlen(s: Pointer, limit: Size) -> Size = string::strnlen(g, s, limit)?;
    wcslen(s: Pointer) -> Size = string::wcslen(g, s)?;
    strcmp(a: Pointer, b: Pointer) -> Int = string::compare(g, [a, b], UNLIMITED, u8::clone)?;
    strcoll(a: Pointer, b: Pointer) -> Int = string::compare(g, [a, b], UNLIMITED, u8::clone)?;
    strncmp(a: Pointer, b: Pointer, limit: Size) -> Int =
        string::compare(g, [a, b], limit, u8::clone)?;
    strcasecmp(a: Pointer, b: Pointer) -> Int =
        string::compare(g, [a, b], UNLIMITED, u8::to_ascii_lowercase)?;
    strncasecmp(a: Pointer, b: Pointer, limit: Size) -> Int =
        string::compare(g, [a, b], limit, u8::to_ascii_lowercase)?;
    strcpy(to: Pointer, from: Pointer) -> Pointer = string::stpcpy(g, to, from).map(|_| to)?;
    stpcpy(to: Pointer, from: Pointer) -> Pointer = string::stpcpy(g, to, from)?;
    strncpy(to: Pointer, from: Pointer, size: Size) -> Pointer =
        string::strncpy(g, to, from, size)?;
    strcat(to: Pointer, from: Pointer) -> Pointer = string::strncat(g, to, from, UNLIMITED)?;
    strncat(to: Pointer, from: Pointer, limit: Size) -> Pointer =
        string::strncat(g, to, from, limit)?;
    strxfrm(to: Pointer, from: Pointer, size: Size) -> Size = string::strxfrm(g, to, from, size)?;
    strdup(s: Pointer) -> Pointer = string::strndup(g, s, UNLIMITED)?;
    strndup(s: Pointer, limit: Size) -> Pointer = string::strndup(g, s, limit)?;
    strchr(s: Pointer, c: Int) -> Pointer = string::strchr(g, s, c)?;
    strrchr(s: Pointer, c: Int) -> Pointer = string::strrchr(g, s, c)?;
    strspn(s: Pointer, set: Pointer) -> Size = string::span_end(g, s, Span::InSet, set)?.0 - s;
    strcspn(s: Pointer, set: Pointer) -> Size = string::span_end(g, s, Span::NotInSet, set)?.0 - s;
    strpbrk(s: Pointer, set: Pointer) -> Pointer = string::strpbrk(g, s, set)?;
    strstr(s: Pointer, needle: Pointer) -> Pointer = string::strstr(g, s, needle)?;
    strtok(s: Pointer, separators: Pointer) -> Pointer = string::strtok(g, s, separators)?;
    strtok_r(s: Pointer, separators: Pointer, saved: Pointer) -> Pointer =
        string::strtok_r(g, s, separators, saved)?;
    strerror(error: Int) -> Pointer = errno::strerror(g, error)?;

    // ctype.h
    isalnum(c: Int) -> Int = ctype::is(g, Class::Alphanumeric, c)?;
    isalpha(c: Int) -> Int = ctype::is(g, Class::Alphabetic, c)?;
    isblank(c: Int) -> Int = ctype::is(g, Class::Blank, c)?;
    iscntrl(c: Int) -> Int = ctype::is(g, Class::Control, c)?;
    isdigit(c: Int) -> Int = ctype::is(g, Class::Digit, c)?;
    isgraph(c: Int) -> Int = ctype::is(g, Class::Graphic, c)?;
    islower(c: Int) -> Int = ctype::is(g, Class::Lower, c)?;
    isprint(c: Int) -> Int = ctype::is(g, Class::Printable, c)?;
    ispunct(c: Int) -> Int = ctype::is(g, Class::Punctuation, c)?;
    isspace(c: Int) -> Int = ctype::is(g, Class::Space, c)?;
    isupper(c: Int) -> Int = ctype::is(g, Class::Upper, c)?;
    isxdigit(c: Int) -> Int = ctype::is(g, Class::HexDigit, c)?;
    tolower(c: Int) -> Int = ctype::convert(g, c, u8::to_ascii_lowercase)?;
    toupper(c: Int) -> Int = ctype::convert(g, c, u8::to_ascii_uppercase)?;
    isascii(c: Int) -> Int = (0..0x80).contains(&c).into();
    toascii(c: Int) -> Int = c & 0x7f;

    // stdlib.h and time.h
    malloc(size: Size) -> Pointer = stdlib::malloc(g, size)?;
    calloc(count: Size, size: Size) -> Pointer = stdlib::calloc(g, count, size)?;
    realloc(block: Pointer, size: Size) -> Pointer = stdlib::realloc(g, block, size)?;
    aligned_alloc(align: Size, size: Size) -> Pointer = stdlib::aligned_alloc(g, align, size)?;
    free(block: Pointer) = stdlib::free(g, block)?;
    atoi(s: Pointer) -> Int = number::atoi(g, s)?;
    atol(s: Pointer) -> Size = number::strtol(g, s, NULL, 10, Signed)?;
    atoll(s: Pointer) -> Size = number::strtol(g, s, NULL, 10, Signed)?;
    atof(s: Pointer) -> Double = number::strtod(g, s, NULL)?;
    strtol(s: Pointer, end: Pointer, base: Int) -> Size = number::strtol(g, s, end, base, Signed)?;
    strtoll(s: Pointer, end: Pointer, base: Int) -> Size = number::strtol(g, s, end, base, Signed)?;
    strtoimax(s: Pointer, end: Pointer, base: Int) -> Size =
        number::strtol(g, s, end, base, Signed)?;
    strtoul(s: Pointer, end: Pointer, base: Int) -> Size =
        number::strtol(g, s, end, base, Unsigned)?;
    strtoull(s: Pointer, end: Pointer, base: Int) -> Size =
        number::strtol(g, s, end, base, Unsigned)?;
    strtoumax(s: Pointer, end: Pointer, base: Int) -> Size =
        number::strtol(g, s, end, base, Unsigned)?;
    strtod(s: Pointer, end: Pointer) -> Double = number::strtod(g, s, end)?;
    strtof(s: Pointer, end: Pointer) -> Float = number::strtod(g, s, end)?;
    abs(x: Int) -> Int = stdlib::exact(g, x.overflowing_abs())?;
    labs(x: Long) -> Long = stdlib::exact(g, x.overflowing_abs())?;
    llabs(x: Long) -> Long = stdlib::exact(g, x.overflowing_abs())?;
    imaxabs(x: Long) -> Long = stdlib::exact(g, x.overflowing_abs())?;
    div(x: Int, y: Int) -> IntPair = stdlib::div(g, x, y)?;
    ldiv(x: Long, y: Long) -> LongPair = stdlib::divide(g, x, y, i64::MIN)?;
    lldiv(x: Long, y: Long) -> LongPair = stdlib::divide(g, x, y, i64::MIN)?;
    imaxdiv(x: Long, y: Long) -> LongPair = stdlib::divide(g, x, y, i64::MIN)?;
    qsort(base: Pointer, count: Size, size: Size, compare: Pointer) =
        Array { base, count, size, compare }.sort(g)?;
    bsearch(key: Pointer, base: Pointer, count: Size, size: Size, compare: Pointer) -> Pointer =
        Array { base, count, size, compare }.search(g, key)?;
    rand() -> Int = random::rand(g.library());
    srand(seed: Int) = random::srand(g.library(), seed);
    getenv(_name: Pointer) -> Pointer = NULL;
    atexit(handler: Pointer) -> Int = stdlib::atexit(g, handler);
    exit(status: Int) = stdlib::exit(g, status)?;
    _Exit(status: Int) = Err(Stop::Exit(status))?;
    _exit(status: Int) = Err(Stop::Exit(status))?;
    abort() = Err(Stop::Abort)?;
    time(copy: Pointer) -> Long = stdlib::time(g, copy)?;
    clock() -> Long = stdlib::clock(g);
    difftime(end: Long, start: Long) -> Double = (i128::from(end) - i128::from(start)) as f64;

    // math.h
    acos(x: Double) -> Double = checked(g, &[x], libm::acos(x))?;
    acosf(x: Float) -> Float = checked(g, &[x], libm::acosf(x))?;
    acosh(x: Double) -> Double = checked(g, &[x], libm::acosh(x))?;
    acoshf(x: Float) -> Float = checked(g, &[x], libm::acoshf(x))?;
    asin(x: Double) -> Double = checked(g, &[x], libm::asin(x))?;
    asinf(x: Float) -> Float = checked(g, &[x], libm::asinf(x))?;
    asinh(x: Double) -> Double = checked(g, &[x], libm::asinh(x))?;
    asinhf(x: Float) -> Float = checked(g, &[x], libm::asinhf(x))?;
    atan(x: Double) -> Double = checked(g, &[x], libm::atan(x))?;
    atanf(x: Float) -> Float = checked(g, &[x], libm::atanf(x))?;
    atanh(x: Double) -> Double = checked(g, &[x], libm::atanh(x))?;
    atanhf(x: Float) -> Float = checked(g, &[x], libm::atanhf(x))?;
    cbrt(x: Double) -> Double = checked(g, &[x], libm::cbrt(x))?;
    cbrtf(x: Float) -> Float = checked(g, &[x], libm::cbrtf(x))?;
    ceil(x: Double) -> Double = checked(g, &[x], libm::ceil(x))?;
    ceilf(x: Float) -> Float = checked(g, &[x], libm::ceilf(x))?;
    cos(x: Double) -> Double = checked(g, &[x], libm::cos(x))?;
    cosf(x: Float) -> Float = checked(g, &[x], libm::cosf(x))?;
    cosh(x: Double) -> Double = checked(g, &[x], libm::cosh(x))?;
    coshf(x: Float) -> Float = checked(g, &[x], libm::coshf(x))?;
    erf(x: Double) -> Double = checked(g, &[x], libm::erf(x))?;
    erff(x: Float) -> Float = checked(g, &[x], libm::erff(x))?;
    erfc(x: Double) -> Double = checked(g, &[x], libm::erfc(x))?;
    erfcf(x: Float) -> Float = checked(g, &[x], libm::erfcf(x))?;
    exp(x: Double) -> Double = checked(g, &[x], libm::exp(x))?;
    expf(x: Float) -> Float = checked(g, &[x], libm::expf(x))?;
    exp2(x: Double) -> Double = checked(g, &[x], libm::exp2(x))?;
    exp2f(x: Float) -> Float = checked(g, &[x], libm::exp2f(x))?;
    exp10(x: Double) -> Double = checked(g, &[x], libm::exp10(x))?;
    exp10f(x: Float) -> Float = checked(g, &[x], libm::exp10f(x))?;
    expm1(x: Double) -> Double = checked(g, &[x], libm::expm1(x))?;
    expm1f(x: Float) -> Float = checked(g, &[x], libm::expm1f(x))?;
    floor(x: Double) -> Double = checked(g, &[x], libm::floor(x))?;
    floorf(x: Float) -> Float = checked(g, &[x], libm::floorf(x))?;
    lgamma(x: Double) -> Double = checked(g, &[x], libm::lgamma(x))?;
    lgammaf(x: Float) -> Float = checked(g, &[x], libm::lgammaf(x))?;
    log(x: Double) -> Double = checked(g, &[x], libm::log(x))?;
    logf(x: Float) -> Float = checked(g, &[x], libm::logf(x))?;
    log10(x: Double) -> Double = checked(g, &[x], libm::log10(x))?;
    log10f(x: Float) -> Float = checked(g, &[x], libm::log10f(x))?;
    log1p(x: Double) -> Double = checked(g, &[x], libm::log1p(x))?;
    log1pf(x: Float) -> Float = checked(g, &[x], libm::log1pf(x))?;
    log2(x: Double) -> Double = checked(g, &[x], libm::log2(x))?;
    log2f(x: Float) -> Float = checked(g, &[x], libm::log2f(x))?;
    rint(x: Double) -> Double = checked(g, &[x], libm::rint(x))?;
    rintf(x: Float) -> Float = checked(g, &[x], libm::rintf(x))?;
    round(x: Double) -> Double = checked(g, &[x], libm::round(x))?;
    roundf(x: Float) -> Float = checked(g, &[x], libm::roundf(x))?;
    sin(x: Double) -> Double = checked(g, &[x], libm::sin(x))?;
    sinf(x: Float) -> Float = checked(g, &[x], libm::sinf(x))?;
    sinh(x: Double) -> Double = checked(g, &[x], libm::sinh(x))?;
    sinhf(x: Float) -> Float = checked(g, &[x], libm::sinhf(x))?;
    sqrt(x: Double) -> Double = checked(g, &[x], libm::sqrt(x))?;
    sqrtf(x: Float) -> Float = checked(g, &[x], libm::sqrtf(x))?;
    tan(x: Double) -> Double = checked(g, &[x], libm::tan(x))?;
    tanf(x: Float) -> Float = checked(g, &[x], libm::tanf(x))?;
    tanh(x: Double) -> Double = checked(g, &[x], libm::tanh(x))?;
    tanhf(x: Float) -> Float = checked(g, &[x], libm::tanhf(x))?;
    tgamma(x: Double) -> Double = checked(g, &[x], libm::tgamma(x))?;
    tgammaf(x: Float) -> Float = checked(g, &[x], libm::tgammaf(x))?;
    trunc(x: Double) -> Double = checked(g, &[x], libm::trunc(x))?;
    truncf(x: Float) -> Float = checked(g, &[x], libm::truncf(x))?;
    nearbyint(x: Double) -> Double = checked(g, &[x], libm::rint(x))?;
    nearbyintf(x: Float) -> Float = checked(g, &[x], libm::rintf(x))?;
    atan2(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::atan2(x, y))?;
    atan2f(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::atan2f(x, y))?;
    fdim(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::fdim(x, y))?;
    fdimf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::fdimf(x, y))?;
    fmod(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::fmod(x, y))?;
    fmodf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::fmodf(x, y))?;
    hypot(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::hypot(x, y))?;
    hypotf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::hypotf(x, y))?;
    nextafter(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::nextafter(x, y))?;
    nextafterf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::nextafterf(x, y))?;
    pow(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::pow(x, y))?;
    powf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::powf(x, y))?;
    remainder(x: Double, y: Double) -> Double = checked(g, &[x, y], libm::remainder(x, y))?;
    remainderf(x: Float, y: Float) -> Float = checked(g, &[x, y], libm::remainderf(x, y))?;
    fma(x: Double, y: Double, z: Double) -> Double = math::canonical(libm::fma(x, y, z));
    fmaf(x: Float, y: Float, z: Float) -> Float = math::canonical(libm::fmaf(x, y, z));
    fabs(x: Double) -> Double = x.abs();
    fabsf(x: Float) -> Float = x.abs();
    copysign(x: Double, y: Double) -> Double = x.copysign(y);
    copysignf(x: Float, y: Float) -> Float = x.copysign(y);
    fmin(x: Double, y: Double) -> Double = math::extreme(x, y, Ordering::Less);
    fminf(x: Float, y: Float) -> Float = math::extreme(x, y, Ordering::Less);
    fmax(x: Double, y: Double) -> Double = math::extreme(x, y, Ordering::Greater);
    fmaxf(x: Float, y: Float) -> Float = math::extreme(x, y, Ordering::Greater);
    ldexp(x: Double, n: Int) -> Double = checked(g, &[x], libm::scalbn(x, n))?;
    ldexpf(x: Float, n: Int) -> Float = checked(g, &[x], libm::scalbnf(x, n))?;
    scalbn(x: Double, n: Int) -> Double = checked(g, &[x], libm::scalbn(x, n))?;
    scalbnf(x: Float, n: Int) -> Float = checked(g, &[x], libm::scalbnf(x, n))?;
    ilogb(x: Double) -> Int = math::ilogb(x);
    ilogbf(x: Float) -> Int = math::ilogb(x.into());
    logb(x: Double) -> Double = math::logb(x);
    logbf(x: Float) -> Float = math::logb(x.into()) as f32;
    frexp(x: Double, to: Pointer) -> Double = math::split_int(g, libm::frexp(x), to)?;
    frexpf(x: Float, to: Pointer) -> Float = math::split_int(g, libm::frexpf(x), to)?;
    remquo(x: Double, y: Double, to: Pointer) -> Double =
        math::split_int(g, libm::remquo(x, y), to)?;
    remquof(x: Float, y: Float, to: Pointer) -> Float =
        math::split_int(g, libm::remquof(x, y), to)?;
    modf(x: Double, to: Pointer) -> Double = math::split(g, libm::modf(x), to)?;
    modff(x: Float, to: Pointer) -> Float = math::split(g, libm::modff(x), to)?;
    sincos(x: Double, sin: Pointer, cos: Pointer) =
        math::store_both(g, libm::sincos(x), [sin, cos])?;
    sincosf(x: Float, sin: Pointer, cos: Pointer) =
        math::store_both(g, libm::sincosf(x), [sin, cos])?;
    lrint(x: Double) -> Long = math::to_long(g, libm::rint(x))?;
    lrintf(x: Float) -> Long = math::to_long(g, libm::rintf(x))?;
    llrint(x: Double) -> Long = math::to_long(g, libm::rint(x))?;
    llrintf(x: Float) -> Long = math::to_long(g, libm::rintf(x))?;
    lround(x: Double) -> Long = math::to_long(g, libm::round(x))?;
    lroundf(x: Float) -> Long = math::to_long(g, libm::roundf(x))?;
    llround(x: Double) -> Long = math::to_long(g, libm::round(x))?;
    llroundf(x: Float) -> Long = math::to_long(g, libm::roundf(x))?;
    nan(_payload: Pointer) -> Double = Real::NAN;
    nanf(_payload: Pointer) -> Float = Real::NAN;

    // What the macros of glibc's headers call.
    __errno_location() -> Pointer = errno::location(g)?;
    __assert_fail(condition: Pointer, file: Pointer, line: Int, function: Pointer) =
        stdlib::assert_fail(g, condition, file, line, function)?;
    __ctype_b_loc() -> Pointer = ctype::class_table(g)?;
    __ctype_tolower_loc() -> Pointer =
        ctype::case_table(g, Object::LowerCase, u8::to_ascii_lowercase)?;
    __ctype_toupper_loc() -> Pointer =
        ctype::case_table(g, Object::UpperCase, u8::to_ascii_uppercase)?;
    __fpclassify(x: Double) -> Int = math::classify(x);
    __fpclassifyf(x: Float) -> Int = math::classify(x);

    // What GCC and Clang call where RV64GC has no instruction.
    __clzdi2(x: Long) -> Int = x.leading_zeros() as i32;
    __ctzdi2(x: Long) -> Int = x.trailing_zeros() as i32;
    __clrsbdi2(x: Long) -> Int = (x ^ (x >> 63)).leading_zeros() as i32 - 1;
    __popcountdi2(x: Long) -> Int = x.count_ones() as i32;
    __paritydi2(x: Long) -> Int = x.count_ones() as i32 & 1;
    __bswapsi2(x: Int) -> Int = x.swap_bytes();
    __bswapdi2(x: Long) -> Long = x.swap_bytes();
    __ffsdi2(x: Long) -> Int = (x.trailing_zeros() as i32 + 1) % 65;
    ffs(x: Int) -> Int = (x.trailing_zeros() as i32 + 1) % 33;
}
