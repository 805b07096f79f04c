# Renames what the AMD description defines. Strings hold assembly, so they stay, but for those that name an inverse.
s~ (let\ inverse\ =\ ")([^"]*")
 | ("(?:[^"{\\]|\\.|\{\{|\{(?:[^"\}]|"[^"]*")*\})*" | //[^\n]*)
 | \b(dialect\ )gcn\b
 | (\{unit\}_ | \b(?:v|s|ds)_)
 | \b(VGPR|SGPR|Mask|SCC|First|Any|Scalar)\b
 ~ $1 ? "$1z$2" : $3 // ($4 ? "$4other" : $5 ? "z$5" : "Other$6") ~gex;
