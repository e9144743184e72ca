-- A pandoc filter. As in Jupyter, a macro that one formula defines holds in those after it.

local DEFINITIONS = {
  "\\r?e?newcommand%s*{?(\\%a+)}?([%[%]%d%s]*%b{})", -- \newcommand{\sq}[1]{#1^2}
  "\\def%s*(\\%a+)([#%d%s]*%b{})",                   -- \def\sq#1{#1^2}
}
local preamble = ""

local function define(name, rest)
  local command = rest:match("^%s*#") and "\\def" or "\\renewcommand"
  preamble = preamble .. command .. name .. rest
  return ""
end

function Math(formula)
  for _, definition in ipairs(DEFINITIONS) do formula.text = formula.text:gsub(definition, define) end
  if preamble == "" then return nil end
  if not formula.text:match("%S") then return {} end
  -- The empty table is all the files that it may read.
  local ok, read = pcall(pandoc.read, preamble .. "\\[" .. formula.text .. "\\]", "latex", nil, {})
  if ok then read:walk { Math = function(expanded) formula.text = expanded.text end } end
  return formula
end
