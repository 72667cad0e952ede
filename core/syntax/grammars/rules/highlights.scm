(identifier) @variable
(number) @number
(comment) @comment
["->" "<" "<=" ">" ">=" "==" "!=" "+" "-" "*" "//" "%"] @operator
["(" ")" "[" "]" "," ":"] @punctuation
["pass" "if" "and" "or" "not"] @keyword
(call function: (identifier) @function)
(rule name: (identifier) @constant)
(rule flag: (identifier) @type)
(pass name: (identifier) @type)
