// The subset of Python that kernels are written in. It also takes common Python that the front end
// refuses, so that the message can say what to write instead. scanner.c finds lines and indentation.

// From the loosest binding to the tightest.
const LEVEL = Object.fromEntries(
  ["lambda", "conditional", "or", "and", "not", "compare", "bitOr", "bitXor", "bitAnd", "shift", "sum",
   "product", "unary", "power", "postfix"].map((name, position) => [name, position + 1]));

const BINARY = {
  bitOr: ["|"], bitXor: ["^"], bitAnd: ["&"], shift: ["<<", ">>"], sum: ["+", "-"],
  product: ["*", "/", "//", "%", "@"], power: ["**"],
};

const separated = (item, separator) => seq(item, repeat(seq(separator, item)));
const commas = (item) => seq(separated(item, ","), optional(","));
const severalOf = (item) => seq(item, ",", optional(commas(item)));

const DIGITS = /[0-9]+(_[0-9]+)*/;
const EXPONENT = seq(/[eE][+-]?/, DIGITS);
const ESCAPE = /\\(\r\n|.|\n)/;
const EQUALS = /[ \t]*==[ \t]*/;
const MAIN = /"__main__"|'__main__'/;

function quoted(quote) {
  const three = quote.repeat(3);
  const plain = (also) => choice(new RegExp(`[^${quote}\\\\${also}]`), ESCAPE);
  return choice(
    seq(quote, repeat(plain("\\n")), quote),
    seq(three, repeat(seq(optional(quote), optional(quote), plain(""))), three));
}

export default grammar({
  name: "kernel",

  externals: ($) => [
    $._newline, $._indent, $._dedent, $._line_break, $.skipped, $._recovering, "(", "[", "{", ")", "]", "}",
  ],
  extras: ($) => [/[ \t\f]|\\\r?\n/, $._line_break, $.comment],
  word: ($) => $.name,
  reserved: {
    global: () => [
      "and", "as", "assert", "async", "break", "class", "continue", "def", "del", "elif", "else", "except",
      "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or",
      "pass", "raise", "return", "try", "while", "with", "yield",
    ],
  },

  rules: {
    module: ($) => seq(optional($._newline), repeat($._statement)),

    _statement: ($) => choice($._line, $.function, $.if, $.for),
    _line: ($) => seq(choice(seq(separated($._simple, ";"), optional(";")), $.main, $.unsupported), $._newline),
    _simple: ($) => choice(
      $.import, $.import_from, $.assignment, $.augmented_assignment, $.declaration, $.return, $.assert,
      $.pass, $.break, $.continue, $.expression_statement),
    _body: ($) => seq(":", field("body", $.block)),
    block: ($) => choice($._line, seq($._newline, $._indent, repeat1($._statement), $._dedent)),

    // `skipped` is the rest of a statement with its block, whatever that holds.
    main: ($) => seq(token(seq("if", /[ \t]+|[ \t]*\([ \t]*/, choice(
      seq("__name__", EQUALS, MAIN), seq(MAIN, EQUALS, "__name__")))), $.skipped),
    unsupported: ($) => seq(
      field("keyword", choice("while", "class", "try", "except", "finally", "with", "async", "del", "global",
                              "nonlocal", "raise", "yield", "@")),
      $.skipped),

    import: ($) => seq("import", separated($.imported, ",")),
    import_from: ($) => seq(
      "from", field("module", $.dotted_name), "import",
      choice(field("all", "*"), commas(field("item", $.imported)), seq("(", commas(field("item", $.imported)), ")"))),
    imported: ($) => seq(field("path", $.dotted_name), optional(seq("as", field("alias", $.name)))),
    dotted_name: ($) => separated($.name, "."),

    assignment: ($) => seq(repeat1(seq(field("target", $._values), "=")), field("value", $._values)),
    augmented_assignment: ($) => seq(
      field("target", $._values),
      field("operator", choice(...Object.values(BINARY).flat().map((operator) => operator + "="))),
      field("value", $._values)),
    declaration: ($) => seq(
      field("name", $.name), ":", field("type", $._expression), optional(seq("=", field("value", $._values)))),
    return: ($) => seq("return", optional(field("value", $._values))),
    assert: ($) => seq("assert", field("condition", $._expression), optional(seq(",", field("message", $._expression)))),
    pass: () => seq("pass", blank()),
    break: () => seq("break", blank()),
    continue: () => seq("continue", blank()),
    expression_statement: ($) => field("value", $._values),

    function: ($) => seq(
      "def", field("name", $.name), "(", optional(commas(field("parameter", $.parameter))), ")",
      optional(seq("->", field("result", $._expression))), $._body),
    parameter: ($) => choice(
      field("mark", choice("*", "/")),
      seq(optional(field("mark", choice("*", "**"))), field("name", $.name),
          optional(seq(":", field("type", $._expression))), optional(seq("=", field("value", $._expression))))),

    if: ($) => seq(
      field("branch", alias($._if_branch, $.branch)), repeat(field("branch", alias($._elif_branch, $.branch))),
      optional(field("branch", alias($._else_branch, $.branch)))),
    _if_branch: ($) => seq("if", field("condition", $._expression), $._body),
    _elif_branch: ($) => seq("elif", field("condition", $._expression), $._body),
    _else_branch: ($) => seq("else", $._body),
    for: ($) => seq("for", field("target", $._targets), "in", field("items", $._values), $._body),
    _targets: ($) => choice($._target, alias($._several_targets, $.tuple)),
    _several_targets: ($) => severalOf($._target),
    _target: ($) => choice($.name, $.starred, $.tuple, $.list, $.parenthesized),

    _values: ($) => choice($._expression, alias($._several_values, $.tuple)),
    _several_values: ($) => severalOf($._item),
    _item: ($) => choice($._expression, $.starred),
    starred: ($) => seq("*", field("value", $._operand)),

    _expression: ($) => choice($._operand, $.comparison, $.not, $.logical, $.conditional, $.lambda),
    _operand: ($) => choice(
      $.name, $.integer, $.float, $.imaginary, $.string, $.constant, $.parenthesized, $.tuple, $.list, $.braces,
      $.comprehension, $.unary, $.binary, $.attribute, $.subscript, $.call),

    lambda: ($) => prec(LEVEL.lambda, seq(
      "lambda", optional(commas(field("parameter", alias($._lambda_parameter, $.parameter)))),
      ":", field("value", $._expression))),
    _lambda_parameter: ($) => seq(
      optional(field("mark", choice("*", "**"))), field("name", $.name),
      optional(seq("=", field("value", $._expression)))),
    conditional: ($) => prec.right(LEVEL.conditional, seq(
      field("then", $._expression), "if", field("condition", $._expression), "else", field("else", $._expression))),
    logical: ($) => choice(...["or", "and"].map((operator) => prec.left(LEVEL[operator], seq(
      field("left", $._expression), field("operator", operator), field("right", $._expression))))),
    not: ($) => prec(LEVEL.not, seq("not", field("value", $._expression))),
    comparison: ($) => prec.left(LEVEL.compare, seq($._operand, repeat1(seq($.comparator, $._operand)))),
    comparator: () => choice("<", "<=", ">", ">=", "==", "!=", "in", "is", seq("not", "in"), seq("is", "not")),
    binary: ($) => choice(...Object.entries(BINARY).flatMap(([level, operators]) => operators.map((operator) =>
      (level === "power" ? prec.right : prec.left)(LEVEL[level], seq(
        field("left", $._operand), field("operator", operator), field("right", $._operand)))))),
    unary: ($) => prec(LEVEL.unary, seq(field("operator", choice("-", "+", "~")), field("value", $._operand))),

    attribute: ($) => prec(LEVEL.postfix, seq(field("value", $._operand), ".", field("name", $.name))),
    subscript: ($) => prec(LEVEL.postfix, seq(
      field("value", $._operand), "[", field("index", choice($._index, alias($._several_indices, $.tuple))), "]")),
    _several_indices: ($) => severalOf($._index),
    _index: ($) => choice($._item, $.slice),
    slice: ($) => seq(
      optional(field("start", $._expression)), ":", optional(field("stop", $._expression)),
      optional(seq(":", optional(field("step", $._expression))))),
    call: ($) => prec(LEVEL.postfix, seq(field("function", $._operand), field("arguments", $.arguments))),
    arguments: ($) => seq(
      "(", optional(choice(commas(choice($._item, $.keyword, $.keywords)), alias($._generator, $.comprehension))), ")"),
    keyword: ($) => seq(field("name", $.name), "=", field("value", $._expression)),
    keywords: ($) => seq("**", $._expression),

    parenthesized: ($) => seq("(", field("value", choice($._expression, $.walrus)), ")"),
    walrus: ($) => seq($.name, ":=", $._expression),
    tuple: ($) => seq("(", optional($._several_values), ")"),
    list: ($) => seq("[", optional(commas($._item)), "]"),
    braces: ($) => seq(
      "{", optional(seq(commas(seq($._expression, optional(seq(":", $._expression)))), repeat($.clause))), "}"),
    comprehension: ($) => choice(seq("[", $._generator, "]"), seq("(", $._generator, ")")),
    _generator: ($) => seq(field("value", $._expression), repeat1(field("clause", $.clause))),
    clause: ($) => seq(
      "for", field("target", $._targets), "in", field("items", $._condition),
      repeat(seq("if", field("condition", $._condition)))),
    _condition: ($) => prec(LEVEL.lambda, choice($._operand, $.comparison, $.not, $.logical)),

    name: () => /[_\p{XID_Start}]\p{XID_Continue}*/,
    constant: () => choice("True", "False", "None", "..."),
    integer: () => token(choice(DIGITS, /0[xX](_?[0-9a-fA-F])+/, /0[oO](_?[0-7])+/, /0[bB](_?[01])+/)),
    float: () => token(choice(
      seq(DIGITS, ".", optional(DIGITS), optional(EXPONENT)), seq(".", DIGITS, optional(EXPONENT)),
      seq(DIGITS, EXPONENT))),
    imaginary: () => /[0-9]*\.?[0-9]+[jJ]/,
    string: ($) => repeat1($.quoted),
    quoted: () => token(seq(/[rRbBuUfF]{0,2}/, choice(quoted('"'), quoted("'")))),
    comment: () => /#[^\r\n]*/,
  },
});
