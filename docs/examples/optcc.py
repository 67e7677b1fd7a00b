#!/usr/bin/env python3
"""A toy compiler from a little of C to RV64, with one bug.

    optcc.py [--regalloc] [--passes copyprop,constfold,dce] FILE

It knows `int`, functions, `if`, `while` and `return`. A function is a list of instructions
(op, result, arguments), and an argument is a number or the name of a variable.
"""
import argparse
import itertools
import re
import sys

LEVELS = [["==", "!="], ["<", ">", "<=", ">="], ["+", "-"], ["*", "/", "%"]]
TOKEN = re.compile(r"\s*(?:/\*.*?\*/|(\w+|[=!<>]=|\+\+|--|&&|\|\||<<|>>|\S))", re.S)
fresh = (f".L{number}" for number in itertools.count())


class Parser:
    def __init__(self, text):
        self.tokens = [token for token in TOKEN.findall(text) if token][::-1]

    def take(self, *wanted):
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def expect(self, pattern):
        token = self.tokens.pop() if self.tokens else "the end"
        if not re.fullmatch(pattern, token):
            sys.exit(f"optcc: error: unexpected `{token}`")
        return token

    def name(self):
        return self.expect(r"(?!(?:for|do|goto|switch|break|continue|sizeof)$)[A-Za-z_]\w*")

    def declare(self):
        name = self.name()
        self.scopes[-1][name] = next(fresh)
        return self.scopes[-1][name]

    def emit(self, op, *arguments, result=None):
        self.code.append((op, result, list(arguments)))
        return result

    def listed(self, item):
        """The items up to a closing parenthesis."""
        items = []
        while not self.take(")"):
            items.append(item())
            self.take(",")
        if len(items) > 8:
            sys.exit("optcc: error: more than eight arguments")
        return items

    def functions(self):
        while self.tokens:
            self.expect("int|void")
            name, self.scopes, self.code = self.name(), [{}], []
            self.expect(r"\(")
            self.take("void")
            for index, parameter in enumerate(self.listed(lambda: self.expect("int") and self.declare())):
                self.emit(f"parameter {index}", result=parameter)
            if not self.take(";"):
                self.statement()
                yield name, self.code + [("return", None, [0])]

    def statement(self):
        if self.take("{"):
            self.scopes.append({})
            while not self.take("}"):
                self.statement()
            self.scopes.pop()
        elif keyword := self.take("if", "while"):
            top, otherwise, end = next(fresh), next(fresh), next(fresh)
            self.emit(f"label {top}")
            self.emit(f"unless {otherwise}", self.primary())
            self.statement()
            self.emit(f"jump {top if keyword == 'while' else end}")
            self.emit(f"label {otherwise}")
            if keyword == "if" and self.take("else"):
                self.statement()
            self.emit(f"label {end}")
        else:
            if self.take("int"):
                while self.tokens[-1] != ";":
                    variable = self.declare()
                    if self.take("="):
                        self.emit("copy", self.expression(), result=variable)
                    self.take(",")
            elif self.take("return"):
                self.emit("return", 0 if self.tokens[-1] == ";" else self.expression())
            elif self.tokens[-1] != ";":
                self.expression()
            self.expect(";")

    def expression(self):
        value = self.binary(0)
        return self.emit("copy", self.expression(), result=value) if self.take("=") else value

    def binary(self, level):
        if level == len(LEVELS):
            return self.primary()
        left = self.binary(level + 1)
        while op := self.take(*LEVELS[level]):
            left = self.emit(op, left, self.binary(level + 1), result=next(fresh))
        return left

    def primary(self):
        if op := self.take("-", "+", "!"):
            value = self.primary()
            if op == "-" and isinstance(value, int):
                return -value
            return self.emit("==" if op == "!" else op, 0, value, result=next(fresh))
        if self.take("("):
            value = self.expression()
            self.expect(r"\)")
            return value
        if self.tokens[-1][0].isdigit():
            return int(self.expect(r"0|[1-9]\d*"))
        name = self.name()
        if self.take("("):
            return self.emit(f"call {name}", *self.listed(self.expression), result=next(fresh))
        found = [scope[name] for scope in self.scopes if name in scope]
        return found[-1] if found else sys.exit(f"optcc: error: `{name}` is not declared")


def copyprop(code):
    copies = {}
    for op, result, arguments in code:
        arguments = [copies.get(argument, argument) for argument in arguments]
        yield op, result, arguments
        copies = {} if op.startswith("label") else {a: b for a, b in copies.items() if result not in (a, b)}
        if op == "copy":
            copies[result] = arguments[0]


def constfold(code):
    for op, result, arguments in code:
        if op in ("+", "-", "*", "/") and all(isinstance(it, int) for it in arguments) and arguments[1]:
            a, b = arguments
            # The bug: Python's division rounds down, and C's towards zero.
            value = {"+": a + b, "-": a - b, "*": a * b, "/": a // b}[op]
            op, arguments = "copy", [(value + 2**31) % 2**32 - 2**31]
        yield op, result, arguments


def dce(code):
    used = {argument for _, _, arguments in code for argument in arguments}
    return [it for it in code if it[1] is None or it[1] in used or it[0].startswith("call")]


PASSES = {"copyprop": copyprop, "constfold": constfold, "dce": dce}
OPERATIONS = {
    "+": "addw a0, a0, a1", "-": "subw a0, a0, a1", "*": "mulw a0, a0, a1",
    "/": "divw a0, a0, a1", "%": "remw a0, a0, a1", "<": "slt a0, a0, a1", ">": "slt a0, a1, a0",
    "<=": "slt a0, a1, a0; xori a0, a0, 1", ">=": "slt a0, a0, a1; xori a0, a0, 1",
    "==": "xor a0, a0, a1; seqz a0, a0", "!=": "xor a0, a0, a1; snez a0, a0", "copy": "",
    "label": "{}:", "jump": "j {}", "unless": "beqz a0, {}", "call": "call {}",
    "parameter": "mv a0, a{}", "return": "j {}",
}


def assembly(name, code, regalloc):
    names = (it for _, result, arguments in code for it in [result, *arguments])
    variables = list(dict.fromkeys(it for it in names if isinstance(it, str)))
    registers = dict(zip(variables, (f"s{n}" for n in range(1, 12)))) if regalloc else {}
    saved = ["ra", *registers.values()]
    offsets = {it: 8 * index for index, it in enumerate(saved + variables)}
    size, end = (8 * len(offsets) + 15) // 16 * 16, next(fresh)

    def access(op, register, what):
        return f"li t0, {offsets[what]}; add t0, t0, sp; {op} {register}, 0(t0)"

    yield f".globl {name}\n{name}:\nli t0, {size}; sub sp, sp, t0"
    yield from (access("sd", it, it) for it in saved)
    for op, result, arguments in code:
        for index, it in enumerate(arguments):
            if isinstance(it, int):
                yield f"li a{index}, {it}"
            else:
                yield f"mv a{index}, {registers[it]}" if it in registers else access("ld", f"a{index}", it)
        op, _, operand = op.partition(" ")
        yield OPERATIONS[op].format(operand or end)
        if result:
            yield f"mv {registers[result]}, a0" if result in registers else access("sd", "a0", result)
    yield f"{end}:"
    yield from (access("ld", it, it) for it in saved)
    yield f"li t0, {size}; add sp, sp, t0; ret"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--regalloc", action="store_true")
    options.add_argument("--passes", default="")
    options.add_argument("file", type=argparse.FileType())
    options = options.parse_args()
    for name, code in Parser(options.file.read()).functions():
        for wanted in filter(None, options.passes.split(",")):
            code = list(PASSES[wanted](code))
        print("\n".join(assembly(name, code, options.regalloc)))


main()
