"""Deletes instructions whose result is never read. It has one bug, for phasefuzz to find."""

import sys


def registers(prefix, count):
    return {f"{prefix}{number}" for number in range(count)}


ARGUMENTS = registers("a", 8) | registers("fa", 8)
TEMPORARIES = registers("t", 7) | registers("ft", 12)
SAVED = registers("s", 12) | registers("fs", 12)
REGISTERS = ARGUMENTS | TEMPORARIES | SAVED | {"ra", "sp"}
LIVE_AT_RETURN = {"a0", "a1", "fa0", "fa1", "ra", "sp"}

STORES = {"sb", "sh", "sw", "sd", "fsw", "fsd"}
BRANCHES = {"beq", "bne", "blt", "bge", "bltu", "bgeu"}


def sweep_back(lines, live_at):
    """The lines that are needed, given what is live at each label. Updates `live_at`."""
    kept, live = [], set()
    for line in reversed(lines):
        op, *operands = line.replace(",", " ").replace("(", " ").replace(")", " ").split() or [""]
        named = [operand for operand in operands if operand in REGISTERS]
        if op.endswith(":"):
            live_at[op[:-1]] = live
        elif op == "ret":
            live = LIVE_AT_RETURN
        elif op == "tail" or (op == "jalr" and operands[0] == "zero"):
            live = LIVE_AT_RETURN | ARGUMENTS | set(named)
        elif op in ("call", "jalr"):
            live = live - TEMPORARIES - {"ra"} | ARGUMENTS | {"sp"} | set(named[1:])
        elif op in ("j", "jump"):
            live = live_at.get(operands[0], set())
        elif op in BRANCHES:
            live = live | live_at.get(operands[-1], set()) | set(named)
        elif op in STORES or op.startswith(".") or not named:
            live = live | set(named)
        elif named[0] in live or named[0] == "sp":
            live = live - {named[0]} | set(named[1:])
        else:
            continue
        kept.append(line)
    return kept[::-1]


def main():
    lines, live_at, before = sys.stdin.readlines(), {}, None
    while live_at != before:
        before = dict(live_at)
        kept = sweep_back(lines, live_at)
    sys.stdout.writelines(kept)


main()
