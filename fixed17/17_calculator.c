// The features together: parses expressions into a tree, simplifies it and evaluates it exactly.
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    long numerator, denominator;
} Fraction;

typedef struct Node Node;
struct Node {
    char symbol; // an operator, 'x', or '#' for a number
    union {
        Fraction value;
        struct {
            Node *left, *right;
        };
    };
};

static Node pool[48];
static unsigned used;
static const char *cursor;

static Fraction reduced(long numerator, long denominator) {
    long a = numerator, b = denominator;
    while (b) {
        long rest = a % b;
        a = b;
        b = rest;
    }
    if ((a < 0) != (denominator < 0))
        a = -a;
    return (Fraction){numerator / a, denominator / a};
}

static Fraction apply(char symbol, Fraction a, Fraction b) {
    switch (symbol) {
    case '-':
        b.numerator = -b.numerator;
        // fall through
    case '+':
        return reduced(a.numerator * b.denominator + b.numerator * a.denominator,
                       a.denominator * b.denominator);
    case '*':
        return reduced(a.numerator * b.numerator, a.denominator * b.denominator);
    default:
        return reduced(a.numerator * b.denominator, a.denominator * b.numerator);
    }
}

static Node *allocate(Node node) {
    pool[used] = node;
    return &pool[used++];
}

static Node *combine(char symbol, Node *left, Node *right) {
    if (left->symbol == '#' && right->symbol == '#')
        return allocate((Node){'#', .value = apply(symbol, left->value, right->value)});
    return allocate((Node){symbol, .left = left, .right = right});
}

static bool accept(char symbol) {
    return *cursor == symbol && ++cursor;
}

static Node *expression(int binding);

static Node *operand(void) {
    if (accept('x'))
        return allocate((Node){.symbol = 'x'});
    if (accept('(')) {
        Node *inner = expression(1);
        accept(')');
        return inner;
    }
    long number = 0;
    while (*cursor >= '0' && *cursor <= '9')
        number = number * 10 + (*cursor++ - '0');
    return allocate((Node){'#', .value = {number, 1}});
}

static Node *expression(int binding) {
    static const unsigned char bindings[128] = {['+'] = 1, ['-'] = 1, ['*'] = 2, ['/'] = 2};
    Node *left = operand();
    while (bindings[(int)*cursor] >= binding) {
        char symbol = *cursor++;
        left = combine(symbol, left, expression(bindings[(int)symbol] + 1));
    }
    return left;
}

static Fraction evaluate(const Node *node, Fraction x) {
    if (node->symbol == '#' || node->symbol == 'x')
        return node->symbol == 'x' ? x : node->value;
    return apply(node->symbol, evaluate(node->left, x), evaluate(node->right, x));
}

int main(void) {
    static const char *const inputs[] = {"1/2+1/3-1/7", "x*x-2*3*x+(10-1)", "1/(1+1/(2+1/x))"};
    int nodes = 0;
    for (int i = 0; i < 3; i++, nodes += used) {
        used = 0;
        cursor = inputs[i];
        Fraction result = evaluate(expression(1), (Fraction){-5, 4});
        printf("%s = %ld/%ld = %.4f\n", inputs[i], result.numerator, result.denominator,
               (double)result.numerator / result.denominator);
    }
    return nodes;
}
