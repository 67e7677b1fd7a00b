/* phasefuzz case, format 1
 * id: switch-table
 * kind: hang
 * passes: switch:table=0
 * culprit: switch
 * subject: phasefuzz 0.1.0
 * faults: switch-below-table
 * std: c11
 * judge: reference
 * expected: exit status 0
 * actual: out of fuel
 * origin: phasefuzz gen --seed 15305602568271617787 --size 100 --dialect gnu11
 * replay: phasefuzz replay switch-below-table.c
 */
int main(void) {
  switch (0)
    case 3: ;
}
