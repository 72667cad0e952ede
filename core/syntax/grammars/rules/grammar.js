// Rule files. Patterns, results and conditions share one expression syntax, so that the reader, which
// knows what each may hold, can explain a mistake.

const commaSeparated = (item) => seq(item, repeat(seq(",", item)));

const OPERATORS = [
  [1, "or"],
  [2, "and"],
  [4, choice("<", "<=", ">", ">=", "==", "!=")],
  [5, choice("+", "-")],
  [6, choice("*", "//", "%")],
];

export default grammar({
  name: "rules",
  word: ($) => $.identifier,
  extras: ($) => [/[ \t\r]|\\\r?\n/, $.comment, $._continuation],

  rules: {
    file: ($) => repeat(choice($.rule, $.pass, $._newline)),

    pass: ($) => seq("pass", field("name", $.identifier)),

    rule: ($) =>
      seq(
        field("name", $.identifier),
        optional(seq("[", commaSeparated(field("flag", $.identifier)), "]")),
        ":",
        field("pattern", $._expression),
        "->",
        field("result", $._expression),
        optional(seq("if", field("condition", $._expression))),
      ),

    _expression: ($) => choice($.identifier, $.number, $.call, $.unary, $.binary, $.brackets),

    // `and` and `or` are ops as well as operators. `not(x)` is read as the operator.
    call: ($) =>
      seq(
        field("function", choice($.identifier, alias(choice("and", "or"), $.identifier))),
        "(",
        optional(commaSeparated(field("argument", $._expression))),
        ")",
      ),

    unary: ($) =>
      choice(
        prec(3, seq(field("operator", "not"), field("argument", $._expression))),
        prec(7, seq(field("operator", "-"), field("argument", $._expression))),
      ),

    binary: ($) =>
      choice(
        ...OPERATORS.map(([level, operator]) =>
          prec.left(
            level,
            seq(field("argument", $._expression), field("operator", operator), field("argument", $._expression)),
          ),
        ),
      ),

    brackets: ($) => seq("(", field("inner", $._expression), ")"),

    identifier: () => /[_\p{XID_Start}]\p{XID_Continue}*/,
    number: () => /0x[0-9a-fA-F]+|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?/,
    comment: () => /#[^\n]*/,
    _newline: () => /\n/,
    // An indented line carries on the one above it.
    _continuation: () => /\n[ \t]+/,
  },
});
