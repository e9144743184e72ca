-- A pandoc filter that mends pandoc's translation of TeX into Typst.

-- Pandoc keeps a grid's columns apart, and its brace tall, only if it is a matrix in brackets.
-- So each grid becomes one, and a mark in its first cell says what it was.
local MARKED = "\\begin{pmatrix}\\text{labkit "
local grids = {
  { "\\begin{cases}", "\\left\\{\\begin{array}{l}" },
  { "\\end{cases}", "\\end{array}\\right." },
  { "\\left\\{%s*\\begin{aligned}(.-)\\end{aligned}%s*\\right%.", "\\begin{cases}%1\\end{cases}" },
  { "\\begin{array}{[| ]*l[^{}]*}", MARKED .. "bare left}{}" },
  { "\\begin{array}%b{}", MARKED .. "bare center}{}" },
  { "\\begin{matrix}", MARKED .. "bare center}{}" },
  { "\\end{array}", "\\end{pmatrix}" },
  { "\\end{matrix}", "\\end{pmatrix}" },
  { "\\left\\{%s*(" .. MARKED .. ")bare(.-\\end{pmatrix})%s*\\right%.", "%1opened%2" },
  { "\\left%.%s*(" .. MARKED .. ")bare(.-\\end{pmatrix})%s*\\right\\}", "%1closed%2" },
}

local function marked(kind) return 'upright%("labkit ' .. kind .. ' (%a+)"%)' end

local BOX = "#box%(stroke: black, inset: 3pt, %["
local IN_BOX = '#set text(top-edge: "bounds", bottom-edge: "bounds");#show math.equation: math.display;'

local mends = {
  { 'delim: "%(", (upright%("labkit )', "%1" }, -- a grid of one column comes without this
  { marked("bare"), "delim: #none, align: #%1, " },
  { marked("opened"), 'delim: #("{", none), align: #%1, ' },
  { marked("closed"), 'delim: #(none, "}"), align: #%1, ' },
  { "%.circle", ".o" }, -- Typst has renamed these symbols
  { "%f[%a]sect%f[%A]", "inter" },
  { '"arg[^"%a]*m[ia][nx]"', "op(%0, limits: #true)" }, -- so that what varies is set beneath
  -- Pandoc writes \big's bracket as text, where a sign's name would be spelled out.
  { "#scale%(x: (%d+%%), y: %d+%%%)%[\\?([][(){}|/])%]", " stretch(\\%2, size: #%1) " },
  { "#scale%(x: (%d+%%), y: %d+%%%)%[([%a.]+)%]", " stretch(%2, size: #%1) " },
  { "\\|", ' class("normal", \\|)' }, -- a bare bar would keep the spaces that pandoc puts round it
  -- With a space after its $, the formula in a \boxed would take a whole line.
  { "(" .. BOX .. ")%$ ", "%1" .. IN_BOX .. "$" },
}

local function mended(text, changes)
  for _, change in ipairs(changes) do text = text:gsub(change[1], change[2]) end
  return text
end

function Math(formula)
  formula.text = mended(formula.text, grids)
  local source = pandoc.write(pandoc.Pandoc { pandoc.Plain { formula } }, "typst"):gsub("%s+$", "")
  return pandoc.RawInline("typst", mended(source, mends))
end
