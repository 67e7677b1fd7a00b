// Every scalar and bit-field at an odd address, read, written and updated.
#include <stdarg.h>
#include <stdio.h>

struct inner { short a; long b; };

struct __attribute__((packed)) odd {
    char pad;
    short s;
    unsigned short us;
    int i;
    unsigned u;
    long l;
    float f;
    double d;
    const char *p;
    struct inner inner;
    int cells[3];
    va_list list;
};

struct __attribute__((packed)) fields {
    unsigned lead : 7;
    long nine_bytes : 64;
    unsigned whole : 32;
    int three_bytes : 17;
    unsigned long unsigned_nine : 64;
    _Bool flag : 1;
    signed char tiny : 3;
};

static void show(const struct odd *o) {
    printf("%d %d %d %lx %d %lx %g %g %s %ld %d\n", o->s, o->us, o->i, (unsigned long)o->u,
           o->u == 0x80000001, o->l, o->f, o->d, o->p, o->inner.b, o->cells[2]);
}

static void show_fields(struct fields f) {
    printf("%d %lx %d %d %lx %d %d\n", f.lead, (long)f.nine_bytes, f.whole == 0xfffffffe,
           f.three_bytes, (unsigned long)f.unsigned_nine, f.flag, f.tiny);
}

static struct inner doubled(struct inner inner) {
    inner.b *= 2;
    return inner;
}

static int first_unnamed(struct odd *o, ...) {
    va_start(o->list, o);
    int first = va_arg(o->list, int);
    va_end(o->list);
    return first;
}

int main(void) {
    struct odd o = {1, -2, 65000, -4, 0x80000001, -6, 7.5f, -8.25, "text", {9, -10}, {11, 12, 13}};
    show(&o);
    int old = o.s--;
    double product = o.d *= o.f++;
    o.us += 1000, o.i *= 70000, o.u /= 2, o.l ^= 1L << 62, o.p++;
    o.inner = doubled(o.inner);
    for (int i = 0; i < 3; i++)
        o.cells[i] -= first_unnamed(&o, 100 * i);
    show(&o);

    struct fields f = {127, -0x123456789abcdef, 0xfffffffe, -65536, 0xfedcba9876543210, 0, -4};
    show_fields(f);
    long before = f.nine_bytes++;
    int wrapped = f.three_bytes -= 1;
    int flag = f.flag |= 2;
    int tiny = f.tiny = 13;
    f.unsigned_nine >>= 1, f.whole++, f.lead++;
    show_fields(f);
    printf("%d %g %lx %d %d %d\n", old, product, before, wrapped, flag, tiny);
    return 0;
}
