-- A pandoc filter that mends pandoc's translation of TeX into Typst.

local mends = {
  { "%.circle", ".o" }, -- Typst has renamed these symbols
  { "%f[%a]sect%f[%A]", "inter" },
  { '"arg[^"%a]*m[ia][nx]"', "op(%0, limits: #true)" }, -- so that what varies is set beneath
  { "\\|", ' class("normal", \\|)' }, -- a bare bar would keep the spaces that pandoc puts round it
}

function Math(formula)
  local source = pandoc.write(pandoc.Pandoc { pandoc.Plain { formula } }, "typst"):gsub("%s+$", "")
  for _, mend in ipairs(mends) do source = source:gsub(mend[1], mend[2]) end
  return pandoc.RawInline("typst", source)
end
