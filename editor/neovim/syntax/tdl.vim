" Highlights Rappel's description language.
if exists("b:current_syntax") | finish | endif

syntax keyword tdlKeyword foreach for in if then else when where import include represents requires early
syntax keyword tdlKeyword dialect let typeset fn fragment feature type attribute class multiclass def defm override
syntax keyword tdlKeyword rule refine legalize bind registers source convention target counter hazard cpu sequence
syntax keyword tdlKeyword means asm commutative primitive promote call widen split scalarize expand
syntax keyword tdlType    ptr int float imm region
syntax match   tdlType    "\v<(v\d+)?(i\d+|f16|bf16|f32|f64)>|<\u\w*>"
syntax keyword tdlBoolean true false
syntax match   tdlNumber  "\v<\d\w*(\.\d+(e[-+]?\d+)?)?"
syntax region  tdlString  start=+"+ end=+"\|$+ contains=tdlEscape,tdlHole
syntax region  tdlHole    matchgroup=Special start="{" end="}\|$" contained contains=TOP
syntax match   tdlEscape  +\\[nt"\\]\|{{\|}}+ contained
syntax match   tdlComment "//.*$" contains=@Spell

highlight default link tdlKeyword Keyword
highlight default link tdlType    Type
highlight default link tdlBoolean Boolean
highlight default link tdlNumber  Number
highlight default link tdlString  String
highlight default link tdlEscape  SpecialChar
highlight default link tdlComment Comment

let b:current_syntax = "tdl"
