/* phasefuzz case, format 1
 * id: ifconv-add-flag
 * kind: wrong-output
 * passes: isel,cmpfuse,ifconv
 * culprit: ifconv
 * subject: phasefuzz 0.1.0
 * faults: ifconv-inverted
 * std: c11
 * judge: reference
 * expected: exit status 5
 * actual: exit status 4
 * origin: choose.c
 * replay: phasefuzz replay ifconv-inverted.c
 */
int main(void) {
  return 0 < 1 ? 5 : 4;
}
