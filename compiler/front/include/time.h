typedef unsigned long size_t;
typedef long time_t;
typedef long clock_t;

#define NULL ((void *)0)
#define CLOCKS_PER_SEC 1000000L

time_t time(time_t *);
clock_t clock(void);
double difftime(time_t, time_t);
