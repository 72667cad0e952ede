; Later patterns win.

(name) @variable
(call function: (name) @function)
(call function: (attribute name: (name) @function))
(function name: (name) @function)
(parameter type: [(name) @type (subscript value: (name) @type)])
(declaration type: [(name) @type (subscript value: (name) @type)])

(constant) @constant
[(integer) (float) (imaginary)] @number
(quoted) @string
[(comment) (main)] @comment

[
  "and" "as" "assert" "async" "break" "class" "continue" "def" "del" "elif" "else" "except" "finally" "for"
  "from" "global" "if" "import" "in" "is" "lambda" "nonlocal" "not" "or" "pass" "raise" "return" "try"
  "while" "with" "yield"
] @keyword

[
  "+" "-" "*" "/" "//" "%" "@" "**" "&" "|" "^" "~" "<<" ">>" "<" "<=" ">" ">=" "==" "!=" "=" "->" ":="
  "+=" "-=" "*=" "/=" "//=" "%=" "@=" "**=" "&=" "|=" "^=" "<<=" ">>="
] @operator

["(" ")" "[" "]" "{" "}" "," ":" ";" "."] @punctuation
