// Checks a JSON document by recursive descent, and gathers statistics about it.
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *next;
    int depth, deepest;
    int strings, characters, literals;
    double sum;
} Parser;

static const char document[] =
    "{\"name\": \"sweep\", \"complete\": true, \"seconds\": 12.75, \"skipped\": null,\n"
    " \"passes\": [\"isel\", \"regalloc\", \"copyprop\", \"dce\", \"layout\"],\n"
    " \"rows\": [{\"program\": \"bubble\", \"counts\": [273, 19618], \"change\": -14.25},\n"
    "          {\"program\": \"fib\\tonacci\", \"counts\": [77, 73993], \"change\": 0.5},\n"
    "          {\"program\": \"\\\"sum\\\"\", \"counts\": [], \"kept\": [[false], {}]}]}";

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool accept(Parser *parser, char wanted) {
    while (*parser->next == ' ' || *parser->next == '\n' || *parser->next == '\t')
        parser->next++;
    if (*parser->next != wanted)
        return false;
    parser->next++;
    return true;
}

static bool rest_of_literal(Parser *parser, const char *rest) {
    while (*rest)
        if (*parser->next++ != *rest++)
            return false;
    parser->literals++;
    return true;
}

static bool rest_of_string(Parser *parser) {
    for (;; parser->characters++) {
        switch (*parser->next++) {
        case '\0':
        case '\n':
            return false;
        case '"':
            parser->strings++;
            return true;
        case '\\':
            if (*parser->next++ == '\0')
                return false;
        }
    }
}

static bool number(Parser *parser) {
    bool negative = accept(parser, '-');
    if (!is_digit(*parser->next))
        return false;
    double value = 0;
    while (is_digit(*parser->next))
        value = value * 10 + (*parser->next++ - '0');
    if (*parser->next == '.')
        for (double unit = 0.1; is_digit(*++parser->next); unit /= 10)
            value += unit * (*parser->next - '0');
    parser->sum += negative ? -value : value;
    return true;
}

bool parse_value(Parser *parser);

static bool rest_of_container(Parser *parser, char closer) {
    if (++parser->depth > parser->deepest)
        parser->deepest = parser->depth;
    if (!accept(parser, closer)) {
        do {
            if (closer == '}' &&
                !(accept(parser, '"') && rest_of_string(parser) && accept(parser, ':')))
                return false;
            if (!parse_value(parser))
                return false;
        } while (accept(parser, ','));
        if (!accept(parser, closer))
            return false;
    }
    parser->depth--;
    return true;
}

bool parse_value(Parser *parser) {
    if (accept(parser, '"'))
        return rest_of_string(parser);
    switch (*parser->next++) {
    case '{':
        return rest_of_container(parser, '}');
    case '[':
        return rest_of_container(parser, ']');
    case 't':
        return rest_of_literal(parser, "rue");
    case 'f':
        return rest_of_literal(parser, "alse");
    case 'n':
        return rest_of_literal(parser, "ull");
    default:
        parser->next--;
        return number(parser);
    }
}

int main(void) {
    const char *inputs[] = {document, document + 8, "[1, 2.5, [true, nul]]", document};
    for (int i = 0; i < 4; i++) {
        Parser parser = {.next = inputs[i]};
        bool valid = parse_value(&parser) && *parser.next == '\0';
        printf("%d: depth %d, %d strings of %d, %d literals, sum %d\n", valid, parser.deepest,
               parser.strings, parser.characters, parser.literals, (int)parser.sum);
    }
    return 0;
}
