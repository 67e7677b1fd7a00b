/* phasefuzz case, format 1
 * id: ipra-allocate
 * kind: hang
 * passes: inline:size=2000,cse,color,strength,ipra
 * culprit: ipra
 * subject: phasefuzz 0.1.0
 * std: c11
 * judge: reference
 * actual: the allocator spills for ever, until memory runs out
 * replay: phasefuzz replay color-no-carrier.c
 */
/* phasefuzz gen --seed 16348242150656823621 --size 150 --dialect gnu11 (version 0.1.0) */
#include <stdio.h>
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
u64 sum = 0;
struct r1 { int a; int b; };
union bits2 { double a; u64 b; };
volatile int in1 = -199;
volatile double in2 = -308.04;
int n3 = 5;
int n4 = 0;
static int g5 = 'r';
static struct r1 g6[4] = {{-2048, -17}, {-0x25c5b6e, -0x2dc1022a}, {-0x3810e481, 11}, {2048, 0x12bbf0}};
u8 g7[3][3] = {{13, 224, 219}, {32, 128, 21}, {[2] = 253, [1] = 198, [0] = 129}};
float g8[6] = {0.1f, 165.37f, 70.75f, 217.125f, 188.375f, -0.0f};
struct r1 g9 = {11, 2047};
static float g10 = 65535.5f;
struct r1 g11 = {-9, 0x100000};
static u64 bits2(double x1) {
  union bits2 s2;
  s2.a = x1;
  return s2.b;
}
static __attribute__((noinline)) u32 f1(int x1, int x2, short x3, float x4, float x5, _Bool x6, int x7,
  int x8, double x9, int x10, int x11) {
  x4 -= x9;
  return (u32)(-((u32)(long)x1 + 0U + g8[4] + x3 - x4 - x5 + x6 + x8 - x9 - x10 + x11) > 0);
}
double f2(int x1, double x2, int x3, u8 x4) {
  if (x1 <= 0) return (x2 <= 0 ? 0 : x2) - x2 + x3 - x4;
  int v5 = x3;
  v5 *= (u32)(int)(long)(int)((u32)x3 * g6[x1].a);
  sum = sum * 31 + f1(v5, g6[x1 - 1].b, x4, g10, 1470 | g11.a, g6[x1].b, x4, v5, (double)x3, (short)(v5 + 2048),
    g5);
  sum = (((sum * 31 + x3) * 31 + v5) * 31 + x3) * 31 + bits2(x2);
  double v6 = f2(x1 - 1, (double)(x3 / -9986), (int)(sizeof(_Bool) + x4), x1 << (x4 & 3));
  return x2 - x2 + x2 - x3 - x4 - v6;
}
static u32 f3(u16 x1) {
  x1 = ((x1 ^ -2049) + 4) | (-0x7fffffff - 1);
  x1 = (int)((u32)x1 * x1);
  return f1(x1, x1, x1, g10, g9.a, (int)x1 >= 0x7fffffff, x1, ~x1, (double)g11.a * g10, g7[0][(u32)g6[2].a % 3],
    g6[x1 & 3].b);
}
__attribute__((noinline)) double f4(float x1, unsigned long long x2) {
  int v3 = (double)g6[2].b > (double)x1 - -129.79000091552734;
  u64 v4 = (short)(v3 * (v3 + 0x1bfb6));
  int v5 = 0;
  for (int k6 = 0; k6 < n3; ++k6) sum = sum * 31 + f3(v3);
  for (int k7 = 0; k7 < 6; k7++) {
    sum = sum * 31 + bits2(g8[k7] -= x1);
    x2 = 0x1fffffffffffffL * (long)g7[0][1];
    for (int k8 = 0; k8 < 3; k8++) {
      g6[k8].a *= 1000U;
      sum = ((sum * 31 + v5) * 31 + v3) * 31 + x2;
    }
    sum = ((sum * 31 + v3) * 31 + x2) * 31 + bits2(x1);
  }
  sum = (((sum * 31 + bits2(x1)) * 31 + x2) * 31 + v3) * 31 + v4;
  sum = sum * 31 + v5;
  return f2(2, 209.125, ({
    int t9 = (int)x2 | v3;
    t9 * (int)x2;
  }), (u16)(int)(v5 + 0x80000000UL));
}
void f5(int x1, int x2) {
  if (!((double)in1 < (double)(u64)x2)) return;
  float v3 = g10 + (float)g5;
  u8 v4 = 255;
  u8 v5 = f3(g6[v4 & 3].a);
  double v6 = f2(g5 & 3, x2 <= x2 ? x2 : x2, (int)((u32)-120 * x2), x1);
  sum = sum * 31 + (v4 -= 0x7fffffff);
  sum = sum * 31 + f3((int)(double)v3);
  --v4;
  for (int k7 = 0; k7 < 3; k7++) {
    u8 v8 = v5;
    v5 = v4;
    v4 = x1;
    x1 = v8;
  }
  sum = ((sum * 31 + bits2(v6)) * 31 + v5) * 31 + bits2(v3);
  sum = (((sum * 31 + x1) * 31 + x2) * 31 + bits2(v3)) * 31 + v4;
  sum = sum * 31 + v5;
}
void f6(long x1, u64 x2, int x3, u32 x4, long x5) {
  u16 v6 = x4 <= x3 ? x4 : x3;
  u16 v7 = (int)((int)g9.a >> 31);
  g11.b = (int)(u64)((long)x4 + (long)(x1 - (u64)-0x7ffffffffffffff6L));
  x4 = x4 * -(u32)v6;
  x1--;
  char a8[5] = {'x', 'P', 'm'};
  a8[2] = 0;
  int v9 = 0;
  while (a8[v9]) v9++;
  sum = sum * 31 + v9;
  int v10 = 0;
  if (g8[v7] + 130.625f) v10 = 1;
  if (v10 >= 1) {
    sum = sum * 31 + (g7[0][(u32)x2 % 3] |= 0x7fffffff);
    sum = (((sum * 31 + g7[0][(u32)x2 % 3]) * 31 + v7) * 31 + v6) * 31 + x5;
  }
  x3 = x3 + -0x3cc2f;
  sum = (((sum * 31 + x1) * 31 + x2) * 31 + x3) * 31 + x4;
  sum = ((sum * 31 + x5) * 31 + v6) * 31 + v7;
}
int main(void) {
  double v1 = in2 + 189.25;
  int v2 = in1 ^ 198;
  f6(g11.b ^ 0x10000aL, g11.a, v2 + 0x7fff788d, g9.b - 0xfffc3746U, v2 - 0x3a2919e7c725a5L);
  f6(v2 - 0x4b0a20d4f5960916L, v2 - 0xfffffffffffeffffUL, v2 ^ -0x1000002, v2 - 0xffffffffU, v2 - 0x7fffffffffffffffL);
  f6(v2 ^ -11L, g7[0][2] - 0x1000000dbUL, v2 ^ -7, v2 ^ 6U, g9.a ^ -0xae0b0f47f11L);
  f5(v2 ^ -0x1a184a33, v2 - 0x5c2cc828);
  f5(v2 ^ 29, v2 ^ -13);
  f5(v2 ^ -8, v2 ^ -0x2b72943);
  double v3 = f4((float)v1, v2 - 0xffffffffffffffffULL);
  double v4 = f4((float)(u64)v2, v2 ^ 0xffffffffffffffffULL);
  sum = (sum * 31 + bits2(v3)) * 31 + bits2(v4);
  for (int k5 = 0; k5 < 4; k5++) sum = (sum * 31 + g6[k5].a) * 31 + g6[k5].b;
  for (int k6 = 0; k6 < 3; k6++) sum = ((sum * 31 + g7[k6][0]) * 31 + g7[k6][1]) * 31 + g7[k6][2];
  for (int k7 = 0; k7 < 6; k7++) sum = sum * 31 + bits2(g8[k7]);
  sum = (sum * 31 + g11.a) * 31 + g11.b;
  printf("%lx\n", sum);
  return 0;
}
