-- A pandoc filter. It finds the structure that report.md can only suggest: cover, figures, numbers.

local stringify = pandoc.utils.stringify
local is_typst = FORMAT == "typst"

local function typst(code) return pandoc.RawInline("typst", code) end

-- Raw HTML would be dropped from the PDF, so it becomes pandoc's own elements.

local styles = {
  b = pandoc.Strong, strong = pandoc.Strong, i = pandoc.Emph, em = pandoc.Emph,
  u = pandoc.Underline, sub = pandoc.Subscript, sup = pandoc.Superscript,
  code = function(content) return pandoc.Code(stringify(content)) end,
}

local function inline_html(inlines)
  local open = { pandoc.Inlines {} }
  for _, inline in ipairs(inlines) do
    local raw = inline.t == "RawInline" and inline.text or nil
    local slash, tag = (raw or ""):match("^<(/?)(%a+)")
    if styles[tag] and slash == "" then
      table.insert(open, pandoc.Inlines {})
    elseif styles[tag] and #open > 1 then
      local content = table.remove(open)
      open[#open]:insert(styles[tag](content))
    else
      open[#open]:insert(tag == "br" and pandoc.LineBreak() or raw and pandoc.Str(raw) or inline)
    end
  end
  for index = 2, #open do open[1]:extend(open[index]) end
  return open[1]
end

local function block_html(raw)
  return pandoc.read(raw.text, "html+tex_math_dollars").blocks
end

-- The file stands alone: it fetches no picture, and links only to itself and to the web.

local headings = {}

local function note_heading(heading) headings["#" .. heading.identifier] = heading.level > 1 end

local function link(element)
  local target = element.target
  if not (headings[target] or target:match("^https?://.") or target:match("^mailto:.")) then
    return element.content
  end
end

local function image(element)
  if not element.src:match("^figures/labkit%-") then return pandoc.Str(element.src) end
end

-- A picture, then a paragraph that starts "Figure 3.", is a figure with its caption.

local function figures(blocks)
  for index = #blocks - 1, 1, -1 do
    local picture, legend = blocks[index], blocks[index + 1]
    if picture.t == "Para" and #picture.content == 1 and picture.content[1].t == "Image"
        and legend.t == "Para" and stringify(legend):match("^Figure %d+%.") then
      blocks[index] = pandoc.Figure(pandoc.Plain(picture.content), { pandoc.Plain(legend.content) })
      blocks:remove(index + 1)
    end
  end
  return blocks
end

-- A paragraph that is all bold labels the next block, and stays on its page.

local function label(paragraph)
  if is_typst and #paragraph.content == 1 and paragraph.content[1].t == "Strong" then
    return pandoc.Plain { typst("#run-in["), paragraph.content[1], typst("]") }
  end
end

-- The number that starts a section's heading is set apart from its words.

local function numbered(heading)
  local number = stringify(heading.content[1] or ""):match("^%d[%d.]*$")
  if not number or heading.level > 3 or #heading.content < 3 then return nil end
  local words = pandoc.Inlines { table.unpack(heading.content, 3) }
  if not is_typst then
    heading.content = { pandoc.Span(number, { class = "number" }), pandoc.Space() } .. words
    return heading
  end
  local call = ('#heading(level: %d, numbering: (..) => "%s")['):format(heading.level - 1, number)
  return pandoc.Plain({ typst(call) } .. words .. { typst(']#label("' .. heading.identifier .. '")') })
end

-- All that comes before the first section is the cover: the title, the fields and any other text.

local function literal(text)
  if not is_typst then return pandoc.Inlines { pandoc.Str(text) } end
  return pandoc.Inlines { typst('"' .. text:gsub('[\\"]', "\\%0") .. '"') }
end

local function cover(document)
  local meta, blocks = document.meta, document.blocks
  meta.title = literal(stringify(blocks:remove(1)))
  local fields, abstract = pandoc.List(), pandoc.Blocks {}
  while blocks[1] and blocks[1].t ~= "Header" do
    local block = blocks:remove(1)
    if block.t == "BulletList" then
      for _, item in ipairs(block.content) do
        local name, text = stringify(item):match("^(.-): (.*)$")
        fields:insert { name = literal(name or ""), text = literal(text or stringify(item)) }
      end
    else
      abstract:insert(block)
    end
  end
  meta.fields, meta.abstract = fields, abstract
  return pandoc.Pandoc(blocks, meta)
end

return {
  { Inlines = inline_html, RawBlock = block_html, Header = note_heading },
  { Link = link, Image = image, Blocks = figures, Pandoc = cover },
  { Header = numbered, Para = label },
}
