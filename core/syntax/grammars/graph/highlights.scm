(word) @constant
(reference) @variable
(number) @number
(string) @string
(comment) @comment
"=" @operator
["(" ")" "[" "]" "," ":"] @punctuation
(setting key: (word) @keyword)
(node op: (word) @function)
(type dtype: (word) @type)
(constant value: (word) @number)
(constant dtype: (word) @type)
