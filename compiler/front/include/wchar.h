typedef unsigned long size_t;
typedef int wchar_t;
typedef unsigned wint_t;

#define NULL ((void *)0)
#define WEOF 0xffffffffU
#define WCHAR_MIN (-2147483647 - 1)
#define WCHAR_MAX 2147483647

size_t wcslen(const wchar_t *);
